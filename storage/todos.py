"""A chat's to-dos and their lists, and the reminders that were left undone."""

from datetime import datetime

from sqlalchemy import bindparam, func, select
from sqlalchemy.orm import aliased, contains_eager

from storage.database import Tx
from storage.enums import FiringState, ItemKind, Priority
from storage.items import NO_DATE
from storage.tables import Chat, Firing, Item, Reminder

_TODOS = select(Item).filter_by(chat_id=bindparam("chat"), kind=ItemKind.TODO, cancelled=False)
_OPEN = _TODOS.where(Item.done_at.is_(None))
_BEGUN = _OPEN.where(Item.starts_at < bindparam("until"))
_COUNT_UNDATED = _OPEN.where(Item.starts_at > NO_DATE).with_only_columns(func.count())
_LIST_NAMES = _TODOS.with_only_columns(Item.list_name).distinct()
_BY_URGENCY = func.coalesce(Item.priority, Priority.NORMAL.value), Item.starts_at, func.coalesce(Item.position, Item.id)

_other = aliased(Firing)
_LAST = select(_other.id).where(_other.reminder_id == Reminder.id).order_by(_other.id.desc()).limit(1)
_FIRINGS = select(Firing).select_from(Item).join(Reminder).filter(Item.chat_id == bindparam("chat"), ~Item.cancelled)
_WHOLE = contains_eager(Firing.reminder).contains_eager(Reminder.item)
_LEFT_OPEN = (
    _FIRINGS.join(Firing, Firing.id == _LAST.correlate(Reminder).scalar_subquery())
    .where(Item.kind == ItemKind.REMINDER, Firing.state == FiringState.OPEN, ~Firing.lapsed)
    .options(_WHOLE)
)
_OF_ITEMS = _FIRINGS.join(Firing).options(_WHOLE)
_UNANSWERED = _OF_ITEMS.where(
    Item.id == bindparam("item"), Firing.state.in_([FiringState.OPEN, FiringState.SNOOZED])
).order_by(Firing.id)
_DONE_AHEAD = (
    select(Item.id, Firing.starts_at)
    .select_from(Firing)
    .join(Reminder)
    .join(Item)
    .where(Firing.chat_id == bindparam("chat"), Firing.due_at >= bindparam("since"), Firing.done_at < Firing.due_at)
    .where(Item.kind == ItemKind.REMINDER, Firing.sent_at.is_(None))
)


def open_ones(tx: Tx, chat: Chat, most: int, list_name: str | None = None) -> list[Item]:
    """Of one list or of all, the main one first; on each by priority, and then by when they are due."""
    query = _OPEN.where(Item.list_name == list_name) if list_name else _OPEN
    query = query.order_by(func.coalesce(Item.list_name, ""), *_BY_URGENCY).limit(most)
    return list(tx.scalars(query, {"chat": chat.id}))


def on_list(tx: Tx, chat: Chat, list_name: str | None, most: int | None = None) -> list[Item]:
    """Return the open to-dos of one list in their order. None is the main list."""
    query = _OPEN.where(Item.list_name == list_name).order_by(*_BY_URGENCY).limit(most)
    return list(tx.scalars(query, {"chat": chat.id}))


def done_on_list(tx: Tx, chat: Chat, list_name: str | None, since: datetime, most: int) -> list[Item]:
    """Return what was ticked off since then, the latest first."""
    query = _TODOS.where(Item.list_name == list_name, Item.done_at >= since).order_by(Item.done_at.desc(), Item.id)
    return list(tx.scalars(query.limit(most), {"chat": chat.id}))


def undated(tx: Tx, chat: Chat, most: int) -> list[Item]:
    query = _OPEN.where(Item.starts_at > NO_DATE).order_by(func.coalesce(Item.list_name, ""), *_BY_URGENCY)
    return list(tx.scalars(query.limit(most), {"chat": chat.id}))


def titled(tx: Tx, chat: Chat, list_name: str | None, title: str) -> list[Item]:
    query = _OPEN.where(Item.list_name == list_name, func.lower(Item.title) == func.lower(title))
    return list(tx.scalars(query, {"chat": chat.id}))


def count_undated(tx: Tx, chat: Chat) -> int:
    return tx.scalar(_COUNT_UNDATED, {"chat": chat.id}) or 0


def lists(tx: Tx, chat: Chat) -> dict[str, int]:
    """The named lists on which something is open, each with the id of one of its items."""
    query = _OPEN.with_only_columns(Item.list_name, func.min(Item.id)).group_by(Item.list_name)
    return {name: id for name, id in tx.execute(query.order_by(Item.list_name), {"chat": chat.id}) if name}


def list_names(tx: Tx, chat: Chat) -> list[str]:
    """Also of the lists on which all is done."""
    return [name for name in tx.scalars(_LIST_NAMES, {"chat": chat.id}) if name]


def begun(tx: Tx, chat: Chat, until: datetime) -> list[Item]:
    """The open ones whose due day or moment begins before then."""
    return list(tx.scalars(_BEGUN, {"chat": chat.id, "until": until}))


def doable(tx: Tx, chat: Chat, now: datetime) -> list[Item]:
    """The open to-dos, and the stand-alone reminders that are still to come."""
    coming = select(Item).filter_by(chat_id=chat.id, kind=ItemKind.REMINDER, cancelled=False).where(Item.ends_at >= now)
    return [*tx.scalars(_OPEN, {"chat": chat.id}), *tx.scalars(coming)]


def last_done(tx: Tx, item: Item) -> Firing | None:
    query = _OF_ITEMS.where(Item.id == item.id, Firing.state == FiringState.DONE).order_by(Firing.id.desc())
    return tx.scalar(query.limit(1), {"chat": item.chat_id})


def left_open(tx: Tx, chat: Chat) -> list[Firing]:
    """Each stand-alone reminder's last firing, if that has no answer."""
    return list(tx.scalars(_LEFT_OPEN, {"chat": chat.id}))


def unanswered(tx: Tx, item: Item) -> list[Firing]:
    """The item's open and snoozed firings, the oldest first."""
    return list(tx.scalars(_UNANSWERED, {"chat": item.chat_id, "item": item.id}))


def done_ahead(tx: Tx, chat: Chat, since: datetime) -> set[tuple[int, datetime]]:
    """The item and the start of each stand-alone reminder since then that was done before it rang."""
    return {(id, start) for id, start in tx.execute(_DONE_AHEAD, {"chat": chat.id, "since": since})}
