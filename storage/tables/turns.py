"""What comes in, what goes out, and what waits or is remembered in between."""

from datetime import datetime

from sqlalchemy import (
    ForeignKey,
    Index,
    UniqueConstraint,
    false,
)
from sqlalchemy.orm import Mapped, mapped_column

from storage.enums import (
    InboxState,
    Lane,
    OutboxKind,
    OutboxState,
)
from storage.tables.base import NEVER_REUSE_IDS, Base, ChatId, Json


class InboxEntry(Base):
    """One update, and how far its handling has come."""

    __tablename__ = "inbox"
    __table_args__ = (
        UniqueConstraint("chat_id", "key"),  # an update that comes twice counts once
        Index(None, "state", "platform", "id"),
        Index(None, "chat_id", "state"),
        Index(None, "chat_id", "written_at"),
        NEVER_REUSE_IDS,
    )

    id: Mapped[int] = mapped_column(primary_key=True, init=False)
    chat_id: Mapped[ChatId]
    platform: Mapped[str]
    key: Mapped[str]
    message_id: Mapped[str | None]
    written_at: Mapped[datetime]
    received_at: Mapped[datetime] = mapped_column(index=True)
    incoming: Mapped[Json]
    lane: Mapped[Lane] = mapped_column(default=Lane.IN_ORDER, server_default=Lane.IN_ORDER)
    state: Mapped[InboxState] = mapped_column(default=InboxState.WAITING)
    worker: Mapped[int | None] = mapped_column(default=None)
    progress: Mapped[Json] = mapped_column(default_factory=dict)


class Outgoing(Base):
    """A message to send, or to edit if it has a `message_id`."""

    __tablename__ = "outbox"
    __table_args__ = (
        Index(None, "state", "platform", "rank", "id"),
        Index(None, "chat_id", "state"),
        NEVER_REUSE_IDS,
    )

    id: Mapped[int] = mapped_column(primary_key=True, init=False)
    chat_id: Mapped[ChatId]
    platform: Mapped[str]
    kind: Mapped[OutboxKind]
    rank: Mapped[int]  # lower goes first
    state: Mapped[OutboxState]
    queued_at: Mapped[datetime] = mapped_column(index=True)
    content: Mapped[Json] = mapped_column(default_factory=dict)
    thread: Mapped[str | None] = mapped_column(default=None)
    turn_id: Mapped[int | None] = mapped_column(default=None, unique=True)  # a turn has one card
    item_id: Mapped[int | None] = mapped_column(default=None)
    firing_id: Mapped[int | None] = mapped_column("occurrence_id", default=None)
    message_id: Mapped[str | None] = mapped_column(default=None)
    revision: Mapped[int] = mapped_column(default=0)
    failures: Mapped[int] = mapped_column(default=0)
    reason: Mapped[str | None] = mapped_column(default=None)
    attempt: Mapped[str | None] = mapped_column(default=None)  # See `scheduler.delivery.attempts`.
    pass_on_at: Mapped[datetime | None] = mapped_column(default=None, index=True)  # to the agenda's next channel
    is_urgent: Mapped[bool] = mapped_column(default=False, server_default=false())  # It had no answer elsewhere.


class Link(Base):
    """What a sent message is about, for replies to it long after the outbox has let it go."""

    __tablename__ = "links"

    chat_id: Mapped[int] = mapped_column(ForeignKey("chats.id", ondelete="CASCADE"), primary_key=True)
    message_id: Mapped[str] = mapped_column(primary_key=True)
    item_id: Mapped[int]
    firing_id: Mapped[int | None] = mapped_column("occurrence_id")


class Draft(Base):
    """Something that awaits a tap or an answer: a proposal, a question, events to import."""

    __tablename__ = "drafts"
    __table_args__ = (Index(None, "chat_id", "kind"), NEVER_REUSE_IDS)

    id: Mapped[int] = mapped_column(primary_key=True, init=False)
    chat_id: Mapped[ChatId]
    kind: Mapped[str]
    data: Mapped[Json]
    at: Mapped[datetime] = mapped_column(index=True)
    parent_id: Mapped[int | None] = mapped_column(default=None)  # the draft that this one is a part of


class Exchange(Base):
    """One remembered turn of the conversation."""

    __tablename__ = "conversation"
    __table_args__ = (Index(None, "chat_id", "id"), NEVER_REUSE_IDS)

    id: Mapped[int] = mapped_column(primary_key=True, init=False)
    chat_id: Mapped[ChatId]
    at: Mapped[datetime] = mapped_column(index=True)
    data: Mapped[Json]


class StoredResponse(Base):
    """A response that the model's provider keeps. The row outlives its chat until the provider has deleted it."""

    __tablename__ = "responses"

    id: Mapped[str] = mapped_column(primary_key=True)
    chat_id: Mapped[int | None] = mapped_column(ForeignKey("chats.id", ondelete="SET NULL"), index=True)
    at: Mapped[datetime]
