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

from scheduler.ical.events import Assumption, Unclear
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
# Places in Outlook's list of zones that neither a city of IANA's nor a name of Windows' gives away.
_PLACES = {
    "arizona": "America/Phoenix",
    "beijing": "Asia/Shanghai",
    "brasilia": "America/Sao_Paulo",
    "hawaii": "Pacific/Honolulu",
    "osaka": "Asia/Tokyo",
    "saskatchewan": "America/Regina",
    "coordinated universal": "UTC",
    "koordinierte weltzeit": "UTC",
    "mez": "Europe/Berlin",
    "mesz": "Europe/Berlin",
}
_OFFSET = re.compile(r"(?i)(?:UTC|GMT) ?([+-])(\d\d?)(?:[:.]?(\d\d))?")
_LEAST_AGREEMENT = 0.85  # Outlook applies today's rules to years in which the clocks changed on other days
_MOST_CHANGES = 24

_Change = tuple[datetime, timedelta]  # from this instant on, this offset


class Zones:
    """The zones of one calendar."""

    def __init__(self, calendar: Component, chat_zone: ZoneInfo) -> None:
        self.chat = chat_zone
        self.default = _named(calendar.text("X-WR-TIMEZONE"))
        self._defined = {_plain(z.text("TZID")): z for z in calendar.children if z.name == "VTIMEZONE"}
        self._found: dict[tuple[str, int], tuple[ZoneInfo, bool]] = {}

    def find(self, tzid: str, year: int, assumed: set[Assumption]) -> ZoneInfo:
        """The zone that is meant. If the file leaves that open, the guess is added to `assumed`."""
        if (tzid, year) not in self._found:
            named = _named(tzid)
            self._found[tzid, year] = (named, True) if named else self._guess(tzid, year)
        zone, is_certain = self._found[tzid, year]
        if not is_certain:
            assumed.add(Assumption(Unclear.ZONE, tzid, zone.key))
        return zone

    def definitions(self, events: list[Component]) -> list[Component]:
        """Those of the file's VTIMEZONEs without which these events cannot be read."""
        lines = (line for event in events for found in event.properties.values() for line in found)
        names = {_plain(tzid) for line in lines if line.parameters and (tzid := line.parameter("TZID"))}
        return [self._defined[name] for name in sorted(names) if name in self._defined and not _named(name)]

    def _guess(self, tzid: str, year: int) -> tuple[ZoneInfo, bool]:
        """The zone that keeps the time that the file defines, or else the one that the name suggests."""
        definition = self._defined.get(_plain(tzid), Component("VTIMEZONE"))
        usual = self.default or self.chat
        try:
            samples = _samples(definition, year)
        except (ValueError, OverflowError):
            return _suggested(tzid, year, usual), False

        def agreement(zone: ZoneInfo) -> float:
            return sum(at.astimezone(zone).utcoffset() == offset for at, offset in samples) / len(samples)

        names = (definition.text("X-LIC-LOCATION"), *_mentioned(tzid), self.chat.key, *_LIKELY)
        best = max(filter(None, map(_named, names)), key=agreement)
        return best, agreement(best) >= _LEAST_AGREEMENT


def _suggested(tzid: str, year: int, usual: ZoneInfo) -> ZoneInfo:
    """By the offset, the places or the abbreviation in a name like "(UTC-08:00) Pacific Time" or "CEST"."""
    seasons = datetime(year, 1, 15), datetime(year, 7, 15)
    mentioned = list(filter(None, map(_named, _mentioned(tzid))))
    likely = [usual, *filter(None, map(_named, _LIKELY))]
    if stated := _OFFSET.search(tzid):
        offset = timedelta(hours=int(stated[2]), minutes=int(stated[3] or 0)) * int(f"{stated[1]}1")
        fitting = [zone for zone in mentioned if offset in map(zone.utcoffset, seasons)]
        fitting += [zone for zone in likely if offset == min(zone.utcoffset(day) or timedelta() for day in seasons)]
    else:
        fitting = mentioned + [zone for zone in likely if tzid.strip().upper() in map(zone.tzname, seasons)]
    return next(iter(fitting), usual)


def _mentioned(tzid: str) -> list[str]:
    """The zones of the places in the name, from the left and the longest first."""
    words = re.findall(r"\w+", re.sub(r"\((GMT|UTC)[^)]*\)", "", tzid).lower())
    phrases = (" ".join(words[n : n + length]) for n in range(len(words)) for length in (3, 2, 1))
    return [_places()[phrase] for phrase in phrases if phrase in _places()]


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
def _places() -> dict[str, str]:
    continents = ("Africa/", "America/", "Asia/", "Atlantic/", "Australia/", "Europe/", "Pacific/")
    zones = (name for name in sorted(_names().values()) if name.startswith(continents))
    cities = {name.rpartition("/")[2]: name for name in zones}
    regions = {name.removesuffix(" Standard Time"): zone for name, zone in WINDOWS_TO_OLSON.items()}
    return {" ".join(re.findall(r"[^\W_]+", name.lower())): zone for name, zone in (cities | regions).items()} | _PLACES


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
