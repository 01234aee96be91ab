"""What comes in and what goes out, in terms that any platform can fill and show."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, Protocol

from markupsafe import Markup
from pydantic import BaseModel

from scheduler.delivery import Destination
from scheduler.pacing import Limits


class Attachment(BaseModel):
    id: str
    kind: Literal["calendar", "photo", "voice", "other"]
    mime_type: str | None = None
    size: int = 0
    seconds: int = 0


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
    event: Literal["joined", "left", "returned", "moved", "flood"] | None = None
    moved_to: int | None = None


class Button(BaseModel):
    label: str
    data: str


Rows = Sequence[Sequence[Button]]


@dataclass(frozen=True)
class Message:
    """`text` is HTML with the few tags that Telegram knows. Markup escapes whatever is put into it."""

    text: Markup
    buttons: Rows = ()
    silent: bool = False
    file: tuple[str, bytes] | None = None
    only_buttons: bool = False  # an edit that leaves the text alone
    is_plain: bool = False  # sent without formatting, after that was refused


class DownloadFailed(Exception):
    pass


class Platform(Protocol):
    name: str
    limits: Limits

    async def send(self, to: Destination, message: Message) -> int:
        """Returns the message's id, or raises one of `scheduler.delivery`'s exceptions."""

    async def download(self, attachment: Attachment) -> bytes: ...

    async def show_typing(self, address: int, thread: int | None) -> None: ...

    def show_tool_call(self, name: str, arguments: str) -> None: ...

    def link(self, token: str) -> str | None:
        """An address that sends the bot `/start token`, where the platform has such."""


def button(label: str, action: str, *arguments: object) -> Button:
    return Button(label=label, data=":".join([action, *map(str, arguments)]))


def in_rows(buttons: Sequence[Button], width: int) -> list[list[Button]]:
    return [list(buttons[start : start + width]) for start in range(0, len(buttons), width)]


def lines(*parts: str | None) -> Markup:
    return Markup("\n").join(filter(None, parts))


def paragraphs(parts: Iterable[str | None]) -> Markup:
    return Markup("\n\n").join(filter(None, parts))


def dotted(*parts: str | None) -> Markup:
    return Markup(" · ").join(filter(None, parts))


def bold(text: str) -> Markup:
    return Markup("<b>{}</b>").format(text)


def short(text: str, most: int) -> str:
    text = " ".join(text.split())
    return text if len(text) <= most else text[: most - 1].rstrip() + "…"
