"""Lets go of finished rows, a batch at a time, so that years of use slow nothing."""

import asyncio
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import ColumnElement, delete, exists, inspect, select, tuple_, union

from storage.database import Database
from storage.enums import FiringState, InboxState, ItemKind, OutboxState
from storage.tables import (
    AppSession,
    Chat,
    Client,
    Draft,
    Exchange,
    Firing,
    Grant,
    InboxEntry,
    Invitation,
    Item,
    JournalEntry,
    Measurement,
    Member,
    Outgoing,
    Person,
    Reminder,
    SignIn,
    Usage,
    Watch,
    WatchLink,
)

BATCH, PAUSE_SECONDS = 500, 0.1
_NAMING_A_PERSON = (
    Chat.person_id,
    Chat.admitted_by,
    Member.person_id,
    Item.person_id,
    JournalEntry.person_id,
    Grant.person_id,
    Usage.person_id,
)
_NAMED_PEOPLE = union(*(select(column).where(column.is_not(None)) for column in _NAMING_A_PERSON))


async def prune(database: Database, now: datetime) -> None:
    for table, condition in _finished(now):
        while await _delete_batch(database, table, condition):
            await asyncio.sleep(PAUSE_SECONDS)


async def _delete_batch(database: Database, table: Any, condition: ColumnElement[bool]) -> bool:
    """The search may walk a whole table, so a reader does it, and the writer only checks what was found."""
    key = inspect(table).primary_key
    found = await database.read(lambda tx: tx.execute(select(*key).where(condition).limit(BATCH)).all())
    if found:
        await database.run(lambda tx: tx.execute(delete(table).where(tuple_(*key).in_(found), condition)))
    return len(found) == BATCH


def _finished(now: datetime) -> list[tuple[Any, ColumnElement[bool]]]:
    def ago(days: int) -> datetime:
        return now - timedelta(days=days)

    overtaken = exists().where(Firing.id == Outgoing.firing_id, Firing.state == FiringState.MISSED)
    is_single = Firing.reminder.has(Reminder.item.has((Item.kind == ItemKind.REMINDER) & ~Item.repeats))
    is_overdue = (Firing.state == FiringState.OPEN) & ~Firing.lapsed & is_single
    is_dose = Firing.reminder.has(Reminder.item.has(Item.kind == ItemKind.MEDICINE))
    is_in_journal = exists().where(
        JournalEntry.chat_id == Measurement.chat_id, JournalEntry.measurement_id == Measurement.id
    )
    is_watcher = exists().where(Watch.watcher_id == Chat.id) | exists().where(WatchLink.opened_by == Chat.id)
    return [
        # Telegram repeats an update for a day at most; until then its key must be known.
        (InboxEntry, (InboxEntry.received_at < ago(7)) & (InboxEntry.state != InboxState.WAITING)),
        (Outgoing, (Outgoing.queued_at < ago(7)) & Outgoing.state.in_([OutboxState.SENT, OutboxState.DROPPED])),
        (Outgoing, (Outgoing.queued_at < ago(90)) & Outgoing.state.in_([OutboxState.FAILED, OutboxState.POSTPONED])),
        # A series in a blocked chat queues a row each time, and only its latest will be sent.
        (Outgoing, (Outgoing.queued_at < ago(7)) & (Outgoing.state == OutboxState.PAUSED) & overtaken),
        (Exchange, Exchange.at < ago(30)),
        # A calendar file that waits for its tap may be large. The preview goes before the events that it stands for.
        (Draft, (Draft.at < ago(1)) & (Draft.kind == "import")),
        (Draft, (Draft.at < ago(1)) & (Draft.kind == "events")),
        (Draft, Draft.at < ago(30)),
        (JournalEntry, JournalEntry.at < ago(90)),
        (Measurement, Measurement.removed & ~is_in_journal),  # Undo can no longer bring it back
        (
            Firing,
            (Firing.scheduled_at < ago(400))
            & Firing.again_at.is_(None)
            & ~is_overdue
            & ~is_dose  # a record, from which the stock follows
            & (Firing.sent_at.is_not(None) | (Firing.state == FiringState.MISSED)),
        ),
        (WatchLink, WatchLink.expires_at < now),
        (Chat, Chat.admitted_by.is_(None) & (Chat.created_at < ago(7)) & ~is_watcher & Chat.channels.any()),
        (AppSession, AppSession.expires_at < now),
        (SignIn, SignIn.expires_at < now),
        (Client, Client.expires_at < now),
        (Invitation, Invitation.expires_at < now),
        (Usage, Usage.day < ago(90).date()),
        (Person, (Person.seen_on < ago(7).date()) & ~Person.is_invited & Person.id.not_in(_NAMED_PEOPLE)),
    ]
