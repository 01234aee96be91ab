"""A chat's settings. They are journalled like its items, so that a card shows them and Undo takes them back."""

from datetime import datetime, time

from pydantic import BaseModel

from scheduler.agenda import next_due
from scheduler.agenda.kinds import KINDS
from scheduler.agenda.next_due import DAY, schedule_of
from scheduler.agenda.permissions import Permission
from scheduler.agenda.writes import Agenda, image
from scheduler.time.schedule import Schedule
from storage import items
from storage.database import Tx, announce
from storage.enums import DayPart, ItemKind, Setting
from storage.tables import Chat, Item

USUAL_DAY_PARTS = "08:00 12:00 18:00 22:00"


class Preferences(BaseModel):
    """Values for some of the settings: only the fields that were given count."""

    language: str | None = None
    zone: str | None = None
    twelve_hours: bool | None = None
    units: str | None = None
    home: str | None = None
    lead_minutes: int | None = None
    quiet_from: time | None = None
    quiet_until: time | None = None
    briefing: time | None = None
    day_parts: str | None = None
    region: str | None = None


def change(agenda: Agenda, setting: Setting, new: Preferences) -> None:
    agenda.require(Permission.CHANGE_SETTINGS)
    tx, chat = agenda.tx, agenda.chat
    old = {name: briefing(tx, chat) if name == "briefing" else getattr(chat, name) for name in new.model_fields_set}
    agenda.record(Preferences(**old).model_dump(mode="json", exclude_unset=True), setting=setting)
    put(agenda, new)


def choose_start_page(agenda: Agenda, is_simple: bool) -> None:
    """Have the web app open with the simple view for this agenda's person, or with Today."""
    agenda.require(Permission.CHOOSE_START_PAGE)
    agenda.chat.starts_simple = is_simple


def put(agenda: Agenda, values: Preferences) -> None:
    for name in values.model_fields_set:
        if name == "zone":
            _change_zone(agenda, values.zone)
        elif name == "briefing":
            _set_briefing(agenda, values.briefing)
        else:
            setattr(agenda.chat, name, getattr(values, name))


def briefing(tx: Tx, chat: Chat) -> time | None:
    item = items.briefing(tx, chat)
    return schedule_of(item).start.time() if item else None


def day_parts(chat: Chat) -> dict[DayPart, time]:
    return dict(zip(DayPart, map(time.fromisoformat, (chat.day_parts or USUAL_DAY_PARTS).split()), strict=True))


def following_the_zone(agenda: Agenda) -> list[Item]:
    """The items that keep their time of day when the chat travels."""
    found = items.without_zone(agenda.tx, agenda.chat, agenda.now - DAY)
    return [item for item in found if not schedule_of(item).zone]


def _change_zone(agenda: Agenda, name: str | None) -> None:
    old, agenda.chat.zone = agenda.zone, name
    for item in following_the_zone(agenda):
        if not schedule_of(item).all_day:
            agenda.share(item, image(item))  # its calendar has it at a fixed moment
        next_due.store_schedule(item, schedule := schedule_of(item), agenda.zone)
        for reminder in item.reminders:
            next_due.follow_zone(reminder, schedule, old, agenda.zone)
    for kind in dict.fromkeys(KINDS.values()) if old != agenda.zone else ():
        kind.zone_changed(agenda)
    announce(agenda.tx, "schedule")


def _set_briefing(agenda: Agenda, at: time | None) -> None:
    """Replace the briefing, which is an item so that it fires like any other."""
    if old := items.briefing(agenda.tx, agenda.chat):
        items.erase(agenda.tx, old)
    if at is not None:
        kind, uid, thread = ItemKind.BRIEFING, items.BRIEFING_UID, agenda.author.thread
        item = Item(chat_id=agenda.chat.id, number=0, uid=uid, kind=kind, title="", schedule="", thread=thread)
        start = datetime.combine(agenda.author.at.astimezone(agenda.zone), at)
        next_due.store_schedule(item, Schedule(start=start, rules=("FREQ=DAILY",)), agenda.zone)
        agenda.add_reminder(item, 0)
        agenda.aim(item, None, agenda.now, catch_up=False)
        agenda.tx.add(item)
