"""To-dos in calendar files, as task apps write them."""

from dataclasses import replace
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from icalendar import Calendar

from scheduler.ical.events import Event
from scheduler.ical.reading import read_calendar
from scheduler.ical.writing import revise, write_calendar
from scheduler.time.schedule import UNDATED, AfterDone, Schedule

BERLIN = ZoneInfo("Europe/Berlin")
NOW = datetime(2027, 3, 2, 7, tzinfo=UTC)
FRIDAY = Schedule(start=datetime(2027, 3, 5), all_day=True)
AT_FIVE = Schedule(start=datetime(2027, 3, 5, 17), zone=BERLIN.key)


def file(*lines):
    return "\r\n".join(
        ["BEGIN:VCALENDAR", "BEGIN:VTODO", "UID:a", "SUMMARY:VAT", *lines, "END:VTODO", "END:VCALENDAR"]
    ).encode()


def read(data):
    [event] = read_calendar(data, BERLIN).events
    return event


@pytest.mark.parametrize(
    "fields",
    [
        {"schedule": UNDATED, "list_name": "Haus, Hof", "priority": 1, "notes": "two\nlines"},
        {"schedule": UNDATED, "done_at": NOW},
        {"schedule": FRIDAY, "alarms": (1440, 0)},
        {"schedule": AT_FIVE, "alarms": (60, 0)},
        {"schedule": AT_FIVE.model_copy(update={"rules": ("FREQ=WEEKLY",)}), "alarms": (0,)},
        {"schedule": FRIDAY.model_copy(update={"after_done": AfterDone(days=3)})},
    ],
)
def test_a_todo_comes_back_from_its_file_as_it_was(fields):
    todo = Event("a", "VAT", is_todo=True, **fields)
    data = write_calendar([todo], BERLIN, NOW)
    [theirs] = Calendar.from_ical(data).walk("VTODO")
    assert ("DUE" in theirs) != todo.schedule.is_undated
    assert read(data) == todo


def test_an_alarm_counts_from_the_start_unless_it_says_otherwise():
    alarms = [
        line
        for trigger in ("TRIGGER:PT0S", "TRIGGER;RELATED=END:-PT15M")
        for line in ("BEGIN:VALARM", trigger, "END:VALARM")
    ]
    todo = read(file("DTSTART;TZID=Europe/Berlin:20270305T150000", "DUE;TZID=Europe/Berlin:20270305T170000", *alarms))
    assert (todo.schedule, todo.alarms) == (AT_FIVE, (120, 15))


def test_without_a_due_time_it_is_due_when_its_duration_ends():
    assert read(file("DTSTART;TZID=Europe/Berlin:20270305T150000", "DURATION:PT2H")).schedule == AT_FIVE


def test_a_change_leaves_the_rest_of_its_own_text_alone():
    own = "DTSTART;VALUE=DATE:20270301", "CATEGORIES:Work,Tax", "X-APPLE-SORT-ORDER:7"
    todo = read(file("DUE;VALUE=DATE:20270304", "STATUS:IN-PROCESS", *own))
    moved = revise(replace(todo, schedule=FRIDAY), BERLIN, NOW).decode()
    assert all(line in moved for line in (*own, "STATUS:IN-PROCESS", "DUE;VALUE=DATE:20270305"))
    done = read(revise(replace(todo, done_at=NOW), BERLIN, NOW))
    assert (done.done_at, done.list_name) == (NOW, "Work")
    assert not read(revise(replace(done, done_at=None), BERLIN, NOW)).done_at


@pytest.mark.both_databases
async def test_an_imported_todo_rings_is_ticked_off_and_is_exported_as_done(world, me):
    alarm = "BEGIN:VALARM", "TRIGGER;RELATED=END:PT0S", "END:VALARM"
    await me.uploads(file("DUE;TZID=Europe/Berlin:20270305T170000", *alarm))
    await me.presses("Import")
    assert "☑️ 17:00 VAT" in await me.says("/list")
    assert "Due Fri 5 Mar" in await world.at("2027-03-05 17:00")
    await me.presses("Done")
    assert b"STATUS:COMPLETED" in (await me.says("/export")).only.file
    await me.says("/undo")
    assert b"STATUS:COMPLETED" not in (await me.says("/export")).only.file
