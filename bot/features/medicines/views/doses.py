"""Doses as they stand: the message for those that are due together, and a line for each."""

from datetime import datetime

from markupsafe import Markup

from bot.features.medicines.views import stock as stock_views
from bot.views import items, refusals, restores
from bot.views.messages import Button, Message, Rows, bold, button, dotted, first_few, lines, quiet, short
from bot.views.translator import Translator
from scheduler.delivery.bundling import is_late
from scheduler.medicines import objections, queries, stock, waiting
from scheduler.medicines.objections import Concern, Objection
from scheduler.medicines.plan import Dosage, medicine_of, plan_of
from storage import message_ids
from storage.database import Tx
from storage.enums import FiringState
from storage.tables import Chat, Firing, Item

ICONS = {FiringState.DONE: "✅", FiringState.SKIPPED: "⏭", FiringState.SNOOZED: "💤"}
DELAYS = 15, 60, 120
IN_FULL = 10  # with more doses, each gets one line
REMARKS = 1500  # characters for the instructions of all doses in a message


def push(tx: Tx, say: Translator, chat: Chat, fired: list[Firing]) -> Message:
    """Draw the message for doses that are due."""
    first, group = fired[0], queries.in_one_message(tx, chat, fired[0])
    missed = max(0 if dose.sent_at else dose.missed for dose in fired)
    is_awaited = any(waiting.is_awaited(plan_of(dose.reminder.item), dose, say.now) for dose in fired if dose.sent_at)
    has_arrived = first.sent_at and first.sent_at >= first.due_at  # This is then a copy for another channel.
    words = lines(
        text(tx, say, chat, group),
        restores.dose_doubt(tx, say, group),
        say("Still open since {time}", time=_time(say, chat, first.scheduled_at)) if first.sent_at else None,
        say("The next dose counts from this one, so none comes until you answer.") if is_awaited else None,
        say("⚠️ This comes late: it was due {when}.", when=say.moment(first.due_at))
        if is_late(first, say.now) and not has_arrived
        else None,
        say.plural("One earlier time was missed.", "{count} earlier times were missed.", missed) if missed else None,
    )
    insists = any(dose.reminder.insist_minutes for dose in fired)
    return Message(words, buttons(tx, say, group), silent=items.is_quiet(chat, say.now) and not insists)


def refreshed(tx: Tx, say: Translator, chat: Chat, dose: Firing, message_id: str | None) -> Message:
    """Draw an earlier message anew. It keeps its buttons unless a later message on its channel has them."""
    group = queries.in_one_message(tx, chat, dose)
    here = message_ids.platform_of(message_id or "")
    is_open_elsewhere = any(
        each.state == FiringState.OPEN and each.message_id and message_ids.platform_of(each.message_id) != here
        for each in group
    )
    is_needed = is_open_elsewhere or any(each.message_id == message_id for each in group)
    return Message(text(tx, say, chat, group), buttons(tx, say, group) if is_needed else ())


def as_it_stands(tx: Tx, say: Translator, chat: Chat, dose: Firing) -> Message:
    group = queries.in_one_message(tx, chat, dose)
    return Message(text(tx, say, chat, group), buttons(tx, say, group))


def text(tx: Tx, say: Translator, chat: Chat, group: list[Firing]) -> Markup:
    """A note that was written under the whole message stands once, at its end."""
    when = say.moment(group[0].starts_at) if chat.zone else say.distance(group[0].starts_at)
    heading = say("<b>Medicines for {time}</b>", time=when) if group[1:] else None
    notes = {dose.note for dose in group}
    shared = _note(group[0]) if group[1:] and len(notes) == 1 else None
    if len(group) > IN_FULL:
        blocks = [
            dotted(f"{_icon(dose)} {short(dose.title, 40)}", _remarks(dose, REMARKS // len(group))) for dose in group
        ]
        # Working out so many stocks takes a while, so an answer to one dose does not wait for it.
        is_new = not any(dose.done_at for dose in group)
        if is_new and (low := [short(item.title, 30) for item in _running_low(tx, say, group)]):
            blocks.append(say("⚠️ Running low: {titles}", titles=first_few(low)))
    else:
        blocks = [_block(tx, say, chat, dose, len(group), with_note=not shared) for dose in group]
    is_overtaken = any(not dose.done_at and queries.later_than(tx, dose, say.now) for dose in group)
    older = say("⚠️ This message was for {when}. A later dose has come since.", when=when) if is_overtaken else None
    return lines(heading, *blocks, shared, older)


def buttons(tx: Tx, say: Translator, group: list[Firing]) -> Rows:
    """Return a tap for all that are unanswered, and one for each."""
    if not (unanswered := [dose for dose in group if not dose.done_at]):
        return []
    first = unanswered[0].id
    can_wait = not any(queries.later_than(tx, dose, say.now) for dose in unanswered)
    later = [button("💤 " + say.length(minutes), "doses-later", first, minutes) for minutes in DELAYS if can_wait]
    if len(group) == 1:
        taken, skip = button(say.label("✅ Taken"), "take", first), button(say.label("⏭ Skip"), "skip-dose", first)
        return [row for row in ([taken, skip], later) if row]
    each = [
        [button("✅ " + short(dose.title, 24), "take", dose.id), button(say.label("⏭ Skip"), "skip-dose", dose.id)]
        for dose in unanswered
    ]
    everything = [button(say.label("✅ All taken"), "take-all", first)] if unanswered[1:] else []
    return [row for row in (everything, *each, later) if row]


def refill_buttons(tx: Tx, say: Translator, group: list[Firing]) -> list[list[Button]]:
    low = _running_low(tx, say, group)[:IN_FULL]
    return [[button(say.label("📦 Refill {title}", title=short(item.title, 24)), "refill", item.id)] for item in low]


def line(say: Translator, chat: Chat, dose: Firing) -> Markup:
    """Draw a dose for the list of a day's doses, where one without an answer must stand out."""
    title = f"{ICONS.get(dose.state, '❔')} {say.near(dose.starts_at)} {short(dose.title, 60)}"
    return dotted(title, outcome(say, chat, dose) or say("unanswered"), dose.note and quiet(short(dose.note, 40)))


def answered(say: Translator, chat: Chat, dose: Firing) -> Markup:
    return lines(_title(say, chat, dose), _planned(say, chat, dose), _note(dose))


def outcome(say: Translator, chat: Chat, dose: Firing) -> Markup | None:
    who = dose.done_by if chat.is_group or chat.profile_name else None
    if dose.state == FiringState.SKIPPED:
        return dotted(say("skipped"), who)
    if dose.done_at:
        own = dose.own_dosage and say("amount: {amount}", amount=Dosage.model_validate(dose.own_dosage).title())
        return dotted(say("taken {time}", time=_time(say, chat, dose.done_at)), own or None, who)
    if dose.state == FiringState.SNOOZED and dose.again_at:
        return say("snoozed until {time}", time=_time(say, chat, dose.again_at))
    return say("paused") if queries.is_paused(dose) else None


def objection(say: Translator, chat: Chat, why: Objection) -> Markup:
    """Say when the last one was, and which of the person's own limits that touches."""
    if not why.other:
        return refusals.explain(say, why)
    limits, last = why.limits, why.other.done_at or why.other.starts_at
    limit = {
        Concern.GAP: say(
            "You set at least {length} between doses. That is over at {time}.",
            length=say.length(limits.gap_minutes or 1),
            time=_time(say, chat, last + limits.gap),
        ),
        Concern.DAILY_MAXIMUM: say("You set at most {count} in 24 hours.", count=limits.daily_maximum),
    }
    title, when = bold(short(why.other.title, 100)), _time(say, chat, last)
    return lines(say("⚠️ {title} is already logged as taken: {time}.", title=title, time=when), limit.get(why.concern))


def overruling(say: Translator, why: Objection) -> tuple[str, str]:
    """Return the question that follows an objection, and the label that overrules it."""
    if why.other:
        return say.label("Did you take another one?"), say.label("Yes, log another")
    return say.label("Did you really take that much?"), say.label("Yes, log it")


def _running_low(tx: Tx, say: Translator, group: list[Firing]) -> list[Item]:
    medicines = [dose.reminder.item for dose in group if not dose.reminder.item.cancelled]
    return [item for item in medicines if stock.is_low(tx, item, say.now)]


def _block(tx: Tx, say: Translator, chat: Chat, dose: Firing, among: int, with_note: bool) -> Markup:
    item, is_taken, is_alone = dose.reminder.item, dose.state == FiringState.DONE, among == 1
    standing = queries.standing_of(tx, item, say.now)
    level, following, until = standing.stock, standing.next_dose, standing.allowed_from
    period = standing.medicine.plan.period_at(say.now)
    names_next = following if dose.done_at and period and period.counts_from_last_dose else None
    is_uncounted = is_taken and level and level.is_counted_down and not dose.units
    return lines(
        _title(say, chat, dose),
        _planned(say, chat, dose) if is_alone else None,
        None if dose.done_at else _remarks(dose, REMARKS // among),
        _note(dose) if with_note else None,
        too_soon(tx, say, chat, dose),
        say("Next dose: {time}", time=_time(say, chat, names_next.at)) if names_next else None,
        say("⏳ By the limits you set, not again before {time}.", time=_time(say, chat, until))
        if until and dose.state != FiringState.SKIPPED
        else None,
        stock_views.level(say, level) if level and (level.is_low or (is_taken and is_alone)) else None,
        quiet(say.label("I don't know how much of the stock that was. Please count it again."))
        if is_uncounted
        else None,
    )


def too_soon(tx: Tx, say: Translator, chat: Chat, dose: Firing) -> Markup | None:
    """Say that the last dose was only just taken, so that the person knows before they take this one."""
    if dose.done_at or queries.later_than(tx, dose, say.now):
        return None
    why = objections.objection_to(tx, dose.reminder.item, say.now, dose.starts_at)
    taken_at = why.other.done_at if why and why.other else None
    return (
        say("⚠️ The last dose was taken only recently: {time}.", time=_time(say, chat, taken_at)) if taken_at else None
    )


def _remarks(dose: Firing, most: int) -> Markup | None:
    item = dose.reminder.item
    words = ", ".join(filter(None, [item.notes, medicine_of(item).purpose]))
    return quiet(short(words, most)) if words else None


def _title(say: Translator, chat: Chat, dose: Firing) -> Markup:
    return dotted(f"{_icon(dose)} " + bold(short(dose.title, 100)), outcome(say, chat, dose))


def _planned(say: Translator, chat: Chat, dose: Firing) -> Markup | None:
    """It always names the day, since the same message comes every day."""
    return None if dose.unplanned or not chat.zone else say("Planned for {time}", time=say.moment(dose.starts_at))


def _note(dose: Firing) -> str | None:
    return dose.note and f"📝 {short(dose.note, 120)}"


def _icon(dose: Firing) -> str:
    return ICONS.get(dose.state, "💊")


def _time(say: Translator, chat: Chat, moment: datetime) -> str:
    return say.near(moment) if chat.zone else say.distance(moment)
