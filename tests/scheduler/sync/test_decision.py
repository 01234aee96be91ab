import pytest

from scheduler.sync.decision import Action, decide
from storage.calendars import Standing

HERE = {"same": (False, True), "changed": (True, True), "cancelled": (True, False)}
THERE = {"same": "1", "changed": "2", "gone": None}


@pytest.mark.parametrize(
    ("here", "there", "action"),
    [
        ("same", "same", Action.NOTHING),
        ("same", "changed", Action.PULL),
        ("same", "gone", Action.DELETE_HERE),
        ("changed", "same", Action.PUSH),
        ("changed", "changed", Action.MERGE),
        ("changed", "gone", Action.UPLOAD),
        ("cancelled", "same", Action.DELETE_THERE),
        ("cancelled", "changed", Action.MERGE),
        ("cancelled", "gone", Action.FORGET),
    ],
)
def test_the_table(here, there, action):
    assert decide(Standing(1, "/a.ics", "1", None, None, *HERE[here]), THERE[there]) == action


def test_what_one_side_never_had_is_no_deletion():
    assert decide(None, "1") == Action.PULL
    assert decide(Standing(1, "/a.ics", None, None, None, *HERE["same"]), None) == Action.UPLOAD
