"""What awaits a tap or an answer."""

from datetime import datetime

from sqlalchemy import delete, select

from storage.database import Tx
from storage.tables import Chat, Draft, Json


def add(tx: Tx, chat: Chat, kind: str, data: Json, now: datetime) -> Draft:
    tx.add(draft := Draft(chat_id=chat.id, kind=kind, data=data, at=now))
    tx.flush()
    return draft


def by_id(tx: Tx, chat: Chat, draft_id: int) -> Draft | None:
    return tx.scalar(select(Draft).filter_by(chat_id=chat.id, id=draft_id))


def first(tx: Tx, chat: Chat, kind: str) -> Draft | None:
    return tx.scalar(select(Draft).filter_by(chat_id=chat.id, kind=kind).order_by(Draft.id).limit(1))


def discard(tx: Tx, chat: Chat, kind: str) -> None:
    tx.execute(delete(Draft).filter_by(chat_id=chat.id, kind=kind))
