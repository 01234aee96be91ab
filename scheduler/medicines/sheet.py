"""The plan as a doctor reads it: for each medicine, what is taken in the morning, at noon, in the evening, at night."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime, time
from itertools import product
from zoneinfo import ZoneInfo

from scheduler.agenda.next_due import TICK, zone_of
from scheduler.medicines import queries
from scheduler.medicines.plan import Dosage, Pause, Period, Plan, Slot, medicine_of
from scheduler.medicines.prescription import Dosing
from scheduler.medicines.record import Change
from scheduler.medicines.timeline import zone_of_slot
from scheduler.time import rules
from storage.database import Tx
from storage.enums import DayPart
from storage.tables import Chat

FIRST_HOURS = {DayPart.MORNING: 4, DayPart.NOON: 11, DayPart.EVENING: 16, DayPart.NIGHT: 21}
MOST_IN_A_PART = 3  # more doses than this are said in words

DailyDoses = dict[DayPart, list[tuple[time, Dosage]]]


@dataclass(frozen=True)
class SheetRow:
    name: str
    purpose: str
    instructions: str
    period: Period | None  # that holds now; None if the medicine has not begun
    daily: DailyDoses | None  # None unless every day has the same doses
    pause: Pause | None  # that holds now
    changes: list[Change]  # these and the pauses are still to come
    pauses: list[Pause]


def sheet_of(tx: Tx, chat: Chat, now: datetime) -> list[SheetRow]:
    """Return a row for each medicine that is taken now or will be."""
    rows, now = [], now + TICK
    for item in queries.current(tx, chat, now):
        medicine = medicine_of(item)
        plan, period = medicine.plan, medicine.plan.period_at(now)
        if any(plan.periods_from(now)):
            row = SheetRow(
                name=plan.name,
                purpose=medicine.purpose,
                instructions=item.notes or "",
                period=period,
                daily=daily_doses(period, zone_of(chat)) if period else None,
                pause=plan.pause_at(now),
                changes=_changes(plan, now),
                pauses=[pause for pause in plan.pauses if pause.since > now],
            )
            rows.append(row)
    return rows


def daily_doses(period: Period, zone: ZoneInfo) -> DailyDoses | None:
    """Return the doses by part of the day, if they come every day. A weekly dose must never look like a daily one."""
    found: DailyDoses = defaultdict(list)
    for slot in period.slots:
        dosings = _dosings(slot)
        if not dosings or any(each.weekdays for each in dosings) or zone_of_slot(period, slot) != zone:
            return None
        for at in (each.at for each in dosings if each.at is not None):
            found[slot.part or _part_of(at)].append((at, slot.dosage))
    if not found or any(len(doses) > MOST_IN_A_PART for doses in found.values()):
        return None
    return {part: sorted(doses, key=lambda dose: dose[0]) for part, doses in found.items()}


def weekly_dosings(period: Period, zone: ZoneInfo) -> list[Dosing] | None:
    """Return the period's doses by time of day and weekday, if every week is the same on this zone's clock."""
    found = [_dosings(slot) for slot in period.slots]
    if not all(found) or any(zone_of_slot(period, slot) != zone for slot in period.slots):
        return None
    return sorted((dosing for dosings in found for dosing in dosings), key=lambda dosing: dosing.at or time())


def _dosings(slot: Slot) -> list[Dosing]:
    """Return nothing for a slot that does not simply come every day or every week."""
    start, found = slot.schedule.start, []
    for fields in map(rules.parts, slot.schedule.rules):
        others = fields.keys() - {"FREQ", "INTERVAL", "BYDAY", "BYHOUR", "BYMINUTE", "UNTIL", "COUNT"}
        if others or fields["FREQ"] not in ("DAILY", "WEEKLY") or fields.get("INTERVAL", "1") != "1":
            return []
        days = fields.get("BYDAY", rules.WEEKDAYS[start.weekday()] if fields["FREQ"] == "WEEKLY" else "").split(",")
        weekdays = frozenset(number for number, name in enumerate(rules.WEEKDAYS) if name in days)
        hours, minutes = fields.get("BYHOUR", str(start.hour)), fields.get("BYMINUTE", str(start.minute))
        for hour, minute in product(hours.split(","), minutes.split(",")):
            found.append(Dosing(slot.dosage, time(int(hour), int(minute)), weekdays, slot.part))
    return found


def _part_of(at: time) -> DayPart:
    return next((part for part, hour in reversed(FIRST_HOURS.items()) if at.hour >= hour), DayPart.NIGHT)


def _changes(plan: Plan, now: datetime) -> list[Change]:
    found = []
    for period in plan.periods_from(now):
        if period.since > now:
            found.append(Change(period.since, period))
        if period.until and not plan.period_at(period.until):
            found.append(Change(period.until, None))
    return found
