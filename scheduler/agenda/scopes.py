"""Changes to a series that begin at one of its dates: to that date alone, or to it and all that follow."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import date, datetime, time

from scheduler.agenda import assignments, limits, moving, series, stretches, texts
from scheduler.agenda.assignments import Assignment
from scheduler.agenda.kinds import kind_of
from scheduler.agenda.limits import Refused
from scheduler.agenda.next_due import TICK, occurrence_at, schedule_of
from scheduler.agenda.plans import editor_of
from scheduler.agenda.writes import Agenda, active_reminders
from scheduler.phrases import Reading
from scheduler.time import rules
from scheduler.time.recurrence import Occurrence, occurrences
from scheduler.time.schedule import Schedule
from storage.tables import Item

# What the second part of a series has from the first.
INHERITED = (
    "location",
    "notes",
    "participants",
    "foreign",
    "busy",
    "watched",
    "list_name",
    "priority",
    "first_year",
    "thread",
    "person_id",
    "person_name",
    "calendar_id",
)


def date_at(agenda: Agenda, item: Item, start: datetime) -> Occurrence:
    """Return the item's date that begins at this moment, or refuse."""
    if not (found := occurrence_at(schedule_of(item), agenda.zone, start)):
        raise Refused("no_such_occurrence")
    return found


def describe_one(agenda: Agenda, item: Item, start: datetime, given: Mapping[str, str]) -> None:
    """Give one date its own title, location or notes. An empty text brings back that of the series."""
    if len(given.get("notes", "")) > limits.MAX_NOTES:
        raise Refused("notes_too_long")
    own = {name: (texts.clean if name == "notes" else texts.optional)(text) or None for name, text in given.items()}
    agenda.amend(item, series.describing(schedule_of(item), date_at(agenda, item, start), own))


def move_one(agenda: Agenda, item: Item, start: datetime, to: datetime, minutes: int | None) -> None:
    schedule = schedule_of(item)
    if to != start:
        agenda.check_ahead(to + schedule.slack)
    agenda.reschedule(item, series.moving(schedule, agenda.zone, date_at(agenda, item, start), to, minutes))


def skip_one(agenda: Agenda, item: Item, start: datetime) -> None:
    agenda.amend(item, series.skipping(schedule_of(item), date_at(agenda, item, start)))


def cancel_from(agenda: Agenda, item: Item, start: datetime) -> None:
    """End the series before that date. If it has no earlier one, it is cancelled."""
    if _has_date_between(agenda, item, None, start):
        editor_of(item).end(agenda, item, start - TICK)
    else:
        agenda.cancel(item)


def following(agenda: Agenda, item: Item, start: datetime) -> Item:
    """Return an item whose next date is this one, so that a change from now on leaves the dates before it alone."""
    is_later = _has_date_between(agenda, item, agenda.author.at - schedule_of(item).slack, start)
    return _split(agenda, item, start) if is_later else item


def move_following(agenda: Agenda, item: Item, start: datetime, to: Reading, minutes: int | None) -> Item:
    """Give this date and all after it a new day or time, and a length. Return the item that has them."""
    item, was = following(agenda, item, start), start.astimezone(agenda.zone)
    if to.start != was:
        editor_of(item).move(agenda, item, replace(to, has_day=to.start.date() != was.date(), end=None))
    if kind_of(item).takes_time:
        moving.resize(agenda, item, minutes)
    if (own := occurrence_at(schedule_of(item), agenda.zone, start)) and own.change and own.change.start:
        move_one(agenda, item, start, to.start, minutes)  # A date that was moved alone does not follow its series.
    return item


def set_last_day(agenda: Agenda, item: Item, day: date | None) -> None:
    """Let the series end with that day, or never. Its times stay as they are."""
    schedule = schedule_of(item)
    parts = ({k: v for k, v in rules.parts(rule).items() if k not in ("UNTIL", "COUNT")} for rule in schedule.rules)
    endless = [rules.joined(each) for each in parts]
    ended = [rules.ending(rule, datetime.combine(day, time(23, 59, 59))) for rule in endless] if day else endless
    new = schedule.model_copy(update={"rules": tuple(ended)})
    if not next(occurrences(new, agenda.zone), None):
        raise Refused("never")
    agenda.amend(item, new)


def replace_following(agenda: Agenda, item: Item, start: datetime, new: Schedule) -> Item:
    """Put another schedule in place of this date and all after it. Return the item that has it."""
    if _has_date_between(agenda, item, None, start):
        item = _split(agenda, item, start)
    if new.repeats:
        old = schedule_of(item)
        new = stretches.with_exceptions_of(old, new, agenda.zone, start)
        new = new.model_copy(update={"pauses": tuple(pause for pause in old.pauses if not pause.is_exclusion)})
    agenda.reschedule(item, new)
    return item


def _has_date_between(agenda: Agenda, item: Item, since: datetime | None, until: datetime) -> bool:
    first = next(occurrences(schedule_of(item), agenda.zone, since), None)
    return first is not None and first.start < until


def _split(agenda: Agenda, item: Item, start: datetime) -> Item:
    """End the series before that date, and return a new item with the rest of it."""
    if not (rest := stretches.rest(schedule_of(item), agenda.zone, start - TICK)):
        raise Refused("no_such_occurrence")
    in_turn = [member.person_id for member in assignments.in_turn(item, agenda.chat, start)]
    editor_of(item).end(agenda, item, start - TICK)
    later = agenda.new(item.kind, item.title, rest)
    with agenda.writing(later):
        for name in INHERITED:
            setattr(later, name, getattr(item, name))
        if item.assignment is not None:
            later.assignment = Assignment(person_ids=in_turn, since=start).model_dump(mode="json")
        for old in active_reminders(item):
            new = agenda.add_reminder(later, old.minutes_before)
            new.message, new.insist_minutes = old.message, old.insist_minutes
        if not later.reminders:  # A cancelled row keeps the default reminder away.
            agenda.add_reminder(later, 0).cancelled = True
    agenda.tx.flush()
    return later
