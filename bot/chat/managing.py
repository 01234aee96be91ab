"""A manager's turn that acts in the managed chat. The handlers are the usual ones, and need not know of it."""

from collections.abc import Callable
from functools import partial
from typing import ClassVar, TypeVar

from bot.chat import card, questions
from bot.chat.context import ChatContext
from bot.chat.questions import Question
from bot.chat.replies import show
from bot.chat.turn import Handler, Job, Turn
from bot.views import cards, managed
from bot.views.messages import Message
from bot.views.rendering import queue_message
from bot.views.translator import Translator
from scheduler.agenda.limits import Refused
from scheduler.agenda.undo import take_back
from storage import journal, outbox
from storage.tables import JournalEntry

T = TypeVar("T")


class PassedQuestion(Question):
    """Stands in the manager's chat for a question that is kept in the managed one."""

    kind_name: ClassVar = "passed"
    watch: int
    question: int


class _ManagedTurn(Turn):
    def __init__(self, turn: Turn, watch_id: int) -> None:
        super().__init__(turn.services, turn.id, turn.worker)
        self.incoming, self._turn, self._watch_id = turn.incoming, turn, watch_id

    async def step(self, work: Callable[[ChatContext], T]) -> T:
        return await self._turn.step(partial(_within, self._watch_id, work))

    async def conclude(self, handler: Handler) -> None:
        await self._turn.conclude(partial(run_for, self._watch_id, handler))


def run_for(watch_id: int, handler: Handler, context: ChatContext) -> Job | None:
    """Run a handler, and its job if it has one, in the managed chat."""
    job = _within(watch_id, handler, context)
    return (lambda turn: job(_ManagedTurn(turn, watch_id))) if job else None


def take_back_for(theirs: ChatContext, turn_id: int) -> list[JournalEntry]:
    """Take back what a turn did in the managed chat, and tell that chat. Return what the turn had written."""
    tx, chat, now = theirs.tx, theirs.chat, theirs.now
    entries = journal.of_turn(tx, chat, turn_id)
    if not theirs.watch:
        raise Refused("expired")
    take_back(theirs.agenda, turn_id, len(entries))
    say = Translator.of(chat, now)
    queue_message(tx, chat, Message(managed.by_manager(say, theirs.watch, cards.taken_back(say, entries))), now)
    return entries


def undo(turn_id: int, theirs: ChatContext) -> None:
    """Take back what a turn did in the managed chat, and tell both sides."""
    tx = theirs.tx
    show(theirs, cards.taken_back(theirs.say, take_back_for(theirs, turn_id)))
    if row := outbox.card_of(tx, theirs.home, turn_id):
        outbox.revise(tx, theirs.home, row)


def _within(watch_id: int, work: Callable[[ChatContext], T], context: ChatContext) -> T:
    with context.acting_for(watch_id) as theirs:
        result = work(theirs)
        asked = theirs.chat.question_id
    if asked:
        questions.ask(context, PassedQuestion(watch=watch_id, question=asked))
    card.update(context)
    return result
