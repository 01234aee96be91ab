"""Reminders and appointments made without a model. What is missing or in doubt is asked for, never guessed."""

import re
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import partial

from markupsafe import Markup

from bot.chat import memory, questions
from bot.chat.context import ChatContext
from bot.chat.registry import NotAnAnswer, answer, press, pressed
from bot.chat.replies import reply
from bot.chat.turn import Job
from bot.features.agenda.commands import choices, corrections
from bot.features.agenda.commands import request_questions as ask
from bot.features.agenda.commands.request_questions import (
    GuessQuestion,
    KindOffer,
    OmissionQuestion,
    WhatQuestion,
    WhenQuestion,
)
from bot.features.agenda.kinds import REQUESTED
from bot.tools import doubts
from bot.views import refusals
from bot.views.messages import lines
from scheduler import phrases
from scheduler.agenda import texts
from scheduler.agenda.limits import Refused
from scheduler.agenda.permissions import Permission
from scheduler.family.words import pass_on
from scheduler.household import exclusions, regions
from scheduler.household import operations as household
from scheduler.household.phrases import LeftOut, split_left_out
from scheduler.phrases import Reading, Request, Unreadable
from scheduler.phrases.todos import says_no_date
from scheduler.time.rules import BadRule
from scheduler.time.schedule import Schedule
from storage.enums import ItemKind
from storage.tables import Item


def plain_requests(context: ChatContext) -> list[Request]:
    """The reminders that a free message plainly asks for: one, one a line, or none."""
    said = context.written, context.say.spoken
    if several := phrases.plain_lines(context.text, *said):
        return several
    if not (request := phrases.plain_request(_left_out(context, context.text).rest, *said)):
        return []
    without_exclusions(context, context.text)
    return [request]


def is_beyond_grammar(context: ChatContext, name: str, argument: str) -> bool:
    """Whether this is /remind or /book with words in a language that only a model can read."""
    kind = {"remind": ItemKind.REMINDER, "book": ItemKind.APPOINTMENT}.get(name)
    if not (kind and argument) or phrases.has_grammar(context.say.spoken):
        return False
    return not all(request.when for request in of_command(context, kind, argument))


def store_or_ask_all(context: ChatContext, kind: ItemKind, requests: list[Request]) -> None:
    """Handle the certain ones first, so that their card stands above any question."""
    for request in sorted(requests, key=lambda request: not request.when):
        store_or_ask(context, kind, request)


def store_or_ask(context: ChatContext, kind: ItemKind, request: Request) -> None:
    say = context.say
    texts.optional(request.text)  # refuses one that is too long before asking anything about it
    if not request.text:
        return ask.ask_what(context, kind, has_time=bool(request.when or request.omission))
    if request.omission:
        return ask.ask_for_omission(context, kind, request, request.omission)
    likeliest = request.guess or request
    if not (reading := likeliest.when):
        return ask.ask_when(context, kind, request, refusals.explain(say, request.refusal) if request.refusal else None)
    try:
        schedule = schedule_for(context, kind, context.zoned(reading))
        context.agenda.check(schedule)
    except (Refused, BadRule) as refusal:
        if refusal.reason not in ("past", "never"):
            raise
        only_today = not reading.has_time and say.days_until(reading.start) == 0
        return ask.ask_when(context, kind, likeliest, None if only_today else refusals.explain(say, refusal))
    if request.guess:
        return ask.offer_guess(context, kind, request.guess, schedule, request.unread)
    item = _store(context, kind, request, schedule)
    return doubts.offer_other(context, item, reading, partial(schedule_for, context, kind))


def answer_without_model(context: ChatContext, opening: Markup | None = None) -> None:
    """A free message that was not understood whole: say how it was read, and ask."""
    say = context.say
    if requests := plain_requests(context):
        if opening:
            reply(context, opening)
        return store_or_ask_all(context, ItemKind.REMINDER, requests)
    pass_on(context.agenda, context.text)
    kind, request = _as_offered(context, context.written, context.text)
    shown = request.guess or request
    if shown.when and shown.text and phrases.may_be_new_entry(context.text, say.spoken):
        return ask.offer_kinds(context, shown, schedule_for(context, kind, shown.when), request.unread, opening)
    return reply(
        context,
        lines(
            opening or say("I did not understand that, and have saved nothing."),
            say("Try “Remind me tomorrow at 9 to call Mum”, or use /remind, /book, /todo or /help."),
        ),
    )


@pressed("kind")
def kind_chosen(context: ChatContext, draft_id: int, kind: str) -> None:
    offer = questions.consume(context, draft_id, KindOffer)
    chosen = ItemKind.APPOINTMENT if kind == ItemKind.APPOINTMENT else ItemKind.REMINDER
    _, offered = _as_offered(context, offer.at, offer.words)
    request = _as_first_written(context, chosen, offer.at, offer.words)
    was_shown = request.guess and request.guess.when == (offered.guess or offered).when
    store_or_ask(context, chosen, request.guess if request.guess and was_shown else request)


@answer(KindOffer)
def kind_not_chosen(context: ChatContext, offer: KindOffer) -> None:
    """Only a tap answers it. It is a question so that "never mind" can drop it."""
    raise NotAnAnswer


@answer(WhatQuestion)
def text_given(context: ChatContext, question: WhatQuestion) -> None:
    """The answer is read together with what came first, since it may bring more of the schedule."""
    context.progress.corrects = question.corrects
    kind, words = question.kind, re.sub(r"^/\w+", "", question.words)
    earlier = _as_first_written(context, kind, question.at, words)
    if earlier.when or earlier.omission:
        return store_or_ask(context, kind, _as_first_written(context, kind, question.at, f"{words}\n{context.text}"))
    return store_or_ask_all(context, kind, of_command(context, kind, context.text))


@answer(WhenQuestion)
def time_given(context: ChatContext, question: WhenQuestion) -> Job | None:
    if says_no_date(context.text, context.say.spoken):
        return press(context, "no-date", str(question.id))
    try:
        reading = phrases.read(context.text, context.written, context.say.spoken)
    except Unreadable as unreadable:
        said = phrases.split_request(context.text, context.written, context.say.spoken)
        if said.omission and not said.text:  # "next week"
            return store_or_ask(context, question.kind, replace(_consumed(context, question), omission=said.omission))
        if unreadable.reason == "unknown":
            raise NotAnAnswer from None
        raise
    return _complete(context, question, reading)


@pressed("when", Permission.CHANGE_REMINDERS)
def time_chosen(context: ChatContext, draft_id: int, how: str, number: int) -> None:
    _complete(context, questions.kept(context, draft_id, WhenQuestion), choices.chosen(context, how, number))


@answer(OmissionQuestion)
def omission_given(context: ChatContext, question: OmissionQuestion) -> None:
    try:
        reading = _answered(context, question, context.text)
    except Unreadable:
        raise NotAnAnswer from None
    _complete(context, question, reading)


@pressed("complete", Permission.CHANGE_REMINDERS)
def omission_chosen(context: ChatContext, draft_id: int, number: int) -> None:
    question = questions.kept(context, draft_id, OmissionQuestion)
    if not 0 <= number < len(question.answers):
        raise Refused("expired")
    _complete(context, question, _answered(context, question, question.answers[number]))


@answer(GuessQuestion)
def guess_answered(context: ChatContext, question: GuessQuestion) -> None:
    """A yes keeps the guess. A time replaces its schedule, unless that would lose a repeat."""
    if context.is_one_of("ok|okay|👍|" + context.say.label("yes|yep|yeah|keep it|right|correct")):
        return guess_kept(context, question.id)
    with suppress(Unreadable):
        reading = phrases.read(context.text, context.written, context.say.spoken)
        if reading.rules or (reading.has_day and not question.schedule.repeats):
            return _complete(context, question, reading)
    raise NotAnAnswer


@pressed("guess", Permission.CHANGE_REMINDERS)
def guess_kept(context: ChatContext, draft_id: int) -> None:
    question = questions.kept(context, draft_id, GuessQuestion)
    context.agenda.check(question.schedule)
    _store(context, question.kind, _consumed(context, question), question.schedule)


def of_command(context: ChatContext, kind: ItemKind, argument: str) -> list[Request]:
    said = context.written, context.say.spoken, REQUESTED[kind].purpose
    return phrases.split_lines(argument, *said) or [phrases.split_request(without_exclusions(context, argument), *said)]


def _as_first_written(context: ChatContext, kind: ItemKind, at: datetime, words: str) -> Request:
    said = words, at.astimezone(context.agenda.zone), context.say.spoken
    plain = phrases.plain_request(*said) if kind == ItemKind.REMINDER else None
    return plain or phrases.split_request(*said, REQUESTED[kind].purpose)


def _as_offered(context: ChatContext, at: datetime, words: str) -> tuple[ItemKind, Request]:
    """As an appointment if that has more to show, such as an end or a place."""
    booking = _as_first_written(context, ItemKind.APPOINTMENT, at, words)
    reminder = _as_first_written(context, ItemKind.REMINDER, at, words)
    has_more = booking.place or booking.leads or (booking.when and (booking.when.end or not reminder.when))
    return (ItemKind.APPOINTMENT, booking) if has_more else (ItemKind.REMINDER, reminder)


def _answered(context: ChatContext, question: OmissionQuestion, words: str) -> Reading:
    """A day counts from when it was asked for, and a repeat starts from now."""
    locale = context.say.spoken
    reading = phrases.read_answer(question.words, words, question.at.astimezone(context.agenda.zone), locale)
    return phrases.read_answer(question.words, words, context.written, locale) if reading.rules else reading


def _consumed(context: ChatContext, question: WhenQuestion | OmissionQuestion | GuessQuestion) -> Request:
    """Use the question up, and return the request that it was about."""
    questions.consume(context, question.id, type(question))
    context.progress.corrects = question.corrects
    return question.as_request()


def _complete(
    context: ChatContext, question: WhenQuestion | OmissionQuestion | GuessQuestion, reading: Reading
) -> None:
    store_or_ask(context, question.kind, replace(_consumed(context, question), when=reading))


def schedule_for(context: ChatContext, kind: ItemKind, reading: Reading) -> Schedule:
    schedule, left_out = REQUESTED[kind].schedule(context, reading), context.terms.exclusions
    return exclusions.excluding(context.agenda, schedule, left_out) if left_out else schedule


def apply_terms(context: ChatContext, item: Item) -> None:
    """Give a new item to the members that its request has named, and say so if it lacks a region's holidays."""
    if context.terms.person_ids is not None:
        household.assign(context.agenda, item, context.terms.person_ids)
    if any(not each.calendar_id and regions.has_parts(each.name) for each in context.terms.exclusions):
        context.extras.notes.append(
            context.say("These are only the holidays of the whole country. /settings lets you choose your region.")
        )


def without_exclusions(context: ChatContext, words: str) -> str:
    """Take "except on public holidays" and the like out of a request's words, and into its terms."""
    said = _left_out(context, words)
    found = [exclusions.public_holidays(context.agenda)] if said.holidays else []
    if said.calendar:
        found.append(exclusions.calendar_called(context.agenda, said.calendar))
    if found:
        context.terms = context.terms.model_copy(update={"exclusions": found})
    return said.rest


def _left_out(context: ChatContext, words: str) -> LeftOut:
    # Most requests need no look at the calendars.
    if not re.search(r"(?i)\b(?:except|not|außer|ausser|nicht)\b", words):
        return LeftOut(words)
    return split_left_out(words, [calendar.name for calendar in context.agenda.calendars])


def _store(context: ChatContext, kind: ItemKind, request: Request, schedule: Schedule) -> Item:
    corrections.replace_earlier(context)
    item = REQUESTED[kind].store(context, request, schedule)
    apply_terms(context, item)
    memory.note(context, f"stored as {kind} {item.number}")
    return item
