"""A schedule's rules in words."""

from collections import defaultdict
from datetime import datetime, time, timedelta
from itertools import pairwise

from markupsafe import Markup

from bot.views.translator import N_, Inflected, Translator
from scheduler.time.recurrence import DAY_MINUTES
from scheduler.time.rules import WEEKDAYS, parts
from scheduler.time.schedule import AfterDone, Schedule

WORDED = {
    "FREQ",
    "INTERVAL",
    "BYDAY",
    "BYMONTHDAY",
    "BYMONTH",
    "BYSETPOS",
    "BYHOUR",
    "BYMINUTE",
    "BYSECOND",
    "UNTIL",
    "COUNT",
    "WKST",
    "X-CYCLE",
    "X-LATER",
}
MOST_LISTED, FEWEST_STEPPED = 12, 6  # times of day
# A weekday's case and its ordinal's gender differ by language, so the catalogue words each weekday itself.
RECURRING = {  # as it stands in "every {weekdays}"
    "MO": N_("Monday"),
    "TU": N_("Tuesday"),
    "WE": N_("Wednesday"),
    "TH": N_("Thursday"),
    "FR": N_("Friday"),
    "SA": N_("Saturday"),
    "SU": N_("Sunday"),
}
COUNTED = {
    "MO": N_("{nth} Monday"),
    "TU": N_("{nth} Tuesday"),
    "WE": N_("{nth} Wednesday"),
    "TH": N_("{nth} Thursday"),
    "FR": N_("{nth} Friday"),
    "SA": N_("{nth} Saturday"),
    "SU": N_("{nth} Sunday"),
}
# The positions that most languages spell out.
POSITIONS = {
    1: N_("1st"),
    2: N_("2nd"),
    3: N_("3rd"),
    4: N_("4th"),
    -1: N_("last"),
    -2: N_("2nd last"),
}


def in_words(say: Translator, schedule: Schedule, with_times: bool = True) -> Markup:
    """Rules that differ only in their time of day are said once."""
    times: defaultdict[str, list[time]] = defaultdict(list)
    rules = [parts(rule) for rule in schedule.rules]
    for rule in rules:
        timed = not schedule.all_day and rule["FREQ"] not in ("HOURLY", "MINUTELY")
        start = schedule.start - timedelta(minutes=int(rule.get("X-LATER", 0)))
        times[_days(say, rule, start)] += _times(rule, schedule.start) if timed else []
    said = [
        _at_times(say, days, sorted(set(at))) if at and (with_times or len(at) > 1) else days
        for days, at in times.items()
    ]
    words = ["; ".join(said[:4]) or say.label("on several dates")]
    for cycle in dict.fromkeys(rule["X-CYCLE"] for rule in rules if "X-CYCLE" in rule):
        on, off = (say.length(int(days) * 24 * 60) for days in cycle.split(","))
        words.append(say.label("{on} on and {off} off", on=on, off=off))
    for minutes in dict.fromkeys(rule["X-LATER"] for rule in rules if "X-LATER" in rule):
        words.append(say.label("due {length} later", length=say.length(int(minutes))))
    if rules and all("COUNT" in rule for rule in rules):
        words.append(say.plural("once", "{count} times", sum(int(rule["COUNT"]) for rule in rules)))
    elif rules and all("UNTIL" in rule for rule in rules):
        last = datetime.strptime(max(rule["UNTIL"] for rule in rules)[:8], "%Y%m%d")
        words.append(say.label("until {day}", day=say.date(last)))
    return Markup(", ").join(words)


def after_done(say: Translator, wait: AfterDone) -> Markup:
    if wait.months:
        return say.plural("a month after it was done", "{count} months after it was done", wait.months)
    return say("{length} after it was done", length=say.length(wait.days * DAY_MINUTES + wait.minutes))


def _at_times(say: Translator, days: str, times: list[time]) -> str:
    """Many times at even steps are said as a step and a span."""
    steps = {(b.hour - a.hour) * 60 + b.minute - a.minute for a, b in pairwise(times)}
    if len(times) < FEWEST_STEPPED or len(steps) > 1:
        listed = [say.clock(at) for at in times[:MOST_LISTED]]
        if len(times) > MOST_LISTED:
            listed.append("…")
        return say.label("{days} at {times}", days=days, times=say.listed(listed))
    hours, minutes = divmod(step := steps.pop(), 60)
    every = (
        say.plural("every minute", "every {count} minutes", step)
        if minutes
        else say.plural("every hour", "every {count} hours", hours)
    )
    span = {"first": say.clock(times[0]), "last": say.clock(times[-1])}
    return say.label("{days}, {every} from {first} to {last}", days=days, every=every.unescape(), **span)


def _times(rule: dict[str, str], start: datetime) -> list[time]:
    hours, minutes = _numbers(rule, "BYHOUR") or [start.hour], _numbers(rule, "BYMINUTE") or [start.minute]
    return [time(hour, minute) for hour in hours for minute in minutes]


def _days(say: Translator, rule: dict[str, str], start: datetime) -> str:
    frequency, count = rule["FREQ"], int(rule.get("INTERVAL", 1))
    every = {
        "MINUTELY": say.plural("every minute", "every {count} minutes", count),
        "HOURLY": say.plural("every hour", "every {count} hours", count),
        "DAILY": say.plural("every day", "every {count} days", count),
        "WEEKLY": say.plural("every week", "every {count} weeks", count),
        "MONTHLY": say.plural("every month", "every {count} months", count),
        "YEARLY": say.plural("every year", "every {count} years", count),
    }[frequency].unescape()
    implied = [WEEKDAYS[start.weekday()]] if frequency == "WEEKLY" else []
    days = rule["BYDAY"].split(",") if "BYDAY" in rule else implied
    dates, positions, months = (_numbers(rule, name) for name in ("BYMONTHDAY", "BYSETPOS", "BYMONTH"))
    if positions == [-1] and dates and not days:  # "the 30th, or else the last day"
        dates, positions = [max(dates)], []
    if rule.keys() - WORDED or len(positions) > 1 or (dates and (days or positions)):
        return say.label("{every}, on certain days", every=every)
    if frequency == "YEARLY" and not days and len(dates) <= 1 and len(months) <= 1 and min(dates, default=1) > 0:
        day = datetime(2000, (months or [start.month])[0], (dates or [start.day])[0])
        return say.label("{every} on {day}", every=every, day=say.date(day, "MMMMd"))
    if days:
        words = _on_weekdays(say, every, days, positions, weekly=frequency in ("DAILY", "WEEKLY") and count == 1)
    elif dates or frequency == "MONTHLY":
        words = say.label(
            "{every} on the {day}", every=every, day=say.listed([_date(say, n) for n in dates or [start.day]])
        )
    else:
        words = every
    names = say.listed([say.babel.months["format"]["wide"][month] for month in months])
    if months and frequency in ("MONTHLY", "YEARLY"):
        return say.label("{day} in {months}", day=words, months=names)
    return say.label("{days} in {months}", days=words, months=names) if months else words


def _on_weekdays(say: Translator, every: str, days: list[str], positions: list[int], weekly: bool) -> str:
    weekdays = sorted((day[-2:] for day in days), key=WEEKDAYS.index)
    if positions:
        return say.label("{every} on the {day}", every=every, day=_counted(say, positions[0], weekdays))
    if all(day[:-2] for day in days):
        counted = say.listed([_counted(say, int(day[:-2]), [day[-2:]]) for day in days])
        return say.label("{every} on the {day}", every=every, day=counted)
    listed = say.listed([say.label(RECURRING[day]) for day in weekdays])
    if not weekly:
        return say.label("{every} on {weekdays}", every=every, weekdays=listed)
    return say.label("Monday to Friday") if _are_working(weekdays) else say.label("every {weekdays}", weekdays=listed)


def _counted(say: Translator, position: int, weekdays: list[str]) -> str:
    nth = _position(say, position)
    if len(weekdays) == 1:
        return say.label(COUNTED[weekdays[0]], nth=nth)
    if _are_working(weekdays):
        return say.label("{nth} working day", nth=nth)
    names = [say.babel.days["format"]["wide"][WEEKDAYS.index(day)] for day in weekdays]
    return say.label("{nth} {weekdays}", nth=nth, weekdays=say.listed(names))


def _are_working(weekdays: list[str]) -> bool:
    return set(weekdays) == set(WEEKDAYS[:5])


def _date(say: Translator, number: int) -> str:
    return _ordinal(say, number) if number > 0 else say.label("{nth} day", nth=_position(say, number))


def _position(say: Translator, number: int) -> Inflected:
    if number in POSITIONS:
        return say.inflected(POSITIONS[number])
    return _ordinal(say, number) if number > 0 else say.inflected(N_("{nth} last"), nth=_ordinal(say, -number))


def _ordinal(say: Translator, number: int) -> Inflected:
    """In digits. Its usual form is that of a day of the month."""
    by_category = {"one": N_("{n}st"), "two": N_("{n}nd"), "few": N_("{n}rd")}
    return say.inflected(by_category.get(say.babel.ordinal_form(number), N_("{n}th")), n=number)


def _numbers(rule: dict[str, str], name: str) -> list[int]:
    return [int(number) for number in rule.get(name, "").split(",") if number]
