"""Tools that change or cancel what is there."""

from datetime import timedelta
from typing import Literal

from pydantic import Field

from bot.assistant.schemas import Arguments
from bot.assistant.tools import grounding, times
from bot.assistant.tools.booking import in_range
from bot.assistant.tools.desk import Desk, NotAskedFor, ToolError, numbered
from bot.assistant.tools.results import describe_firing, stored
from bot.assistant.tools.toolbox import write
from bot.assistant.transcript import Json
from bot.chat.features import cancelling, changes, firings, preferences
from scheduler import overview, phrases, plans
from scheduler.arming import DAY, schedule_of
from storage import occurrences
from storage.tables import Item

CANCELLING = "cancel_appointment", "cancel_reminder"


class AppointmentChange(Arguments):
    appointment_id: int
    title: str | None = None
    date: str | None = None
    time: str | None = None
    location: str | None = None
    duration_minutes: int | None = None
    participants: list[str] | None = None
    timezone: str | None = None
    repeat: str | None = None


class AppointmentId(Arguments):
    appointment_id: int


class ReminderChange(Arguments):
    reminder_id: int
    message: str | None = None
    when: str | None = None
    repeat: str | None = None
    insist_minutes: int | None = Field(None, description="0 stops insisting")


class ReminderId(Arguments):
    reminder_id: int
    minutes_before: int | None = None


class SeriesChange(Arguments):
    id: int
    action: Literal["skip", "move", "pause", "resume", "end"]
    date: str | None = Field(None, description="which occurrence (null: the next); pause: until; end: last day")
    to: str | None = Field(None, description="move: the new day or time")


class Response(Arguments):
    id: int
    snooze_until: str | None = Field(None, description="null marks it done")


class Setting(Arguments):
    name: Literal["language", "timezone", "clock", "units", "home", "lead", "briefing", "quiet"]
    value: str


class Choice(Arguments):
    ids: list[int]


@write
def update_appointment(desk: Desk, change: AppointmentChange) -> Json:
    """Move, rename or relocate an appointment. null keeps a field. Its reminders follow."""
    agenda, item = desk.scene.agenda, grounding.to_change(desk, change.appointment_id)
    place = grounding.named_place(desk, change.location, item.location, change.title or item.title)
    people = grounding.new_people(desk, item, change.participants)
    agenda.describe(item, grounding.named_title(desk, change.title), place, people)
    _move(desk, item, change.date, change.time, change.repeat, change.timezone)
    minutes = grounding.named_length(desk, in_range("duration_minutes", change.duration_minutes))
    if minutes and not (schedule := schedule_of(item)).all_day:
        agenda.amend(item, schedule.model_copy(update={"minutes": minutes}))
    return _changed(desk, item)


@write
def cancel_appointment(desk: Desk, which: AppointmentId) -> Json:
    """Cancel an appointment, with all its repeats and reminders."""
    return _cancel(desk, grounding.to_change(desk, which.appointment_id))


@write
def update_reminder(desk: Desk, change: ReminderChange) -> Json:
    """Change a reminder for good. null keeps a field."""
    agenda, item = desk.scene.agenda, grounding.to_change(desk, change.reminder_id)
    if item.kind == "appointment" and (change.message or change.when or change.repeat):
        raise ToolError("That is an appointment. Use update_appointment, change_series or set_reminder.")
    agenda.describe(item, grounding.named_title(desk, change.message))
    _move(desk, item, change.when, None, change.repeat, None)
    if grounding.named_insisting(desk, change.insist_minutes) is not None:
        agenda.insist(item, in_range("insist_minutes", change.insist_minutes))
    return _changed(desk, item)


@write
def cancel_reminder(desk: Desk, which: ReminderId) -> Json:
    """Cancel a reminder. With an appointment's id: its reminders (or one, by minutes_before), and it stays."""
    item = grounding.to_change(desk, which.reminder_id)
    if item.kind != "appointment":
        return _cancel(desk, item)
    desk.scene.agenda.stop_reminding(item, which.minutes_before)
    return _changed(desk, item)


@write
def change_series(desk: Desk, change: SeriesChange) -> Json:
    """Skip or move one occurrence of something that repeats, or pause, resume or end it."""
    agenda, item = desk.scene.agenda, grounding.to_change(desk, change.id)
    which = desk.read(change.date, None, None) if change.date else None
    to = desk.read(change.to, None, None) if change.to else None
    match change.action:
        case "skip":
            plans.skip(agenda, item, which)
        case "move" if to and not schedule_of(item).rules:
            _move(desk, item, change.to, None, None, None)
        case "move" if to:
            times.check_names_any(desk, change.to)
            plans.move_one(agenda, item, which, to)
        case "pause" if to or which:
            plans.pause(agenda, item, to or which)
        case "resume":
            plans.pause(agenda, item, None)
        case "end":
            grounding.check_gets_no_new_hour(desk, item)
            plans.end(agenda, item, which)
        case _:
            raise ToolError("move needs to, and pause needs date. If the person did not say, ask.")
    return _changed(desk, item)


@write
def answer_reminder(desk: Desk, response: Response) -> Json:
    """Snooze a reminder that was just sent, or mark it done. Its series stays."""
    scene, item = desk.scene, grounding.to_change(desk, response.id)
    link = scene.replied_to
    if link and link.item_id == item.id and link.occurrence_id:
        firing = firings.firing_of(scene, link.occurrence_id)
    elif sent := occurrences.latest(scene.tx, scene.chat, scene.now - timedelta(days=30), 1, item.id):
        firing = sent[0]
    else:
        raise ToolError("That has not been sent yet. Use update_reminder or change_series.")
    if response.snooze_until:
        firings.snooze_by(scene, firing, desk.read(response.snooze_until, None, None))
    else:
        firings.done(scene, firing.id)
    return describe_firing(scene, firing)


@write
def change_setting(desk: Desk, setting: Setting) -> Json:
    """language: de, en. timezone: IANA name. clock: 12, 24. units: C, F.
    home: town. lead: default minutes_before, off. briefing: HH:MM, off. quiet: HH:MM-HH:MM, off."""
    grounding.check_setting(desk, setting.value)
    try:
        preferences.apply(desk.scene, setting.name, setting.value)
    except preferences.BadValue:
        raise ToolError("That is no value for this setting; see the tool's description.") from None
    return {"set": setting.name}


@write
def offer_choice(desk: Desk, choice: Choice) -> Json:
    """Show these items as buttons under your question."""
    if desk.dialogue.lacks_time or any(call.name == "create_appointment" for call in desk.dialogue.calls):
        raise NotAskedFor("There is no item to choose. Mend the call that failed, or ask in words.")
    desk.dialogue.choices = [numbered(desk.scene, number).id for number in choice.ids[:10]]
    return {"status": "The buttons will show. Now ask which one is meant."}


def _move(desk: Desk, item: Item, day: str | None, time: str | None, repeat: str | None, zone: str | None) -> None:
    scene, repeat = desk.scene, times.named_repeat(desk, repeat)
    day, time = (words and phrases.as_a_move(words).strip(" ,") for words in (day, time))
    zone = None if zone == schedule_of(item).zone else zone
    if not (day or time or repeat or zone):
        return
    grounding.check_is_what_they_ordered(desk, item, f"update_{item.kind}")
    now_at = overview.nearest(item, scene.agenda.zone, scene.incoming.at).start.astimezone(scene.agenda.zone)
    if shift := phrases.directed_shift(day or ""):  # from where the item is, and not from now
        day, time = f"{now_at + shift:%F}", time or (f"{now_at + shift:%H:%M}" if shift % DAY else None)
    if shift := phrases.directed_shift(time or ""):
        day, time = day or f"{now_at + shift:%F}", f"{now_at + shift:%H:%M}" if shift % DAY else None
    if not day and (repeat or not time):  # a new rule or zone starts from where the item is
        day = f"{now_at:%F}"
    reading = times.checked_time(desk, day, time, repeat, zone, had=now_at)
    if reading.zone and not reading.has_time and not schedule_of(item).all_day:
        reading = desk.read(day, f"{now_at:%T}", repeat, zone)
    grounding.check_is_no_skip(desk, item, reading)
    changes.move(scene, item, reading)


def _changed(desk: Desk, item: Item) -> Json:
    if not desk.scene.has_card:
        raise ToolError("That changes nothing. Pass the new values.")
    return stored(desk.scene, item)


def _cancel(desk: Desk, item: Item) -> Json:
    """Counted over the whole turn, with this round's calls that have yet to run."""
    grounding.check_may_cancel(desk, item)
    asked_for = {
        call.arguments for call in desk.dialogue.calls if call.name in CANCELLING and "error" not in (call.result or {})
    }
    if len(asked_for) > cancelling.CANCEL_WITHOUT_ASKING:
        desk.dialogue.to_cancel.append(item.id)
        return {"status": "Not cancelled yet: the bot asks the person to confirm, with buttons."}
    desk.scene.agenda.cancel(item)
    return {"cancelled": item.number}
