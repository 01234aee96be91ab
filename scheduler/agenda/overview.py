"""What is on: a chat's items as dated entries."""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from itertools import islice, takewhile
from zoneinfo import ZoneInfo

from rapidfuzz import fuzz, utils

from scheduler.agenda.next_due import DAY, TICK, schedule_of, still_stands, zone_of
from scheduler.time.recurrence import Occurrence, occurrences
from scheduler.time.schedule import Schedule
from storage import firings, items
from storage.database import Tx
from storage.enums import ItemKind
from storage.tables import Chat, Item

ASSUMED_LENGTH = timedelta(minutes=30)  # of an appointment that names none
WAKING_HOURS = time(8), time(20)
CLOSE_MATCH = 85
CLASHES_AHEAD = 8  # occurrences of a series that are checked


@dataclass(frozen=True)
class Entry:
    item: Item
    schedule: Schedule
    start: datetime
    end: datetime
    title: str
    location: str | None
    snoozed: bool = False

    @property
    def takes_time(self) -> bool:
        return self.item.kind == ItemKind.APPOINTMENT and not self.schedule.all_day

    @property
    def busy_until(self) -> datetime:
        return self.end if self.end > self.start else self.start + ASSUMED_LENGTH


def entry_for(item: Item, schedule: Schedule, occurrence: Occurrence) -> Entry:
    change = occurrence.change
    title, location = (change and change.title) or item.title, (change and change.location) or item.location
    return Entry(item, schedule, occurrence.start, occurrence.end, title, location)


def entries_of(item: Item, zone: ZoneInfo, since: datetime) -> Iterator[Entry]:
    """Those that are not over by `since`."""
    schedule = schedule_of(item)
    longest = max([schedule.minutes or 0, *(change.minutes or 0 for change in schedule.exceptions.values())])
    running = timedelta(minutes=longest) + 2 * DAY * schedule.all_day
    for occurrence in occurrences(schedule, zone, since - running - TICK):
        if occurrence.end > since or occurrence.start >= since:
            yield entry_for(item, schedule, occurrence)


def nearest(item: Item, zone: ZoneInfo, now: datetime) -> Entry:
    """The next entry, or the first if all is over."""
    schedule = schedule_of(item)
    first = Entry(item, schedule, item.starts_at, item.starts_at, item.title, item.location)
    return next(entries_of(item, zone, now), None) or next(entries_of(item, zone, item.starts_at), first)


def between(tx: Tx, chat: Chat, since: datetime, until: datetime, most: int) -> list[Entry]:
    """Every occurrence in the span, in order."""
    streams = [entries_of(item, zone_of(chat), since) for item in items.overlapping(tx, chat, since - DAY, until + DAY)]
    snoozed = [entry for entry in _snoozed(tx, chat) if entry.start >= since]
    merged = heapq.merge(*streams, snoozed, key=_order)
    return list(islice(takewhile(lambda entry: entry.start < until, merged), most))


def upcoming(tx: Tx, chat: Chat, now: datetime, most: int) -> list[Entry]:
    """Each item once, at its next occurrence."""
    live = items.series(tx, chat, now) + items.singles(tx, chat, now, most)
    found = [entry for item in live for entry in islice(entries_of(item, zone_of(chat), now), 1)]
    listed = {entry.item.id for entry in found}
    return sorted(found + [e for e in _snoozed(tx, chat) if e.item.id not in listed], key=_order)[:most]


def search(tx: Tx, chat: Chat, words: str, since: datetime, most: int) -> list[Item]:
    """Items that hold the words; if there are none, those that nearly do."""
    wanted = utils.default_process(words).split() or [words.strip()]
    labels = items.labels(tx, chat, since) | {entry.item.id: entry.title for entry in _snoozed(tx, chat)}
    labels = {id: label.lower() for id, label in labels.items()}
    found = [id for id, label in labels.items() if all(word in label for word in wanted)] or [
        id
        for id, label in labels.items()
        if all(len(label) > 3 and fuzz.partial_ratio(word, label) >= CLOSE_MATCH for word in wanted)
    ]
    return items.with_ids(tx, chat, sorted(found)[-most:])


def clashes(tx: Tx, chat: Chat, item: Item, now: datetime) -> list[Entry]:
    found: dict[int, Entry] = {}
    for entry in islice(entries_of(item, zone_of(chat), now), CLASHES_AHEAD):
        for other in _busy(tx, chat, entry.start, entry.busy_until) if entry.takes_time else []:
            if other.item.id != item.id:
                found.setdefault(other.item.id, other)
    return list(found.values())


def free_time(
    tx: Tx, chat: Chat, since: datetime, until: datetime, length: timedelta
) -> Iterator[tuple[datetime, datetime]]:
    """Gaps of at least `length` in the waking hours of each day."""
    zone = zone_of(chat)
    day = since.astimezone(zone).date()
    while (opens := max(since, datetime.combine(day, WAKING_HOURS[0], zone))) < until:
        closes = min(until, datetime.combine(day, WAKING_HOURS[1], zone))
        for start, end in [
            *((e.start, e.busy_until) for e in _busy(tx, chat, opens, closes)),
            (closes, closes),
        ]:
            if start - opens >= length:
                yield opens, start
            opens = max(opens, end)
        day += DAY


def _busy(tx: Tx, chat: Chat, since: datetime, until: datetime) -> list[Entry]:
    early = since - ASSUMED_LENGTH
    streams = [
        entries_of(item, zone_of(chat), early)
        for item in items.overlapping(tx, chat, early, until)
        if item.kind == ItemKind.APPOINTMENT
    ]
    near = takewhile(lambda entry: entry.start < until, heapq.merge(*streams, key=_order))
    return [entry for entry in near if entry.takes_time and entry.busy_until > since]


def _snoozed(tx: Tx, chat: Chat) -> list[Entry]:
    found = [
        Entry(item, schedule_of(item), at, at, item.title, item.location, snoozed=True)
        for firing in firings.snoozed(tx, chat)
        if (at := firing.again_at) and (item := firing.reminder.item).kind == ItemKind.REMINDER and still_stands(firing)
    ]
    return sorted(found, key=_order)


def _order(entry: Entry) -> tuple[datetime, int]:
    return entry.start, entry.item.id
