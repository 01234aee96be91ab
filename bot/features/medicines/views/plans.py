"""A medicine in full, the list of them, and the day's doses."""

from itertools import islice

from markupsafe import Markup

from bot.features.medicines.views import doses as dose_views
from bot.features.medicines.views import periods
from bot.features.medicines.views import stock as stock_views
from bot.views import items
from bot.views.messages import Message, bold, button, dotted, in_rows, lines, paragraphs, short
from bot.views.translator import Translator
from scheduler.agenda.next_due import TICK
from scheduler.medicines import editing, queries, timeline
from scheduler.medicines.phrases.prescriptions import Line
from scheduler.medicines.plan import PIECE, Plan, medicine_of, plan_of
from scheduler.medicines.queries import Standing
from storage.database import Tx
from storage.tables import Chat, Item

PAGE = 10
PAGE_ROOM = 3800  # characters; a message has 4,096
NEXT_DOSES = 3
MOST_TODAY = 20  # lines


def details(tx: Tx, say: Translator, chat: Chat, item: Item) -> Markup:
    standing = queries.standing_of(tx, item, say.now)
    return lines(
        *coming(say, standing.medicine.plan),
        *next_doses(say, standing),
        *_remarks(say, chat, item),
        waits(say, standing),
        stock_views.level(say, standing.stock) if standing.stock else None,
        _one_piece_a_dose(say, standing),
    )


def coming(say: Translator, plan: Plan) -> list[Markup]:
    """Return the plan from now on."""
    pauses = tuple(pause for pause in plan.pauses if pause.lasts_beyond(say.now + TICK))
    return periods.plan(say, plan.model_copy(update={"pauses": pauses}), say.now + TICK)


def next_doses(say: Translator, standing: Standing) -> list[Markup]:
    """Of a medicine that counts from the last dose, only the next one is known."""
    plan, first = standing.medicine.plan, standing.next_dose
    period = plan.period_near(first.at) if first else None
    if not (first and period):
        return []
    found = islice(timeline.doses_after(plan, first.at - TICK), 1 if period.counts_from_last_dose else NEXT_DOSES)
    return [Markup("• {}").format(say.moment(dose.at)) for dose in found]


def line(say: Translator, item: Item) -> Markup:
    plan = plan_of(item)
    return dotted(
        "💊 " + short(plan.name, 40), *(each.removeprefix("▫️ ") for each in coming(say, plan)[:2]), f"#{item.number}"
    )


def listing(tx: Tx, say: Translator, chat: Chat, page: int = 0) -> Message:
    """Show each medicine with its plan, its last dose and what is left."""
    if not (found := queries.current(tx, chat, say.now)):
        return Message(say("No medicines yet. Add one like this:\n/med Ramipril 5 mg every day at 8am, 30 left"))
    page = min(max(page, 0), (len(found) - 1) // PAGE)
    shown = found[page * PAGE :][:PAGE]
    text = paragraphs(summary(say, queries.standing_of(tx, item, say.now)) for item in shown)
    if len(text.striptags()) > PAGE_ROOM:
        text = lines(*(line(say, item) for item in shown))
    opening = [button(f"💊 {short(item.title, 22)}", "open", item.id) for item in shown]
    last_row = [button(say.label("📄 Medication plan"), "plan-sheet"), button(say.label("📊 Report"), "report")]
    if page > 0:
        last_row.insert(0, button(say.label("‹ Back"), "medicines", page - 1))
    if shown[-1] is not found[-1]:
        last_row.append(button(say.label("More ›"), "medicines", page + 1))
    buttons = [*in_rows(opening, 2), last_row]
    if any(editing.keeps_other_time(plan_of(item), say.zone, say.now) for item in found):
        buttons.append(
            [button(say.label("🌍 Move to {place} time", place=items.zone_name(say.zone.key)), "local-time")]
        )
    return Message(text, buttons)


def today(tx: Tx, say: Translator, chat: Chat) -> Message | None:
    """Show the day's doses: taken, skipped, unanswered and still to come. The unanswered have a button."""
    day = queries.today(tx, chat, say.now)
    listed = [(dose.starts_at, dose_views.line(say, chat, dose)) for dose in day.recorded]
    listed += [(dose.at, Markup("💊 {} {}").format(say.clock(dose.at), short(dose.title, 60))) for dose in day.coming]
    if not listed:
        return None
    shown = sorted(sorted(listed, key=lambda entry: abs(entry[0] - say.now))[:MOST_TODAY], key=lambda entry: entry[0])
    waiting = [dose for dose in day.recorded if not dose.done_at][-MOST_TODAY:]
    ticks = [button(f"✅ {say.clock(dose.starts_at)} {short(dose.title, 16)}", "tick", dose.id) for dose in waiting]
    more = "… /report" if len(shown) < len(listed) else None
    return Message(lines(say("<b>Medicines today</b>"), *(text for _, text in shown), more), in_rows(ticks, 2))


def not_understood(say: Translator, given: Line) -> Markup:
    words = say.listed([say.label("“{text}”", text=short(each, 60)) for each in given.unread[:3]])
    return lines(
        say("I did not understand {words}, so I saved nothing.", words=words)
        if given.unread
        else say("The medicine needs a name."),
        say(
            "Write the name, the strength and when it is taken, such as:\n"
            "/med Ramipril 5 mg every day at 8am, 30 left\n/med Metoprolol 47.5 mg 1-0-½\n"
            "/med Ibuprofen 400 mg as needed, at least 6 hours apart, at most 3 times a day"
        ),
    )


def times_differ(say: Translator, given: Line) -> Markup:
    return say(
        "The number of doses a day ({count}) does not match the times you gave. Please give one time for each dose. "
        "Nothing is saved yet.",
        count=given.times_a_day,
    )


def summary(say: Translator, standing: Standing) -> Markup:
    """Show a medicine's plan, its last and next dose, and what is left."""
    item, last, following = standing.item, standing.last_taken_at, standing.next_dose
    return lines(
        dotted("💊 " + bold(short(item.title, 60)), f"#{item.number}"),
        *coming(say, standing.medicine.plan),
        dotted(
            say("Last dose: {time}", time=say.near(last)) if last else say("No dose logged yet"),
            say("next: {time}", time=say.near(following.at)) if following else None,
        ),
        waits(say, standing),
        stock_views.level(say, standing.stock) if standing.stock else None,
    )


def _remarks(say: Translator, chat: Chat, item: Item) -> list[str]:
    reminder, purpose = item.reminders[0], medicine_of(item).purpose
    found: list[str] = [f"📝 {short(text, 400)}" for text in (purpose, item.notes) if text]
    if minutes := reminder.insist_minutes:
        found.append("🔔 " + say("again every {length} until done", length=say.length(minutes)))
    elif reminder.next_due and items.is_quiet(chat, reminder.next_due):
        found.append("🔕 " + say("silent (quiet hours)"))
    return found


def waits(say: Translator, standing: Standing) -> Markup:
    awaited, until = standing.awaited, standing.allowed_from
    return lines(
        say("❔ The next dose waits for your answer to the dose of {time}.", time=say.near(awaited.starts_at))
        if awaited
        else None,
        say("⏳ By the limits you set, not again before {time}.", time=say.near(until)) if until else None,
    )


def _one_piece_a_dose(say: Translator, standing: Standing) -> Markup | None:
    """Where the plan names no number of tablets, the card says how the stock is counted."""
    stock, periods_ahead = standing.medicine.stock, standing.medicine.plan.periods_from(say.now)
    has_no_amount = any(not dosage.amount for period in periods_ahead for dosage in period.dosages)
    return say("<i>A dose takes one from the stock.</i>") if stock and stock.unit == PIECE and has_no_amount else None
