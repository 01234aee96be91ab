"""Letting people in and shutting them out."""

import asyncio

import pytest
from sqlalchemy import text
from sqlalchemy.orm import Session

from bot.chat.access import SHARED_ACCOUNTS
from bot.dispatch import admission
from storage import chats, people
from tests.support.chats import add_invited
from tests.support.troubles import membership, shown
from tests.support.world import FRIEND, GROUP, OWNER, STRANGER

ANONYMOUS = 1087968824
SHARED_IDS = sorted(int(account.id) for account in SHARED_ACCOUNTS)


@pytest.fixture
def guest(world):
    return world.person(STRANGER)


async def revoke(me):
    await me.says("/users")
    await me.presses("Revoke")
    return await me.presses("Revoke")


@pytest.mark.both_databases
async def test_an_invitation_by_id_lets_that_person_in_and_tells_them(world, me, guest):
    await guest.says("/start")
    assert f"{STRANGER} may now use the bot" in await me.says(f"/invite {STRANGER}")
    assert [message.chat for message in shown(world, "has let you in")] == [STRANGER]
    assert "Reminder set" in await guest.says("/remind at 9:00 Tea")
    assert f"Person{STRANGER} ({STRANGER})" in await me.says("/users")
    assert "already" in await me.says(f"/invite {STRANGER}")


@pytest.mark.parametrize("given", ["@someone", "0", str(GROUP), "12 13", "9" * 30, *map(str, SHARED_IDS)])
async def test_what_is_no_persons_id_invites_nobody(world, me, given):
    answer = await me.says(f"/invite {given}")
    assert "not a person's id" in answer or "lets nobody in" in answer
    assert not await world.database.read(people.invited)


async def test_revoking_asks_first_also_from_a_button_sent_long_ago(world, me, guest):
    (old,) = await me.says(f"/invite {STRANGER}")
    await guest.says("/start")
    (revoking,) = (await me.says("/users")).only.buttons.values()
    assert f"Revoke Person{STRANGER} ({STRANGER})?" in await me.sends_button(revoking, old)
    assert "nothing was changed" in await me.presses("No")
    assert await guest.says("/list")
    await me.sends_button(revoking, old)
    assert str(STRANGER) not in await me.presses("Revoke", old)
    assert not await guest.says("/list")


@pytest.mark.both_databases
async def test_only_a_new_invitation_brings_a_revoked_person_and_their_group_back(world, me, guest):
    in_group = world.person(STRANGER, chat=GROUP)
    await me.says(f"/invite {STRANGER}")
    await guest.says("/remind at 9:00 Tea")
    await in_group.says("/remind at 9:00 Bins")
    await revoke(me)
    membership(guest, "member", "kicked")
    membership(guest, "kicked", "member")
    membership(in_group, "member", "left")
    membership(in_group, "left", "member")
    in_group.write(migrate_to_chat_id=GROUP - 1)
    await admission.resume_admitted(world.app.services, "telegram")
    assert not await world.at("2027-03-02 09:00")

    await guest.says("/start " + (await me.says("/invite")).text.rpartition("=")[2])
    pushes = [message for message in world.telegram.messages if message.text.startswith("⏰")]
    assert sorted(push.chat for push in pushes) == [GROUP - 1, STRANGER]


@pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)
async def test_a_revocation_does_not_hold_the_owners_chat_while_it_waits_for_another(world, me, guest):
    await guest.says("/start")  # so that their chat comes first in the order
    await me.says(f"/invite {STRANGER}")
    await guest.says("/start")
    await me.says("/users")
    await me.presses("Revoke")
    waiting = text("SELECT count(*) FROM pg_locks WHERE NOT granted")
    with Session(world.database.engine) as alarm:
        await asyncio.to_thread(chats.lock, alarm, 1)
        revoking = asyncio.create_task(me.presses("Revoke"))
        while not await asyncio.to_thread(alarm.scalar, waiting):
            assert not revoking.done()
        assert await asyncio.to_thread(chats.lock_all, alarm, [2], wait=False)
    assert str(STRANGER) not in await revoking


async def test_nobody_is_offered_for_revoking_whom_the_settings_let_in(world, me):
    world.configure(ALLOWED_USERS=f"{OWNER},*")
    await world.settle()
    await world.database.run(lambda tx: add_invited(tx, STRANGER, world.clock.wall))
    assert not (await me.says("/users")).only.buttons


@pytest.mark.parametrize("shared", SHARED_IDS)
async def test_a_shared_id_admits_nobody_though_configured_and_stored_and_is_never_advised(world, me, shared):
    world.configure(ALLOWED_USERS=f"{shared},{OWNER}")
    assert str(shared) not in await me.says("/users")
    await world.database.run(lambda tx: add_invited(tx, shared, world.clock.wall))
    answer = (await world.person(shared, chat=GROUP).says("/remind at 9:00 Bins")).only
    assert ("not anonymously" in answer, str(shared) in answer) == (True, False)
    assert not await world.at("2027-03-02 09:00")


async def test_a_group_that_came_in_by_a_shared_id_needs_an_allowed_person_and_loses_nothing(world):
    anonymous, member = world.person(ANONYMOUS, chat=GROUP), world.person(STRANGER, chat=GROUP)
    world.configure(ALLOWED_USERS="*")
    await anonymous.says("/remind every day at 9:00 Bins")
    await world.stop()
    world.configure(ALLOWED_USERS=f"{OWNER},{FRIEND},{ANONYMOUS}")
    assert "not anonymously" in await member.says("/list")
    assert not await anonymous.says("/list")
    assert "⏰ Bins" in await world.at("2027-03-02 09:00")
    await world.person(FRIEND, chat=GROUP).says("/start")
    assert "Bins" in await anonymous.says("/list")
    assert "Only someone whom the bot's owner has let in" in await anonymous.says("/forget")


@pytest.mark.both_databases
async def test_a_supergroup_keeps_its_admission_when_it_is_merged_with_a_strangers_group(world):
    await world.person(STRANGER, chat=GROUP).says("/start")
    await world.person(OWNER, chat=GROUP - 1).says("/remind at 9:00 Bins")
    world.person(STRANGER, chat=GROUP).write(migrate_to_chat_id=GROUP - 1)
    assert "Bins" in await world.person(STRANGER, chat=GROUP - 1).says("/list")
