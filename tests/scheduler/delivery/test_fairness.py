"""Nobody holds up another person's reminder, and if messages do not leave all the same, the bot says so."""

import asyncio
from itertools import count

import pytest
from sqlalchemy import exc

from bot.dispatch import admission
from bot.views import cards
from scheduler.agenda import overview
from scheduler.delivery import sender, suspects, watchdog
from storage import chats, long_reads
from storage.database import urgently
from storage.time_limit import check_time
from tests.support.caldav import calendar, event
from tests.support.chats import telegram_chat
from tests.support.troubles import BAD_GATEWAY, recover, refuse, shown
from tests.support.world import FRIEND, instant

STRANGERS = range(1000, 1060)


@pytest.mark.both_databases
async def test_refusals_go_last_and_only_a_few_wait(world, me):
    await me.says("/remind at 9:00 Tablets")
    for stranger in STRANGERS:
        world.person(stranger).write("hello")
    world.friend.write("/list")
    await world.take_turns()
    world.clock.wall = instant("2027-03-02 09:00")
    await world.app.alarm.fire_due()
    await world.sender.step()
    await world.settle()
    first_to_leave = {message.chat for message in world.telegram.messages[1:6]}
    assert {me.id, FRIEND} <= first_to_leave
    assert len(shown(world, "private bot")) == admission.REFUSALS_PER_MINUTE
    assert not await world.database.run(lambda tx: telegram_chat(tx, STRANGERS[-1]))
    assert "private bot" in await world.person(STRANGERS[-1]).says("hello?")


async def test_strangers_who_come_one_after_another_are_answered_only_so_often(world):
    answered = [bool(await world.person(stranger).says("hello")) for stranger in STRANGERS[:22]]
    assert answered == [True] * 20 + [False] * 2


async def test_a_year_long_booking_looks_at_one_occurrence_of_a_minutely_series(world, me, monkeypatch):
    await me.uploads(calendar(event("Pulse", "2027-03-03 10:00", "RRULE:FREQ=MINUTELY")))
    await me.presses("Import")
    looked_at, entry_for = count(), overview.entry_for
    monkeypatch.setattr(overview, "entry_for", lambda *given: (next(looked_at), entry_for(*given))[1])
    card = await me.says("/book 10 March 2027 10:00 for 360 days Voyage")
    assert "Clashes with Pulse" in card
    assert next(looked_at) < 200


async def test_a_card_whose_clashes_take_too_long_comes_without_them(world, me, monkeypatch):
    await me.says("/book every Tuesday at 18:00 Choir")
    monkeypatch.setattr(overview, "CLASH_SECONDS", 0)
    card = await me.says("/book today at 18:00 Tennis")
    assert "Booked: Tennis" in card
    assert "Clashes" not in card


def never_ends(tx):
    while True:
        check_time()


def breaks_the_transaction(tx):
    raise exc.OperationalError("SELECT", None, Exception("terminating connection due to idle-in-transaction timeout"))


def spoils_the_commit(tx):
    chats.peek(tx, 1).heard_language = None


@pytest.mark.both_databases
@pytest.mark.logs_errors
@pytest.mark.parametrize("trouble", [never_ends, breaks_the_transaction, spoils_the_commit])
async def test_a_card_that_cannot_be_drawn_is_set_aside_and_all_else_goes_out(world, me, monkeypatch, trouble):
    await me.says("/remind at 9:00 Garage")
    await world.friend.says("/remind at 9:00 Tablets")
    card = cards.card
    monkeypatch.setattr(sender, "RENDER_SECONDS", 0.1)
    monkeypatch.setattr(cards, "card", lambda tx, *more: trouble(tx) or card(tx, *more))
    me.write("/book tomorrow at 10:00 Cursed")
    await world.take_turns()
    arrived = await world.at("2027-03-02 09:00")
    assert sorted(message.text for message in arrived) == [
        "⏰ Garage",
        "⏰ Tablets",
        "⚠️ I could not send you this, and will not try again: Cursed",
    ]


async def test_a_message_that_fails_while_others_arrive_lets_its_chat_go_on_and_comes_in_the_end(world, me):
    await me.says("/remind at 9:00 Cursed")
    await me.says("/remind at 9:00 Fine")
    refuse(world, BAD_GATEWAY, only=lambda given: "Cursed" in given["text"])
    await world.at("2027-03-02 09:00")
    for _ in range(2 * suspects.STRIKES):
        await world.friend.says("/list")
    assert shown(world, "⏰ Fine")
    recover(world)
    assert "⏰ Cursed" in await world.after(minutes=2)


async def test_a_chat_that_holds_too_much_to_read_is_told_so(world, me, monkeypatch):
    await me.says("/book every Tuesday at 18:00 Choir")
    monkeypatch.setattr(long_reads, "BRIEF_SECONDS", 0)
    monkeypatch.setattr(long_reads, "LONGEST_SECONDS", 0)
    assert "too much" in await me.says("/week")


async def test_firing_and_sending_pass_the_transactions_that_wait_for_the_writer(world):
    await world.settle()
    order = []
    ordinary = [asyncio.create_task(world.database.run(lambda _: order.append("ordinary"))) for _ in range(10)]
    with urgently():
        urgent = asyncio.create_task(world.database.run(lambda _: order.append("urgent")))
    await asyncio.gather(*ordinary, urgent)
    assert order.index("urgent") == 1


async def is_healthy_after(world, seconds):
    world.app.is_working = True
    await world.app.is_healthy()
    world.clock.elapsed += seconds
    return await world.app.is_healthy()


@pytest.mark.both_databases
async def test_health_fails_while_a_due_message_does_not_leave(world, me):
    await me.says("/remind at 9:00 Tablets")
    assert await is_healthy_after(world, 3000)
    refuse(world, BAD_GATEWAY)
    await world.at("2027-03-02 09:00")
    assert await is_healthy_after(world, 30)
    assert not await is_healthy_after(world, watchdog.STUCK_SECONDS)
    recover(world)
    assert "Tablets" in await me.hears()
    assert await world.app.is_healthy()


async def test_health_fails_while_a_due_reminder_is_not_even_fired(world, me):
    await me.says("/remind at 9:00 Tablets")
    world.clock.wall = instant("2027-03-02 09:00")
    assert not await is_healthy_after(world, watchdog.STUCK_SECONDS + 1)


async def test_a_long_queue_that_moves_is_healthy(world, me):
    for title in "Apple", "Pear", "Plum", "Walnut":
        me.write(f"/remind at 9:00 {title}")
    await world.take_turns()
    for _ in range(4):
        assert await is_healthy_after(world, watchdog.STUCK_SECONDS - 1)
        await world.sender.step()
        for flight in list(world.sender.flights):
            await flight
        await world.sender.step(take=False)
