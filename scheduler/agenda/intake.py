"""Which dose is meant when someone says that they took a medicine, and what speaks against logging it."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum, auto

from scheduler.agenda import answers, medicines, next_due
from scheduler.agenda.dosage import dosage_of
from scheduler.agenda.limits import Refused
from scheduler.agenda.next_due import DAY, TICK, schedule_of
from scheduler.agenda.writes import GRACE, Agenda
from storage import doses
from storage.enums import FiringState
from storage.tables import Firing, Item

EARLY = timedelta(hours=2)  # so close to a dose's time, it is that one even if an earlier one is unanswered
SAME_DOSE = timedelta(hours=1)  # two that no plan asks for may be one that was logged twice
LOOK_BACK = 7 * DAY


class Concern(StrEnum):
    TWICE = auto()
    GAP = auto()
    DAILY_MOST = auto()


@dataclass(frozen=True)
class Objection:
    concern: Concern
    other: Firing  # the dose that was taken closest to it


@dataclass(frozen=True)
class DoseSlot:
    """Where a dose goes: to a firing, to the one that is due next, or with neither, beside the plan."""

    item: Item
    firing: Firing | None = None
    is_ahead: bool = False
    taken_already: Firing | None = None  # the planned dose that is nearest


def slot_for(agenda: Agenda, item: Item, at: datetime) -> DoseSlot:
    """The planned dose that is nearest. One that is still to come counts only on its own day, or just before."""

    def is_within_reach(start: datetime) -> bool:
        return start <= at + EARLY or _is_same_day(agenda, start, at)

    found = doses.between(agenda.tx, agenda.chat, at - LOOK_BACK, at + DAY, item)
    planned = [dose for dose in found if not dose.unplanned and is_within_reach(dose.starts_at)]
    nearest = min(planned, key=lambda dose: abs(dose.starts_at - at), default=None)
    taken = nearest if nearest and nearest.state == FiringState.DONE else None
    coming = item.reminders[0].next_start
    if schedule_of(item).after_done:  # whenever it is taken, the next one counts from then
        if waiting := medicines.holding_up(agenda.tx, agenda.chat, item):
            return DoseSlot(item, waiting)
        is_sooner = taken and coming and abs(at - (taken.done_at or at)) < coming - at
        return DoseSlot(item, is_ahead=bool(coming), taken_already=taken if is_sooner else None)
    if coming and is_within_reach(coming) and (not nearest or abs(coming - at) < abs(nearest.starts_at - at)):
        is_owed = nearest and not nearest.done_at and _is_same_day(agenda, nearest.starts_at, at)
        if not is_owed or coming <= at + EARLY:
            return DoseSlot(item, is_ahead=True)
    return DoseSlot(item, None if taken else nearest, taken_already=taken)


def objection_to(agenda: Agenda, slot: DoseSlot, at: datetime) -> Objection | None:
    """Only by what the person has set, and by a dose that is on record already."""
    dosage = dosage_of(slot.item)
    reach = max(dosage.gap, DAY)
    found = doses.taken_between(agenda.tx, agenda.chat, slot.item, at - reach, at + reach)
    others = {dose: _minute(dose.done_at) for dose in found if dose is not slot.firing and dose.done_at}
    if others:
        at = _minute(at)
        closest = min(others, key=lambda dose: abs(others[dose] - at))
        distance, times = abs(others[closest] - at), sorted([at, *others.values()])
        fullest = max(sum(first <= other < first + DAY for other in times) for first in times if at - DAY < first <= at)
        if distance < dosage.gap:
            return Objection(Concern.GAP, closest)
        if dosage.daily_most and fullest > dosage.daily_most:
            return Objection(Concern.DAILY_MOST, closest)
        is_extra = not (slot.firing or slot.is_ahead or dosage.as_needed)
        if is_extra or (distance < SAME_DOSE and not (slot.firing and not closest.unplanned)):
            return Objection(Concern.TWICE, closest)
    return Objection(Concern.TWICE, slot.taken_already) if slot.taken_already else None


def take(agenda: Agenda, slot: DoseSlot, at: datetime) -> Firing:
    if at > agenda.author.at + GRACE:
        raise Refused("not_yet")
    dose = _firing(agenda, slot) or _beside_the_plan(agenda, slot.item, at)
    answers.mark_done(agenda, dose, at)
    return dose


def due_dose(agenda: Agenda, item: Item) -> Firing:
    """The nearest planned dose, to be skipped, unless it was taken."""
    if not (dose := _firing(agenda, slot_for(agenda, item, agenda.author.at))):
        raise Refused("no_dose_due", title=item.title)
    return dose


def allowed_from(now: datetime, item: Item, taken: list[datetime]) -> datetime | None:
    """When the gap and the daily most that the person set are both over, if that is still to come."""
    dosage, ends = dosage_of(item), []
    if taken and dosage.gap:
        ends.append(taken[-1] + dosage.gap)
    if dosage.daily_most and len(taken) >= dosage.daily_most:
        ends.append(taken[-dosage.daily_most] + DAY)
    return max((end for end in ends if end > now), default=None)


def _firing(agenda: Agenda, slot: DoseSlot) -> Firing | None:
    return answers.ahead(agenda, slot.item.reminders[0]) if slot.is_ahead else slot.firing


def _beside_the_plan(agenda: Agenda, item: Item, at: datetime) -> Firing:
    at = _minute(at)
    # A tick apart, since no two firings of a reminder share a moment.
    same_minute = doses.between(agenda.tx, agenda.chat, at, at + GRACE, item)
    moment = max([at, *(dose.scheduled_at for dose in same_minute)]) + TICK
    dose = next_due.firing_at(item.reminders[0], agenda.chat, moment, moment)
    dose.unplanned = True
    answers.add(agenda, dose)
    return dose


def _minute(moment: datetime) -> datetime:
    """People see minutes, so a gap that "ends at 13:15" is over at 13:15:00."""
    return moment.replace(second=0, microsecond=0)


def _is_same_day(agenda: Agenda, one: datetime, other: datetime) -> bool:
    return one.astimezone(agenda.zone).date() == other.astimezone(agenda.zone).date()
