"""What the bot asks when a request cannot be stored as it stands. `requests` takes the answers."""

from datetime import datetime, time, timedelta
from typing import ClassVar

from markupsafe import Markup
from pydantic import BaseModel

from bot.chat import questions
from bot.chat.context import ChatContext
from bot.chat.questions import Question
from bot.chat.replies import reply
from bot.features.agenda.commands import choices
from bot.features.agenda.kinds import REQUESTED
from bot.views import readings as reading_views
from bot.views.messages import button, in_rows, lines, short
from scheduler.agenda import readings
from scheduler.phrases import Missing, Omission, Request
from scheduler.time.schedule import Schedule
from storage.enums import ItemKind
from storage.tables import Json

FIRST_HOUR, LAST_HOUR = 8, 20  # of the times that are offered for "3 times a day"


class Particulars(BaseModel):
    """All that a request says but its time."""

    text: str
    insist: bool
    place: str | None = None
    lead_minutes: list[int] = []

    @classmethod
    def of_request(cls, request: Request) -> "Particulars":
        leads = [lead // readings.MINUTE for lead in request.leads]
        return Particulars(text=request.text, insist=request.insist, place=request.place, lead_minutes=leads)

    def as_request(self) -> Request:
        leads = tuple(timedelta(minutes=minutes) for minutes in self.lead_minutes)
        return Request(self.text, insist=self.insist, place=self.place, leads=leads)


class RequestQuestion(Question):
    kind: ItemKind
    corrects: int | None  # if an edited message led here, the answer still replaces what that first made


class WhatQuestion(RequestQuestion):
    kind_name: ClassVar = "what"
    words: str
    at: datetime


class WhenQuestion(RequestQuestion, Particulars):
    kind_name: ClassVar = "when"


class OmissionQuestion(RequestQuestion, Particulars):
    kind_name: ClassVar = "omission"
    words: str  # what was said of the schedule
    at: datetime
    answers: list[str]  # what each button stands for


class GuessQuestion(RequestQuestion, Particulars):
    kind_name: ClassVar = "guess"
    schedule: Schedule  # as it was shown


class KindOffer(Question):
    kind_name: ClassVar = "kind"
    words: str
    at: datetime


def ask_what(context: ChatContext, kind: ItemKind, has_time: bool) -> None:
    say = context.say
    question = WhatQuestion(kind=kind, corrects=context.progress.corrects, words=context.text, at=context.written)
    questions.ask(context, question)
    asking = REQUESTED[kind].what_question(say)
    reply(context, questions.worded(context, lines(asking, None if has_time else say("Say when, too, if you like."))))


def ask_when(context: ChatContext, kind: ItemKind, request: Request, why: Markup | None) -> None:
    say, text = context.say, short(request.text, 200)
    draft = questions.ask(context, WhenQuestion(**_fields(context, kind, request)))
    asking = REQUESTED[kind].when_question(say, text)
    hint = say("Nothing is saved yet. Tap a time, or write one.")
    message = lines(reading_views.doubt(say, request.unread), why or asking, hint)
    buttons = [*choices.time_buttons(context, "when", draft.id), [button(say.label("No date"), "no-date", draft.id)]]
    reply(context, questions.worded(context, message), buttons)


def ask_for_omission(context: ChatContext, kind: ItemKind, request: Request, omission: Omission) -> None:
    say, labels = context.say, _offered_answers(context, omission)
    fields = _fields(context, kind, request)
    draft = questions.ask(
        context, OmissionQuestion(**fields, words=omission.words, at=context.written, answers=[*labels])
    )
    said = {"text": short(request.text, 200), "words": short(omission.words, 100)}
    asking = {
        Missing.DAY: say("“{text}”, {words}: on which day?", **said),
        Missing.HOURS: say("“{text}”, {words}: at which times?", **said),
        Missing.WEEKDAYS: say("“{text}”, {words}: on which weekdays?", **said),
    }[omission.missing]
    hint = say("Nothing is saved yet. Tap or write your answer.") if labels else say("Nothing is saved yet.")
    buttons = [button(label, "complete", draft.id, number) for number, label in enumerate(labels.values())]
    reply(context, questions.worded(context, lines(asking, hint)), in_rows(buttons, 3))


def offer_guess(
    context: ChatContext, kind: ItemKind, guess: Request, schedule: Schedule, unread: tuple[str, ...]
) -> None:
    say = context.say
    draft = questions.ask(context, GuessQuestion(**_fields(context, kind, guess), schedule=schedule))
    message = lines(
        say("Nothing is saved yet. This is how I read it:"),
        reading_views.whole(say, context.chat, guess, schedule),
        reading_views.doubt(say, unread),
        say("Keep it like this, or say it again. I never read words in quotation marks as a time."),
    )
    buttons = [
        button(say.label("Keep it like this"), "guess", draft.id),
        button(say.label("Discard"), "dismiss", draft.id),
    ]
    reply(context, questions.worded(context, message), [buttons])


def offer_kinds(
    context: ChatContext, shown: Request, schedule: Schedule, unread: tuple[str, ...], opening: Markup | None
) -> None:
    """For a message that names a thing and a time, and does not say what to do with them."""
    say = context.say
    draft = questions.ask(context, KindOffer(words=context.text, at=context.written))
    message = lines(
        opening,
        say("This is how I read it:") if opening else say("Nothing is saved yet. This is how I read it:"),
        reading_views.whole(say, context.chat, shown, schedule),
        reading_views.doubt(say, unread),
        say("Shall I keep that?"),
    )
    kinds = [
        button(say.label("⏰ As a reminder"), "kind", draft.id, ItemKind.REMINDER),
        button(say.label("📅 As an appointment"), "kind", draft.id, ItemKind.APPOINTMENT),
    ]
    reply(context, message, [kinds, [button(say.label("Discard"), "dismiss", draft.id)]])


def _fields(context: ChatContext, kind: ItemKind, request: Request) -> Json:
    return Particulars.of_request(request).model_dump() | {"kind": kind, "corrects": context.progress.corrects}


def _offered_answers(context: ChatContext, omission: Omission) -> dict[str, str]:
    """Answers as `read_answer` takes them, each with its button's label."""
    say = context.say
    if omission.missing != Missing.HOURS:
        return {day.isoformat(): say.date(day) for day in omission.days}
    step, uneven = divmod(LAST_HOUR - FIRST_HOUR, omission.count - 1)
    if uneven or omission.count > 5:
        return {}
    times = [time(hour) for hour in range(FIRST_HOUR, LAST_HOUR + 1, step)]
    return {", ".join(f"{at:%H:%M:%S}" for at in times): ", ".join(map(say.clock, times))}
