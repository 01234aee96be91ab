"""Asking for the tap that an operation requires, and running its request once that has come."""

from functools import partial
from typing import ClassVar

from bot.chat import managing, questions
from bot.chat.context import ChatContext
from bot.chat.questions import Question
from bot.chat.registry import REQUESTS, NotAnAnswer, answer, pressed
from bot.chat.replies import reply
from bot.chat.turn import Job
from bot.views import kinds
from bot.views.messages import button, lines, paragraphs
from scheduler.agenda.confirmation import NeedsConfirmation, PendingWrite
from scheduler.agenda.permissions import Permission
from scheduler.agenda.undo import UndoRequest
from storage import drafts


class ConfirmationQuestion(Question):
    """Lets a typed "yes" or "no" answer it, so that neither is taken for the answer to a reminder."""

    kind_name: ClassVar = "confirmation"
    takes_no: ClassVar = True
    pending: int


def ask(needed: NeedsConfirmation, context: ChatContext) -> Job | None:
    """Ask in place of the turn whose write was rolled back."""
    if needed.watch_id and not context.watch:
        return managing.run_for(needed.watch_id, partial(ask, needed), context)
    say, pending = context.say, questions.keep(context, needed.pending())
    questions.ask(context, ConfirmationQuestion(pending=pending.id))
    if isinstance(needed.request, UndoRequest):
        asking, yes = say("Shall I undo this?"), say.label("↩️ Yes, undo")
    else:
        asking, yes = say("Shall I change this?"), say.label("✅ Yes, change")
    text = lines(asking, kinds.consequences(say, needed.consequences))
    choices = [button(yes, "confirm", pending.id), button(say.label("No, keep"), "dismiss", pending.id)]
    return reply(context, paragraphs([text, say("<i>Nothing changes until you tap.</i>")]), [choices])


@pressed("confirm", Permission.OPEN_ITEM)
def confirm(context: ChatContext, draft_id: int) -> Job | None:
    pending = questions.consume(context, draft_id, PendingWrite)
    kind, run = REQUESTS[pending.request_kind]
    context.agenda.consent.fingerprints.add(pending.fingerprint)
    return run(context, kind.model_validate(pending.request))


@answer(ConfirmationQuestion)
def typed(context: ChatContext, question: ConfirmationQuestion) -> Job | None:
    say = context.say
    if not drafts.by_id(context.tx, context.chat, question.pending, PendingWrite):  # a tap has answered it
        raise NotAnAnswer
    if context.is_one_of(say.label("cancel|stop|no|never mind|nevermind|forget it")):
        drafts.discard(context.tx, context.chat, question.pending)
        return reply(context, say("All right, nothing was changed."))
    if context.is_one_of("ok|okay|👍|" + say.label("yes|yep|yeah|sure")):
        return confirm(context, question.pending)
    raise NotAnAnswer
