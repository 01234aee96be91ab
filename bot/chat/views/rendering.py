"""An outbox row as the message that it stands for, just before it is sent."""

from base64 import b64decode
from datetime import datetime

from markupsafe import Markup

from bot.chat.messages import Button, Message, short
from bot.chat.phrasebook import Phrasebook
from bot.chat.views import cards, pushes
from bot.weather import Weather
from storage import items
from storage.database import Tx
from storage.tables import Chat, Occurrence, Outgoing


def render(weather: Weather, tx: Tx, chat: Chat, row: Outgoing, firings: list[Occurrence], now: datetime) -> Message:
    say, content = Phrasebook.of(chat, now), row.content
    match row.kind:
        case "reminder":
            return pushes.push(tx, say, chat, firings, weather)
        case "card" if row.turn_id:
            return cards.card(tx, say, chat, row.turn_id, cards.Extras.model_validate(content))
        case "unbutton":
            return Message(Markup(), only_buttons=True)
        case "trouble":
            item = items.by_id(tx, chat, row.item_id or 0)
            if not item:
                return Message(say("⚠️ One of my messages could not be sent. /list shows what is stored."))
            return Message(
                say(
                    "⚠️ I could not send you this, and have set it aside: {title}",
                    title=short(item.title, 200),
                )
            )
    buttons = [[Button(**button) for button in buttons] for buttons in content["buttons"]]
    file = (content["file_name"], b64decode(content["file"])) if "file" in content else None
    return Message(Markup(content["text"]), buttons, file=file)
