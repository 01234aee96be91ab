"""A calendar file's events, and a count of what it holds beyond them."""

from collections import Counter, defaultdict
from dataclasses import replace
from zoneinfo import ZoneInfo

from scheduler.ical import archives
from scheduler.ical.entries import FileEntry, read_entry
from scheduler.ical.events import ENTRIES, Assumption, BadCalendar, Contents, Event, LeftOut, Unclear, Unusable
from scheduler.ical.series import events_of
from scheduler.ical.syntax import Component, calendars, decoded
from scheduler.ical.zones import Zones

MAX_EVENTS = 50_000


def read_calendar(data: bytes, chat_zone: ZoneInfo) -> Contents:
    """Raises BadCalendar. A large file takes seconds, so call it off the event loop."""
    files = [decoded(file) for file in (archives.unpacked(data) if archives.is_archive(data) else [data])]
    contents = read_text("\n".join(text for text, _ in files), chat_zone)
    for encoding in {encoding for _, encoding in files if not encoding.startswith("utf")}:
        contents.assumed[Assumption(Unclear.ENCODING, taken=encoding.title())] = len(contents.events)
    return contents


def read_text(text: str, chat_zone: ZoneInfo) -> Contents:
    left_out: Counter[LeftOut] = Counter()
    assumed: Counter[Assumption] = Counter()
    events: list[Event] = []
    for entries in entries_by_uid(calendars(text), chat_zone, left_out).values():
        assumed.update(assumption for entry in entries for assumption in entry.assumed)
        try:
            events += events_of(entries, chat_zone, left_out)
        except (OverflowError, ValueError):  # moved to a date that Python does not have
            left_out["no_start"] += 1
    return Contents(events, +left_out, assumed)


def as_read(event: Event, chat_zone: ZoneInfo) -> Event | None:
    """What the event's own text says, whatever became of the event since."""
    found = read_text(event.source, chat_zone).events if event.source else []
    # Its UID here may have a suffix, and the text may hold the other stretches of a split series.
    fitting = [one for one in found if event.uid.startswith(one.uid)] or found
    return replace(max(fitting, key=lambda one: len(one.uid)), uid=event.uid) if fitting else None


def entries_by_uid(
    found: list[Component], chat_zone: ZoneInfo, left_out: Counter[LeftOut]
) -> dict[str, list[FileEntry]]:
    if sum(child.name in ENTRIES for calendar in found for child in calendar.children) > MAX_EVENTS:
        raise BadCalendar("too_many", f"the file has more than {MAX_EVENTS} events")
    entries = defaultdict(list)
    for calendar in found:
        zones = Zones(calendar, chat_zone)
        cancelled = calendar.text("METHOD").upper() == "CANCEL"
        for component in calendar.children:
            if component.name in ENTRIES:
                try:
                    entry = read_entry(component, zones, cancelled, left_out)
                    entries[entry.event.uid].append(entry)
                except Unusable as problem:
                    left_out[problem.reason] += 1
            elif component.name != "VTIMEZONE" and not component.name.startswith("X-"):
                left_out["not_an_event"] += 1
    return entries
