from datetime import UTC, datetime, timedelta
from itertools import islice, pairwise, takewhile
from zoneinfo import ZoneInfo

import pytest
from dateutil.rrule import rrulestr
from hypothesis import given, settings
from hypothesis import strategies as st

from scheduler.time.recurrence import instant, last_end, occurrences
from scheduler.time.schedule import Change, Pause, Schedule

BERLIN = ZoneInfo("Europe/Berlin")


def utc(*fields):
    return datetime(*fields, tzinfo=UTC)


def jan(day, hour=9):
    return datetime(2027, 1, day, hour)


def shown(schedule, after=None, most=4):
    found = islice(occurrences(schedule, BERLIN, after and instant(after, BERLIN)), most)
    return [one.start.astimezone(BERLIN).replace(tzinfo=None) for one in found]


def daily(**fields):
    return Schedule(**{"start": jan(1), "rules": ("FREQ=DAILY",), **fields})


def test_a_skipped_time_moves_forward_and_a_repeated_one_is_the_first():
    assert instant(datetime(2027, 3, 28, 2, 30), BERLIN) == utc(2027, 3, 28, 1, 30)
    assert instant(datetime(2027, 10, 31, 2, 30, fold=1), BERLIN) == utc(2027, 10, 31, 0, 30)


def test_a_one_off_occurs_once_and_only_after_the_given_moment():
    assert shown(Schedule(start=jan(5))) == [jan(5)]
    assert shown(Schedule(start=jan(5)), after=jan(5)) == []


def test_a_fixed_zone_ignores_the_chats():
    assert shown(Schedule(start=jan(5), zone="America/New_York")) == [jan(5, 15)]


def test_an_all_day_event_runs_from_midnight_to_midnight_over_a_clock_change():
    [days] = occurrences(Schedule(start=datetime(2027, 3, 27), all_day=True, minutes=2 * 1440), BERLIN)
    assert (days.start, days.end) == (utc(2027, 3, 26, 23), utc(2027, 3, 28, 22))


def test_rules_and_extra_dates_merge_without_doubles():
    schedule = daily(rules=("FREQ=DAILY", "FREQ=DAILY;BYHOUR=9,20;COUNT=2"), extra=(jan(2), jan(2, 7)))
    assert shown(schedule) == [jan(1), jan(1, 20), jan(2, 7), jan(2)]


def test_a_start_that_the_rule_does_not_match_is_no_occurrence():
    assert shown(daily(rules=("FREQ=WEEKLY;BYDAY=MO;COUNT=1",))) == [jan(4)]


def test_occurrences_are_skipped_and_moved_into_and_out_of_the_window():
    exceptions = {
        jan(1): Change(start=jan(5, 12)),
        jan(4): Change(start=jan(2, 7)),
        jan(6): Change(skipped=True),
    }
    assert shown(daily(exceptions=exceptions), after=jan(3)) == [jan(5), jan(5, 12), jan(7), jan(8)]


def test_a_moved_occurrence_keeps_its_key_and_takes_its_own_length():
    change = Change(start=jan(1, 7), minutes=15)
    first = next(occurrences(daily(minutes=60, exceptions={jan(3): change}), BERLIN))
    assert (first.key, first.end - first.start, first.change) == (jan(3), timedelta(minutes=15), change)


def test_a_move_ends_with_its_series():
    assert shown(daily(rules=("FREQ=DAILY;COUNT=1",), exceptions={jan(9): Change(start=jan(10))})) == [jan(1)]


def test_nothing_starts_within_a_pause():
    pauses = (Pause(since=jan(2), until=jan(20)),)
    assert shown(daily(pauses=pauses, exceptions={jan(21): Change(start=jan(3))}), most=3) == [
        jan(1),
        jan(20),
        jan(22),
    ]


@pytest.mark.parametrize(("elapsed", "hour"), [(True, 7), (False, 6)])
def test_every_eight_hours_counts_real_time_only_if_elapsed(elapsed, hour):
    schedule = Schedule(start=datetime(2027, 3, 27, 22), rules=("FREQ=HOURLY;INTERVAL=8",), elapsed=elapsed)
    assert shown(schedule)[1] == datetime(2027, 3, 28, hour)


def test_an_elapsed_rule_ends_by_the_wall_clock():
    assert shown(daily(rules=("FREQ=HOURLY;UNTIL=20270101T100000",), elapsed=True)) == [jan(1), jan(1, 10)]


@pytest.mark.parametrize("rule", ["FREQ=MINUTELY", "FREQ=MINUTELY;BYDAY=FR", "FREQ=HOURLY;BYMINUTE=0,1"])
def test_a_rule_from_centuries_ago_is_not_walked(rule):
    schedule = Schedule(start=datetime(1700, 1, 1), rules=(rule,))
    assert shown(schedule, after=jan(1), most=1) == [datetime(2027, 1, 1, 9, 1)]


def test_the_last_end_covers_counts_moves_and_lengths():
    counted = daily(rules=("FREQ=DAILY;COUNT=3",), minutes=60)
    assert last_end(daily(), BERLIN) is None
    assert last_end(Schedule(start=jan(1)), BERLIN) == instant(jan(1), BERLIN)
    assert last_end(counted, BERLIN) == instant(jan(3, 10), BERLIN)
    moved = counted.model_copy(update={"exceptions": {jan(1): Change(start=jan(9))}})
    assert last_end(moved, BERLIN) == instant(jan(9, 10), BERLIN)


CLOCK_CHANGES = [
    ("Europe/Berlin", datetime(2027, 3, 28)),
    ("Europe/Berlin", datetime(2027, 10, 31)),
    ("America/New_York", datetime(2027, 3, 14)),
    ("America/New_York", datetime(2027, 11, 7)),
    ("Australia/Lord_Howe", datetime(2027, 4, 4)),
    ("Australia/Lord_Howe", datetime(2027, 10, 3)),
    ("America/Santiago", datetime(2027, 4, 4)),
    ("America/Santiago", datetime(2027, 9, 5)),
]
even_rules = st.one_of(
    st.integers(10, 100).map("FREQ=MINUTELY;INTERVAL={}".format),
    st.integers(1, 8).map("FREQ=HOURLY;INTERVAL={}".format),
)
any_rules = even_rules | st.sampled_from(["FREQ=DAILY", "FREQ=DAILY;BYHOUR=0,1,2,3,23;BYMINUTE=0,15,30"])
early = st.integers(30, 288).map(lambda steps: timedelta(minutes=5 * steps))
seeded = settings(derandomize=True, deadline=None, max_examples=25)


@pytest.mark.parametrize(("name", "day"), CLOCK_CHANGES)
@seeded
@given(st.lists(any_rules, min_size=1, max_size=2), early)
def test_no_occurrence_is_lost_or_doubled_over_a_clock_change(name, day, rules, lead):
    zone, start, stop = ZoneInfo(name), day - lead, day + timedelta(hours=8)
    schedule = Schedule(start=start, rules=tuple(rules))
    wall = [at for rule in rules for at in rrulestr(rule, dtstart=start).between(start, stop, inc=True)]
    found = [one.start for one in takewhile(lambda one: one.key <= stop, occurrences(schedule, zone))]
    assert found == sorted({instant(at, zone) for at in wall})
    for earlier, later in pairwise(found):
        assert next(occurrences(schedule, zone, earlier)).start == later


@pytest.mark.parametrize(("name", "day"), CLOCK_CHANGES)
@seeded
@given(even_rules, early)
def test_elapsed_occurrences_stay_evenly_apart_over_a_clock_change(name, day, rule, lead):
    zone, schedule = ZoneInfo(name), Schedule(start=day - lead, rules=(f"{rule};COUNT=40",), elapsed=True)
    found = [one.start for one in occurrences(schedule, zone)]
    assert len(found) == 40
    assert len({later - earlier for earlier, later in pairwise(found)}) == 1
    assert [next(occurrences(schedule, zone, at)).start for at in found[:-1]] == found[1:]
    assert last_end(schedule, zone) == found[-1]
