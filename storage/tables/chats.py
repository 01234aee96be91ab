"""Agendas, and the channels through which they are reached."""

from datetime import date, datetime, time

from sqlalchemy import ForeignKey, Index, Integer, UniqueConstraint, false
from sqlalchemy.orm import Mapped, mapped_column, relationship

from storage.tables.base import NEVER_REUSE_IDS, Base
from storage.tables.people import Person

ANY_PLATFORM = ""  # Whichever process runs fires the reminders of an agenda with no channel, or with several.
TERMINAL, NTFY, MAIL = "terminal", "ntfy", "mail"
RECEIVE_ONLY = NTFY, MAIL  # These carry reminders and alerts, and nobody can write back there.


class Channel(Base):
    """Where an agenda's messages go on one platform. The rows of the inbox and the outbox name it by that platform."""

    __tablename__ = "channels"
    __table_args__ = (UniqueConstraint("platform", "address"), Index(None, "platform", "former_address"))

    chat_id: Mapped[int] = mapped_column(ForeignKey("chats.id", ondelete="CASCADE"), primary_key=True, init=False)
    platform: Mapped[str] = mapped_column(primary_key=True)
    address: Mapped[str]  # The platform's id for the conversation. It changes when a group migrates.
    former_address: Mapped[str | None] = mapped_column(default=None)  # Old buttons still name it.
    position: Mapped[int] = mapped_column(default=0)  # The lowest comes first.
    paused: Mapped[bool] = mapped_column(default=False)  # Its messages wait, and nobody tries to send them.
    unreachable_since: Mapped[datetime | None] = mapped_column(default=None)  # The bot is blocked, removed or muted.

    @property
    def is_receive_only(self) -> bool:
        return self.platform in RECEIVE_ONLY


class Member(Base):
    """Someone who has written to the bot in a group, and has not left it since."""

    __tablename__ = "members"

    chat_id: Mapped[int] = mapped_column(ForeignKey("chats.id", ondelete="CASCADE"), primary_key=True)
    person_id: Mapped[int] = mapped_column(ForeignKey("people.id", ondelete="CASCADE"), primary_key=True, index=True)
    name: Mapped[str]
    handle: Mapped[str | None] = mapped_column(default=None)  # such as "@tom"

    person: Mapped[Person] = relationship(init=False, viewonly=True)


class Chat(Base):
    """An agenda: what items, settings and the journal belong to, and what writers lock.

    It is a person's, a group's, or a profile, which has no person and no channel and is kept by its managers.
    """

    __tablename__ = "chats"
    __table_args__ = (NEVER_REUSE_IDS,)

    id: Mapped[int] = mapped_column(primary_key=True, init=False)
    created_at: Mapped[datetime]
    is_group: Mapped[bool] = mapped_column(default=False)
    # Whose own agenda it is. A group's is nobody's.
    person_id: Mapped[int | None] = mapped_column(
        ForeignKey("people.id", ondelete="SET NULL"), index=True, default=None
    )
    # The person on whose word it may be used. Strangers and guests who only watch have none.
    admitted_by: Mapped[int | None] = mapped_column(default=None)
    profile_name: Mapped[str | None] = mapped_column(default=None)  # It is set only for a profile.
    title: Mapped[str | None] = mapped_column(default=None)  # a group's
    region: Mapped[str | None] = mapped_column(default=None)  # for public holidays, such as "DE-BY"
    heard_language: Mapped[str] = mapped_column(default="en")
    language: Mapped[str | None] = mapped_column(default=None)  # chosen; wins over the heard one
    zone: Mapped[str | None] = mapped_column(default=None)
    twelve_hours: Mapped[bool | None] = mapped_column(default=None)
    units: Mapped[str | None] = mapped_column(default=None)
    home: Mapped[str | None] = mapped_column(default=None)
    lead_minutes: Mapped[int | None] = mapped_column(default=30)
    quiet_from: Mapped[time | None] = mapped_column(default=None)
    quiet_until: Mapped[time | None] = mapped_column(default=None)
    day_parts: Mapped[str | None] = mapped_column(default=None)  # such as "08:00 12:00 18:00 22:00"
    starts_simple: Mapped[bool] = mapped_column(default=False, server_default=false())  # in the web app
    # After so long without an answer, a dose or a reminder that insists goes on to the next channel.
    fallback_minutes: Mapped[int] = mapped_column(Integer, default=10, server_default="10")
    feed_token: Mapped[str | None] = mapped_column(default=None, unique=True)
    last_number: Mapped[int] = mapped_column(default=0)
    focus_id: Mapped[int | None] = mapped_column(default=None)  # the item last talked about
    question_id: Mapped[int | None] = mapped_column(default=None)  # the draft awaiting a typed answer
    person: Mapped[Person | None] = relationship(init=False, viewonly=True)
    members: Mapped[list[Member]] = relationship(init=False, viewonly=True, order_by=Member.person_id)
    # They are not joined to the query that locks the chat, which would read them as they were before it waited.
    channels: Mapped[list[Channel]] = relationship(
        default_factory=list, order_by=Channel.position, passive_deletes=True
    )

    @property
    def outlets(self) -> list[Channel]:
        """The channels that reminders go to, in order. A terminal is mostly closed, so it counts only if alone."""
        return [channel for channel in self.channels if channel.platform != TERMINAL] or self.channels

    @property
    def channel(self) -> Channel:
        """The channel for other messages that answer nothing: the first chat that is not paused. A profile has none."""
        chats = [channel for channel in self.outlets if not channel.is_receive_only] or self.channels
        return next((channel for channel in chats if not channel.paused), chats[0])

    @property
    def fired_by(self) -> str:
        """The platform whose process fires the agenda's reminders. Each of its reminders and firings repeats this."""
        platforms = [channel.platform for channel in self.channels if not channel.is_receive_only]
        return platforms[0] if len(platforms) == 1 else ANY_PLATFORM

    @property
    def paused(self) -> bool:
        """Whether the agenda has channels, and all of them are paused."""
        return bool(self.channels) and all(channel.paused for channel in self.channels)

    def channel_on(self, platform: str) -> Channel:
        return {channel.platform: channel for channel in self.channels}[platform]

    def has_channel_on(self, platform: str) -> bool:
        return any(channel.platform == platform for channel in self.channels)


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
