"""Messages into outbox rows, and a row into the message that it stands for, just before it is sent."""

from base64 import b64decode, b64encode
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from typing import Any

from markupsafe import Markup
from pydantic import BaseModel

from bot.views import app_links, cards, grants, managed
from bot.views.kinds import VIEWS, view_of
from bot.views.messages import Button, Message, short
from bot.views.records import RECORD_VIEWS
from bot.views.translator import Translator
from bot.weather import Weather
from storage import items, outbox
from storage.database import Tx
from storage.enums import ItemKind, OutboxKind
from storage.tables import Channel, Chat, Firing, Outgoing

# A capability registers here how the rows of its own kinds are drawn.
RENDERERS: dict[OutboxKind, Callable[[Tx, Translator, Chat, Outgoing, list[Firing]], Message]] = {}


class StoredMessage(BaseModel):
    text: str
    buttons: list[list[Button]]
    file_name: str | None = None
    file: str = ""  # in Base64
    photo: str = ""  # likewise


def queue_message(
    tx: Tx, chat: Chat, message: Message, now: datetime, via: Channel | None = None, /, **fields: Any
) -> Outgoing:
    stored = StoredMessage(text=message.text, buttons=[list(row) for row in message.buttons if row])
    if message.file:
        stored.file_name, stored.file = message.file[0], b64encode(message.file[1]).decode()
    stored.photo = b64encode(message.photo or b"").decode()
    return outbox.queue(
        tx, chat, OutboxKind.MESSAGE, now, via, content=stored.model_dump(exclude_defaults=True), **fields
    )


def render(weather: Weather, tx: Tx, chat: Chat, row: Outgoing, firings: list[Firing], now: datetime) -> Message:
    say = Translator.of(chat, now)
    return replace(_draw(weather, tx, say, chat, row, firings), locale=say.locale)


def _draw(weather: Weather, tx: Tx, say: Translator, chat: Chat, row: Outgoing, firings: list[Firing]) -> Message:
    match row.kind:
        case OutboxKind.REMINDER:
            return view_of(firings[0]).push(tx, say, chat, firings, weather)
        case kind if kind in RENDERERS:
            return RENDERERS[kind](tx, say, chat, row, firings)
        case OutboxKind.CARD if row.turn_id:
            extras = cards.Extras.model_validate(row.content)
            card = (managed.card if extras.managed else cards.card)(tx, say, chat, row.turn_id, extras)
            page = app_links.page_button(say, f"{chat.id}/open/{row.item_id}" if row.item_id else "")
            return replace(card, page=page) if card.buttons and not chat.is_group else card
        case OutboxKind.APP_LINK:
            return app_links.new_link(tx, say, chat, app_links.NewLink.model_validate(row.content))
        case OutboxKind.TOKEN:
            return grants.new_token(tx, say, chat, grants.NewToken.model_validate(row.content))
        case OutboxKind.NEWS if row.content:
            return VIEWS[ItemKind(row.content["kind"])].news(tx, say, chat, row.content)
        case OutboxKind.RECORD_NEWS:
            return RECORD_VIEWS[row.content["table"]].news(tx, say, chat, row.content)
        case OutboxKind.UNBUTTON if firings:
            return view_of(firings[0]).refreshed(tx, say, chat, firings[0], row.message_id)
        case OutboxKind.DELETE:
            return Message(Markup(), deletes=True)
        case OutboxKind.UNBUTTON:
            return Message(Markup(), only_buttons=True)
        case OutboxKind.TROUBLE if item := items.by_id(tx, chat, row.item_id or 0):
            title = short(item.title, 200)
            return Message(say("⚠️ I could not send you this, and will not try again: {title}", title=title))
        case OutboxKind.TROUBLE:
            return Message(say("⚠️ One of my messages could not be sent. /list shows what is stored."))
    stored = StoredMessage.model_validate(row.content)
    file = (stored.file_name, b64decode(stored.file)) if stored.file_name else None
    return Message(Markup(stored.text), stored.buttons, file=file, photo=b64decode(stored.photo) or None)
