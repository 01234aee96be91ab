import re
from datetime import UTC, datetime

import pytest

from tests.support.family import link_up
from tests.support.pigeon import Pigeon
from tests.support.process import terminbot
from tests.support.telegram import ApiError
from tests.support.troubles import refuse, shown


@pytest.fixture
def pigeon(world):
    world.without_model()
    return Pigeon(world)


def line_in(text):
    return re.search(r"!link \S+", text)[0]


async def linked(me, pigeon):
    assert "asked 11 (Telegram)" in await pigeon.says("ada", line_in((await me.says("/link")).text))
    assert "share one agenda" in await me.presses("Yes")


async def invited(me, pigeon):
    await me.says("/invite ada")
    await pigeon.says("ada", "/todo Feed the birds")


@pytest.mark.both_databases
async def test_both_accounts_share_one_agenda_and_are_answered_where_they_write(world, me, pigeon):
    await me.says("/todo Renew passport")
    await linked(me, pigeon)
    assert "Renew passport" in await pigeon.says("ada", "/todo")
    assert "stretch" in await pigeon.says("ada", "Remind me at 9 to stretch") and not shown(world, "stretch")
    assert "stretch" in await world.at("2027-03-02 09:00")


async def test_the_other_account_takes_over_when_the_first_blocks_the_bot(world, me, pigeon):
    await linked(me, pigeon)
    await me.says("Remind me at 9 to stretch")
    refuse(world, ApiError(403, "Forbidden: bot was blocked by the user"))
    await world.at("2027-03-02 09:00")
    await me.hears()
    assert "cannot reach you on Telegram" in pigeon.letters[-2].text and "stretch" in pigeon.letters[-1].text


async def test_the_code_alone_opens_nothing(world, me, pigeon):
    await me.says("/todo Renew passport")
    line = line_in((await me.says("/link")).text)
    await pigeon.says("mallory", line)
    assert "mallory (Pigeon)" in shown(world, "Is that your own account")[0]
    assert "passport" not in await pigeon.says("mallory", "/todo")
    assert "private bot" in await pigeon.says("eve", line)
    await me.presses("No")
    assert "passport" not in await pigeon.says("mallory", "/todo")


async def test_a_code_expires_and_is_of_no_use_on_its_own_messenger(world, me, pigeon):
    line = line_in((await me.says("/link")).text)
    assert "does not work here" in await me.says(line)
    assert "only one account on each" in await world.friend.says(line)
    await world.after(minutes=15)
    assert "private bot" in await pigeon.says("ada", line)


@pytest.mark.both_databases
async def test_an_account_with_an_agenda_is_asked_too_and_brings_everything_along(world, me, pigeon):
    await invited(me, pigeon)
    await pigeon.says("ada", "Remind me at 9 to stretch")
    await pigeon.says("ada", "/todo Sweep the loft", room="flock", is_group=True)
    await me.says("/todo Renew passport")
    assert "your own account?" in await pigeon.says("ada", line_in((await me.says("/link")).text))
    assert not shown(world, "has sent your code")
    await pigeon.presses("ada", "Yes")
    await me.presses("Yes")
    listed = await me.says("/todo")
    assert "Feed the birds" in listed and "Renew passport" in listed
    assert "stretch" in await world.at("2027-03-02 09:00")
    assert "Sweep the loft" in await pigeon.says("bob", "/todo", room="flock", is_group=True)


async def test_a_guest_cannot_become_the_owner_by_having_them_send_a_code(world, me, pigeon):
    await pigeon.says("mallory", re.search(r"/start \S+", (await me.says("/watch")).text)[0])
    await pigeon.presses("mallory", "✅")
    answer = await world.friend.says(line_in(await pigeon.says("mallory", "/link")))
    assert "gets all of your rights" in answer


async def test_what_cannot_move_is_named_and_nothing_is_lost(world, me, pigeon):
    await invited(me, pigeon)
    await link_up(me, world.friend)
    assert "has watchers or calendars" in await me.says(line_in(await pigeon.says("ada", "/link")))
    await pigeon.says("ada", "/timezone Asia/Tokyo")
    assert "different time zones" in await pigeon.says("ada", line_in((await me.says("/link")).text))


async def test_someone_who_was_revoked_cannot_come_back_by_a_link(world, me, pigeon):
    await invited(me, pigeon)
    await me.says("/users")
    await me.presses("Revoke")
    await me.presses("Revoke")
    await pigeon.says("ada", line_in((await world.friend.says("/link")).text))
    assert not shown(world, "has sent your code")


async def test_a_removed_account_is_a_stranger_again(world, me, pigeon):
    await linked(me, pigeon)
    await pigeon.says("ada", "/notify")
    await pigeon.presses("ada", "Remove Telegram")
    assert "your rights here come from" in await pigeon.presses("ada", "Remove Telegram")
    await me.says("/notify")
    await me.presses("Remove Pigeon")
    await me.presses("Remove Pigeon")
    assert "private bot" in await pigeon.says("ada", "/todo")


async def test_what_was_tried_in_the_terminal_moves_to_the_phone_and_rings_there(world, me, tmp_path):
    world.without_model()
    world.clock.wall = datetime.now(UTC)  # The terminal is a process of its own.
    typed = f"Remind me in 2 hours to stretch\n{line_in((await me.says('/link')).text)}\n1\n"
    _, output = await terminbot("chat", settings=world.settings, folder=tmp_path, typed=typed)
    assert "your own account?" in output
    assert "Terminal has sent your code" in await me.hears()
    await me.presses("Yes")
    assert "stretch" in await world.after(hours=3)
