"""A message as its requests, each with the items that it points at."""

from dataclasses import dataclass, field
from datetime import datetime, time

from bot.assistant.tools.evidence import Evidence
from bot.assistant.tools.naming import names_item, without_title
from scheduler import overview, phrases
from scheduler.arming import DAY
from scheduler.phrases import Reading
from storage.tables import Item

MOST_CLAUSES = 12
MOST_A_DAY = 25
PART_OF_DAY_HOURS = 3


@dataclass
class Part:
    clauses: list[str] = field(default_factory=list)
    items: list[Item] = field(default_factory=list)  # none for something new

    @property
    def words(self) -> str:
        return " ".join(self.clauses)


def of(evidence: Evidence) -> list[Part]:
    """A clause that names another item or orders something new begins one; the others go with their neighbour."""
    if len(evidence.clauses) > MOST_CLAUSES:
        return []
    parts, has_subject = [Part()], False
    for clause in evidence.clauses:
        is_new = _orders_new(evidence, clause)
        items = [] if is_new else _items_in(evidence, clause)
        if has_subject and (is_new or (items and items != parts[-1].items)):
            parts.append(Part())
        parts[-1].clauses.append(clause)
        parts[-1].items = items or parts[-1].items
        has_subject = has_subject or is_new or bool(items)
    if not has_subject and evidence.item_at_hand:
        parts[0].items = [evidence.item_at_hand]
    return parts


def words_about(evidence: Evidence, item: Item) -> str:
    return " ".join(part.words for part in of(evidence) if item in part.items)


def times_in(evidence: Evidence, words: str) -> list[Reading]:
    """With the day of "Friday's lunch"."""
    return evidence.times_in(phrases.with_days_apart(words))


def is_bare(evidence: Evidence, clause: str, item: Item | None = None) -> bool:
    """Whether it holds nothing but an order, times, and the item's title."""
    rest = evidence.without_times(phrases.with_days_apart(clause))
    return phrases.is_bare(without_title(rest, item) if item else rest)


def start_told_by(evidence: Evidence, item: Item, reading: Reading | None) -> datetime | None:
    """Of the occurrence that the phrase describes, or without one, of the next. In the chat's zone."""
    zone = evidence.scene.agenda.zone
    since = datetime.combine(reading.start, time(), zone) if reading and reading.has_day else evidence.scene.now
    start = overview.nearest(item, zone, since).start.astimezone(zone)
    if not reading:
        return start
    if reading.relative or (reading.has_day and start.date() != since.date()):
        return None
    if reading.vague:
        return start if abs(start.hour - reading.start.hour) < PART_OF_DAY_HOURS else None
    return start if not reading.has_time or start.time() == reading.start.time() else None


def _orders_new(evidence: Evidence, clause: str) -> bool:
    if phrases.speaks_of("changing", clause) or phrases.speaks_of("dropping", clause) or phrases.calls_off(clause):
        return False
    is_reminder = phrases.speaks_of("trigger", clause) and not phrases.lead_times(clause)
    return (is_reminder or phrases.speaks_of("booking", clause)) and bool(evidence.times_in(clause))


def _items_in(evidence: Evidence, clause: str) -> list[Item]:
    """By title, or else by time alone: "cancel Thursday's appointment", but not "move it to Thursday"."""
    told = times_in(evidence, phrases.before_target(clause))
    if named := [item for item in evidence.upcoming if names_item(clause, item)]:
        there = [item for item in named if told and all(start_told_by(evidence, item, one) for one in told)]
        return there or named
    if not (phrases.speaks_of("an_entry", clause) and is_bare(evidence, clause)):
        return []
    if not (day := next((one for one in told if one.has_day and not one.rules), None)):
        return []
    scene = evidence.scene
    midnight = datetime.combine(day.start, time(), scene.agenda.zone)
    kind = "reminder" if phrases.speaks_of("reminding", clause) and not phrases.lead_times(clause) else "appointment"
    that_day = (entry.item for entry in overview.between(scene.tx, scene.chat, midnight, midnight + DAY, MOST_A_DAY))
    return [item for item in that_day if item.kind == kind and all(start_told_by(evidence, item, one) for one in told)]
