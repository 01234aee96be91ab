"""/connect: from an address to a calendar that is synced."""

import re
from functools import partial
from typing import ClassVar

from bot.chat import questions
from bot.chat.context import ChatContext
from bot.chat.registry import command, pressed
from bot.chat.replies import reply, show
from bot.chat.turn import Job, Turn
from bot.features.calendars.commands.calendars import syncing
from bot.tools.context import NeedsZone
from bot.views import calendars as views
from bot.views.messages import button, lines
from bot.views.translator import N_
from scheduler.agenda.permissions import Permission
from scheduler.sync import connections
from scheduler.sync.failures import SyncFailed
from scheduler.sync.logins import Login
from scheduler.sync.remote import OfferedCalendar
from storage import calendars, drafts, inbox
from storage.drafts import DraftData
from storage.enums import Trouble

MOST_OFFERED = 40


class Pasted(DraftData):
    """What looks like /connect's arguments, but came another way."""

    kind_name: ClassVar = "pasted"
    sealed: str


class Offers(DraftData):
    kind_name: ClassVar = "calendars"
    found: list[OfferedCalendar]
    chosen: set[int]


@command("connect", N_("Connect your calendar"))
def connect(context: ChatContext, _: str) -> Job | None:
    """Its arguments were encrypted on the way in."""
    say, secret = context.say, context.incoming.secret
    if not secret:
        return reply(context, views.how_to(say))
    if context.chat.is_group:
        return reply(
            context,
            say(
                "I don't take passwords or calendar addresses in a group, only in a private chat. Others may have "
                "seen this one, so change it if it is secret, and delete the message if I could not."
            ),
        )
    if secret.is_command:
        return _discovering(context, secret.sealed)
    draft = questions.keep(context, Pasted(sealed=secret.sealed))
    text = lines(
        say("That looks like a calendar's address, which can be secret, so I delete your message. Shall I connect it?"),
        say("I did not act on the rest of the message.") if secret.has_other_words else None,
    )
    yes = button(say.label("📅 Yes, subscribe or connect"), "connect", draft.id)
    return reply(context, text, [[yes, button(say.label("No"), "dismiss", draft.id)]])


@pressed("connect")
def connect_pasted(context: ChatContext, draft_id: int) -> Job | None:
    return _discovering(context, questions.kept(context, draft_id, Pasted).sealed)


def _discovering(context: ChatContext, sealed: str) -> Job | None:
    context.agenda.require(Permission.SHARE)
    if not context.chat.zone:
        raise NeedsZone
    say, syncer = context.say, context.services.syncer
    inbox.move_to_model(context.tx, context.entry)  # a slow server holds up no button

    async def discover(turn: Turn) -> None:
        try:
            if not (login := _login(syncer.open(sealed))):
                incomplete = say("I need the address alone, or the address, the user name and the password.")
                return await turn.conclude(partial(show, text=lines(incomplete, say("/connect alone shows how."))))
            async with turn.typing():
                found = await syncer.discover(login)
        except SyncFailed as failure:
            why = views.trouble(say, failure.trouble)
            where = f" ({failure.host})" if failure.trouble == Trouble.FOREIGN else ""
            text = say("⚠️ Not connected. {why}", why=why) + where
            return await turn.conclude(partial(show, text=text))
        return await turn.conclude(partial(_offer, found[:MOST_OFFERED]))

    return discover


def _login(words: str) -> Login | None:
    """A password may hold spaces, and so may a user name in quotes."""
    found = re.fullmatch(r'(?s)<?(\S+?)>?(?:\s+(?:["“„]([^"“”]+)["“”]|(\S+))\s+(.+))?', words)
    return found and Login(url=found[1], user=found[2] or found[3] or "", password=found[4] or "")


def _offer(found: list[OfferedCalendar], context: ChatContext) -> Job | None:
    if len(found) == 1:
        return _add(context, found)
    known = {calendar.digest for calendar in calendars.of_chat(context.tx, context.chat)}
    chosen = {n for n, offer in enumerate(found) if offer.digest in known} or set(range(len(found)))
    return _show_offers(context, questions.keep(context, Offers(found=found, chosen=chosen)))


def _show_offers(context: ChatContext, offers: Offers) -> None:
    say = context.say
    rows = [
        [button(f"{'☑️' if n in offers.chosen else '⬜'} {offer.name}", "calendar-tick", offers.id, n)]
        for n, offer in enumerate(offers.found)
    ]
    if offers.chosen:
        rows.append([button(say.label("📅 Connect {count}", count=len(offers.chosen)), "calendar-add", offers.id)])
    show(context, say("Which calendars shall I sync? Tap one to turn it on or off."), rows)


@pressed("calendar-tick")
def tick(context: ChatContext, draft_id: int, number: int) -> None:
    offers = questions.kept(context, draft_id, Offers)
    offers.chosen ^= {number} & set(range(len(offers.found)))
    drafts.update(context.tx, offers)
    _show_offers(context, offers)


@pressed("calendar-add")
def add_chosen(context: ChatContext, draft_id: int) -> Job | None:
    offers = questions.kept(context, draft_id, Offers)
    return _add(context, [offers.found[number] for number in sorted(offers.chosen)])


def _add(context: ChatContext, offers: list[OfferedCalendar]) -> Job | None:
    return syncing(context, connections.connect(context.agenda, offers), is_new=True)
