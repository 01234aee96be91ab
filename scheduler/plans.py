"""Changes of plan as people put them: a reading of their words, applied to an item through the agenda."""

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime, time

from scheduler import overview, readings, series
from scheduler.agenda import Agenda
from scheduler.arming import DAY, TICK, schedule_of
from scheduler.phrases import Reading
from scheduler.recurrence import Instance
from scheduler.schedule import Schedule
from storage.tables import Item


def mover(agenda: Agenda, item: Item) -> Callable[[Reading], Schedule]:
    """What the item's schedule, as it is now, becomes under a reading."""
    schedule, zone = schedule_of(item), agenda.zone
    current = overview.nearest(item, zone, agenda.author.at).start

    def moved(reading: Reading) -> Schedule:
        if item.kind == "appointment" or (schedule.repeats and not reading.rules):
            return readings.moved(schedule, reading, zone, current, keep_day=True)
        start = readings.target(reading, zone, current, keep_day=current > agenda.author.at)
        return readings.for_reminder(replace(reading, start=start, has_time=True), zone)

    return moved


def skip(agenda: Agenda, item: Item, which: Reading | None) -> None:
    """The next occurrence, the one at a time, or all of a day or a range of days."""
    schedule = schedule_of(item)
    for instance in _chosen(agenda, item, which):
        schedule = series.skipping(schedule, instance)
    agenda.amend(item, schedule)


def move_one(agenda: Agenda, item: Item, which: Reading | None, to: Reading) -> None:
    instance = _chosen(agenda, item, which)[0]
    start = readings.target(to, agenda.zone, instance.start)
    schedule = schedule_of(item)
    agenda.check_ahead(start + DAY * schedule.all_day)
    agenda.amend(item, series.moving(schedule, agenda.zone, instance, start), catch_up=True)


def pause(agenda: Agenda, item: Item, until: Reading | None) -> None:
    """None resumes it."""
    again = (until.end + DAY if until.end and not until.has_time else until.start) if until else None
    if again:
        agenda.check_ahead(again)
    agenda.amend(item, series.pausing(schedule_of(item), agenda.zone, again))


def end(agenda: Agenda, item: Item, last: Reading | None) -> None:
    after = agenda.author.at if not last else last.start if last.has_time else last.start + DAY - TICK
    agenda.amend(item, series.ending(schedule_of(item), agenda.zone, after))


def _chosen(agenda: Agenda, item: Item, which: Reading | None) -> list[Instance]:
    schedule, now = schedule_of(item), agenda.author.at
    if not which:
        return series.between(schedule, agenda.zone, now, None)[:1]
    day = datetime.combine(which.start, time(), which.start.tzinfo)
    found = series.between(schedule, agenda.zone, day, (which.end if which.end and not which.has_time else day) + DAY)
    if which.has_time:
        return [min(found, key=lambda instance: abs(instance.start - which.start))]
    return [instance for instance in found if instance.end > now] or found
