"""Items as the model sees them."""

from datetime import datetime

from bot.assistant.transcript import Json
from bot.chat.messages import short
from bot.chat.scene import Scene
from bot.chat.views.pushes import text_of
from scheduler import overview
from scheduler.agenda import active_reminders
from scheduler.overview import Entry
from storage.tables import Item, Occurrence


def stamp(scene: Scene, moment: datetime, all_day: bool = False) -> str:
    return moment.astimezone(scene.agenda.zone).strftime("%a %Y-%m-%d" if all_day else "%a %Y-%m-%d %H:%M")


def describe(scene: Scene, entry: Entry) -> Json:
    item, all_day = entry.item, entry.schedule.all_day
    facts = {
        f"{item.kind}_id": item.number,
        "title": short(entry.title, 120),
        "at": stamp(scene, entry.start, all_day),
        "until": entry.end > entry.start and not all_day and stamp(scene, entry.end),
        "location": entry.location and short(entry.location, 80),
        "written by someone else": item.foreign,
        "repeat": " + ".join(entry.schedule.rules),
    }
    return {name: value for name, value in facts.items() if value}


def stored(scene: Scene, item: Item) -> Json:
    leads = [reminder.minutes_before for reminder in active_reminders(item) if item.kind == "appointment"]
    facts = describe(scene, overview.nearest(item, scene.agenda.zone, scene.incoming.at))
    return facts | ({"minutes_before": leads} if leads else {})


def describe_firing(scene: Scene, firing: Occurrence) -> Json:
    item = firing.reminder.item
    state = (
        f"done {stamp(scene, firing.done_at)} by {firing.done_by}"
        if firing.done_at
        else "snoozed"
        if firing.state == "snoozed"
        else "not marked done"
    )
    return {
        f"{item.kind}_id": item.number,
        "title": short(text_of(firing), 120),
        "due": stamp(scene, firing.scheduled_at),
        "state": state,
    }
