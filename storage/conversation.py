"""The turns that a chat's assistant remembers."""

from datetime import datetime

from sqlalchemy import bindparam, delete, select

from storage.database import Tx
from storage.tables import Chat, Exchange, Json

KEPT_TURNS = 12

_OF_CHAT = select(Exchange).filter_by(chat_id=bindparam("chat"))
_IN_ORDER = _OF_CHAT.order_by(Exchange.id)
_OLDER = _OF_CHAT.with_only_columns(Exchange.id).order_by(Exchange.id.desc()).offset(KEPT_TURNS)
_FORGET_OLDER = delete(Exchange).where(Exchange.id.in_(_OLDER))


def remember(tx: Tx, chat: Chat, data: Json, now: datetime) -> None:
    tx.add(Exchange(chat_id=chat.id, at=now, data=data))
    tx.flush()
    tx.connection().execute(_FORGET_OLDER, {"chat": chat.id})


def recall(tx: Tx, chat: Chat) -> list[Exchange]:
    return list(tx.scalars(_IN_ORDER, {"chat": chat.id}))
