"""What a write in the chat means for the calendar that the item is in, or is to go to."""

from collections.abc import Sequence
from datetime import datetime

from scheduler.agenda.limits import Refused
from storage import calendars
from storage.database import Tx
from storage.enums import ItemKind
from storage.tables import Calendar, Item, Json, Resource

CALENDARS_OWN = (
    "title",
    "schedule",
    "location",
    "notes",
    "participants",
    "cancelled",
    "list_name",
    "priority",
    "done_at",
)


def kinds_for(calendar: Calendar) -> list[ItemKind]:
    takes = {ItemKind.APPOINTMENT: calendar.takes_events, ItemKind.TODO: calendar.takes_todos}
    return [kind for kind, is_taken in takes.items() if is_taken]


def target(connected: Sequence[Calendar], kind: ItemKind) -> Calendar | None:
    """Where a new item of that kind goes. Servers often keep to-dos in a calendar of their own.

    Someone else's calendar gets new items only if the person has chosen it.
    """
    fitting = [one for one in connected if kind in kinds_for(one) and (one.is_target or not one.is_shared)]
    return max(fitting, key=lambda one: (one.is_target, one.is_target and not one.takes_events), default=None)


def kinds_going_to(connected: Sequence[Calendar], calendar: Calendar) -> list[ItemKind]:
    return [kind for kind in kinds_for(calendar) if target(connected, kind) is calendar]


def note(tx: Tx, connected: Sequence[Calendar], item: Item, before: Json | None, after: Json, now: datetime) -> None:
    """Have the change sent. Refuses one that its calendar could not take."""
    its_own = next((calendar for calendar in connected if calendar.id == item.calendar_id), None)
    if not (calendar := its_own if before or its_own else target(connected, item.kind)):
        return
    if item.read_only:
        if before and any(before[name] != after[name] for name in CALENDARS_OWN):
            raise Refused("read_only", title=before["title"], calendar=calendar.name)
        return
    item.calendar_id, item.unsent = calendar.id, True
    if item.resource_id:  # an answer was about the change before this one
        tx.get_one(Resource, item.resource_id).hold = None
    calendars.hasten(tx, calendar, now)
