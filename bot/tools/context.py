"""What a tool has at hand: a chat, a person, a moment and a transaction. None of it comes from an argument."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import MAXYEAR, datetime

from bot.views.cards import Extras
from bot.views.messages import Message
from bot.views.translator import Translator
from bot.weather import Weather
from scheduler import phrases
from scheduler.agenda.limits import Refused
from scheduler.agenda.writes import Agenda, Author
from scheduler.phrases import Reading
from storage import firings, items
from storage.database import Tx
from storage.tables import Chat, Firing, Item


class NeedsZone(Exception):
    """The chat has to name its zone first."""


class ToolError(Exception):
    """Goes back to the caller as it is, so it says what was wrong."""


class ToolContext:
    def __init__(self, tx: Tx, chat: Chat, now: datetime, author: Author) -> None:
        self.tx, self.chat, self.now = tx, chat, now
        self.agenda = Agenda(tx, chat, now, author)
        self.asked_at = author.at
        self.extras = Extras()  # for the card
        self.drawings: list[Message] = []  # for the chat

    @property
    def say(self) -> Translator:
        return Translator.of(self.chat, self.now)

    @property
    def written(self) -> datetime:
        """The moment that "tomorrow" and "in 20 minutes" count from, in the chat's zone."""
        return self.asked_at.astimezone(self.agenda.zone)

    def item(self, item_id: int) -> Item:
        item = items.by_id(self.tx, self.chat, item_id)
        if not item or item.cancelled:
            raise Refused("gone")
        return item

    def numbered(self, number: int) -> Item:
        """The item that people and callers know by this number."""
        item = items.by_number(self.tx, self.chat, number)
        if not item or item.cancelled:
            raise ToolError(f"There is no item {number}. find_items and list_agenda give the ids.")
        return item

    def firing(self, firing_id: int) -> Firing:
        if not (firing := firings.by_id(self.tx, self.chat, firing_id)):
            raise Refused("expired")
        return firing

    def read(self, text: str) -> Reading:
        return self.zoned(phrases.read(text, self.written, self.say.locale))

    def zoned(self, reading: Reading) -> Reading:
        if not (self.chat.zone or reading.relative):
            raise NeedsZone
        if (reading.end or reading.start).year == MAXYEAR:  # there, adding a day to it would fail
            raise Refused("too_far")
        return reading

    @contextmanager
    def all_or_nothing(self) -> Iterator[None]:
        """If the block raises, its writes are gone and the rest of the transaction stands."""
        written, extras = list(self.agenda.written), self.extras.model_copy(deep=True)
        try:
            with self.tx.begin_nested():
                yield
        except Exception:
            self.agenda.written[:], self.extras = written, extras
            raise


@dataclass(frozen=True)
class NetworkContext:
    """For a tool that waits for an outside service, and so must hold no transaction."""

    chat: Chat
    say: Translator
    asked_at: datetime
    weather: Weather
