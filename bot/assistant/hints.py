"""What the grammar makes of a request. Small models search for what is new, and give up after one error."""

from bot.assistant.tools import conditions
from bot.assistant.tools.evidence import Evidence, spelt_out
from bot.assistant.transcript import printed
from scheduler import overview, phrases
from scheduler.arming import schedule_of
from storage import items
from storage.tables import Item


def next_step(evidence: Evidence) -> str | None:
    """None where the words leave it open."""
    dialogue = evidence.dialogue
    if not (dialogue.wants_write and evidence.scene.chat.zone):
        return None
    if conditions.lacks_forecast(dialogue):
        return conditions.LOOK_FIRST
    if phrases.weather_demand(dialogue.said):
        return conditions.go_ahead(dialogue) if conditions.is_met(evidence) else None
    if is_new_without_time(evidence):
        return "If it is a new entry, ask when it is."
    if not (evidence.seems_new and any(one.has_time for one in evidence.times)):
        return None
    if evidence.event_with_lead:  # told of both tools, a small model calls only the second
        return "If it is new, call create_appointment; the bot adds the reminder."
    if leads := sorted(evidence.reminder_leads):
        return f"If it is new, call create_appointment, and then set_reminder with minutes_before {leads[0]}."
    return None if evidence.speaks_of_reminding else "If it is new, call create_appointment; it needs no search."


def is_new_without_time(evidence: Evidence) -> bool:
    needs_none = evidence.speaks_of_a_setting or phrases.weather_demand(evidence.dialogue.said)
    return evidence.seems_new and not (evidence.times or needs_none)


def is_move_without_time(evidence: Evidence) -> bool:
    """As "move the dentist" is."""
    said = evidence.dialogue.said
    is_move = phrases.speaks_of("moving", said) and not phrases.asks_for_information(said)
    return is_move and len(evidence.named_items) == 1 and not (evidence.times or phrases.shifts(said))


def likely_change(evidence: Evidence) -> str | None:
    """The whole call, for a model that talks of changing an item and does not find the way."""
    said = evidence.dialogue.said
    if evidence.speaks_of_booking or evidence.open_request or phrases.weather_demand(said):
        return None
    if not (item := _item_at_hand(evidence)) or phrases.asks_for_information(said):
        return None
    call = _call_for(evidence, item)
    return call and f"If that is what they want, call {call}"


def _call_for(evidence: Evidence, item: Item) -> str | None:
    repeats, named = schedule_of(item).rules, evidence.times_now
    if phrases.speaks_of("dropping", evidence.dialogue.said):
        is_one_day = repeats and len(named) == 1 and named[0].has_day and not named[0].rules
        return printed("change_series", id=item.number, action="skip", date=spelt_out(named)) if is_one_day else None
    if item.kind == "appointment" and phrases.speaks_of("reminding", evidence.dialogue.said):
        if len(leads := evidence.reminder_leads) != 1:
            return None
        return printed("set_reminder", message=item.title, minutes_before=min(leads), appointment_id=item.number)
    if repeats or not (to := _new_time(evidence, item)):
        return None
    if item.kind == "appointment":
        return printed("update_appointment", appointment_id=item.number, date=to)
    return printed("update_reminder", reminder_id=item.number, when=to)


def _item_at_hand(evidence: Evidence) -> Item | None:
    scene, named = evidence.scene, evidence.named_items
    if named:
        return named[0] if len(named) == 1 else None
    item = items.by_id(scene.tx, scene.chat, scene.chat.focus_id or 0) if evidence.follows_a_write else None
    return None if item and item.cancelled else item


def _new_time(evidence: Evidence, item: Item) -> str | None:
    scene = evidence.scene
    if shift := phrases.directed_shift(evidence.dialogue.said):
        now_at = overview.nearest(item, scene.agenda.zone, scene.now).start.astimezone(scene.agenda.zone)
        return (now_at + shift).strftime("%F" if schedule_of(item).all_day else "%F %H:%M")
    named = evidence.times_now
    return spelt_out(named) if len(named) == 1 and not (named[0].rules or named[0].zone) else None
