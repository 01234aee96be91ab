"""A chat's medicines, and their firings, which are the doses."""

from datetime import datetime

from sqlalchemy import bindparam, func, select
from sqlalchemy.orm import contains_eager

from storage.database import Tx
from storage.enums import FiringState, ItemKind
from storage.tables import Chat, Firing, Item, Reminder

_MEDICINES = (
    select(Item).filter_by(chat_id=bindparam("chat"), kind=ItemKind.MEDICINE, cancelled=False).order_by(Item.number)
)
_DOSES = (
    select(Firing)
    .join(Reminder)
    .join(Item)
    .where(Firing.chat_id == bindparam("chat"), Item.kind == ItemKind.MEDICINE)
    .options(contains_eager(Firing.reminder, Reminder.item))
)
_BETWEEN = _DOSES.where(Firing.scheduled_at >= bindparam("since"), Firing.scheduled_at < bindparam("until")).order_by(
    Firing.scheduled_at, Item.number
)
_TAKEN = _DOSES.where(Item.id == bindparam("item"), Firing.state == FiringState.DONE)


def medicines(tx: Tx, chat: Chat) -> list[Item]:
    return list(tx.scalars(_MEDICINES, {"chat": chat.id}))


def between(tx: Tx, chat: Chat, since: datetime, until: datetime, item: Item | None = None) -> list[Firing]:
    """The doses that were planned or logged for that span, in order. Those of a cancelled medicine too."""
    query = _BETWEEN.where(Item.id == item.id) if item else _BETWEEN
    return list(tx.scalars(query, {"chat": chat.id, "since": since, "until": until}))


def together_with(tx: Tx, chat: Chat, dose: Firing) -> list[Firing]:
    """The planned doses of the same moment and topic."""
    query = _DOSES.where(Firing.scheduled_at == dose.scheduled_at, ~Firing.unplanned)
    query = query.where(Item.thread == dose.reminder.item.thread).order_by(Item.number)
    return list(tx.scalars(query, {"chat": chat.id}))


def taken_between(tx: Tx, chat: Chat, item: Item, since: datetime, until: datetime) -> list[Firing]:
    query = _TAKEN.where(Firing.done_at > since, Firing.done_at < until).order_by(Firing.done_at)
    return list(tx.scalars(query, {"chat": chat.id, "item": item.id}))


def last_taken(tx: Tx, chat: Chat, item: Item) -> Firing | None:
    return tx.scalar(_TAKEN.order_by(Firing.done_at.desc()).limit(1), {"chat": chat.id, "item": item.id})


def used(tx: Tx, chat: Chat, item: Item) -> float:
    """All that was ever taken from its stock."""
    query = select(func.sum(func.coalesce(Firing.units, 1))).join_from(Firing, Reminder)
    taken = (Firing.chat_id == chat.id) & (Reminder.item_id == item.id) & (Firing.state == FiringState.DONE)
    return tx.scalar(query.where(taken)) or 0
