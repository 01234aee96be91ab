"""What a new day, time, repeat or length makes of an item's schedule. A series changes from now on."""

from dataclasses import replace
from datetime import datetime, time

from scheduler.agenda import overview, readings, series, stretches
from scheduler.agenda.kinds import kind_of
from scheduler.agenda.limits import Refused
from scheduler.agenda.next_due import TICK, schedule_of
from scheduler.agenda.writes import Agenda
from scheduler.phrases import Reading
from scheduler.time.recurrence import instant, occurrences, own_zone, wall_time
from scheduler.time.schedule import Change, Schedule
from storage import firings
from storage.tables import Item


def resize(agenda: Agenda, item: Item, minutes: int | None) -> None:
    """Give an appointment a new length. Of a series, the dates that are over keep theirs."""
    schedule, zone, now = schedule_of(item), agenda.zone, agenda.author.at
    if minutes == schedule.minutes:
        return None
    if not schedule.repeats:
        return agenda.amend(item, schedule.model_copy(update={"minutes": minutes}))
    running = overview.nearest(item, zone, now)
    cut = min(now, running.start - TICK) if running.end > now else now
    resized = _rest(agenda, schedule, cut).model_copy(update={"minutes": minutes})
    return agenda.amend(item, stretches.with_past(schedule, resized, zone, cut))


def series_moved(agenda: Agenda, item: Item, schedule: Schedule, reading: Reading) -> Schedule:
    """Return the series at its new times from now on. Today's date moves too, unless it has begun.

    It moves even then if it is a whole day, if the person names today, or if it is a reminder that is not done.
    """
    zone, now = agenda.zone, agenda.author.at
    today = now.astimezone(zone).date()
    named = reading.start.astimezone(zone).date()
    if reading.has_day and not reading.rules and named < today and stretches.only_one_on(schedule, zone, named):
        reading = replace(reading, has_day=False)  # One of its past dates only names the series, and is no new day.
    before_today = instant(datetime.combine(today, time()), zone) - TICK
    if schedule.all_day:
        return _moved_after(agenda, item, schedule, reading, before_today)
    todays = stretches.only_one_on(schedule.current, zone, today)
    names_today = reading.has_day and not reading.rules and named == today
    is_open = kind_of(item).is_a_moment and not _is_done_today(agenda, item)
    if todays and todays.start <= now and (names_today or is_open):
        again = _moved_after(agenda, item, schedule, reading, before_today)
        if (new := stretches.only_one_on(again, zone, today)) and new.start > now:
            return again
    return _moved_after(agenda, item, schedule, reading, now)


def _moved_after(agenda: Agenda, item: Item, whole: Schedule, reading: Reading, cut: datetime) -> Schedule:
    """Return the series with its dates after `cut` moved, and the others as they were."""
    zone = agenda.zone
    old = whole.current if reading.rules else _rest(agenda, whole, cut)
    coming = next(occurrences(old, zone, cut), None) or next(occurrences(old, zone), None)
    current = instant(coming.key if coming else old.start, own_zone(old, zone))
    if reading.rules and kind_of(item).is_a_moment:
        new = reminder_at(agenda, reading, current)
    else:
        new = readings.moved(old, reading, zone, current, keep_day=not old.elapsed)
    if new == old:
        return whole
    if reading.rules or new.start.date() != old.start.date():
        new = stretches.with_exceptions_of(old, new, zone, cut)
    elif coming and kind_of(item).takes_time:
        new = _keeping_todays(agenda, old, new, cut)
    has_past = bool(whole.earlier or stretches.last_begun(whole, zone, cut))
    if has_past or not reading.has_day:
        new = _ahead(agenda, whole, new, cut, reading)
    if kind_of(item).is_a_moment and not reading.rules:
        new = not_again_today(agenda, item, new)
    return stretches.with_past(whole, new, zone, cut)


def _rest(agenda: Agenda, schedule: Schedule, cut: datetime) -> Schedule:
    if not (rest := stretches.rest(schedule, agenda.zone, cut)):
        raise Refused("no_such_occurrence")
    return rest


def _keeping_todays(agenda: Agenda, old: Schedule, new: Schedule, cut: datetime) -> Schedule:
    """Leave today's meeting at its old time if the new one has passed, so that it is not lost."""
    zone, today = agenda.zone, cut.astimezone(agenda.zone).date()
    was, would_be = (stretches.only_one_on(one, zone, today) for one in (old, new))
    if old.all_day or not (was and would_be and would_be.start <= cut < was.start):
        return new
    minutes = old.minutes if old.minutes != new.minutes else None
    return series.moving(new, zone, would_be, was.start, (was.change or Change()).minutes or minutes)


def _ahead(agenda: Agenda, whole: Schedule, new: Schedule, cut: datetime, reading: Reading) -> Schedule:
    """Return `new` without dates up to `cut`, and without a second date on a day that has had its one."""
    zone, today = agenda.zone, cut.astimezone(agenda.zone).date()
    held, again = (stretches.only_one_on(one, zone, today) for one in (whole, new))
    if held and again and held.start <= cut:
        cut = max(cut, again.start)
    if not stretches.last_begun(new, zone, cut):
        return new
    # A whole rule that is given with a past start counts its dates from there.
    if reading.rules and new.start.date() < wall_time(cut, own_zone(new, zone)).date():
        return _rest(agenda, new, cut)
    return stretches.postponed(new, zone, cut) or _rest(agenda, new, cut)


def reminder_at(agenda: Agenda, reading: Reading, current: datetime) -> Schedule:
    """Return the schedule of a reminder that is moved from `current`. A day alone keeps its time of day."""
    start = readings.target(reading, agenda.zone, current, keep_day=current > agenda.author.at)
    return readings.for_reminder(replace(reading, start=start, has_time=True), agenda.zone)


def not_again_today(agenda: Agenda, item: Item, schedule: Schedule) -> Schedule:
    """Skip today's date of a daily reminder that is done, so that it does not come again at its new time."""
    now = agenda.author.at
    todays = stretches.only_one_on(schedule, agenda.zone, now.astimezone(agenda.zone).date())
    if todays and todays.start > now and _is_done_today(agenda, item):
        return series.skipping(schedule, todays)
    return schedule


def _is_done_today(agenda: Agenda, item: Item) -> bool:
    midnight = datetime.combine(agenda.author.at.astimezone(agenda.zone), time(), agenda.zone)
    fired = firings.latest(agenda.tx, agenda.chat, midnight, 1, item.id)
    return any(firing.done_at and firing.starts_at >= midnight for firing in fired)
