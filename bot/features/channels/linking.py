"""/link. One account shows a code, another sends it, and the first one says whether that was them.

An account that has something to lose is asked too, so that nobody can take it over by having it send a code.
"""

import re
import secrets
from datetime import datetime, timedelta
from functools import partial
from typing import ClassVar

from markupsafe import Markup

from bot.chat import access, questions
from bot.chat.context import ChatContext
from bot.chat.notices import channel_name
from bot.chat.platform import Received
from bot.chat.registry import command, pressed
from bot.chat.replies import reply, show
from bot.chat.turn import Job, Turn
from bot.config.settings import Settings
from bot.views import refusals
from bot.views.messages import Message, Rows, bold, button, short
from bot.views.rendering import queue_message
from bot.views.translator import N_, Translator
from scheduler.agenda.limits import Refused
from scheduler.agenda.permissions import Permission
from scheduler.channels import joining, operations
from storage import channels, chats, drafts, measurements, members, outbox, people
from storage.database import Tx
from storage.digests import digest
from storage.drafts import DraftData
from storage.tables import AccountId, Chat

LIFE = timedelta(minutes=15)


class Offer(DraftData):
    """A code that is kept in the chat which has shown it."""

    kind_name: ClassVar = "link"
    chat_id: int
    account: AccountId
    code_digest: str
    expires_at: datetime
    other_account: AccountId | None = None  # that has sent the code
    other_chat_id: int = 0
    has_agreed: bool = False


class Consent(DraftData):
    """The question to the account that has sent a code."""

    kind_name: ClassVar = "link-consent"
    chat_id: int
    offer_id: int


@command("link", N_("Use this agenda from another account too"), Permission.CHOOSE_CHANNELS)
def link(context: ChatContext, code: str) -> None:
    say, tx, chat = context.say, context.tx, context.chat
    operations.require_own(context.agenda)
    if code:  # A valid one is taken before it gets to the inbox.
        return reply(context, say("That code does not work here. Send /link on your other account for a new one."))
    for old in drafts.of_kind(tx, chat, Offer):
        drafts.discard(tx, chat, old.id)
    code = f"{chat.id}-{secrets.token_hex(8)}"
    sender, until = context.incoming.sender, context.now + LIFE
    questions.keep(context, Offer(chat_id=chat.id, account=sender, code_digest=digest(code), expires_at=until))
    text = say(
        "Open your other messenger or the terminal, and send me this line within {minutes} "
        "minutes:\n<code>{line}</code>\nThat account can then see and change everything here.",
        minutes=LIFE.seconds // 60,
        line="!link " + code,
    )
    return reply(context, text)


def offer_for(tx: Tx, settings: Settings, code: str, received: Received, now: datetime) -> Offer | None:
    """Return the offer that this account may claim with the code, and lock both chats."""
    if not (found := re.fullmatch(r"([0-9]{1,15})-[0-9a-f]+", code)):
        return None
    person = people.with_account(tx, received.sender)
    if person and not (person.is_guest or access.is_allowed(tx, settings, person.id)):  # The owner has shut them out.
        return None
    own_ids = channels.chat_ids_at(tx, received.platform, [received.address])
    chat = chats.lock_all(tx, [int(found[1]), *own_ids]).get(int(found[1]))
    offers = drafts.of_kind(tx, chat, Offer) if chat and chat.id not in own_ids else []
    valid = (offer for offer in offers if offer.code_digest == digest(code) and now < offer.expires_at)
    return next((offer for offer in valid if offer.other_account in (None, received.sender)), None)


def claim(tx: Tx, settings: Settings, offer: Offer, other: Chat, received: Received, now: datetime) -> None:
    """Note that an account has sent the code, and ask whoever has to agree next."""
    if offer.other_account or not (chat := chats.lock(tx, offer.chat_id)):  # The update has come twice.
        return None
    say, platform = Translator.of(other, now), received.platform
    try:
        joining.check(tx, chat, other)
    except Refused as refusal:
        return _tell(tx, other, platform, now, refusals.explain(say, refusal))
    offer.other_account, offer.other_chat_id = received.sender, other.id
    drafts.update(tx, offer)
    if not _has_something_to_lose(tx, settings, chat, other):
        return _ask_first(tx, offer, now)
    consent = drafts.add(tx, other, Consent(chat_id=chat.id, offer_id=offer.id), now)
    text = say(
        "Is {account} your own account? If you say yes, everything here moves into its agenda, and it gets all of "
        "your rights. Tokens and sign-ins that were made here end.",
        account=_named(say, offer.account),
    )
    return _tell(tx, other, platform, now, text, _yes_or_no(say, "link-agree", consent.id))


@pressed("link-agree", Permission.CHOOSE_CHANNELS)
def agree(context: ChatContext, draft_id: int) -> Job:
    consent = questions.kept(context, draft_id, Consent)
    own_id, now = context.chat.id, context.now

    def pass_question_on(tx: Tx) -> None:
        locked = chats.lock_all(tx, [consent.chat_id, own_id])
        offer = _open_offer(tx, locked.get(consent.chat_id), consent.offer_id, now)
        drafts.discard(tx, locked[own_id], draft_id)
        _ask_first(tx, offer, now)

    async def job(turn: Turn) -> None:
        await turn.services.database.run(pass_question_on)  # apart from the turn, since it locks another chat
        await turn.conclude(lambda context: show(context, context.say("All right.")))

    return job


@pressed("link-confirm", Permission.CHOOSE_CHANNELS)
def confirm(context: ChatContext, draft_id: int) -> Job:
    offer = _open_offer(context.tx, context.chat, draft_id, context.now)

    async def job(turn: Turn) -> None:
        await turn.services.database.run(partial(_join, offer, context.now))
        await turn.conclude(lambda context: show(context, _linked(context.say, offer.other_account or offer.account)))

    return job


def _join(offer: Offer, now: datetime, tx: Tx) -> None:
    locked = chats.lock_all(tx, [offer.chat_id, offer.other_chat_id])
    offer = _open_offer(tx, locked.get(offer.chat_id), offer.id, now)
    if not (offer.has_agreed and offer.other_account and (other := locked.get(offer.other_chat_id))):
        raise Refused("expired")
    chat = locked[offer.chat_id]
    joining.join(tx, chat, other)
    drafts.discard(tx, chat, offer.id)
    _tell(tx, chat, offer.other_account.platform, now, _linked(Translator.of(chat, now), offer.account))


def _has_something_to_lose(tx: Tx, settings: Settings, chat: Chat, other: Chat) -> bool:
    assert chat.person_id and other.person_id
    is_above = access.is_allowed(tx, settings, other.person_id) and not access.is_allowed(tx, settings, chat.person_id)
    is_in_use = other.last_number or other.channels[1:] or members.groups_of(tx, other) or measurements.count(tx, other)
    return bool(is_in_use) or is_above or access.is_owner(tx, settings, other.person_id)


def _ask_first(tx: Tx, offer: Offer, now: datetime) -> None:
    """Ask the account that has shown the code, and tell the other one so. Both chats are locked."""
    chat, other = chats.lock(tx, offer.chat_id), chats.lock(tx, offer.other_chat_id)
    assert chat and other and offer.other_account
    offer.has_agreed = True
    drafts.update(tx, offer)
    say = Translator.of(chat, now)
    question = say(
        "{account} has sent your code. Is that your own account? It could then see and change everything here.",
        account=_named(say, offer.other_account),
    )
    _tell(tx, chat, offer.account.platform, now, question, _yes_or_no(say, "link-confirm", offer.id))
    waiting = say(
        "I have asked {account} to confirm. Both accounts then share one agenda.", account=_named(say, offer.account)
    )
    _tell(tx, other, offer.other_account.platform, now, waiting)


def _open_offer(tx: Tx, chat: Chat | None, offer_id: int, now: datetime) -> Offer:
    offer = drafts.by_id(tx, chat, offer_id, Offer) if chat else None
    if not offer or now >= offer.expires_at + LIFE:
        raise Refused("expired")
    return offer


def _tell(tx: Tx, chat: Chat, platform: str, now: datetime, text: Markup, buttons: Rows = ()) -> None:
    outbox.answer_on(tx, chat, platform)
    queue_message(tx, chat, Message(text, buttons), now)


def _yes_or_no(say: Translator, action: str, draft_id: int) -> Rows:
    return [[button(say.label("Yes, that is me"), action, draft_id), button(say.label("No"), "dismiss", draft_id)]]


def _named(say: Translator, account: AccountId) -> Markup:
    name = channel_name(say, account.platform)
    return bold(name if account == access.OPERATOR else f"{short(account.id, 255)} ({name})")


def _linked(say: Translator, account: AccountId) -> Markup:
    return say(
        "🔗 This account and {account} now share one agenda. I answer where you write, and /notify shows where "
        "reminders go.",
        account=_named(say, account),
    )
