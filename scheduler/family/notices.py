"""What the people of a watch are told unasked. A notice is queued as data, and put into words when it is sent."""

from datetime import datetime
from typing import ClassVar

from pydantic import BaseModel

from storage import chats, outbox
from storage.database import Tx
from storage.enums import OutboxKind
from storage.tables import Outgoing


class Notice(BaseModel, defer_build=True):
    """Queued notices outlive a release, so a topic stays as it is and a new field needs a default."""

    topic: ClassVar[str]


class WatchChanged(Notice):
    """A watch has begun, or its terms have changed."""

    topic: ClassVar = "watch-changed"
    watch_id: int


class WatchEnded(Notice):
    topic: ClassVar = "watch-ended"
    name: str  # of the other side
    was_watched: bool  # whether the reader was the watched side


class LinkDeclined(Notice):
    topic: ClassVar = "link-declined"
    name: str


class AlertChanged(Notice):
    """An edit of an alert or a profile's reminder, which has been answered or taken over."""

    topic: ClassVar = "alert-changed"


class WordsGoToManagers(Notice):
    """Tells someone who agreed to a manager earlier that words which the bot does not understand now go to them."""

    topic: ClassVar = "words-go-to-managers"


class Words(Notice):
    """What a managed person has written, for their manager."""

    topic: ClassVar = "words"
    name: str
    text: str


class WordsPassedOn(Notice):
    topic: ClassVar = "words-passed-on"
    names: list[str]


class Summary(Notice):
    topic: ClassVar = "summary"
    watch_id: int
    due: datetime


class CarerAsks(Notice):
    """Asks a person whether someone whom their manager has invited may manage too."""

    topic: ClassVar = "carer-asks"
    link_id: int
    name: str
    invited_by: str
    minutes: int


class CarerJoined(Notice):
    topic: ClassVar = "carer-joined"
    name: str
    cared_for: str


class Downtime(Notice):
    """The bot was not running while a dose fell due."""

    topic: ClassVar = "downtime"
    since: datetime
    until: datetime
    is_own: bool  # whether one of the doses was the reader's
    names: list[str]  # of those whom the reader watches and who had one


def tell(tx: Tx, chat_id: int, notice: Notice, now: datetime, message_id: str | None = None) -> Outgoing | None:
    """Queue the notice for a chat, which need not be locked. With `message_id`, it replaces that message."""
    if not (chat := chats.recipient_by_id(tx, chat_id)):
        return None
    content = notice.model_dump(mode="json") | {"topic": notice.topic}
    return outbox.queue(tx, chat, OutboxKind.FAMILY, now, content=content, message_id=message_id)
