"""Appointments found in someone else's words. Nothing is booked before the person's tap."""

from contextlib import suppress

from pydantic import BaseModel

from bot.chat import memory
from bot.chat.messages import button, lines, short
from bot.chat.registry import NotAnAnswer, answer, pressed
from bot.chat.scene import Scene
from bot.chat.views import items, rules
from scheduler import phrases, readings
from scheduler.limits import Refused
from scheduler.phrases import Unreadable
from scheduler.recurrence import Instance, instances
from scheduler.schedule import Schedule
from storage import drafts
from storage.tables import Draft


class Proposal(BaseModel):
    title: str
    schedule: Schedule | None = None
    clock: str | None = None  # the words for its time, where the day is missing
    location: str | None = None
    participants: list[str] = []
    minutes_before: int | None = None


def propose(scene: Scene, proposal: Proposal) -> None:
    draft = drafts.add(scene.tx, scene.chat, "proposal", proposal.model_dump(mode="json"), scene.now)
    _present(scene, draft)


@pressed("add")
def add(scene: Scene, draft_id: int) -> None:
    draft = scene.draft(draft_id, "proposal")
    proposal = Proposal.model_validate(draft.data)
    if not proposal.schedule:
        return change(scene, draft_id, "time")
    item = scene.agenda.book(proposal.title, proposal.schedule, proposal.location, proposal.participants, foreign=True)
    if proposal.minutes_before is not None:
        scene.agenda.remind_before(item, proposal.minutes_before)
    scene.tx.delete(draft)
    return memory.note(scene, f"a proposal was stored as appointment {item.number}")


@pressed("dismiss")
def dismiss(scene: Scene, draft_id: int) -> None:
    if not (draft := drafts.by_id(scene.tx, scene.chat, draft_id)):
        raise Refused("expired")
    drafts.discard(scene.tx, scene.chat, f"events {draft.id}")
    scene.tx.delete(draft)
    scene.show(scene.say("All right, nothing was changed."))


@pressed("change")
def change(scene: Scene, draft_id: int, field: str) -> None:
    say, draft = scene.say, scene.draft(draft_id, "proposal")
    questions = {"title": say("What should it be called?"), "location": say("Where is it?")}
    scene.ask("revision", {"proposal": draft.id, "field": field if field in questions else "time"})
    others = [
        button(say.label("✏️ Rename"), "change", draft.id, "title"),
        button(say.label("📍 Place"), "change", draft.id, "location"),
    ]
    asking = questions.get(field) or say("When is it? Write the day, the time, or both.")
    scene.reply(scene.question(asking), [] if field in questions else [others])


@answer("revision")
def revise(scene: Scene, question: Draft) -> None:
    draft, field = scene.draft(question.data["proposal"], "proposal"), question.data["field"]
    proposal = Proposal.model_validate(draft.data)
    try:
        update = {"schedule": _retimed(scene, proposal)} if field == "time" else {field: short(scene.text, 300)}
    except Unreadable:
        raise NotAnAnswer from None
    draft.data = proposal.model_copy(update=update).model_dump(mode="json")
    _present(scene, draft)


def _retimed(scene: Scene, proposal: Proposal) -> Schedule:
    reading, zone = scene.read(scene.text), scene.agenda.zone
    if proposal.schedule and (first := _first(scene, proposal.schedule)):
        return readings.moved(proposal.schedule, reading, zone, first.start, keep_day=True)
    if proposal.clock and not reading.has_time:
        with suppress(Unreadable):
            reading = phrases.read_parts(scene.text, proposal.clock, None, scene.written, scene.say.locale)
    return readings.for_appointment(reading, zone)


def _first(scene: Scene, schedule: Schedule) -> Instance | None:
    return next(instances(schedule, scene.agenda.zone), None)


def _present(scene: Scene, draft: Draft) -> None:
    say, proposal = scene.say, Proposal.model_validate(draft.data)
    schedule = proposal.schedule
    first = schedule and _first(scene, schedule)
    missing = None
    if not schedule or not first:
        missing = say("I found no date. When is it?")
    elif first.end < scene.now:
        missing = say("That is in the past. When is it?")
    else:
        missing = say("I found no time. Write one, or add it for the whole day.") if schedule.all_day else None
    if missing:
        scene.ask("revision", {"proposal": draft.id, "field": "time"})
    text = lines(
        say("📝 Shall I add <b>{title}</b>?", title=proposal.title),
        items.when(say, schedule, first.start, first.end) if schedule and first else None,
        "🔁 " + rules.in_words(say, schedule) if schedule and schedule.repeats else None,
        proposal.location and f"📍 {proposal.location}",
        f"👥 {short(', '.join(proposal.participants), 200)}" if proposal.participants else None,
        None if proposal.minutes_before is None else f"🔔 {items.lead(say, proposal.minutes_before)}",
        missing and scene.question(missing),
    )
    actions = [
        ("add", say.label("✅ Add")),
        ("change", say.label("✏️ Change")),
        ("dismiss", say.label("Dismiss")),
    ]
    scene.reply(
        text,
        [[button(label, action, draft.id, *["time"] * (action == "change")) for action, label in actions]],
    )
