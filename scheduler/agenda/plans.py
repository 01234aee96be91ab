"""Changes of plan as people put them: a reading of their words, applied to an item through the agenda."""

from collections.abc import Callable
from datetime import datetime, time
from functools import partial

from scheduler.agenda import moving, overview, readings, series
from scheduler.agenda.kinds import kind_of
from scheduler.agenda.limits import Refused
from scheduler.agenda.next_due import DAY, TICK, schedule_of
from scheduler.agenda.writes import Agenda
from scheduler.phrases import Reading
from scheduler.time.recurrence import Occurrence
from scheduler.time.schedule import Schedule
from storage.tables import Firing, Item

Mover = Callable[[Reading], Schedule]  # what an item's schedule would have become under a reading


class SeriesEditor:
    """The edits that any caller can make to when an item happens. A kind with a plan of its own overrides them."""

    def move(self, agenda: Agenda, item: Item, reading: Reading) -> Mover | None:
        """Move the item, or its series from now on. Return how to move it by another reading, if one may be offered."""
        current, before = overview.nearest(item, agenda.zone, agenda.author.at).start, schedule_of(item)
        mover = partial(self.moved, agenda, item, before, current)
        agenda.reschedule(item, mover(reading))
        return mover

    def moved(self, agenda: Agenda, item: Item, schedule: Schedule, current: datetime, reading: Reading) -> Schedule:
        """Return what the schedule becomes under the reading. `current` is the item's next date."""
        if schedule.repeats:
            return moving.series_moved(agenda, item, schedule, reading)
        return moving.reminder_at(agenda, reading, current)

    def move_one(self, agenda: Agenda, item: Item, which: Reading | None, to: Reading) -> Mover | None:
        """Move the given occurrence, or the next."""
        mover = _mover_of_one(agenda, item, which)
        agenda.reschedule(item, mover(to))
        return mover

    def exchange(self, agenda: Agenda, item: Item, chosen: Schedule, other: Schedule) -> None:
        """Give the item the schedule of its other reading, unless it has been changed since."""
        schedule = schedule_of(item)
        if schedule.current != chosen.current:
            raise Refused("gone")
        if schedule.earlier != chosen.earlier:  # a synced calendar has split them off meanwhile
            other = other.model_copy(update={"earlier": schedule.earlier})
        agenda.reschedule(item, other)

    def skip(self, agenda: Agenda, item: Item, which: Reading | None) -> None:
        """Skip the next occurrence, the one at a time, or all of a day or of a range of days."""
        schedule = schedule_of(item)
        for occurrence in chosen(agenda, item, which):
            schedule = series.skipping(schedule, occurrence)
        agenda.amend(item, schedule)

    def pause(self, agenda: Agenda, item: Item, since: datetime, until: datetime, reason: str = "") -> None:
        """Leave out what is still to come in that span. Only a kind with a record keeps the reason."""
        agenda.check_ahead(until)
        if until <= (since := max(since, agenda.author.at)):
            raise Refused("no_such_occurrence")
        agenda.amend(item, series.pausing(schedule_of(item), agenda.zone, since, until))

    def resume(self, agenda: Agenda, item: Item) -> None:
        agenda.amend(item, series.resuming(schedule_of(item), agenda.zone, agenda.author.at))

    def end(self, agenda: Agenda, item: Item, after: datetime) -> None:
        agenda.amend(item, series.ending(schedule_of(item), agenda.zone, after))


def editor_of(item: Item) -> SeriesEditor:
    return kind_of(item).series_editor or SeriesEditor()


def skip(agenda: Agenda, item: Item, which: Reading | None) -> None:
    editor_of(item).skip(agenda, item, which)


def pause(agenda: Agenda, item: Item, reading: Reading, first: Reading | None = None, reason: str = "") -> None:
    """Leave out a range, or else all from `first` or now until the moment read."""
    since, until = first.start if first else agenda.now + TICK, reading.start
    if reading.end:
        since, until = since if first else reading.start, reading.end if reading.has_time else reading.end + DAY
    editor_of(item).pause(agenda, item, since, until, reason)


def resume(agenda: Agenda, item: Item) -> None:
    editor_of(item).resume(agenda, item)


def end(agenda: Agenda, item: Item, last: Reading | None) -> None:
    after = agenda.author.at if not last else last.start if last.has_time else last.start + DAY - TICK
    editor_of(item).end(agenda, item, after)


def snooze_time(agenda: Agenda, firing: Firing, reading: Reading) -> datetime:
    """A day alone keeps the reminder's time of day."""
    return readings.target(reading, agenda.zone, firing.scheduled_at, keep_day=False)


def _mover_of_one(agenda: Agenda, item: Item, which: Reading | None) -> Mover:
    schedule, zone, occurrence = schedule_of(item), agenda.zone, chosen(agenda, item, which)[0]

    def moved(to: Reading) -> Schedule:
        if schedule.all_day and to.has_time:
            raise Refused("all_day_series")
        start = readings.target(to, zone, occurrence.start)
        agenda.check_ahead(start + schedule.slack)
        minutes = readings.for_appointment(to, zone).minutes if to.end and to.has_time != schedule.all_day else None
        return series.moving(schedule, zone, occurrence, start, minutes)

    return moved


def chosen(agenda: Agenda, item: Item, which: Reading | None) -> list[Occurrence]:
    """Return the occurrences that the words name, or else the next one."""
    schedule, now = schedule_of(item), agenda.author.at
    if not which:
        return series.between(schedule, agenda.zone, now, None)
    day = datetime.combine(which.start, time(), which.start.tzinfo)
    found = series.between(schedule, agenda.zone, day, (which.end if which.end and not which.has_time else day) + DAY)
    if which.has_time:
        return [min(found, key=lambda occurrence: abs(occurrence.start - which.start))]
    return [occurrence for occurrence in found if occurrence.end > now] or found
