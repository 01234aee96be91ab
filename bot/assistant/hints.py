"""What the grammar makes of a request. Small models search for what is new, and give up after one error."""

from bot.assistant.tools.evidence import Evidence
from bot.assistant.tools.grounding import NEXT_ITEMS
from scheduler import overview, phrases

ASK_WHEN = "If it is a new entry, ask when it is."


def next_step(evidence: Evidence) -> str | None:
    """None where the words leave it open."""
    dialogue = evidence.dialogue
    if not (dialogue.wants_write and evidence.scene.chat.zone):
        return None
    if phrases.weather_demand(dialogue.said):
        return None if dialogue.results_of("get_weather") else "Call get_weather first."
    if not _seems_new(evidence):
        return None
    if not evidence.times:
        return None if evidence.speaks_of_a_setting else ASK_WHEN
    if not any(one.has_time for one in evidence.times):
        return None
    if leads := sorted(evidence.reminder_leads):
        return f"If it is new, call create_appointment, and then set_reminder with minutes_before {leads[0]}."
    return None if evidence.speaks_of_reminding else "If it is new, call create_appointment; it needs no search."


def _seems_new(evidence: Evidence) -> bool:
    scene = evidence.scene
    in_view = overview.upcoming(scene.tx, scene.chat, scene.now, NEXT_ITEMS)
    return not (
        scene.replied_to or evidence.alters_or_corrects or any(evidence.names(entry.item.title) for entry in in_view)
    )
