import pytest

from scheduler.ical.events import Assumption, Unclear
from scheduler.ical.reading import read_calendar
from tests.scheduler.ical.test_reading import BERLIN, START, agenda, block, jan, only, read, vevent


@pytest.mark.parametrize(
    ("tzid", "zone"),
    [
        ("(UTC-08:00) Pacific Time (US & Canada)", "America/Los_Angeles"),
        ("(GMT-05.00) Eastern Time (US & Canada)", "America/New_York"),
        ("Central Time (US & Canada)", "America/Chicago"),
        ("(UTC-06:00) Central America", "America/Guatemala"),
        ("(UTC-07:00) Arizona", "America/Phoenix"),
        ("(UTC+10:00) Canberra, Melbourne, Sydney", "Australia/Canberra"),
        ("(UTC+00:00) Dublin, Edinburgh, Lisbon, London", "Europe/Dublin"),
        ("(UTC) Coordinated Universal Time", "UTC"),
        ("(UTC+09:00) Osaka, Sapporo, Tokyo", "Asia/Tokyo"),
        ("PDT", "America/Los_Angeles"),
        ("tzone://Microsoft/Custom", "Europe/Berlin"),
    ],
)
def test_a_zone_that_the_file_does_not_define_is_guessed_and_named(tzid, zone):
    contents = read(vevent(f'DTSTART;TZID="{tzid}":20270104T090000'))
    assert contents.events[0].schedule.zone == zone
    assert contents.assumed == {Assumption(Unclear.ZONE, tzid, zone): 1}


@pytest.mark.parametrize(
    ("end", "minutes"),
    [
        ("DTEND;TZID=Europe/Berlin:20270104T240000", 15 * 60),
        ("DURATION:P1D2H", 26 * 60),
        ("DTEND:soon", None),
        ("DTEND:20270101T080000Z", None),
    ],
)
def test_an_odd_end_keeps_the_event(end, minutes):
    contents = read(vevent(START, end))
    assert contents.events[0].schedule.minutes == minutes
    assert contents.assumed == ({} if minutes else {Assumption(Unclear.END): 1})


def test_an_unreadable_exception_keeps_the_series():
    series = vevent(START, "RRULE:FREQ=DAILY;COUNT=3", "EXDATE:x,20270105T080000Z")
    assert [start for start, _ in agenda(series)] == [jan(4), jan(6)]
    assert read(series).assumed == {Assumption(Unclear.DATE): 1}


def test_windows_1252_is_read():
    data = block("VCALENDAR", vevent(START, "SUMMARY:Müll – 5 €")).encode("cp1252")
    assert read_calendar(data, BERLIN).events[0].title == "Müll – 5 €"


@pytest.mark.parametrize(
    "line",
    [
        ";ENCODING=QUOTED-PRINTABLE;CHARSET=UTF-8:Fr=C3=BCh=0D=0Aum: 8",
        ";CHARSET=ISO-8859-1;QUOTED-PRINTABLE:Fr=FCh=0A=\r\num:=\r\n 8",
        ";ENCODING=QUOTED-PRINTABLE:Fr=C3=\r\n=BCh=0Au\r\n m: 8",
    ],
)
def test_quoted_printable_is_decoded(line):
    assert only(vevent(f"DESCRIPTION{line}", START)).notes == "Früh\num: 8"


def test_different_events_with_one_uid_are_all_kept():
    days = [("Paper", 4), ("Glass", 4), ("Paper", 11), ("Paper", 11)]
    bins = [vevent(f"SUMMARY:{title}", f"DTSTART:202701{day:02}T080000Z") for title, day in days]
    assert agenda(*bins) == [(jan(4), "Glass"), (jan(4), "Paper"), (jan(11), "Paper")]
