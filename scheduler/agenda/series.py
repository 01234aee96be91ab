"""Changes to part of a series, each giving the schedule that results."""

from collections.abc import Iterator, Mapping
from datetime import UTC, datetime, time, timedelta
from itertools import islice, takewhile
from zoneinfo import ZoneInfo

from scheduler.agenda.limits import MAX_PAUSED_DATES, Refused
from scheduler.agenda.next_due import TICK
from scheduler.time import rules
from scheduler.time.recurrence import (
    Occurrence,
    is_planned,
    occurrences,
    on_its_clock,
    own_zone,
    paused,
    wall_time,
)
from scheduler.time.schedule import Change, Pause, Schedule

MOST_AT_ONCE = 1500  # A whole day fits, even of a series that repeats every minute.
SHORTEST_MONTH = 28


def between(schedule: Schedule, zone: ZoneInfo, since: datetime, until: datetime | None) -> list[Occurrence]:
    """Return the occurrences in that span, or without `until` the next one. Refuse if there is none."""
    if not schedule.repeats:
        raise Refused("not_a_series")
    coming = takewhile(lambda each: not until or each.start < until, occurrences(schedule, zone, since - TICK))
    if not (found := list(islice(coming, MOST_AT_ONCE + 1 if until else 1))):
        raise Refused("no_such_occurrence")
    if len(found) > MOST_AT_ONCE:
        raise Refused("too_many_dates")
    return found


def skipping(schedule: Schedule, occurrence: Occurrence) -> Schedule:
    return _excepting(schedule, occurrence, Change(skipped=True))


def moving(schedule: Schedule, zone: ZoneInfo, occurrence: Occurrence, to: datetime, minutes: int | None) -> Schedule:
    was = occurrence.change or Change()
    changed = {"start": wall_time(to, own_zone(schedule, zone)), "minutes": minutes or was.minutes}
    change = was.model_copy(update=changed)
    if any(pause.since <= wall_time(to, own_zone(schedule, zone)) < pause.until for pause in schedule.pauses):
        raise Refused("moved_into_pause")
    if not occurrence.stretch:
        return _excepting(schedule, occurrence, change)
    # An earlier stretch has ended, so the date joins the current one.
    if occurrence.stretch.all_day != schedule.all_day:
        change = change.model_copy(update={"minutes": minutes})
    added = {"extra": (*schedule.extra, change.start), "exceptions": schedule.exceptions | {change.start: change}}
    return skipping(schedule.model_copy(update=added), occurrence)


def describing(schedule: Schedule, occurrence: Occurrence, texts: Mapping[str, str | None]) -> Schedule:
    """Give one date its own title, location or notes."""
    return _excepting(schedule, occurrence, (occurrence.change or Change()).model_copy(update=texts))


def pausing(schedule: Schedule, zone: ZoneInfo, since: datetime, until: datetime) -> Schedule:
    """A pause that overlaps the new one gives way to it from `since` on."""
    if not schedule.repeats:
        raise Refused("not_a_series")
    new = Pause(since=wall_time(since, own_zone(schedule, zone)), until=wall_time(until, own_zone(schedule, zone)))
    apart = [pause for pause in schedule.pauses if pause.since >= new.until and not pause.is_exclusion]
    schedule = schedule.model_copy(update={"pauses": (*resuming(schedule, zone, since).pauses, new, *apart)})
    if next(islice(paused(schedule, zone), MAX_PAUSED_DATES, None), None):
        raise Refused("pause_too_long")
    return schedule


def resuming(schedule: Schedule, zone: ZoneInfo, now: datetime) -> Schedule:
    """No pause lasts beyond `now`; what was left out before stays left out."""
    end = wall_time(now, own_zone(schedule, zone))
    kept = (
        pause if pause.is_exclusion else Pause(since=pause.since, until=min(pause.until, end))
        for pause in schedule.pauses
        if pause.since < end or pause.is_exclusion
    )
    return schedule.model_copy(update={"pauses": tuple(kept)})


def ending(schedule: Schedule, zone: ZoneInfo, after: datetime) -> Schedule:
    """Nothing starts later than `after`; what came before stays."""
    if not schedule.repeats:
        raise Refused("not_a_series")
    last = wall_time(after, own_zone(schedule, zone)).replace(microsecond=0)

    def cut(rule: str) -> str:
        alone = schedule.current.model_copy(update={"rules": (rule,), "extra": (), "exceptions": {}, "pauses": ()})
        if not next(occurrences(alone, zone, after.astimezone(UTC)), None):
            return rule
        return rules.ending(rule, last)

    # A later date that was brought forward has taken place, though the rules no longer reach it.
    brought_forward = [
        key
        for key, change in schedule.exceptions.items()
        if change.start and change.start <= last < key and not change.skipped and is_planned(schedule, zone, key)
    ]
    exceptions = {
        key: Change(skipped=True) if (change.start or key) > last else change
        for key, change in schedule.exceptions.items()
        if key <= last or key in brought_forward
    }
    if not schedule.rules and schedule.start > last:  # without rules, the start is a date like any other
        exceptions.setdefault(schedule.start, Change(skipped=True))
    return schedule.model_copy(
        update={
            "rules": tuple(map(cut, schedule.rules)),
            "extra": (*(start for start in schedule.extra if start <= last), *brought_forward),
            "exceptions": exceptions,
            "earlier": tuple(ending(one, zone, after) if one.repeats else one for one in schedule.earlier),
        }
    )


def shifted(schedule: Schedule, zone: ZoneInfo, start: datetime, current: datetime) -> Schedule:
    """The series from `current` on, at a new start. Skipped days stay skipped, and a rule's one day goes along."""
    by = start - datetime.combine(start, schedule.start.time())
    new_day = start.date() != schedule.start.date()
    if names_times(schedule):
        by = timedelta()
    kept = [_on_day(rule, start) for rule in rules_left(schedule, zone, current)] if new_day else schedule.rules
    days = start.date() - wall_time(current, own_zone(schedule, zone)).date() if new_day else timedelta()
    moved = schedule.model_copy(
        update={
            "start": start,
            "rules": tuple(_with_end_moved(rule, schedule.start, by, days) for rule in kept),
            "extra": tuple(moment + by for moment in schedule.extra),
            "exceptions": {key + by: change for key, change in schedule.exceptions.items()},
        }
    )
    if new_day and not is_planned(moved, zone, start):
        raise Refused("needs_whole_rule")
    return moved


def names_times(schedule: Schedule) -> bool:
    """Return whether the times of day stand in the rules, so that a new start does not move them."""
    return any(rules.parts(rule).keys() & {"BYHOUR", "BYMINUTE"} for rule in schedule.rules)


def rules_left(schedule: Schedule, zone: ZoneInfo, current: datetime) -> Iterator[str]:
    """Yield the rules for a new start at `current`. A course of ten has six to go after its fourth date."""
    for text in schedule.rules:
        rule, clock = on_its_clock(text, schedule, own_zone(schedule, zone))
        if rule.count is None:
            yield text
        elif left := sum(1 for _ in rule.times(wall_time(current, clock))):
            yield rules.joined(rules.parts(text) | {"COUNT": str(left)})


def _with_end_moved(rule: str, start: datetime, by: timedelta, days: timedelta) -> str:
    """The rule's last date goes along with a new time of day, and with a new day of the same week."""
    parsed = rules.parsed(rule, start)
    if not parsed.until:
        return rule
    if parsed.frequency in ("MINUTELY", "HOURLY"):
        return rules.ending(rule, parsed.until + by)
    if parsed.frequency == "DAILY" or abs(days) >= timedelta(weeks=1):
        days = timedelta()
    if not by:
        return rules.ending(rule, parsed.until + days)
    last_day = parsed.until.date() - timedelta(days=parsed.until.time() < start.time())
    return rules.ending(rule, datetime.combine(last_day + days, time(23, 59, 59)))


def _on_day(rule: str, start: datetime) -> str:
    given = rules.parts(rule)
    start -= rules.parsed(rule, start).later
    if given["FREQ"] == "WEEKLY" and len(given.get("BYDAY", "")) == 2:
        given["BYDAY"] = rules.WEEKDAYS[start.weekday()]
    elif given.get("BYMONTHDAY", "").lstrip("-").isdecimal() and start.day <= SHORTEST_MONTH:
        given["BYMONTHDAY"] = str(start.day)
        if given.get("BYMONTH", "").isdecimal():
            given["BYMONTH"] = str(start.month)
    return rules.joined(given)


def _excepting(schedule: Schedule, occurrence: Occurrence, change: Change) -> Schedule:
    def changed(one: Schedule) -> Schedule:
        return one.model_copy(update={"exceptions": one.exceptions | {occurrence.key: change}})

    if not (stretch := occurrence.stretch):
        return changed(schedule)
    its_own = stretch.start, stretch.rules
    earlier = (changed(one) if (one.start, one.rules) == its_own else one for one in schedule.earlier)
    return schedule.model_copy(update={"earlier": tuple(earlier)})
