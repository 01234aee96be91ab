"""Reminders and appointments made without a model. What is missing is asked for, never guessed."""

import re
from dataclasses import replace
from datetime import datetime
from typing import ClassVar

from markupsafe import Markup

from bot.chat import memory, questions
from bot.chat.context import ChatContext
from bot.chat.questions import Question
from bot.chat.registry import NotAnAnswer, answer, command, pressed
from bot.chat.replies import reply
from bot.features import choices, corrections
from bot.tools import doubts
from bot.views import refusals
from bot.views.messages import button, lines, short
from bot.views.translator import later
from scheduler import phrases
from scheduler.agenda import readings, texts
from scheduler.agenda.limits import Refused
from scheduler.phrases import Reading, Request, Unreadable
from scheduler.time.rules import BadRule
from scheduler.time.schedule import Schedule
from storage.drafts import DraftData
from storage.enums import ItemKind

INSIST_MINUTES = 10


class RequestQuestion(Question):
    kind: ItemKind
    corrects: int | None  # if an edited message led here, the answer still replaces what that first made


class WhatQuestion(RequestQuestion):
    kind_name: ClassVar = "what"
    words: str
    at: datetime


class WhenQuestion(RequestQuestion):
    kind_name: ClassVar = "when"
    text: str
    insist: bool


class KindOffer(DraftData):
    kind_name: ClassVar = "kind"
    words: str
    at: datetime


@command("remind", later("Set a reminder"))
def remind(context: ChatContext, argument: str) -> None:
    request = phrases.split_request(argument, context.written, context.say.locale)
    take(context, ItemKind.REMINDER, replace(request, text=request.text or context.incoming.foreign_text or ""))


@command("book", later("Book an appointment"))
def book(context: ChatContext, argument: str) -> None:
    take(context, ItemKind.APPOINTMENT, phrases.split_request(argument, context.written, context.say.locale))


def take(context: ChatContext, kind: ItemKind, request: Request) -> None:
    say, reading, why = context.say, request.when, request.refusal
    texts.optional(request.text)  # refuses one that is too long before asking anything about it
    if reading and request.text:
        try:
            return _store(context, kind, request, context.zoned(reading))
        except (Refused, BadRule) as refusal:
            if refusal.reason not in ("past", "never"):
                raise
            only_today = not reading.has_time and say.days_until(reading.start) == 0
            return _ask_when(context, kind, request, None if only_today else refusals.explain(say, refusal))
    if request.text:
        return _ask_when(context, kind, request, refusals.explain(say, why) if why else None)
    questions.ask(
        context, WhatQuestion(kind=kind, corrects=context.progress.corrects, words=context.text, at=context.written)
    )
    asking = (
        say("What is the appointment called?") if kind == ItemKind.APPOINTMENT else say("What should I remind you of?")
    )
    return reply(
        context, questions.worded(context, asking if reading else lines(asking, say("Say when, too, if you like.")))
    )


def take_without_model(context: ChatContext, opening: Markup | None = None) -> None:
    """A free message that is no complete plain request: say what was understood, and ask."""
    say = context.say
    if request := phrases.plain_request(context.text, context.written, say.locale):
        if opening:
            reply(context, opening)
        return take(context, ItemKind.REMINDER, request)
    request = phrases.split_request(context.text, context.written, say.locale)
    if not (request.when and request.text and phrases.may_be_new_entry(context.text)):
        unsure = opening or say("I did not understand that, and have saved nothing.")
        return reply(
            context,
            lines(
                unsure,
                say("Write, say, “Remind me tomorrow at 9 to call Mum”, or use /remind, /book, /list or /cancel."),
            ),
        )
    when = say.moment(request.when.start) if request.when.has_time else say.day(request.when.start)
    when = when if context.chat.zone else say.distance(request.when.start) if request.when.relative else "?"
    draft = questions.keep(context, KindOffer(words=context.text, at=context.written))
    understood = say("I read “{text}” for {when}. Shall I keep that?", text=short(request.text, 200), when=when)
    kinds = [
        button(say.label("⏰ As a reminder"), "kind", draft.id, ItemKind.REMINDER),
        button(say.label("📅 As an appointment"), "kind", draft.id, ItemKind.APPOINTMENT),
    ]
    return reply(context, lines(opening or say("Nothing is saved yet."), understood), [kinds])


@pressed("kind")
def kind_chosen(context: ChatContext, draft_id: int, kind: str) -> None:
    offer = questions.take(context, draft_id, KindOffer)
    chosen = ItemKind.APPOINTMENT if kind == ItemKind.APPOINTMENT else ItemKind.REMINDER
    take(context, chosen, _as_first_written(context, offer.at, offer.words))


@answer(WhatQuestion)
def text_given(context: ChatContext, question: WhatQuestion) -> None:
    context.progress.corrects = question.corrects
    kind, words = question.kind, re.sub(r"^/\w+", "", question.words)
    earlier = _as_first_written(context, question.at, words)
    if not earlier.when:
        return take(context, kind, phrases.split_request(context.text, context.written, context.say.locale))
    if not earlier.when.has_time and (both := _as_first_written(context, question.at, f"{words} {context.text}")).when:
        return take(context, kind, both)  # the answer may bring the hour for that day
    return take(context, kind, replace(earlier, text=context.text.strip()))


@answer(WhenQuestion)
def time_given(context: ChatContext, question: WhenQuestion) -> None:
    try:
        reading = phrases.read(context.text, context.written, context.say.locale)
    except Unreadable as unreadable:
        if unreadable.reason == "unknown":
            raise NotAnAnswer from None
        raise
    _complete(context, question.id, reading)


@pressed("when")
def time_chosen(context: ChatContext, draft_id: int, how: str, number: int) -> None:
    _complete(context, draft_id, choices.chosen(context, how, number))


def _as_first_written(context: ChatContext, at: datetime, words: str) -> Request:
    written, locale = at.astimezone(context.agenda.zone), context.say.locale
    return phrases.plain_request(words, written, locale) or phrases.split_request(words, written, locale)


def _complete(context: ChatContext, draft_id: int, reading: Reading) -> None:
    question = questions.take(context, draft_id, WhenQuestion)
    context.progress.corrects = question.corrects
    take(context, question.kind, Request(text=question.text, when=reading, insist=question.insist))


def _ask_when(context: ChatContext, kind: ItemKind, request: Request, why: Markup | None) -> None:
    say, text = context.say, short(request.text, 200)
    question = WhenQuestion(kind=kind, corrects=context.progress.corrects, text=request.text, insist=request.insist)
    draft = questions.ask(context, question)
    asking = (
        say("When is “{text}”?", text=text)
        if kind == ItemKind.APPOINTMENT
        else say("When should I remind you of “{text}”?", text=text)
    )
    hint = say("Nothing is saved yet. Tap a time, or write one.")
    reply(
        context, questions.worded(context, lines(why or asking, hint)), choices.time_buttons(context, "when", draft.id)
    )


def _store(context: ChatContext, kind: ItemKind, request: Request, reading: Reading) -> None:
    def to_schedule(reading: Reading) -> Schedule:
        return (readings.for_appointment if kind == ItemKind.APPOINTMENT else readings.for_reminder)(
            reading, context.agenda.zone
        )

    schedule = to_schedule(reading)
    context.agenda.check(schedule)
    corrections.replace_earlier(context)
    if kind == ItemKind.APPOINTMENT:
        item = context.agenda.book(request.text, schedule)
    else:
        item = context.agenda.remind(request.text, schedule, INSIST_MINUTES if request.insist else None)
    doubts.offer_other(context, item, reading, to_schedule)
    memory.note(context, f"stored as {kind} {item.number}")
