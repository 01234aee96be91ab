"""The tool loop. A reply is saved with what its tools write, so a turn resumes where a crash left it."""

from dataclasses import replace
from functools import partial

from bot.assistant import chain, files, prompt, receipt, rounds, spending
from bot.assistant.outside import Offer
from bot.chat.context import ChatContext
from bot.chat.progress import Dialogue
from bot.chat.turn import Job, Turn
from bot.llm.apis import Prompt
from bot.llm.failures import FailureKind, ModelFailure
from bot.llm.transcript import ReplyKind, Step
from storage import inbox

MAX_ROUNDS = 8
NO_WRITE = "[You answered “done”, but no call has stored or changed anything. Make the call, or answer otherwise.]"


def begin(context: ChatContext) -> Job:
    """Hand the message to the model, or go on with the dialogue that the turn has."""
    link = context.replied_to
    fresh = Dialogue(said=context.text, focus_id=link.item_id if link else context.chat.focus_id)
    dialogue = context.progress.dialogue = context.progress.dialogue or fresh
    if not dialogue.steps and spending.is_over_limit(context):
        return partial(_end, ModelFailure(FailureKind.DAILY_LIMIT), dialogue)
    job = partial(_converse, prompt.opening(context, dialogue), Offer(context), dialogue)
    inbox.move_to_model(context.tx, context.entry)
    return job


async def _converse(opening: Prompt, offer: Offer, dialogue: Dialogue, turn: Turn) -> None:
    clock, models = turn.services.clock, turn.services.models
    await offer.gather()
    deadline = clock.monotonic() + turn.services.settings.model_deadline_seconds
    try:
        async with turn.typing():
            while not _is_over(dialogue):
                if any(call.result is None for call in dialogue.calls):
                    dialogue = await rounds.run(turn, offer, dialogue, deadline - clock.monotonic())
                elif models:
                    step = await models.ask(_prompt(opening, offer, dialogue), deadline - clock.monotonic())
                    offer.mark_calls(step)
                    await chain.keep_track(turn, step)
                    dialogue.steps.append(_admitted(step, dialogue, turn.has_card))
                    turn.defer(partial(_record, dialogue.steps[-1], len(dialogue.steps)))
                else:  # resumed after the operator removed it
                    raise ModelFailure(FailureKind.OUTAGE)
    except ModelFailure as failure:
        return await _end(failure, dialogue, turn)
    return await _end(None, dialogue, turn)


async def _end(failure: ModelFailure | None, dialogue: Dialogue, turn: Turn) -> None:
    await turn.conclude(partial(receipt.write, failure, await files.fetch(turn, dialogue)))


def _prompt(opening: Prompt, offer: Offer, dialogue: Dialogue) -> Prompt:
    """The list of tools never changes, which would break the cache; `allowed` narrows it."""
    allowed = [] if len(dialogue.steps) == MAX_ROUNDS - 1 else rounds.allowed_tools(dialogue)
    entries = [*opening.entries, *dialogue.entries()]
    return replace(
        opening, entries=entries, allowed=allowed, outside_tools=offer.declarations, hosted_tools=offer.hosted
    )


def _admitted(step: Step, dialogue: Dialogue, has_card: bool) -> Step:
    """The reply as it counts: without calls that may not run, and with an answer to an empty "done"."""
    is_last = len(dialogue.steps) == MAX_ROUNDS - 1
    has_done_something = has_card or dialogue.held or dialogue.has_acted_outside or step.found.files
    is_empty_claim = step.purpose == ReplyKind.DONE and not (step.calls or has_done_something)
    if step.failure or (is_last and step.calls):  # not every provider obeys tool_choice
        return Step(failure=step.failure, tokens=step.tokens, found=step.found)
    if is_empty_claim and not is_last and not any(earlier.follow_up for earlier in dialogue.steps):
        step.follow_up = NO_WRITE
    return step


def _record(step: Step, position: int, context: ChatContext) -> None:
    if len(steps := rounds.dialogue_of(context).steps) < position:
        steps.append(step.model_copy(deep=True))  # the transaction adds results, and may be rolled back
        spending.count_step(context, step)


def _is_over(dialogue: Dialogue) -> bool:
    """Whether the model has answered, has asked, or goes in circles."""
    if not dialogue.steps or dialogue.steps[-1].follow_up:
        return False
    return not dialogue.steps[-1].calls or rounds.has_asked(dialogue) or rounds.only_repeats(dialogue)
