"""What a platform hands in, and what the bot asks of it."""

from datetime import datetime
from enum import StrEnum, auto
from typing import Any, Protocol

from pydantic import BaseModel

from bot.views.messages import Message
from scheduler.delivery.pacing import Limits
from scheduler.delivery.sender import Destination
from storage.tables import Chat, InboxEntry


class AttachmentKind(StrEnum):
    CALENDAR = auto()
    PHOTO = auto()
    VOICE = auto()
    OTHER = auto()


class ChatEvent(StrEnum):
    JOINED = auto()
    LEFT = auto()
    RETURNED = auto()
    MOVED = auto()
    FLOOD = auto()


class Attachment(BaseModel):
    id: str
    kind: AttachmentKind
    mime_type: str | None = None
    size: int = 0
    seconds: int = 0


class Secret(BaseModel):
    """A calendar's address, user and password, which were taken out of the message's text."""

    sealed: str = ""  # empty in a group, and where the bot has no key
    is_command: bool = False  # they came with /connect, and were not just found
    has_other_words: bool = False


class Incoming(BaseModel):
    key: str  # the same whenever this update is handed in again
    address: int
    at: datetime
    person_id: int
    person_name: str = ""
    language: str | None = None
    is_group: bool = False
    message_id: int | None = None  # for a button: the message that holds it
    thread: int | None = None
    text: str = ""  # without the bot's name
    first_written_at: datetime | None = None  # of a message that has now been edited
    button: str | None = None
    reply_to: int | None = None  # one of the bot's messages
    # Someone else's words, forwarded or replied to. They are data, and never give orders.
    foreign_text: str | None = None
    foreign_at: datetime | None = None
    attachment: Attachment | None = None
    album: str | None = None
    location: tuple[float, float] | None = None
    event: ChatEvent | None = None
    moved_to: int | None = None
    secret: Secret | None = None

    def as_entry(self, chat: Chat, now: datetime, **fields: Any) -> InboxEntry:
        """The inbox's row for this update."""
        return InboxEntry(
            chat_id=chat.id,
            platform=chat.platform,
            key=self.key,
            message_id=None if self.button else self.message_id,
            written_at=self.at,
            received_at=now,
            incoming=self.model_dump(mode="json", exclude_defaults=True),
            **fields,
        )

    @property
    def has_photo(self) -> bool:
        return bool(self.attachment and self.attachment.kind == AttachmentKind.PHOTO)


class DownloadFailed(Exception):
    pass


class Platform(Protocol):
    name: str
    limits: Limits
    shows_photos: bool  # if not, drawing one is wasted

    async def send(self, to: Destination, message: Message) -> int:
        """Returns the message's id, or raises one of `scheduler.delivery`'s exceptions."""

    async def download(self, attachment: Attachment) -> bytes: ...

    async def show_typing(self, address: int, thread: int | None) -> None: ...

    async def show_menu(self, address: int, language: str | None) -> None:
        """Offer a chat the commands in the language that it chose, or again in that of each person's phone."""

    def show_tool_call(self, name: str, arguments: str) -> None: ...

    def link(self, token: str) -> str | None:
        """An address that sends the bot `/start token`, where the platform has such."""
