"""Every table. Deleting a chat deletes all that belongs to it."""

from datetime import UTC, date, datetime, time
from enum import StrEnum
from typing import Annotated, Any, ClassVar

from sqlalchemy import (
    JSON,
    BigInteger,
    DateTime,
    Dialect,
    Float,
    ForeignKey,
    Index,
    Integer,
    MetaData,
    Text,
    TypeDecorator,
    UniqueConstraint,
    false,
)
from sqlalchemy.orm import DeclarativeBase, Mapped, MappedAsDataclass, mapped_column, relationship

from storage.enums import (
    CalendarKind,
    FiringState,
    Hold,
    InboxState,
    ItemKind,
    Lane,
    OutboxKind,
    OutboxState,
    Setting,
    Trouble,
)

Json = dict[str, Any]


class Instant(TypeDecorator[datetime]):
    """An aware datetime, kept as UTC, so that neither database nor server zone has a say."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


class Named(TypeDecorator[StrEnum]):
    """A member of an enum, kept as text, so that a new member needs no migration."""

    impl = Text
    cache_ok = True

    def __init__(self, members: type[StrEnum]) -> None:
        super().__init__()
        self.members = members

    def process_bind_param(self, value: StrEnum | None, dialect: Dialect) -> str | None:
        return value and str(value)

    def process_result_value(self, value: str | None, dialect: Dialect) -> StrEnum | None:
        return self.members(value) if value else None


class Base(MappedAsDataclass, DeclarativeBase, kw_only=True, eq=False, repr=False):
    metadata = MetaData(
        naming_convention={
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "pk": "pk_%(table_name)s",
        }
    )
    type_annotation_map: ClassVar[dict[Any, Any]] = {
        int: BigInteger().with_variant(Integer, "sqlite"),
        str: Text,
        datetime: Instant,
        Json: JSON(none_as_null=True),
        list[str]: JSON,
        **{kind: Named(kind) for kind in (CalendarKind, Hold, Trouble)},
        **{kind: Named(kind) for kind in (FiringState, InboxState, ItemKind, Lane, OutboxKind, OutboxState, Setting)},
    }


# Without it SQLite reuses ids, and an old button could hit a new row.
NEVER_REUSE_IDS = {"sqlite_autoincrement": True}
ChatId = Annotated[int, mapped_column(ForeignKey("chats.id", ondelete="CASCADE"))]


class Chat(Base):
    __tablename__ = "chats"
    __table_args__ = (
        UniqueConstraint("platform", "address"),
        Index(None, "platform", "former_address"),
        NEVER_REUSE_IDS,
    )

    id: Mapped[int] = mapped_column(primary_key=True, init=False)
    platform: Mapped[str]
    address: Mapped[int]  # the platform's id, which changes when a group migrates
    created_at: Mapped[datetime]
    former_address: Mapped[int | None] = mapped_column(default=None)  # old buttons still name it
    is_group: Mapped[bool] = mapped_column(default=False)
    admitted_by: Mapped[int | None] = mapped_column(default=None)  # None: a stranger's chat
    paused: Mapped[bool] = mapped_column(default=False)
    unreachable_since: Mapped[datetime | None] = mapped_column(default=None)  # the bot is blocked, removed or muted
    heard_language: Mapped[str] = mapped_column(default="en")
    language: Mapped[str | None] = mapped_column(default=None)  # chosen; wins over the heard one
    zone: Mapped[str | None] = mapped_column(default=None)
    twelve_hours: Mapped[bool | None] = mapped_column(default=None)
    units: Mapped[str | None] = mapped_column(default=None)
    home: Mapped[str | None] = mapped_column(default=None)
    lead_minutes: Mapped[int | None] = mapped_column(default=30)
    quiet_from: Mapped[time | None] = mapped_column(default=None)
    quiet_until: Mapped[time | None] = mapped_column(default=None)
    feed_token: Mapped[str | None] = mapped_column(default=None, unique=True)
    last_number: Mapped[int] = mapped_column(default=0)
    focus_id: Mapped[int | None] = mapped_column(default=None)  # the item last talked about
    question_id: Mapped[int | None] = mapped_column(default=None)  # the draft awaiting a typed answer


class Person(Base):
    """Someone who came in by a link."""

    __tablename__ = "people"

    id: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    name: Mapped[str]
    is_owner: Mapped[bool]


class Invitation(Base):
    __tablename__ = "invitations"

    digest: Mapped[str] = mapped_column(primary_key=True)
    makes_owner: Mapped[bool]
    expires_at: Mapped[datetime]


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
    message_id: Mapped[int | None]
    written_at: Mapped[datetime]
    received_at: Mapped[datetime] = mapped_column(index=True)
    incoming: Mapped[Json]
    lane: Mapped[Lane] = mapped_column(default=Lane.IN_ORDER, server_default=Lane.IN_ORDER)
    state: Mapped[InboxState] = mapped_column(default=InboxState.WAITING)
    worker: Mapped[int | None] = mapped_column(default=None)
    progress: Mapped[Json] = mapped_column(default_factory=dict)


class Item(Base):
    """An appointment, a stand-alone reminder, a medicine, a to-do, or the chat's morning briefing."""

    __tablename__ = "items"
    __table_args__ = (
        UniqueConstraint("chat_id", "uid"),  # a second import updates
        UniqueConstraint("chat_id", "number"),
        Index(None, "chat_id", "cancelled", "ends_at", "starts_at"),
        NEVER_REUSE_IDS,
    )

    id: Mapped[int] = mapped_column(primary_key=True, init=False)
    chat_id: Mapped[ChatId]
    number: Mapped[int]  # what people and the model call it
    uid: Mapped[str]
    kind: Mapped[ItemKind]
    title: Mapped[str]
    schedule: Mapped[str]
    # These three follow from the schedule, so that queries need not read it.
    repeats: Mapped[bool] = mapped_column(init=False)
    starts_at: Mapped[datetime] = mapped_column(init=False)
    ends_at: Mapped[datetime] = mapped_column(init=False)
    location: Mapped[str | None] = mapped_column(default=None)
    notes: Mapped[str | None] = mapped_column(default=None)
    participants: Mapped[list[str]] = mapped_column(default_factory=list)
    foreign: Mapped[bool] = mapped_column("is_foreign", default=False)  # from a file or a forward
    busy: Mapped[bool | None] = mapped_column(default=None)  # whether it takes up time; None if its calendar is silent
    source: Mapped[str | None] = mapped_column(default=None)  # its own text, as its calendar last had it
    medicine: Mapped[Json | None] = mapped_column(default=None)  # its amounts, limits and stock
    list_name: Mapped[str | None] = mapped_column(default=None)  # of a to-do; None is the chat's main list
    priority: Mapped[int | None] = mapped_column(default=None)
    done_at: Mapped[datetime | None] = mapped_column(default=None)  # when a to-do was ticked off for good
    done_by: Mapped[str | None] = mapped_column(default=None)
    watched: Mapped[bool] = mapped_column(default=False, server_default=false())  # a medicine is without this
    thread: Mapped[int | None] = mapped_column(default=None)
    person_id: Mapped[int | None] = mapped_column(default=None)
    person_name: Mapped[str | None] = mapped_column(default=None)
    cancelled: Mapped[bool] = mapped_column(default=False)
    version: Mapped[int] = mapped_column(default=0)
    # These four are for sync, and Undo leaves them alone.
    calendar_id: Mapped[int | None] = mapped_column(default=None, index=True)
    resource_id: Mapped[int | None] = mapped_column(default=None, index=True)
    unsent: Mapped[bool] = mapped_column(default=False, server_default=false())  # written since its last sync
    read_only: Mapped[bool] = mapped_column(default=False, server_default=false())  # but for its reminders
    reminders: Mapped[list["Reminder"]] = relationship(
        back_populates="item", default_factory=list, order_by="Reminder.id", passive_deletes=True
    )


class Reminder(Base):
    __tablename__ = "reminders"
    __table_args__ = (Index(None, "platform", "next_due"), NEVER_REUSE_IDS)

    id: Mapped[int] = mapped_column(primary_key=True, init=False)
    item_id: Mapped[int] = mapped_column(ForeignKey("items.id", ondelete="CASCADE"), index=True, init=False)
    chat_id: Mapped[int]
    platform: Mapped[str]
    minutes_before: Mapped[int] = mapped_column(default=0)
    message: Mapped[str | None] = mapped_column(default=None)  # None: the item's title says it all
    insist_minutes: Mapped[int | None] = mapped_column(default=None)
    exceptional: Mapped[bool] = mapped_column(default=False, server_default=false())  # an alarm of single occurrences
    cancelled: Mapped[bool] = mapped_column(default=False)
    next_start: Mapped[datetime | None] = mapped_column(default=None)  # the start that it announces next
    next_due: Mapped[datetime | None] = mapped_column(default=None)
    item: Mapped[Item] = relationship(back_populates="reminders", init=False)


class Firing(Base):
    """One firing of a reminder. Snooze, insisting and Done work on it, never on the series."""

    __tablename__ = "occurrences"
    __table_args__ = (
        UniqueConstraint("reminder_id", "scheduled_at", "starts_at", "zone"),  # nothing fires twice
        Index(None, "platform", "again_at"),
        Index(None, "platform", "alert_at"),
        Index(None, "chat_id", "due_at"),
        NEVER_REUSE_IDS,
    )

    id: Mapped[int] = mapped_column(primary_key=True, init=False)
    reminder_id: Mapped[int] = mapped_column(ForeignKey("reminders.id", ondelete="CASCADE"), init=False)
    reminder: Mapped[Reminder] = relationship()
    chat_id: Mapped[int]
    platform: Mapped[str]
    scheduled_at: Mapped[datetime] = mapped_column(index=True)
    starts_at: Mapped[datetime]
    zone: Mapped[str]  # the chat's at that time
    title: Mapped[str] = mapped_column(server_default="")  # as it was then, with the reminder's own message
    due_at: Mapped[datetime]  # of its latest message
    missed: Mapped[int] = mapped_column(default=0)  # earlier repeats that it stands for
    state: Mapped[FiringState] = mapped_column(default=FiringState.OPEN)
    again_at: Mapped[datetime | None] = mapped_column(default=None)
    sent_at: Mapped[datetime | None] = mapped_column(default=None)
    insisted: Mapped[int] = mapped_column(default=0)
    message_id: Mapped[int | None] = mapped_column(default=None)  # the message that has its buttons
    done_at: Mapped[datetime | None] = mapped_column(default=None)  # when it was really done, or was skipped
    done_by: Mapped[str | None] = mapped_column(default=None)
    note: Mapped[str | None] = mapped_column(default=None)
    units: Mapped[float | None] = mapped_column(Float, default=None)  # what a dose takes from the stock
    unplanned: Mapped[bool] = mapped_column(default=False, server_default=false())  # a dose that was only logged
    lapsed: Mapped[bool] = mapped_column(default=False, server_default=false())  # too old to count as overdue
    waiting_since: Mapped[datetime | None] = mapped_column(default=None)  # each watcher's minutes count from here
    alert_at: Mapped[datetime | None] = mapped_column(default=None)  # when the next of them hears of it


class Watch(Base):
    """One chat hears of another's missed doses. Both have agreed to it."""

    __tablename__ = "watches"
    __table_args__ = (UniqueConstraint("chat_id", "watcher_id"), Index(None, "watcher_id"), NEVER_REUSE_IDS)

    id: Mapped[int] = mapped_column(primary_key=True, init=False)
    chat_id: Mapped[ChatId]
    watcher_id: Mapped[ChatId]
    name: Mapped[str]  # what the watcher calls the watched
    watcher_name: Mapped[str]
    minutes: Mapped[int]  # without an answer
    manages: Mapped[bool] = mapped_column(default=False)


class WatchLink(Base):
    """An offer of a watch, until it is answered."""

    __tablename__ = "watch_links"
    __table_args__ = (Index(None, "chat_id"), Index(None, "opened_by"), NEVER_REUSE_IDS)

    id: Mapped[int] = mapped_column(primary_key=True, init=False)
    digest: Mapped[str] = mapped_column(unique=True)
    chat_id: Mapped[ChatId]  # its maker's
    maker_name: Mapped[str]
    minutes: Mapped[int]
    managed_name: Mapped[str | None]  # of the one whom its maker wants to manage; None: its maker is to be watched
    expires_at: Mapped[datetime]
    opened_by: Mapped[int | None] = mapped_column(ForeignKey("chats.id", ondelete="CASCADE"), default=None)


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
    thread: Mapped[int | None] = mapped_column(default=None)
    turn_id: Mapped[int | None] = mapped_column(default=None, unique=True)  # a turn has one card
    item_id: Mapped[int | None] = mapped_column(default=None)
    firing_id: Mapped[int | None] = mapped_column("occurrence_id", default=None)
    message_id: Mapped[int | None] = mapped_column(default=None)
    revision: Mapped[int] = mapped_column(default=0)
    failures: Mapped[int] = mapped_column(default=0)
    reason: Mapped[str | None] = mapped_column(default=None)


class Link(Base):
    """What a sent message is about, for replies to it long after the outbox has let it go."""

    __tablename__ = "links"

    chat_id: Mapped[int] = mapped_column(ForeignKey("chats.id", ondelete="CASCADE"), primary_key=True)
    message_id: Mapped[int] = mapped_column(primary_key=True)
    item_id: Mapped[int]
    firing_id: Mapped[int | None] = mapped_column("occurrence_id")


class JournalEntry(Base):
    """One change to an item, to a firing or to a setting, with what was there before."""

    __tablename__ = "journal"
    __table_args__ = (Index(None, "chat_id", "turn_id"), NEVER_REUSE_IDS)

    id: Mapped[int] = mapped_column(primary_key=True, init=False)
    chat_id: Mapped[ChatId]
    turn_id: Mapped[int]
    source_message: Mapped[int | None]
    at: Mapped[datetime] = mapped_column(index=True)
    before: Mapped[Json | None]  # None: the write made the item
    item_id: Mapped[int | None] = mapped_column(ForeignKey("items.id", ondelete="CASCADE"), index=True, init=False)
    item: Mapped[Item | None] = relationship(lazy="joined", default=None)
    version: Mapped[int] = mapped_column(default=0)  # of the item, afterwards
    firing_id: Mapped[int | None] = mapped_column(
        ForeignKey("occurrences.id", ondelete="CASCADE"), index=True, init=False
    )
    firing: Mapped[Firing | None] = relationship(default=None)
    setting: Mapped[Setting | None] = mapped_column(default=None)
    undone: Mapped[bool] = mapped_column(default=False)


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


class Usage(Base):
    """Counts per chat, person and day. It holds no words, and outlives the chat, as the daily limit must."""

    __tablename__ = "usage"

    day: Mapped[date] = mapped_column(primary_key=True)
    person_id: Mapped[int] = mapped_column(primary_key=True)
    chat_id: Mapped[int] = mapped_column(primary_key=True)
    requests: Mapped[int] = mapped_column(default=0)
    model_requests: Mapped[int] = mapped_column(default=0)
    calls: Mapped[int] = mapped_column(default=0)
    input_tokens: Mapped[int] = mapped_column(default=0)
    cached_tokens: Mapped[int] = mapped_column(default=0)
    output_tokens: Mapped[int] = mapped_column(default=0)
    web_search_calls: Mapped[int] = mapped_column(default=0, server_default="0")
    file_search_calls: Mapped[int] = mapped_column(default=0, server_default="0")
    code_interpreter_calls: Mapped[int] = mapped_column(default=0, server_default="0")
    mcp_calls: Mapped[int] = mapped_column(default=0, server_default="0")


class StoredResponse(Base):
    """A response that the model's provider keeps. The row outlives its chat until the provider has deleted it."""

    __tablename__ = "responses"

    id: Mapped[str] = mapped_column(primary_key=True)
    chat_id: Mapped[int | None] = mapped_column(ForeignKey("chats.id", ondelete="SET NULL"), index=True)
    at: Mapped[datetime]


class Client(Base):
    """A program that has registered itself for OAuth. That alone opens nothing."""

    __tablename__ = "clients"

    id: Mapped[str] = mapped_column(primary_key=True)
    registration: Mapped[Json]
    expires_at: Mapped[datetime | None]  # None, once someone has let it in


class Grant(Base):
    """A program's access to one chat. Of its tokens only the digests are kept."""

    __tablename__ = "grants"
    __table_args__ = (Index(None, "chat_id"), NEVER_REUSE_IDS)

    id: Mapped[int] = mapped_column(primary_key=True, init=False)
    chat_id: Mapped[ChatId]
    person_id: Mapped[int]
    name: Mapped[str]
    created_at: Mapped[datetime]
    read_only: Mapped[bool] = mapped_column(default=False)
    digest: Mapped[str | None] = mapped_column(default=None, unique=True)
    used_at: Mapped[datetime | None] = mapped_column(default=None)
    recent: Mapped[Json] = mapped_column(default_factory=dict)  # what its latest calls mean for the next
    # These three are for OAuth.
    client_id: Mapped[str | None] = mapped_column(ForeignKey("clients.id", ondelete="CASCADE"), default=None)
    refresh_digest: Mapped[str | None] = mapped_column(default=None, unique=True)
    expires_at: Mapped[datetime | None] = mapped_column(default=None)  # of the token, which can then be refreshed


class SignIn(Base):
    """A client's request for a grant, from its first page in the browser until its code is redeemed."""

    __tablename__ = "sign_ins"

    page_digest: Mapped[str] = mapped_column(primary_key=True)
    link: Mapped[str] = mapped_column(unique=True)  # what the person brings to their chat
    client_id: Mapped[str] = mapped_column(ForeignKey("clients.id", ondelete="CASCADE"))
    client_name: Mapped[str]
    returns_to: Mapped[str]
    request: Mapped[Json]
    read_only: Mapped[bool]
    expires_at: Mapped[datetime]
    chat_id: Mapped[int | None] = mapped_column(ForeignKey("chats.id", ondelete="CASCADE"), default=None)
    is_allowed: Mapped[bool | None] = mapped_column(default=None)  # None: not answered yet
    code_digest: Mapped[str | None] = mapped_column(default=None, unique=True)


class Calendar(Base):
    """A calendar on a CalDAV server, or a subscription."""

    __tablename__ = "calendars"
    __table_args__ = (UniqueConstraint("chat_id", "digest"), NEVER_REUSE_IDS)

    id: Mapped[int] = mapped_column(primary_key=True, init=False)
    chat_id: Mapped[ChatId]
    kind: Mapped[CalendarKind]
    name: Mapped[str]
    host: Mapped[str]
    digest: Mapped[str]  # of its address, by which it is known when it is connected again
    login: Mapped[str]  # address, user and password, encrypted
    due_at: Mapped[datetime]
    takes_events: Mapped[bool] = mapped_column(default=False)  # neither, if it is read-only
    takes_todos: Mapped[bool] = mapped_column(default=False)
    mails_guests: Mapped[bool] = mapped_column(default=False)
    is_target: Mapped[bool] = mapped_column(default=False)  # new bookings go there
    reminds: Mapped[bool] = mapped_column(default=False)  # events without an alarm get the default reminder
    is_wary: Mapped[bool] = mapped_column(default=False)  # its next sync deletes nothing there without a tap
    tag: Mapped[str | None] = mapped_column(default=None)  # of its whole state at the last complete sync
    worker: Mapped[int | None] = mapped_column(default=None)  # who is syncing it
    synced_at: Mapped[datetime | None] = mapped_column(default=None)
    trouble: Mapped[Trouble | None] = mapped_column(default=None)
    failures: Mapped[int] = mapped_column(default=0)  # in a row
    is_told: Mapped[bool] = mapped_column(default=False)  # of its trouble


class Resource(Base):
    """One event or series in a calendar, as it was last seen there. Most are one item."""

    __tablename__ = "resources"
    __table_args__ = (UniqueConstraint("calendar_id", "href"), NEVER_REUSE_IDS)

    id: Mapped[int] = mapped_column(primary_key=True, init=False)
    calendar_id: Mapped[int] = mapped_column(ForeignKey("calendars.id", ondelete="CASCADE"))
    href: Mapped[str]
    etag: Mapped[str | None] = mapped_column(default=None)  # None: not seen there yet
    text: Mapped[str | None] = mapped_column(default=None)
    sent: Mapped[str | None] = mapped_column(default=None)  # an upload that may or may not have arrived
    lead_minutes: Mapped[int | None] = mapped_column(default=None)  # the default reminder that it was read with
    hold: Mapped[Hold | None] = mapped_column(default=None)
