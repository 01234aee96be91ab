"""What has rung in a chat, and what was done."""

from datetime import datetime
from typing import NamedTuple

from sqlalchemy import func, literal, select

from storage.database import Tx
from storage.enums import ItemKind
from storage.tables import Chat, Firing, Item, Reminder


class Trace(NamedTuple):
    """A firing, or else a to-do that was ticked off without one."""

    at: datetime
    firing_id: int
    item_id: int
    words: str  # that it can be found by


def traces(tx: Tx, chat: Chat, since: datetime, most: int | None) -> list[Trace]:
    """The latest first."""
    at = func.coalesce(Firing.sent_at, Firing.done_at)
    fired = (
        select(at, Firing.id, Item.id, Firing.title, Firing.note, Item.location)
        .select_from(Firing)
        .join(Reminder)
        .join(Item)
        .where(Firing.chat_id == chat.id, Firing.due_at >= since, at.is_not(None), Item.kind != ItemKind.BRIEFING)
        .order_by(at.desc(), Firing.id.desc())
    )
    answered = select(Firing.id).join(Reminder).where(Reminder.item_id == Item.id, Firing.done_at.is_not(None))
    ticked = (
        select(Item.done_at, literal(0), Item.id, Item.title, Item.list_name, Item.location)
        .where(Item.chat_id == chat.id, Item.done_at >= since, ~Item.cancelled, ~answered.exists())
        .order_by(Item.done_at.desc())
    )
    rows = [row for query in (fired, ticked) for row in tx.execute(query.limit(most))]
    found = (Trace(when, firing, item, " ".join(filter(None, words))) for when, firing, item, *words in rows if when)
    return sorted(found, reverse=True)[:most]
