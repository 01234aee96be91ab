"""From an update to the inbox. What strangers write never gets that far."""

from datetime import datetime, timedelta

from bot.chat import access
from bot.chat.platform import ChatEvent, Incoming
from bot.chat.services import Services
from bot.views.messages import Message
from bot.views.rendering import queue_message
from bot.views.translator import Translator
from storage import chats, inbox, people
from storage.database import Tx
from storage.enums import Lane
from storage.tables import Chat, InboxEntry

MESSAGES_PER_MINUTE = 60  # per chat, by when they were written, so a backlog is no flood


async def accept(services: Services, incoming: Incoming) -> None:
    """Once this returns, the update is stored, and the platform may be told so."""
    await services.database.run(lambda tx: _admit(tx, services, incoming, services.clock.now()))


def _admit(tx: Tx, services: Services, incoming: Incoming, now: datetime) -> None:
    platform, settings = services.platform.name, services.settings
    chat = chats.find(tx, platform, incoming.address)
    if chat and chat.address != incoming.address:  # from before its migration, whose message ids mean nothing now
        if incoming.event:
            return
        incoming = incoming.model_copy(update={"message_id": None, "reply_to": None})
    if incoming.event in (ChatEvent.MOVED, ChatEvent.LEFT, ChatEvent.RETURNED):
        if chat and incoming.moved_to:
            chats.move(tx, chat, incoming.moved_to)
        elif chat:
            chats.set_paused(tx, chat, incoming.event == ChatEvent.LEFT or chat.admitted_by is None)
        return
    command, _, token = incoming.text.partition(" ")
    if command == "/start" and token and not incoming.is_group:
        people.redeem(tx, token.strip(), incoming.person_id, incoming.person_name, now)
    admitter = access.admitter(tx, settings, chat, incoming)
    known = chat is not None
    chat = chat or chats.add(
        tx,
        Chat(
            platform=platform,
            address=incoming.address,
            created_at=now,
            is_group=incoming.is_group,
            zone=settings.default_timezone,
        ),
    )
    if incoming.language and not (known and chat.is_group):
        chat.heard_language = incoming.language
    if admitter is not None:
        chat.admitted_by = admitter
        chats.set_paused(tx, chat, False)
        _store(tx, chat, incoming, now)
    elif not known:
        say = Translator.of(chat, now)
        line = say(
            "Sorry, this is a private bot. Its owner can let you in with your id: <code>{id}</code>",
            id=incoming.person_id,
        )
        queue_message(tx, chat, Message(line), now, thread=incoming.thread)


def _store(tx: Tx, chat: Chat, incoming: Incoming, now: datetime) -> None:
    if inbox.has(tx, chat, incoming.key):
        return
    recent = inbox.count_between(tx, chat, incoming.at - timedelta(minutes=1), incoming.at)
    if recent > MESSAGES_PER_MINUTE:
        return
    if recent == MESSAGES_PER_MINUTE:
        incoming = incoming.model_copy(update={"event": ChatEvent.FLOOD, "text": "", "foreign_text": None})
    entry = InboxEntry(
        chat_id=chat.id,
        platform=chat.platform,
        key=incoming.key,
        message_id=None if incoming.button else incoming.message_id,
        written_at=incoming.at,
        received_at=now,
        lane=Lane.EXPRESS if incoming.button or incoming.text.startswith("/") else Lane.IN_ORDER,
        incoming=incoming.model_dump(mode="json", exclude_defaults=True),
    )
    inbox.add(tx, entry)
