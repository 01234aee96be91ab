"""What is due next, across all chats of the platforms that a process serves. Each query walks one index."""

from collections.abc import Collection
from datetime import datetime

from sqlalchemy import bindparam, func, select, update
from sqlalchemy.orm import joinedload

from storage.database import Tx
from storage.enums import FiringState, ItemKind
from storage.tables import Chat, Firing, Item, Outgoing, Reminder, Watch
from storage.tables.chats import ANY_PLATFORM

_EARLIEST = select(
    *(
        select(at)
        .filter_by(platform=bindparam("platform"))
        .where(at.is_not(None))
        .order_by(at)
        .limit(1)
        .scalar_subquery()
        for at in (Reminder.next_due, Firing.again_at, Firing.alert_at)
    ),
    *(select(func.min(at)).scalar_subquery() for at in (Watch.summary_due, Outgoing.pass_on_at)),
)
_ITS_ITEM = select(Item.id, Item.thread).join(Reminder)


def _served(platforms: Collection[str]) -> list[str]:
    return [*platforms, ANY_PLATFORM]


def earliest(tx: Tx, platforms: Collection[str]) -> datetime | None:
    moments = (at for name in _served(platforms) for at in tx.execute(_EARLIEST, {"platform": name}).one())
    return min(filter(None, moments), default=None)


def reminder_ids(tx: Tx, platforms: Collection[str], now: datetime, most: int) -> dict[int, int]:
    """Due reminders with their chats' ids, which are to be locked before the rows are read."""
    query = select(Reminder.id, Reminder.chat_id).where(
        Reminder.platform.in_(_served(platforms)), Reminder.next_due <= now
    )
    return dict(tx.execute(query.order_by(Reminder.next_due, Reminder.id).limit(most)).all())


def firing_ids(tx: Tx, platforms: Collection[str], now: datetime, most: int) -> dict[int, int]:
    """Those that ring again, or whose watchers are to hear of them."""
    query = select(Firing.id, Firing.chat_id).where(Firing.platform.in_(_served(platforms))).limit(most)
    found = (tx.execute(query.where(at <= now).order_by(at)) for at in (Firing.again_at, Firing.alert_at))
    return {firing_id: chat_id for rows in found for firing_id, chat_id in rows}


def stop_reminder(tx: Tx, reminder_id: int) -> tuple[int, str | None] | None:
    """Take a reminder off the schedule without loading it, as it may be unreadable. Returns its item and thread."""
    tx.execute(update(Reminder).filter_by(id=reminder_id).values(next_due=None))
    return tx.execute(_ITS_ITEM.where(Reminder.id == reminder_id)).first()


def stop_firing(tx: Tx, firing_id: int) -> tuple[int, str | None] | None:
    """The same for a firing that was to come again."""
    tx.execute(update(Firing).filter_by(id=firing_id).values(again_at=None, alert_at=None, state=FiringState.OPEN))
    return tx.execute(_ITS_ITEM.join(Firing).where(Firing.id == firing_id)).first()


def reminders(tx: Tx, ids: Collection[int]) -> list[Reminder]:
    query = select(Reminder).where(Reminder.id.in_(ids)).options(joinedload(Reminder.item, innerjoin=True))
    return list(tx.scalars(query.order_by(Reminder.next_due, Reminder.id)))


def places(tx: Tx, platforms: Collection[str], until: datetime, most: int) -> list[tuple[str, str | None]]:
    """The locations and home towns that reminders up to `until` will speak of, with their chats' zones."""
    soon = select(Reminder.item_id).where(Reminder.platform.in_(_served(platforms)), Reminder.next_due <= until)
    place = func.coalesce(Item.location, Chat.home)
    query = (
        select(place, Chat.zone)
        .join_from(Item, Chat)
        .where(Item.id.in_(soon.order_by(Reminder.next_due).limit(most)), place.is_not(None))
        .where(Item.location.is_not(None) | (Item.kind == ItemKind.BRIEFING))
    )
    return [(name, zone) for name, zone in tx.execute(query.distinct()) if name]
