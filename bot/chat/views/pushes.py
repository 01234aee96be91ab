"""What arrives unasked: a reminder, a digest of late ones, the morning briefing."""

from datetime import timedelta

from markupsafe import Markup

from bot.chat.messages import Message, Rows, bold, button, dotted, in_rows, lines, paragraphs, short
from bot.chat.phrasebook import Phrasebook
from bot.chat.views import forecast, items
from bot.weather import Weather
from scheduler import overview
from scheduler.arming import DAY, instance_at, schedule_of, still_stands
from scheduler.bundling import is_late, subject
from scheduler.overview import Entry
from storage import occurrences
from storage.database import Tx
from storage.tables import Chat, Item, Occurrence

BRIEFING_ENTRIES, BRIEFING_OPEN = 20, 8


def push(tx: Tx, say: Phrasebook, chat: Chat, firings: list[Occurrence], weather: Weather) -> Message:
    latest = {subject(firing): firing for firing in firings}
    if len(latest) > 1:
        text, buttons = _digest(say, chat, firings)
    elif firings[-1].reminder.item.kind == "briefing":
        text, buttons = _briefing(tx, say, chat, weather)
    else:
        text, buttons = _reminder(say, chat, firings, weather), answers(say, firings[-1])
    insists = any(firing.reminder.insist_minutes for firing in firings)
    return Message(text, buttons, silent=items.is_quiet(chat, say.now) and not insists)


def answers(say: Phrasebook, firing: Occurrence) -> Rows:
    return [
        [
            button(say.label("✅ Done"), "done", firing.id),
            button(say.label("10 min"), "snooze", firing.id, "in", 10),
            button(say.label("1 h"), "snooze", firing.id, "in", 60),
        ],
        [
            button(say.label("Tomorrow"), "snooze", firing.id, "tomorrow", 0),
            button(say.label("Other time…"), "snoozes", firing.id),
        ],
    ]


def text_of(firing: Occurrence) -> str:
    item, message = firing.reminder.item, firing.reminder.message
    return f"{item.title}: {message}" if message else item.title


def entry_of(say: Phrasebook, firing: Occurrence) -> Entry:
    item, start = firing.reminder.item, firing.starts_at
    schedule = schedule_of(item)
    instance = instance_at(schedule, say.zone, start)
    return (
        overview.entry_for(item, schedule, instance)
        if instance
        else Entry(item, schedule, start, start, item.title, item.location)
    )


def _reminder(say: Phrasebook, chat: Chat, firings: list[Occurrence], weather: Weather) -> Markup:
    firing = firings[-1]
    entry = entry_of(say, firing)
    is_appointment = entry.item.kind == "appointment"
    missed = max(f.missed for f in firings)
    return lines(
        dotted("⏰ " + bold(entry.title), _mention(chat, entry.item)),
        *dict.fromkeys(f.reminder.message for f in firings),
        items.timing(say, chat, entry) if is_appointment else None,
        entry.location and f"📍 {short(entry.location, 300)}",
        forecast.line(say, chat, weather, entry.location, entry.start, entry.schedule.all_day),
        say("Still open since {time}", time=say.near(firing.scheduled_at)) if firing.insisted and chat.zone else None,
        say("⚠️ This comes late: it was due {when}.", when=_due(say, chat, firing))
        if is_late(firing, say.now)
        else None,
        say.plural("One earlier time was missed.", "{count} earlier times were missed.", missed)
        if missed and not firing.sent_at
        else None,
    )


def _digest(say: Phrasebook, chat: Chat, firings: list[Occurrence]) -> tuple[Markup, Rows]:
    def line(firing: Occurrence) -> Markup:
        item = firing.reminder.item
        starts = say("starts {when}", when=say.moment(firing.starts_at)) if item.kind == "appointment" else None
        missed = (
            say.plural("missed once before", "missed {count} times before", firing.missed) if firing.missed else None
        )
        return dotted(f"• {_due(say, chat, firing)}", bold(text_of(firing)), starts, missed, _mention(chat, item))

    return lines(say("⚠️ These reminders come late:"), *map(line, firings)), _ticks(firings)


def _briefing(tx: Tx, say: Phrasebook, chat: Chat, weather: Weather) -> tuple[Markup, Rows]:
    midnight = say.now.replace(hour=0, minute=0, second=0, microsecond=0)
    today = overview.between(tx, chat, say.now, midnight + DAY, BRIEFING_ENTRIES + 1)
    recent = occurrences.latest(tx, chat, say.now - timedelta(days=3), 100)
    newest = {firing.reminder_id: firing for firing in reversed(recent)}.values()
    undone = [f for f in newest if f.state == "open" and f.reminder.item.kind == "reminder" and still_stands(f)][
        -BRIEFING_OPEN:
    ]
    text = paragraphs(
        [
            lines(
                say("☀️ <b>Your day: {day}</b>", day=say.day(say.now)),
                forecast.line(say, chat, weather, chat.home, say.now, True),
            ),
            lines(
                *(items.line(say, entry) for entry in today[:BRIEFING_ENTRIES]),
                "… /today" if today[BRIEFING_ENTRIES:] else None,
            )
            or say("Nothing is planned."),
            lines(
                say("<b>Not done yet</b>"),
                *(f"• {short(text_of(f), 80)} ({say.near(f.scheduled_at)})" for f in undone),
            )
            if undone
            else None,
        ]
    )
    return text, _ticks(undone)


def _ticks(firings: list[Occurrence]) -> Rows:
    return in_rows([button(f"✅ {short(f.reminder.item.title, 24)}", "tick", f.id) for f in firings], 2)


def _due(say: Phrasebook, chat: Chat, firing: Occurrence) -> str:
    return say.moment(firing.due_at) if chat.zone else say.distance(firing.due_at)


def _mention(chat: Chat, item: Item) -> Markup | None:
    if not chat.is_group or not item.person_name:
        return None
    if not item.person_id:  # named by the person who asked, as "@name" or in words
        return Markup("{}").format(item.person_name)
    return Markup('<a href="tg://user?id={}">{}</a>').format(item.person_id, item.person_name)
