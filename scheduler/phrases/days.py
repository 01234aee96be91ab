"""Which day of the calendar a meaning names."""

from calendar import monthrange
from collections.abc import Iterator
from datetime import date, timedelta

from dateutil.easter import easter
from dateutil.relativedelta import relativedelta

from scheduler.phrases.meaning import DATE_FIELDS, Meaning
from scheduler.phrases.reading import Unreadable

SECONDS = {"second": 1, "minute": 60, "hour": 3600, "day": 86_400, "week": 604_800}
WEEK = timedelta(weeks=1)
_MONTHS = {"month": 1, "year": 12}
_YEARS_BACK, _YEARS_AHEAD = 15, 80  # beyond these, four digits are likelier a clock time
_LEAP_CYCLE = 8


def length(lengths: tuple[Meaning, ...]) -> relativedelta:
    """Whole months and days, which follow the calendar, and the rest, which is elapsed time."""
    months = sum(item.amount * _MONTHS.get(item.unit or "", 0) for item in lengths)
    days = sum(item.amount * SECONDS[item.unit] / 86_400 for item in lengths if item.unit in ("day", "week"))
    return relativedelta(months=int(months), days=int(days + months % 1 * 30))


def elapsed(lengths: tuple[Meaning, ...]) -> timedelta:
    """What `length` leaves out: hours, minutes, seconds, and the half of "half a day"."""
    seconds = sum(
        (item.amount % 1 if item.unit == "day" else item.amount) * SECONDS[item.unit]
        for item in lengths
        if item.unit in ("second", "minute", "hour", "day")
    )
    return timedelta(seconds=round(seconds))


def duration(lengths: tuple[Meaning, ...]) -> timedelta | None:
    """All of it as elapsed time. None for months and the like, which have no fixed length."""
    if any(item.unit not in SECONDS for item in lengths):
        return None
    return timedelta(seconds=round(sum(item.amount * SECONDS[item.unit or ""] for item in lengths)))


def possible_days(meaning: Meaning, today: date, *, today_is_open: bool = False) -> list[date]:
    """The likelier day and, where the week is in doubt, the other.

    `today_is_open` says that the time named with the day is still ahead today.
    """
    if meaning.anchor:
        days = [_from_anchor(meaning, possible_days(meaning.anchor, today)[0])]
    elif meaning.calendar_week and meaning.weekdays and meaning.day is None:
        years = [meaning.year] if meaning.year else [today.year, today.year + 1]
        weeks = (date.fromisocalendar(year, meaning.calendar_week, meaning.weekdays[0] + 1) for year in years)
        days = [next(day for day in weeks if day >= today or meaning.year)]
    elif meaning.names(DATE_FIELDS) or meaning.days_ahead is not None:
        days = [_dated(meaning, today)]
    elif meaning.weekdays:
        days = _weekday(meaning, today, today_is_open)
    elif (meaning.later or meaning.earlier) and meaning.weeks_ahead is None:
        days = [today]
    else:
        raise Unreadable
    shift = length(meaning.later) - length(meaning.earlier)
    shift += relativedelta(days=meaning.plus_days, weeks=meaning.plus_weeks)
    workdays = int(sum(item.amount for item in meaning.later if item.unit == "workday"))
    return [_after_workdays(day + shift, workdays) for day in days]


def last_day(meaning: Meaning, first: date) -> date:
    """The end of a range that begins on `first`. "Until June" takes in all of June."""
    if meaning.weeks_ahead is not None and not meaning.weekdays:
        meaning = meaning._replace(weekdays=(6,))
    elif meaning.names(DATE_FIELDS) and (meaning.day, meaning.nth, meaning.easter, meaning.advent) == (None,) * 4:
        whole_year = meaning.month is None and meaning.months_ahead is None
        meaning = meaning._replace(day=-1, month=12 if whole_year else meaning.month)
    return possible_days(meaning, first)[0]


def _from_anchor(meaning: Meaning, anchor: date) -> date:
    if meaning.names(DATE_FIELDS) or meaning.days_ahead is not None:
        raise Unreadable
    if not meaning.weekdays:
        return anchor
    if meaning.which == "last":
        return anchor - timedelta((anchor.weekday() - meaning.weekdays[0]) % 7 or 7)
    return anchor + timedelta((meaning.weekdays[0] - anchor.weekday()) % 7 or 7)


def _weekday(meaning: Meaning, today: date, today_is_open: bool) -> list[date]:
    this_week = today + timedelta(meaning.weekdays[0] - today.weekday())
    coming = this_week if this_week > today else this_week + WEEK
    if meaning.weeks_ahead is not None:
        return [this_week + meaning.weeks_ahead * WEEK]
    if meaning.later:
        if any(item.unit != "week" for item in meaning.later):
            raise Unreadable
        return [coming, this_week] if this_week < today else [this_week]
    match meaning.which:
        case "last":
            return [this_week if this_week < today else this_week - WEEK]
        case "next_week" if this_week > today:
            return [coming + WEEK, coming]
        case "next" if this_week > today:
            return [coming + WEEK, coming] if (coming - today).days == 1 else [coming, coming + WEEK]
        case "this" if this_week == today:
            return [today, coming]
        case None if this_week == today and today_is_open:
            return [today, coming]
    return [coming]


def _dated(meaning: Meaning, today: date) -> date:
    if meaning.days_ahead is not None:
        day = today + timedelta(meaning.days_ahead)
        if meaning.names(DATE_FIELDS) and day not in _candidates(meaning, day):
            raise Unreadable
        candidates = [day]
    else:
        candidates = list(_candidates(meaning, today))
        if not candidates:
            raise Unreadable("no_such_date")
        day = next((day for day in candidates if day + timedelta(meaning.plus_days) >= today), candidates[-1])
    if meaning.weekdays and meaning.nth is None and day.weekday() != meaning.weekdays[0]:
        if meaning.month and candidates[0].weekday() == meaning.weekdays[0]:
            return candidates[0]  # the one that has just passed
        raise Unreadable("weekday_mismatch")
    return day


def _candidates(meaning: Meaning, today: date) -> Iterator[date]:
    """The days that fit, in order, from this year or month on."""
    year = _year(meaning, today)
    years = [year] if year else range(today.year, today.year + _LEAP_CYCLE + 1)
    if meaning.easter is not None:
        yield from (easter(year) + timedelta(meaning.easter) for year in years)
    elif meaning.advent is not None:
        eves = (date(year, 12, 24) for year in years)
        yield from (eve + timedelta(meaning.advent - eve.isoweekday() % 7) for eve in eves)
    else:
        if meaning.month:
            months = [date(year, meaning.month, 1) for year in years]
        elif year:
            raise Unreadable
        else:
            ahead = range(6) if meaning.months_ahead is None else [meaning.months_ahead]
            months = [today + relativedelta(months=count, day=1) for count in ahead]
        yield from (day for month in months for day in _in_month(meaning, month))


def _in_month(meaning: Meaning, month: date) -> list[date]:
    first_weekday, size = monthrange(month.year, month.month)
    numbers = list(range(1, size + 1))
    place = meaning.day
    if meaning.nth is not None and place is None:
        wanted = range(5) if meaning.workday else meaning.weekdays
        numbers = [number for number in numbers if (first_weekday + number - 1) % 7 in wanted]
        place = meaning.nth
    if place is None:
        raise Unreadable
    if place == 0 or abs(place) > len(numbers):
        return []
    return [month.replace(day=numbers[place - 1 if place > 0 else place])]


def _year(meaning: Meaning, today: date) -> int | None:
    if meaning.years_ahead is not None:
        return today.year + meaning.years_ahead
    if meaning.short_year is not None:
        year = today.year // 100 * 100 + meaning.short_year
        if meaning.loose and not 0 <= year - today.year <= 10:  # "8 May 18" may be six in the evening
            raise Unreadable
        return year
    if meaning.year and meaning.loose and not -_YEARS_BACK <= meaning.year - today.year <= _YEARS_AHEAD:
        raise Unreadable
    return meaning.year


def _after_workdays(day: date, count: int) -> date:
    if not count:
        return day
    weeks, rest = divmod(count - 1, 5)
    day += weeks * WEEK
    for _ in range(rest + 1):
        day += timedelta({4: 3, 5: 2}.get(day.weekday(), 1))
    return day
