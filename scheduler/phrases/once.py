"""The reading of something that happens once."""

from dataclasses import replace
from datetime import date, datetime, timedelta

from scheduler.phrases.clock import DAY, after, clocks_of, is_ahead, is_plain, on_wall, possible_times
from scheduler.phrases.days import elapsed, last_day, length, possible_days
from scheduler.phrases.language import Language
from scheduler.phrases.meaning import DATE_FIELDS, DAY_FIELDS, Meaning
from scheduler.phrases.reading import Doubt, Reading, Unreadable

_NIGHT_ENDS = 4  # until this hour, "tomorrow" may mean "after I have slept"
_MIDNIGHT = timedelta()


def read_once(meaning: Meaning, now: datetime, language: Language) -> Reading:
    clocks = clocks_of(meaning)
    if len(clocks) > 1 or meaning.times or meaning.more_days or meaning.more_nths or meaning.skipped:
        raise Unreadable
    if any(item.unit in ("second", "minute", "hour") for item in meaning.later + meaning.earlier) or (
        elapsed(meaning.later)
    ):
        return _counted_from_now(meaning, now)
    day = start_day(meaning, now.date())
    if clocks:
        clock = _sharing_half(clocks[0], meaning.end_clock, language)
        starts, doubt = (
            _timed_starts(day, clock, now, language)
            if day
            else _next_starts(clock, now, language, soonest=not meaning.end_clock)
        )
    elif day and not meaning.end_clock:
        days, doubt = _days(day, now, today_is_open=False)
        starts = [on_wall(each, _MIDNIGHT, now.tzinfo) for each in days]
    else:
        raise Unreadable
    vague = any(clock.hour is None and clock.part != "noon" for clock in clocks)
    first, *others = (
        Reading(start, bool(clocks), bool(day), vague=vague, end=_end(meaning, start, now.date(), language))
        for start in starts
    )
    return replace(first, other=others[0], doubt=doubt) if others else first


def start_time(meaning: Meaning, clock: Meaning, language: Language) -> list[timedelta]:
    return possible_times(_sharing_half(clock, meaning.end_clock, language), language)


def end_of_time(meaning: Meaning, start: datetime, day: date, language: Language) -> datetime | None:
    """The first moment after `start` that the end of a range of hours can mean."""
    if meaning.end_clock is None:
        return None
    offsets = possible_times(meaning.end_clock, language)
    if day > start.date():
        return on_wall(day, offsets[0], start.tzinfo)
    ends = (on_wall(day, offset + extra, start.tzinfo) for offset in offsets for extra in (_MIDNIGHT, DAY))
    return min(end for end in ends if end > start)


def _counted_from_now(meaning: Meaning, now: datetime) -> Reading:
    rest = meaning._replace(later=(), earlier=())
    if (meaning.clocks and not meaning.same_time) or meaning.part or meaning.end_day or meaning.end_clock:
        raise Unreadable
    if rest.names(DAY_FIELDS) and possible_days(rest, now.date())[0] != now.date():
        raise Unreadable
    days = length(meaning.later) - length(meaning.earlier)
    start = after(now + days if days else now, elapsed(meaning.later) - elapsed(meaning.earlier))
    end = after(start + length(meaning.lasting), elapsed(meaning.lasting)) if meaning.lasting else None
    return Reading(start, has_time=True, has_day=True, relative=not days, end=end)


def start_day(meaning: Meaning, today: date) -> Meaning | None:
    """The day that is named. That of a range takes its month and year from the range's end."""
    day = meaning
    if meaning.since:
        if meaning._replace(since=None).names(DAY_FIELDS):
            raise Unreadable
        day = meaning.since
    if (end := meaning.end_day) and day.day and not day.month and end.month:  # "3-7 May"
        last = last_day(end, today)
        month = last if day.day <= last.day else last.replace(day=1) - DAY
        return day._replace(year=month.year, month=month.month)
    if end and day.month and end.year and not day.year:
        return day._replace(year=end.year - (day.month > (end.month or 12)))
    return day if day.names(DAY_FIELDS) else None


def _days(day: Meaning, now: datetime, *, today_is_open: bool) -> tuple[list[date], Doubt]:
    days = possible_days(day, now.date(), today_is_open=today_is_open)
    if (day.days_ahead or 0) > 0 and now.hour < _NIGHT_ENDS and not (day.weekdays or day.names(DATE_FIELDS)):
        return [days[0], days[0] - DAY], Doubt.AFTER_MIDNIGHT
    return days, Doubt.WHICH_WEEK


def _timed_starts(day: Meaning, clock: Meaning, now: datetime, language: Language) -> tuple[list[datetime], Doubt]:
    offsets = possible_times(clock, language)
    if clock.digital and language.counts_to_24 and day.weekdays and day.month and clock.hour != 12:
        offsets.sort()  # "Sa, 21. Sept, 1:30" is written as a calendar prints it
    days, doubt = _days(day, now, today_is_open=is_ahead(on_wall(now.date(), offsets[0], now.tzinfo), now))
    if day.days_ahead == 0 and clock.overnight and offsets[0] >= DAY and now.hour < _NIGHT_ENDS:
        this_night = on_wall(days[0], offsets[0] - DAY, now.tzinfo)
        if is_ahead(this_night, now):
            return [this_night], doubt
    first, *other_days = (on_wall(each, offsets[0], now.tzinfo) for each in days)
    if other_days and is_ahead(other_days[0], now) and is_ahead(first, now):
        return [first, other_days[0]], doubt
    starts = [on_wall(days[0], offset, now.tzinfo) for offset in offsets]
    ahead = [start for start in starts if is_ahead(start, now)] or starts[:1]
    return ahead[:1] if is_plain(clock, language) else ahead, Doubt.HALF_OF_DAY


def _next_starts(clock: Meaning, now: datetime, language: Language, *, soonest: bool) -> tuple[list[datetime], Doubt]:
    offsets = possible_times(clock, language)
    starts = []
    for offset in offsets:
        today = on_wall(now.date(), offset % DAY, now.tzinfo)
        starts.append(today if is_ahead(today, now) else on_wall(now.date() + DAY, offset % DAY, now.tzinfo))
    if is_plain(clock, language):
        return starts[:1], Doubt.HALF_OF_DAY
    both_are_waking_hours = offsets[0] < offsets[-1]
    return sorted(starts) if soonest and both_are_waking_hours else starts, Doubt.HALF_OF_DAY


def _sharing_half(clock: Meaning, end: Meaning | None, language: Language) -> Meaning:
    """In "7-9pm" the start takes its half of the day from the end."""
    if end is None or not (end.half or end.part) or len(offsets := possible_times(clock, language)) == 1:
        return clock
    earlier = [offset for offset in offsets if offset < possible_times(end, language)[0]]
    return clock._replace(half="pm" if max(earlier or offsets) >= DAY / 2 else "am")


def _end(meaning: Meaning, start: datetime, today: date, language: Language) -> datetime | None:
    timed = bool(meaning.clocks or meaning.part)
    if meaning.lasting:
        if meaning.end_day or meaning.end_clock or (elapsed(meaning.lasting) and not timed):
            raise Unreadable
        end = after(start + length(meaning.lasting), elapsed(meaning.lasting))
        return end if timed else max(start, end - DAY)
    day = start.date()
    if last := meaning.end_day:
        day = last_day(last, today if counts_from_today(last) else day)
        if day < start.date():
            raise Unreadable
        if not meaning.end_clock:
            return datetime.combine(day, start.timetz()) if day > start.date() else None
    return end_of_time(meaning, start, day, language)


def counts_from_today(day: Meaning) -> bool:
    """ "Until tomorrow" does, whereas "until Friday" counts from the start of its range."""
    ahead = (day.days_ahead, day.weeks_ahead, day.months_ahead, day.years_ahead, day.which)
    return bool(day.later) or any(field is not None for field in ahead)
