"""Logging, skipping and putting off a dose. Every caller gets the same checks from here."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from scheduler.agenda import answers, next_due
from scheduler.agenda.limits import Refused
from scheduler.agenda.next_due import DAY, TICK
from scheduler.agenda.writes import GRACE, Agenda
from scheduler.medicines import news, objections, queries, revisions, waiting
from scheduler.medicines.objections import Concern, Objection, to_minute
from scheduler.medicines.plan import PIECE, Dosage, Limits, medicine_of, plan_of
from storage import doses
from storage.enums import FiringState
from storage.tables import Firing, Item

EARLY = timedelta(hours=2)  # this close to a dose's time, that one is meant even if an earlier one is unanswered
LOOK_BACK = 7 * DAY
DOSES_APART = timedelta(minutes=15)  # a snoozed dose comes at least this long before the next


class WhichDose(Refused):
    """A later dose has rung since, so an answer without a time may be meant for either."""

    def __init__(self, older: Firing, latest: Firing) -> None:
        super().__init__("which_dose", title=older.reminder.item.title, moment=older.starts_at)
        self.older, self.latest = older, latest


@dataclass(frozen=True)
class Intake:
    """What someone says of a dose that was taken."""

    at: datetime | None = None  # None: just now
    amount: Dosage | None = None  # None: as planned
    note: str = ""
    overrules: str | None = None  # the key of an objection that the person has seen


def as_planned(dose: Firing, amount: Dosage | None = None, note: str = "") -> Intake:
    """Return the intake of a dose that was taken when it was due, unless its time is on record already."""
    return Intake(None if dose.state == FiringState.DONE else dose.starts_at, amount, note)


def take(agenda: Agenda, dose: Firing, intake: Intake) -> Firing:
    """Mark this dose as taken. A second answer that says nothing new changes nothing, so a double tap counts once."""
    is_taken = dose.state == FiringState.DONE
    if is_taken and not (intake.at or intake.amount):
        return _noted(agenda, dose, intake.note)
    if not (intake.at or is_taken):
        _refuse_if_overtaken(agenda, dose)
    at = intake.at or (dose.done_at if is_taken else None) or agenda.author.at
    if intake.at or not is_taken:
        _check(agenda, dose.reminder.item, at, None if dose.unplanned else dose.starts_at, intake, corrected=dose)
    return _mark_taken(agenda, dose, at, intake)


def log(agenda: Agenda, item: Item, intake: Intake) -> Firing:
    """Log a dose of a medicine. It counts for the nearest planned dose, or else stands beside the plan."""
    at, reminder = intake.at or agenda.author.at, item.reminders[0]
    nearest, is_coming = _nearest(agenda, item, at)
    is_taken = bool(nearest and nearest.state == FiringState.DONE)
    planned_for = reminder.next_start if is_coming else nearest.starts_at if nearest and not is_taken else None
    _check(agenda, item, at, planned_for, intake, taken_already=nearest if is_taken else None)
    period = plan_of(item).period_at(agenda.now)
    if is_coming and period and period.counts_from_last_dose:  # it has no fixed time, so it was due when it was taken
        dose = _dose_at(agenda, item, at, is_planned=True)
    elif is_coming:
        dose = answers.ahead(agenda, reminder)
    else:
        dose = nearest if nearest and not is_taken else _dose_at(agenda, item, at, is_planned=False)
    return _mark_taken(agenda, dose, at, intake)


def skip(agenda: Agenda, dose: Firing, note: str = "", is_meant: bool = False) -> Firing:
    """Mark this dose as skipped. `is_meant` says that the person knows of any later dose."""
    if dose.state != FiringState.SKIPPED:
        if not (is_meant or dose.done_at):
            _refuse_if_overtaken(agenda, dose)
        answers.skip(agenda, dose)
        _count_next_dose_from(agenda, dose, dose.starts_at)
    return _noted(agenda, dose, note)


def skip_due(agenda: Agenda, item: Item, note: str = "", at: datetime | None = None) -> Firing:
    """Skip the medicine's planned dose that is nearest to a moment, unless that was taken.

    Without a moment, the words may be about a dose that was forgotten. So a dose that has rung is meant before a coming
    one, and one that is still hours away is never silenced.
    """
    now, coming = agenda.author.at, item.reminders[0].next_start
    nearest, is_coming = _nearest(agenda, item, at or now)
    if is_coming and coming and not at:
        latest = doses.latest_planned(agenda.tx, item, now)
        is_owed = latest and not latest.done_at and latest.starts_at > now - DAY
        if is_owed or coming > now + EARLY:
            nearest, is_coming = latest if is_owed else None, False
    dose = answers.ahead(agenda, item.reminders[0]) if is_coming else nearest
    if not dose or dose.state == FiringState.DONE:
        raise Refused("no_dose_due", title=item.title)
    return skip(agenda, dose, note, is_meant=True)


def snooze(agenda: Agenda, dose: Firing, until: datetime) -> None:
    if dose.state == FiringState.DONE:  # or it would be asked for, and taken, a second time
        raise Refused("done_already")
    following = dose.reminder.next_due
    if later_than(agenda, dose) or (following and until > following - DOSES_APART):
        raise Refused("next_dose")
    answers.snooze(agenda, dose, until)


def planned_within(agenda: Agenda, item: Item, since: datetime, until: datetime) -> Firing:
    """Return the one dose that words such as "yesterday" or "this morning" can mean."""
    if since > agenda.author.at:
        raise Refused("not_yet")
    found = doses.between(agenda.tx, agenda.chat, since, min(until, agenda.author.at + TICK), item)
    planned = [dose for dose in found if not dose.unplanned]
    if len(planned) != 1:
        raise Refused("needs_time", title=item.title)
    return planned[0]


def latest_of(agenda: Agenda, item: Item) -> Firing | None:
    """Return the dose that a remark on a medicine is about: the last one that rang or was taken."""
    found = doses.latest_planned(agenda.tx, item, agenda.now), doses.last_taken(agenda.tx, item)
    return max(filter(None, found), key=lambda dose: dose.done_at or dose.starts_at, default=None)


def later_than(agenda: Agenda, dose: Firing) -> Firing | None:
    return queries.later_than(agenda.tx, dose, agenda.author.at)


def _refuse_if_overtaken(agenda: Agenda, dose: Firing) -> None:
    if latest := later_than(agenda, dose):
        raise WhichDose(dose, latest)


def _nearest(agenda: Agenda, item: Item, at: datetime) -> tuple[Firing | None, bool]:
    """Return the nearest planned dose on record, and whether the one that is still to come is meant in its place."""

    def is_within_reach(start: datetime) -> bool:
        return start <= at + EARLY or _is_same_day(agenda, start, at)

    plan, coming = plan_of(item), item.reminders[0].next_start
    period = plan.period_at(at)
    found = doses.between(agenda.tx, agenda.chat, at - LOOK_BACK, at + DAY, item)
    if plan.pause_at(at) or not (period and period.slots):  # no dose of some days ago is meant then
        found = [dose for dose in found if _is_same_day(agenda, dose.starts_at, at)]
    planned = [dose for dose in found if not dose.unplanned and is_within_reach(dose.starts_at)]
    nearest = min(planned, key=lambda dose: abs(dose.starts_at - at), default=None)
    current = plan.period_at(agenda.now)
    if current and current.counts_from_last_dose:  # whenever it is taken, the next one counts from then
        if (last := doses.last_taken(agenda.tx, item)) and last.done_at and at < last.done_at - objections.SAME_DOSE:
            return None, False  # It is only added to the record, since the next one counts from a later dose.
        if awaited := waiting.awaited_dose(agenda.tx, item, agenda.now):
            return awaited, False
        taken_at = nearest.done_at if nearest and nearest.state == FiringState.DONE else None
        is_sooner = taken_at and coming and abs(at - taken_at) < coming - at
        return (nearest if is_sooner else None), bool(coming)
    if coming and is_within_reach(coming) and (not nearest or abs(coming - at) < abs(nearest.starts_at - at)):
        is_owed = nearest and not nearest.done_at and _is_same_day(agenda, nearest.starts_at, at)
        if not is_owed or coming <= at + EARLY:
            return None, True
    return nearest, False


def _check(
    agenda: Agenda,
    item: Item,
    at: datetime,
    planned_for: datetime | None,
    intake: Intake,
    corrected: Firing | None = None,
    taken_already: Firing | None = None,
) -> None:
    if at > agenda.author.at + GRACE:
        raise Refused("not_yet")
    objection = objections.objection_to(agenda.tx, item, at, planned_for, intake.amount, corrected)
    if not objection and taken_already:
        objection = Objection(item, Concern.TWICE, taken_already, Limits())
    if objection and objection.key != intake.overrules:
        raise objection


def _mark_taken(agenda: Agenda, dose: Firing, at: datetime, intake: Intake) -> Firing:
    answers.mark_done(agenda, dose, at)
    if intake.amount:
        own = _own_dosage(Dosage.model_validate(dose.dosage or {}), intake.amount)
        answers.amend(agenda, dose, own_dosage=own and own.model_dump(mode="json", exclude_defaults=True))
    _count_next_dose_from(agenda, dose, at)
    news.warn_of_low_stock(agenda.tx, agenda.chat, [dose.reminder.item], agenda.now)
    return _noted(agenda, dose, intake.note)


def _own_dosage(planned: Dosage, said: Dosage) -> Dosage | None:
    """Return what was taken, or None if that is what was planned. "Two" are two of the planned strength."""
    if not said.strength:
        is_measure = PIECE not in said.quantities and said.quantities.keys() <= planned.quantities.keys()
        said = said.model_copy(update={"strength": "" if is_measure and not planned.amount else planned.strength})
    elif not said.amount:  # of another strength, nobody knows how many tablets that was
        measures = {unit: quantity for unit, quantity in said.quantities.items() if unit != PIECE}
        said = said.model_copy(update={"quantities": measures})
    return None if said.quantities and said.quantities.items() <= planned.quantities.items() else said


def _count_next_dose_from(agenda: Agenda, dose: Firing, moment: datetime) -> None:
    """Move on a medicine that counts from the last dose. That is a write of its own, so Undo moves it back."""
    item = dose.reminder.item
    medicine = medicine_of(item)
    plan = waiting.counted_from(medicine.plan, moment, dose.starts_at, agenda.now)
    if plan == medicine.plan or item.cancelled or later_than(agenda, dose):
        return
    with agenda.writing(item, since=min(moment, agenda.author.at)):
        revisions.put(agenda, item, medicine.model_copy(update={"plan": plan}))


def _dose_at(agenda: Agenda, item: Item, at: datetime, is_planned: bool) -> Firing:
    """Add a dose that has not rung to the record."""
    at = to_minute(at)
    # A tick apart, since no two firings of a reminder share a moment.
    same_minute = doses.between(agenda.tx, agenda.chat, at, at + GRACE, item)
    moment = max([at, *(dose.scheduled_at for dose in same_minute)]) + TICK
    plan = plan_of(item)
    period = plan.period_near(agenda.author.at if agenda.author.at - at < GRACE else at)
    dosages = period.dosages if period else [Dosage()]
    # Of several amounts none is the usual one, so only what they share is recorded.
    usual = dosages[0] if len(dosages) == 1 else Dosage(quantities={})
    dose = next_due.firing_at(item.reminders[0], agenda.chat, moment, moment)
    dose.unplanned, dose.title = not is_planned, usual.title(plan.name)
    dose.dosage = usual.model_dump(mode="json", exclude_defaults=True)
    answers.add(agenda, dose)
    return dose


def _noted(agenda: Agenda, dose: Firing, note: str) -> Firing:
    if note:
        answers.add_note(agenda, dose, note)
    return dose


def _is_same_day(agenda: Agenda, one: datetime, other: datetime) -> bool:
    return one.astimezone(agenda.zone).date() == other.astimezone(agenda.zone).date()
