"""Rows are the schedule; APScheduler is the alarm clock, with one job for the earliest of them."""

import logging
from collections import defaultdict, deque
from collections.abc import Callable, Collection
from datetime import UTC, datetime, timedelta
from functools import partial

from apscheduler.schedulers.asyncio import AsyncIOScheduler

from scheduler.agenda.kinds import Kind, kind_of
from scheduler.agenda.next_due import TICK, due_for, firing_at, schedule_for, still_stands, unfired, zone_of
from scheduler.delivery import fallback
from scheduler.family import alerts, downtime, summaries
from scheduler.time.clock import Clock
from storage import chats, due, firings, outbox
from storage.database import Database, StorageError, Tx
from storage.enums import FiringState, OutboxKind
from storage.tables import Chat, Firing, Reminder
from storage.tables.chats import TERMINAL

log = logging.getLogger(__name__)

BATCH = 200  # small enough for the sender to start while a burst is still being fired
# APScheduler's timer stands still in a laptop's sleep and stretches when the clock is set back.
SWEEP_SECONDS = 5
TRIES = 3

Stop = Callable[[Tx, int], tuple[int, str | None] | None]


class Alarm:
    def __init__(self, database: Database, clock: Clock, platforms: Collection[str]) -> None:
        self._database, self._clock, self._platforms = database, clock, platforms
        self._bell = database.bell("schedule")
        self._lifesign_at = datetime.min.replace(tzinfo=UTC)

    async def run(self) -> None:
        scheduler = AsyncIOScheduler(timezone=UTC, job_defaults={"misfire_grace_time": None})
        scheduler.start()
        try:
            while True:
                try:
                    earliest = await self.fire_due()
                    await self.give_lifesign()
                except StorageError as fault:
                    log.warning("Reminders wait for the database: %s", fault)
                    earliest = self._clock.now() + timedelta(seconds=1)
                if earliest:  # aimed anew each time, as the clock may have jumped; APScheduler reads the system's
                    at = earliest - self._clock.now() + datetime.now(UTC)
                    scheduler.add_job(self._ring, "date", run_date=at, id="earliest", replace_existing=True)
                await self._bell.wait(SWEEP_SECONDS)
        finally:
            scheduler.shutdown(wait=False)

    async def fire_due(self) -> datetime | None:
        """Queue all that is due, and return when the next thing is."""
        while True:
            earliest = await self._database.read(lambda tx: due.earliest(tx, self._platforms))
            if not earliest or earliest > self._clock.now():
                return earliest
            try:
                await self._database.run(self._fire_batch)
            except StorageError:
                raise
            except Exception:
                await self._fire_one_by_one()

    async def give_lifesign(self) -> None:
        """Note once a minute that the bot runs. A terminal is not expected to stay open."""
        now = self._clock.now()
        if (
            TERMINAL not in self._platforms
            and abs(now - self._lifesign_at).total_seconds() >= downtime.LIFESIGN_SECONDS
        ):
            await self.fire_due()
            await self._database.run(lambda tx: downtime.note_running(tx, self._platforms, now))
            self._lifesign_at = now

    async def _ring(self) -> None:
        self._bell.ring()

    async def _fire_one_by_one(self) -> None:
        """Finds the row that spoils its batch, which may show only at the commit."""
        first_time, once_more = await self._database.read(self._due)
        for row_id, chat_id in first_time.items():
            if not await self._fires({row_id: chat_id}, {}):
                await self._database.run(partial(self._set_aside, due.stop_reminder, row_id, chat_id))
        for row_id, chat_id in once_more.items():
            if not await self._fires({}, {row_id: chat_id}):
                await self._database.run(partial(self._set_aside, due.stop_firing, row_id, chat_id))

    async def _fires(self, first_time: dict[int, int], once_more: dict[int, int]) -> bool:
        for _ in range(TRIES):
            try:
                await self._database.run(lambda tx: self._fire(tx, first_time, once_more))
                return True
            except StorageError:
                raise
            except Exception:
                log.exception(
                    "%s %d could not be fired", "Reminder" if first_time else "Firing", *first_time, *once_more
                )
        return False

    def _fire_batch(self, tx: Tx) -> None:
        self._fire(tx, *self._due(tx))
        summaries.queue_due(tx, self._clock.now())
        fallback.pass_on_due(tx, self._clock.now())

    def _due(self, tx: Tx) -> tuple[dict[int, int], dict[int, int]]:
        now = self._clock.now()
        return due.reminder_ids(tx, self._platforms, now, BATCH), due.firing_ids(tx, self._platforms, now, BATCH)

    def _fire(self, tx: Tx, first_time: dict[int, int], once_more: dict[int, int]) -> None:
        """Each row is queued and advanced in the same transaction."""
        now = self._clock.now()
        locked = chats.lock_all(tx, {*first_time.values(), *once_more.values()})
        new, overtaken = _fire_reminders(tx, locked, due.reminders(tx, first_time), now) if first_time else ([], [])
        fired = list(new)
        earlier = [firing for firing in firings.with_ids(tx, once_more).values() if firing.chat_id in locked]
        for firing in earlier:
            if firing.again_at and firing.again_at <= now:
                firing.insisted += firing.state == FiringState.OPEN
                firing.state, firing.due_at, firing.again_at = FiringState.OPEN, firing.again_at, None
                fired.append(firing)
        alerts.expect_answers(tx, (firing for firing in fired if not firing.insisted), now)
        for firing in earlier:
            if firing.alert_at and firing.alert_at <= now:
                alerts.raise_alert(tx, firing, now)
        tx.flush()
        for firing in sorted(fired, key=lambda firing: firing.due_at):
            item, chat = firing.reminder.item, locked[firing.chat_id]
            if chat.profile_name:
                alerts.ring_for_managers(tx, firing, now)
                continue
            outbox.queue(tx, chat, OutboxKind.REMINDER, now, thread=item.thread, item_id=item.id, firing_id=firing.id)
        older = _by_chat_and_kind(overtaken)
        for (chat_id, kind), rung in _by_chat_and_kind(new).items():
            kind.rung(tx, locked[chat_id], rung, older[chat_id, kind], now)

    def _set_aside(self, stop: Stop, row_id: int, chat_id: int, tx: Tx) -> None:
        chat, stopped = chats.lock(tx, chat_id), stop(tx, row_id)
        if chat and stopped:
            item_id, thread = stopped
            outbox.queue(tx, chat, OutboxKind.TROUBLE, self._clock.now(), item_id=item_id, thread=thread)


def _by_chat_and_kind(fired: list[Firing]) -> dict[tuple[int, Kind], list[Firing]]:
    groups = defaultdict(list)
    for firing in fired:
        groups[firing.chat_id, kind_of(firing)].append(firing)
    return groups


def _fire_reminders(
    tx: Tx, locked: dict[int, Chat], rows: list[Reminder], now: datetime
) -> tuple[list[Firing], list[Firing]]:
    """Return the firings that ring now, and the unanswered ones that they follow."""
    # A lead time that is caught up on reaches further back than its due time.
    aimed_at = (row.next_start - timedelta(minutes=row.minutes_before) for row in rows if row.next_start)
    since = min([now, *aimed_at, *(row.next_due for row in rows if row.next_due)])
    earlier = defaultdict(list)
    for firing in firings.recent(tx, [row.id for row in rows], since):
        earlier[firing.reminder_id].append(firing)
    fired = []
    for reminder in rows:
        if chat := locked.get(reminder.chat_id):  # or it was merged into another chat just now
            fired += _advance(reminder, chat, earlier[reminder.id], now)
    tx.add_all(fired)
    ringing = [firing for firing in fired if firing.state == FiringState.OPEN]
    return ringing, [older for firing in ringing for older in earlier[firing.reminder.id] if not older.done_at]


def _advance(reminder: Reminder, chat: Chat, earlier: list[Firing], now: datetime) -> list[Firing]:
    """Move the row past `now`. Only the last repeat that fell due fires, and counts the others.

    A dose that is passed over stays on record.
    """
    if not reminder.next_due or reminder.next_due > now:  # changed before its chat was locked
        return []
    zone, was_due = zone_of(chat), reminder.next_due
    schedule = schedule_for(reminder, zone)
    passed, next_start, next_due = 0, None, None
    latest: deque[tuple[datetime, datetime]] = deque(maxlen=kind_of(reminder.item).recorded_after_downtime)
    for occurrence in unfired(schedule, zone, (reminder.next_start or now) - TICK, earlier):
        at = due_for(occurrence, reminder.minutes_before, schedule, zone)
        if at > now:
            next_start, next_due = occurrence.start, at
            break
        latest.append((occurrence.start, at))
        passed += 1
    unsent = [o for o in earlier if latest and not o.sent_at and o.state == FiringState.OPEN and still_stands(o)]
    reminder.next_start, reminder.next_due = next_start, next_due
    if not latest:
        return []
    for overtaken in unsent:
        overtaken.state = FiringState.MISSED
    for older in earlier:  # insisting on two doses at once invites taking both, as does a snooze to this very minute
        if older.state == FiringState.OPEN or (
            older.again_at and older.again_at < latest[-1][1] + timedelta(minutes=1)
        ):
            older.state, older.again_at = FiringState.OPEN, None
    *passed_over, firing = (firing_at(reminder, chat, start, at, schedule) for start, at in latest)
    firing.due_at = max(firing.scheduled_at, was_due)
    firing.missed = passed - 1 + sum(1 + overtaken.missed for overtaken in unsent)
    for dose in passed_over:
        dose.state = FiringState.MISSED
    return [*passed_over, firing]
