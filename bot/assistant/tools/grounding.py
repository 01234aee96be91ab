"""Small models invent times and places. This holds what they pass against what the person wrote."""

import json
from datetime import time

from rapidfuzz import fuzz, utils

from bot.assistant.tools import toolbox
from bot.assistant.tools.desk import Desk, ToolError
from bot.assistant.transcript import Dialogue
from bot.chat.messages import short
from scheduler import phrases
from scheduler.phrases import Reading
from storage import conversation

RECENT_TURNS = 3
SAME_PLACE = 80


def check_time(desk: Desk, reading: Reading, had: time | None = None) -> None:
    """An hour for a day that was named without one goes back; any other unnamed time is pointed out."""
    scene, at = desk.scene, reading.start.time()
    if not reading.has_time or at == had or _was_offered(desk, f"{at:%H:%M}"):
        return
    now, *before = (phrases.mentions(text, scene.written, scene.say.locale) for text in _own_words(desk))
    named = [
        option for found in (now, *before) for one in found for option in (one, one.other) if option and option.has_time
    ]
    if any(at in (one.start.time(), one.end and one.end.time()) for one in named) or (
        reading.rules and any(one.rules for one in named)
    ):
        return
    if now and not any(one.has_time for one in now):
        raise ToolError("The person named a day but no time. Ask for the time, or leave it out for the whole day.")
    if scene.chat.zone:
        scene.extras.notes.append(
            scene.say("ℹ️ You did not name the time {time}; please check it.", time=scene.say.clock(reading.start))
        )


def check_place(desk: Desk, place: str | None) -> None:
    scene = desk.scene
    known = utils.default_process(" ".join([*_own_words(desk), scene.chat.home or ""]))
    if place and fuzz.partial_ratio(utils.default_process(place), known) < SAME_PLACE:
        scene.extras.notes.append(
            scene.say("ℹ️ You did not name the place “{place}”; please check it.", place=short(place, 60))
        )


def _own_words(desk: Desk) -> list[str]:
    """This message, and those that led up to it."""
    words = [desk.dialogue.said]
    for exchange in conversation.recall(desk.scene.tx, desk.scene.chat)[: -RECENT_TURNS - 1 : -1]:
        if not (earlier := Dialogue.model_validate(exchange.data)).unfinished:
            break
        words.append(earlier.said)
    return words


def _was_offered(desk: Desk, clock: str) -> bool:
    """By a lookup of this turn: as a time that it shows, or within a free span."""
    results = [call.result or {} for call in desk.dialogue.calls if call.name in toolbox.LOOKUPS]
    spans = [span for result in results for span in result.get("free", [])]
    return clock in json.dumps(results) or any(span["from"] <= clock < span["until"] for span in spans)
