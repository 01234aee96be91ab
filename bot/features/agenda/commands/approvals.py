"""Calls that wait for the person's tap."""

from contextlib import nullcontext
from datetime import datetime, timedelta
from enum import StrEnum, auto
from typing import ClassVar

from markupsafe import Markup

from bot.chat import dialogues, memory, questions
from bot.chat.context import ChatContext
from bot.chat.progress import Dialogue
from bot.chat.registry import pressed
from bot.chat.replies import reply, show
from bot.features.agenda.commands import changes
from bot.llm.transcript import Call, Consent, Outside, Step
from bot.tools import harm
from bot.tools.context import ToolError
from bot.tools.harm import HeldCall
from bot.tools.registry import TOOLS, Effect
from bot.views.grants import source
from bot.views.messages import button, lines, paragraphs
from scheduler.agenda.limits import Refused
from storage import drafts
from storage.drafts import DraftData

PER_MESSAGE = 3000  # characters of previews
ASK_AGAIN_AFTER = timedelta(minutes=10)
ALLOWED = "[The person tapped Allow for this call. Tell them what came of it, and finish what they had asked for.]"


class Outcome(StrEnum):
    WAITING = auto()
    DONE = auto()
    DECLINED = auto()
    OUTDATED = auto()  # What it would change has been changed since, so no tap can run it.


class Approval(DraftData):
    kind_name: ClassVar = "approval"
    calls: list[HeldCall]
    asked_at: datetime  # their "tomorrow" counts from here, however late the tap
    program: str | None = None  # None: the assistant asks
    person: int | None = None  # who alone may agree; None: anyone in the chat
    outcome: Outcome = Outcome.WAITING  # The draft stays after the tap, so that a program can ask what came of it.
    asked_again_as: int | None = None


def waiting_for(context: ChatContext, call: HeldCall) -> Approval | None:
    """Return the question about this very call, if the person has just been asked it and has not answered."""
    for earlier in drafts.of_kind(context.tx, context.chat, Approval):
        is_fresh = earlier.outcome == Outcome.WAITING and context.now - earlier.asked_at < ASK_AGAIN_AFTER
        if is_fresh and call in earlier.calls:
            return earlier
    return None


def outcome_of(context: ChatContext, approval: Approval) -> Outcome:
    if approval.asked_again_as and (again := drafts.by_id(context.tx, context.chat, approval.asked_again_as, Approval)):
        return outcome_of(context, again)
    if approval.outcome == Outcome.WAITING and any(_is_outdated(context, call) for call in approval.calls):
        return Outcome.OUTDATED
    return approval.outcome


def ask(context: ChatContext, calls: list[HeldCall], program: str | None = None) -> Approval:
    say, draft = context.say, questions.keep(context, Approval(calls=calls, asked_at=context.asked_at, program=program))
    if all(TOOLS[call.name].effect is Effect.CANCELS for call in calls):
        asking, yes = (
            say.plural("Really cancel this?", "Really cancel these {count}?", len(calls)),
            say.label("🗑 Yes, cancel"),
        )
    else:
        asking, yes = say("Shall I change this?"), say.label("✅ Yes, change")
    text = asking
    for call in calls:
        if len(text) + len(call.preview) > PER_MESSAGE:
            reply(context, text)
            text = Markup()
        text = lines(text, Markup(call.preview))
    buttons = [button(yes, "approve", draft.id), button(say.label("No, keep"), "decline", draft.id)]
    reason = say("I ask because this request came after reading text that someone else wrote.")
    closing = lines(
        program and source(say, program),
        reason if any(call.follows_outside_text for call in calls) else None,
        say("<i>Nothing changes until you tap.</i>"),
    )
    reply(context, paragraphs([text, closing]), [buttons])
    return draft


def ask_to_allow(context: ChatContext, call: HeldCall) -> None:
    """A call to an outside tool has no Undo, so each gets a question of its own."""
    say, person = context.say, context.incoming.person_id
    draft = questions.keep(context, Approval(calls=[call], asked_at=context.asked_at, person=person))
    buttons = [button(say.label("✅ Allow"), "approve", draft.id), button(say.label("No"), "dismiss", draft.id)]
    asking = lines(say("🔌 May I use this outside tool?"), Markup(call.preview))
    reply(context, paragraphs([asking, say("<i>Nothing changes until you tap.</i>")]), [buttons])


@pressed("approve")
def approve(context: ChatContext, draft_id: int) -> None:
    approval = _unanswered(context, draft_id)
    if approval.person not in (None, context.incoming.person_id):
        return reply(context, context.say("Only the person who asked for that can allow it."))
    _settle(context, approval, Outcome.DONE)
    if outside := approval.calls[0].outside:
        return _allow(context, approval.calls[0], outside)
    return _run(context, approval)


@pressed("decline")
def decline(context: ChatContext, draft_id: int) -> None:
    _settle(context, _unanswered(context, draft_id), Outcome.DECLINED)
    show(context, context.say("All right, nothing was changed."))


def _unanswered(context: ChatContext, draft_id: int) -> Approval:
    if (approval := questions.kept(context, draft_id, Approval)).outcome != Outcome.WAITING:
        raise Refused("expired")
    return approval


def _settle(context: ChatContext, approval: Approval, outcome: Outcome) -> None:
    approval.outcome = outcome
    drafts.update(context.tx, approval)


def _allow(context: ChatContext, held: HeldCall, outside: Outside) -> None:
    """Begin a turn of the model that opens with the call, so that it can go on with the result."""
    allowed = outside.model_copy(update={"consent": Consent.GIVEN})
    call = Call(id=f"allowed_{context.entry.id}", name=held.name, arguments=held.arguments, outside=allowed)
    show(context, lines(context.say("🔌 Allowed:"), Markup(held.preview)))
    dialogues.queue(context, Dialogue(said=ALLOWED, steps=[Step(calls=[call])], focus_id=context.chat.focus_id))


def _run(context: ChatContext, approval: Approval) -> None:
    if any(_is_outdated(context, call) for call in approval.calls):
        raise Refused("gone")
    context.asked_at = approval.asked_at
    held_again = []
    for call in approval.calls:
        try:
            harm.run_approved(context, TOOLS[call.name], call)
        except harm.NeedsTap as tap:
            held_again.append(tap.held)
        except ToolError:
            raise Refused("gone") from None
    if approval.program:
        context.extras.notes.append(source(context.say, approval.program))
    if held_again:
        approval.asked_again_as = ask(context, held_again, approval.program).id
        return drafts.update(context.tx, approval)
    changes.say_if_unchanged(context)
    return memory.note(context, "the calls that waited for it were run")


def _is_outdated(context: ChatContext, call: HeldCall) -> bool:
    try:
        with context.acting_for(call.watch_id) if call.watch_id else nullcontext(context) as whose:
            return any(whose.item(id).version != seen for id, seen in call.versions.items())
    except Refused:  # The item is cancelled, or its person is no longer managed.
        return True
