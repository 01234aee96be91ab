"""When the bot last ran, and the doses that fell due while it did not."""

from collections.abc import Collection
from datetime import datetime, timedelta

from sqlalchemy import delete, select

from storage.database import Tx
from storage.enums import ItemKind
from storage.tables import Firing, Item, Lifesign, Reminder
from storage.tables.chats import ANY_PLATFORM

LONGEST_SNOOZE = timedelta(days=1)  # It bounds the search, which goes by the index of planned times.


def give(tx: Tx, platforms: Collection[str], now: datetime) -> datetime | None:
    """Note that these platforms are served now, and return when any of them last was."""
    last = max(tx.scalars(select(Lifesign.at).where(Lifesign.platform.in_(platforms))), default=None)
    for platform in platforms:
        tx.merge(Lifesign(platform=platform, at=now))
    return last


def forget(tx: Tx) -> None:
    tx.execute(delete(Lifesign))


def doses_due(tx: Tx, platforms: Collection[str], since: datetime, until: datetime) -> list[Firing]:
    """Return the planned doses whose own time, or the end of whose snooze, lay in between."""
    query = select(Firing).join(Reminder).join(Item).where(Item.kind == ItemKind.MEDICINE, ~Firing.unplanned)
    query = query.where(Firing.platform.in_([*platforms, ANY_PLATFORM]), Firing.due_at.between(since, until))
    return list(tx.scalars(query.where(Firing.scheduled_at >= since - LONGEST_SNOOZE)))
