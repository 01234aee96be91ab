"""A calendar's events into the agenda: added, or updated by UID. Old alarms never fire."""

from collections.abc import Sequence
from datetime import datetime
from typing import TYPE_CHECKING

from scheduler.agenda import limits, next_due, texts
from scheduler.agenda.next_due import schedule_of
from scheduler.agenda.writes import Agenda, active_reminders
from scheduler.time.recurrence import instant, own_zone, wall_time
from scheduler.time.rules import stamp
from scheduler.time.schedule import Change
from storage import items
from storage.enums import ItemKind
from storage.tables import Item

if TYPE_CHECKING:
    from scheduler.ical.events import Event


def take_in(agenda: Agenda, events: Sequence["Event"], untitled: str) -> None:
    known = items.by_uid(agenda.tx, agenda.chat, {uid for event in events for uid in (event.uid, _base_uid(event))})
    for event in events:
        item = known.get(event.uid)
        if event.replaces and (whole := known.get(event.replaces[0])):
            _take_out(agenda, whole, event.replaces[1])
        if (event.cancelled and not item) or _is_own_export(event, known.get(_base_uid(event))):
            continue
        if item and item.repeats:
            _drop_stand_ins(agenda, item, event)
        item = known[event.uid] = item or agenda.blank_item(ItemKind.APPOINTMENT, event.uid)
        with agenda.writing(item, since=agenda.now):
            item.title = texts.cut(event.title) or untitled
            item.location, item.notes = texts.cut(event.location), texts.clean(event.notes or "") or None
            item.participants = texts.names(
                [name[: limits.MAX_TEXT] for name in event.participants[: limits.MAX_PARTICIPANTS]]
            )
            item.cancelled, item.foreign = event.cancelled, True
            next_due.store_schedule(item, event.schedule, agenda.zone)
            _match_alarms(agenda, item, event.alarms)


def _take_out(agenda: Agenda, item: Item, start: datetime) -> None:
    """An occurrence that came on its own stands in for the series' one."""
    schedule = schedule_of(item)
    skipped = {wall_time(start, own_zone(schedule, agenda.zone)): Change(skipped=True)}
    agenda.amend(item, schedule.model_copy(update={"exceptions": schedule.exceptions | skipped}))


def _drop_stand_ins(agenda: Agenda, item: Item, event: "Event") -> None:
    """The series has come whole, and brings those occurrences back itself."""
    old, new = schedule_of(item), event.schedule.exceptions
    back = [key for key, change in old.exceptions.items() if change.skipped and new.get(key) != change]
    names = {f"{item.uid}/{stamp(at)}" for key in back for at in (key, instant(key, own_zone(old, agenda.zone)))}
    for stand_in in items.by_uid(agenda.tx, agenda.chat, names).values() if names else ():
        agenda.cancel(stand_in)


def _match_alarms(agenda: Agenda, item: Item, alarms: Sequence[int]) -> None:
    """A file without alarms leaves the reminders that were set here."""
    wanted = sorted({m for m in alarms if abs(m) <= limits.MAX_LEAD_MINUTES})[: limits.MAX_REMINDERS]
    if wanted:
        for reminder in active_reminders(item):
            reminder.cancelled = reminder.minutes_before not in wanted
    for minutes in sorted(set(wanted) - {reminder.minutes_before for reminder in active_reminders(item)}):
        agenda.add_reminder(item, minutes)


def _base_uid(event: "Event") -> str:
    return event.replaces[0] if event.replaces else event.uid.partition("/rule-")[0]


def _is_own_export(event: "Event", base: Item | None) -> bool:
    """Calendar files have no form for a stand-alone reminder or a second rule, so those do not come back."""
    return bool(base and (base.kind == ItemKind.REMINDER or len(schedule_of(base).rules) > 1))
