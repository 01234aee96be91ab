"""From an update to the inbox. What strangers write never gets that far."""

import asyncio
from datetime import datetime, timedelta
from typing import ClassVar

from bot.chat import access, codes, notices
from bot.chat.platform import ChatEvent, Incoming, Platform, Received
from bot.chat.services import Services
from bot.config.logs import BEARER_TOKEN
from bot.dispatch import secrets
from bot.features.channels import linking
from bot.views.messages import Message
from bot.views.rendering import queue_message
from bot.views.translator import Translator
from storage import channels, chats, drafts, inbox, members, outbox, people, watches
from storage.database import Tx
from storage.drafts import DraftData
from storage.enums import Lane, OutboxKind
from storage.tables import Channel, Chat, Person

MESSAGES_PER_MINUTE = 60  # per chat, by when they were written, so a backlog is no flood
REFUSALS_PER_MINUTE = 20  # counting those that still wait; further strangers get no answer


class Declined(DraftData):
    """Marks a chat that has been told that the bot is private."""

    kind_name: ClassVar = "declined"


async def accept(services: Services, received: Received) -> None:
    """Store an update. Once this returns, the platform may be told that it has arrived."""
    received = received.with_qualified_ids()
    if secrets.are_in(received):
        received = await asyncio.to_thread(secrets.redact, received, services.syncer.vault)
    command, _, token = received.text.partition(" ")
    if command.lower() in ("/link", "!link") and token and not received.is_group:
        received = received.model_copy(update={"text": f"/link {token}"})
        if await services.database.run(lambda tx: _claim(tx, services, token.strip(), received)):
            return
    if command == "/start" and token and not received.is_group:
        await services.database.run(lambda tx: _redeem(tx, token.strip(), received, services.clock.now()))
    await services.database.run(lambda tx: _receive(tx, services, received, services.clock.now()))


async def prepare(services: Services, platform: Platform) -> None:
    """Before a platform's intake begins, resume its chats, and print the way to become the owner if there is none."""

    def token_if_unclaimed(tx: Tx) -> str | None:
        return (
            None if access.owners_account(tx, services.settings) else access.new_owner_token(tx, services.clock.now())
        )

    await resume_admitted(services, platform.name)
    # A new token ends the one before, so only the first platform makes one.
    if platform.name == next(iter(services.platforms)) and (token := await services.database.run(token_if_unclaimed)):
        ways = codes.ways_to_send(codes.for_operator(), services.platforms.values(), token)
        print(f"This bot has no owner yet. Open this link to become its owner: {ways}", flush=True)


async def resume_admitted(services: Services, platform: str) -> None:
    """Try again the chats that are paused for no known cause, such as those whose person the settings allow again."""

    def resume(tx: Tx) -> None:
        for chat in chats.paused_without_cause(tx, platform):
            if access.is_admitted(tx, services.settings, chat):
                channels.set_paused(tx, chat.channel_on(platform), False)

    await services.database.run(resume)


def _redeem(tx: Tx, token: str, received: Received, now: datetime) -> None:
    if person := people.redeem(tx, token, received.sender, received.person_name, now):
        access.let_in(tx, person)


def _claim(tx: Tx, services: Services, code: str, received: Received) -> bool:
    """Let an account, which may be a stranger's, ask to join an agenda. Return False if the code is not valid."""
    now = services.clock.now()
    if not (offer := linking.offer_for(tx, services.settings, code, received, now)):
        return False
    person = people.find_or_add(tx, received.sender, now.date())
    chat = _known_chat(tx, received, person) or chats.add(tx, _new_chat(received, person, None, now))
    if chat.person_id == person.id:
        channels.set_paused(tx, chat.channel_on(received.platform), False)
        linking.claim(tx, services.settings, offer, chat, received, now)
    return True


def _known_chat(tx: Tx, received: Received, person: Person) -> Chat | None:
    """Return the update's chat. A person's own agenda follows them to whichever private conversation they write in."""
    platform, address = received.platform, received.address
    chat = chats.find(tx, platform, address)
    if not (chat or received.is_group) and (own_id := chats.own_id(tx, person.id)):
        chat = chats.lock(tx, own_id)
    if chat and chat.person_id == person.id:
        if not chat.has_channel_on(platform):
            channels.add(tx, chat, platform, address)
        chats.move(tx, chat, platform, address)
    return chat


def _receive(tx: Tx, services: Services, received: Received, now: datetime) -> None:
    platform = received.platform
    if received.moved_to:
        chats.lock_all(tx, channels.chat_ids_at(tx, platform, [received.address, received.moved_to]))
    chat = chats.find(tx, platform, received.address)
    if chat and chat.channel_on(platform).address != received.address and (chat.is_group or received.event):
        # The update is from before the group's migration, so its message ids mean nothing now.
        if received.event:
            return
        received = received.model_copy(update={"message_id": None, "reply_to": None})
    if received.event == ChatEvent.MEMBER_LEFT:
        if chat and (person := people.with_account(tx, received.sender)):
            members.remove(tx, chat, person.id)
    elif received.event not in (ChatEvent.MOVED, ChatEvent.LEFT, ChatEvent.RETURNED):
        _admit(tx, services, chat, received, now)
    elif chat:
        _follow(tx, services, chat, received, now)


def _admit(tx: Tx, services: Services, known: Chat | None, received: Received, now: datetime) -> None:
    """Put the update into the inbox if its sender may speak in this chat, and otherwise decline it."""
    platform, settings = received.platform, services.settings
    is_allowed = access.is_account_allowed(tx, settings, received.sender)
    has_watch_link = received.text.startswith(f"/start {watches.LINK_PREFIX}")
    if not (known or is_allowed or has_watch_link) and _is_crowded(tx, platform, now):
        return  # before a row is written for them
    person = people.find_or_add(tx, received.sender, now.date())
    if not known or known.channel_on(platform).address != received.address:
        known = _known_chat(tx, received, person)
    chat = known or chats.add(tx, _new_chat(received, person, settings.default_timezone, now))
    if chat.person_id not in (None, person.id):  # Someone else has got into a person's private conversation.
        return
    outbox.answer_on(tx, chat, platform)
    if received.language and not (known and chat.is_group):
        chat.heard_language = received.language
    if (admitter := access.admitter(tx, settings, chat, person, is_allowed)) is not None:
        chat.admitted_by = admitter
        _note_arrival(chat, person, received)
        # A tap proves nothing, since someone who has left may still see old messages.
        if chat.is_group and not received.button and received.sender not in access.SHARED_ACCOUNTS:
            chat.title = received.group_title or chat.title
            members.note(tx, chat, person.id, received.person_name, received.handle)
        if received.secret and not inbox.with_key(tx, chat, received.key):
            outbox.queue(tx, chat, OutboxKind.DELETE, now, message_id=received.message_id)
    if has_watch_link and not chat.is_group and (admitter is not None or access.is_guest(chat)):
        watches.open_link(tx, chat, received.text.removeprefix("/start").strip(), now)
    channel = chat.channel_on(platform)
    if admitter is not None or access.may_watch(tx, chat, now):
        channels.set_paused(tx, channel, False)
        _store(tx, chat, Incoming(**dict(received), person_id=person.id), now)
    elif not channel.paused and not drafts.of_kind(tx, chat, Declined) and not _is_crowded(tx, platform, now):
        _decline(tx, chat, received, now)


def _new_chat(received: Received, person: Person, zone: str | None, now: datetime) -> Chat:
    return Chat(
        created_at=now,
        is_group=received.is_group,
        person_id=None if received.is_group else person.id,
        channels=[Channel(platform=received.platform, address=received.address)],
        zone=zone,
    )


def _note_arrival(chat: Chat, person: Person, received: Received) -> None:
    """Learn the name of someone who was invited by id, and note when a guest has come in in their own right."""
    if person.is_invited and not person.name and chat.admitted_by == person.id:
        person.name = received.person_name
    if chat.admitted_by == chat.person_id:
        person.is_guest = False


def _is_crowded(tx: Tx, platform: str, now: datetime) -> bool:
    return outbox.count_refusals(tx, platform, now - timedelta(minutes=1), REFUSALS_PER_MINUTE) >= REFUSALS_PER_MINUTE


def _follow(tx: Tx, services: Services, chat: Chat, received: Received, now: datetime) -> None:
    """Note that the chat has moved, or that the bot has lost or regained its place in it. That lets nobody in."""
    settings, channel = services.settings, chat.channel_on(received.platform)
    if received.event == ChatEvent.LEFT:
        members.remove_all(tx, chat)
        channels.set_paused(tx, channel, True)
        notices.report_unreachable(settings, services.platforms, tx, chat, channel, now)
        return
    if received.moved_to:
        chats.move(tx, chat, received.platform, received.moved_to)
    if channel.paused and (access.is_admitted(tx, settings, chat) or access.may_watch(tx, chat, now)):
        channel.unreachable_since = None
        channels.set_paused(tx, channel, False)


def _decline(tx: Tx, chat: Chat, received: Received, now: datetime) -> None:
    say = Translator.of(chat, now)
    if access.SHARED_ACCOUNTS.intersection([received.sender, *access.accounts_of(tx, chat.admitted_by)]):
        line = say(
            "Sorry, this is a private bot. To open this group, someone whom its owner has let in has to send "
            "/start here under their own name, not anonymously."
        )
    else:
        line = say(
            "Sorry, this is a private bot. Its owner can let you in with your id: <code>{id}</code>",
            id=received.account,
        )
    drafts.add(tx, chat, Declined(), now)
    outbox.go_last(queue_message(tx, chat, Message(line), now, thread=received.thread))


def _store(tx: Tx, chat: Chat, incoming: Incoming, now: datetime) -> None:
    recent = inbox.count_before(tx, chat, incoming.key, incoming.at - timedelta(minutes=1), incoming.at)
    if recent is None or recent > MESSAGES_PER_MINUTE:
        return
    if recent == MESSAGES_PER_MINUTE:
        incoming = incoming.model_copy(update={"event": ChatEvent.FLOOD, "text": "", "foreign_text": None})
    incoming = _without_tokens(incoming)
    lane = Lane.EXPRESS if incoming.button or incoming.text.startswith("/") else Lane.IN_ORDER
    inbox.add(tx, incoming.as_entry(chat, now, lane=lane))


def _without_tokens(incoming: Incoming) -> Incoming:
    """One that is pasted or forwarded into the chat must reach neither the database nor a model."""
    texts = {"text": incoming.text, "foreign_text": incoming.foreign_text}
    return incoming.model_copy(update={name: text and BEARER_TOKEN.sub("tb_…", text) for name, text in texts.items()})
