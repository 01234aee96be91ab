"""Between the zones of a calendar file and IANA's."""

import re
from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta
from functools import cache
from itertools import islice, takewhile
from typing import Any, cast
from zoneinfo import ZoneInfo, available_timezones

from icalendar import Timezone, vUTCOffset
from icalendar.timezone.windows_to_olson import WINDOWS_TO_OLSON

from scheduler.ical.events import Unusable
from scheduler.ical.syntax import Component
from scheduler.time.recurrence import instant, wall_time
from scheduler.time.rules import Rule, checked, stamp

UTC_ZONE = ZoneInfo("UTC")

# Where several zones keep the same time, the first of these lends its name.
_LIKELY = (
    *("Europe/Berlin", "Europe/London", "Europe/Athens", "Australia/Sydney"),
    *("America/New_York", "America/Chicago", "America/Denver", "America/Los_Angeles"),
    *(f"Etc/GMT{hours:+}" for hours in range(-14, 13)),
    *WINDOWS_TO_OLSON.values(),
)
_LEAST_AGREEMENT = 0.85  # Outlook applies today's rules to years in which the clocks changed on other days
_MOST_CHANGES = 24

_Change = tuple[datetime, timedelta]  # from this instant on, this offset


class Zones:
    """The zones of one calendar."""

    def __init__(self, calendar: Component, chat_zone: ZoneInfo) -> None:
        self.chat = chat_zone
        self.default = _named(calendar.text("X-WR-TIMEZONE"))
        self._defined = {_plain(z.text("TZID")): z for z in calendar.children if z.name == "VTIMEZONE"}
        self._found: dict[tuple[str, int], ZoneInfo | None] = {}

    def find(self, tzid: str, year: int) -> ZoneInfo:
        if (tzid, year) not in self._found:
            self._found[tzid, year] = _named(tzid) or self._guess(tzid, year)
        if zone := self._found[tzid, year]:
            return zone
        raise Unusable("unknown_zone")

    def _guess(self, tzid: str, year: int) -> ZoneInfo | None:
        """The zone that keeps the time that the file defines, or else one whose city the name mentions."""
        mentioned = [_cities()[word] for word in re.findall(r"\w+", tzid.lower()) if word in _cities()]
        definition = self._defined.get(_plain(tzid))
        if definition is None:
            return ZoneInfo(mentioned[0]) if mentioned else None
        try:
            samples = _samples(definition, year)
        except (ValueError, OverflowError):
            return None

        def agreement(zone: ZoneInfo) -> float:
            return sum(at.astimezone(zone).utcoffset() == offset for at, offset in samples) / len(samples)

        names = (definition.text("X-LIC-LOCATION"), *mentioned, self.chat.key, *_LIKELY)
        best = max(filter(None, map(_named, names)), key=agreement)
        return best if agreement(best) >= _LEAST_AGREEMENT else None


def _plain(tzid: str) -> str:
    return tzid.strip(' ":').lower()


@cache
def _names() -> dict[str, str]:
    iana = available_timezones() - {"localtime"}  # that one is the server's own
    names = {name.lower(): name for name in iana}
    for hours in range(-12, 15):
        for offset in (f"{hours:+}", f"{hours:+03}", f"{hours:+03}00", f"{hours:+03}:00"):
            names[f"gmt{offset}"] = names[f"utc{offset}"] = f"Etc/GMT{-hours:+}"  # IANA's sign is reversed
    windows = {name.lower(): zone for name, zone in WINDOWS_TO_OLSON.items() if zone in iana}
    return windows | names | {"etc/utc": "UTC"}


@cache
def _cities() -> dict[str, str]:
    continents = ("Africa/", "America/", "Asia/", "Australia/", "Europe/")
    zones = (name for name in sorted(_names().values()) if name.startswith(continents))
    return {name.partition("/")[2].lower(): name for name in zones}


def _named(tzid: str) -> ZoneInfo | None:
    """Also behind a maker's prefix, as in /mozilla.org/20050126_1/Europe/Berlin."""
    pieces = _plain(tzid).split("/")
    endings = ("/".join(pieces[-count:]) for count in (3, 2, 1))
    return next((ZoneInfo(_names()[ending]) for ending in endings if ending in _names()), None)


def _samples(definition: Component, year: int) -> list[_Change]:
    """The defined offset on every tenth day of two years, and around each change in them."""
    first, last = datetime(year, 1, 1), datetime(year + 2, 1, 1)
    changes = sorted(change for part in definition.children for change in _changes(part, first, last))
    if not changes:
        raise ValueError("the zone defines no offset")
    start, margin = first.replace(tzinfo=UTC), timedelta(minutes=1)
    moments = [start + timedelta(days) for days in range(0, 730, 10)]
    recent = [at for at, _ in changes if at >= start][:_MOST_CHANGES]
    moments += [at + side * margin for at in recent for side in (-1, 1)]
    return [(at, max((c for c in changes if c[0] <= at), default=changes[0])[1]) for at in moments]


def _offset(text: str) -> timedelta:
    return cast(timedelta, vUTCOffset.from_ical(text))  # type: ignore[no-untyped-call]


def _changes(observance: Component, first: datetime, last: datetime) -> Iterator[_Change]:
    offset = _offset(observance.text("TZOFFSETTO"))
    before = _offset(observance.text("TZOFFSETFROM") or observance.text("TZOFFSETTO"))
    start = datetime.fromisoformat(observance.text("DTSTART")[:15])
    listed = (value for line in observance.all("RDATE") for value in line.text.split(","))
    onsets = [start, *(datetime.fromisoformat(value[:15]) for value in listed)]
    if text := observance.text("RRULE"):
        rule = Rule(checked(text, start, UTC_ZONE), start)
        since = min(first, rule.end or first) - timedelta(366)
        onsets += islice(takewhile(lambda onset: onset < last, rule.times(since)), _MOST_CHANGES)
    return (((onset - before).replace(tzinfo=UTC), offset) for onset in onsets)


def definition(zone: ZoneInfo, first_year: int, last_year: int) -> Iterator[str]:
    """The lines of a VTIMEZONE for these years."""
    years = Timezone.from_tzinfo(zone, zone.key, date(first_year, 1, 1), date(last_year + 1, 1, 1))
    yield from ("BEGIN:VTIMEZONE", f"TZID:{zone.key}")
    observances: list[Any] = years.subcomponents
    for part in observances:
        gap = max(part.TZOFFSETTO - part.TZOFFSETFROM, timedelta())
        onsets = [stamp(_onset(at, gap, zone)) for at in (part.DTSTART, *(at for at, _ in part.rdates))]
        yield from (f"BEGIN:{part.name}", f"DTSTART:{onsets[0]}")
        yield from (f"RDATE:{onset}" for onset in onsets if len(onsets) > 1)
        for name in ("TZOFFSETFROM", "TZOFFSETTO"):
            yield f"{name}:{part[name].to_ical()}"
        yield from (f"TZNAME:{part['TZNAME']}", f"END:{part.name}")
    yield "END:VTIMEZONE"


def _onset(given: datetime, gap: timedelta, zone: ZoneInfo) -> datetime:
    """icalendar dates a forward change by the end of its gap, and RFC 5545 by the start."""
    return given - gap if wall_time(instant(given - gap, zone), zone) == given else given
