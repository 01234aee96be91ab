"""What became of a chat's doses over some days, as plain values that outlive the transaction."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date, datetime, time
from enum import StrEnum, auto
from zoneinfo import ZoneInfo

from scheduler.agenda.next_due import DAY, zone_of
from storage import doses
from storage.database import Tx
from storage.enums import FiringState
from storage.tables import Chat, Firing, Item

USUAL_DAYS = 28


class Outcome(StrEnum):
    TAKEN = auto()
    SKIPPED = auto()
    UNANSWERED = auto()


@dataclass(frozen=True)
class Dose:
    """Its times are in the zone that the chat had then."""

    title: str
    at: datetime  # when it was planned, or else taken
    is_planned: bool
    outcome: Outcome
    taken_at: datetime | None
    said_by: str | None
    note: str | None


@dataclass(frozen=True)
class Course:
    """One medicine's doses, in order."""

    title: str
    doses: list[Dose]

    def count(self, outcome: Outcome | None = None, is_planned: bool = True) -> int:
        return sum(dose.is_planned == is_planned and outcome in (None, dose.outcome) for dose in self.doses)


@dataclass(frozen=True)
class Record:
    first_day: date
    last_day: date
    courses: list[Course]


def record_of(tx: Tx, chat: Chat, now: datetime, days: int, only: Item | None = None) -> Record:
    """Today and the days before it. A dose keeps the date that it had where it was due."""
    last_day = now.astimezone(zone_of(chat)).date()
    first_day = last_day - (days - 1) * DAY
    since = datetime.combine(first_day - DAY, time(), zone_of(chat))
    by_item: defaultdict[Item, list[Dose]] = defaultdict(list)
    for firing in doses.between(tx, chat, since, now + 31 * DAY, only):
        dose = _dose(firing)
        if dose.at.date() >= first_day:
            by_item[firing.reminder.item].append(dose)
            last_day = max(last_day, dose.at.date())  # one may have been taken ahead
    courses = [Course(item.title, by_item[item]) for item in sorted(by_item, key=lambda item: item.number)]
    return Record(first_day, last_day, courses)


def _dose(firing: Firing) -> Dose:
    outcomes = {FiringState.DONE: Outcome.TAKEN, FiringState.SKIPPED: Outcome.SKIPPED}
    zone, outcome = ZoneInfo(firing.zone), outcomes.get(firing.state, Outcome.UNANSWERED)
    taken_at = firing.done_at.astimezone(zone) if firing.done_at and outcome == Outcome.TAKEN else None
    at = (taken_at if firing.unplanned else None) or firing.starts_at.astimezone(zone)
    return Dose(firing.title, at, not firing.unplanned, outcome, taken_at, firing.done_by, firing.note)
