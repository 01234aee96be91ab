"""What speaks against logging a dose: the limits that the person has set, and the doses that are on record."""

from datetime import datetime, timedelta
from enum import StrEnum, auto

from scheduler.agenda.limits import Refused
from scheduler.agenda.next_due import DAY
from scheduler.medicines.plan import Dosage, Limits, plan_of
from storage import doses
from storage.database import Tx
from storage.tables import Firing, Item

SAME_DOSE = timedelta(hours=1)  # two doses this close may be one that was logged twice
CLOSE_SHARE = 3  # two planned doses are too close if they lie within a third of the time planned between them
LOOK_AROUND = 14 * DAY


class Concern(StrEnum):
    TWICE = auto()
    GAP = auto()
    DAILY_MAXIMUM = auto()


class Objection(Refused):
    """The dose was not logged. Only the person can overrule this."""

    def __init__(self, item: Item, concern: Concern, other: Firing | None, limits: Limits) -> None:
        """`other` is the nearest dose on record. It is None if this dose alone exceeds the daily maximum."""
        if other:
            super().__init__("logged_already", title=item.title, moment=other.done_at or other.starts_at)
        else:
            super().__init__("over_maximum", title=item.title)
        self.concern, self.other, self.limits = concern, other, limits

    @property
    def key(self) -> str:
        """What the person overrules. If another dose is logged before their tap, they are asked again."""
        return f"{self.concern} {self.other.id if self.other else 0}"


def objection_to(
    tx: Tx,
    item: Item,
    at: datetime,
    planned_for: datetime | None,
    amount: Dosage | None = None,
    corrected: Firing | None = None,
) -> Objection | None:
    """Judge a dose that is taken at `at`. `planned_for` is None for one that the plan does not ask for."""
    period = plan_of(item).period_near(at)
    limits = period.limits if period else Limits()
    reach = max(limits.gap, LOOK_AROUND if planned_for else DAY)
    found = doses.taken_between(tx, item, at - reach, at + reach)
    others = {dose: to_minute(dose.done_at) for dose in found if dose is not corrected and dose.done_at}
    at, usual = to_minute(at), period.dosages[0] if period else Dosage()
    is_alone = all(abs(moment - at) >= DAY for moment in others.values())
    if is_alone and limits.daily_maximum and _weight(limits, usual, amount) > limits.daily_maximum:
        return Objection(item, Concern.DAILY_MAXIMUM, None, limits)
    if not others:
        return None
    closest = min(others, key=lambda dose: abs(others[dose] - at))
    distance = abs(others[closest] - at)
    weighted = [(at, _weight(limits, usual, amount)), *((m, _weight_of(limits, dose)) for dose, m in others.items())]
    fullest = max(
        sum(weight for moment, weight in weighted if first <= moment < first + DAY)
        for first, _ in weighted
        if at - DAY < first <= at
    )
    if distance < limits.gap:
        return Objection(item, Concern.GAP, closest, limits)
    if limits.daily_maximum and fullest > limits.daily_maximum and distance < DAY:
        return Objection(item, Concern.DAILY_MAXIMUM, closest, limits)
    if planned_for:
        is_close = distance < abs(closest.starts_at - planned_for) / CLOSE_SHARE
        is_doubtful = is_close or (closest.unplanned and distance < SAME_DOSE)
    else:
        is_doubtful = distance < SAME_DOSE or not (period and period.as_needed)
    return Objection(item, Concern.TWICE, closest, limits) if is_doubtful else None


def allowed_from(tx: Tx, item: Item, now: datetime) -> datetime | None:
    """Return when the gap and the daily maximum that the person set are both over, if that is still to come."""
    period = plan_of(item).period_near(now)
    if not period or (limits := period.limits) == Limits():
        return None
    taken = doses.taken_between(tx, item, now - max(limits.gap, DAY), now + DAY)
    ends, total = [], 1.0
    for dose in reversed(taken):
        total += _weight_of(limits, dose)
        is_over = limits.daily_maximum and total > limits.daily_maximum
        ends.append(to_minute(dose.done_at or now) + max(limits.gap, DAY if is_over else timedelta()))
    return max((end for end in ends if end > now), default=None)


def to_minute(moment: datetime) -> datetime:
    """People see minutes, so a gap that "ends at 13:15" is over at 13:15:00."""
    return moment.replace(second=0, microsecond=0)


def _weight_of(limits: Limits, dose: Firing) -> float:
    own = Dosage.model_validate(dose.own_dosage) if dose.own_dosage else None
    return _weight(limits, Dosage.model_validate(dose.dosage or {}), own)


def _weight(limits: Limits, usual: Dosage, taken: Dosage | None) -> float:
    """Return how many usual doses a dose counts as."""
    if not (taken and limits.counts_amounts):
        return 1
    shared = [unit for unit, quantity in usual.quantities.items() if quantity and unit in taken.quantities]
    return max((taken.quantities[unit] / usual.quantities[unit] for unit in shared), default=1)
