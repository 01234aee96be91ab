"""Holds what people asked for against what their chats showed. It knows nothing of the bot's rows."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import datetime

from scheduler.delivery.sender import IN_FLIGHT

TITLE = re.compile(r"zq[b-z]{5}")
HEADINGS = {
    "✅ Reminder set": "booked",
    "✅ Booked": "booked",
    "✏️ Changed": "moved",
    "🗑 Cancelled": "cancelled",
    "↩️ Taken back": "cancelled",
    "⏰": "reminded",
}
DIGEST = "⚠️ These reminders come late"
MISSED = re.compile(r"(One|\d+) earlier times? w|missed (once|\d+ times) before")
BROKEN = "unanswered", "lost", "doubly booked", "wrongly sent", "repeated, unexplained"


@dataclass
class Wish:
    title: str
    chat: int
    due: datetime
    moved_to: datetime | None = None  # asked for; it binds once it is confirmed
    repeats: list = field(default_factory=list)  # a series' further times


@dataclass(eq=False)
class Shown:
    """A message or an edit that Telegram accepted."""

    chat: int
    text: str
    at: datetime
    life: int = 1
    is_edit: bool = False
    response_lost: bool = False
    database_restarts: int = 0  # before it was sent

    @property
    def sender(self):
        """A process forgets its sends in flight when it dies, and when it loses its database."""
        return self.life, self.database_restarts

    @property
    def says(self):
        """Pairs of what happened and to which title."""
        first, *rest = self.text.split("\n")
        if first.startswith(DIGEST):
            return [("reminded", title) for line in rest for title in TITLE.findall(line)]
        kinds = [kind for heading, kind in HEADINGS.items() if first.startswith(heading)]
        return [(kind, title) for kind in kinds for title in TITLE.findall(first)]


@dataclass
class Verdict:
    counts: Counter = field(default_factory=Counter)
    culprits: dict = field(default_factory=lambda: defaultdict(list))

    def add(self, finding, title):
        self.counts[finding] += 1
        if finding in BROKEN:
            self.culprits[finding].append(title)


def judge(wishes, everything_shown, stored_titles):
    verdict, stories, excuses = Verdict(), defaultdict(list), Excuses(everything_shown)
    for shown in everything_shown:
        for kind, title in shown.says:
            stories[title].append((kind, shown))
    stored = Counter(title for text in stored_titles for title in TITLE.findall(text))
    for wish in wishes:
        found = (_findings_of_series if wish.repeats else _findings)(wish, stories[wish.title], excuses)
        for finding in [*found, *["doubly booked"] * (stored[wish.title] - 1)]:
            verdict.add(finding, wish.title)
    return verdict


def _findings(wish, story, excuses):
    """A chat's messages keep their order, so a confirmation parts what came for the old time from the new."""
    due, confirmed, previous, has_arrived = wish.due, set(), {}, False
    cards = [shown for kind, shown in story if kind != "reminded" and not shown.is_edit]
    for kind, shown in story:
        if kind == "reminded":
            if "cancelled" in confirmed or shown.at < due or shown.chat != wish.chat:
                yield "wrongly sent"
                continue
            has_arrived = True
            yield "in a digest" if shown.text.startswith(DIGEST) else "late" if "late" in shown.text else "on time"
        elif kind not in confirmed:
            confirmed.add(kind)
            yield kind
            yield from ["in a group"] * (kind == "booked" and wish.chat < 0)
            if kind == "moved":  # what came before still serves, if the new time had come by then
                due, came = wish.moved_to, previous.pop("reminded", None)
                has_arrived = bool(came and came.at >= due)
        if not shown.is_edit:
            if kind in previous:
                first, again = previous[kind], shown
                excuse = excuses.for_repeat(first, again)
                # A card is worded when it is sent, so the repeat of an earlier one may tell of the cancellation.
                if excuse in BROKEN and kind == "cancelled" and (position := cards.index(first)):
                    excuse = excuses.for_repeat(cards[position - 1], first)
                yield excuse
            previous[kind] = shown
    if not confirmed:
        yield "unanswered"
    elif not has_arrived and "cancelled" not in confirmed:
        yield "lost"


def _findings_of_series(wish, story, excuses):
    """Each of its times comes, or is counted as missed by a later one. One that was in flight then may be both."""
    if not story:
        yield "unanswered"
        return
    yield from ("booked", "a series")
    times, pushes = [wish.due, *wish.repeats], [shown for kind, shown in story if kind == "reminded"]
    pushes = [shown for shown in pushes if not shown.is_edit]
    certain = accounted_for = 0
    for shown, following in zip(pushes, [*pushes[1:], None], strict=False):
        come = sum(time <= shown.at for time in times)
        if certain >= come or shown.chat != wish.chat:
            yield "repeated, unexplained" if come and shown.chat == wish.chat else "wrongly sent"
        certain += not following or excuses.for_repeat(shown, following) in BROKEN
        accounted_for += 1 + _missed(shown, wish.title)
        yield "times of a series"
    if accounted_for < len(times) or pushes[-1].at < times[-1]:
        yield "lost"


def _missed(shown, title):
    own = [line for line in shown.text.split("\n") if title in line or not shown.text.startswith(DIGEST)]
    found = MISSED.search("\n".join(own))
    return int(next(iter(re.findall(r"\d+", found[0])), 1)) if found else 0


class Excuses:
    """A repeat is explained only if the bot could not know that the first had arrived."""

    def __init__(self, everything_shown):
        self._next, self._cut_off, last = {}, defaultdict(set), {}
        for shown in everything_shown:
            self._next[last.get(shown.chat)] = shown
            last[shown.chat] = shown

    def for_repeat(self, first, again):
        if first.response_lost:
            return "repeated, response lost"
        # A process has one send in flight per chat, and only so many in all.
        if first.sender not in (self._next.get(first, first).sender, again.sender):
            (cut_off := self._cut_off[first.sender]).add(first)
            if len(cut_off) <= IN_FLIGHT:
                return "repeated, in flight at a crash"
        return "repeated, unexplained"
