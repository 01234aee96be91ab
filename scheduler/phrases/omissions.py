"""Schedules that are clear but for one thing, which the person is then asked for."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta
from enum import StrEnum

from scheduler.phrases.meaning import Meaning
from scheduler.phrases.repeats import is_repeat


class Missing(StrEnum):
    DAY = "day"  # "next week"
    HOURS = "hours"  # "3 times a day"
    WEEKDAYS = "weekdays"  # "twice a week"


@dataclass(frozen=True)
class Omission:
    missing: Missing
    words: str  # what was said of the schedule; `read_answer` completes it
    count: int = 1  # how many hours or weekdays
    days: tuple[date, ...] = ()  # the days to choose from, if they are few


def omission(meaning: Meaning, words: str, now: datetime) -> Omission | None:
    """What a meaning that names no moment lacks, if it lacks only one thing."""
    count = meaning.times_each or 1
    if count > 1 and meaning.every == "day" and not meaning.clocks:
        return Omission(Missing.HOURS, words, count)
    if count > 1 and meaning.every == "week" and not meaning.weekdays:
        return Omission(Missing.WEEKDAYS, words, count)
    names_day = meaning.weekdays or meaning.day is not None or meaning.days_ahead is not None or meaning.later
    if is_repeat(meaning) or names_day:
        return None
    if meaning.weeks_ahead is not None and meaning.weeks_ahead >= 0:
        monday = now.date() + timedelta(weeks=meaning.weeks_ahead, days=-now.weekday())
        week = (monday + timedelta(count) for count in range(7))
        return Omission(Missing.DAY, words, days=tuple(day for day in week if day >= now.date()))
    if meaning.month or meaning.calendar_week or (meaning.months_ahead is not None and meaning.months_ahead >= 0):
        return Omission(Missing.DAY, words)
    return None
