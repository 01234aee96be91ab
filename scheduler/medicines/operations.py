"""Adding a medicine, and every change to its plan. Each change ends in `revise`, which requires the person's tap."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from uuid import uuid4
from zoneinfo import ZoneInfo

from scheduler.agenda import limits, preferences, readings, series, texts
from scheduler.agenda.limits import Refused
from scheduler.agenda.next_due import TICK, occurrence_at, schedule_of
from scheduler.agenda.writes import GRACE, Agenda
from scheduler.medicines import editing, queries, timeline, waiting
from scheduler.medicines.changes import present_of
from scheduler.medicines.editing import Present
from scheduler.medicines.phrases.dosages import read_title
from scheduler.medicines.plan import Medicine, Pause, Period, Plan, Slot, medicine_of, plan_of
from scheduler.medicines.prescription import SECOND, Prescription, without_end
from scheduler.medicines.revisions import Particulars, Revision, put, put_particulars, revise
from scheduler.phrases import Reading
from scheduler.time.recurrence import instant, own_zone, wall_time
from scheduler.time.schedule import Schedule
from storage import doses
from storage.enums import ItemKind
from storage.tables import Item

LONGEST_REASON = 200


def add_medicine(agenda: Agenda, given: Prescription) -> Item:
    _check_room(agenda)
    plan = Plan(name=texts.required(given.name), periods=tuple(_periods(agenda, given, agenda.author.at - GRACE)))
    item = agenda.blank_item(ItemKind.MEDICINE, f"{uuid4()}@terminbot")
    with agenda.writing(item, catch_up=True):
        agenda.add_reminder(item, 0)
        put(agenda, item, Medicine(plan=plan))
        put_particulars(agenda, item, given.particulars)
    agenda.tx.flush()
    return item


def replace_plan(agenda: Agenda, item: Item, given: Prescription, is_confirmed: bool = False) -> None:
    """Begin the prescription on its first day, or now. The old plan goes on until then. Record and stock stay."""
    plan, present = plan_of(item), _present(agenda, item)
    periods = _periods(agenda, given, present.now)
    if given.when and not given.when.first_day:
        periods = [editing.in_the_rhythm_of(plan, period, given.when.relative) for period in periods]
    new = editing.continued(plan, periods, present).model_copy(update={"name": texts.required(given.name)})
    last = doses.last_taken(agenda.tx, item)
    if given.when and given.when.relative and last and last.done_at and new.period_at(present.now) == periods[0]:
        new = waiting.counted_from(new, last.done_at, last.starts_at, present.now)
    revise(agenda, [Revision.of(agenda, item, new, particulars=given.particulars)], is_confirmed)


def add_to_plan(agenda: Agenda, item: Item, given: Prescription) -> None:
    """Add the prescription's doses to those that the medicine has."""
    present = _present(agenda, item)
    plan = editing.combined(plan_of(item), _periods(agenda, given, present.now), present)
    revise(agenda, [Revision.of(agenda, item, plan, particulars=given.particulars)])


def can_add_to_plan(agenda: Agenda, item: Item, given: Prescription) -> bool:
    present = _present(agenda, item)
    with suppress(Refused):
        return bool(editing.combined(plan_of(item), _periods(agenda, given, present.now), present))
    return False


def merge(agenda: Agenda, item: Item, other: Item) -> None:
    """Make two medicines one from now on. The first keeps its stock, or takes the other's if it has none."""
    if other not in queries.namesakes(agenda.tx, agenda.chat, plan_of(item).name, agenda.now) or other is item:
        raise Refused("gone")
    plan = editing.combined(plan_of(item), plan_of(other).periods, _present(agenda, item))
    if _coming_pauses(item, agenda.now) != _coming_pauses(other, agenda.now):
        raise Refused("pauses_differ")
    particulars = Particulars(
        instructions="; ".join(dict.fromkeys(filter(None, [item.notes, other.notes]))),
        purpose=medicine_of(item).purpose or medicine_of(other).purpose,
        count=None if medicine_of(item).stock else queries.left_of(agenda.tx, other, agenda.now),
        insists=bool(other.reminders[0].insist_minutes),
    )
    merged = Revision.of(agenda, item, plan, particulars=particulars)
    revise(agenda, [merged, Revision.of(agenda, other, plan_of(other), cancels=True)])


def rename(agenda: Agenda, item: Item, title: str) -> None:
    """Give the medicine another name. If the words also hold a strength or an amount, those change from now on."""
    plan, present = plan_of(item), _present(agenda, item)
    name, dosage = read_title(texts.required(title))
    if dosage and dosage.title(name or plan.name) != item.title:
        current = [each for period in plan.periods_from(present.now) for each in period.dosages]
        if all(each == current[0] for each in current):
            plan = editing.rewritten(plan, lambda period: period.with_dosage(dosage), present)
        elif dosage.amount or any(each.strength != dosage.strength for each in current):
            raise Refused("needs_whole_line")
    _revise(agenda, item, plan.model_copy(update={"name": name or plan.name}))


def set_purpose(agenda: Agenda, item: Item, purpose: str) -> None:
    with agenda.writing(item):
        item.medicine = medicine_of(item).model_copy(update={"purpose": texts.optional(purpose) or ""}).stored()


def retime(agenda: Agenda, item: Item, reading: Reading) -> None:
    """Give all coming doses a new time or a new repeat. The amounts and the end of a course stay."""
    plan, present = plan_of(item), _present(agenda, item)
    coming = next(timeline.doses_after(plan, present.now), None)

    def retimed(period: Period) -> Period:
        if period.as_needed or not coming:
            raise Refused("needs_whole_line")
        if reading.rules:
            return _with_new_repeat(agenda, period, reading, coming.at)
        if len({slot.schedule.start.time() for slot in period.slots}) > 1:
            raise Refused("needs_whole_line")
        slots = [
            Slot(schedule=_moved(agenda, period, s.schedule, reading, coming.at), dosage=s.dosage) for s in period.slots
        ]
        return period.model_copy(update={"slots": tuple(slots), "doses_from": None})

    _revise(agenda, item, editing.rewritten(plan, retimed, present))


def move_dose(agenda: Agenda, item: Item, due: datetime, to: datetime) -> None:
    """Move one coming dose to another moment."""
    plan = plan_of(item)
    agenda.check_ahead(to)
    if not (period := plan.period_at(due)) or due <= agenda.now:
        raise Refused("no_such_occurrence")
    if plan.period_at(to) is not period or to <= agenda.now or occurrence_at(schedule_of(item), agenda.zone, to):
        raise Refused("cannot_move_dose")
    zone, slots = ZoneInfo(period.zone), []
    for slot in period.slots:
        if found := occurrence_at(slot.schedule, zone, due):
            slot = slot.model_copy(update={"schedule": series.moving(slot.schedule, zone, found, to, None)})
        slots.append(slot)
    moved = period.model_copy(update={"slots": tuple(slots)})
    periods = tuple(moved if each is period else each for each in plan.periods)
    _revise(agenda, item, plan.model_copy(update={"periods": periods}))


def leave_out(agenda: Agenda, item: Item, moments: Sequence[datetime]) -> None:
    """Leave out coming doses that follow each other. The record shows that as a pause."""
    if not (coming := [moment for moment in moments if moment > agenda.now]):
        raise Refused("no_such_occurrence")
    _revise(agenda, item, editing.paused(plan_of(item), Pause(since=coming[0], until=coming[-1] + SECOND)))


def pause(agenda: Agenda, medicines: Sequence[Item], since: datetime, until: datetime | None, reason: str = "") -> None:
    """Pause these medicines. The pause may have begun already; its unanswered doses then no longer count as missed."""
    if len(reason) > LONGEST_REASON:
        raise Refused("reason_too_long", most=LONGEST_REASON)
    if until and until <= since:
        raise Refused("no_such_occurrence")
    if until and until > agenda.author.at:
        agenda.check_ahead(until)
    wanted = Pause(since=since, until=until, reason=texts.clean(reason))
    revise(agenda, [Revision.of(agenda, item, editing.paused(plan_of(item), wanted)) for item in medicines])


def resume(agenda: Agenda, medicines: Sequence[Item], at: datetime | None = None) -> None:
    """End the running pause of these medicines now or at a later moment, and drop the pauses after that."""
    if at:
        agenda.check_ahead(at)
    moment = max(at or agenda.now, agenda.now + TICK)
    revise(agenda, [Revision.of(agenda, item, editing.resumed(plan_of(item), moment)) for item in medicines])


def end(agenda: Agenda, item: Item, after: datetime) -> None:
    _revise(agenda, item, editing.ended(plan_of(item), max(after, agenda.now) + TICK))


def cancel(agenda: Agenda, item: Item, is_confirmed: bool) -> None:
    revise(agenda, [Revision.of(agenda, item, plan_of(item), cancels=True)], is_confirmed)


def moved_to_local_time(agenda: Agenda) -> list[Revision]:
    """Return the revisions that would put the medicines' times of day on the chat's present clock."""
    return _for_all(agenda, lambda plan, present: editing.in_zone(plan, agenda.zone, present))


def moved_to_day_parts(agenda: Agenda) -> list[Revision]:
    """Return the revisions that would give the parts of the day the times that the chat has set for them."""
    times = preferences.day_parts(agenda.chat)
    return _for_all(agenda, lambda plan, present: editing.at_day_parts(plan, times, present))


def adopt(agenda: Agenda, item: Item) -> None:
    """Turn a repeating reminder into a medicine with the same times. What it has fired so far becomes its record."""
    if not queries.can_be_adopted(item):
        raise Refused("gone")
    _check_room(agenda)
    schedule, (name, dosage) = schedule_of(item), read_title(item.title)
    zone = own_zone(schedule, agenda.zone)
    pauses = [Pause(since=instant(each.since, zone), until=instant(each.until, zone)) for each in schedule.pauses]
    endless, until = without_end(schedule.model_copy(update={"pauses": ()}), agenda.zone)
    slot = Slot(schedule=endless, dosage=dosage) if name and dosage else Slot(schedule=endless)
    period = Period(since=min(item.starts_at, agenda.now), until=until, zone=agenda.zone.key, slots=(slot,))
    with agenda.writing(item):
        item.kind = ItemKind.MEDICINE
        put(agenda, item, Medicine(plan=Plan(name=name or item.title, periods=(period,), pauses=tuple(pauses))))


def _revise(agenda: Agenda, item: Item, plan: Plan) -> None:
    revise(agenda, [Revision.of(agenda, item, plan)])


def _present(agenda: Agenda, item: Item) -> Present:
    return present_of(agenda.tx, item, agenda.now)


def _periods(agenda: Agenda, given: Prescription, now: datetime) -> list[Period]:
    if given.when:
        agenda.check(readings.for_reminder(given.when, agenda.zone))
    return given.periods(agenda.zone, now)


def _check_room(agenda: Agenda) -> None:
    if len(queries.current(agenda.tx, agenda.chat, agenda.now)) >= limits.MAX_MEDICINES:
        raise Refused("too_many_medicines")


def _coming_pauses(item: Item, now: datetime) -> list[tuple[datetime, datetime | None]]:
    return [(max(each.since, now), each.until) for each in plan_of(item).pauses if each.lasts_beyond(now)]


def _for_all(agenda: Agenda, change: Callable[[Plan, Present], Plan]) -> list[Revision]:
    known = queries.current(agenda.tx, agenda.chat, agenda.now)
    plans = {item: change(plan_of(item), _present(agenda, item)) for item in known}
    return [Revision.of(agenda, item, plan) for item, plan in plans.items() if plan != plan_of(item)]


def _with_new_repeat(agenda: Agenda, period: Period, reading: Reading, coming: datetime) -> Period:
    if len(period.dosages) > 1:
        raise Refused("needs_whole_line")
    timed = replace(reading, start=readings.target(reading, agenda.zone, coming), has_time=True)
    agenda.check(schedule := readings.for_reminder(timed, agenda.zone))
    schedule, own_end = without_end(schedule, agenda.zone)
    return Period(
        since=period.since,
        until=min(filter(None, [period.until, own_end]), default=None),
        zone=agenda.zone.key,
        slots=(Slot(schedule=schedule, dosage=period.dosages[0]),),
        limits=period.limits,
    )


def _moved(agenda: Agenda, period: Period, schedule: Schedule, reading: Reading, coming: datetime) -> Schedule:
    """The reading is on the chat's clock, which need not be the period's."""
    zone = own_zone(schedule, ZoneInfo(period.zone))
    moment = readings.target(reading, agenda.zone, coming)
    if reading.has_day or not schedule.rules:
        agenda.check_ahead(moment)
    if not schedule.rules:
        return schedule.model_copy(update={"start": wall_time(moment, zone)})
    if reading.has_time and series.names_times(schedule):
        raise Refused("needs_whole_rule")
    local = wall_time(moment, zone)
    keeps_days = not (reading.has_day or schedule.elapsed)
    return series.shifted(
        schedule, zone, datetime.combine(schedule.start, local.time()) if keeps_days else local, coming
    )
