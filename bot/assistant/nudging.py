"""A model that answers a request with words alone gets one more try, and is told what to do with it."""

import json

from bot.assistant import hints, outcome
from bot.assistant.tools import conditions
from bot.assistant.tools.evidence import Evidence
from bot.assistant.transcript import Call, Step
from scheduler import phrases


def followed_up(evidence: Evidence, step: Step) -> Step:
    """`step` has no calls."""
    if calls := _promised_leads(evidence, step.text):
        return Step(calls=calls, tokens=step.tokens)
    if not _shirks(evidence, step.text):
        return step
    if calls := conditions.taken_as_done(evidence, step.text):
        return Step(calls=calls, tokens=step.tokens)
    return step.model_copy(update={"follow_up": f"[Nothing is stored or changed yet. {_what_to_do(evidence)}]"})


def _promised_leads(evidence: Evidence, reply: str) -> list[Call]:
    """One more reminder, which they asked for and the model promises a second time, does no harm."""
    dialogue = evidence.dialogue
    if not (dialogue.steps and dialogue.steps[-1].follow_up) or phrases.without_claims(reply) == reply:
        return []
    leads = [wish for wish in dialogue.open_orders if wish.tool == "set_reminder"]
    return [Call(id=f"lead-{wish.number}", name=wish.tool, arguments=json.dumps(wish.arguments)) for wish in leads]


def _what_to_do(evidence: Evidence) -> str:
    dialogue = evidence.dialogue
    whole_call = hints.calling(dialogue.open_wishes) or hints.completing(evidence)
    if known := whole_call or dialogue.call_instead or hints.next_step(evidence):
        return known
    if dialogue.wants_write:
        return "Call the tool that does it now, or ask for what is missing."
    return "If they asked for that, call the tool now. If not, answer without claiming it."


def _shirks(evidence: Evidence, reply: str) -> bool:
    """With a claim, an excuse, or a needless question."""
    dialogue = evidence.dialogue
    if outcome.has_written(evidence.scene) or any(step.follow_up for step in dialogue.steps):
        return False
    if dialogue.to_cancel or dialogue.choices or ("?" in reply and hints.is_new_without_time(evidence)):
        return False
    if dialogue.open_orders:
        return True
    if not dialogue.wants_write:  # its claim shows that it saw a request
        return outcome.true_part(dialogue, reply) != reply and not (evidence.is_small_talk or "?" in dialogue.said)
    if phrases.without_claims(reply) != reply:
        return True
    if conditions.is_met(evidence):
        return "?" not in reply or evidence.names_a_moment
    if not dialogue.steps:
        return "?" not in reply or bool(evidence.open_request and evidence.seems_new and evidence.names_a_moment)
    if "?" not in reply and dialogue.open_wishes:
        return True
    if dialogue.call_instead and ("?" not in reply or evidence.names_a_moment):
        return True
    searched_in_vain = any("status" in result for result in dialogue.results_of("find_items"))
    return searched_in_vain and evidence.names_a_moment and not phrases.weather_demand(dialogue.said)
