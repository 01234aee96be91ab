"""Chats. Whoever changes what belongs to a chat locks its row first, so writers never cross.

Several chats are locked at once, in the order of their ids, and whoever holds one never waits for another.
Queueing a message needs no lock, so any transaction may tell another chat something: see `recipient`.
"""

from collections.abc import Collection, Iterable

from sqlalchemy import ColumnElement, Select, bindparam, delete, func, literal, select, union_all, update
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm.attributes import set_committed_value

from storage import channels, items, message_ids, suspensions
from storage.database import Tx
from storage.enums import ItemKind
from storage.tables import (
    Channel,
    Chat,
    Draft,
    Firing,
    InboxEntry,
    Item,
    JournalEntry,
    Link,
    Measurement,
    MeasurementLimit,
    Outgoing,
    Watch,
)

# FOR NO KEY UPDATE, which lets others add rows that refer to the chat.
LOCKED = select(Chat).order_by(Chat.id).with_for_update(key_share=True)
_ON_PLATFORM = select(Channel.chat_id).filter_by(platform=bindparam("platform"))
_LOCK_AT = LOCKED.where(Chat.id.in_(_ON_PLATFORM.filter_by(address=bindparam("address"))))
_LOCK_FORMERLY_AT = LOCKED.where(Chat.id.in_(_ON_PLATFORM.filter_by(former_address=bindparam("address"))))
_LOCK_ALL = LOCKED.where(Chat.id.in_(bindparam("ids")))
_CHANNELS = select(Channel).where(Channel.chat_id.in_(bindparam("ids"))).order_by(Channel.position)
_LOCK_FREE = _LOCK_ALL.with_for_update(key_share=True, skip_locked=True)


def find(tx: Tx, platform: str, address: str) -> Chat | None:
    """Lock and return the chat that has a channel at this address, or had one there before it moved."""
    given = {"platform": platform, "address": address}
    return tx.scalar(_LOCK_AT, given) or tx.scalar(_LOCK_FORMERLY_AT, given)


def recipient(tx: Tx, person_id: int, platforms: Collection[str]) -> Chat | None:
    """Return a person's own chat on one of these platforms, to queue a message for it, whoever holds it.

    It cannot be erased meanwhile, and must not be changed.
    """
    query = select(Chat).filter_by(person_id=person_id).where(Chat.channels.any(Channel.platform.in_(platforms)))
    return tx.scalar(query.order_by(Chat.id).limit(1).with_for_update(read=True, key_share=True))


def own_id(tx: Tx, person_id: int) -> int | None:
    return tx.scalar(select(Chat.id).filter_by(person_id=person_id).order_by(Chat.id).limit(1))


def recipient_by_id(tx: Tx, chat_id: int) -> Chat | None:
    return tx.scalar(select(Chat).filter_by(id=chat_id).with_for_update(read=True, key_share=True))


def peek(tx: Tx, chat_id: int) -> Chat | None:
    """A chat that is only read, as for its zone."""
    return tx.get(Chat, chat_id)


def lock(tx: Tx, chat_id: int) -> Chat | None:
    return tx.get(Chat, chat_id, with_for_update={"key_share": True})


def locking_with_managed(chat_id: ColumnElement[int]) -> Select[Chat]:
    """A turn may write to the chats that its own manages, so it locks them all before it begins."""
    managed = select(Watch.chat_id).where(Watch.watcher_id == chat_id, Watch.manages)
    return LOCKED.where(Chat.id.in_(union_all(select(chat_id), managed)))


def lock_with_managed(tx: Tx, chat_id: int) -> Chat | None:
    locked = tx.scalars(locking_with_managed(literal(chat_id))).all()
    return next((chat for chat in locked if chat.id == chat_id), None)


def lock_all(tx: Tx, ids: Iterable[int], wait: bool = True) -> dict[int, Chat]:
    """Without `wait`, those that another transaction holds are left out."""
    locked = {chat.id: chat for chat in tx.scalars(_LOCK_ALL if wait else _LOCK_FREE, {"ids": list(ids)})}
    # The ORM's own eager loading takes twice as long, which shows in a burst of reminders.
    unloaded: dict[int, list[Channel]] = {id: [] for id, chat in locked.items() if "channels" not in vars(chat)}
    for channel in tx.scalars(_CHANNELS, {"ids": list(unloaded)}) if unloaded else ():
        unloaded[channel.chat_id].append(channel)
    for chat_id, found in unloaded.items():
        set_committed_value(locked[chat_id], "channels", found)
    return locked


def add(tx: Tx, chat: Chat) -> Chat:
    """Add the chat, or return the one that another process added this very moment."""
    places = [(channel.platform, channel.address) for channel in chat.channels]
    try:
        with tx.begin_nested():
            tx.add(chat)
    except IntegrityError:
        if not (places and (added := find(tx, *places[0]))):
            raise
        return added
    return chat


def with_feed(tx: Tx, token: str) -> Chat | None:
    return None if suspensions.has_feed(tx, token) else tx.scalar(select(Chat).filter_by(feed_token=token))


def admitted_by(tx: Tx, person_id: int) -> list[Chat]:
    return list(tx.scalars(LOCKED.filter_by(admitted_by=person_id)))


def ids_admitted_by(tx: Tx, person_id: int) -> list[int]:
    return list(tx.scalars(select(Chat.id).filter_by(admitted_by=person_id)))


def paused_without_cause(tx: Tx, platform: str) -> list[Chat]:
    """Lock the chats whose channel on this platform is paused, though it is not known to be out of reach."""
    paused = select(Channel.chat_id).filter_by(platform=platform, paused=True, unreachable_since=None)
    return list(tx.scalars(LOCKED.where(Chat.id.in_(paused))))


def count(tx: Tx) -> int:
    return tx.scalar(select(func.count()).where(Chat.admitted_by.is_not(None))) or 0


def set_paused(tx: Tx, chat: Chat, paused: bool) -> None:
    """Pause or resume all of the chat's channels."""
    for channel in chat.channels:
        channels.set_paused(tx, channel, paused)


def move(tx: Tx, chat: Chat, platform: str, address: str) -> None:
    """Follow a chat to its new address. What was booked there meanwhile is merged in, so lock both chats first."""
    channel = chat.channel_on(platform)
    if channel.address == address:
        return
    # Message ids start anew at the new address.
    here = message_ids.qualified(platform, "%")
    tx.execute(delete(Link).filter_by(chat_id=chat.id).where(Link.message_id.like(here)))
    for column in Firing.message_id, Outgoing.message_id, JournalEntry.source_message:
        tx.execute(update(column.class_).filter_by(chat_id=chat.id).where(column.like(here)).values({column: None}))
    if (newer := find(tx, platform, address)) and newer is not chat:
        _absorb(tx, chat, newer)
    channel.former_address, channel.address = channel.address, address


def _absorb(tx: Tx, chat: Chat, newer: Chat) -> None:
    if newer.admitted_by is not None:
        chat.admitted_by = newer.admitted_by
        set_paused(tx, chat, newer.paused)
    set_paused(tx, newer, chat.paused)
    tx.execute(update(Draft).filter_by(chat_id=newer.id).values(chat_id=chat.id))
    merge(tx, newer, chat)


def merge(tx: Tx, source: Chat, chat: Chat) -> None:
    """Move the source's agenda, messages and journal into the chat, and erase the rest of it. Lock both first."""
    move_agenda(tx, source, chat)
    for table in InboxEntry, Outgoing, Link, JournalEntry:
        tx.execute(update(table).filter_by(chat_id=source.id).values(chat_id=chat.id))
    erase(tx, source)


def move_agenda(tx: Tx, source: Chat, chat: Chat) -> None:
    """Add the source's items, their firings and its readings to the chat's own. Lock both first."""
    has_briefing = items.briefing(tx, chat)
    for item in tx.scalars(select(Item).filter_by(chat_id=source.id)).all():
        if item.kind != ItemKind.BRIEFING:
            item.number, item.uid = item.number + chat.last_number, f"{source.id}-{item.uid}"
        elif has_briefing:
            continue
        item.chat_id = chat.id
        for reminder in item.reminders:
            reminder.chat_id, reminder.platform = chat.id, chat.fired_by
    chat.last_number += source.last_number
    tx.execute(update(Firing).filter_by(chat_id=source.id).values(chat_id=chat.id, platform=chat.fired_by))
    tx.execute(update(Measurement).filter_by(chat_id=source.id).values(chat_id=chat.id))
    own_limits = select(MeasurementLimit.quantity).filter_by(chat_id=chat.id)
    limits = update(MeasurementLimit).filter_by(chat_id=source.id).where(MeasurementLimit.quantity.not_in(own_limits))
    tx.execute(limits.values(chat_id=chat.id))


def erase(tx: Tx, chat: Chat) -> None:
    tx.flush()
    tx.execute(delete(Chat).filter_by(id=chat.id))
