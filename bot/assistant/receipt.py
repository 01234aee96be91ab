"""How every turn of the model ends: with the card, or with a line that nothing was changed.

Both follow from the journal and the calls' results. The model's words are quoted beside them, and never read.
"""

from contextlib import suppress

from markupsafe import Markup
from pydantic import BaseModel, ValidationError

from bot.assistant import asking, files, rounds, spending
from bot.chat import memory, questions
from bot.chat.context import ChatContext
from bot.chat.progress import Chain, Dialogue
from bot.chat.replies import reply
from bot.features.agenda.commands import approvals, requests
from bot.llm.failures import FailureKind, ModelFailure
from bot.llm.transcript import Call, Consent, Findings, ReplyKind, Step
from bot.tools.registry import Effect, Id
from bot.views import findings, markup, refusals
from bot.views.messages import dotted, lines, quiet, quoted, short
from storage import items

FITS_ON_CARD, FITS_IN_MESSAGE, MOST_FAILURES = 500, 4000, 10
ENDED = "(That request ended here.)"
NOT_KEPT, MADE_ONCE = "Not kept. Call again if you need it.", "The call was made. Its answer is not kept."


class _Subject(BaseModel):
    """The arguments that say what a call is about."""

    title: str | None = None
    message: str | None = None
    name: str | None = None
    appointment_id: Id | None = None
    reminder_id: Id | None = None
    id: Id | None = None


def write(failure: ModelFailure | None, made: files.Fetched, context: ChatContext) -> None:
    files.send(context, made)
    dialogue = rounds.dialogue_of(context)
    last = dialogue.steps[-1] if dialogue.steps else Step()
    failure = ModelFailure(last.failure) if last.failure else failure
    inquiry = next(iter(rounds.inquiries(dialogue)), None)
    if not inquiry and last.purpose == ReplyKind.QUESTION and not last.calls:
        inquiry = asking.Inquiry(question=last.text)
    words = inquiry.question if inquiry else "" if last.calls or last.follow_up else last.text
    is_said_by_card = last.purpose == ReplyKind.DONE and (context.has_card or dialogue.held)
    if failure:
        _report_failure(context, dialogue, failure)
    else:
        _report(context, dialogue, "" if is_said_by_card and not inquiry else words, inquiry)
    if changes := [call for call in dialogue.held if not call.outside]:
        approvals.ask(context, changes)
    for call in (call for call in dialogue.held if call.outside):
        approvals.ask_to_allow(context, call)
    _remember(context, dialogue, words)


def _report(context: ChatContext, dialogue: Dialogue, words: str, inquiry: asking.Inquiry | None) -> None:
    say, parts = context.say, markup.from_markdown(words)
    looked_up, failed = _looked_up(context, dialogue), _failures(context, dialogue)
    if context.has_card:
        context.extras.notes += [*failed, *map(quiet, looked_up)]
        # An edit makes no sound, so a question is a message of its own.
        if not inquiry and sum(map(len, parts)) <= FITS_ON_CARD:
            context.extras.closing = lines(*parts) or None
            return
        looked_up, failed, state = [], [], say("Only what the card shows is saved")
    elif dialogue.held and not (parts or looked_up or failed):
        return  # the question for the tap says it all
    elif dialogue.has_acted_outside:
        state = say("Nothing in the agenda was changed")
    else:
        state = say("Nothing is saved yet") if inquiry or dialogue.held else say("Nothing was changed")
    *first, last = [quoted(part) for part in parts] or [Markup()]
    for part in first:
        reply(context, part)
    if not (parts or looked_up or failed):
        last = say("I have no answer to that. /help shows what I can do.")
    text = lines(*failed, quiet(dotted(*looked_up, state)))
    if len(markup.plain(last + text).encode("utf-16-le", "replace")) > 2 * FITS_IN_MESSAGE:
        reply(context, last)
    else:
        text = lines(last, text)
    if inquiry:
        reply(context, questions.worded(context, text), asking.open_question(context, inquiry))
    else:
        reply(context, text)


def _report_failure(context: ChatContext, dialogue: Dialogue, failure: ModelFailure) -> None:
    say = context.say
    spending.report(context, failure)
    stored = say("Only what is shown above is saved.") if context.has_card else say("Nothing was saved.")
    used = map(quiet, _used_outside(context, dialogue))
    text = lines(refusals.model_failure(say, failure) + " " + stored, *_failures(context, dialogue), *used)
    if context.has_card or dialogue.held or dialogue.has_acted_outside or failure.kind == FailureKind.REFUSAL:
        reply(context, text)
    else:
        requests.answer_without_model(context, text)


def _looked_up(context: ChatContext, dialogue: Dialogue) -> list[Markup]:
    tools = [rounds.OFFERED.get(call.name) for call in dialogue.calls if call.result and not call.has_failed]
    own = dict.fromkeys(context.say(tool.worked) for tool in tools if tool and tool.worked)
    return [*own, *_used_outside(context, dialogue)]


def _used_outside(context: ChatContext, dialogue: Dialogue) -> list[Markup]:
    answered = [call.outside for call in dialogue.calls if call.id in dialogue.outside_text and not call.has_failed]
    used = [findings.used(context.say, outside.label) for outside in answered if outside]
    return list(dict.fromkeys(used + findings.hosted_uses(context.say, [step.found for step in dialogue.steps])))


def _failures(context: ChatContext, dialogue: Dialogue) -> list[Markup]:
    """A line for each call that stayed failed. A later round's success with the same thing mends a failure."""
    failed: dict[tuple[str, str | None], Call] = {}
    for step in dialogue.steps:
        outcomes = [(call, _purpose(call), _subject(context, call)) for call in step.calls if call.result]
        for _, purpose, subject in (outcome for outcome in outcomes if not outcome[0].has_failed):
            failed.pop((purpose, subject), None) or failed.pop((purpose, None), None)
        failed |= {(purpose, subject): call for call, purpose, subject in outcomes if call.has_failed}
    named = (_failure(context, call, subject) for (_, subject), call in failed.items() if call.name != asking.TOOL.name)
    return list(dict.fromkeys(named))[:MOST_FAILURES]


def _purpose(call: Call) -> str:
    """The tool's name, except that one change to an item may stand in for another."""
    return "change" if rounds.effect_of(call) in (Effect.CHANGES, Effect.CANCELS) else call.name


def _subject(context: ChatContext, call: Call) -> str | None:
    with suppress(ValidationError):
        given = _Subject.model_validate_json(call.arguments)
        number = given.appointment_id or given.reminder_id or given.id
        item = items.by_number(context.tx, context.chat, number) if number and _purpose(call) == "change" else None
        return f"{short(item.title, 60)} (#{item.number})" if item else given.title or given.message or given.name
    return None


def _failure(context: ChatContext, call: Call, subject: str | None) -> Markup:
    say, tool = context.say, rounds.OFFERED.get(call.name)
    if call.outside and call.outside.consent == Consent.USED:
        label = short(call.outside.label, 60)
        return say("⚠️ {tool} failed or gave no answer. Check whether it did anything; I won't repeat it.", tool=label)
    if call.outside:
        return findings.failed(say, call.outside.label)
    if tool and tool.failed:
        return say(tool.failed)
    if not subject:
        return say("⚠️ One step failed, and did nothing")
    what = ("🔔 " if call.name == "set_reminder" else "") + short(subject, 70)
    return (
        say("⚠️ Not changed: {what}", what=what) if _purpose(call) == "change" else say("⚠️ Not saved: {what}", what=what)
    )


def _remember(context: ChatContext, dialogue: Dialogue, words: str) -> None:
    """Keep the turn for the next ones, without outside text, which could give them orders that need no tap."""
    steps = [step for step in dialogue.steps if not step.follow_up and (step.calls or step.text)]
    chain = Chain(turns=dialogue.chain.turns, has_outside_text=dialogue.has_read_outside_text)
    outcome = "nothing in the agenda was changed" if dialogue.has_acted_outside else "nothing was changed"
    for call in dialogue.calls:
        if call.id in dialogue.outside_text or call.result is None:
            call.result = {"status": MADE_ONCE if call.outside and call.outside.consent == Consent.USED else NOT_KEPT}
        call.outside = None
    for step in (step for step in steps if step.found.calls):
        step.source, step.raw, step.found = "", [], Findings()
    if not steps or steps[-1].calls:
        steps.append(Step(text=words or ENDED))
    kept = Dialogue(said=dialogue.said, steps=steps, outcome=None if context.has_card else outcome, chain=chain)
    memory.remember(context, kept)
    context.progress.dialogue = None
