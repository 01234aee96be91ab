"""Rows are the schedule; APScheduler is the alarm clock, with one job for the earliest of them."""

import logging
from collections import defaultdict
from datetime import UTC, datetime, timedelta

from apscheduler.schedulers.asyncio import AsyncIOScheduler

from scheduler.arming import TICK, due_for, schedule_of, still_stands, unfired, zone_of
from scheduler.clock import Clock
from storage import chats, due, occurrences, outbox
from storage.database import DATABASE_FAULTS, Database, StorageError, Tx
from storage.tables import Chat, Occurrence, Reminder

log = logging.getLogger(__name__)

BATCH = 100  # small enough for the sender to start while a burst is still being fired
# APScheduler's timer stands still in a laptop's sleep and stretches when the clock is set back.
SWEEP_SECONDS = 5
TRIES = 3


class Alarm:
    def __init__(self, database: Database, clock: Clock, platform: str) -> None:
        self._database, self._clock, self._platform = database, clock, platform
        self._bell = database.bell("schedule")

    async def run(self) -> None:
        scheduler = AsyncIOScheduler(timezone=UTC, job_defaults={"misfire_grace_time": None})
        scheduler.start()
        try:
            while True:
                try:
                    earliest = await self.fire_due()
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
            earliest = await self._database.read(lambda tx: due.earliest(tx, self._platform))
            if not earliest or earliest > self._clock.now():
                return earliest
            await self._database.run(self._fire_batch)

    async def _ring(self) -> None:
        self._bell.ring()

    def _fire_batch(self, tx: Tx) -> None:
        """Each row is queued and advanced in the same transaction."""
        now = self._clock.now()
        first_time = due.reminder_ids(tx, self._platform, now, BATCH)
        once_more = due.occurrence_ids(tx, self._platform, now, BATCH)
        locked = chats.lock_all(tx, {*first_time.values(), *once_more.values()})
        firings = self._fire_reminders(tx, locked, due.reminders(tx, first_time), now) if first_time else []
        for occurrence in occurrences.with_ids(tx, once_more).values():
            if occurrence.again_at and occurrence.again_at <= now and occurrence.chat_id in locked:
                occurrence.insisted += occurrence.state == "open"
                occurrence.state, occurrence.due_at, occurrence.again_at = "open", occurrence.again_at, None
                firings.append(occurrence)
        tx.flush()
        for occurrence in sorted(firings, key=lambda firing: firing.due_at):
            item, chat = occurrence.reminder.item, locked[occurrence.chat_id]
            outbox.queue(tx, chat, "reminder", now, thread=item.thread, item_id=item.id, occurrence_id=occurrence.id)

    def _fire_reminders(self, tx: Tx, locked: dict[int, Chat], rows: list[Reminder], now: datetime) -> list[Occurrence]:
        earlier = defaultdict(list)
        since = min((row.next_due or now for row in rows), default=now)
        for occurrence in occurrences.recent(tx, [row.id for row in rows], since):
            earlier[occurrence.reminder_id].append(occurrence)
        firings = []
        for reminder in rows:
            if not (chat := locked.get(reminder.chat_id)):  # merged into another chat just now
                continue
            try:
                firings += _advance(reminder, chat, earlier[reminder.id], now)
                reminder.failures = 0
            except DATABASE_FAULTS:
                raise
            except Exception:
                log.exception("Reminder %d could not be fired", reminder.id)
                reminder.failures += 1
                if reminder.failures >= TRIES:
                    reminder.next_due, reminder.failures = None, 0
                    outbox.queue(tx, chat, "trouble", now, item_id=reminder.item_id, thread=reminder.item.thread)
        tx.add_all(firings)
        return firings


def _advance(reminder: Reminder, chat: Chat, earlier: list[Occurrence], now: datetime) -> list[Occurrence]:
    """Move the row past `now`. Only the last repeat that fell due fires, and counts the others."""
    if not reminder.next_due or reminder.next_due > now:  # changed before its chat was locked
        return []
    schedule, zone, was_due = schedule_of(reminder.item), zone_of(chat), reminder.next_due
    last, passed, next_start, next_due = None, 0, None, None
    for instance in unfired(schedule, zone, (reminder.next_start or now) - TICK, earlier):
        at = due_for(instance, reminder.minutes_before, schedule, zone)
        if at > now:
            next_start, next_due = instance.start, at
            break
        last, passed = (instance.start, at), passed + 1
    unsent = [o for o in earlier if last and not o.sent_at and o.state == "open" and still_stands(o)]
    reminder.next_start, reminder.next_due = next_start, next_due
    if not last:
        return []
    for overtaken in unsent:
        overtaken.state = "missed"
    missed = passed - 1 + sum(1 + overtaken.missed for overtaken in unsent)
    starts_at, scheduled_at = last
    return [
        Occurrence(
            reminder=reminder,
            chat_id=chat.id,
            platform=chat.platform,
            scheduled_at=scheduled_at,
            starts_at=starts_at,
            zone=zone.key,
            due_at=max(scheduled_at, was_due),
            missed=missed,
        )
    ]
