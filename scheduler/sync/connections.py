"""Connecting a calendar to an agenda, the choices for it, and disconnecting it."""

from collections.abc import Sequence
from datetime import timedelta

from scheduler.agenda import sharing
from scheduler.agenda.limits import Refused
from scheduler.agenda.permissions import Permission
from scheduler.agenda.writes import Agenda
from scheduler.sync.remote import OfferedCalendar
from storage import calendars
from storage.enums import ItemKind, Trouble
from storage.tables import Calendar

MOST_CALENDARS = 20  # per chat


def connected(agenda: Agenda, calendar_id: int) -> Calendar:
    """Return one of the agenda's calendars, or refuse."""
    agenda.require(Permission.USE_AGENDA)
    if not (calendar := calendars.by_id(agenda.tx, agenda.chat, calendar_id)):
        raise Refused("expired")
    return calendar


def connect(agenda: Agenda, offers: Sequence[OfferedCalendar]) -> list[Calendar]:
    """Add the calendars. One that is connected already gets the new login, and keeps all else."""
    agenda.require(Permission.SHARE)
    known = {calendar.digest: calendar for calendar in calendars.of_chat(agenda.tx, agenda.chat)}
    if len(known.keys() | {offer.digest for offer in offers}) > MOST_CALENDARS:
        raise Refused("too_many_calendars", most=MOST_CALENDARS)
    for offer in offers:
        if calendar := known.get(offer.digest):
            for name, value in offer:
                setattr(calendar, name, value)
            calendar.addresses = None  # the server is asked again, and each event is read anew
        else:
            calendar = known[offer.digest] = Calendar(chat_id=agenda.chat.id, due_at=agenda.now, **dict(offer))
            agenda.tx.add(calendar)
        has_target = any(one.is_target and one.takes_events for one in known.values())
        calendar.is_target |= calendar.takes_events and not (calendar.is_shared or has_target)
    agenda.tx.flush()
    return [known[offer.digest] for offer in offers]


def forgive(agenda: Agenda, calendar: Calendar) -> None:
    """Give a refused login one more try, since the person has asked for a sync."""
    if calendar.trouble == Trouble.PASSWORD:
        calendar.trouble, calendar.due_at = None, agenda.now + timedelta(minutes=1)


def choose_target(agenda: Agenda, chosen: Calendar) -> None:
    """Have new items go to this calendar. A list for to-dos alone is chosen beside a calendar."""
    for calendar in calendars.of_chat(agenda.tx, agenda.chat):
        if calendar.takes_events == chosen.takes_events:
            calendar.is_target = calendar is chosen


def count_left_out(agenda: Agenda, calendar: Calendar) -> int:
    """Return how many items are only here, and would go to this calendar if they were uploaded."""
    kinds = sharing.kinds_going_to(calendars.of_chat(agenda.tx, agenda.chat), calendar)
    return calendars.count_left_out(agenda.tx, agenda.chat, agenda.now, kinds) if kinds else 0


def upload(agenda: Agenda, calendar: Calendar) -> None:
    kinds = sharing.kinds_going_to(calendars.of_chat(agenda.tx, agenda.chat), calendar)
    calendars.add_left_out(agenda.tx, agenda.chat, agenda.now, kinds, calendar)


def disconnect(agenda: Agenda, calendar: Calendar) -> list[int]:
    """Forget the calendar and its login, and return the ids of its items, which stay."""
    ids = calendars.item_ids(agenda.tx, calendar)
    calendars.remove(agenda.tx, calendar)
    heir = sharing.target(calendars.of_chat(agenda.tx, agenda.chat), ItemKind.APPOINTMENT)
    if calendar.is_target and heir:
        heir.is_target = True
    return ids
