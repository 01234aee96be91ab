"""The bot was down, the laptop slept, or the clock jumped."""

import time
from datetime import timedelta

import pytest

from scheduler import alarm
from scheduler.time.clock import Clock
from tests.support.model import calls, tool
from tests.support.process import until
from tests.support.troubles import running, shown
from tests.support.world import instant


@pytest.mark.both_databases
async def test_what_fell_due_meanwhile_comes_marked_late_with_its_time(world, me):
    await me.says("/remind at 9:00 Tablets")
    await world.stop()
    assert (await world.at("2027-03-02 13:00")).only.text == (
        "⏰ Tablets\n⚠️ This comes late: it was due Tue 2 Mar, 09:00."
    )
    assert not await world.after(days=1)


@pytest.mark.both_databases
async def test_a_series_comes_once_counts_what_was_missed_and_goes_on(world, me):
    await me.says("/remind every day at 9:00 Tablets")
    push = (await world.at("2027-03-05 12:00")).only
    assert "it was due Fri 5 Mar, 09:00" in push
    assert "3 earlier times were missed" in push
    assert (await world.at("2027-03-06 09:00")).only.text == "⏰ Tablets"


@pytest.mark.both_databases
async def test_an_appointments_missed_reminders_become_one_message(world, me, model):
    leads = {"Pack the card": 120, "Leave now": 30}
    reminders = (tool("set_reminder", message=text, minutes_before=minutes) for text, minutes in leads.items())
    model.will(calls(tool("create_appointment", title="Dentist", date="2027-03-02", time="12:00"), *reminders), "Ok.")
    await me.says("Book the dentist at noon, with two reminders")
    push = (await world.at("2027-03-02 11:50")).only
    assert all(words in push for words in (*leads, "in 10 minutes", "late"))


@pytest.mark.both_databases
async def test_a_large_backlog_becomes_digests_that_leave_nothing_out(world, me):
    for number in range(26):
        me.write(f"/remind at 9:{number:02} Task{number}b")
    await world.take_turns()
    for _ in range(3):
        await me.hears()
    digests = await world.at("2027-03-02 12:00")
    assert [digest.text.count("•") for digest in digests] == [20, 6]
    assert all(f"09:{number:02} · Task{number}b" in digests for number in range(26))


async def fires_and_then_reads(world, at):
    """After a start the alarm may be quicker than the messages that have waited."""
    world.clock.wall = instant(at)
    await world.app.alarm.fire_due()
    return await world.settle()


@pytest.mark.both_databases
@pytest.mark.parametrize("when", ["today at 11:00", "every day at 11:00"])
async def test_a_move_to_an_earlier_time_that_is_read_after_both_times_still_comes(world, me, when):
    card = (await me.says(f"/remind {when} Tablets")).only
    me.write("at 10:00", replying_to=card)
    card, push = await fires_and_then_reads(world, "2027-03-02 12:00")
    assert "Changed" in card
    assert "late: it was due Tue 2 Mar, 10:00" in push


async def test_an_undo_that_is_read_late_brings_back_what_was_still_ahead_when_it_was_written(world, me):
    await me.says("/remind at 9:00 Tablets")
    await me.says("/cancel 1")
    me.write("/undo")
    assert "late: it was due Tue 2 Mar, 09:00" in await world.at("2027-03-02 12:00")


async def test_a_cancellation_that_is_read_late_still_stops_what_has_not_gone_out(world, me):
    await me.says("/remind at 9:00 Tablets")
    me.write("/cancel 1")
    assert "Cancelled" in (await fires_and_then_reads(world, "2027-03-02 12:00")).only


async def test_a_clock_that_is_set_back_repeats_nothing(world, me):
    await me.says("/remind every day at 9:00 Tablets")
    assert await world.at("2027-03-02 09:00")
    assert not await world.at("2027-03-02 08:30")
    await world.stop()
    assert not await world.at("2027-03-02 09:00")
    assert await world.at("2027-03-03 09:00")


async def test_a_running_bot_notices_by_itself_that_the_laptop_has_slept(world, me, brisk):
    await me.says("/remind in 5 hours Tablets")
    async with running(world):
        me.write("/list")
        await until(lambda: len(world.telegram.messages) == 2)
        world.clock.wall += timedelta(hours=6)
        assert await until(lambda: shown(world, "late: it was due Tue 2 Mar, 13:00"))


async def test_the_alarm_rings_for_a_new_earliest_reminder_without_waiting_for_a_sweep(world, me, monkeypatch):
    monkeypatch.setattr(alarm, "SWEEP_SECONDS", 3600)
    world.telegram.now = time.time
    async with running(world, Clock()):
        me.write("/remind in 5 hours Garage")
        await until(lambda: shown(world, "Garage"))
        me.write("/remind in 2 seconds Tea")
        [push] = await until(lambda: shown(world, "⏰ Tea"))
    assert push.at >= me.last_message["date"] + 2
