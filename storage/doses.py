"""A chat's medicines, and their firings, which are the doses."""

from datetime import datetime

from sqlalchemy import Select, func, select
from sqlalchemy.orm import contains_eager

from storage.database import Tx
from storage.enums import FiringState, ItemKind
from storage.tables import Chat, Firing, Item, Reminder


def medicines(tx: Tx, chat: Chat) -> list[Item]:
    query = select(Item).filter_by(chat_id=chat.id, kind=ItemKind.MEDICINE, cancelled=False)
    return list(tx.scalars(query.order_by(Item.number)))


def between(tx: Tx, chat: Chat, since: datetime, until: datetime, item: Item | None = None) -> list[Firing]:
    """The doses that were planned or logged for that span, in order. Those of a cancelled medicine too."""
    query = _doses(chat).where(Firing.scheduled_at >= since, Firing.scheduled_at < until)
    query = query.where(Item.id == item.id) if item else query
    return list(tx.scalars(query.order_by(Firing.scheduled_at, Item.number)))


def together_with(tx: Tx, chat: Chat, dose: Firing) -> list[Firing]:
    """The planned doses of the same moment and topic."""
    query = _doses(chat).where(Firing.scheduled_at == dose.scheduled_at, ~Firing.unplanned)
    return list(tx.scalars(query.where(Item.thread == dose.reminder.item.thread).order_by(Item.number)))


def taken_between(tx: Tx, chat: Chat, item: Item, since: datetime, until: datetime) -> list[Firing]:
    query = _taken(chat, item).where(Firing.done_at > since, Firing.done_at < until)
    return list(tx.scalars(query.order_by(Firing.done_at)))


def last_taken(tx: Tx, chat: Chat, item: Item) -> Firing | None:
    return tx.scalar(_taken(chat, item).order_by(Firing.done_at.desc()).limit(1))


def used(tx: Tx, chat: Chat, item: Item) -> float:
    """All that was ever taken from its stock."""
    query = select(func.sum(func.coalesce(Firing.units, 1))).join_from(Firing, Reminder)
    taken = (Firing.chat_id == chat.id) & (Reminder.item_id == item.id) & (Firing.state == FiringState.DONE)
    return tx.scalar(query.where(taken)) or 0


def _doses(chat: Chat) -> Select[Firing]:
    query = select(Firing).join(Reminder).join(Item).options(contains_eager(Firing.reminder, Reminder.item))
    return query.where(Firing.chat_id == chat.id, Item.kind == ItemKind.MEDICINE)


def _taken(chat: Chat, item: Item) -> Select[Firing]:
    return _doses(chat).where(Item.id == item.id, Firing.state == FiringState.DONE)
