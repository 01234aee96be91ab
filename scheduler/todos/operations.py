"""To-dos. One is due at the start of its schedule, and ticking off one that repeats moves that start."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, time, timedelta
from itertools import takewhile
from statistics import fmean
from zoneinfo import ZoneInfo

from scheduler.agenda import assignments, next_due, readings, texts
from scheduler.agenda.limits import MAX_LEAD_MINUTES, MAX_LIST_NAME, Refused
from scheduler.agenda.next_due import schedule_of
from scheduler.agenda.writes import Agenda
from scheduler.phrases import Reading
from scheduler.time import rules
from scheduler.time.recurrence import occurrences, wall_time
from scheduler.time.schedule import UNDATED, AfterDone, Change, Schedule
from storage import todos
from storage.enums import ItemKind, Priority
from storage.tables import Item

STEP = 1 / 1024  # so small that a to-do which is added later still comes last


def add(
    agenda: Agenda,
    title: str,
    schedule: Schedule = UNDATED,
    list_name: str | None = None,
    leads: Sequence[timedelta] = (),
) -> Item:
    """What is open on that list already is not added twice. `leads` take the place of the usual nudges."""
    list_name = list_called(agenda, list_name)
    alike = todos.titled(agenda.tx, agenda.chat, list_name, texts.required(title))
    item = next((each for each in alike if schedule_of(each) == schedule), None)
    item = item or agenda.new(ItemKind.TODO, title, schedule)
    with agenda.writing(item):
        item.list_name = list_name
        add_nudges(agenda, item, [lead // readings.MINUTE for lead in leads])
    return item


def add_nudges(agenda: Agenda, item: Item, leads: Sequence[int] = ()) -> None:
    """Have a to-do ring when it is due and before that, unless it has no date or has had reminders."""
    schedule = schedule_of(item)
    if any(lead > MAX_LEAD_MINUTES for lead in leads):
        raise Refused("lead_too_long")
    if not (item.reminders or schedule.is_undated):
        for minutes in dict.fromkeys([*(leads or next_due.nudges(schedule, agenda.zone, agenda.author.at)), 0]):
            agenda.add_reminder(item, minutes)


def remove_date(agenda: Agenda, item: Item) -> None:
    if item.kind != ItemKind.TODO:
        raise Refused("gone")
    agenda.reschedule(item, UNDATED)


def list_called(agenda: Agenda, name: str | None) -> str | None:
    """The name as the chat's list has it, whatever the case; None is the main list."""
    if not (name := " ".join(texts.clean(name or "").split())):
        return None
    if len(name) > MAX_LIST_NAME:
        raise Refused("list_name_too_long")
    known = (each for each in todos.list_names(agenda.tx, agenda.chat) if each.casefold() == name.casefold())
    return next(known, name)


def put_on_list(agenda: Agenda, item: Item, name: str | None) -> None:
    with agenda.writing(item):
        item.list_name = list_called(agenda, name)


def prioritise(agenda: Agenda, item: Item, priority: int | None) -> None:
    with agenda.writing(item):
        item.priority = priority


def place(agenda: Agenda, item: Item, before: Item | None) -> None:
    """Put a to-do without a date in front of another on its list, or last.

    A list is ordered by priority first, so among more or less important ones it takes their priority.
    """
    listed = [each for each in todos.on_list(agenda.tx, agenda.chat, item.list_name) if schedule_of(each).is_undated]
    others = [each for each in listed if each is not item]
    if item not in listed or (before and before not in others):
        raise Refused("gone")
    index = others.index(before) if before else len(others)
    above, below = others[:index][-1:], others[index:][:1]
    priority = min([max(_priority(each) for each in (item, *above)), *map(_priority, below)])
    low, high = ([_position(each) for each in side if _priority(each) == priority] for side in (above, below))
    with agenda.writing(item):
        if priority != _priority(item):
            item.priority = None if priority == Priority.NORMAL else priority
        if low or high:
            item.position = fmean(low + high) + STEP * (len(low) - len(high))


def _priority(item: Item) -> int:
    return item.priority or Priority.NORMAL


def _position(item: Item) -> float:
    return item.id if item.position is None else item.position


def tick_off(agenda: Agenda, item: Item, at: datetime) -> None:
    """A repeat goes on with its first date that is still ahead, so what was never done does not pile up."""
    schedule, zone = schedule_of(item), agenda.zone
    following = after_tick(schedule, zone, at)
    with agenda.writing(item):
        if following:
            assignments.pass_turn(item)
        if following == schedule:  # a chore that is done on its first day keeps its date, and is ticked all the same
            item.version += 1
        elif following:
            next_due.store_schedule(item, following, zone)
        else:
            item.done_at, item.done_by = at.replace(microsecond=0), agenda.author.person_name


def after_tick(schedule: Schedule, zone: ZoneInfo, at: datetime) -> Schedule | None:
    """The schedule once its first date is done, or None if no date follows."""
    if schedule.after_done:
        return next_due.after_done(schedule, zone, at, served=at)
    first = next(occurrences(schedule, zone), None)
    return _rest(schedule, zone, max(at, first.start)) if schedule.repeats and first else None


def reopen(agenda: Agenda, item: Item) -> None:
    with agenda.writing(item):
        item.done_at = item.done_by = None


def due(reading: Reading, zone: ZoneInfo) -> Schedule:
    """A day stays a day, and a span is due when it ends."""
    if reading.end and not reading.rules:
        reading = replace(reading, start=reading.end)
    if reading.has_time:
        return readings.for_reminder(reading, zone)
    whole_day = readings.for_appointment(replace(reading, end=None), zone)
    return whole_day.model_copy(update={"minutes": None})


def chore(wait: AfterDone, first: Reading | None, zone: ZoneInfo, now: datetime) -> Schedule:
    """A repeat after done. Unless its first time is named, it counts from now."""
    if wait.minutes:
        start = readings.moment_of(first) if first else now + wait.minutes * readings.MINUTE
        return Schedule(start=wall_time(start, ZoneInfo("UTC")), zone="UTC", after_done=wait)
    if first:
        return Schedule(start=wall_time(first.start, zone), all_day=not first.has_time, after_done=wait)
    today = Schedule(start=datetime.combine(now.astimezone(zone), time()), all_day=True, after_done=wait)
    return next_due.after_done(today, zone, now, now) or today


def _rest(schedule: Schedule, zone: ZoneInfo, after: datetime) -> Schedule | None:
    """The series without its dates up to `after`; None if that leaves none."""
    if not (first := next(occurrences(schedule, zone, after), None)):
        return None
    gone = takewhile(lambda found: found.start <= after, occurrences(schedule, zone))
    exceptions = schedule.exceptions | {found.key: Change(skipped=True) for found in gone}
    if len(schedule.rules) != 1 or schedule.extra:  # there is no one start that could move
        return schedule.model_copy(update={"exceptions": exceptions})
    # A date that was put off comes after later ones, and must stay.
    start = min([first.key, *(key for key, change in exceptions.items() if not change.skipped)])
    [text] = schedule.rules
    end = rules.parsed(text, schedule.start).end
    rule = rules.ending(text, end) if end and "COUNT" in text else text
    exceptions = {key: change for key, change in exceptions.items() if key >= start}
    return schedule.model_copy(update={"start": start, "rules": (rule,), "exceptions": exceptions})
