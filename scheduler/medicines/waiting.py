"""Medicines whose next dose counts from the last one. Such a medicine waits for an answer before it goes on."""

from datetime import datetime, timedelta

from scheduler.agenda import next_due
from scheduler.agenda.next_due import DAY
from scheduler.medicines.plan import Period, Plan, plan_of
from scheduler.medicines.timeline import next_after_last_dose, zone_of_slot
from scheduler.time.recurrence import instant, wall_time
from storage import doses
from storage.database import Tx
from storage.tables import Firing, Item

FIRST_REPEAT = timedelta(hours=1)


def awaited_dose(tx: Tx, item: Item, now: datetime, plan: Plan | None = None) -> Firing | None:
    """Return the unanswered dose that the next one will count from."""
    plan = plan or plan_of(item)
    period = plan.period_at(now)
    if not (period and period.counts_from_last_dose):
        return None
    latest = doses.latest_planned(tx, item, now)
    return latest if latest and is_awaited(plan, latest, now) else None


def is_awaited(plan: Plan, dose: Firing, now: datetime) -> bool:
    period = plan.period_at(now)
    if dose.done_at or not (period and period.counts_from_last_dose):
        return False
    return dose.starts_at == next_after_last_dose(plan, period)


def ask_again_at(dose: Firing, now: datetime) -> datetime | None:
    """Return when to ask about an awaited dose again: after an hour, then at its interval, and at least daily."""
    plan = plan_of(dose.reminder.item)
    period = plan.period_at(now)
    if not (period and is_awaited(plan, dose, now) and (wait := period.slots[0].schedule.after_done)):
        return None
    interval = timedelta(minutes=wait.minutes) or DAY
    at = now + min(interval, DAY if dose.insisted else FIRST_REPEAT)
    pause = plan.pause_at(at)
    return pause.until if pause else at


def counted_from(plan: Plan, moment: datetime, served: datetime, now: datetime) -> Plan:
    """Return the plan with its next dose counted from a moment. `served` is the dose that was just answered."""
    period = plan.period_at(now)
    if not (period and period.counts_from_last_dose):
        return plan
    following = max(_one_wait_after(period, moment), served + timedelta(minutes=1))
    plan = _with_next_dose(plan, period, following)
    # The next dose may belong to a change that is already planned.
    successor = plan.period_at(period.until) if period.until and following >= period.until else None
    if successor and successor.counts_from_last_dose:
        return _with_next_dose(plan, successor, _one_wait_after(successor, moment))
    return plan


def _one_wait_after(period: Period, moment: datetime) -> datetime:
    slot = period.slots[0]
    zone = zone_of_slot(period, slot)
    return max(instant((next_due.after_done(slot.schedule, zone, moment) or slot.schedule).start, zone), period.since)


def restarted_if_stalled(tx: Tx, item: Item, plan: Plan, now: datetime) -> Plan:
    """Return a plan in which a dose is either coming or awaited. Otherwise it would stay silent for good."""
    period = plan.period_at(now)
    if not (period and period.counts_from_last_dose) or awaited_dose(tx, item, now, plan):
        return plan
    due = next_after_last_dose(plan, period)
    if due >= now or (due >= period.since and due == item.reminders[0].next_start):
        return plan
    return _with_next_dose(plan, period, now)


def _with_next_dose(plan: Plan, period: Period, due: datetime) -> Plan:
    slot = period.slots[0]
    schedule = slot.schedule.model_copy(update={"start": wall_time(due, zone_of_slot(period, slot))})
    moved = period.model_copy(update={"slots": (slot.model_copy(update={"schedule": schedule}),)})
    return plan.model_copy(update={"periods": tuple(moved if each is period else each for each in plan.periods)})
