"""What people are told of trouble that only Matrix has."""

from datetime import datetime

from bot.chat import access
from bot.chat.services import Services
from bot.views.messages import Message
from bot.views.rendering import queue_message
from bot.views.translator import N_, Translator
from storage import chats, outbox
from storage.database import Tx

# These say why the bot holds its other messages back, so they do not go through the outbox.
CROWDED = N_(
    "⚠️ This is a private agenda, so I send nothing here while someone else is in the room. That includes reminders. "
    "Remove them, or write to me in a new direct chat."
)
UPGRADED = N_("⚠️ This room has been replaced. Please invite me to the new one. Until then, your reminders wait.")


def report_new_device(services: Services, tx: Tx) -> None:
    if chat := access.owners_chat(tx, services.settings, services.platforms):
        now = services.clock.now()
        text = Translator.of(chat, now)(
            N_(
                "⚠️ I could not go on with my Matrix device, and have started a new one. I may be unable to read "
                "encrypted messages that were sent to me in the meantime."
            )
        )
        queue_message(tx, chat, Message(text), now)


def report_unreadable(services: Services, room_id: str, written_at: datetime, tx: Tx) -> None:
    """Tell someone that their message has not been read. In a group, it was probably not meant for the bot."""
    chat = chats.find(tx, access.MATRIX, room_id)
    if chat and not chat.is_group and access.is_admitted(tx, services.settings, chat):
        say = Translator.of(chat, services.clock.now())
        text = say(
            "⚠️ I cannot decrypt what you wrote ({time}), so I have not acted on it. I will if its key still arrives. "
            "If this happens again, type <code>/discardsession</code> in Element and write once more.",
            time=say.near(written_at) if chat.zone else say.distance(written_at),
        )
        outbox.answer_on(tx, chat, access.MATRIX)
        queue_message(tx, chat, Message(text), say.now)


def warning(services: Services, room_id: str, text: str, tx: Tx) -> Message | None:
    """Return one of the texts above in the room's language, if the room is in use."""
    if not (chat := chats.find(tx, access.MATRIX, room_id)) or chat.admitted_by is None:
        return None
    return Message(Translator.of(chat, services.clock.now())(text))
