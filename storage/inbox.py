"""Updates that were accepted, each with the turn that handles it."""

from collections.abc import Collection
from datetime import datetime

from sqlalchemy import BigInteger, bindparam, exists, func, or_, select, update
from sqlalchemy.orm import aliased

from storage.database import Tx, announce
from storage.presence import other_workers
from storage.tables import Chat, Turn

_other = aliased(Turn)
# Two names for one list: when it is empty, PostgreSQL's IN and NOT IN would share one rendering.
_others, _holders = (bindparam(name, type_=BigInteger, expanding=True) for name in ("others", "holders"))
# A chat's oldest waiting turn, unless this worker or another live one is busy with that chat.
_CLAIMABLE = (
    select(Turn.id)
    .where(Turn.state == "waiting", Turn.platform == bindparam("platform"))
    .where(
        ~exists().where(
            _other.chat_id == Turn.chat_id,
            _other.state == "waiting",
            or_(_other.id < Turn.id, _other.worker.in_(_others), _other.id.in_(bindparam("running", expanding=True))),
        )
    )
    .where(or_(Turn.worker.is_(None), Turn.worker.not_in(_holders)))  # checked again once the row is locked
    .order_by(Turn.id)
    .limit(bindparam("most"))
    .with_for_update(skip_locked=True)
)
_CLAIM = update(Turn).where(Turn.id.in_(bindparam("ids"))).values(worker=bindparam("claimant"))
_WITH_KEY = select(Turn.id).filter_by(chat_id=bindparam("chat"), key=bindparam("key"))
_COUNT_BETWEEN = select(func.count()).where(
    Turn.chat_id == bindparam("chat"), Turn.written_at.between(bindparam("since"), bindparam("until"))
)
_ONE = Turn.id == bindparam("turn")
_LOCK_ITS_CHAT = select(Chat).where(Chat.id == select(Turn.chat_id).where(_ONE).scalar_subquery()).with_for_update()
_LOCK_TURN = select(Turn).where(_ONE).with_for_update()


def add(tx: Tx, turn: Turn) -> None:
    tx.add(turn)
    announce(tx, "inbox")


def has(tx: Tx, chat: Chat, key: str) -> bool:
    return tx.scalar(_WITH_KEY, {"chat": chat.id, "key": key}) is not None


def count_between(tx: Tx, chat: Chat, since: datetime, until: datetime) -> int:
    return tx.scalar(_COUNT_BETWEEN, {"chat": chat.id, "since": since, "until": until}) or 0


def claim(tx: Tx, platform: str, worker: int, running: Collection[int], most: int) -> list[int]:
    """A turn that bears this worker's name and is not running is taken again: a commit's answer can get lost."""
    others = other_workers(tx, worker)
    given = {"platform": platform, "others": others, "holders": others, "running": list(running), "most": most}
    ids = list(tx.scalars(_CLAIMABLE, given))
    if ids:
        tx.connection().execute(_CLAIM, {"ids": ids, "claimant": worker})
    return ids


def held(tx: Tx, turn_id: int, worker: int) -> tuple[Chat, Turn] | None:
    """The turn with its locked chat, unless it is over or another worker has taken it."""
    chat, turn = tx.scalar(_LOCK_ITS_CHAT, {"turn": turn_id}), tx.scalar(_LOCK_TURN, {"turn": turn_id})
    return (chat, turn) if chat and turn and turn.state == "waiting" and turn.worker == worker else None


def waiting(tx: Tx, chat: Chat) -> list[Turn]:
    return list(tx.scalars(select(Turn).filter_by(chat_id=chat.id, state="waiting").order_by(Turn.id)))


def latest(tx: Tx, chat: Chat, after: int, most: int) -> list[Turn]:
    query = select(Turn).where(Turn.chat_id == chat.id, Turn.id > after)
    return list(tx.scalars(query.order_by(Turn.id.desc()).limit(most)))


def previous_version(tx: Tx, turn: Turn) -> Turn | None:
    """The turn for this turn's message as it was before the edit."""
    same = select(Turn).filter_by(chat_id=turn.chat_id, message_id=turn.message_id).where(Turn.id < turn.id)
    return tx.scalar(same.order_by(Turn.id.desc()).limit(1))


def release_parked(tx: Tx, chat: Chat) -> None:
    tx.execute(update(Turn).filter_by(chat_id=chat.id, state="parked").values(state="waiting", worker=None))
    announce(tx, "inbox")


def count(tx: Tx, platform: str, state: str) -> int:
    return tx.scalar(select(func.count()).where(Turn.state == state, Turn.platform == platform)) or 0
