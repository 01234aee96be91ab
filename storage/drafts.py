"""What awaits a tap or an answer. Each kind of draft is a model."""

from datetime import datetime
from typing import ClassVar, Self, TypeVar

from pydantic import BaseModel, Field
from sqlalchemy import delete, or_, select

from storage.database import Tx
from storage.tables import Chat, Draft


class DraftData(BaseModel, defer_build=True):  # Building all kinds at the start would slow that.
    """Stored drafts outlive a release, so a kind's name stays and a new field needs a default."""

    kind_name: ClassVar[str]
    id: int = Field(default=0, exclude=True)  # its row's, once it is stored

    @classmethod
    def of(cls, row: Draft) -> Self:
        return cls.model_validate(row.data | {"id": row.id})


Data = TypeVar("Data", bound=DraftData)


def add(tx: Tx, chat: Chat, data: Data, now: datetime, parent_id: int | None = None) -> Data:
    row = Draft(chat_id=chat.id, kind=data.kind_name, data=data.model_dump(mode="json"), at=now, parent_id=parent_id)
    tx.add(row)
    tx.flush()
    data.id = row.id
    return data


def row_of(tx: Tx, chat: Chat, draft_id: int) -> Draft | None:
    return tx.scalar(select(Draft).filter_by(chat_id=chat.id, id=draft_id))


def by_id(tx: Tx, chat: Chat, draft_id: int, kind: type[Data]) -> Data | None:
    row = row_of(tx, chat, draft_id)
    return kind.of(row) if row and row.kind == kind.kind_name else None


def of_kind(tx: Tx, chat: Chat, kind: type[Data], parent_id: int | None = None, most: int | None = None) -> list[Data]:
    query = select(Draft).filter_by(chat_id=chat.id, kind=kind.kind_name, parent_id=parent_id)
    return [kind.of(row) for row in tx.scalars(query.order_by(Draft.id).limit(most))]


def update(tx: Tx, data: DraftData) -> None:
    tx.get_one(Draft, data.id).data = data.model_dump(mode="json")


def discard(tx: Tx, chat: Chat, draft_id: int) -> None:
    """Delete a draft with its parts."""
    tx.execute(delete(Draft).filter_by(chat_id=chat.id).where(or_(Draft.id == draft_id, Draft.parent_id == draft_id)))
