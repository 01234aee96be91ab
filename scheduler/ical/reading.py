"""A calendar file's events, and a count of what it holds beyond them."""

from collections import Counter, defaultdict
from zoneinfo import ZoneInfo

from scheduler.ical.entries import FileEntry, read_entry
from scheduler.ical.events import BadCalendar, Contents, Event, LeftOut, Unusable
from scheduler.ical.series import events_of
from scheduler.ical.syntax import calendars
from scheduler.ical.zones import Zones

MAX_EVENTS = 50_000


def read_calendar(data: bytes, chat_zone: ZoneInfo) -> Contents:
    """Raises BadCalendar. A large file takes seconds, so call it off the event loop."""
    left_out: Counter[LeftOut] = Counter()
    events: list[Event] = []
    for entries in _entries_by_uid(data, chat_zone, left_out).values():
        try:
            events += events_of(entries, chat_zone, left_out)
        except (OverflowError, ValueError):  # moved to a date that Python does not have
            left_out["no_start"] += 1
    return Contents(events, +left_out)


def _entries_by_uid(data: bytes, chat_zone: ZoneInfo, left_out: Counter[LeftOut]) -> dict[str, list[FileEntry]]:
    found = calendars(data)
    if sum(child.name == "VEVENT" for calendar in found for child in calendar.children) > MAX_EVENTS:
        raise BadCalendar("too_many", f"the file has more than {MAX_EVENTS} events")
    entries = defaultdict(list)
    for calendar in found:
        zones = Zones(calendar, chat_zone)
        cancelled = calendar.text("METHOD").upper() == "CANCEL"
        for component in calendar.children:
            if component.name == "VEVENT":
                try:
                    entry = read_entry(component, zones, cancelled, left_out)
                    entries[entry.event.uid].append(entry)
                except Unusable as problem:
                    left_out[problem.reason] += 1
            elif component.name != "VTIMEZONE" and not component.name.startswith("X-"):
                left_out["not_an_event"] += 1
    return entries
