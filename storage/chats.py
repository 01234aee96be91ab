"""Chats. Whoever changes what belongs to a chat locks its row first, so writers never cross."""

from collections.abc import Iterable

from sqlalchemy import bindparam, delete, func, select, update
from sqlalchemy.exc import IntegrityError

from storage import items
from storage.database import Tx, announce
from storage.enums import ItemKind, OutboxState
from storage.tables import Chat, Draft, Firing, InboxEntry, Item, JournalEntry, Link, Outgoing

_ON_PLATFORM = select(Chat).filter_by(platform=bindparam("platform")).with_for_update()
_AT = _ON_PLATFORM.filter_by(address=bindparam("address"))
_FORMERLY_AT = _ON_PLATFORM.filter_by(former_address=bindparam("address"))
_LOCK_ALL = select(Chat).where(Chat.id.in_(bindparam("ids"))).order_by(Chat.id).with_for_update()
_LOCK_FREE = _LOCK_ALL.with_for_update(skip_locked=True)


def find(tx: Tx, platform: str, address: int) -> Chat | None:
    given = {"platform": platform, "address": address}
    return tx.scalar(_AT, given) or tx.scalar(_FORMERLY_AT, given)


def lock(tx: Tx, chat_id: int) -> Chat | None:
    return tx.get(Chat, chat_id, with_for_update=True)


def lock_all(tx: Tx, ids: Iterable[int], wait: bool = True) -> dict[int, Chat]:
    """In the order of their ids, which rules out a deadlock. Whoever holds a chat already must not wait for more."""
    return {chat.id: chat for chat in tx.scalars(_LOCK_ALL if wait else _LOCK_FREE, {"ids": list(ids)})}


def add(tx: Tx, chat: Chat) -> Chat:
    """Add the chat, or return the one that another process added this very moment."""
    try:
        with tx.begin_nested():
            tx.add(chat)
    except IntegrityError:
        return find(tx, chat.platform, chat.address) or chat
    return chat


def with_feed(tx: Tx, token: str) -> Chat | None:
    return tx.scalar(select(Chat).filter_by(feed_token=token))


def admitted_by(tx: Tx, person_id: int) -> list[Chat]:
    return list(tx.scalars(select(Chat).filter_by(admitted_by=person_id).order_by(Chat.id).with_for_update()))


def count(tx: Tx) -> int:
    return tx.scalar(select(func.count()).where(Chat.admitted_by.is_not(None))) or 0


def set_paused(tx: Tx, chat: Chat, paused: bool) -> None:
    """A paused chat's messages leave the sender's queue, and come back with the person."""
    if chat.paused != paused:
        chat.paused = paused
        old, new = (OutboxState.WAITING, OutboxState.PAUSED) if paused else (OutboxState.PAUSED, OutboxState.WAITING)
        tx.execute(update(Outgoing).filter_by(chat_id=chat.id, state=old).values(state=new))
        announce(tx, "outbox")


def move(tx: Tx, chat: Chat, address: int) -> None:
    """Follow a group to its new address. What was booked there meanwhile is merged in."""
    if chat.address == address:
        return
    # Message ids start anew at the new address.
    tx.execute(delete(Link).filter_by(chat_id=chat.id))
    tx.execute(update(Firing).filter_by(chat_id=chat.id).values(message_id=None))
    tx.execute(update(Outgoing).filter_by(chat_id=chat.id).values(message_id=None))
    tx.execute(update(JournalEntry).filter_by(chat_id=chat.id).values(source_message=None))
    if (newer := find(tx, chat.platform, address)) and newer is not chat:
        _absorb(tx, chat, newer)
    chat.former_address, chat.address = chat.address, address
    set_paused(tx, chat, False)


def _absorb(tx: Tx, chat: Chat, newer: Chat) -> None:
    set_paused(tx, newer, False)
    has_briefing = items.briefing(tx, chat)
    for item in tx.scalars(select(Item).filter_by(chat_id=newer.id)).all():
        if item.kind != ItemKind.BRIEFING:
            item.number, item.uid = item.number + chat.last_number, f"{newer.id}-{item.uid}"
        elif has_briefing:
            continue
        item.chat_id = chat.id
        for reminder in item.reminders:
            reminder.chat_id = chat.id
    chat.last_number += newer.last_number
    for table in InboxEntry, Firing, Outgoing, Link, JournalEntry, Draft:
        tx.execute(update(table).filter_by(chat_id=newer.id).values(chat_id=chat.id))
    erase(tx, newer)


def erase(tx: Tx, chat: Chat) -> None:
    tx.flush()
    tx.execute(delete(Chat).filter_by(id=chat.id))
