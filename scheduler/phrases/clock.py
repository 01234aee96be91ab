"""Which time of day a meaning names. Times are offsets from midnight, so that they can run past it."""

from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

from scheduler.phrases.language import Language
from scheduler.phrases.meaning import DayPart, Meaning
from scheduler.phrases.reading import Unreadable

HOUR = timedelta(hours=1)
HALF_DAY = 12 * HOUR
DAY = 24 * HOUR
_PARTS = {"morning": 8, "late_morning": 10, "noon": 12, "afternoon": 15, "evening": 18, "night": 21}
_DAWN = 6


def clocks_of(meaning: Meaning) -> list[Meaning]:
    """Its clock times, each with the part of the day that was named for all of them."""
    clocks = meaning.clocks or ((Meaning(),) if meaning.part else ())
    return [clock._replace(part=clock.part or meaning.part, overnight=meaning.overnight) for clock in clocks]


def possible_times(clock: Meaning, language: Language) -> list[timedelta]:
    """The likelier time and, where the half of the day is open, the other."""
    if clock.hour is None:
        return [_PARTS[clock.part or "morning"] * HOUR]
    if clock.hour > 24 or clock.minute > 59 or (clock.hour == 24 and clock.minute):
        raise Unreadable
    minutes = timedelta(minutes=clock.minute + clock.past - clock.to, seconds=clock.second)
    if (hour := _settled_hour(clock, clock.hour)) is not None:
        offset = hour * HOUR + minutes
        return [offset + DAY if offset < timedelta() else offset]
    early = (clock.hour * HOUR + minutes) % HALF_DAY
    waking = language.first_waking_hour
    if clock.digital:  # whoever writes out the minutes of an early hour tends to mean it
        waking -= 2 if language.counts_to_24 else 1
    return [early, early + HALF_DAY] if early >= waking * HOUR else [early + HALF_DAY, early]


def is_plain(clock: Meaning, language: Language) -> bool:
    """Whether the other half of the day is too unlikely to offer, as for a German "9:30"."""
    return clock.digital and language.counts_to_24 and (clock.hour or 0) >= _DAWN


def _settled_hour(clock: Meaning, hour: int) -> int | None:
    if hour > 12:
        if clock.half == "am" or clock.part in ("morning", "late_morning"):
            raise Unreadable
        return hour
    if clock.half == "pm":
        return 24 if hour == 12 and clock.part in ("evening", "night") else hour % 12 + 12
    if clock.half == "am":
        hour %= 12
        return hour + 24 if clock.overnight and hour < _DAWN else hour
    if clock.part:
        return _hour_in_part(clock, hour, clock.part)
    return hour if clock.exact or hour == 0 else None


def _hour_in_part(clock: Meaning, hour: int, part: DayPart) -> int:
    match part:
        case "morning":
            return 0 if hour == 12 and clock.to <= clock.past else hour
        case "late_morning":
            return hour
        case "noon":
            return hour if hour >= 10 else hour + 12
        case "afternoon" if hour in (10, 11):  # Some languages have one word for all of the daytime.
            raise Unreadable
        case "afternoon":
            return hour % 12 + 12
        case "evening":
            return hour + 24 if hour < 3 else hour + 12
        case "night" if hour < _DAWN:
            return hour + 24 * clock.overnight
        case "night":
            return hour + 12


def named_zone(meaning: Meaning) -> tzinfo | None:
    if meaning.zone:
        return ZoneInfo(meaning.zone)
    if meaning.east is None and meaning.west is None:
        return None
    offset = timedelta(hours=meaning.east or meaning.west or 0, minutes=meaning.offset_minutes)
    return timezone(offset if meaning.west is None else -offset)


def on_wall(day: date, offset: timedelta, zone: tzinfo | None) -> datetime:
    """A skipped time moves forward by the gap, and a repeated one is the first."""
    return (datetime.combine(day, time(), zone) + offset).astimezone(UTC).astimezone(zone)


def after(moment: datetime, elapsed: timedelta) -> datetime:
    return (moment.astimezone(UTC) + elapsed).astimezone(moment.tzinfo)


def is_ahead(moment: datetime, now: datetime) -> bool:
    return moment.timestamp() > now.timestamp()  # `>` would compare wall clocks, and ignore the fold
