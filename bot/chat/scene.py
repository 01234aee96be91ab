"""What a command, a button or a tool has at hand: one transaction of one turn."""

from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Any

from markupsafe import Markup

from bot.chat.messages import Incoming, Message, Platform, Rows, lines
from bot.chat.phrasebook import Phrasebook
from bot.chat.views.cards import Extras
from bot.settings import Settings
from bot.weather import Weather
from scheduler import phrases
from scheduler.agenda import Agenda, Author
from scheduler.clock import Clock
from scheduler.limits import Refused
from scheduler.phrases import Reading
from storage import drafts, items, outbox
from storage.database import Database, Tx
from storage.tables import Chat, Draft, Item, Json, Link, Outgoing, Turn

if TYPE_CHECKING:
    from bot.assistant.models import Models
    from bot.assistant.voice import Transcriber
    from bot.metrics import Metrics


@dataclass(frozen=True)
class Services:
    settings: Settings
    database: Database
    clock: Clock
    platform: Platform
    weather: Weather
    metrics: "Metrics"
    models: "Models | None"
    transcriber: "Transcriber | None"


class NeedsZone(Exception):
    """The turn is parked until the chat has named its zone, and then goes on."""


def queue_message(tx: Tx, chat: Chat, message: Message, now: datetime, **fields: Any) -> None:
    buttons = [[button.model_dump() for button in row] for row in message.buttons if row]
    content: Json = {"text": str(message.text), "buttons": buttons}
    if message.file:
        content |= {"file_name": message.file[0], "file": b64encode(message.file[1]).decode()}
    outbox.queue(tx, chat, "message", now, content=content, **fields)


class Scene:
    def __init__(self, services: Services, tx: Tx, chat: Chat, turn: Turn) -> None:
        self.services, self.tx, self.chat, self.turn = services, tx, chat, turn
        self.now = services.clock.now()
        self.incoming = incoming = Incoming.model_validate(turn.incoming)
        source = None if incoming.button else incoming.message_id
        author = Author(turn.id, incoming.at, source, incoming.thread, incoming.person_id, incoming.person_name)
        self.agenda = Agenda(tx, chat, self.now, author)
        self.extras = Extras()  # added to the card by this transaction

    @property
    def say(self) -> Phrasebook:
        return Phrasebook.of(self.chat, self.now)

    @property
    def text(self) -> str:
        """What the person wrote, or was heard to say."""
        return str(self.turn.progress.get("text", self.incoming.text))

    @property
    def written(self) -> datetime:
        """The moment that "tomorrow" and "in 20 minutes" count from, in the chat's zone."""
        corrects = self.turn.progress.get("corrects")
        return ((corrects and self.incoming.first_written_at) or self.incoming.at).astimezone(self.agenda.zone)

    @property
    def replied_to(self) -> Link | None:
        return outbox.link_of(self.tx, self.chat, self.incoming.reply_to) if self.incoming.reply_to else None

    def is_one_of(self, words: str) -> bool:
        """Whether the whole message is one of these, which have "|" between them."""
        return self.text.strip(" .!").lower() in words.split("|")

    def save(self, **progress: Any) -> None:
        """Kept with the turn, for when it resumes."""
        self.turn.progress = self.turn.progress | progress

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

    def item(self, item_id: int) -> Item:
        item = items.by_id(self.tx, self.chat, item_id)
        if not item or item.cancelled:
            raise Refused("gone")
        return item

    def draft(self, draft_id: int, kind: str) -> Draft:
        draft = drafts.by_id(self.tx, self.chat, draft_id)
        if not draft or draft.kind != kind:
            raise Refused("expired")
        return draft

    def read(self, text: str) -> Reading:
        return self.zoned(phrases.read(text, self.written, self.say.locale))

    def zoned(self, reading: Reading) -> Reading:
        if not (self.chat.zone or reading.relative):
            raise NeedsZone
        return reading

    def reply(
        self,
        text: Markup,
        buttons: Rows = (),
        about: Item | None = None,
        file: tuple[str, bytes] | None = None,
    ) -> None:
        self.update_card()
        queue_message(
            self.tx,
            self.chat,
            Message(text, buttons, file=file),
            self.now,
            thread=self.incoming.thread,
            item_id=about and about.id,
        )

    def show(
        self, text: Markup, buttons: Rows = (), about: Item | None = None, occurrence_id: int | None = None
    ) -> None:
        """In place of the message whose button was pressed, or else as a reply."""
        self.update_card()
        fields = {
            "thread": self.incoming.thread,
            "item_id": about and about.id,
            "occurrence_id": occurrence_id,
        }
        queue_message(self.tx, self.chat, Message(text, buttons), self.now, message_id=self.pressed, **fields)

    @property
    def pressed(self) -> int | None:
        return (
            self.incoming.message_id if self.incoming.button and not self.turn.progress.get("keeps_message") else None
        )

    def ask(self, kind: str, data: Json) -> Draft:
        """The person's next message will be offered to the answer that is registered as `kind`."""
        draft = drafts.add(self.tx, self.chat, kind, data | {"person": self.incoming.person_id}, self.now)
        self.chat.question_id = draft.id
        return draft

    def question(self, text: Markup) -> Markup:
        """In a group, only a reply is sure to reach the bot."""
        return lines(text, self.say("<i>Please reply to this message.</i>") if self.chat.is_group else None)

    def update_card(self) -> None:
        """A turn has one card. It goes out with the first write, and later ones are edited in."""
        added, self.extras = self.extras, Extras()
        if not (self.agenda.written or added != Extras()):
            return
        self.tx.flush()
        row = outbox.card_of(self.tx, self.chat, self.turn.id) if self.turn.progress.get("has_card") else None
        row = row or self._new_card()
        extras = Extras.model_validate(row.content)
        extras.notes += [note for note in dict.fromkeys(added.notes) if note not in extras.notes]
        extras.buttons += [new for new in added.buttons if new.label not in {old.label for old in extras.buttons}]
        extras.replaced += added.replaced
        extras.closing = added.closing or extras.closing
        if not self.agenda.written and row.content == extras.model_dump():
            return
        row.content = extras.model_dump()
        if written := {item.id for item in self.agenda.written}:
            about = written | set(self.turn.progress.get("has_card", []))
            self.save(has_card=sorted(about)[:2])
            row.item_id = min(about) if len(about) == 1 else None
            self.chat.focus_id = self.agenda.written[-1].id
        self.agenda.written.clear()
        outbox.revise(self.tx, self.chat, row)

    @property
    def has_card(self) -> bool:
        return bool(self.agenda.written or self.turn.progress.get("has_card"))

    def _new_card(self) -> Outgoing:
        return outbox.queue(
            self.tx,
            self.chat,
            "card",
            self.now,
            turn_id=self.turn.id,
            thread=self.incoming.thread,
            message_id=self.pressed,
        )
