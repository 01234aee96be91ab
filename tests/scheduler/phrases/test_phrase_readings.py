import json
from datetime import UTC, datetime, timedelta
from heapq import merge
from zoneinfo import ZoneInfo

import pytest
from dateutil.rrule import rrulestr

from bot.cli.when_json import json_answer
from scheduler.phrases import Unreadable, read, read_duration, read_parts

BERLIN = ZoneInfo("Europe/Berlin")
NOW = datetime(2027, 1, 12, 10, tzinfo=BERLIN)  # a Tuesday


def local(reading):
    return reading.start.replace(tzinfo=None).isoformat(" ").removesuffix(":00")


def occurrences(reading):
    start = reading.start.replace(tzinfo=None)
    return merge(*(rrulestr(rule, dtstart=start) for rule in reading.rules))


@pytest.mark.parametrize(
    ("phrase", "expected"),
    [
        ("18 Uhr", "2027-01-12 18:00"),
        ("zwanzig Uhr fünfzehn", "2027-01-12 20:15"),
        ("einundzwanzig Uhr", "2027-01-12 21:00"),
        ("morgens um 8", "2027-01-13 08:00"),
        ("Freitag am Morgen", "2027-01-15 08:00"),
        ("Freitagabend", "2027-01-15 18:00"),
        ("dreiviertel sechs", "2027-01-12 17:45"),
        ("UEBERMORGEN 14:30:15", "2027-01-14 14:30:15"),
        ("halb zwölf vormittags", "2027-01-12 11:30"),
        ("in einer Dreiviertelstunde", "2027-01-12 10:45"),
        ("in zweieinhalb Stunden", "2027-01-12 12:30"),
        ("morgen 10.10", "2027-01-13 10:10"),
        ("Donnerstag KW 5", "2027-02-04 00:00"),
        ("zweiter Advent", "2027-12-05 00:00"),
        ("noon", "2027-01-12 12:00"),
        ("12am", "2027-01-13 00:00"),
        ("eight oh five tonight", "2027-01-12 20:05"),
        ("tomorrow at this time", "2027-01-13 10:00"),
        ("in 4 business days", "2027-01-18 00:00"),
        ("2 days before Thanksgiving", "2027-11-23 00:00"),
        ("Feb 29", "2028-02-29 00:00"),
        ("yesterday at 3pm", "2027-01-11 15:00"),
        ("2027-01-15T10:45:07", "2027-01-15 10:45:07"),
        ("2027-01-15T10:45:07.250+02:00", "2027-01-15 09:45:07"),
    ],
)
def test_a_phrase_names_its_moment(phrase, expected):
    assert local(read(phrase, NOW, "de")) == expected


@pytest.mark.parametrize("phrase", ["", "morgen vielleicht", "25:00", "heute morgen übermorgen", "3pm at 4pm", "May"])
def test_a_phrase_is_never_read_in_part(phrase):
    with pytest.raises(Unreadable):
        read(phrase, NOW, "en-GB")


def test_the_locale_orders_slashes_but_not_dots():
    months = [read(text, NOW, locale).start.month for locale in ("en-US", "en-GB") for text in ("3/4", "3.4.")]
    assert months == [3, 4, 4, 4]


def test_a_reading_says_what_was_named():
    readings = [read(text, NOW, "de") for text in ("morgen", "15 Uhr", "in 20 min")]
    assert [(each.has_day, each.has_time, each.relative) for each in readings] == [
        (True, False, False),
        (False, True, False),
        (True, True, True),
    ]


def test_tomorrow_after_midnight_offers_today():
    reading = read("morgen um 14 Uhr", NOW.replace(hour=1), "de")
    assert (reading.start.day, reading.other.start.day, reading.doubt) == (13, 12, "after_midnight")


def test_tomorrow_in_another_zone_is_the_speakers_tomorrow():
    assert local(read("tomorrow 9am PST", NOW.replace(hour=8), "en-US")) == "2027-01-13 09:00"


def test_a_skipped_time_moves_forward_and_a_repeated_one_is_the_first():
    assert read("28.3. 02:30", NOW, "de").start.isoformat() == "2027-03-28T03:30:00+02:00"
    assert read("31.10. 02:30", NOW, "de").start.isoformat() == "2027-10-31T02:30:00+02:00"


def test_a_duration_is_elapsed_time_over_a_clock_change():
    now = datetime(2027, 10, 31, 2, 30, tzinfo=BERLIN)
    assert read("in 1 hour", now, "en-US").start.astimezone(UTC) == now.astimezone(UTC) + timedelta(hours=1)


def test_a_repeat_that_starts_in_the_gap_keeps_its_time_afterwards():
    reading = read("every day at 2:30 am", datetime(2027, 3, 27, 12, tzinfo=BERLIN), "en-US")
    assert reading.start.astimezone(UTC) == datetime(2027, 3, 28, 1, 30, tzinfo=UTC)
    assert str(next(each for each in occurrences(reading) if each.day == 29)) == "2027-03-29 02:30:00"


def test_a_count_is_the_total_of_several_times_a_day():
    assert len(list(occurrences(read("täglich 7:30, 15:00 und 22:15, 10 mal", NOW, "de")))) == 10


def test_the_30th_is_the_last_day_of_february():
    days = occurrences(read("jeden Monat am 30., 3 mal", NOW, "de"))
    assert [f"{day:%m-%d}" for day in days] == ["01-30", "02-28", "03-30"]


def test_hours_between_two_times_stay_on_the_wall_clock():
    assert read("every 8 hours", NOW, "en-US").elapsed
    assert not read("every 2 hours from 9am to 5pm", NOW, "en-US").elapsed


@pytest.mark.parametrize("phrase", ["alle 0 Tage", "3x täglich", "täglich bis gestern", "every second"])
def test_a_repeat_that_cannot_be_kept_is_refused(phrase):
    with pytest.raises(Unreadable, match="bad_repeat"):
        read(phrase, NOW, "de")


@pytest.mark.parametrize(
    ("day", "time", "repeat", "expected"),
    [
        ("übermorgen", "halb drei nachmittags", None, "2027-01-14 14:30"),
        ("tomorrow evening", "7", None, "2027-01-13 19:00"),
        (None, "in 20 minutes", None, "2027-01-12 10:20"),
        ("2027-01-15T10:00", "10:00", "", "2027-01-15 10:00"),
        ("2027-01-15", "10:00", "weekly", "2027-01-15 10:00 FREQ=WEEKLY;BYDAY=FR"),
        ("2027-01-15", "10:00", "jeden zweiten Dienstag", "2027-01-19 10:00 FREQ=WEEKLY;INTERVAL=2;BYDAY=TU"),
        ("2027-01-01", "10:00", "every 2 weeks", "2027-01-15 10:00 FREQ=WEEKLY;INTERVAL=2;BYDAY=FR"),
        ("2027-01-13T19:00", None, None, "2027-01-13 19:00"),
        ("2027-01-13T03:30", None, None, "2027-01-13 03:30"),
        ("2027-01-13 11:00", None, None, "2027-01-13 11:00"),
        ("2027-01-13", "10:45:30", None, "2027-01-13 10:45:30"),
        ("2027-01-13", "12:00", None, "2027-01-13 12:00"),
        (None, "07:00", None, "2027-01-13 07:00"),
        ("every Monday", "07:00", None, "2027-01-18 07:00 FREQ=WEEKLY;BYDAY=MO"),
    ],
)
def test_a_tools_arguments_are_combined(day, time, repeat, expected):
    reading = read_parts(day, time, repeat, NOW, "en-US")
    assert (" ".join([local(reading), *reading.rules]), reading.doubt) == (expected, None)


@pytest.mark.parametrize("parts", [(None, None, None), ("tomorrow", "soon", None), ("tomorrow", "10:00", "Friday 3pm")])
def test_one_unreadable_argument_spoils_the_rest(parts):
    with pytest.raises(Unreadable):
        read_parts(*parts, NOW, "en-US")


def test_durations_are_read_in_either_language():
    texts = ("30 Minuten", "1h30", "2 days", "eine halbe Stunde")
    assert [read_duration(text, "de") // timedelta(minutes=1) for text in texts] == [30, 90, 2880, 30]
    with pytest.raises(Unreadable):
        read_duration("1 Monat", "de")


@pytest.mark.parametrize(("text", "at"), [("morgen 14:30", "2027-01-13T14:30"), ("morgen", "2027-01-13"), ("x", None)])
def test_a_json_line_is_answered_with_a_time_a_date_or_null(text, at):
    line = json.dumps({"text": text, "now": "2027-01-12T10:00", "locale": "de"})
    assert json.loads(json_answer(line)) == {"at": at}


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("{", "not JSON"),
        ("[]", "object"),
        ("{}", "text"),
        ('{"text": "", "now": "x", "locale": "de"}', "now"),
    ],
)
def test_a_malformed_json_line_names_its_fault(line, cause):
    with pytest.raises(ValueError, match=cause):
        json_answer(line)
