"""When a to-do is due, and what it has beside its date."""

from markupsafe import Markup

from bot.views import items, rules
from bot.views.messages import dotted, lines
from bot.views.translator import Translator
from scheduler.agenda.overview import Entry
from storage.enums import Priority
from storage.tables import Chat


def deadline(say: Translator, chat: Chat, entry: Entry) -> Markup:
    if entry.schedule.is_undated:
        return Markup()
    distance = say.day_distance(entry.start) if entry.schedule.all_day else say.distance(entry.start)
    if not chat.zone:
        return say("Due {when}", when=distance)
    is_late = entry.end < say.now and not entry.item.done_at
    return dotted(say("Due {when}", when=items.dated(say, entry)), distance, say("⚠️ overdue") if is_late else None)


def particulars(say: Translator, chat: Chat, entry: Entry) -> Markup:
    item, schedule = entry.item, entry.schedule
    priority = item.priority or Priority.NORMAL
    level = say.label("important") if priority < Priority.NORMAL else say.label("low priority")
    return lines(
        deadline(say, chat, entry),
        "🔁 " + rules.in_words(say, schedule) if schedule.repeats else None,
        "🔁 " + rules.after_done(say, schedule.after_done) if schedule.after_done else None,
        item.list_name and f"🗂 {item.list_name}",
        items.marked(item, level) if priority != Priority.NORMAL else None,
    )
