"""One VEVENT, read by itself: a single event, the head of a series or one changed occurrence."""

import hashlib
from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

from icalendar import vDuration

from scheduler.ical.events import ALL_DAY_LEAD, Event, LeftOut, Unusable
from scheduler.ical.syntax import Component, Property
from scheduler.ical.zones import UTC_ZONE, Zones
from scheduler.time.recurrence import DAY_MINUTES, instant, wall_time
from scheduler.time.rules import BadRule, checked, joined, parts
from scheduler.time.schedule import Schedule

MAX_ALARMS = 10
MAX_RULES = 24

_MINUTE = timedelta(minutes=1)
_YEARS = range(100, 9000)  # leaves room to calculate
_LONGEST = timedelta(days=500 * 365)
_LONGEST_LEAD = 366 * DAY_MINUTES


class Time(NamedTuple):
    local: datetime
    zone: ZoneInfo | None  # None if floating or a date
    is_date: bool = False

    def instant(self, floating: ZoneInfo) -> datetime:
        return instant(self.local, self.zone or floating)

    def on_clock(self, zone: ZoneInfo) -> datetime:
        return self.local if self.zone in (None, zone) else wall_time(self.instant(zone), zone)


@dataclass(frozen=True)
class FileEntry:
    event: Event  # without the dates below, which need the whole series
    start: Time
    sequence: int
    original: Time | None  # RECURRENCE-ID
    and_future: bool
    added: list[tuple[Time, int | None]]  # RDATE, with its own minutes if it is a period
    excluded: list[Time]


def uid_of(component: Component) -> str:
    if uid := component.text("UID"):
        return uid
    marks = "\n".join(component.text(name) for name in ("DTSTART", "SUMMARY", "LOCATION", "RRULE"))
    return hashlib.sha256(marks.encode()).hexdigest()[:32]


def read_entry(component: Component, zones: Zones, cancelled: bool, left_out: Counter[LeftOut]) -> FileEntry:
    """Raises Unusable."""
    recurrence_id = component.first("RECURRENCE-ID")
    start_line = component.first("DTSTART") or recurrence_id
    if start_line is None:
        raise Unusable("no_start")
    start = _time(start_line, zones)
    end = component.first("DTEND") or component.first("DURATION")
    schedule = Schedule(
        start=start.local,
        all_day=start.is_date,
        minutes=_minutes(start, end, zones) if end else None,
        zone=start.zone.key if start.zone else None,
        rules=_rules(component, start, zones),
    )
    event = Event(
        uid=uid_of(component),
        title=component.text("SUMMARY"),
        schedule=schedule,
        location=component.text("LOCATION") or None,
        notes=component.text("DESCRIPTION") or None,
        participants=tuple(dict.fromkeys(filter(None, map(_participant, component.all("ATTENDEE"))))),
        alarms=_alarms(component, start, schedule, zones, left_out),
        cancelled=cancelled or component.text("STATUS").upper() == "CANCELLED",
    )
    return FileEntry(
        event,
        start,
        sequence=component.number("SEQUENCE"),
        original=_time(recurrence_id, zones) if recurrence_id else None,
        and_future=bool(recurrence_id and recurrence_id.parameter("RANGE").upper() == "THISANDFUTURE"),
        added=[_period(line, zones) for line in _listed(component, "RDATE")],
        excluded=[_time(line, zones) for line in _listed(component, "EXDATE")],
    )


def _listed(component: Component, name: str) -> list[Property]:
    lines = component.all(name)
    return [line._replace(value=value) for line in lines for value in line.value.split(",") if value.strip()]


def _time(line: Property, zones: Zones) -> Time:
    value = line.value.strip().upper()
    try:
        moment = datetime.fromisoformat(value if "T" in value else value.removesuffix("Z"))
    except ValueError:
        raise Unusable("no_start") from None
    if moment.year not in _YEARS:
        raise Unusable("no_start")
    if "T" not in value:
        return Time(moment, None, is_date=True)
    if moment.tzinfo is None:
        tzid = line.parameter("TZID")
        return Time(moment, zones.find(tzid, moment.year) if tzid else zones.default)
    # The calendar's own zone, unless its wall clock shows this time twice and would mean the first.
    zone = zones.default if zones.default and not moment.astimezone(zones.default).fold else UTC_ZONE
    return Time(wall_time(moment, zone), zone)


def _period(line: Property, zones: Zones) -> tuple[Time, int | None]:
    first, _, last = line.value.partition("/")
    start = _time(line._replace(value=first), zones)
    return start, _minutes(start, line._replace(value=last), zones) if last else None


def _duration(text: str) -> timedelta:
    try:
        duration: timedelta = vDuration.from_ical(text.strip().upper())  # type: ignore[no-untyped-call]
    except (ValueError, OverflowError):
        raise Unusable("no_start") from None
    return max(-_LONGEST, min(duration, _LONGEST))


def _minutes(start: Time, end_line: Property, zones: Zones) -> int | None:
    """The length up to an end or of a duration; None if there is none."""
    zone = start.zone or zones.chat
    if "P" in end_line.value.upper():
        length = max(_duration(end_line.value), timedelta())
        days = timedelta(length.days)  # days follow the wall clock, hours do not
        end = Time(wall_time(instant(start.local + days, zone) + length - days, UTC_ZONE), UTC_ZONE)
    else:
        end = _time(end_line, zones)
        length = end.local - start.local
    if start.is_date:
        return max(1, -(-length // timedelta(1))) * DAY_MINUTES
    return max(0, round(min(end.instant(zone) - start.instant(zone), _LONGEST) / _MINUTE)) or None


def _rules(component: Component, start: Time, zones: Zones) -> tuple[str, ...]:
    texts = dict.fromkeys(line.text for line in component.all("RRULE") if line.text)
    if len(texts) > MAX_RULES or component.all("EXRULE"):
        raise Unusable("bad_rule")
    zone = UTC_ZONE if start.is_date else start.zone or zones.chat  # a date's UNTIL is taken as written
    try:
        return tuple(checked(_tidied(text, start), start.local, zone) for text in texts)
    except BadRule:
        raise Unusable("bad_rule") from None


def _tidied(rule: str, start: Time) -> str:
    """Without the parts that mean nothing: extensions, a COUNT of -1 for none, a clock time for a date."""
    fields = parts(rule)
    if "FREQ" not in fields or (start.is_date and fields["FREQ"] in ("HOURLY", "MINUTELY")):
        raise Unusable("bad_rule")
    idle = {name for name in fields if name.startswith("X-")}
    if fields.get("COUNT") == "-1":
        idle.add("COUNT")
    if start.is_date:
        idle |= {"BYHOUR", "BYMINUTE", "BYSECOND"}
    return joined({name: value for name, value in fields.items() if name not in idle})


def _participant(attendee: Property) -> str:
    scheme, _, address = attendee.text.partition(":")
    return attendee.parameter("CN").strip() or (address if scheme.lower() == "mailto" else "")


def _alarms(
    component: Component, start: Time, schedule: Schedule, zones: Zones, left_out: Counter[LeftOut]
) -> tuple[int, ...]:
    repeats = bool(schedule.rules or component.all("RDATE"))
    leads: set[int] = set()
    for alarm in component.children:
        if alarm.name != "VALARM" or alarm.text("ACTION").upper() == "NONE":  # Apple's way to say "no alarm"
            continue
        try:
            first = _offset(alarm, start, schedule, repeats, zones)
            pause = _duration(alarm.text("DURATION") or "PT0S")
        except Unusable:
            left_out["alarm"] += 1
            continue
        offsets = (first + count * pause for count in range(min(alarm.number("REPEAT"), MAX_ALARMS) + 1))
        leads |= {ALL_DAY_LEAD * start.is_date - round(offset / _MINUTE) for offset in offsets}
    kept = sorted((lead for lead in leads if abs(lead) <= _LONGEST_LEAD), reverse=True)[:MAX_ALARMS]
    left_out["alarm"] += len(leads) - len(kept)
    return tuple(kept)


def _offset(alarm: Component, start: Time, schedule: Schedule, repeats: bool, zones: Zones) -> timedelta:
    """How long after the start the alarm first rings."""
    trigger = alarm.first("TRIGGER")
    if trigger and "P" in trigger.value.upper():
        length = (schedule.minutes or DAY_MINUTES * start.is_date) * _MINUTE
        return _duration(trigger.value) + length * (trigger.parameter("RELATED").upper() == "END")
    if trigger is None or repeats:  # a fixed time rings once, and ours would ring for every occurrence
        raise Unusable("alarm")
    zone = start.zone or zones.chat
    return _time(trigger, zones).instant(zone) - start.instant(zone)
