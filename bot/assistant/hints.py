"""What the grammar makes of a request. Small models search for what is new, and give up after one error."""

from bot.assistant.tools.evidence import Evidence
from scheduler import phrases


def next_step(evidence: Evidence) -> str | None:
    """None where the words leave it open."""
    dialogue = evidence.dialogue
    if not (dialogue.wants_write and evidence.scene.chat.zone):
        return None
    if phrases.weather_demand(dialogue.said):
        return None if dialogue.results_of("get_weather") else "Call get_weather first."
    if is_new_without_time(evidence):
        return "If it is a new entry, ask when it is."
    if not (_seems_new(evidence) and any(one.has_time for one in evidence.times)):
        return None
    if leads := sorted(evidence.reminder_leads):
        return f"If it is new, call create_appointment, and then set_reminder with minutes_before {leads[0]}."
    return None if evidence.speaks_of_reminding else "If it is new, call create_appointment; it needs no search."


def is_new_without_time(evidence: Evidence) -> bool:
    needs_none = evidence.speaks_of_a_setting or phrases.weather_demand(evidence.dialogue.said)
    return _seems_new(evidence) and not (evidence.times or needs_none)


def _seems_new(evidence: Evidence) -> bool:
    is_request = evidence.dialogue.wants_write and evidence.scene.chat.zone
    return bool(is_request) and not (evidence.scene.replied_to or evidence.alters_or_corrects or evidence.named_items)
