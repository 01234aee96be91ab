"""A chat's to-dos and their lists, and the reminders that were left undone."""

from datetime import datetime

from sqlalchemy import bindparam, func, select
from sqlalchemy.orm import aliased, contains_eager

from storage.database import Tx
from storage.enums import FiringState, ItemKind, Priority
from storage.tables import Chat, Firing, Item, Reminder

_TODOS = select(Item).filter_by(chat_id=bindparam("chat"), kind=ItemKind.TODO, cancelled=False)
_OPEN = _TODOS.where(Item.done_at.is_(None))
_BY_URGENCY = func.coalesce(Item.priority, Priority.NORMAL.value), Item.starts_at, Item.id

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


def on_list(tx: Tx, chat: Chat, name: str | None, most: int) -> list[Item]:
    """The open ones, by priority and then by when they are due."""
    query = _OPEN.where(Item.list_name == name).order_by(*_BY_URGENCY).limit(most)
    return list(tx.scalars(query, {"chat": chat.id}))


def titled(tx: Tx, chat: Chat, list_name: str | None, title: str) -> list[Item]:
    query = _OPEN.where(Item.list_name == list_name, func.lower(Item.title) == func.lower(title))
    return list(tx.scalars(query, {"chat": chat.id}))


def counts(tx: Tx, chat: Chat) -> dict[str | None, int]:
    """How many are open on each list that has any."""
    query = _OPEN.with_only_columns(Item.list_name, func.count()).group_by(Item.list_name)
    return dict(tx.execute(query.order_by(func.min(Item.id)), {"chat": chat.id}).all())


def list_names(tx: Tx, chat: Chat) -> list[str]:
    """Also of the lists on which all is done."""
    return [name for name in tx.scalars(_TODOS.with_only_columns(Item.list_name).distinct(), {"chat": chat.id}) if name]


def begun(tx: Tx, chat: Chat, until: datetime) -> list[Item]:
    """The open ones whose due day or moment begins before then."""
    return list(tx.scalars(_OPEN.where(Item.starts_at < until), {"chat": chat.id}))


def done(tx: Tx, chat: Chat, since: datetime) -> list[Item]:
    """The latest first."""
    query = _TODOS.where(Item.done_at >= since).order_by(Item.done_at.desc(), Item.id.desc())
    return list(tx.scalars(query, {"chat": chat.id}))


def left_open(tx: Tx, chat: Chat) -> list[Firing]:
    """Each stand-alone reminder's last firing, if that has no answer."""
    return list(tx.scalars(_LEFT_OPEN, {"chat": chat.id}))


def unanswered(tx: Tx, item: Item) -> list[Firing]:
    """The item's open and snoozed firings, the oldest first."""
    query = _OF_ITEMS.where(Item.id == item.id, Firing.state.in_([FiringState.OPEN, FiringState.SNOOZED]))
    return list(tx.scalars(query.order_by(Firing.id), {"chat": item.chat_id}))


def done_ahead(tx: Tx, chat: Chat, since: datetime) -> set[tuple[int, datetime]]:
    """The item and the start of each stand-alone reminder since then that was done before it rang."""
    query = select(Item.id, Firing.starts_at).select_from(Firing).join(Reminder).join(Item)
    query = query.where(Firing.chat_id == chat.id, Firing.due_at >= since, Firing.done_at < Firing.due_at)
    return {
        (id, start) for id, start in tx.execute(query.where(Item.kind == ItemKind.REMINDER, Firing.sent_at.is_(None)))
    }
