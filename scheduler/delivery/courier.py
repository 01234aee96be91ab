"""What a sender needs of a platform, and the ways in which a send can fail."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import datetime
from typing import Generic, TypeVar

from scheduler.delivery.pacing import Limits
from storage.database import StorageError, Tx
from storage.tables import Channel, Chat, Firing, Outgoing

Content = TypeVar("Content")


class TryLater(Exception):
    def __init__(self, retry_after: float | None = None) -> None:
        self.retry_after = retry_after


class Postponed(Exception):
    """This message cannot go just now. Those behind it may."""


class ChatLocked(Postponed):
    """The bot is in the chat, but may not write there for now."""


class ChatGone(Exception):
    """Blocked or removed: the chat pauses until the person returns."""


class ChatMoved(Exception):
    def __init__(self, address: str) -> None:
        self.address = address


class Undeliverable(Exception):
    """This message can never be sent."""


class Deposed(StorageError):
    """This process no longer leads, and is about to learn so from its own connection."""


@dataclass(frozen=True)
class Destination:
    address: str
    thread: str | None
    message_id: str | None  # edit this one
    key: str = ""  # It is the same in each try of a message, if the platform drops repeats.
    is_group: bool = False


@dataclass(frozen=True)
class Courier(Generic[Content]):
    """What delivery is handed, so that it need know no platform and no wording."""

    platform: str
    limits: Limits
    render: Callable[[Tx, Chat, Outgoing, list[Firing], datetime], Content]
    send: Callable[[Destination, Content], Awaitable[str]]
    gave_up: Callable[[Tx, Chat, Outgoing, datetime], None]
    unreachable: Callable[[Tx, Chat, Channel, datetime], None]
    observe: Callable[[str, float | None], None]  # an outcome, and a reminder's lateness in seconds
    drops_repeats: bool = False  # The platform ignores a message whose key it has seen.
