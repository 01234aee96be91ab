"""What a sync tells the chat unasked, and the taps that answer it."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import ClassVar

from markupsafe import Markup

from bot.chat import questions
from bot.chat.context import ChatContext
from bot.chat.registry import pressed
from bot.chat.replies import reply, show
from bot.chat.turn import Job
from bot.features.calendars.commands.calendars import syncing
from bot.views import calendars as views
from bot.views import items as item_views
from bot.views.messages import Message, bold, button, lines, short
from bot.views.rendering import queue_message
from bot.views.translator import Translator
from scheduler.agenda import overview
from scheduler.agenda.limits import Refused
from scheduler.ical import exchange
from scheduler.ical.events import Event
from scheduler.ical.stored import event_of
from scheduler.sync.connections import connected
from scheduler.sync.news import Held, News, Overruled, OwnCopy, Settled, Shift, Survived, Troubled, Unread
from storage import calendars, drafts, items, outbox
from storage.database import Tx
from storage.drafts import DraftData
from storage.enums import Hold
from storage.tables import Calendar, Chat, Item

LISTED = 10
CARDS = 3  # an item's latest ones, which may say that it is waiting


class Waiting(DraftData):
    kind_name: ClassVar = "held"
    calendar: int
    hold: Hold
    resources: list[int]


class OwnVersion(DraftData):
    kind_name: ClassVar = "own"
    item: int
    standing: Event
    own: Event


class Herald:
    """Puts a sync's news into the chat's words."""

    def untitled(self, chat: Chat, now: datetime) -> str:
        return Translator.of(chat, now).label("(no title)")

    def tell(self, tx: Tx, chat: Chat, calendar: Calendar, news: Sequence[News], now: datetime) -> None:
        say, brief, messages = Translator.of(chat, now), [], []
        for one in news:
            match one:
                case Shift():
                    brief.append(_shift(say, one))
                case Survived():
                    brief.append(_survived(say, one))
                case OwnCopy():
                    brief.append(_own_copy(say, one.item))
                case Overruled():
                    messages.append(_overruled(tx, say, chat, calendar, one))
                case Held():
                    messages.append(_held(tx, say, chat, calendar, one))
                case Troubled() if calendar.trouble:
                    messages.append(Message(views.failure(say, calendar, calendar.trouble)))
                case Settled():
                    _refresh_cards(tx, chat, one.item)
        if titles := [one.title for one in news if isinstance(one, Unread)]:
            brief.append(views.unreadable(say, titles))
        for start in range(0, len(brief), 2 * LISTED):
            messages.append(Message(lines("📅 " + bold(calendar.name), *brief[start : start + 2 * LISTED])))
        for message in messages:
            queue_message(tx, chat, message, now)


def _refresh_cards(tx: Tx, chat: Chat, item: Item) -> None:
    for turn_id in calendars.last_turns(tx, item, CARDS):
        if card := outbox.card_of(tx, chat, turn_id):
            outbox.revise(tx, chat, card)


def _shift(say: Translator, shift: Shift) -> Markup:
    title, when = short(shift.title, 60), say.day if shift.all_day else say.moment
    if not shift.new:
        return say("🗑 Cancelled there: {title} ({when})", title=title, when=when(shift.old))
    return say("➡️ Moved there: {title}, {old} → {new}", title=title, old=when(shift.old), new=when(shift.new))


def _survived(say: Translator, news: Survived) -> Markup:
    title = short(news.item.title, 60)
    if news.was_cancelled_here:
        return say("↩️ {title} was cancelled here but changed in your calendar, so it is back.", title=title)
    return say("↩️ {title} was deleted in your calendar but changed here, so I put it back.", title=title)


def _own_copy(say: Translator, item: Item) -> Markup:
    return say(
        "ℹ️ {title} is an invitation. Only your own copy changes, and the organiser is not told.",
        title=short(item.title, 60),
    )


def _would_mail(tx: Tx, calendar: Calendar, resource_ids: list[int]) -> bool:
    """Whether deleting these would send anyone mail."""
    from scheduler.sync import invitations

    own = calendar.addresses or ()
    return calendar.mails_guests and any(
        invitations.mails_guests(text, own) or invitations.mails_organiser(text, None, own)
        for text in calendars.texts_with_guests(tx, resource_ids)
    )


def _overruled(tx: Tx, say: Translator, chat: Chat, calendar: Calendar, news: Overruled) -> Message:
    item, standing = news.item, replace(event_of(news.item), source=None)
    line = item_views.line(say, overview.nearest(item, say.zone, say.now), with_rule=True, with_day=True)
    text = lines(
        say(
            "⚠️ {title} was changed both here and in {name}. The calendar's version stands:",
            title=bold(short(news.own.title, 60)),
            name=calendar.name,
        ),
        say("🗑 Cancelled: {title}", title=short(item.title, 60)) if item.cancelled else line,
    )
    if item.read_only:
        return Message(text)
    draft = drafts.add(
        tx, chat, OwnVersion(item=item.id, standing=standing, own=replace(news.own, source=None)), say.now
    )
    return Message(text, [[button(say.label("Use my version"), "own-version", draft.id)]])


@pressed("own-version")
def use_own_version(context: ChatContext, draft_id: int) -> None:
    kept = questions.consume(context, draft_id, OwnVersion)
    if not (item := items.by_id(context.tx, context.chat, kept.item)):
        raise Refused("gone")
    exchange.change(context.agenda, item, kept.standing, kept.own)
    if not context.agenda.written:
        raise Refused("expired")


def _held(tx: Tx, say: Translator, chat: Chat, calendar: Calendar, held: Held) -> Message:
    titles, name = calendars.titles(tx, held.resource_ids), bold(calendar.name)
    count, listed = (
        len(titles),
        lines(*(f"• {short(title, 60)}" for title in titles[:LISTED]), "…" if len(titles) > LISTED else None),
    )
    if held.hold == Hold.REJECTED:
        return Message(lines(say("⚠️ {name} refuses a change. It is saved here, and I keep trying:", name=name), listed))
    draft = drafts.add(tx, chat, Waiting(calendar=calendar.id, hold=held.hold, resources=held.resource_ids), say.now)
    other = button(say.label("No, only here"), "held-spare", draft.id)
    if held.hold == Hold.GUESTS:
        text = say("✉️ If I send this to {name}, its guests will get mail:", name=name)
        yes = say.label("Yes, send {count}", count=count)
    elif held.hold == Hold.REPLY:
        text = say("✉️ If I send this to {name}, the organiser will hear that you decline:", name=name)
        yes = say.label("Yes, send {count}", count=count)
    elif held.hold == Hold.DELETION:
        text = say("🗑 Cancelled here: {count}. Delete them in {name} too, on all your devices?", count=count, name=name)
        text = lines(text, say("Any guests will get mail.") if _would_mail(tx, calendar, held.resource_ids) else None)
        yes = say.label("🗑 Delete {count} there", count=count)
    else:
        text = say("⚠️ {name} is suddenly empty, or nearly. I have kept its {count} here:", name=name, count=count)
        yes = say.label("🗑 Remove {count} here too", count=count)
        other = button(say.label("⬆️ Upload them again"), "held-upload", draft.id)
    has_other = held.hold != Hold.VANISHED or calendar.takes_events or calendar.takes_todos
    allow = button(yes, "held-allow", draft.id)
    return Message(lines(text, listed), [[allow, other] if has_other else [allow]])


@pressed("calendar-asks")
def ask_again(context: ChatContext, calendar_id: int) -> None:
    calendar = connected(context.agenda, calendar_id)
    waiting = [Held(hold, ids) for hold in views.QUESTIONS if (ids := calendars.held(context.tx, calendar, hold))]
    if not waiting:
        raise Refused("expired")
    for held in waiting:
        question = _held(context.tx, context.say, context.chat, calendar, held)
        reply(context, question.text, question.buttons)


def _answer(context: ChatContext, draft_id: int, hold: Hold | None) -> tuple[Calendar, list[int]]:
    """It counts only for those that have not changed since the question."""
    waiting = questions.consume(context, draft_id, Waiting)
    calendar = connected(context.agenda, waiting.calendar)
    if not (ids := calendars.change_hold(context.tx, calendar, waiting.resources, waiting.hold, hold)):
        raise Refused("expired")
    calendars.hasten(context.tx, calendar, context.now)
    return calendar, ids


@pressed("held-allow")
def allow(context: ChatContext, draft_id: int) -> Job:
    return syncing(context, [_answer(context, draft_id, Hold.ALLOWED)[0]])


@pressed("held-spare")
def spare(context: ChatContext, draft_id: int) -> None:
    calendar, _ = _answer(context, draft_id, Hold.SPARED)
    show(context, context.say("☁️ Only here: {name} stays as it was.", name=calendar.name))


@pressed("held-upload")
def upload_again(context: ChatContext, draft_id: int) -> Job:
    calendar, ids = _answer(context, draft_id, None)
    calendars.count_as_new(context.tx, ids)
    return syncing(context, [calendar])
