"""Which writes wait for the person's tap. What a call would do decides, never the words that led to it."""

from pydantic import BaseModel

from bot.llm.transcript import Outside
from bot.tools.context import ToolContext
from bot.tools.registry import Result, Tool
from bot.views import cards, managed
from bot.views.messages import Message
from scheduler.agenda import medicines, overview
from scheduler.time.schedule import Schedule
from storage import journal
from storage.enums import ItemKind
from storage.tables import JournalEntry

CANCEL_WITHOUT_ASKING = 3


class HeldCall(BaseModel):
    """A sound call that was taken back or not yet made, to be run after the tap."""

    name: str
    arguments: str
    preview: str  # HTML
    versions: dict[int, int]  # of the items that it changes, as the preview saw them
    watch_id: int | None = None  # if they are those of someone whom the person manages
    focus_id: int | None = None  # what a call without an id meant then
    outside: Outside | None = None


class NeedsTap(Exception):
    def __init__(self, held: HeldCall) -> None:
        self.held = held


def run_unless_harmful(
    context: ToolContext, tool: Tool, arguments: str, cancellations: int = 0, after_outside_text: bool = False
) -> Result:
    """Run a call whole or not at all. `cancellations` counts those that are asked for together with it."""
    earlier, acted, focus_id = len(context.agenda.written), len(context.managed), context.chat.focus_id
    with context.all_or_nothing():
        result: Result = tool.run(context, tool.arguments.model_validate_json(arguments))
        if theirs := next(iter(context.managed[acted:]), None):  # a call writes to one chat
            entries = journal.of_turn(context.tx, theirs.chat, context.agenda.author.turn_id)
            context, earlier = theirs, 0
            cancellations += len({entry.item for entry in entries if entry.item and entry.item.cancelled})
        if not (changes := [entry for entry in context.agenda.written[earlier:] if entry.before]):
            return result
        own = context.agenda.made()
        changes = [entry for entry in changes if entry.item not in own]
        if any(after_outside_text or _is_harmful(context, entry, cancellations) for entry in changes):
            preview = cards.preview(context.tx, context.say, context.chat, changes)
            versions = {e.item.id: e.before["version"] for e in reversed(changes) if e.item and e.before}
            held = HeldCall(name=tool.name, arguments=arguments, preview=preview, versions=versions, focus_id=focus_id)
            if watch := context.watch:
                held.watch_id = watch.id
                held.preview = managed.addressed(context.say, watch, context.home, Message(preview)).text
            raise NeedsTap(held)
    return result


def _is_harmful(context: ToolContext, entry: JournalEntry, cancellations: int) -> bool:
    if not (entry.item and entry.before):
        return False
    item, was = entry.item, Schedule.model_validate_json(entry.before["schedule"])
    is_medicine = item.kind == ItemKind.MEDICINE
    if item.cancelled:
        return was.repeats or bool(was.after_done) or is_medicine or cancellations > CANCEL_WITHOUT_ASKING
    if entry.before["kind"] == ItemKind.MEDICINE and not medicines.is_same_name(entry.before["title"], item.title):
        return True  # its record and its stock would pass to another medicine
    is_rescheduled = entry.before["schedule"] != item.schedule
    return was.repeats and is_rescheduled and not any(overview.entries_of(item, context.agenda.zone, context.now))
