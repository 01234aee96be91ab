"""A day's agenda, and cancelling or moving something, in plain words and without a model."""

import re
from datetime import date, datetime, time, timedelta
from enum import StrEnum, auto
from typing import ClassVar

from bot.chat import memory, questions
from bot.chat.context import ChatContext
from bot.chat.registry import NotAnAnswer, pressed
from bot.chat.replies import reply, show
from bot.chat.turn import Job
from bot.features.agenda.commands import changes, lists
from bot.features.agenda.commands.cancelling import SHORTEST_BEGINNING
from bot.tools import doubts
from bot.views import items as item_views
from bot.views.messages import bold, button, short
from scheduler import phrases
from scheduler.agenda import overview, plans
from scheduler.agenda.limits import Refused
from scheduler.agenda.next_due import DAY, schedule_of
from scheduler.agenda.overview import Entry
from scheduler.phrases import AgendaQuery, CancelOrder, MoveOrder, Reading, Subject
from storage.drafts import DraftData
from storage.tables import Item

MOST_IN_A_DAY = 500


class Scope(StrEnum):
    """How much of a series an order is about."""

    UNSAID = auto()
    ONE = auto()
    ALL = auto()


class PendingOrder(DraftData):
    kind_name: ClassVar = "order"
    words: str
    at: datetime
    offered: datetime | None = None  # the date that the button for only one of them names


def try_order(context: ChatContext) -> Job | None:
    match order := phrases.plain_order(context.text, context.written, context.say.spoken):
        case AgendaQuery(first, last):
            return show_days(context, f"{first}_{last}", 0)
        case CancelOrder() | MoveOrder():
            return _find_subject(context, order)
    raise NotAnAnswer


@pressed("days")
def show_days(context: ChatContext, days: str, number: int) -> None:
    """A page of the agenda. `days` is the first and the last day, with "_" between them."""
    say, number = context.say, min(max(number, 0), lists.MOST_PAGES)
    try:
        since, last = (datetime.combine(date.fromisoformat(day), time(), say.zone) for day in days.split("_"))
        entries = overview.between(context.tx, context.chat, since, last + DAY, (number + 1) * lists.PAGE + 1)
    except (ValueError, OverflowError):
        raise Refused("expired") from None
    if not (shown := entries[number * lists.PAGE :]):
        span = say.day(since) if since == last else f"{say.day(since)} – {say.day(last)}"
        return show(context, say("Nothing is planned for {days}.", days=span))
    listing = item_views.listing(say, context.chat, shown[: lists.PAGE], False, since)
    more = lists.paging(context, "days", days, number, len(shown) > lists.PAGE)
    return show(context, listing.text, [*listing.buttons, more])


@pressed("order")
def subject_chosen(context: ChatContext, draft_id: int, scope: str, item_id: int) -> None:
    pending = questions.consume(context, draft_id, PendingOrder)
    order = phrases.plain_order(pending.words, pending.at.astimezone(context.agenda.zone), context.say.spoken)
    if not isinstance(order, CancelOrder | MoveOrder) or scope not in list(Scope):
        raise Refused("expired")
    _carry_out(context, order, context.item(item_id), Scope(scope), pending)


def _find_subject(context: ChatContext, order: CancelOrder | MoveOrder) -> None:
    """Act at once only if the words name one item beyond doubt."""
    say, subject = context.say, order.subject
    pending = PendingOrder(words=context.text, at=context.written)
    found = _candidates(context, subject)
    if not found:
        return reply(context, say("I find nothing like that, and have changed nothing. /list shows what is coming up."))
    if len(found) == 1 and _is_named(subject, found[0]):
        return _carry_out(context, order, found[0], Scope.UNSAID, pending)
    action = f"order:{questions.keep(context, pending).id}:{Scope.UNSAID}"
    asking = say("Which one should I cancel?") if isinstance(order, CancelOrder) else say("Which one should I move?")
    return reply(context, asking, [[item_views.naming(say, item, action)] for item in found])


def _candidates(context: ChatContext, subject: Subject) -> list[Item]:
    tx, chat = context.tx, context.chat
    named = overview.search(tx, chat, subject.words, context.now, MOST_IN_A_DAY) if subject.words else None
    if subject.at:
        that_day = dict.fromkeys(entry.item for entry in _entries_at(context, subject.at))
        named = [item for item in that_day if named is None or item in named]
    return sorted(named or [], key=lambda item: overview.nearest(item, context.say.zone, context.now).start)[
        : lists.PAGE
    ]


def _entries_at(context: ChatContext, reading: Reading) -> list[Entry]:
    midnight = datetime.combine(context.zoned(reading).start, time(), context.agenda.zone)
    entries = overview.between(context.tx, context.chat, midnight, midnight + DAY, MOST_IN_A_DAY)
    starts = [each.start for each in (reading, reading.other) if each]
    return [entry for entry in entries if not reading.has_time or entry.start in starts]


def _is_named(subject: Subject, item: Item) -> bool:
    """Whether the title holds each word whole, or as a long beginning: "tea" is no name for "team meeting"."""
    title, words = re.findall(r"\w+", item.title.casefold()), re.findall(r"\w+", subject.words.casefold())
    return bool(words) and all(
        any(each == word or (len(word) >= SHORTEST_BEGINNING and each.startswith(word)) for each in title)
        for word in words
    )


def _carry_out(
    context: ChatContext, order: CancelOrder | MoveOrder, item: Item, scope: Scope, pending: PendingOrder
) -> None:
    agenda, which = context.agenda, order.subject.at
    new_repeat = isinstance(order, MoveOrder) and isinstance(order.target, Reading) and bool(order.target.rules)
    if item.repeats and scope == Scope.UNSAID and (new_repeat or not which):
        return _ask_for_scope(context, order, item, pending, offers_one=not new_repeat)
    is_one = item.repeats and scope != Scope.ALL
    if pending.offered and not which:
        which = Reading(pending.offered.astimezone(agenda.zone), has_time=not schedule_of(item).all_day, has_day=True)
    if isinstance(order, CancelOrder):
        memory.note(context, f"{item.kind} {item.number} was cancelled" + (" once" if is_one else ""))
        return plans.skip(agenda, item, which) if is_one else agenda.cancel(item)
    if is_one:
        doubts.move_one(context, item, which, _target(context, order, item))
    else:
        doubts.move(context, item, _target(context, order, item))
    memory.note(context, f"{item.kind} {item.number} was moved")
    return changes.say_if_unchanged(context)


def _target(context: ChatContext, order: MoveOrder, item: Item) -> Reading:
    if isinstance(order.target, Reading):
        return context.zoned(order.target)
    that_day = _entries_at(context, order.subject.at) if order.subject.at else []
    entry = next(
        (each for each in that_day if each.item is item), overview.nearest(item, context.say.zone, context.now)
    )
    zone, by = context.agenda.zone, order.target
    # Whole days keep the time on the clock, and hours are elapsed time.
    start = (entry.start + by).astimezone(zone) if by % DAY != timedelta() else entry.start.astimezone(zone) + by
    return Reading(start, has_time=not entry.schedule.all_day, has_day=True)


def _ask_for_scope(
    context: ChatContext, order: CancelOrder | MoveOrder, item: Item, pending: PendingOrder, offers_one: bool
) -> None:
    say = context.say
    title, following = bold(short(item.title, 100)), overview.nearest(item, say.zone, context.now)
    draft = questions.keep(context, pending.model_copy(update={"offered": following.start}))
    asking = (
        say("{title} repeats. What should I cancel?", title=title)
        if isinstance(order, CancelOrder)
        else say("{title} repeats. What should I move?", title=title)
    )
    one = button(say.label("Only {day}", day=say.day(following.start)), "order", draft.id, Scope.ONE, item.id)
    whole = button(say.label("The whole series"), "order", draft.id, Scope.ALL, item.id)
    neither = button(say.label("No, keep"), "dismiss", draft.id)
    show(context, asking, [[one, whole] if offers_one else [whole], [neither]])
