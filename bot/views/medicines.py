"""A medicine in full, the list of them, and the day's doses."""

from datetime import datetime, time

from markupsafe import Markup

from bot.views import doses as dose_views
from bot.views import items, rules
from bot.views.messages import Button, Message, bold, button, dotted, in_rows, lines, paragraphs, quiet, short
from bot.views.translator import Translator
from scheduler.agenda import medicines
from scheduler.agenda.dosage import Dosage, dosage_of
from scheduler.agenda.next_due import DAY, TICK, schedule_of, title_at
from scheduler.agenda.stock import stock_of
from scheduler.phrases import Prescription
from scheduler.time.recurrence import occurrences
from storage import doses
from storage.database import Tx
from storage.enums import ItemKind
from storage.tables import Chat, Item

PAGE = 10
NOTES = 200  # characters
MOST_TODAY = 20  # lines


def details(tx: Tx, say: Translator, chat: Chat, item: Item) -> Markup:
    dosage = dosage_of(item)
    return lines(
        items.details(say, chat, item, NOTES),
        *_stages(say, dosage),
        _limits(say, dosage),
        _stock(tx, say, chat, item),
    )


def listing(tx: Tx, say: Translator, chat: Chat, page: int = 0) -> Message:
    """Each medicine with its last dose and what is left."""
    if not (found := medicines.current(tx, chat, say.now)):
        example = say("No medicines yet. Add one like this:\n/med Ramipril 5 mg every day at 8am, 30 left")
        return Message(example)
    page = min(max(page, 0), (len(found) - 1) // PAGE)
    shown = found[page * PAGE :][:PAGE]
    opening = [button(f"💊 {short(item.title, 22)}", "open", item.id) for item in shown]
    back = [button(say.label("‹ Back"), "medicines", page - 1)] * (page > 0)
    more = [button(say.label("More ›"), "medicines", page + 1)] * (shown[-1] is not found[-1])
    report = button(say.label("📊 Report"), "report")
    return Message(
        paragraphs(_summary(tx, say, chat, item) for item in shown), [*in_rows(opening, 2), [*back, report, *more]]
    )


def today(tx: Tx, say: Translator, chat: Chat) -> Message | None:
    """The day's doses: taken, skipped, unanswered and still to come. The unanswered have a button."""
    midnight = datetime.combine(say.now, time(), say.zone)
    fired, known = doses.between(tx, chat, midnight, midnight + DAY), doses.medicines(tx, chat)
    holding_up = (medicines.holding_up(tx, chat, item) for item in known)
    fired = [dose for dose in holding_up if dose and dose not in fired] + fired
    listed = [(dose.starts_at, dose_views.line(say, chat, dose)) for dose in fired]
    answered = {(dose.reminder.item_id, dose.starts_at) for dose in fired}
    for item in known:
        schedule = schedule_of(item)
        for found in occurrences(schedule, say.zone, say.now):
            if found.start >= midnight + DAY:
                break
            if (item.id, found.start) not in answered:
                title = short(title_at(item.reminders[0], schedule, say.zone, found.start), 60)
                listed.append((found.start, Markup("💊 {} {}").format(say.clock(found.start), title)))
    if not listed:
        return None
    shown = sorted(sorted(listed, key=lambda entry: abs(entry[0] - say.now))[:MOST_TODAY], key=lambda entry: entry[0])
    waiting = [dose for dose in fired if not dose.done_at][-MOST_TODAY:]
    ticks = [button(f"✅ {say.clock(dose.starts_at)} {short(dose.title, 16)}", "tick", dose.id) for dose in waiting]
    more = "… /report" if len(shown) < len(listed) else None
    return Message(lines(say("<b>Medicines today</b>"), *(line for _, line in shown), more), in_rows(ticks, 2))


def actions(say: Translator, item: Item) -> list[Button]:
    """The buttons that a medicine, or a reminder that could become one, has beside those of any item."""
    if item.kind != ItemKind.MEDICINE:
        return [button(say.label("💊 It's a medicine"), "adopt", item.id)] * medicines.can_be_adopted(item)
    return [
        button(say.label("✅ Taken now"), "took", item.id),
        button(say.label("📦 Refill"), "refill", item.id),
        button(say.label("💊 Amount and plan"), "rewrite", item.id),
    ]


def not_understood(say: Translator, given: Prescription) -> Markup:
    words = say.listed([say.label("“{text}”", text=short(each, 60)) for each in given.unread[:3]])
    return lines(
        say("I did not understand {words}, so I saved nothing.", words=words)
        if given.unread
        else say("The medicine needs a name."),
        say(
            "Write one amount a line, such as:\n/med Ramipril 5 mg every day at 8am, 30 left\n"
            "/med Ibuprofen 400 mg as needed, at least 6 hours apart, at most 3 times a day"
        ),
    )


def _summary(tx: Tx, say: Translator, chat: Chat, item: Item) -> Markup:
    dosage, schedule, last = dosage_of(item), schedule_of(item), doses.last_taken(tx, chat, item)
    reminder, waiting = item.reminders[0], medicines.holding_up(tx, chat, item)
    plan = say("as needed") if dosage.as_needed else rules.in_words(say, schedule) if item.repeats else None
    title = title_at(reminder, schedule, say.zone, reminder.next_start or say.now)
    return lines(
        dotted("💊 " + bold(short(title, 60)), f"#{item.number}"),
        plan and quiet(short(plan.striptags(), 100)),
        dotted(
            say("Last dose: {time}", time=say.near(last.done_at))
            if last and last.done_at
            else say("No dose logged yet"),
            say("next: {time}", time=say.near(reminder.next_start)) if reminder.next_start else None,
        ),
        say("❔ The next dose waits for your answer to that of {time}.", time=say.near(waiting.starts_at))
        if waiting
        else None,
        dose_views.waiting_time(tx, say, chat, item),
        _stock(tx, say, chat, item),
    )


def _stages(say: Translator, dosage: Dosage) -> list[Markup]:
    return [
        say("▫️ {amount} until {day}", amount=stage.amount, day=say.date(stage.until - TICK))
        if stage.until
        else say("▫️ then {amount}", amount=stage.amount)
        for stage in dosage.stages
    ]


def _limits(say: Translator, dosage: Dosage) -> Markup | None:
    gap = say("at least {length} apart", length=say.length(dosage.gap_minutes)) if dosage.gap_minutes else None
    most = say("at most {count} doses in 24 hours", count=dosage.daily_most) if dosage.daily_most else None
    return "⏳ " + dotted(gap, most) if gap or most else None


def _stock(tx: Tx, say: Translator, chat: Chat, item: Item) -> Markup | None:
    found = stock_of(tx, chat, item, say.now)
    return dose_views.stock(say, found) if found else None
