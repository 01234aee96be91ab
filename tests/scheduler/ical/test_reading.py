import pickle
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scheduler.ical import reading
from scheduler.ical.events import BadCalendar
from scheduler.ical.reading import read_calendar
from scheduler.ical.writing import write_calendar
from scheduler.time.recurrence import occurrences
from scheduler.time.schedule import Change, Schedule

BERLIN = ZoneInfo("Europe/Berlin")
START = "DTSTART;TZID=Europe/Berlin:20270104T090000"


def block(name, *lines):
    return "\r\n".join([f"BEGIN:{name}", *lines, f"END:{name}"])


def vevent(*lines, uid="a"):
    return block("VEVENT", f"UID:{uid}", *lines)


def read(*parts):
    return read_calendar(block("VCALENDAR", *parts).encode(), BERLIN)


def only(*parts):
    [event] = read(*parts).events
    return event


def jan(day, hour=9):
    return datetime(2027, 1, day, hour)


def agenda(*parts):
    return sorted(
        (one.start.astimezone(BERLIN).replace(tzinfo=None), (one.change and one.change.title) or event.title)
        for event in read(*parts).events
        if not event.cancelled
        for one in occurrences(event.schedule, BERLIN)
    )


def changed(day, *lines, parameters=""):
    return vevent(f"RECURRENCE-ID{parameters}:202701{day:02}T080000Z", *lines)


CHOIR = vevent(START, "SUMMARY:Chor", "RRULE:FREQ=WEEKLY;BYDAY=MO;COUNT=4")
DOCTOR = vevent(
    START,
    "DTEND;TZID=Europe/Berlin:20270104T094500",
    "SUMMARY:Zahn\r\n ärztin\\, Kontrolle",
    "LOCATION:Raum 12",
    "DESCRIPTION:Karte\\nmitbringen",
    'ATTENDEE;CN="Öz: Ada":mailto:ada@example.org',
    "ATTENDEE:mailto:bo@example.org",
)


def test_an_event_keeps_its_words_and_times():
    event = only(DOCTOR)
    assert (event.title, event.location, event.notes) == (
        "Zahnärztin, Kontrolle",
        "Raum 12",
        "Karte\nmitbringen",
    )
    assert event.participants == ("Öz: Ada", "bo@example.org")
    assert event.schedule == Schedule(start=jan(4), minutes=45, zone="Europe/Berlin")


@pytest.mark.parametrize(
    "saved",
    [
        lambda data: b"\xef\xbb\xbf" + data,
        lambda data: data.decode().encode("utf-16"),
        lambda data: data.replace(b"\r\n", b"\n"),
        lambda data: data.replace(b"\r\n", b"\r"),
        lambda data: data.replace(b"\r\n", b"\r\r\n"),
        lambda data: data.replace(b"\xc3\xa4", b"\xc3\r\n \xa4"),
    ],
)
def test_the_way_a_file_was_saved_makes_no_difference(saved):
    assert read_calendar(saved(block("VCALENDAR", DOCTOR).encode()), BERLIN) == read(DOCTOR)


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"", "not_a_calendar"),
        (b"BEGIN:VCARD\nEND:VCARD", "not_a_calendar"),
        (block("VCALENDAR", DOCTOR).encode()[:-30], "broken"),
        (block("VCALENDAR", "BEGIN:VEVENT").encode(), "broken"),
        (block("VCALENDAR", *["BEGIN:X"] * 2000, *["END:X"] * 2000).encode(), "broken"),
    ],
)
def test_a_bad_file_is_refused(data, reason):
    with pytest.raises(BadCalendar) as refusal:
        read_calendar(data, BERLIN)
    assert pickle.loads(pickle.dumps(refusal.value)).reason == reason


def test_too_many_events_are_refused(monkeypatch):
    monkeypatch.setattr(reading, "MAX_EVENTS", 1)
    with pytest.raises(BadCalendar, match="more than 1 events"):
        read(DOCTOR, CHOIR)


def test_what_cannot_be_used_is_counted_and_the_rest_is_read():
    contents = read(
        block("VJOURNAL"),
        vevent("SUMMARY:When?", uid="b"),
        vevent(START, "RRULE:FREQ=DAILY;INTERVAL=0", uid="c"),
        vevent(START, "SUMMARY:new", "SEQUENCE:2", block("VALARM", "TRIGGER:soon")),
        vevent(START, "SUMMARY:old", "SEQUENCE:1"),
    )
    assert [event.title for event in contents.events] == ["new"]
    reasons = ["not_an_event", "no_start", "bad_rule", "alarm", "duplicate"]
    assert contents.left_out == dict.fromkeys(reasons, 1)


def test_an_event_without_a_uid_gets_the_same_one_each_time():
    first, second = block("VEVENT", START), block("VEVENT", START, "SUMMARY:x")
    assert only(first).title == ""
    assert only(first).uid == only(first).uid != only(second).uid


def test_all_day_and_floating_events_follow_the_chat():
    days = only(vevent("DTSTART;VALUE=DATE:20270104", "DTEND;VALUE=DATE:20270106"))
    assert days.schedule == Schedule(start=jan(4, 0), all_day=True, minutes=2 * 1440)
    assert only(vevent("DTSTART:20270104T090000", "DURATION:PT1H")).schedule == Schedule(start=jan(4), minutes=60)


def test_utc_times_take_the_calendars_zone_if_it_names_one():
    event = vevent("DTSTART:20270104T140000Z")
    assert only(event).schedule == Schedule(start=jan(4, 14), zone="UTC")
    assert only("X-WR-TIMEZONE:America/New_York", event).schedule == Schedule(start=jan(4), zone="America/New_York")


@pytest.mark.parametrize(
    ("tzid", "zone"),
    [
        ("W. Europe Standard Time", "Europe/Berlin"),
        ("/mozilla.org/20050126_1/America/Chicago", "America/Chicago"),
        ('"(UTC+01:00) Amsterdam, Berlin, Bern"', "Europe/Amsterdam"),
        ("GMT+0200", "Etc/GMT-2"),
    ],
)
def test_other_names_for_a_zone_are_understood(tzid, zone):
    assert only(vevent(f"DTSTART;TZID={tzid}:20270104T090000")).schedule.zone == zone


def test_a_custom_zone_is_known_by_the_time_that_it_keeps():
    def observance(name, before, after, rule):
        lines = (f"TZOFFSETFROM:{before}", f"TZOFFSETTO:{after}", f"RRULE:FREQ=YEARLY;{rule}")
        return block(name, "DTSTART:16010101T020000", *lines)

    winter = observance("STANDARD", "-0500", "-0600", "BYMONTH=11;BYDAY=1SU")
    summer = observance("DAYLIGHT", "-0600", "-0500", "BYMONTH=3;BYDAY=2SU")
    event = vevent("DTSTART;TZID=Office:20270104T090000")
    assert only(event, block("VTIMEZONE", "TZID:Office", winter, summer)).schedule.zone == "America/Chicago"


def test_a_series_has_its_start_and_added_dates_and_lacks_the_excluded():
    lines = ("RRULE:FREQ=WEEKLY;BYDAY=TU;COUNT=3", "RDATE:20270106T110000Z", "EXDATE:20270105T080000Z")
    found = agenda(vevent(START, *lines, "EXDATE;VALUE=DATE:20270119"))
    assert [start for start, _ in found] == [jan(4), jan(6, 12), jan(12)]


def test_an_added_period_has_its_own_length():
    event = only(vevent(START, "RDATE;VALUE=PERIOD:20270106T080000Z/PT2H"))
    assert event.schedule.exceptions == {jan(6): Change(minutes=120)}


def test_the_newest_change_to_an_occurrence_wins():
    assert agenda(
        changed(11, "DTSTART:20270112T080000Z", "SUMMARY:Probe", "SEQUENCE:2"),
        changed(11, "DTSTART:20270113T080000Z", "SEQUENCE:1"),
        changed(18, "STATUS:CANCELLED"),
        CHOIR,
    ) == [(jan(4), "Chor"), (jan(12), "Probe"), (jan(25), "Chor")]


def test_an_occurrence_can_become_all_day():
    found = agenda(CHOIR, changed(11, "DTSTART;VALUE=DATE:20270111", "SUMMARY:Ausflug"))
    assert found[1:3] == [(jan(11, 0), "Ausflug"), (jan(18), "Chor")]


def test_a_change_to_this_and_all_following_splits_the_series():
    later = changed(11, "DTSTART:20270112T090000Z", "SUMMARY:Neu", parameters=";RANGE=THISANDFUTURE")
    parts = (CHOIR, later, changed(18, "STATUS:CANCELLED"))
    assert agenda(*parts) == [(jan(4), "Chor"), (jan(12, 10), "Neu"), (jan(26, 10), "Neu")]
    assert all(event.schedule.rules for event in read(*parts).events)


def test_cancelling_this_and_all_following_ends_the_series():
    ended = changed(11, "STATUS:CANCELLED", parameters=";RANGE=THISANDFUTURE")
    assert agenda(CHOIR, ended) == [(jan(4), "Chor")]


def test_a_lone_cancelled_occurrence_does_not_cancel_its_series():
    event = only("METHOD:CANCEL", changed(11))
    assert event.cancelled
    assert event.uid != "a"
    assert event.replaces == ("a", datetime(2027, 1, 11, 8, tzinfo=UTC))


@pytest.mark.parametrize(
    ("start", "alarm", "leads"),
    [
        (START, ["TRIGGER:-P1D"], (1440,)),
        (START, ["TRIGGER;RELATED=END:-PT5M"], (-55,)),
        (START, ["TRIGGER;VALUE=DATE-TIME:20270104T070000Z", "REPEAT:2", "DURATION:PT20M"], (60, 40, 20)),
        (START, ["ACTION:NONE", "TRIGGER;VALUE=DATE-TIME:19760401T005545Z"], ()),
        ("DTSTART;VALUE=DATE:20270104", ["TRIGGER:-PT15H"], (1440,)),
    ],
)
def test_alarms_become_minutes_before_the_start(start, alarm, leads):
    assert only(vevent(start, "DURATION:PT1H", block("VALARM", *alarm))).alarms == leads


NAMES = ["DTSTART", "DTEND", "DURATION", "RRULE", "RDATE", "EXDATE", "RECURRENCE-ID", "SEQUENCE", "ATTENDEE"]
PARAMETERS = ["", ";TZID=Asia/Tokyo", ";RANGE=THISANDFUTURE", ';CN="', ";=;"]
VALUES = ["20270111", "20270111T080000Z", "20270328T023000", "01000101", "89991231T235959", "99991231", "x"]
VALUES += ["P99999999W", "-PT1H", "FREQ=DAILY;COUNT=3", "FREQ=MONTHLY;BYDAY=2MO", "20270111T080000Z/P1D"]
lines = st.lists(st.builds("{}{}:{}".format, *map(st.sampled_from, (NAMES, PARAMETERS, VALUES))), max_size=3)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(lines, lines)
def test_odd_lines_never_spoil_the_file(head, change):
    contents = read(vevent(*head, START), vevent(*change, "RECURRENCE-ID:20270104T080000Z"), vevent(START, uid="b"))
    assert contents.events[-1].uid == "b"
    assert write_calendar(contents.events, BERLIN, datetime(2027, 1, 1, tzinfo=UTC))
