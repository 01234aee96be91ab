"""From the dates, times and repeat in an item's form to a reading, and to a schedule."""

from dataclasses import replace
from datetime import date, datetime, time, timedelta

from bot.features.agenda.pages.item_fields import AFTER_DONE, IN_WORDS, KEEP, REPEATS
from bot.features.agenda.pages.kinds import KindPages
from bot.pages.fields import InvalidField, required
from bot.pages.outcomes import Problem
from bot.pages.page import Form
from scheduler import phrases
from scheduler.agenda import series
from scheduler.agenda.kinds import KINDS
from scheduler.agenda.next_due import DAY
from scheduler.agenda.overview import Entry
from scheduler.phrases import Reading
from scheduler.time import rules
from scheduler.time.schedule import UNDATED, AfterDone, Schedule
from scheduler.todos import operations as todos

LONGEST_NIGHT = timedelta(hours=12)  # An end before the start means the next day, up to this length.
LONGEST_STEP = 999


def reading_of(form: Form, kind: KindPages) -> Reading | None:
    """Return when it begins and ends, without its repeat. Only a to-do may have no date."""
    fields, zone, needs_time = form.fields, form.say.zone, not KINDS[kind.kind].stays_until_done
    if "date" not in fields and not needs_time:
        if "time" in fields or fields.text("repeat") in (*REPEATS, KEEP, IN_WORDS):
            raise Problem(form.say("Please choose a date."), "date")
        return None
    day, at = required("date", fields.day), None if "all_day" in fields else fields.clock("time")
    if at is None and needs_time and "all_day" not in fields:
        raise Problem(form.say("Please choose a time."), "time")
    start = datetime.combine(day, at or time(), zone)
    return form.context.zoned(Reading(start, has_time=at is not None, has_day=True, end=_end(form, start, at is None)))


def schedule_from(form: Form, kind: KindPages, old: Entry | None = None) -> Schedule:
    reading, repeat, zone = reading_of(form, kind), form.fields.text("repeat"), form.say.zone
    wait = old.schedule.after_done if old and repeat == KEEP else None
    if repeat == AFTER_DONE and AFTER_DONE in kind.fields:
        wait = AfterDone(days=_step(form))
    if wait:
        return todos.chore(wait, reading, zone, form.now)
    if not reading:
        return UNDATED
    if repeat == IN_WORDS:
        return kind.schedule(_in_words(form, reading), zone)
    if repeat == KEEP and old:
        kept = series.rules_left(old.schedule, zone, old.start)
        reading = replace(reading, rules=tuple(kept), elapsed=old.schedule.elapsed)
    elif repeat in REPEATS:
        reading = replace(reading, rules=(_rule(form, repeat.upper(), reading.start.date()),))
    return kind.schedule(replace(reading, rules=tuple(_ended(form, rule) for rule in reading.rules)), zone)


def _end(form: Form, start: datetime, is_all_day: bool) -> datetime | None:
    last_day, at = form.fields.day("end_date"), time() if is_all_day else form.fields.clock("end_time")
    if not last_day and (is_all_day or at is None):
        return None
    end = datetime.combine(last_day or start.date(), start.time() if at is None else at, start.tzinfo)
    if not last_day and end < start and end + DAY - start <= LONGEST_NIGHT:
        end += DAY
    if end < start:
        raise Problem(form.say("The end is before the start."), "end_date" if last_day else "end_time")
    return end if end > start else None


def _rule(form: Form, frequency: str, day: date) -> str:
    """A month that lacks the day has its last one instead."""
    parts = {"FREQ": frequency} | ({"INTERVAL": str(step)} if (step := _step(form)) > 1 else {})
    if frequency == "WEEKLY":
        chosen = [name for number, name in enumerate(rules.WEEKDAYS) if number in form.fields.numbers("weekdays")]
        parts["BYDAY"] = ",".join(chosen) or rules.WEEKDAYS[day.weekday()]
    elif frequency == "MONTHLY" and day.day > series.SHORTEST_MONTH:
        parts |= {"BYMONTHDAY": ",".join(map(str, range(series.SHORTEST_MONTH, day.day + 1))), "BYSETPOS": "-1"}
    elif frequency == "YEARLY" and (day.month, day.day) == (2, 29):
        parts |= {"BYMONTH": "2", "BYMONTHDAY": "-1"}
    return rules.joined(parts)


def _step(form: Form) -> int:
    step = form.fields.number("every")
    if step is not None and not 1 <= step <= LONGEST_STEP:
        raise InvalidField("every")
    return step or 1


def _ended(form: Form, rule: str) -> str:
    if last_day := form.fields.day("until"):
        return rules.ending(rule, datetime.combine(last_day, time(23, 59, 59)))
    return rules.joined({name: value for name, value in rules.parts(rule).items() if name != "UNTIL"})


def _in_words(form: Form, reading: Reading) -> Reading:
    """Read a repeat such as "every last Friday", from the form's date on."""
    at, words = f"{reading.start:%H:%M}" if reading.has_time else None, required("rule", form.fields.text)
    try:
        read = phrases.read_parts(f"{reading.start:%F}", at, words, form.context.written, form.say.spoken)
    except phrases.Unreadable:
        read = reading
    if not read.rules:
        raise Problem(form.say("I cannot read that repeat. Try “every second Tuesday of the month”."), "rule")
    return replace(read, end=reading.end and read.start + (reading.end - reading.start))
