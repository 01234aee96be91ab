"""Taking a turn back: by Undo, or by editing the message that began it."""

from dataclasses import dataclass, field
from datetime import timedelta
from functools import partial

from bot.chat import managing, memory
from bot.chat.context import ChatContext
from bot.chat.meter import Meter
from bot.chat.registry import command, confirmed, pressed
from bot.chat.replies import reply
from bot.chat.turn import Job, Turn
from bot.features.agenda.commands import firings as reminders
from bot.features.agenda.kinds import by_kind, handlers_of
from bot.views import cards
from bot.views.messages import button, short
from bot.views.translator import N_
from scheduler.agenda.kinds import kind_of
from scheduler.agenda.limits import Refused
from scheduler.agenda.permissions import Permission
from scheduler.agenda.undo import UndoRequest, require_consent, take_back
from scheduler.family.queries import last_write_elsewhere
from storage import inbox, journal, outbox, watches
from storage.doses import has_any
from storage.enums import InboxState
from storage.tables import JournalEntry

BATCH = 40  # an import is taken back in steps, so that no reminder waits for it
MOST_CORRECTED = 200  # writes of a message that is edited
FRESH = timedelta(days=1)


@command("undo", N_("Take back the last change"), Permission.WATCH)
def undo_last(context: ChatContext, _: str) -> Job | None:
    if context.progress.undoing:
        return undo(context, context.progress.undoing)
    elsewhere = last_write_elsewhere(context.tx, context.chat)
    if elsewhere and context.now - elsewhere[1].at <= FRESH:
        return managing.run_for(elsewhere[0].id, partial(managing.undo, elsewhere[1].turn_id), context)
    if not (entry := journal.last(context.tx, context.chat)):
        raise Refused("nothing_to_undo")
    say, running = context.say, inbox.at_model(context.tx, context.chat)
    # Then it may not be the change that the person has in mind.
    if context.now - entry.at > FRESH or (running and running.id > entry.turn_id):
        title, when = short(cards.subject(say, entry), 100), say.moment(entry.at)
        asking = say("The last change that I can take back is from {when}: {title}", when=when, title=title)
        return reply(context, asking, [[button(say.label("↩️ Undo"), "undo", entry.turn_id)]])
    return undo(context, entry.turn_id)


@pressed("undo", Permission.OPEN_ITEM)
def undo(context: ChatContext, turn_id: int) -> Job | None:
    if not context.progress.undoing:
        require_consent(context.agenda, turn_id)
    work = _Undoing(turn_id, journal.count_to_undo(context.tx, context.chat, turn_id))
    if work.total <= BATCH:
        return work.finish(context)
    context.progress.undoing = turn_id

    async def in_steps(turn: Turn) -> None:
        while work.total - work.done > BATCH:
            await turn.step(work.step)
        await turn.conclude(work.finish)

    return in_steps


@confirmed(UndoRequest)
def undo_confirmed(context: ChatContext, request: UndoRequest) -> Job | None:
    return managing.undo(request.turn_id, context) if context.watch else undo(context, request.turn_id)


@dataclass
class _Undoing:
    """A turn on its way back. After a crash, a new one begins with what is left."""

    turn_id: int
    total: int
    done: int = 0
    below: int | None = None  # the last entry that was taken back
    meter: Meter = field(default_factory=Meter)

    def step(self, context: ChatContext) -> None:
        entries = take_back(context.agenda, self.turn_id, BATCH, self.below, is_confirmed=True)
        self.done, self.below = self.done + len(entries), entries[-1].id
        self.meter.show(context, context.say("⏳ Undoing: {done} of {total}…", done=self.done, total=self.total))

    def finish(self, context: ChatContext) -> None:
        take_back(context.agenda, self.turn_id, BATCH, self.below, is_confirmed=True)
        if (running := inbox.at_model(context.tx, context.chat)) and running.id == self.turn_id:
            running.state = InboxState.DONE  # or its model would go on writing
        entries = journal.of_turn(context.tx, context.chat, self.turn_id, cards.MOST_WRITES)
        if not _show_answers(context, self.turn_id, entries):
            self.meter.finish(context, cards.taken_back(context.say, entries))
        refresh_card(context, self.turn_id)
        memory.note(context, "the last change was undone")


def _show_answers(context: ChatContext, turn_id: int, entries: list[JournalEntry]) -> bool:
    """If the turn only answered reminders, show those as they stand again. Returns whether it did."""
    answered = [entry.firing for entry in entries if entry.firing]
    if not outbox.card_of(context.tx, context.chat, turn_id):
        for group in by_kind(answered).values():
            if handlers_of(group[0]).show_answers(context, group):
                return True
    if is_one_answer := len(entries) == len(answered) == 1:
        reminders.show_state(context, answered[0])
    return is_one_answer


def accept_edit(context: ChatContext) -> bool:
    """Whether an edited message is to be handled. Telegram also reports edits that change no word."""
    previous = inbox.previous_version(context.tx, context.entry)
    earlier = journal.turn_of_message(context.tx, context.chat, context.incoming.message_id or "", context.entry.id)
    if not (previous or earlier) or (previous and previous.incoming.get("text", "") == context.incoming.text):
        return False
    if context.incoming.attachment:
        return False
    if previous and previous.state == InboxState.PARKED:
        previous.state = InboxState.DONE
    if earlier := max(filter(None, [earlier, _last_turn_for_others(context)]), default=None):
        context.progress.corrects = earlier
        context.count_from_first_version()
    return True


def _last_turn_for_others(context: ChatContext) -> int | None:
    """Return the latest earlier version of this message that wrote to a managed chat."""
    managed = [watch.chat_id for watch in watches.managed_by(context.tx, context.chat)]
    return journal.latest_writing(context.tx, managed, inbox.earlier_version_ids(context.tx, context.entry))


def replace_earlier(context: ChatContext) -> None:
    """Remove what an edited message first made. It stays until something new is made in its place."""
    earlier = context.progress.corrects
    if not earlier:
        return
    if not (writes := journal.to_undo(context.tx, context.chat, earlier, MOST_CORRECTED)):
        others = {context.home.id, *(watch.chat_id for watch in watches.managed_by(context.tx, context.home))}
        if journal.latest_writing(context.tx, others - {context.chat.id}, [earlier]):
            raise Refused("edit_for_other")  # Otherwise it would stand for both of them.
        return
    if made := [write.item for write in writes if write.item and not write.before]:
        corrected = {entry.item for entry in journal.of_turn(context.tx, context.chat, context.entry.id)}
        for item in [item for item in made if not item.cancelled and item not in corrected]:
            if kind_of(item).is_guarded and has_any(context.tx, item):
                raise Refused("needs_whole_line")  # a new one would have no record, and ask for that dose again
            context.agenda.cancel(item, is_confirmed=True)  # a write of this turn, so that its Undo brings it back
            context.agenda.written.pop()
            context.extras.replaced.append(item.id)
    else:
        taken_back = cards.taken_back(context.say, writes)
        take_back(context.agenda, earlier, len(writes), is_confirmed=True)
        if not outbox.card_of(context.tx, context.home, earlier):
            reply(context, taken_back)
    refresh_card(context, earlier)


def refresh_card(context: ChatContext, turn_id: int) -> None:
    """Have a turn's card drawn anew, after some of its writes were taken back."""
    card = outbox.card_of(context.tx, context.home, turn_id)
    if card and card.message_id != context.pressed:
        outbox.revise(context.tx, context.home, card)
