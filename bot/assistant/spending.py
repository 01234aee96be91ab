"""The daily limit on model calls, and the count of what they used."""

from bot.chat.context import ChatContext
from bot.chat.notices import tell_owner
from bot.llm.failures import FailureKind, ModelFailure
from bot.llm.transcript import Step, Tokens
from bot.views.refusals import model_failure
from storage import usage

OWNERS_TO_MEND = FailureKind.WRONG_KEY, FailureKind.NO_CREDIT


def is_over_limit(context: ChatContext) -> bool:
    used = usage.calls_by(context.tx, context.incoming.person_id, context.now.date())
    return used >= context.services.settings.model_calls_per_day


def check_limit(context: ChatContext) -> None:
    if is_over_limit(context):
        raise ModelFailure(FailureKind.DAILY_LIMIT)


def count_call(context: ChatContext, tokens: Tokens) -> None:
    context.used.update(calls=1, input_tokens=tokens.input, cached_tokens=tokens.cached, output_tokens=tokens.output)
    so_far = context.progress.tokens or Tokens()
    context.progress.tokens = Tokens(**{name: getattr(so_far, name) + count for name, count in tokens})
    context.services.metrics.used_tokens(tokens.model_dump())


def count_step(context: ChatContext, step: Step) -> None:
    """Count a reply, with the calls that the provider made within it to its own tools."""
    count_call(context, step.tokens)
    context.used.update(f"{call.kind}_calls" for call in step.found.calls)


def report(context: ChatContext, failure: ModelFailure) -> None:
    """Tell the owner of what only they can mend, once a day."""
    if failure.kind in OWNERS_TO_MEND:
        tell_owner(context, failure.kind, lambda say: "⚠️ " + model_failure(say, failure))
