"""What a turn's calls came to, and which of the model's words that bears out."""

import json
from contextlib import suppress

from bot.assistant.tools import toolbox
from bot.assistant.tools.evidence import Evidence
from bot.assistant.transcript import Call, Dialogue
from bot.chat.messages import short
from bot.chat.scene import Scene
from scheduler import phrases
from scheduler.phrases import Reading
from scheduler.readings import MINUTE


def has_written(scene: Scene) -> bool:
    return scene.has_card or bool(scene.turn.progress.get("confirmed"))


def has_tried(dialogue: Dialogue) -> bool:
    return any(call.name in toolbox.WRITES for call in dialogue.calls)


def was_to_write(dialogue: Dialogue) -> bool:
    """A model whose write was held back may think it done."""
    took_it_so = has_tried(dialogue) and not dialogue.said.rstrip().endswith("?")
    return dialogue.wants_write or took_it_so or bool(stayed_failed(dialogue))


def true_part(dialogue: Dialogue, reply: str) -> str:
    """Of a reply that the rows do not bear out. No list of words knows every request, so a deed needs none."""
    if was_to_write(dialogue):
        return phrases.without_claims(reply)
    return reply if phrases.asks_for_information(dialogue.said) else phrases.without_deeds(reply)


def without_echoes(dialogue: Dialogue, reply: str) -> str:
    """Less what the bot told the model and not the person: its own terms, or a status word for word."""
    if len(dialogue.steps) < 2:
        return reply
    told = [str((call.result or {}).get("status", "")) for call in dialogue.calls]
    told += [step.follow_up or "" for step in dialogue.steps]
    terms = [term for term in (*toolbox.WRITES, *toolbox.LOOKUPS, "the person ") if term not in dialogue.said.lower()]

    def is_echo(sentence: str) -> bool:
        return any(term in sentence.lower() for term in terms) or any(sentence.strip() in words for words in told)

    return phrases.without_sentences(reply, is_echo)


def fitting_the_card(evidence: Evidence, reply: str) -> str:
    """Less each claim with a time or a lead that no write has, and each sentence in the wrong language."""
    scene, own = evidence.scene, phrases.prose_languages(evidence.dialogue.said)
    stored = [result for result in evidence.dialogue.results_of(*toolbox.WRITES) if "at" in result]
    leads = {minutes for result in stored for minutes in result.get("minutes_before", ())} | evidence.reminder_leads
    leads.add(scene.chat.lead_minutes)
    of_series = evidence.dialogue.results_of("change_series")  # these show the next occurrence, not the changed one
    stamps = " ".join(f"{result['at']} {result.get('until', '')}" for result in stored if result not in of_series)

    def is_untrue(sentence: str) -> bool:
        if not stored or phrases.without_claims(sentence):
            return False
        named = [part for one in evidence.times_in(sentence) if not (one.relative or one.vague) for part in _parts(one)]
        has_other_lead = any(lead // MINUTE not in leads for lead in phrases.lead_times(sentence))
        return has_other_lead or any(all(option not in stamps for option in part) for part in named)

    def is_foreign(sentence: str) -> bool:
        languages = phrases.prose_languages(sentence)
        return bool(own and languages and not own & languages) and "?" not in sentence

    return phrases.without_sentences(reply, lambda sentence: is_untrue(sentence) or is_foreign(sentence))


def _parts(reading: Reading) -> list[set[str]]:
    """Its day and its hour, each in all its readings."""
    forms = ["%F"] * (reading.has_day and not reading.rules) + ["%H:%M"] * reading.has_time
    return [{one.start.strftime(form) for one in (reading, reading.other) if one} for form in forms]


def stayed_failed(dialogue: Dialogue) -> list[str]:
    """A failed write counts as mended by a later success of the same tool: for the same thing, or else any."""
    failed: list[tuple[int, Call]] = []
    for position, step in enumerate(dialogue.steps):
        for call in step.calls:
            if call.name in toolbox.LOOKUPS or call.held_back or call.result is None:
                continue
            same = [entry for entry in failed if _label(entry[1]) == _label(call)]
            alike = [entry for entry in failed if entry[0] < position and entry[1].name == call.name]
            if "error" in call.result:
                failed = [entry for entry in failed if entry not in same] + [(position, call)]
            else:
                mended = [entry for entry in same if entry[0] < position or entry[1].name == call.name] or alike[:1]
                failed = [entry for entry in failed if entry not in mended]
    return [_label(call) for _, call in failed if call.name in toolbox.WRITES]


def _label(call: Call) -> str:
    with suppress(ValueError, AttributeError):
        given = json.loads(call.arguments)
        number = given.get("appointment_id") or given.get("reminder_id") or given.get("id")
        words = given.get("title") or given.get("message") or given.get("name") or (number and f"#{number}")
        return f"{'🔔 ' * (call.name == 'set_reminder')}{short(str(words or call.name), 60)}"
    return call.name
