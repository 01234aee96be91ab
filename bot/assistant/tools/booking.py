"""Tools that make something new."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from pydantic import Field

from bot.assistant.schemas import Arguments
from bot.assistant.tools import grounding, leftovers, times
from bot.assistant.tools.desk import Desk, ToolError, numbered
from bot.assistant.tools.naming import stands_in
from bot.assistant.tools.results import stored
from bot.assistant.tools.toolbox import write
from bot.assistant.transcript import Attempt, Json
from bot.chat.features import changes, corrections, doubts
from scheduler import overview, phrases, readings
from scheduler.limits import MAX_LEAD_MINUTES, Refused
from scheduler.phrases import Reading
from storage import items
from storage.tables import Item


class NewAppointment(Arguments):
    title: str
    date: str = Field(description="the person's words, or YYYY-MM-DD")
    time: str | None = Field(None, description="their words, or HH:MM; null for all day")
    location: str | None = None
    duration_minutes: int | None = None
    participants: list[str] | None = None
    timezone: str | None = Field(None, description="only if they named one")
    repeat: str | None = Field(None, description="their words, or an RRULE")


class NewReminder(Arguments):
    message: str
    minutes_before: int | None = None
    appointment_id: int | None = Field(None, description="null: the one just booked")
    when: str | None = Field(None, description="their words for day and time")
    repeat: str | None = None
    insist_minutes: int | None = Field(None, description="send again at this interval until done, if asked")


def in_range(name: str, minutes: int | None) -> int | None:
    """Models write 0 for "none"."""
    if not 0 <= (minutes or 0) <= MAX_LEAD_MINUTES:
        raise ToolError(f"{name} must be from 0 to {MAX_LEAD_MINUTES}, or null.")
    return minutes or None


@write
def create_appointment(desk: Desk, new: NewAppointment) -> Json:
    """Book an appointment."""
    grounding.check_is_appointment(desk, new.title)
    desk.dialogue.attempt = Attempt(tool="create_appointment", title=new.title)
    reading = _new_time(desk, new.title, new.date, new.time, new.repeat, new.timezone)
    minutes = grounding.named_length(desk, in_range("duration_minutes", new.duration_minutes))
    place, people = grounding.named_place(desk, new.location, new.title), grounding.named_people(desk, new.participants)
    return stored(desk.scene, _book(desk, new.title, reading, place, people or [], minutes))


@write
def set_reminder(desk: Desk, new: NewReminder) -> Json:
    """Set a reminder: minutes_before an appointment, or on its own at `when`."""
    scene, insist = desk.scene, grounding.named_insisting(desk, in_range("insist_minutes", new.insist_minutes))
    if new.minutes_before and (booked := _book_its_event(desk, new.message, insist)):
        return booked
    if own_time := leftovers.instead_of_a_lead(desk, new.when, new.minutes_before):
        new = new.model_copy(update={"when": own_time, "minutes_before": None})
    if not new.minutes_before:
        desk.dialogue.attempt = Attempt(tool="set_reminder", title=new.message)
    has_appointment = _just_booked(desk) or _live_appointment(desk, new.appointment_id)
    on_its_own = (new.when or new.repeat) and not (new.minutes_before and has_appointment)
    if on_its_own and new.minutes_before and desk.evidence.may_name_a_lead:
        raise ToolError("No such appointment yet.", "Call create_appointment first, then set_reminder without when.")
    if on_its_own:
        if _just_booked(desk):  # small models follow every booking with a reminder
            grounding.check_lead(desk, 0)
        grounding.check_is_reminder(desk, new.message)
        reading = _new_time(desk, new.message, new.when, None, new.repeat, None)
        to_schedule = partial(readings.for_reminder, zone=scene.agenda.zone)
        corrections.replace_earlier(scene)
        item = scene.agenda.remind(new.message, to_schedule(reading), insist)
        doubts.offer_other(scene, item, reading, to_schedule)
    elif new.minutes_before is None:
        raise ToolError("Give when, or minutes_before. If the person named neither, ask.")
    else:
        grounding.check_request(desk)
        item = _appointment(desk, new.appointment_id)
        grounding.check_lead(desk, new.minutes_before)
        message = None if grounding.copied_from(desk, new.message) else new.message
        scene.agenda.remind_before(item, in_range("minutes_before", new.minutes_before) or 0, message, insist)
        changes.say_if_unchanged(scene)
        scene.save(confirmed=True)
    return {"reminder_id": item.number} | stored(scene, item)


def add_forgotten_reminders(desk: Desk) -> None:
    """When the turn ends, its one appointment gets the lead times that the person named and the model left out."""
    results = desk.dialogue.results_of("create_appointment")
    numbers = {result["appointment_id"] for result in results if "appointment_id" in result}
    item = items.by_number(desk.scene.tx, desk.scene.chat, numbers.pop()) if len(numbers) == 1 else None
    if item and not (item.cancelled or item.reminders):
        _add_named_leads(desk, item, None)


def _add_named_leads(desk: Desk, item: Item, insist: int | None) -> None:
    for minutes in sorted(desk.evidence.reminder_leads):
        with suppress(Refused), desk.scene.all_or_nothing():
            desk.scene.agenda.remind_before(item, minutes, None, insist)


def _book_its_event(desk: Desk, message: str, insist: int | None) -> Json | None:
    """Small models ask only for the reminder of a new appointment, and no error moves them to book it."""
    scene, evidence = desk.scene, desk.evidence
    meant = evidence.event_with_lead
    if not meant or scene.has_card or any(call.name == "create_appointment" for call in desk.dialogue.calls):
        return None
    words = phrases.split_request(message, scene.written, scene.say.locale).text
    title = phrases.before_reminding(words).strip(" ,:-") or words
    is_the_event = stands_in(phrases.before_reminding(desk.dialogue.said), title)  # and not "bring the leash"
    if not is_the_event or evidence.has_findings or overview.search(scene.tx, scene.chat, title, scene.now, 1):
        return None
    grounding.check_request(desk)
    item = _book(desk, title, meant, evidence.sole_place)
    _add_named_leads(desk, item, insist)
    return {"reminder_id": item.number} | stored(scene, item)


def _book(
    desk: Desk, title: str, reading: Reading, place: str | None, people: Sequence[str] = (), minutes: int | None = None
) -> Item:
    scene = desk.scene
    to_schedule = partial(readings.for_appointment, zone=scene.agenda.zone, minutes=minutes)
    corrections.replace_earlier(scene)
    item = scene.agenda.book(title, to_schedule(reading), place, people)
    doubts.offer_other(scene, item, reading, to_schedule)
    scene.tx.flush()
    scene.chat.focus_id = item.id
    return item


def _new_time(
    desk: Desk, title: str, day: str | None, time: str | None, repeat: str | None, zone: str | None
) -> Reading:
    grounding.check_request(desk)
    grounding.check_is_no_remark(desk)
    grounding.check_is_new(desk, title)
    reading = times.checked_time(desk, day, time, repeat, zone)
    grounding.check_title(desk, title)
    return times.completed(desk, reading)


def _just_booked(desk: Desk) -> Json | None:
    """The result of this turn's latest attempt to book."""
    return next((c.result for c in reversed(desk.dialogue.calls) if c.name == "create_appointment" and c.result), None)


def _appointment(desk: Desk, number: int | None) -> Item:
    scene, booked = desk.scene, _just_booked(desk)
    # An id that comes in the same round as the booking can only be a guess.
    same_round = any(
        call.name == "create_appointment" and call.result is booked for call in desk.dialogue.steps[-1].calls
    )
    if booked and (not number or (same_round and not _is_named_in(desk, number))):
        if "error" in booked:
            raise ToolError("Its appointment was not booked. Mend that first.")
        number = booked["appointment_id"]
    link = scene.replied_to
    item = (
        numbered(scene, number)
        if number
        else items.by_id(scene.tx, scene.chat, (link and link.item_id) or scene.chat.focus_id or 0)
    )
    if not item or item.cancelled or item.kind != "appointment":
        raise ToolError(
            "minutes_before needs an appointment.", "Call create_appointment first, or give its id, or use when."
        )
    grounding.check_item(desk, item)
    return item


def _live_appointment(desk: Desk, number: int | None) -> Item | None:
    item = items.by_number(desk.scene.tx, desk.scene.chat, min(abs(number or 0), 2**31))
    return item if item and not item.cancelled and item.kind == "appointment" else None


def _is_named_in(desk: Desk, number: int) -> bool:
    item = _live_appointment(desk, number)
    return bool(item and (desk.evidence.numbers(number) or desk.evidence.names_item(item)))
