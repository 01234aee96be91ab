"""Lets go of finished rows, a batch at a time, so that years of use slow nothing."""

import asyncio
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import ColumnElement, delete, exists, inspect, select, tuple_

from storage.database import Database
from storage.tables import Chat, Draft, Exchange, Invitation, Occurrence, Outgoing, Turn, Usage, Write

BATCH, PAUSE_SECONDS = 500, 0.1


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

    overtaken = exists().where(Occurrence.id == Outgoing.occurrence_id, Occurrence.state == "missed")
    return [
        # Telegram repeats an update for a day at most; until then its key must be known.
        (Turn, (Turn.received_at < ago(7)) & (Turn.state != "waiting")),
        (Outgoing, (Outgoing.queued_at < ago(7)) & Outgoing.state.in_(["sent", "dropped"])),
        (Outgoing, (Outgoing.queued_at < ago(90)) & (Outgoing.state == "failed")),
        # A series in a blocked chat queues a row each time, and only its latest will be sent.
        (Outgoing, (Outgoing.queued_at < ago(7)) & (Outgoing.state == "paused") & overtaken),
        (Exchange, Exchange.at < ago(30)),
        (Draft, Draft.at < ago(30)),
        (Write, Write.at < ago(90)),
        (
            Occurrence,
            (Occurrence.scheduled_at < ago(400))
            & Occurrence.again_at.is_(None)
            & (Occurrence.sent_at.is_not(None) | (Occurrence.state == "missed")),
        ),
        (Chat, Chat.admitted_by.is_(None) & (Chat.created_at < ago(7))),
        (Invitation, Invitation.expires_at < now),
        (Usage, Usage.day < ago(90).date()),
    ]
