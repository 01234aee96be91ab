"""What the grammar makes of a request. Small models search for what is new, and give up after one error."""

from bot.assistant.tools import conditions
from bot.assistant.tools.evidence import Evidence, spelt_out
from bot.assistant.transcript import Wish, printed
from scheduler import phrases


def next_step(evidence: Evidence) -> str | None:
    """None where the words leave it open."""
    dialogue = evidence.dialogue
    if dialogue.open_orders:
        return calling(dialogue.open_orders)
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


def calling(wishes: list[Wish]) -> str | None:
    return "If that is what they want, call " + "\n".join(wish.call for wish in wishes) if wishes else None


def completing(evidence: Evidence) -> str | None:
    """The whole call, once they have said when."""
    attempt, meant = evidence.first_attempt, evidence.sole_moment
    if not (attempt and meant and evidence.seems_new) or meant.rules or meant.zone:
        return None
    title, when = ("title", "date") if attempt.tool == "create_appointment" else ("message", "when")
    call = printed(attempt.tool, **{title: attempt.title, when: spelt_out([meant])})
    return f"If that is what they want, call {call}"


def is_new_without_time(evidence: Evidence) -> bool:
    needs_none = evidence.speaks_of_a_setting or phrases.weather_demand(evidence.dialogue.said)
    return evidence.seems_new and not (evidence.times or needs_none)


def is_move_without_time(evidence: Evidence) -> bool:
    """As "move the dentist" is."""
    said = evidence.dialogue.said
    is_move = phrases.speaks_of("moving", said) and not phrases.asks_for_information(said)
    return is_move and len(evidence.named_items) == 1 and not (evidence.times or phrases.shifts(said))
