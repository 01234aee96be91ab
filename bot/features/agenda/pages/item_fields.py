"""The fields of an item's form: what they show, what they are called, and what can be chosen in them."""

from datetime import date, datetime

from markupsafe import Markup

from bot.features.agenda.pages.kinds import KindPages, repeat_in_words
from bot.pages.fields import Fields
from bot.pages.page import Page
from bot.views import items
from bot.views.translator import N_
from scheduler.agenda import assignments, overview
from scheduler.agenda.next_due import TICK, occurrence_at, schedule_of
from scheduler.agenda.overview import Entry
from scheduler.agenda.permissions import Permission
from scheduler.agenda.writes import active_reminders
from scheduler.time import rules
from scheduler.time.recurrence import DAY_MINUTES
from storage.enums import Priority
from storage.tables import Item

LABELS = {
    "title": N_("Title"),
    "all_day": N_("All day"),
    "date": N_("Date"),
    "time": N_("Time"),
    "end_time": N_("End"),
    "end_date": N_("End date"),
    "repeat": N_("Repeat"),
    "until": N_("Repeat until"),
    "location": N_("Place"),
    "participants": N_("With"),
    "notes": N_("Notes"),
    "leads": N_("Reminders"),
    "insist": N_("Remind again until it is done"),
    "watched": N_("Tell my watchers if it stays unanswered"),
    "list": N_("List"),
    "priority": N_("Priority"),
    "people": N_("For"),
}
USUAL_FIELDS = frozenset({"title", "date", "time", "repeat", "until", "notes", "insist"})
TIME_FIELDS = frozenset({"all_day", "date", "time", "end_time", "end_date", "repeat", "until"})
REPEATS = {"daily": N_("Daily"), "weekly": N_("Weekly"), "monthly": N_("Monthly"), "yearly": N_("Yearly")}
NEVER, KEEP, AFTER_DONE, IN_WORDS = "never", "keep", "after_done", "words"
USUAL_LEADS = 0, 10, 30, 60, DAY_MINUTES, 7 * DAY_MINUTES


def entry_at(page: Page, item: Item, start: datetime | None) -> Entry:
    """Return the item's date that begins then. If that was moved or skipped, return the next one."""
    schedule, zone = schedule_of(item), page.say.zone
    if start and item.repeats and (found := occurrence_at(schedule, zone, start)):
        return overview.entry_for(item, schedule, found)
    return overview.nearest(item, zone, start or page.now)


def labels(page: Page, kind: KindPages) -> dict[str, str]:
    """Return the fields that the form has here, with their names."""
    names = {*USUAL_FIELDS, *kind.fields}
    if not page.chat.is_group:
        names.add("watched")
    elif page.may(Permission.ASSIGN):
        names.add("people")
    return {name: page.say.label(text) for name, text in LABELS.items() if name in names}


def values_of(page: Page, entry: Entry) -> Fields:
    item, schedule, zone = entry.item, entry.schedule, page.say.zone
    start, end = entry.start.astimezone(zone), entry.end.astimezone(zone)
    last_day = (end - TICK if schedule.all_day else end).date()
    reminders, priority = active_reminders(item), item.priority or Priority.NORMAL
    return Fields.of(
        {
            "title": _in_one_line(item.title if item.first_year else entry.title),
            "all_day": schedule.all_day,
            "date": None if schedule.is_undated else start.date(),
            "time": None if schedule.all_day else start.time(),
            "end_time": end.time() if end > start and not schedule.all_day else None,
            "end_date": last_day if last_day > start.date() and not schedule.is_undated else None,
            "repeat": KEEP if item.repeats or schedule.after_done else NEVER,
            "until": _last_day_of_series(item),
            "location": _in_one_line(entry.location or ""),
            "participants": ", ".join(item.participants),
            "notes": entry.notes,
            "leads": [0] if schedule.is_undated else sorted({reminder.minutes_before for reminder in reminders}),
            "insist": any(reminder.insist_minutes for reminder in reminders),
            "watched": item.watched,
            "list": item.list_name,
            "priority": Priority.HIGH
            if priority < Priority.NORMAL
            else Priority.LOW
            if priority > Priority.NORMAL
            else "",
            "people": [member.person_id for member in assignments.in_turn(item, page.chat, entry.start)],
        }
    )


def _in_one_line(text: str) -> str:
    """A browser drops line breaks from a field of one line, and the text would then count as changed."""
    return " ".join(text.splitlines())


def options(page: Page, kind: KindPages, item: Item | None, values: Fields) -> dict[str, dict[object, str]]:
    """Return the choices of each field that has some."""
    say, kept = page.say, item and repeat_in_words(page.say, schedule_of(item), with_times=False)
    repeats: dict[object, str] = {KEEP: Markup(kept).unescape()} if kept else {}
    repeats |= {NEVER: say.label("Never"), **{name: say.label(text) for name, text in REPEATS.items()}}
    if AFTER_DONE in kind.fields:
        repeats[AFTER_DONE] = say.label("Some days after it is done")
    leads = sorted({*USUAL_LEADS, *values.numbers("leads")})
    return {
        "repeat": repeats | {IN_WORDS: say.label("In my own words")},
        "leads": {minutes: items.lead(say, minutes) for minutes in leads},
        "priority": {Priority.HIGH: say.label("Important"), "": say.label("Normal"), Priority.LOW: say.label("Low")},
        "people": {member.person_id: member.name for member in page.chat.members},
    }


def _last_day_of_series(item: Item) -> date | None:
    ends = [rules.parts(rule).get("UNTIL", "") for rule in schedule_of(item).rules]
    return datetime.strptime(max(ends)[:8], "%Y%m%d").date() if ends and all(ends) else None
