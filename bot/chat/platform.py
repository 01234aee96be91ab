"""What a platform hands in, and what the bot asks of it."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum, auto
from typing import Any, Protocol

from pydantic import BaseModel

from bot.views.messages import Message
from scheduler.delivery.courier import Destination
from scheduler.delivery.pacing import Limits
from storage import message_ids
from storage.tables import AccountId, Chat, InboxEntry


class AttachmentKind(StrEnum):
    CALENDAR = auto()
    PHOTO = auto()
    VOICE = auto()
    OTHER = auto()


def kind_of_file(name: str, mime_type: str | None) -> AttachmentKind:
    """Return what a file is that was sent as a document."""
    if mime_type == "text/calendar" or name.lower().endswith((".ics", ".ical", ".vcs", ".zip")):
        return AttachmentKind.CALENDAR
    return AttachmentKind.PHOTO if mime_type in ("image/jpeg", "image/png", "image/webp") else AttachmentKind.OTHER


class ChatEvent(StrEnum):
    JOINED = auto()
    LEFT = auto()
    RETURNED = auto()
    MOVED = auto()
    FLOOD = auto()
    MEMBER_LEFT = auto()  # The update's account is that of the member.


class Attachment(BaseModel):
    id: str
    kind: AttachmentKind
    mime_type: str | None = None
    size: int = 0
    seconds: int = 0


class Secret(BaseModel):
    """A calendar's address, user and password, which were taken out of the message's text."""

    sealed: str = ""  # empty in a group
    is_command: bool = False  # they came with /connect, and were not just found
    has_other_words: bool = False


class Received(BaseModel):
    """An update as a platform hands it in. Its ids are that platform's own, and nothing is read from their form."""

    platform: str
    key: str  # the same whenever this update is handed in again
    address: str  # of the conversation
    at: datetime
    account: str  # of the sender; empty for a program's call
    person_name: str = ""
    handle: str | None = None  # by which others mention the sender, such as "@tom"
    group_title: str | None = None
    language: str | None = None
    is_group: bool = False
    message_id: str | None = None  # for a button: the message that holds it
    thread: str | None = None
    text: str = ""  # without the bot's name
    first_written_at: datetime | None = None  # of a message that has now been edited
    button: str | None = None
    reply_to: str | None = None  # one of the bot's messages
    # Someone else's words, forwarded or replied to. They are data, and never give orders.
    foreign_text: str | None = None
    foreign_at: datetime | None = None
    attachment: Attachment | None = None
    album: str | None = None
    location: tuple[float, float] | None = None
    event: ChatEvent | None = None
    moved_to: str | None = None
    secret: Secret | None = None

    @property
    def sender(self) -> AccountId:
        return AccountId(self.platform, self.account)

    def with_qualified_ids(self) -> "Received":
        """Return the update with the ids of its messages in the form in which they are stored."""
        ids = {"message_id": self.message_id, "reply_to": self.reply_to, "thread": self.thread}
        return self.model_copy(update={name: message_ids.qualified(self.platform, id) for name, id in ids.items()})


class Incoming(Received):
    """An update that was let in, with the person whom its account belongs to."""

    person_id: int

    def as_entry(self, chat: Chat, now: datetime, **fields: Any) -> InboxEntry:
        """The inbox's row for this update."""
        return InboxEntry(
            chat_id=chat.id,
            platform=self.platform,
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


# A platform's intake: it hands each update to `admission.accept`. Only the leading process runs it.
Receive = Callable[[], Awaitable[None]]


class DownloadFailed(Exception):
    pass


@dataclass(frozen=True)
class Abilities:
    """What a platform can do. `bot/platforms/fitting.py` makes up for what it cannot."""

    edits: bool = True
    files: bool = True
    photos: bool = True
    length: int | None = None  # of a message's text without its tags, in UTF-16 units
    drops_repeats: bool = False  # It ignores a message whose `Destination.key` it has seen.
    contact: str | None = None  # The bot's id, where no link can carry a code, so that people have to type it.


class Platform(Protocol):
    """A platform converts the HTML of a message's text itself, and shows its buttons in whatever way it can."""

    name: str
    abilities: Abilities
    limits: Limits

    async def connect(self) -> None:
        """Return once the other methods can be used. Keep trying while the platform cannot be reached."""

    async def send(self, to: Destination, message: Message) -> str:
        """Return the message's id, or raise one of the exceptions in `scheduler.delivery.courier`."""

    async def download(self, attachment: Attachment) -> bytes: ...

    async def show_typing(self, address: str, thread: str | None) -> None: ...

    async def show_menu(self, address: str, language: str | None) -> None:
        """Offer a chat the commands in the language that it chose, or again in that of each person's phone."""

    def show_tool_call(self, name: str, arguments: str) -> None: ...

    def account_named(self, text: str) -> AccountId | None:
        """Return the account whose id the owner has typed, or None if the text is no such id here."""

    def link(self, token: str) -> str | None:
        """An address that sends the bot `/start token`, where the platform has such."""
