"""The ids of the responses that the model's provider keeps."""

from datetime import datetime, timedelta

from sqlalchemy import delete, select

from storage.database import Tx, announce
from storage.tables import Chat, StoredResponse

KEPT = timedelta(days=30)  # as long as our own record of the conversation


def add(tx: Tx, chat: Chat | None, response_id: str, now: datetime) -> None:
    tx.merge(StoredResponse(id=response_id, chat_id=chat.id if chat else None, at=now))
    if not chat:
        announce(tx, "erasure")


def unwanted(tx: Tx, now: datetime, most: int) -> list[str]:
    """Those whose chat was erased, and old ones."""
    is_unwanted = StoredResponse.chat_id.is_(None) | (StoredResponse.at < now - KEPT)
    return list(tx.scalars(select(StoredResponse.id).where(is_unwanted).order_by(StoredResponse.at.desc()).limit(most)))


def remove(tx: Tx, ids: list[str]) -> None:
    tx.execute(delete(StoredResponse).where(StoredResponse.id.in_(ids)))
