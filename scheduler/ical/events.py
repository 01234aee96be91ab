"""What goes into a calendar file and what comes out of one."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from scheduler.time.schedule import Schedule

ALL_DAY_LEAD = 9 * 60  # an all-day event's alarms count from 09:00 here, and from midnight in a file

LeftOut = Literal[
    "not_an_event",  # a to-do, a journal entry, free/busy times
    "no_start",  # or a date that cannot be read
    "bad_rule",
    "unknown_zone",
    "duplicate",  # another version of the same event is newer
    "alarm",  # only the alarm is left out
    "far_dates",  # a series that no rule can express is cut short
]
Refusal = Literal["not_a_calendar", "broken", "too_many"]


@dataclass(frozen=True)
class Event:
    uid: str
    title: str
    schedule: Schedule
    location: str | None = None
    notes: str | None = None
    participants: tuple[str, ...] = ()
    alarms: tuple[int, ...] = ()  # minutes before the start; before 09:00 of the first day if all-day
    cancelled: bool = False
    # One occurrence that came without its series: that series' UID, and the original start as an instant.
    replaces: tuple[str, datetime] | None = None


@dataclass(frozen=True)
class Contents:
    events: list[Event]
    left_out: Counter[LeftOut]


class BadCalendar(ValueError):
    def __init__(self, reason: Refusal, cause: str) -> None:
        super().__init__(reason, cause)  # both, so that it survives the way back from a worker process
        self.reason, self.cause = reason, cause

    def __str__(self) -> str:
        return self.cause


class Unusable(Exception):
    """One event cannot be read; the others still are."""

    def __init__(self, reason: LeftOut) -> None:
        self.reason = reason
