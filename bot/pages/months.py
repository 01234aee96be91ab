"""The days that a week or a month shows, in the order of the reader's calendar."""

from calendar import Calendar
from datetime import date, timedelta

from bot.views.translator import Translator


def week_of(say: Translator, day: date) -> list[date]:
    first = day - timedelta((day.weekday() - say.babel.first_week_day) % 7)
    return [first + timedelta(number) for number in range(7)]


def month_of(say: Translator, day: date) -> list[date]:
    """Return the days of the whole weeks that cover that month."""
    return list(Calendar(say.babel.first_week_day).itermonthdates(day.year, day.month))


def months_around(day: date) -> tuple[date, date]:
    """Return the first days of the month before and of the month after."""
    first = day.replace(day=1)
    return (first - timedelta(1)).replace(day=1), (first + timedelta(31)).replace(day=1)


def name_of_months(say: Translator, first: date, last: date) -> str:
    names = say.babel.months["stand-alone"]
    if first.month == last.month:
        return f"{names['wide'][first.month]} {first.year}"
    both = f"{names['abbreviated'][first.month]} – {names['abbreviated'][last.month]}"
    return f"{both} {last.year}" if first.year == last.year else both
