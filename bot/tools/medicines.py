"""Setting up a medicine, and logging what became of a dose."""

from datetime import datetime
from functools import partial
from typing import Literal

from pydantic import Field

from bot.tools import doubts
from bot.tools.context import NeedsZone, ToolContext, ToolError
from bot.tools.registry import Arguments, Effect, Id, Result, tool
from bot.tools.results import OWN_TEXT, stamp
from bot.views import doses as dose_views
from bot.views import report
from bot.views.markup import plain
from bot.views.messages import short
from bot.views.translator import Translator
from scheduler import phrases
from scheduler.agenda import answers, intake, medicines, record, stock
from scheduler.agenda.limits import Refused
from scheduler.phrases import Deed, Prescription
from storage import doses
from storage.enums import ItemKind
from storage.tables import Item


class MedicineLine(Arguments):
    line: str = Field(description="name, amount, times or as needed, N left")
    replaces_id: Id | None = None


class DoseEvent(Arguments):
    medicine: str
    event: Literal["taken", "skipped", "note", "refill", "show"]
    value: str | None = Field(None, description="time, note or count")


class MedicineFacts(Result):
    reminder_id: int
    title: str
    last_taken: str | None
    next_dose: str | None
    left: float | None
    last_four_weeks: str | None = None


@tool(Effect.CHANGES)
def set_medicine(context: ToolContext, new: MedicineLine) -> MedicineFacts:
    """Add or replace a medicine. Never suggest doses."""
    given = phrases.read_prescription(new.line, context.written, context.say.spoken)
    if given.refusal:
        raise given.refusal
    if given.unread or not given.name:
        raise ToolError(
            f"Not understood: {'; '.join(given.unread) or 'there is no name'}. Write the name, one amount and the times"
            " in plain English or German. Also known: 'for 7 days', 'every 8 hours after the last dose', '3 weeks on,"
            " 1 week off', '3 days 40 mg, then 3 days 20 mg', 'at most 3 times a day'."
        )
    if not (given.when or given.as_needed):
        raise ToolError("The times of day are missing. Ask the person; do not choose any.")
    item = context.numbered(new.replaces_id) if new.replaces_id else None
    if item and item.kind != ItemKind.MEDICINE and not medicines.can_be_adopted(item):
        raise ToolError("replaces_id must be a medicine or a repeating reminder.")
    if not item and (twin := medicines.doubled_by(context.agenda, given)):
        raise ToolError(f"It is already set for that time. To change it, pass replaces_id {twin.number}.")
    return _facts(context, store(context, given, item))


@tool(Effect.CHANGES)
def log_dose(context: ToolContext, told: DoseEvent) -> MedicineFacts:
    """Log a dose, or show the last and the stock."""
    agenda, item, value = context.agenda, _named(context, told.medicine), (told.value or "").strip()
    match told.event:
        case "taken":
            _take(context, item, value)
        case "skipped":
            answers.skip(agenda, intake.due_dose(agenda, item))
        case "note":
            slot = intake.slot_for(agenda, item, agenda.author.at)
            if not (dose := slot.firing or doses.last_taken(context.tx, context.chat, item)):
                raise Refused("no_dose_due", title=item.title)
            answers.add_note(agenda, dose, value)
        case "show":
            return _facts(context, item).model_copy(update={"last_four_weeks": _tally(context, item)})
        case "refill":
            said = phrases.read_intake(value, {}, context.written, context.say.spoken, Deed.REFILLED)
            if said.unread or said.count is None:
                raise ToolError("value must be the count added, such as '30', or all that is there, as '30 left'.")
            (stock.recount if said.deed == Deed.COUNTED else stock.refill)(agenda, item, said.count)
    return _facts(context, item)


def store(context: ToolContext, given: Prescription, item: Item | None = None) -> Item:
    """Store a line that is understood whole. The card names a namesake, and offers a time's other reading."""
    agenda = context.agenda
    if not context.chat.zone:
        raise NeedsZone
    others = [other for other in medicines.namesakes(agenda, given.title) if other is not item]
    item = medicines.prescribe(agenda, given, item)
    for other in others[:1]:
        context.extras.notes.append(context.say("⚠️ You also have {title}.", title=short(other.title, 60)))
    if given.when and not given.steps:  # stages count from the first day, which may then be another
        doubts.offer_other(context, item, given.when, partial(medicines.schedule_for, agenda, given))
    context.tx.flush()
    context.chat.focus_id = item.id
    return item


def take_unless_doubted(context: ToolContext, slot: intake.DoseSlot, at: datetime) -> None:
    """Only the person can overrule their own limits."""
    if objection := intake.objection_to(context.agenda, slot, at):
        why = dose_views.objection(_english(context), context.chat, slot.item, objection)
        raise ToolError(f"Not logged. {plain(why)} Tell the person; with /took they can log it all the same.")
    intake.take(context.agenda, slot, at)


def _take(context: ToolContext, item: Item, time: str) -> None:
    agenda = context.agenda
    moments = phrases.past_moments(time, context.written, context.say.spoken) if time else (context.asked_at,)
    if not moments:
        raise Refused("not_yet")
    take_unless_doubted(context, intake.slot_for(agenda, item, moments[0]), moments[0])


def _named(context: ToolContext, name: str) -> Item:
    known = medicines.current(context.tx, context.chat, context.now)
    said = phrases.read_intake(name, {item.id: item.title for item in known}, context.written, context.say.spoken)
    fitting = [item for item in known if any(item.id in ids for ids in said.named) and not said.unread]
    fitting = [item for item in known if name.strip(" #") == str(item.number)] or fitting
    if len(fitting) != 1:
        listed = "; ".join(f"{item.number}: {short(item.title, 60)}" for item in fitting or known) or "none"
        raise ToolError(f"Give the name or id of one medicine. There are: {listed}.")
    return fitting[0]


def _tally(context: ToolContext, item: Item) -> str | None:
    courses = record.record_of(context.tx, context.chat, context.now, record.USUAL_DAYS, item).courses
    return report.tally(_english(context), courses[0]) if courses else None


def _english(context: ToolContext) -> Translator:
    return Translator("en-GB", context.agenda.zone, context.now)


def _facts(context: ToolContext, item: Item) -> MedicineFacts:
    tx, chat = context.tx, context.chat
    last, found = doses.last_taken(tx, chat, item), stock.stock_of(tx, chat, item, context.now)
    coming = item.reminders[0].next_start
    return MedicineFacts(
        reminder_id=item.number,
        title=short(item.title, OWN_TEXT),
        last_taken=stamp(context, last.done_at) if last and last.done_at else None,
        next_dose=coming and stamp(context, coming),
        left=found.left if found else None,
    )
