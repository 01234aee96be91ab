"""Reminders and appointments made without a model. What is missing is asked for, never guessed."""

import re
from dataclasses import replace
from datetime import datetime

from markupsafe import Markup

from bot.chat import memory
from bot.chat.features import choices, corrections, doubts
from bot.chat.messages import button, lines, short
from bot.chat.phrasebook import later
from bot.chat.registry import NotAnAnswer, answer, command, pressed
from bot.chat.scene import Scene
from bot.chat.views import refusals
from scheduler import phrases, readings, texts
from scheduler.limits import Refused
from scheduler.phrases import Reading, Request, Unreadable
from scheduler.rules import BadRule
from scheduler.schedule import Schedule
from storage import drafts
from storage.tables import Draft

INSIST_MINUTES = 10


@command("remind", later("Set a reminder"))
def remind(scene: Scene, argument: str) -> None:
    request = phrases.split_request(argument, scene.written, scene.say.locale)
    take(scene, "reminder", replace(request, text=request.text or scene.incoming.foreign_text or ""))


@command("book", later("Book an appointment"))
def book(scene: Scene, argument: str) -> None:
    take(scene, "appointment", phrases.split_request(argument, scene.written, scene.say.locale))


def take(scene: Scene, kind: str, request: Request) -> None:
    say, reading, why = scene.say, request.when, request.refusal
    texts.optional(request.text)  # refuses one that is too long before asking anything about it
    if reading and request.text:
        try:
            return _store(scene, kind, request, scene.zoned(reading))
        except (Refused, BadRule) as refusal:
            if refusal.reason not in ("past", "never"):
                raise
            only_today = not reading.has_time and say.days_until(reading.start) == 0
            return _ask_when(scene, kind, request, None if only_today else refusals.explain(say, refusal))
    if request.text:
        return _ask_when(scene, kind, request, refusals.explain(say, why) if why else None)
    _ask(scene, "what", kind=kind, words=scene.text, at=scene.written.isoformat())
    asking = say("What is the appointment called?") if kind == "appointment" else say("What should I remind you of?")
    return scene.reply(scene.question(asking if reading else lines(asking, say("Say when, too, if you like."))))


def take_without_model(scene: Scene, opening: Markup | None = None) -> None:
    """A free message that is no complete plain request: say what was understood, and ask."""
    say = scene.say
    if request := phrases.plain_request(scene.text, scene.written, say.locale):
        if opening:
            scene.reply(opening)
        return take(scene, "reminder", request)
    request = phrases.split_request(scene.text, scene.written, say.locale)
    if not (request.when and request.text and phrases.may_be_new_entry(scene.text)):
        unsure = opening or say("I did not understand that, and have saved nothing.")
        return scene.reply(
            lines(
                unsure,
                say("Write, say, “Remind me tomorrow at 9 to call Mum”, or use /remind, /book, /list or /cancel."),
            )
        )
    when = say.moment(request.when.start) if request.when.has_time else say.day(request.when.start)
    when = when if scene.chat.zone else say.distance(request.when.start) if request.when.relative else "?"
    draft = drafts.add(scene.tx, scene.chat, "kind", {"words": scene.text, "at": scene.written.isoformat()}, scene.now)
    understood = say("I read “{text}” for {when}. Shall I keep that?", text=short(request.text, 200), when=when)
    kinds = [
        button(say.label("⏰ As a reminder"), "kind", draft.id, "reminder"),
        button(say.label("📅 As an appointment"), "kind", draft.id, "appointment"),
    ]
    return scene.reply(lines(opening or say("Nothing is saved yet."), understood), [kinds])


@pressed("kind")
def kind_chosen(scene: Scene, draft_id: int, kind: str) -> None:
    draft = scene.draft(draft_id, "kind")
    take(
        scene,
        "appointment" if kind == "appointment" else "reminder",
        _as_first_written(scene, draft, draft.data["words"]),
    )
    scene.tx.delete(draft)


@answer("what")
def text_given(scene: Scene, draft: Draft) -> None:
    scene.save(corrects=draft.data["corrects"])
    kind, words = draft.data["kind"], re.sub(r"^/\w+", "", draft.data["words"])
    earlier = _as_first_written(scene, draft, words)
    if not earlier.when:
        return take(scene, kind, phrases.split_request(scene.text, scene.written, scene.say.locale))
    if not earlier.when.has_time and (both := _as_first_written(scene, draft, f"{words} {scene.text}")).when:
        return take(scene, kind, both)  # the answer may bring the hour for that day
    return take(scene, kind, replace(earlier, text=scene.text.strip()))


@answer("when")
def time_given(scene: Scene, draft: Draft) -> None:
    try:
        reading = phrases.read(scene.text, scene.written, scene.say.locale)
    except Unreadable as unreadable:
        if unreadable.reason == "unknown":
            raise NotAnAnswer from None
        raise
    _complete(scene, draft, reading)


@pressed("when")
def time_chosen(scene: Scene, draft_id: int, how: str, number: int) -> None:
    _complete(scene, scene.draft(draft_id, "when"), choices.chosen(scene, how, number))


def _as_first_written(scene: Scene, draft: Draft, words: str) -> Request:
    written, locale = datetime.fromisoformat(draft.data["at"]).astimezone(scene.agenda.zone), scene.say.locale
    return phrases.plain_request(words, written, locale) or phrases.split_request(words, written, locale)


def _complete(scene: Scene, draft: Draft, reading: Reading) -> None:
    scene.save(corrects=draft.data["corrects"])
    scene.tx.delete(draft)
    take(scene, draft.data["kind"], Request(text=draft.data["text"], when=reading, insist=draft.data["insist"]))


def _ask(scene: Scene, question: str, **data: object) -> Draft:
    """If an edited message leads to the question, its answer still replaces what the message first made."""
    return scene.ask(question, data | {"corrects": scene.turn.progress.get("corrects")})


def _ask_when(scene: Scene, kind: str, request: Request, why: Markup | None) -> None:
    say, text = scene.say, short(request.text, 200)
    draft = _ask(scene, "when", kind=kind, text=request.text, insist=request.insist)
    asking = (
        say("When is “{text}”?", text=text)
        if kind == "appointment"
        else say("When should I remind you of “{text}”?", text=text)
    )
    hint = say("Nothing is saved yet. Tap a time, or write one.")
    scene.reply(scene.question(lines(why or asking, hint)), choices.time_buttons(scene, "when", draft.id))


def _store(scene: Scene, kind: str, request: Request, reading: Reading) -> None:
    def to_schedule(reading: Reading) -> Schedule:
        return (readings.for_appointment if kind == "appointment" else readings.for_reminder)(
            reading, scene.agenda.zone
        )

    schedule = to_schedule(reading)
    scene.agenda.check(schedule)
    corrections.replace_earlier(scene)
    if kind == "appointment":
        item = scene.agenda.book(request.text, schedule)
    else:
        item = scene.agenda.remind(request.text, schedule, INSIST_MINUTES if request.insist else None)
    doubts.offer_other(scene, item, reading, to_schedule)
    memory.note(scene, f"stored as {kind} {item.number}")
