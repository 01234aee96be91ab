from datetime import UTC, datetime, time, timedelta
from itertools import takewhile
from zoneinfo import ZoneInfo

import pytest
import recurring_ical_events
from icalendar import Calendar

from scheduler.ical.events import Event
from scheduler.ical.reading import read_calendar
from scheduler.ical.writing import write_calendar
from scheduler.time.recurrence import occurrences
from scheduler.time.schedule import Change, Pause, Schedule

BERLIN = ZoneInfo("Europe/Berlin")
NOW = datetime(2027, 1, 1, tzinfo=UTC)
STOP = datetime(2027, 5, 1, 1, tzinfo=UTC)


def march(day, hour=9, minute=0):
    return datetime(2027, 3, day, hour, minute)


def written(*events):
    return write_calendar(events, BERLIN, NOW)


def ours(*events):
    return sorted(
        (one.start, one.end, (one.change and one.change.title) or event.title)
        for event in events
        for one in takewhile(lambda one: one.start < STOP, occurrences(event.schedule, BERLIN))
    )


def theirs(data):
    def instant(value):
        return (value if isinstance(value, datetime) else datetime.combine(value, time(), BERLIN)).astimezone(UTC)

    found = recurring_ical_events.of(Calendar.from_ical(data)).between(NOW, STOP)
    return sorted((instant(one.start), instant(one.end), one["SUMMARY"]) for one in found)


CHANGES = {
    march(21): Change(skipped=True),
    march(22): Change(start=march(30, 12), minutes=20),
    march(26): Change(title="Anders"),
    march(27): Change(start=march(19)),
    march(27, 4): Change(start=march(29, 4)),
}
DAILY = {"start": march(20), "minutes": 60, "exceptions": CHANGES}
SCHEDULES = {
    "cycle of weeks": Schedule(start=march(2, 20), rules=("FREQ=DAILY;BYHOUR=8,20;BYMINUTE=0;X-CYCLE=17,11",)),
    "cycle of days": Schedule(
        start=march(20), rules=("FREQ=DAILY;COUNT=11;X-CYCLE=3,2",), exceptions={march(21): Change(skipped=True)}
    ),
    "once": Schedule(start=march(20), minutes=30, zone="America/New_York"),
    "once, moved": Schedule(start=march(22), exceptions=CHANGES),
    "days": Schedule(start=march(27, 0), all_day=True, minutes=2880),
    "weekly days": Schedule(
        start=march(1, 0),
        all_day=True,
        rules=("FREQ=WEEKLY;UNTIL=20270329T235959",),
        exceptions={march(8, 0): Change(skipped=True), march(15, 0): Change(start=march(16, 0))},
    ),
    "changed": Schedule(**DAILY, rules=("FREQ=DAILY;UNTIL=20270402T090000",)),
    "paused": Schedule(
        **DAILY, rules=("FREQ=DAILY;COUNT=12",), pauses=(Pause(since=march(22, 0), until=march(25, 0)),)
    ),
    "listed": Schedule(**DAILY, extra=(march(21), march(22), march(23))),
    "overlapping": Schedule(**DAILY, rules=("FREQ=DAILY;INTERVAL=2", "FREQ=WEEKLY;BYDAY=MO,FR"), extra=(march(2),)),
    "doses": Schedule(start=march(20), rules=("FREQ=DAILY;BYHOUR=7;BYMINUTE=30", "FREQ=DAILY;BYHOUR=22")),
    "elapsed": Schedule(**DAILY, rules=("FREQ=HOURLY;INTERVAL=8;UNTIL=20270401T100000",), elapsed=True),
    "from a gap": Schedule(start=march(28, 2, 30), rules=("FREQ=DAILY;COUNT=3",)),
}


@pytest.mark.parametrize("name", SCHEDULES)
def test_another_program_and_we_read_the_same_occurrences_back(name):
    event = Event("a", "Termin", SCHEDULES[name])
    data = written(event)
    assert theirs(data) == ours(event) == ours(*read_calendar(data, BERLIN).events)


def test_each_rule_is_an_event_that_starts_with_its_first_occurrence():
    events = Calendar.from_ical(written(Event("a", "Tablette", SCHEDULES["doses"]))).events
    assert [(event.uid, event.start.replace(tzinfo=None)) for event in events] == [
        ("a", march(21, 7, 30)),
        ("a/rule-2", march(20, 22)),
    ]


@pytest.mark.parametrize("name", ["once", "days"])
def test_an_event_comes_back_as_it_was(name):
    text = "Ä; ö, C:\\Neu\\n\nEND:VEVENT\nBEGIN:VALARM " + "🎉" * 40
    people = ("Öz: Ada", 'Bo "B"', "cy@example.org")
    event = Event("a;1", text, SCHEDULES[name], text, text, people, (1440, 30, 0, -10), cancelled=True)
    data = written(event)
    assert read_calendar(data, BERLIN).events == [event]
    assert max(map(len, data.split(b"\r\n"))) <= 75


def test_an_all_day_alarm_counts_from_midnight_in_the_file():
    assert b"TRIGGER:PT9H\r\n" in written(Event("a", "Fest", SCHEDULES["days"], alarms=(0,)))


def test_an_end_in_the_repeated_hour_keeps_its_instant():
    event = Event("a", "Nacht", Schedule(start=datetime(2027, 10, 31, 2, 15), minutes=60))
    assert read_calendar(written(event), BERLIN).events[0].schedule.minutes == 60


def test_each_zone_is_defined_with_its_changes_on_the_minute():
    data = written(Event("a", "", SCHEDULES["once"]), Event("b", "", SCHEDULES["doses"]))
    zones = {zone.tz_name: zone for zone in Calendar.from_ical(data).timezones}
    assert zones.keys() == {"America/New_York", "Europe/Berlin"}
    [summer] = zones["Europe/Berlin"].daylight
    assert (march(28, 2), None) in summer.rdates
    assert timedelta(hours=2) == summer.TZOFFSETTO
