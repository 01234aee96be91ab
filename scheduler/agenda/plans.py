"""Changes of plan as people put them: a reading of their words, applied to an item through the agenda."""

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime, time

from scheduler.agenda import medicines, overview, readings, series, todos
from scheduler.agenda.limits import Refused
from scheduler.agenda.next_due import DAY, TICK, schedule_of
from scheduler.agenda.writes import Agenda
from scheduler.phrases import Reading
from scheduler.time.recurrence import Occurrence
from scheduler.time.schedule import Schedule
from storage.enums import ItemKind
from storage.tables import Firing, Item


def mover(agenda: Agenda, item: Item) -> Callable[[Reading], Schedule]:
    """What the item's schedule, as it is now, becomes under a reading."""
    schedule, zone = schedule_of(item), agenda.zone
    current = overview.nearest(item, zone, agenda.author.at).start

    def moved(reading: Reading) -> Schedule:
        if item.kind == ItemKind.APPOINTMENT:
            new = readings.moved(schedule, reading, zone, current, keep_day=True)
            return series.with_past_of(schedule, new, zone, agenda.author.at)
        if schedule.repeats and not reading.rules:
            return medicines.not_again_today(
                agenda, item, readings.moved(schedule, reading, zone, current, keep_day=True)
            )
        if item.kind == ItemKind.TODO:
            return _due(agenda, schedule, current, reading)
        start = readings.target(reading, zone, current, keep_day=current > agenda.author.at)
        return readings.for_reminder(replace(reading, start=start, has_time=True), zone)

    if item.kind == ItemKind.MEDICINE:
        return lambda reading: medicines.retimed(agenda, item, moved(reading))
    return moved


def skip(agenda: Agenda, item: Item, which: Reading | None) -> None:
    """The next occurrence, the one at a time, or all of a day or a range of days."""
    schedule = schedule_of(item)
    for occurrence in _chosen(agenda, item, which):
        schedule = series.skipping(schedule, occurrence)
    agenda.amend(item, schedule)


def mover_of_one(agenda: Agenda, item: Item, which: Reading | None) -> Callable[[Reading], Schedule]:
    """Like `mover`, for one occurrence: the given one, or the next."""
    schedule, zone, occurrence = schedule_of(item), agenda.zone, _chosen(agenda, item, which)[0]

    def moved(to: Reading) -> Schedule:
        if schedule.all_day and to.has_time:
            raise Refused("all_day_series")
        start = readings.target(to, zone, occurrence.start)
        agenda.check_ahead(start + DAY * schedule.all_day)
        minutes = readings.for_appointment(to, zone).minutes if to.end and to.has_time != schedule.all_day else None
        return series.moving(schedule, zone, occurrence, start, minutes)

    return moved


def pause(agenda: Agenda, item: Item, reading: Reading, first: Reading | None = None) -> None:
    """Leave out a range, or else all from `first` or now until the moment read."""
    since, until = first.start if first else agenda.author.at, reading.start
    if reading.end:
        since, until = since if first else reading.start, reading.end + DAY * (not reading.has_time)
    agenda.check_ahead(until)
    if until <= (since := max(since, agenda.author.at)):
        raise Refused("no_such_occurrence")
    agenda.amend(item, series.pausing(schedule_of(item), agenda.zone, since, until))


def resume(agenda: Agenda, item: Item) -> None:
    agenda.amend(item, series.resuming(schedule_of(item), agenda.zone, agenda.author.at))


def end(agenda: Agenda, item: Item, last: Reading | None) -> None:
    after = agenda.author.at if not last else last.start if last.has_time else last.start + DAY - TICK
    agenda.amend(item, series.ending(schedule_of(item), agenda.zone, after))


def snooze_time(agenda: Agenda, firing: Firing, reading: Reading) -> datetime:
    """A day alone keeps the reminder's time of day."""
    return readings.target(reading, agenda.zone, firing.scheduled_at, keep_day=False)


def _due(agenda: Agenda, schedule: Schedule, current: datetime, reading: Reading) -> Schedule:
    """A to-do keeps its time of day if it has one, its day if that is still ahead, and its repeat after done."""
    if reading.has_time or not schedule.all_day:
        keep_day = current > agenda.author.at and not schedule.is_undated
        reading = replace(reading, start=readings.target(reading, agenda.zone, current, keep_day), has_time=True)
    if schedule.after_done and not reading.rules:
        return todos.chore(schedule.after_done, reading, agenda.zone, agenda.author.at)
    return todos.due(reading, agenda.zone)


def _chosen(agenda: Agenda, item: Item, which: Reading | None) -> list[Occurrence]:
    schedule, now = schedule_of(item), agenda.author.at
    if not which:
        return series.between(schedule, agenda.zone, now, None)[:1]
    day = datetime.combine(which.start, time(), which.start.tzinfo)
    found = series.between(schedule, agenda.zone, day, (which.end if which.end and not which.has_time else day) + DAY)
    if which.has_time:
        return [min(found, key=lambda occurrence: abs(occurrence.start - which.start))]
    return [occurrence for occurrence in found if occurrence.end > now] or found
