"""The firings of reminders."""

from collections.abc import Collection
from datetime import datetime

from sqlalchemy import bindparam, delete, exists, select, union
from sqlalchemy.orm import aliased, joinedload

from storage.database import Tx
from storage.enums import FiringState, ItemKind
from storage.tables import Chat, Firing, Item, Reminder

_WHOLE = select(Firing).options(joinedload(Firing.reminder, innerjoin=True).joinedload(Reminder.item, innerjoin=True))
_WITH_IDS = _WHOLE.where(Firing.id.in_(bindparam("ids")))
_OF_CHAT = _WHOLE.where(Firing.chat_id == bindparam("chat"))
_SNOOZED = _OF_CHAT.where(Firing.state == FiringState.SNOOZED)
_LATEST = (
    _OF_CHAT.where(Firing.due_at >= bindparam("since"), Firing.sent_at.is_not(None))
    .where(Firing.reminder.has(Reminder.item.has(Item.kind != ItemKind.BRIEFING)))
    .order_by(Firing.due_at.desc(), Firing.id.desc())
    .limit(bindparam("most"))
)


def by_id(tx: Tx, chat: Chat, firing_id: int) -> Firing | None:
    return tx.scalar(_OF_CHAT.where(Firing.id == firing_id), {"chat": chat.id})


def with_ids(tx: Tx, ids: Collection[int]) -> dict[int, Firing]:
    return {row.id: row for row in tx.scalars(_WITH_IDS, {"ids": list(ids)})} if ids else {}


def recent(tx: Tx, reminder_ids: Collection[int], since: datetime) -> list[Firing]:
    """Each reminder's firings since then, and however old, its last one and those that will come again."""
    other = aliased(Firing)
    last = select(other.id).where(other.reminder_id == Reminder.id, ~other.unplanned)
    last = last.order_by(other.scheduled_at.desc()).limit(1)
    wanted = union(
        select(last.scalar_subquery()).where(Reminder.id.in_(reminder_ids)),
        select(other.id).where(other.reminder_id.in_(reminder_ids), other.scheduled_at >= since),
        select(other.id).where(other.reminder_id.in_(reminder_ids), other.again_at.is_not(None)),
    )
    return list(tx.scalars(select(Firing).where(Firing.id.in_(wanted), ~Firing.unplanned)))


def has_later(tx: Tx, firing: Firing) -> bool:
    """Whether its reminder has fired for another occurrence since."""
    later = (Firing.reminder_id == firing.reminder_id) & (Firing.id > firing.id) & ~Firing.unplanned
    return bool(tx.scalar(select(exists().where(later))))


def erase(tx: Tx, firing: Firing) -> None:
    tx.execute(delete(Firing).filter_by(id=firing.id))


def reminders_among(tx: Tx, reminder_ids: Collection[int]) -> set[int]:
    """Those of the reminders that have ever fired."""
    return set(tx.scalars(select(Firing.reminder_id).where(Firing.reminder_id.in_(reminder_ids)).distinct()))


def latest(tx: Tx, chat: Chat, since: datetime, most: int, item_id: int | None = None) -> list[Firing]:
    """Those that reached the chat, newest first."""
    query = _LATEST
    if item_id:
        query = query.where(Firing.reminder_id.in_(select(Reminder.id).filter_by(item_id=item_id)))
    return list(tx.scalars(query, {"chat": chat.id, "since": since, "most": most}))


def snoozed(tx: Tx, chat: Chat) -> list[Firing]:
    return list(tx.scalars(_SNOOZED, {"chat": chat.id}))
