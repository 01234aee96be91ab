"""Updates that were accepted, each with the turn that handles it."""

from collections.abc import Collection
from datetime import datetime

from sqlalchemy import BigInteger, and_, bindparam, exists, func, or_, select, update
from sqlalchemy.orm import aliased

from storage import chats
from storage.database import Tx, announce, is_postgres
from storage.enums import InboxState, Lane
from storage.presence import other_workers
from storage.tables import Chat, InboxEntry

_other, _third = aliased(InboxEntry), aliased(InboxEntry)
# Two names for one list: when it is empty, PostgreSQL's IN and NOT IN would share one rendering.
_others, _holders = (bindparam(name, type_=BigInteger, expanding=True) for name in ("others", "holders"))
_IS_AHEAD = or_(
    _other.id < InboxEntry.id, _other.worker.in_(_others), _other.id.in_(bindparam("running", expanding=True))
)
_WAITS_FOR_MODEL = exists().where(
    _third.chat_id == _other.chat_id, _third.state == InboxState.WAITING, _third.lane == Lane.AT_MODEL
)
_IS_PASSED = and_(InboxEntry.lane == Lane.EXPRESS, _other.lane != Lane.EXPRESS, _WAITS_FOR_MODEL)
_IS_HELD_UP = exists().where(
    _other.chat_id == InboxEntry.chat_id, _other.state == InboxState.WAITING, _IS_AHEAD, ~_IS_PASSED
)
_CLAIMABLE = (
    select(InboxEntry.id, InboxEntry.worker)
    .where(InboxEntry.state == InboxState.WAITING, InboxEntry.platform.in_(bindparam("platforms")), ~_IS_HELD_UP)
    .where(or_(InboxEntry.worker.is_(None), InboxEntry.worker.not_in(_holders)))  # checked again once the row is locked
    .order_by(InboxEntry.id)
    .limit(bindparam("most"))
    .with_for_update(skip_locked=True)
)
_CLAIM = update(InboxEntry).where(InboxEntry.id.in_(bindparam("ids"))).values(worker=bindparam("claimant"))
_IS_KNOWN = exists().where(InboxEntry.chat_id == bindparam("chat"), InboxEntry.key == bindparam("key"))
_COUNT_UNLESS_KNOWN = select(func.count(), _IS_KNOWN.correlate(None)).where(
    InboxEntry.lane != Lane.CALL,
    InboxEntry.lane != Lane.PAGE,
    InboxEntry.chat_id == bindparam("chat"),
    InboxEntry.written_at.between(bindparam("since"), bindparam("until")),
)
_ITS_CHAT = select(_other.chat_id).where(_other.id == bindparam("turn")).scalar_subquery()
_LOCK_WITH_CHATS = (
    chats.locking_with_managed(_ITS_CHAT).add_columns(InboxEntry).join(InboxEntry, InboxEntry.id == bindparam("turn"))
)


def add(tx: Tx, entry: InboxEntry) -> None:
    tx.add(entry)
    announce(tx, "inbox")


def with_key(tx: Tx, chat: Chat, key: str) -> InboxEntry | None:
    return tx.scalar(select(InboxEntry).filter_by(chat_id=chat.id, key=key))


def count_calls(tx: Tx, chat: Chat, since: datetime) -> int:
    calls = InboxEntry.chat_id == chat.id, InboxEntry.lane == Lane.CALL, InboxEntry.written_at > since
    return tx.scalar(select(func.count()).where(*calls)) or 0


def is_call_since(tx: Tx, chat: Chat, turn_id: int, since: datetime) -> bool:
    """Return whether the turn is a program's call to this chat, and no older than that."""
    call = select(InboxEntry.id).filter_by(id=turn_id, chat_id=chat.id, lane=Lane.CALL)
    return tx.scalar(call.where(InboxEntry.received_at >= since)) is not None


def count_before(tx: Tx, chat: Chat, key: str, since: datetime, until: datetime) -> int | None:
    """Count the person's messages and taps in that span. Return None if this one is known."""
    count, is_known = tx.execute(
        _COUNT_UNLESS_KNOWN, {"chat": chat.id, "key": key, "since": since, "until": until}
    ).one()
    return None if is_known else count


def claim(tx: Tx, platforms: Collection[str], worker: int, running: Collection[int], most: int) -> list[int]:
    """Take each chat's next turn, unless this worker or another live one is busy with that chat.

    A turn that bears this worker's name and is not running is taken again: a commit's answer can get lost.
    """
    others = other_workers(tx, worker)
    given = {"platforms": list(platforms), "others": others, "holders": others, "running": list(running), "most": most}
    found, name = dict(tx.execute(_CLAIMABLE, given).all()), _name(tx, worker)
    if unnamed := [turn for turn, holder in found.items() if holder != name]:
        tx.connection().execute(_CLAIM, {"ids": unnamed, "claimant": name})
    return list(found)


def held(tx: Tx, turn_id: int, worker: int) -> tuple[Chat, InboxEntry] | None:
    """The turn with its locked chat, unless it is over or another worker has taken it."""
    for chat, entry in tx.execute(_LOCK_WITH_CHATS, {"turn": turn_id}).all():
        if (entry.chat_id, entry.state, entry.worker) == (chat.id, InboxState.WAITING, _name(tx, worker)):
            return chat, entry
    return None


def _name(tx: Tx, worker: int) -> int | None:
    """The one worker on a SQLite file needs none, which spares each turn a commit."""
    return worker if is_postgres(tx) else None


def waiting(tx: Tx, chat: Chat) -> list[InboxEntry]:
    return list(
        tx.scalars(select(InboxEntry).filter_by(chat_id=chat.id, state=InboxState.WAITING).order_by(InboxEntry.id))
    )


def has_waiting(tx: Tx, chat_id: int) -> bool:
    return bool(
        tx.scalar(select(exists().where(InboxEntry.chat_id == chat_id, InboxEntry.state == InboxState.WAITING)))
    )


def at_model(tx: Tx, chat: Chat) -> InboxEntry | None:
    return tx.scalar(select(InboxEntry).filter_by(chat_id=chat.id, state=InboxState.WAITING, lane=Lane.AT_MODEL))


def move_to_model(tx: Tx, entry: InboxEntry) -> None:
    """Let the chat's buttons and commands pass this turn."""
    if entry.lane != Lane.AT_MODEL:
        entry.lane = Lane.AT_MODEL
        announce(tx, "inbox")


def previous_version(tx: Tx, entry: InboxEntry) -> InboxEntry | None:
    """The turn for this turn's message as it was before the edit."""
    same = (
        select(InboxEntry).filter_by(chat_id=entry.chat_id, message_id=entry.message_id).where(InboxEntry.id < entry.id)
    )
    return tx.scalar(same.order_by(InboxEntry.id.desc()).limit(1))


def earlier_version_ids(tx: Tx, entry: InboxEntry) -> list[int]:
    same = select(InboxEntry.id).filter_by(chat_id=entry.chat_id, message_id=entry.message_id)
    return list(tx.scalars(same.where(InboxEntry.id < entry.id)))


def release_parked(tx: Tx, chat: Chat) -> None:
    tx.execute(
        update(InboxEntry)
        .filter_by(chat_id=chat.id, state=InboxState.PARKED)
        .values(state=InboxState.WAITING, worker=None)
    )
    announce(tx, "inbox")


def count(tx: Tx, platforms: Collection[str], state: InboxState) -> int:
    return tx.scalar(select(func.count()).where(InboxEntry.state == state, InboxEntry.platform.in_(platforms))) or 0
