"""What a phrase says, in any language and before any calendar is consulted.

The grammars fill these fields by name.
"""

from enum import IntEnum
from typing import Any, Literal, NamedTuple

TimeUnit = Literal["second", "minute", "hour", "day", "workday", "week", "month", "year"]
DayPart = Literal["morning", "late_morning", "noon", "afternoon", "evening", "night"]
Features = dict[str, Any]  # a Meaning under construction


class Loose(IntEnum):
    """What a phrase needs before it counts as a time in the middle of other words."""

    NOTHING = 0
    NO_NOUN = 1  # "Sunday", "weekly": not to be describing the word after it
    COMPANY = 2  # "sun", "Easter": more of a time beside it
    BOUNDARY = 3  # "tomorrow 9": no word that the number could be counting
    WHOLE = 4  # "night", "about 8": to be all that was said


class Meaning(NamedTuple):
    # A day
    year: int | None = None
    short_year: int | None = None
    month: int | None = None
    day: int | None = None  # -1 is the month's last
    weekdays: tuple[int, ...] = ()  # 0 is Monday
    through: int | None = None  # the last of a run of weekdays
    which: Literal["this", "coming", "next", "next_week", "last"] | None = None
    nth: int | None = None  # of that weekday in the month; -1 is the last
    workday: bool = False  # `nth` counts Monday to Friday
    days_ahead: int | None = None
    weeks_ahead: int | None = None
    calendar_week: int | None = None
    months_ahead: int | None = None
    years_ahead: int | None = None
    easter: int | None = None  # days after Easter Sunday
    advent: int | None = None  # days after the fourth Sunday of Advent
    plus_days: int = 0
    plus_weeks: int = 0
    anchor: "Meaning | None" = None  # the day that `later`, `earlier` or a weekday counts from

    # A time of day: each of `clocks` holds the fields below it
    clocks: tuple["Meaning", ...] = ()
    hour: int | None = None
    minute: int = 0
    second: int = 0
    past: int = 0  # minutes after the hour
    to: int = 0  # minutes before it
    half: Literal["am", "pm"] | None = None
    exact: bool = False  # on the 24-hour clock for certain
    digital: bool = False  # written like 7:30
    part: DayPart | None = None
    overnight: bool = False  # "Friday night at 2" is on Saturday
    same_time: bool = False  # as now
    zone: str | None = None
    east: int | None = None  # hours ahead of UTC
    west: int | None = None
    offset_minutes: int = 0

    # Lengths of time: each is an `amount` of a `unit`
    later: tuple["Meaning", ...] = ()
    earlier: tuple["Meaning", ...] = ()
    lasting: tuple["Meaning", ...] = ()
    amount: float = 0
    unit: TimeUnit | None = None

    # Ranges and repeats
    since: "Meaning | None" = None
    end_day: "Meaning | None" = None
    end_clock: "Meaning | None" = None
    every: TimeUnit | None = None
    recurring: bool = False  # "on Mondays", which does not say how often on a Monday
    interval: float = 1
    stride: int = 1  # a quarter is three months
    more_days: tuple[int, ...] = ()  # "the 1st and 15th"
    more_nths: tuple[int, ...] = ()
    skipped: tuple[int, ...] = ()  # weekdays
    active: tuple["Meaning", ...] = ()  # the "3 weeks on" of a cycle
    resting: tuple["Meaning", ...] = ()  # and its "1 week off"
    daytime: bool = False  # `clocks` and `end_clock` only bound a repeat within the day
    times: int | None = None
    times_each: int | None = None  # "twice a day"

    # How good a reading this is
    cost: int = 0  # of several readings the cheapest wins
    loose: int = Loose.NOTHING
    only: str | None = None  # the locale whose custom this is
    unless: str | None = None

    @property
    def repeats(self) -> bool:
        return bool(self.every or self.recurring)

    @property
    def is_within_day(self) -> bool:
        return self.every in ("second", "minute", "hour")

    def names(self, fields: frozenset[str]) -> bool:
        return any(getattr(self, field) != self._field_defaults[field] for field in fields)

    def features(self) -> Features:
        return {name: value for name, value in self._asdict().items() if value != self._field_defaults[name]}

    def said(self) -> Features:
        """Its features, without those that only rank it."""
        return {name: value for name, value in self.features().items() if name not in RANKING}


DATE_FIELDS = frozenset(
    {"year", "short_year", "month", "day", "nth", "easter", "advent", "months_ahead", "years_ahead"}
)
DAY_FIELDS = DATE_FIELDS | {
    "weekdays",
    "days_ahead",
    "weeks_ahead",
    "calendar_week",
    "anchor",
    "later",
    "earlier",
    "since",
}

LISTS = frozenset(name for name, default in Meaning._field_defaults.items() if default == ())
RANKING = ("cost", "loose", "only", "unless")
_SUMS = frozenset({"value", "amount", "cost", "past", "to", "plus_days", "plus_weeks"})


def unite(first: Features, second: Features, *, extend_lists: bool = True) -> Features | None:
    """Both together, or None if they contradict each other."""
    if not first or not second:
        return first or second
    united = first | second
    if len(united) == len(first) + len(second):
        return united
    for name in first.keys() & second.keys():
        if name in _SUMS or (extend_lists and name in LISTS):
            united[name] = first[name] + second[name]
        elif name == "loose":
            united[name] = max(first[name], second[name])
        elif name in LISTS or first[name] != second[name]:
            return None
    return united
