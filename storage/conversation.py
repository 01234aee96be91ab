"""The turns that a chat's assistant remembers."""

from datetime import datetime

from sqlalchemy import delete, select

from storage.database import Tx
from storage.tables import Chat, Exchange, Json

KEPT_TURNS = 12


def remember(tx: Tx, chat: Chat, data: Json, now: datetime) -> None:
    tx.add(Exchange(chat_id=chat.id, at=now, data=data))
    older = select(Exchange.id).filter_by(chat_id=chat.id).order_by(Exchange.id.desc()).offset(KEPT_TURNS)
    tx.execute(delete(Exchange).where(Exchange.id.in_(older)).execution_options(synchronize_session=False))


def recall(tx: Tx, chat: Chat) -> list[Exchange]:
    return list(tx.scalars(select(Exchange).filter_by(chat_id=chat.id).order_by(Exchange.id)))
