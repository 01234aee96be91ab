import pickle
from datetime import datetime
from itertools import islice
from zoneinfo import ZoneInfo

import pytest
from dateutil.rrule import rrulestr
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from scheduler.time.rules import BadRule, Rule, checked, joined, parts

BERLIN = ZoneInfo("Europe/Berlin")
MONDAY = datetime(2027, 1, 4, 9)


@pytest.mark.parametrize(
    ("rule", "normal"),
    [
        ("rrule:byday=mo, we;freq=weekly;", "FREQ=WEEKLY;BYDAY=MO,WE"),
        ("FREQ=DAILY;UNTIL=20270701T070000Z", "FREQ=DAILY;UNTIL=20270701T090000"),
        ("FREQ=DAILY;UNTIL=20270104", "FREQ=DAILY;UNTIL=20270104T235959"),
        ("FREQ=DAILY;UNTIL=99991231T235959Z", "FREQ=DAILY"),
        ("FREQ=DAILY;COUNT=3;UNTIL=20270701", "FREQ=DAILY;COUNT=3"),
        ("FREQ=DAILY;COUNT=900;UNTIL=20270701", "FREQ=DAILY;UNTIL=20270701T235959"),
        ("FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=29;BYDAY=FR", "FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=29;BYDAY=FR"),
    ],
)
def test_a_good_rule_is_normalised(rule, normal):
    assert checked(rule, MONDAY, BERLIN) == normal


@pytest.mark.parametrize(
    ("rule", "reason"),
    [
        ("", "malformed"),
        ("every day", "malformed"),
        ("FREQ=DAILY;INTERVAL=0", "malformed"),
        ("FREQ=DAILY;FREQ=WEEKLY", "malformed"),
        ("FREQ=DAILY;BYHOUR=24", "malformed"),
        ("FREQ=MONTHLY;BYMONTHDAY=0", "malformed"),
        ("FREQ=MONTHLY;BYDAY=0MO", "malformed"),
        ("FREQ=YEARLY;BYEASTER=0", "malformed"),
        ("FREQ=DAILY;UNTIL=20271341", "malformed"),
        ("FREQ=SECONDLY", "too_fast"),
        ("FREQ=MINUTELY;BYSECOND=0,30", "too_fast"),
        ("FREQ=DAILY;BYMONTH=2;BYMONTHDAY=30", "never"),
        ("FREQ=MINUTELY;BYMONTH=4;BYMONTHDAY=31", "never"),
        ("FREQ=WEEKLY;BYDAY=MO;BYSETPOS=2", "never"),
        ("FREQ=MINUTELY;BYSETPOS=2", "never"),
        ("FREQ=HOURLY;INTERVAL=2;BYHOUR=10", "never"),
        ("FREQ=DAILY;INTERVAL=7;BYDAY=TU", "never"),
        ("FREQ=YEARLY;INTERVAL=4;BYMONTH=2;BYMONTHDAY=29", "never"),
        ("FREQ=MONTHLY;BYDAY=9MO", "never"),
        ("FREQ=DAILY;UNTIL=20270103", "never"),
        ("FREQ=WEEKLY;BYDAY=FR;UNTIL=20270106", "never"),
        ("FREQ=DAILY;COUNT=0", "never"),
        ("FREQ=DAILY;COUNT=999999999", "too_many"),
    ],
)
def test_a_bad_rule_is_refused_with_its_reason(rule, reason):
    with pytest.raises(BadRule) as refusal:
        checked(rule, MONDAY, BERLIN)
    assert refusal.value.reason == reason


def test_a_refusal_names_the_cause_even_from_another_process():
    with pytest.raises(BadRule) as refusal:
        checked("FREQ=DAILY;INTERVAL=0", MONDAY, BERLIN)
    assert str(pickle.loads(pickle.dumps(refusal.value))) == "INTERVAL cannot be 0"


def test_parts_are_found_by_name():
    assert parts("FREQ=WEEKLY;BYDAY=MO") == {"FREQ": "WEEKLY", "BYDAY": "MO"}


def test_a_rule_that_runs_to_the_horizon_just_ends():
    rule = Rule("FREQ=WEEKLY;BYDAY=SA,SU", MONDAY)
    assert 50 < len(list(rule.times(datetime(2398, 6, 1)))) < 200


CHOICES = {
    "INTERVAL": ["2", "3", "7"],
    "COUNT": ["1", "12"],
    "WKST": ["SU", "TH"],
    "BYDAY": ["MO", "SU,TU", "MO,TU,WE,TH,FR", "-1FR", "2TU"],
    "BYMONTH": ["1,2,7", "12"],
    "BYMONTHDAY": ["1,15", "-1", "31"],
    "BYHOUR": ["9", "7,15,22"],
    "BYMINUTE": ["0,30", "15"],
    "BYSETPOS": ["1", "-1", "2"],
}
rules = st.fixed_dictionaries(
    {"FREQ": st.sampled_from(["MINUTELY", "HOURLY", "DAILY", "WEEKLY", "MONTHLY", "YEARLY"])},
    optional={name: st.sampled_from(values) for name, values in CHOICES.items()},
).map(joined)
starts = st.datetimes(datetime(2015, 1, 1), datetime(2030, 1, 1)).map(lambda at: at.replace(microsecond=0))


@settings(derandomize=True, deadline=None, max_examples=120)
@given(rules, starts, st.integers(0, 14))
def test_jumping_ahead_gives_what_dateutil_gives_by_walking(text, start, skipped):
    try:
        rule = Rule(checked(text, start, BERLIN), start)
    except BadRule:
        assume(False)
    ours = list(islice(rule.times(start), 15))
    assert ours == list(islice(rrulestr(text, dtstart=start), len(ours)))
    rest = ours[skipped % len(ours) :]
    assert list(islice(rule.times(rest[0]), len(rest))) == rest


@settings(derandomize=True, deadline=None)
@given(st.sampled_from([*list(CHOICES), "UNTIL", "BYWEEKNO", "BYYEARDAY"]), st.text("0123456789,-+MOTZ=; "))
def test_any_value_gives_a_rule_that_occurs_or_a_refusal(name, value):
    try:
        text = checked(f"FREQ=YEARLY;{name}={value}", MONDAY, BERLIN)
    except BadRule:
        return
    assert any(Rule(text, MONDAY).times(MONDAY))
