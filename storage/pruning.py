"""Lets go of finished rows, a batch at a time, so that years of use slow nothing."""

from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import ColumnElement, delete, exists, select

from storage.database import Tx
from storage.tables import Chat, Draft, Exchange, Invitation, Occurrence, Outgoing, Turn, Usage, Write

BATCH = 500


def prune(tx: Tx, now: datetime) -> bool:
    """Returns whether there may be more."""

    def ago(days: int) -> datetime:
        return now - timedelta(days=days)

    overtaken = exists().where(Occurrence.id == Outgoing.occurrence_id, Occurrence.state == "missed")
    finished: list[tuple[Any, ColumnElement[bool]]] = [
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
    ]
    more = False
    for table, condition in finished:
        if ids := tx.scalars(select(table.id).where(condition).limit(BATCH)).all():
            tx.execute(delete(table).where(table.id.in_(ids)))
            more = True
    tx.execute(delete(Invitation).where(Invitation.expires_at < now))
    tx.execute(delete(Usage).where(Usage.day < ago(90).date()))
    return more
