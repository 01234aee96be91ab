"""What the owner is told unasked. None of it holds another chat's words."""

from collections.abc import Callable, Collection
from datetime import date, datetime
from typing import ClassVar

from markupsafe import Markup

from bot.chat import access
from bot.chat.context import ChatContext
from bot.config.settings import Settings
from bot.views.messages import Message, short
from bot.views.rendering import StoredMessage, queue_message
from bot.views.translator import N_, Translator
from storage import drafts, outbox, people
from storage.database import Tx
from storage.drafts import DraftData
from storage.enums import OutboxKind
from storage.tables import Channel, Chat, Outgoing
from storage.tables.chats import MAIL, NTFY

NoticeText = Callable[[Translator], Markup]


class Told(DraftData):
    kind_name: ClassVar = "told"
    topic: str
    day: date


def tell_owner(context: ChatContext, topic: str, words: NoticeText) -> None:
    """Tell the owner at most once a day for each topic, and not in the chat that has just heard of it."""
    chat = access.owners_chat(context.tx, context.services.settings, context.services.platforms)
    if chat and chat is not context.chat:
        _tell_once_a_day(context.tx, chat, topic, words, context.now)


def report_failed_backup(settings: Settings, platforms: Collection[str], reason: str, now: datetime, tx: Tx) -> None:
    def words(say: Translator) -> Markup:
        return say(
            "⚠️ Today's backup failed: {reason}\nI try again every hour. <code>terminbot doctor</code> checks it.",
            reason=short(reason, 300),
        )

    if chat := access.owners_chat(tx, settings, platforms) or access.chat_of(tx, access.OPERATOR, platforms):
        _tell_once_a_day(tx, chat, "backup", words, now)


def report_failure(
    settings: Settings, platforms: Collection[str], tx: Tx, chat: Chat, row: Outgoing, now: datetime
) -> None:
    """Tell the chat and the owner of a message that could not be sent, unless it was such a notice itself."""
    if row.kind in (OutboxKind.TROUBLE, OutboxKind.UNBUTTON, OutboxKind.DELETE):
        return
    reason, address = short(row.reason or "", 200), chat.channel.address  # An ntfy topic is a secret.
    if name := StoredMessage.model_construct(**row.content).file_name:  # not validated: it may be what is broken
        words = Translator.of(chat, now)(N_("⚠️ I could not send the file {name}: {reason}"), name=name, reason=reason)
        queue_message(tx, chat, Message(words), now, thread=row.thread)
    else:
        outbox.queue(tx, chat, OutboxKind.TROUBLE, now, item_id=row.item_id, thread=row.thread)
    if (owners := access.owners_chat(tx, settings, platforms)) and owners is not chat:
        _tell(
            tx,
            owners,
            lambda say: say("⚠️ A message to chat {chat} could not be sent: {reason}", chat=address, reason=reason),
            now,
        )


def report_unreachable(
    settings: Settings, platforms: Collection[str], tx: Tx, chat: Chat, channel: Channel, now: datetime
) -> None:
    """Note that a channel gets no messages, and say so once: to its person if they have another, or to the owner."""
    if channel.unreachable_since or not access.is_admitted(tx, settings, chat):
        return
    channel.unreachable_since = now
    if reachable := next((other for other in chat.outlets if not (other.paused or other.unreachable_since)), None):
        say = Translator.of(chat, now)
        text = say(
            "⚠️ I cannot reach you on {channel}, so reminders go to your next channel. /notify shows them all.",
            channel=channel_name(say, channel.platform),
        )
        queue_message(tx, chat, Message(text), now, reachable)
        return

    def words(say: Translator) -> Markup:
        who = chat_name(tx, say, chat)
        if chat.is_group:
            return say("⚠️ I cannot reach {who}: I was removed, or may not write there. Its reminders wait.", who=who)
        return say("⚠️ I cannot reach {who}, who has blocked me or left the chat. Their reminders wait.", who=who)

    if (owners := access.owners_chat(tx, settings, platforms)) and owners is not chat:
        _tell(tx, owners, words, now)


def channel_name(say: Translator, platform: str) -> str:
    return {MAIL: say.label("E-mail"), NTFY: "ntfy"}.get(platform, platform.title())


def chat_name(tx: Tx, say: Translator, chat: Chat) -> str:
    """How the owner can tell which chat is meant."""
    if chat.person_id is not None:
        return person_name(tx, chat.person_id)
    if chat.admitted_by is None:
        return chat.channel.address
    return say.label(
        "the group {id}, let in by {name}", id=chat.channel.address, name=person_name(tx, chat.admitted_by)
    )


def person_name(tx: Tx, person_id: int) -> str:
    """Return a person's name with the ids of their accounts, or only those if the name is not known."""
    if not (person := people.find(tx, person_id)):
        return "?"
    name, ids = people.name_of(tx, person), ", ".join(account.id for account in person.accounts)
    return f"{short(name, 40)} ({ids})" if name else ids


def _tell_once_a_day(tx: Tx, chat: Chat, topic: str, words: NoticeText, now: datetime) -> None:
    told = Told(topic=topic, day=now.date())
    if not any((old.topic, old.day) == (told.topic, told.day) for old in drafts.of_kind(tx, chat, Told)):
        drafts.add(tx, chat, told, now)
        _tell(tx, chat, words, now)


def _tell(tx: Tx, chat: Chat, words: NoticeText, now: datetime) -> None:
    queue_message(tx, chat, Message(words(Translator.of(chat, now))), now)
