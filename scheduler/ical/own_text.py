"""An event's own text, with the changes that were made here. All that we do not know stays as it was.

We write the event twice, as its text has it and as it is now. Only where the two differ is the text changed.
"""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, time
from zoneinfo import ZoneInfo

from scheduler.ical import todos
from scheduler.ical.entries import FileEntry, leads_of, participant
from scheduler.ical.events import Event, Unusable, fitted
from scheduler.ical.reading import as_read, entries_by_uid
from scheduler.ical.syntax import Component, Property, calendars
from scheduler.time.recurrence import own_zone
from scheduler.time.rules import stamp
from scheduler.time.schedule import Change

_TIMES = "DTSTART", "DTEND", "DUE", "DURATION", "RRULE", "RDATE", "EXDATE", "RECURRENCE-ID"
_WORDS = "SUMMARY", "LOCATION", "DESCRIPTION", "STATUS", "TRANSP", *todos.PROPERTIES


def merged(
    event: Event, write: Callable[[Event], list[Component]], chat_zone: ZoneInfo, in_place: bool
) -> list[Component]:
    """The event's VEVENTs. Unless they go back `in_place`, they get our UID and our way to write times."""
    if not (event.source and (read := as_read(event, chat_zone))):
        return write(event)
    entries = [
        entry for found in entries_by_uid(calendars(event.source), chat_zone, Counter()).values() for entry in found
    ]
    head = min(entries, key=lambda entry: (entry.event.title != read.title, bool(entry.original)))
    zone = own_zone(read.schedule, chat_zone)
    changed = {_key(entry, read, zone): entry for entry in entries if entry.original and entry is not head}
    own = {stamp(key): entry for key, entry in changed.items()} | {"": head}
    # An occurrence may differ only in what we do not know, and then needs a VEVENT all the same.
    plain = {key: Change() for key, entry in changed.items() if not entry.and_future}

    def written(version: Event) -> list[Component]:
        schedule = version.schedule.model_copy(update={"exceptions": plain | version.schedule.exceptions})
        return write(replace(version, schedule=schedule))

    before = {_name(part): part for part in written(fitted(read))}
    parts, keeps_rest = [], in_place
    for new in written(event):
        name = _name(new) if _name(new) in own and _name(new) in before else ""
        old = before.get(name, Component("VEVENT"))
        parts.append(_revised(own[name], old, new, in_place))
        keeps_rest &= bool(_name(new)) or not _differ(old, new, *_TIMES)
    return parts + [entry.component for name, entry in own.items() if keeps_rest and name not in before]


def _key(entry: FileEntry, series: Event, zone: ZoneInfo) -> datetime:
    local = (entry.original or entry.start).on_clock(zone)
    return datetime.combine(local, time()) if series.schedule.all_day else local


def _name(part: Component) -> str:
    """The stamp of the occurrence that one of our VEVENTs changes; empty for the series itself."""
    original = part.text("RECURRENCE-ID").removesuffix("Z")
    return original and stamp(datetime.fromisoformat(original))


def _differ(old: Component, new: Component, *names: str) -> bool:
    return any(old.all(name) != new.all(name) for name in names)


def _revised(entry: FileEntry, old: Component, new: Component, in_place: bool) -> Component:
    own, is_moved = entry.component, _differ(old, new, *_TIMES)
    ours = [name for name in _WORDS if _differ(old, new, name)]
    ours += _TIMES if is_moved else ()
    if new.text("STATUS") == "CANCELLED" != own.text("STATUS").upper():  # its file was a cancellation as a whole
        ours.append("STATUS")
    lines = {"ATTENDEE": _guests(own, old, new)} if _differ(old, new, "ATTENDEE") else {}
    alarms = _alarms(entry, old, new, is_moved)
    if is_moved:  # or other programs would keep the version that they have
        lines["SEQUENCE"] = [Property("", str(entry.event.sequence + 1))]
    if ours or lines or alarms != own.children:
        lines["DTSTAMP"] = new.all("DTSTAMP")
        lines["LAST-MODIFIED"] = new.all("DTSTAMP") if entry.event.modified else []
    if not in_place:
        ours += ["UID", "DTSTAMP", *_TIMES]
    if _keeps_begin(own, new):
        ours = [name for name in ours if name != "DTSTART"]
    return Component(own.name, own.properties | lines | {name: new.all(name) for name in ours}, alarms)


def _keeps_begin(own: Component, new: Component) -> bool:
    """A to-do's own start stays while it lies on a day before it is due, and is as much a date or a time."""
    begin, due = own.text("DTSTART"), new.text("DUE")
    return not new.first("DTSTART") and begin[:8] < due[:8] and ("T" in begin) == ("T" in due)


def _guests(own: Component, old: Component, new: Component) -> list[Property]:
    were, are = ({participant(line) for line in part.all("ATTENDEE")} for part in (old, new))
    staying = [line for line in own.all("ATTENDEE") if participant(line) not in were - are]
    return staying + [line for line in new.all("ATTENDEE") if participant(line) not in were]


def _alarms(entry: FileEntry, old: Component, new: Component, is_moved: bool) -> list[Component]:
    def leads(*alarms: Component) -> set[int]:
        with suppress(Unusable):
            return {lead for alarm in alarms for lead in leads_of(alarm, entry)}
        return set()

    def stays(alarm: Component) -> bool:
        trigger = alarm.first("TRIGGER") or Property("", "")
        from_end = trigger.parameter("RELATED").upper() == "END"
        follows_start = "P" in trigger.value.upper() and from_end == entry.event.is_todo
        return not leads(alarm) & removed and (follows_start or not is_moved or not leads(alarm))

    were = leads(*old.children)
    removed = were - leads(*new.children)
    kept = [alarm for alarm in entry.component.children if stays(alarm)]
    dropped = {lead for alarm in entry.component.children if not stays(alarm) for lead in leads(alarm)}
    covered = (were - dropped).union(*map(leads, kept))
    return kept + [alarm for alarm in new.children if not leads(alarm) <= covered]
