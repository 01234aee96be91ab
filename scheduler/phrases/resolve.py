"""From what a phrase says to the moment that it means."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime
from typing import get_args

from scheduler.phrases.clock import named_zone
from scheduler.phrases.language import Language
from scheduler.phrases.meaning import Loose, Meaning, TimeUnit
from scheduler.phrases.once import read_once
from scheduler.phrases.reading import Doubt, Reading, Unreadable
from scheduler.phrases.repeats import is_repeat, read_repeat

_UNITS = get_args(TimeUnit)  # from small to large


def resolve(meaning: Meaning, now: datetime, language: Language) -> Reading:
    sizes = [_UNITS.index(length.unit) for length in meaning.later]
    if sizes != sorted(set(sizes), reverse=True):
        raise Unreadable  # "in 2 hours a day off" is not 26 hours
    if meaning.daytime and not meaning.is_within_day:
        raise Unreadable
    zone = named_zone(meaning)
    repeats = is_repeat(meaning)
    if zone and not meaning.zone and repeats:
        raise Unreadable  # an offset says nothing about the other half of the year
    if meaning.same_time:
        if meaning.clocks:
            raise Unreadable
        meaning = meaning._replace(clocks=(Meaning(hour=now.hour, minute=now.minute, exact=True),))
    if zone and meaning.days_ahead is not None:  # "tomorrow" is the speaker's, whatever the date is there
        lag = now.date() - now.astimezone(zone).date()
        meaning = meaning._replace(days_ahead=meaning.days_ahead + lag.days)
    try:
        reading = (read_repeat if repeats else read_once)(meaning, now.astimezone(zone or now.tzinfo), language)
        return _in_zone(reading, meaning.zone, now) if zone else reading
    except Unreadable:
        raise
    except (OverflowError, ValueError) as error:  # beyond the calendar's last year
        raise Unreadable("no_such_date") from error


def first_reading(meanings: Iterable[Meaning], now: datetime, language: Language) -> tuple[Meaning, Reading]:
    """The likeliest meaning that makes sense. A date that is plainly meant and impossible ends the search."""
    refusal = Unreadable()
    for meaning in meanings:
        try:
            return meaning, resolve(meaning, now, language)
        except Unreadable as error:
            if refusal.reason == "unknown":
                refusal = error
            if error.reason != "unknown" and meaning.loose < Loose.BOUNDARY:
                break
    raise refusal


def _in_zone(reading: Reading, name: str | None, now: datetime) -> Reading:
    """A bare offset fixes the instant, which is then shown in the chat's zone."""
    if reading.doubt == Doubt.AFTER_MIDNIGHT:  # it is night there, and not where the speaker is
        reading = replace(reading, other=None, doubt=None)
    other = reading.other and _in_zone(reading.other, name, now)
    if name:
        return replace(reading, zone=name, other=other)
    end = reading.end and reading.end.astimezone(now.tzinfo)
    return replace(reading, start=reading.start.astimezone(now.tzinfo), end=end, other=other)
