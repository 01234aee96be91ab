"""A chat's appointments and reminders. Every query here is scoped to the chat."""

from collections.abc import Collection
from datetime import datetime

from sqlalchemy import Select, delete, func, select
from sqlalchemy.orm import selectinload

from storage.database import Tx
from storage.tables import Chat, Item

BRIEFING_UID = ""  # no calendar event can have it


def _active(chat: Chat) -> Select[Item]:
    return select(Item).filter_by(chat_id=chat.id, cancelled=False).where(Item.kind != "briefing")


def by_id(tx: Tx, chat: Chat, item_id: int) -> Item | None:
    return tx.scalar(select(Item).filter_by(chat_id=chat.id, id=item_id))


def by_number(tx: Tx, chat: Chat, number: int) -> Item | None:
    return tx.scalar(select(Item).filter_by(chat_id=chat.id, number=number).where(Item.kind != "briefing"))


def briefing(tx: Tx, chat: Chat) -> Item | None:
    return tx.scalar(select(Item).filter_by(chat_id=chat.id, uid=BRIEFING_UID, cancelled=False))


def by_uid(tx: Tx, chat: Chat, uids: Collection[str]) -> dict[str, Item]:
    query = select(Item).where(Item.chat_id == chat.id, Item.uid.in_(uids)).options(selectinload(Item.reminders))
    return {item.uid: item for item in tx.scalars(query)}


def overlapping(tx: Tx, chat: Chat, since: datetime, until: datetime) -> list[Item]:
    return list(tx.scalars(_active(chat).where(Item.ends_at >= since, Item.starts_at < until)))


def series(tx: Tx, chat: Chat, since: datetime) -> list[Item]:
    return list(tx.scalars(_active(chat).where(Item.ends_at >= since, Item.repeats)))


def singles(tx: Tx, chat: Chat, since: datetime, most: int) -> list[Item]:
    query = _active(chat).where(Item.ends_at >= since, ~Item.repeats)
    return list(tx.scalars(query.order_by(Item.starts_at, Item.id).limit(most)))


def unfinished(tx: Tx, chat: Chat, since: datetime) -> list[Item]:
    """The briefing included."""
    query = select(Item).filter_by(chat_id=chat.id, cancelled=False).where(Item.ends_at >= since)
    return list(tx.scalars(query.options(selectinload(Item.reminders))))


def count_unfinished(tx: Tx, chat: Chat, since: datetime) -> int:
    query = select(func.count()).select_from(Item).filter_by(chat_id=chat.id, cancelled=False)
    return tx.scalar(query.where(Item.ends_at >= since)) or 0


def labels(tx: Tx, chat: Chat, since: datetime) -> dict[int, str]:
    """The words that each item can be found by."""
    query = (
        _active(chat)
        .where(Item.ends_at >= since)
        .with_only_columns(Item.id, Item.title, Item.location, Item.participants)
    )
    return {id: " ".join([title, place or "", *people]) for id, title, place, people in tx.execute(query)}


def with_ids(tx: Tx, chat: Chat, ids: Collection[int]) -> list[Item]:
    return list(tx.scalars(_active(chat).where(Item.id.in_(ids)).order_by(Item.starts_at)))


def everything(tx: Tx, chat: Chat) -> list[Item]:
    return list(tx.scalars(_active(chat).order_by(Item.id).options(selectinload(Item.reminders))))


def erase(tx: Tx, item: Item) -> None:
    tx.execute(delete(Item).filter_by(id=item.id))
