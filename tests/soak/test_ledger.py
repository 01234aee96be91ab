"""The soak is only as good as its judge."""

from datetime import timedelta
from itertools import product

import pytest

from scheduler.delivery.sender import IN_FLIGHT
from tests.soak.ledger import Shown, Wish, judge
from tests.support.world import instant

DUE, HOUR, TITLE = instant("2027-04-05 09:00"), timedelta(hours=1), "zqbbbbb"


def shown(heading, at=DUE, chat=1, **more):
    return Shown(chat, f"{heading} {TITLE}", at, **more)


CARD, PUSH = shown("✅ Reminder set:"), shown("⏰")


@pytest.mark.parametrize(
    ("story", "rows", "findings"),
    [
        ([CARD, PUSH], 1, []),
        ([], 0, ["unanswered"]),
        ([CARD], 1, ["lost"]),
        ([CARD, PUSH], 2, ["doubly booked"]),
        ([CARD, shown("⏰", at=DUE - HOUR)], 1, ["wrongly sent", "lost"]),
        ([CARD, shown("⏰", chat=2)], 1, ["wrongly sent", "lost"]),
        ([CARD, shown("🗑 Cancelled:")], 1, []),
        ([CARD, shown("🗑 Cancelled:"), PUSH], 1, ["wrongly sent"]),
        ([CARD, PUSH, shown("✏️ Changed:")], 1, ["lost"]),
        ([CARD, shown("✏️ Changed:"), PUSH, shown("⏰", at=DUE + HOUR)], 1, ["wrongly sent"]),
        ([CARD, PUSH, shown("⏰")], 1, ["repeated, unexplained"]),
        ([CARD, shown("⏰", response_lost=True), PUSH], 1, []),
        ([CARD, PUSH, shown("⏰", life=2)], 1, []),
        ([CARD, shown("🗑 Cancelled:"), shown("🗑 Cancelled:")], 1, ["repeated, unexplained"]),
        ([CARD, *(shown("🗑 Cancelled:", life=2) for _ in range(2))], 1, []),
        ([CARD, *(shown("🗑 Cancelled:", life=2) for _ in range(3))], 1, ["repeated, unexplained"]),
        ([CARD, PUSH, shown("⏰", database_restarts=1)], 1, []),
        (
            [CARD, PUSH, shown("Something that was sent only after it:"), shown("⏰", life=2)],
            1,
            ["repeated, unexplained"],
        ),
    ],
)
def test_it_finds_what_breaks_the_promise_and_nothing_else(story, rows, findings):
    assert list(judge([Wish(TITLE, 1, DUE, DUE + HOUR)], story, [TITLE] * rows).culprits) == findings


def test_a_kill_excuses_only_as_many_repeats_as_can_be_in_flight():
    titles = ("zq" + "".join(letters) for letters in product("bcd", repeat=5))
    wishes = [Wish(next(titles), chat, DUE) for chat in range(IN_FLIGHT + 1)]
    story = [Shown(wish.chat, f"⏰ {wish.title}", DUE, life) for life in (1, 2) for wish in wishes]
    assert judge(wishes, story, []).counts["repeated, unexplained"] == 1


@pytest.mark.parametrize(
    ("pushes", "findings"),
    [
        ([(0, ""), (1, ""), (2, "")], []),
        ([(0, ""), (2, "One earlier time was missed.")], []),
        ([(2, "2 earlier times were missed.")], []),
        ([(0, ""), (2, "")], ["lost"]),
        ([(0, ""), (0, ""), (2, "")], ["repeated, unexplained"]),
        ([], ["lost"]),
    ],
)
def test_each_time_of_a_series_comes_or_is_counted(pushes, findings):
    story = [CARD, *(Shown(1, f"⏰ {TITLE}\n{note}", DUE + HOUR * hours) for hours, note in pushes)]
    wish = Wish(TITLE, 1, DUE, repeats=[DUE + HOUR, DUE + 2 * HOUR])
    assert list(judge([wish], story, [TITLE]).culprits) == findings
