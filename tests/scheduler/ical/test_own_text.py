from dataclasses import replace
from datetime import UTC, datetime

import pytest

from scheduler.ical.events import fitted
from scheduler.ical.reading import read_calendar
from scheduler.ical.writing import revise, write_calendar
from scheduler.time.schedule import Change
from tests.scheduler.ical.test_reading import BERLIN, block, changed, jan, only, vevent

NOW = datetime(2027, 1, 1, tzinfo=UTC)
THEIRS = ["URL:https://example.org/a?b=c,d", "ORGANIZER;CN=Bo:mailto:bo@example.org", "X-COLOUR;A=b:red"]
ADA = "ATTENDEE;CN=Ada;PARTSTAT=ACCEPTED:mailto:ada@example.org"
SERIES = vevent(
    "DTSTAMP:20260101T000000Z",
    "DTSTART;TZID=W. Europe Standard Time:20270104T090000",
    "DURATION:PT1H",
    "RRULE:FREQ=WEEKLY;COUNT=5",
    "SUMMARY;LANGUAGE=de:Chor",
    "SEQUENCE:3",
    *THEIRS,
    ADA,
    block("VALARM", "ACTION:AUDIO", "TRIGGER:-PT15M"),
)
DECLINED = changed(11, "DTSTART:20270111T080000Z", "DURATION:PT1H", "SUMMARY:Chor", ADA.replace("ACCEPTED", "DECLINED"))
PARTS = SERIES, DECLINED, changed(18, "STATUS:CANCELLED")
EVENT = fitted(only(*PARTS))


def lines(data):
    return data.decode().replace("\r\n ", "").splitlines()


def difference(**changes):
    old, new = (set(lines(revise(event, BERLIN, NOW))) for event in (EVENT, replace(EVENT, **changes)))
    return [{line for line in found if not line.startswith("DTSTAMP")} for found in (old - new, new - old)]


def test_an_unchanged_event_goes_back_line_for_line():
    ours = {"VERSION", "PRODID", "CALSCALE"}
    kept = [line for line in lines(revise(EVENT, BERLIN, NOW)) if line.partition(":")[0] not in ours]
    assert kept == block("VCALENDAR", *PARTS).splitlines()


def test_a_change_touches_its_own_property_alone():
    assert difference(title="Probe") == [{"SUMMARY;LANGUAGE=de:Chor", "SUMMARY:Chor"}, {"SUMMARY:Probe"}]
    assert difference(participants=("Ada", "Cy")) == [set(), {"ATTENDEE;CN=Cy:invalid:nomail"}]
    assert difference(alarms=(15, 60)) == [set(), {"ACTION:DISPLAY", "DESCRIPTION:Chor", "TRIGGER:-PT1H"}]
    assert "TRIGGER:-PT15M" in difference(alarms=())[0]


@pytest.mark.parametrize("write", [revise, lambda event, *more: write_calendar([event], *more)])
def test_a_moved_occurrence_takes_along_what_we_do_not_know(write):
    exceptions = EVENT.schedule.exceptions | {jan(25): Change(start=jan(26), notes="Noten", alarms=(5,))}
    event = replace(EVENT, schedule=EVENT.schedule.model_copy(update={"exceptions": exceptions}))
    data = write(event, BERLIN, NOW)
    assert read_calendar(data, BERLIN).events == [event]
    assert [lines(data).count(line) for line in (*THEIRS, ADA, "ACTION:AUDIO")] == [2] * 5
    assert b"DECLINED" in data
    assert {"TZID:Europe/Berlin", "SEQUENCE:3", "SEQUENCE:4"} <= set(lines(data))
