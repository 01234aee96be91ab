"""/token, from the message that shows one to the ways in which it ends."""

import logging
import re

import pytest

from bot.config.logs import Discreet
from scheduler.agenda.access_keys import MOST_GRANTS
from tests.support.rows import all_rows
from tests.support.troubles import BAD_GATEWAY, recover, refuse
from tests.support.world import FRIEND, GROUP, OWNER, STRANGER


async def test_a_token_is_shown_once_and_is_in_no_file_of_the_database(port, me, claude, tmp_path):
    await claude.book()
    assert claude.token not in await me.says("/token list")
    assert claude.token not in await me.says("/token")
    assert not any(claude.token.encode() in file.read_bytes() for file in tmp_path.glob("bot.db*"))
    await port.restart()
    assert await claude.is_let_in()


async def test_one_that_is_pasted_or_forwarded_into_the_chat_is_not_kept(world, me, claude):
    await me.says(f"What is {claude.token} for?")
    await me.forwards(f"Your token: {claude.token}")
    assert claude.token not in str(all_rows(world.database))


async def test_a_log_never_holds_one(claude):
    record = logging.makeLogRecord({"msg": "Sending %s", "args": (f"<code>{claude.token}</code>",)})
    assert Discreet([], with_words=True).format(record).endswith("Sending <code>[secret]</code>")


async def test_the_token_that_arrives_after_an_outage_works(world, port, me):
    refuse(world, BAD_GATEWAY)
    assert not await me.says("/token")
    recover(world)
    shown = await world.after(minutes=5)
    assert await port.holding(re.search(r"tb_\w+", shown.only.text)[0]).is_let_in()


async def test_the_list_has_names_rights_and_the_last_use(world, port, me, claude):
    await port.program("Wall display read-only")
    await port.program("")
    await world.at("2027-03-02 09:15")
    await claude.is_let_in()
    listed = await me.says("/token list")
    assert "• Claude · last used Tue 2 Mar, 09:15" in listed.text.replace("Tue,", "Tue")
    assert "• Wall display · read-only · never used" in listed
    assert "• Token 1 · never used" in listed


@pytest.mark.parametrize(
    ("words", "language"), [("read-only", "en"), ("Read only Wall", "en"), ("--readonly", "de"), ("nur lesen", "de")]
)
async def test_a_read_only_token_changes_nothing(world, port, claude, words, language):
    booked = await claude.book()
    reader = await port.program(words, of=world.person(OWNER, language=language))
    assert (await reader.call("list_agenda"))["items"][0]["title"] == "Dentist"
    refusal = await reader.post("cancel_appointment", {"appointment_id": booked})
    assert refusal.status_code == 403 and "may only read" in refusal.json()["error"]


@pytest.mark.both_databases
async def test_one_is_revoked_by_its_button_or_its_name_and_all_by_the_command(world, port, me, claude):
    second, third, fourth = [await port.program(name) for name in ("Script", "Wall display", "Phone")]
    friends = await port.program(of=world.friend)

    async def let_in():
        return [await program.is_let_in() for program in (claude, second, third, fourth, friends)]

    assert "Revoked: Claude" in await me.presses("Revoke Claude")
    assert "none was revoked" in await me.says("/token revoke Scrip")
    await me.says("/token revoke wall display")
    assert await let_in() == [False, True, False, True, True]
    assert "Revoked: Script, Phone" in await me.says("/token revoke")
    assert await let_in() == [False, False, False, False, True]


async def test_another_chat_cannot_revoke_it(world, claude):
    theirs = (await world.friend.says("/start")).only
    await world.friend.sends_button("end-grant:1", theirs)
    assert await claude.is_let_in()


async def test_forget_ends_it(me, claude):
    await me.says("/forget")
    await me.presses("Erase everything")
    assert not await claude.is_let_in()


async def test_it_ends_when_its_person_is_revoked_and_does_not_come_back_with_them(world, port, me):
    guest = world.person(STRANGER)

    async def invite():
        await guest.says("/start " + re.search(r"start=(\S+)", (await me.says("/invite")).text)[1])

    await invite()
    program = await port.program(of=guest)
    await me.says("/users")
    await me.presses("Revoke")
    await me.presses("Revoke")
    assert not await program.is_let_in()
    await invite()
    assert "Nothing is coming up" in await guest.says("/list")
    assert not await program.is_let_in()


async def test_it_opens_nothing_once_the_settings_no_longer_allow_its_person(port, claude):
    await port.restart(ALLOWED_USERS=str(FRIEND))
    assert not await claude.is_let_in()


async def test_a_group_gets_none(world, port):
    assert "only in a private chat" in await world.person(OWNER, chat=GROUP).says("/token")
    assert not all_rows(world.database)["grants"]


async def test_a_bot_without_a_port_says_what_is_missing(me):
    assert "would have to set PORT" in await me.says("/token")


async def test_a_chat_has_only_so_many(port, me):
    for _ in range(MOST_GRANTS):
        await port.program("")
    refusal = await me.says("/token")
    assert f"at most {MOST_GRANTS} tokens" in refusal
    assert "tb_" not in refusal
