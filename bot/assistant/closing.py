"""How a turn with the model ends. What is said about storing follows from the rows, not from its words."""

import json
from contextlib import suppress

from markupsafe import Markup

from bot.assistant import hints, spending
from bot.assistant.failures import ModelFailure
from bot.assistant.tools import booking, times, toolbox
from bot.assistant.tools.desk import Desk
from bot.assistant.transcript import Call, Dialogue, Step
from bot.chat import markup
from bot.chat.features import cancelling, requests
from bot.chat.messages import lines, paragraphs, short
from bot.chat.scene import Scene
from bot.chat.views.forecast import CREDIT
from scheduler import phrases
from storage import conversation, items

FITS_ON_CARD = 500
ENDED = "(That request ended here.)"  # for the model, which may say it back


def has_written(scene: Scene) -> bool:
    return scene.has_card or bool(scene.turn.progress.get("confirmed"))


def close(scene: Scene, dialogue: Dialogue, failure: ModelFailure | None) -> None:
    last = dialogue.steps[-1] if dialogue.steps else Step()
    if last.ending != "complete":
        failure = ModelFailure(last.ending)
    booking.add_forgotten_reminders(desk := Desk(scene, dialogue))
    times.point_out_what_is_left(desk)
    wrote = has_written(scene)
    if not wrote and _was_to_write(dialogue) and (true := phrases.without_claims(last.text)) != last.text:
        last.text, last.raw = true, []  # nor does it stay in the history as an example
    if not (failure or wrote or "?" in last.text) and _lacks_time(desk):
        dialogue.steps.append(last := Step(text=scene.say.label("When should that be?")))
    if failure:
        spending.report(scene, failure)
        _fail(scene, dialogue, failure, wrote)
    else:
        _answer(scene, dialogue, last.text.replace(ENDED, ""), wrote)
    if dialogue.to_cancel:
        cancelling.cancel_several(scene, items.with_ids(scene.tx, scene.chat, dialogue.to_cancel), always_ask=True)
    _remember(scene, dialogue, failure, wrote)


def _was_to_write(dialogue: Dialogue) -> bool:
    """A model whose write was held back may think it done. The answer to a question is no claim, though."""
    took_it_so = _has_tried(dialogue) and not dialogue.said.rstrip().endswith("?")
    return dialogue.wants_write or took_it_so or bool(_stayed_failed(dialogue))


def _has_tried(dialogue: Dialogue) -> bool:
    return any(call.name in toolbox.WRITES for call in dialogue.calls)


def _lacks_time(desk: Desk) -> bool:
    return desk.dialogue.lacks_time or (_has_tried(desk.dialogue) and hints.next_step(desk.evidence) == hints.ASK_WHEN)


def _answer(scene: Scene, dialogue: Dialogue, text: str, wrote: bool) -> None:
    say, parts = scene.say, markup.from_markdown(text)
    failed = _stayed_failed(dialogue)
    notes = [say("⚠️ Not saved: {what}", what=label) for label in failed[:5]]
    if not wrote and (_was_to_write(dialogue) or dialogue.to_cancel):
        notes = [say("<i>Nothing is saved or changed yet.</i>")]
    if any(call.name == "get_weather" and "error" not in (call.result or {}) for call in dialogue.calls):
        parts[-1:] = [lines(*parts[-1:], say("<i>Weather data: {credit}</i>", credit=CREDIT))]
    choices = [
        [cancelling.naming(scene, item, "choose")] for item in items.with_ids(scene.tx, scene.chat, dialogue.choices)
    ]
    if scene.has_card:
        scene.extras.notes += notes
        notes = []
        # An edit makes no sound, so a question must be a message of its own.
        if len(parts) == 1 and len(parts[0]) <= FITS_ON_CARD and "?" not in text and not choices:
            scene.extras.closing = parts.pop()
    if notes or not (parts or wrote):
        unanswered = (
            None
            if notes or parts
            else say("Which one do you mean?")
            if choices
            else say("I have no answer to that. /help shows what I can do.")
        )
        parts[-1:] = [paragraphs([*parts[-1:], unanswered, *notes])]
    for position, part in enumerate(parts, 1):
        scene.reply(part, choices if position == len(parts) else [])


def _fail(scene: Scene, dialogue: Dialogue, failure: ModelFailure, wrote: bool) -> None:
    say = scene.say
    stored = say("What is shown above is saved; anything else is not.") if wrote else say("Nothing was saved.")
    sentence = Markup(" ").join([failure.sentence(say), stored])
    if wrote:
        scene.extras.notes += [
            say("⚠️ Not saved: {what}", what=label) for label in _stayed_failed(dialogue)[:5] if scene.has_card
        ]
    if wrote or failure.kind == "refusal" or not dialogue.wants_write:
        scene.reply(sentence)
    else:
        requests.take_without_model(scene, sentence)


def _stayed_failed(dialogue: Dialogue) -> list[str]:
    """A failed write counts as mended by a later success of the same tool: for the same thing, or else any."""
    failed: list[tuple[int, Call]] = []
    for position, step in enumerate(dialogue.steps):
        for call in step.calls:
            if call.name in toolbox.LOOKUPS or call.held_back or call.result is None:
                continue
            same = [entry for entry in failed if _label(entry[1]) == _label(call)]
            alike = [entry for entry in failed if entry[0] < position and entry[1].name == call.name]
            if "error" in call.result:
                failed = [entry for entry in failed if entry not in same] + [(position, call)]
            else:
                mended = [entry for entry in same if entry[0] < position or entry[1].name == call.name] or alike[:1]
                failed = [entry for entry in failed if entry not in mended]
    return [_label(call) for _, call in failed if call.name in toolbox.WRITES]


def _label(call: Call) -> str:
    with suppress(ValueError, AttributeError):
        given = json.loads(call.arguments)
        number = given.get("appointment_id") or given.get("reminder_id") or given.get("id")
        words = given.get("title") or given.get("message") or given.get("name") or (number and f"#{number}")
        return f"{'🔔 ' * (call.name == 'set_reminder')}{short(str(words or call.name), 60)}"
    return call.name


def _came_to_nothing(step: Step) -> bool:
    results = [call.result or {} for call in step.calls]
    return all("error" in result or result.get("items") == [] for result in results) if results else not step.text


def _remember(scene: Scene, dialogue: Dialogue, failure: ModelFailure | None, wrote: bool) -> None:
    """A claim that was sent back and a round that came to nothing are left out, so that they set no example."""
    steps = [step for step in dialogue.steps if not (step.follow_up or _came_to_nothing(step))]
    if failure or not steps or steps[-1].calls:
        steps.append(Step(text=ENDED))
    asked_back = not failure and "?" in steps[-1].text
    kept = Dialogue(said=dialogue.said, steps=steps, unfinished=dialogue.wants_write and asked_back and not wrote)
    conversation.remember(scene.tx, scene.chat, kept.model_dump(exclude_defaults=True), scene.now)
    scene.turn.progress = {name: value for name, value in scene.turn.progress.items() if name != "dialogue"}
