"""Changes to part of a series, each giving the schedule that results."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import islice
from zoneinfo import ZoneInfo

from scheduler.agenda.limits import Refused
from scheduler.agenda.next_due import TICK
from scheduler.time import rules
from scheduler.time.recurrence import Occurrence, is_planned, occurrences, on_its_clock, own_zone, wall_time
from scheduler.time.schedule import Change, Schedule

MOST_AT_ONCE = 200
SHORTEST_MONTH = 28


def between(schedule: Schedule, zone: ZoneInfo, since: datetime, until: datetime | None) -> list[Occurrence]:
    """Never empty."""
    if not schedule.repeats:
        raise Refused("not_a_series")
    coming = islice(occurrences(schedule, zone, since - TICK), MOST_AT_ONCE)
    if not (found := [occurrence for occurrence in coming if not until or occurrence.start < until]):
        raise Refused("no_such_occurrence")
    return found


def skipping(schedule: Schedule, occurrence: Occurrence) -> Schedule:
    return _excepting(schedule, occurrence, Change(skipped=True))


def moving(schedule: Schedule, zone: ZoneInfo, occurrence: Occurrence, to: datetime, minutes: int | None) -> Schedule:
    was = occurrence.change or Change()
    changed = {"start": wall_time(to, own_zone(schedule, zone)), "minutes": minutes or was.minutes}
    return _excepting(schedule, occurrence, was.model_copy(update=changed))


def pausing(schedule: Schedule, zone: ZoneInfo, until: datetime | None) -> Schedule:
    if not schedule.repeats:
        raise Refused("not_a_series")
    return schedule.model_copy(update={"paused_until": until and wall_time(until, own_zone(schedule, zone))})


def ending(schedule: Schedule, zone: ZoneInfo, after: datetime) -> Schedule:
    """Nothing starts later than `after`; what came before stays."""
    if not schedule.repeats:
        raise Refused("not_a_series")
    last = wall_time(after, own_zone(schedule, zone)).replace(microsecond=0)

    def cut(rule: str) -> str:
        alone = schedule.model_copy(update={"rules": (rule,), "extra": (), "exceptions": {}, "paused_until": None})
        if not next(occurrences(alone, zone, after.astimezone(UTC)), None):
            return rule
        return rules.ending(rule, last)

    return schedule.model_copy(
        update={
            "rules": tuple(map(cut, schedule.rules)),
            "extra": tuple(start for start in schedule.extra if start <= last),
            "exceptions": {
                key: Change(skipped=True) if (change.start or key) > last else change
                for key, change in schedule.exceptions.items()
                if key <= last
            },
        }
    )


def shifted(schedule: Schedule, zone: ZoneInfo, start: datetime, current: datetime) -> Schedule:
    """The series from `current` on, at a new start. Skipped days stay skipped, and a rule's one day goes along."""
    by = start - datetime.combine(start, schedule.start.time())
    new_day = start.date() != schedule.start.date()
    if names_times(schedule):
        by = timedelta()
    from_that_day = (_on_day(rule, start) for rule in _rules_left(schedule, zone, current))
    moved = schedule.model_copy(
        update={
            "start": start,
            "rules": tuple(from_that_day) if new_day else schedule.rules,
            "extra": tuple(moment + by for moment in schedule.extra),
            "exceptions": {key + by: change for key, change in schedule.exceptions.items()},
        }
    )
    if new_day and not is_planned(moved, zone, start):
        raise Refused("needs_whole_rule")
    return moved


def names_times(schedule: Schedule) -> bool:
    """Then its times of day stand in its rules, and a new start does not move them."""
    return any(rules.parts(rule).keys() & {"BYHOUR", "BYMINUTE"} for rule in schedule.rules)


def _rules_left(schedule: Schedule, zone: ZoneInfo, current: datetime) -> Iterator[str]:
    """A course of ten that begins anew after its fourth has six to go."""
    for text in schedule.rules:
        rule, clock = on_its_clock(text, schedule, own_zone(schedule, zone))
        if rule.count is None:
            yield text
        elif left := sum(1 for _ in rule.times(wall_time(current, clock))):
            yield rules.joined(rules.parts(text) | {"COUNT": str(left)})


def _on_day(rule: str, start: datetime) -> str:
    given = rules.parts(rule)
    if given["FREQ"] == "WEEKLY" and len(given.get("BYDAY", "")) == 2:
        given["BYDAY"] = rules.WEEKDAYS[start.weekday()]
    elif given.get("BYMONTHDAY", "").lstrip("-").isdecimal() and start.day <= SHORTEST_MONTH:
        given["BYMONTHDAY"] = str(start.day)
        if given.get("BYMONTH", "").isdecimal():
            given["BYMONTH"] = str(start.month)
    return rules.joined(given)


def _excepting(schedule: Schedule, occurrence: Occurrence, change: Change) -> Schedule:
    return schedule.model_copy(update={"exceptions": schedule.exceptions | {occurrence.key: change}})
