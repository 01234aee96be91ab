"""Updates that were accepted, each with the turn that handles it."""

from collections.abc import Collection
from datetime import datetime

from sqlalchemy import BigInteger, and_, bindparam, exists, func, or_, select, update
from sqlalchemy.orm import aliased

from storage import chats
from storage.database import Tx, announce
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
    select(InboxEntry.id)
    .where(InboxEntry.state == InboxState.WAITING, InboxEntry.platform == bindparam("platform"), ~_IS_HELD_UP)
    .where(or_(InboxEntry.worker.is_(None), InboxEntry.worker.not_in(_holders)))  # checked again once the row is locked
    .order_by(InboxEntry.id)
    .limit(bindparam("most"))
    .with_for_update(skip_locked=True)
)
_CLAIM = update(InboxEntry).where(InboxEntry.id.in_(bindparam("ids"))).values(worker=bindparam("claimant"))
_WITH_KEY = select(InboxEntry.id).filter_by(chat_id=bindparam("chat"), key=bindparam("key"))
_COUNT_BETWEEN = select(func.count()).where(
    InboxEntry.lane != Lane.CALL,
    InboxEntry.chat_id == bindparam("chat"),
    InboxEntry.written_at.between(bindparam("since"), bindparam("until")),
)
_ONE = InboxEntry.id == bindparam("turn")
_LOCK_ITS_CHATS = chats.locking_with_managed(select(InboxEntry.chat_id).where(_ONE).scalar_subquery())
_LOCK_TURN = select(InboxEntry).where(_ONE).with_for_update()


def add(tx: Tx, entry: InboxEntry) -> None:
    tx.add(entry)
    announce(tx, "inbox")


def has(tx: Tx, chat: Chat, key: str) -> bool:
    return tx.scalar(_WITH_KEY, {"chat": chat.id, "key": key}) is not None


def with_key(tx: Tx, chat: Chat, key: str) -> InboxEntry | None:
    return tx.scalar(select(InboxEntry).filter_by(chat_id=chat.id, key=key))


def count_calls(tx: Tx, chat: Chat, since: datetime) -> int:
    calls = InboxEntry.chat_id == chat.id, InboxEntry.lane == Lane.CALL, InboxEntry.written_at > since
    return tx.scalar(select(func.count()).where(*calls)) or 0


def count_between(tx: Tx, chat: Chat, since: datetime, until: datetime) -> int:
    """Without other programs' calls, which must not use up the person's share."""
    return tx.scalar(_COUNT_BETWEEN, {"chat": chat.id, "since": since, "until": until}) or 0


def claim(tx: Tx, platform: str, worker: int, running: Collection[int], most: int) -> list[int]:
    """Take each chat's next turn, unless this worker or another live one is busy with that chat.

    A turn that bears this worker's name and is not running is taken again: a commit's answer can get lost.
    """
    others = other_workers(tx, worker)
    given = {"platform": platform, "others": others, "holders": others, "running": list(running), "most": most}
    ids = list(tx.scalars(_CLAIMABLE, given))
    if ids:
        tx.connection().execute(_CLAIM, {"ids": ids, "claimant": worker})
    return ids


def held(tx: Tx, turn_id: int, worker: int) -> tuple[Chat, InboxEntry] | None:
    """The turn with its locked chat, unless it is over or another worker has taken it."""
    locked, entry = tx.scalars(_LOCK_ITS_CHATS, {"turn": turn_id}).all(), tx.scalar(_LOCK_TURN, {"turn": turn_id})
    chat = next((chat for chat in locked if entry and chat.id == entry.chat_id), None)
    return (chat, entry) if chat and entry and entry.state == InboxState.WAITING and entry.worker == worker else None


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


def release_parked(tx: Tx, chat: Chat) -> None:
    tx.execute(
        update(InboxEntry)
        .filter_by(chat_id=chat.id, state=InboxState.PARKED)
        .values(state=InboxState.WAITING, worker=None)
    )
    announce(tx, "inbox")


def count(tx: Tx, platform: str, state: InboxState) -> int:
    return tx.scalar(select(func.count()).where(InboxEntry.state == state, InboxEntry.platform == platform)) or 0
