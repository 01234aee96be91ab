"""Between a chat's items and calendar files. Large files are worked on in a process of their own.

The modules that need icalendar are loaded when the first file comes.
"""

import asyncio
import pickle
import sys
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cache, partial
from typing import TypeVar
from zoneinfo import ZoneInfo

from pydantic import TypeAdapter

from scheduler.agenda.next_due import schedule_of, zone_of
from scheduler.agenda.writes import Agenda, active_reminders
from scheduler.ical.archives import is_archive
from scheduler.ical.events import Assumption, BadCalendar, Choice, Event, ImportEffect, ImportOutcome, Label
from scheduler.ical.identity import OWN
from scheduler.time.recurrence import occurrences
from storage import items
from storage.database import Database, Tx
from storage.enums import ItemKind
from storage.tables import Chat, Item

T = TypeVar("T")

BATCH = 50  # events in one transaction, which a reminder may have to wait for
SAMPLE = 5
SMALL_FILE, FEW_EVENTS = 50_000, 100  # quicker to do than a process is to start


@dataclass(frozen=True)
class Parsed:
    count: int
    refusal: str | None = None
    upcoming: int = 0
    sample: list[Label] = field(default_factory=list)
    left_out: dict[str, int] = field(default_factory=dict)
    assumed: Counter[Assumption] = field(default_factory=Counter)
    batches: list[str] = field(default_factory=list)


async def parse(data: bytes, zone: ZoneInfo, now: datetime) -> Parsed:
    work = partial(_parse, data, zone, now)
    return await (asyncio.to_thread(work) if len(data) < SMALL_FILE and not is_archive(data) else apart(work))


async def foresee(
    database: Database, chat: Chat, now: datetime, batches: list[str], untitled: str
) -> list[ImportEffect]:
    """What importing the batches would do."""

    def of_batch(batch: str, tx: Tx) -> list[ImportEffect]:
        from scheduler.ical import importing

        return list(importing.foresee(tx, chat, now, _batches().validate_json(batch), untitled))

    return [effect for batch in batches for effect in await database.read(partial(of_batch, batch))]


def take_in(agenda: Agenda, batch: str, untitled: str, choice: Choice) -> list[ImportOutcome]:
    from scheduler.ical import importing

    return importing.take_in(agenda, _batches().validate_json(batch), untitled, choice)


def change(agenda: Agenda, item: Item, old: Event, new: Event) -> None:
    """Change the item in what the two versions differ in."""
    from scheduler.ical import importing, matching, merging

    stored = event_of(item)
    event = replace(merging.merge(old, stored, new)[0], alarms=stored.alarms, source=stored.source)
    importing.store(agenda, matching.EventMatch(ImportOutcome.UPDATED, event, item), agenda.now)


async def export(database: Database, chat: Chat, now: datetime) -> tuple[int, bytes]:
    events = await database.read(lambda tx: [event_of(item) for item in items.everything(tx, chat)])
    work = partial(calendar_of, events, zone_of(chat), now)
    return len(events), await (asyncio.to_thread(work) if len(events) < FEW_EVENTS else apart(work))


def event_of(item: Item) -> Event:
    return Event(
        item.uid,
        item.title,
        schedule_of(item),
        item.location,
        item.notes,
        tuple(item.participants),
        alarms=tuple(sorted({reminder.minutes_before for reminder in active_reminders(item)})),
        cancelled=item.cancelled,
        busy=item.busy,
        is_todo=item.kind == ItemKind.TODO,
        list_name=item.list_name,
        priority=item.priority,
        done_at=item.done_at,
        sequence=item.version - 1 if item.uid.endswith(OWN) else 0,  # an own text has its own
        source=item.source,
    )


def calendar_of(events: Sequence[Event], zone: ZoneInfo, now: datetime) -> bytes:
    from scheduler.ical.writing import write_calendar

    return write_calendar(events, zone, now)


@cache
def _batches() -> TypeAdapter[list[Event]]:
    return TypeAdapter(list[Event])


def _parse(data: bytes, zone: ZoneInfo, now: datetime) -> Parsed:
    from scheduler.ical.reading import MAX_EVENTS, read_calendar

    try:
        contents = read_calendar(data, zone)
    except BadCalendar as bad:
        return Parsed(MAX_EVENTS, bad.reason)
    events = contents.events
    coming = sorted(
        Label(found.start, event.schedule.all_day, event.title)
        for event in events
        if not (event.cancelled or event.done_at) and (found := next(occurrences(event.schedule, zone, now), None))
    )
    batches = [
        _batches().dump_json(events[n : n + BATCH], exclude_defaults=True).decode()
        for n in range(0, len(events), BATCH)
    ]
    return Parsed(
        len(events),
        None,
        len(coming),
        coming[:SAMPLE],
        {str(r): n for r, n in contents.left_out.items()},
        contents.assumed,
        batches,
    )


async def apart(work: Callable[[], T]) -> T:
    """A thread would share our interpreter's lock with the reminders, and keep its memory afterwards."""
    child = "import pickle, sys; pickle.dump(pickle.load(sys.stdin.buffer)(), sys.stdout.buffer)"
    pipe = asyncio.subprocess.PIPE
    process = await asyncio.create_subprocess_exec(sys.executable, "-P", "-c", child, stdin=pipe, stdout=pipe)
    try:
        output, _ = await process.communicate(await asyncio.to_thread(pickle.dumps, work))
    finally:
        with suppress(ProcessLookupError):
            process.kill()
    result: T = pickle.loads(output)
    return result
