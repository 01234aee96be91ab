"""What is left of a medicine. It follows from the doses that were taken, so Undo and corrections mend it."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import count, islice

from scheduler.agenda import limits
from scheduler.agenda.dosage import dosage_of
from scheduler.agenda.limits import Refused
from scheduler.agenda.next_due import DAY, TICK, schedule_of, zone_of
from scheduler.agenda.writes import Agenda
from scheduler.time.recurrence import occurrences, own_zone, wall_time
from storage import doses
from storage.database import Tx
from storage.enums import FiringState
from storage.tables import Chat, Item

WARNING = timedelta(days=5)
HABIT = timedelta(days=14)  # what is taken as needed is expected to go on as in this span
MOST_FORESEEN = 400  # doses


@dataclass(frozen=True)
class Stock:
    left: float
    runs_out: datetime | None  # the first dose that it does not cover, if that is in sight
    is_low: bool


def stock_of(tx: Tx, chat: Chat, item: Item, now: datetime) -> Stock | None:
    """It is low if the warning would come too late with the next dose, as it would for a weekly one."""
    dosage = dosage_of(item)
    if dosage.supplied is None:
        return None
    left = rest = max(round(dosage.supplied - doses.used(tx, chat, item), 3), 0)
    coming = list(islice(_coming(tx, chat, item, now), MOST_FORESEEN))
    for at, units in coming:
        if (rest := round(rest - units, 3)) < 0:
            next_told = now if dosage.as_needed else next((start for start, _ in coming if start > now), now)
            return Stock(left, at, at <= next_told + WARNING)
    return Stock(left, None, dosage.as_needed and left < dosage.units)


def refill(agenda: Agenda, item: Item, added: float) -> None:
    used = doses.used(agenda.tx, agenda.chat, item)
    recount(agenda, item, max((dosage_of(item).supplied or 0) - used, 0) + added)


def recount(agenda: Agenda, item: Item, left: float) -> None:
    if not 0 <= left <= limits.MAX_STOCK:
        raise Refused("bad_stock")
    dosage = dosage_of(item).model_copy(update={"supplied": left + doses.used(agenda.tx, agenda.chat, item)})
    with agenda.writing(item):
        item.medicine = dosage.model_dump(mode="json", exclude_defaults=True)


def _coming(tx: Tx, chat: Chat, item: Item, now: datetime) -> Iterator[tuple[datetime, float]]:
    """When doses are expected, and what each takes."""
    dosage, schedule, zone = dosage_of(item), schedule_of(item), zone_of(chat)
    if dosage.as_needed:
        if taken := doses.taken_between(tx, chat, item, now - HABIT, now + TICK):
            pace = max(now - (taken[0].done_at or now), WARNING) / len(taken)
            yield from ((now + n * pace, dosage.units) for n in count(1))
    elif wait := schedule.after_done:
        pace = timedelta(days=30 * wait.months + wait.days, minutes=wait.minutes)
        for start in (max(item.starts_at, now) + n * pace for n in count()):
            if wait.until and wall_time(start, own_zone(schedule, zone)) > wait.until:
                return
            yield start, dosage.units
    else:
        near = [dose for dose in doses.between(tx, chat, now - DAY, now + DAY, item) if not dose.unplanned]
        latest = [dose for dose in near if dose.starts_at <= now][-1:]
        yield from ((now, d.units or 1) for d in latest if d.state in (FiringState.OPEN, FiringState.SNOOZED))
        answered = {dose.starts_at for dose in near}
        for found in occurrences(schedule, zone, now):
            if found.start not in answered:
                yield found.start, dosage.units_at(wall_time(found.start, own_zone(schedule, zone)))
