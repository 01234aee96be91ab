"""What a writing tool works with. The chat comes from here, never from an argument."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from zoneinfo import ZoneInfo

from bot.assistant.tools.evidence import Evidence
from bot.assistant.transcript import Dialogue
from bot.chat.features.zones import zone_called
from bot.chat.messages import short
from bot.chat.scene import Scene
from scheduler import phrases
from scheduler.phrases import Reading
from storage import items
from storage.tables import Item


class ToolError(Exception):
    """Goes back to the model as it is, so it says how to do better."""

    def __init__(self, why: str, instead: str | None = None) -> None:
        super().__init__(f"{why} {instead}" if instead else why)
        self.instead = instead


class NotAskedFor(ToolError):
    """The person does not miss this write, so the card does not name it as failed."""


def dialogue_of(scene: Scene) -> Dialogue:
    return Dialogue.model_validate(scene.turn.progress["dialogue"])


def keep(scene: Scene, dialogue: Dialogue) -> None:
    scene.save(dialogue=dialogue.model_dump(exclude_defaults=True))


def numbered(scene: Scene, number: int) -> Item:
    item = items.by_number(scene.tx, scene.chat, number) if abs(number) < 2**31 else None
    if not item or item.cancelled:
        raise ToolError(f"There is no item {number}. find_items gives the ids.")
    return item


@dataclass(frozen=True)
class Desk:
    scene: Scene
    dialogue: Dialogue

    @cached_property
    def evidence(self) -> Evidence:
        return Evidence(self.scene, self.dialogue)

    def leave_out(self, invented: str) -> None:
        note = self.scene.say("ℹ️ You did not name “{words}”, so I left it out.", words=short(invented, 60))
        self.scene.extras.notes.append(note)
        self.dialogue.was_trimmed = True

    def read(self, day: str | None, time: str | None, repeat: str | None, zone: str | None = None) -> Reading:
        """`repeat` may be an RRULE, which is checked when the schedule is made."""
        scene, named = self.scene, zone and zone_called(zone)
        if zone and not named:
            raise ToolError("timezone must be an IANA name such as Europe/Berlin, or null.")
        written = scene.written.astimezone(ZoneInfo(named)) if named else scene.written
        is_rule = bool(repeat and re.search("FREQ=", repeat, re.IGNORECASE))
        reading = phrases.read_parts(day, time, None if is_rule else repeat, written, scene.say.locale)
        if repeat and is_rule:
            elapsed = bool(re.search("FREQ=(HOUR|MINUTE)LY", repeat, re.IGNORECASE)) and ";BY" not in repeat.upper()
            reading = replace(reading, rules=(repeat,), elapsed=elapsed, other=None, doubt=None)
        if named and named != scene.chat.zone and not reading.zone:
            reading = replace(reading, zone=named, other=reading.other and replace(reading.other, zone=named))
        return scene.zoned(reading)
