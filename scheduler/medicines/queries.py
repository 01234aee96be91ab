"""Questions about a chat's medicines as they stand."""

from dataclasses import dataclass
from datetime import datetime, time, timedelta
from itertools import takewhile
from zoneinfo import ZoneInfo

from scheduler.agenda.next_due import DAY, TICK, schedule_of, still_stands, zone_of
from scheduler.medicines import objections, stock, waiting
from scheduler.medicines.plan import Medicine, Quantity, medicine_of, plan_of
from scheduler.medicines.stock import StockLevel
from scheduler.medicines.timeline import PlannedDose
from scheduler.time.recurrence import occurrences
from storage import doses
from storage.database import Tx
from storage.enums import FiringState, ItemKind
from storage.tables import Chat, Firing, Item

STILL_LISTED = timedelta(days=3)  # after its last dose, which may yet be answered


@dataclass(frozen=True)
class Standing:
    """One medicine as it stands now."""

    item: Item
    medicine: Medicine
    last_taken_at: datetime | None
    next_dose: PlannedDose | None
    awaited: Firing | None  # the unanswered dose that the next one will count from
    allowed_from: datetime | None
    stock: StockLevel | None


@dataclass(frozen=True)
class Day:
    recorded: list[Firing]  # what has rung or was logged, and is owed or answered
    coming: list[PlannedDose]


def current(tx: Tx, chat: Chat, now: datetime) -> list[Item]:
    """Return all medicines but the courses that are over."""
    return [item for item in doses.medicines(tx, chat) if item.ends_at > now - STILL_LISTED]


def namesakes(tx: Tx, chat: Chat, name: str, now: datetime) -> list[Item]:
    """Return the current medicines of that name, whatever their strength."""
    return [item for item in current(tx, chat, now) if _key(plan_of(item).name) == _key(name)]


def standing_of(tx: Tx, item: Item, now: datetime) -> Standing:
    last = doses.last_taken(tx, item)
    return Standing(
        item=item,
        medicine=medicine_of(item),
        last_taken_at=last.done_at if last else None,
        next_dose=next_dose(item),
        awaited=waiting.awaited_dose(tx, item, now),
        allowed_from=objections.allowed_from(tx, item, now),
        stock=stock.level_of(tx, item, now),
    )


def next_dose(item: Item) -> PlannedDose | None:
    due = item.reminders[0].next_start
    return next(iter(_planned(item, due - TICK, due + TICK)), None) if due else None


def today(tx: Tx, chat: Chat, now: datetime) -> Day:
    midnight = datetime.combine(now.astimezone(zone_of(chat)), time(), zone_of(chat))
    known, fired = doses.medicines(tx, chat), doses.between(tx, chat, midnight, midnight + DAY)
    awaited = [dose for item in known if (dose := waiting.awaited_dose(tx, item, now)) and dose not in fired]
    on_record = {(dose.reminder.item_id, dose.starts_at) for dose in fired}
    coming = [
        dose for item in known for dose in _planned(item, now, midnight + DAY) if (item.id, dose.at) not in on_record
    ]
    return Day([dose for dose in awaited + fired if dose.done_at or not is_paused(dose)], coming)


def unanswered(tx: Tx, chat: Chat, now: datetime) -> list[Firing]:
    """Return the last day's doses that wait for an answer, and that no later dose has followed."""
    waiting_ones = (dose for dose in doses.between(tx, chat, now - DAY, now + TICK) if not dose.done_at)
    return [dose for dose in waiting_ones if still_stands(dose) and not later_than(tx, dose, now)]


def in_one_message(tx: Tx, chat: Chat, dose: Firing) -> list[Firing]:
    """Return the doses that share this one's message. One that was passed over in a downtime is in no message."""
    together = [] if dose.unplanned else doses.together_with(tx, chat, dose)
    found = [each for each in together if each is dose or each.state != FiringState.MISSED]
    return [each for each in found if each.done_at or still_stands(each)] or [dose]


def later_than(tx: Tx, dose: Firing, now: datetime) -> Firing | None:
    """Return the latest planned dose of the same medicine, if that has come due after this one."""
    latest = None if dose.unplanned else doses.latest_planned(tx, dose.reminder.item, now)
    return latest if latest and latest.starts_at > dose.starts_at else None


def is_paused(dose: Firing) -> bool:
    return dose.reminder.item.kind == ItemKind.MEDICINE and bool(plan_of(dose.reminder.item).pause_at(dose.starts_at))


def left_of(tx: Tx, item: Item, now: datetime) -> Quantity | None:
    level, counted = stock.level_of(tx, item, now), medicine_of(item).stock
    return Quantity(number=level.left, unit=counted.unit, word=counted.word) if level and counted else None


def can_be_adopted(item: Item) -> bool:
    return item.kind == ItemKind.REMINDER and bool(item.repeats or schedule_of(item).after_done)


def _planned(item: Item, after: datetime, until: datetime) -> list[PlannedDose]:
    schedule = schedule_of(item)
    found = takewhile(lambda each: each.start < until, occurrences(schedule, ZoneInfo("UTC"), after))
    return [PlannedDose(at=each.start, title=(each.change and each.change.title) or item.title) for each in found]


def _key(name: str) -> list[str]:
    """A number after the name, as in "Ibuprofen 400", is a strength."""
    first, *others = name.casefold().split()
    return [first, *takewhile(lambda word: not word[0].isdigit(), others)]
