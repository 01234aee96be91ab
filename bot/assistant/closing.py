"""How a turn with the model ends. What is said about storing follows from the rows, not from its words."""

from markupsafe import Markup

from bot.assistant import hints, outcome, spending
from bot.assistant.failures import ModelFailure
from bot.assistant.tools import booking, leftovers
from bot.assistant.tools.desk import Desk
from bot.assistant.transcript import Dialogue, Step
from bot.chat import markup
from bot.chat.features import cancelling, requests
from bot.chat.messages import lines, paragraphs, short
from bot.chat.scene import Scene
from bot.chat.views.forecast import CREDIT
from scheduler import phrases
from storage import conversation, items

FITS_ON_CARD = 500
ENDED = "(That request ended here.)"  # for the model, which may say it back


def close(scene: Scene, dialogue: Dialogue, failure: ModelFailure | None) -> None:
    last = dialogue.steps[-1] if dialogue.steps else Step()
    if last.ending != "complete":
        failure = ModelFailure(last.ending)
    booking.add_forgotten_reminders(desk := Desk(scene, dialogue))
    say, wrote = scene.say, outcome.has_written(scene)
    undone = _undone(desk) if wrote else []
    scene.extras.notes += undone
    shown = outcome.without_echoes(dialogue, last.text)
    unsaved = None if wrote else _nothing_saved(desk, shown)
    if not wrote or undone or dialogue.was_trimmed or outcome.stayed_failed(dialogue):
        shown = outcome.true_part(dialogue, shown)
    if wrote:
        shown = outcome.fitting_the_card(desk.evidence, shown)
    if shown != last.text:
        last.text, last.raw = shown, []  # nor does it stay in the history as an example
    if not (failure or wrote or "?" in last.text) and _lacks_time(desk):
        dialogue.steps.append(last := Step(text=say.label("When should that be?")))
    if failure:
        spending.report(scene, failure)
        _fail(scene, dialogue, failure, wrote)
    else:
        _answer(scene, dialogue, last.text.replace(ENDED, ""), wrote, unsaved)
    if dialogue.to_cancel:
        cancelling.cancel_several(scene, items.with_ids(scene.tx, scene.chat, dialogue.to_cancel), always_ask=True)
    _remember(scene, dialogue, failure, wrote)


def _undone(desk: Desk) -> list[Markup]:
    say = desk.scene.say
    notes = [say("ℹ️ Nothing is saved for {when}.", when=say.moment(one.start)) for one in leftovers.left_out(desk)[:3]]
    return notes + [say("ℹ️ {title} is unchanged.", title=short(wish.title, 60)) for wish in desk.dialogue.open_orders]


def _lacks_time(desk: Desk) -> bool:
    dialogue, evidence = desk.dialogue, desk.evidence
    is_new = outcome.has_tried(dialogue) and hints.is_new_without_time(evidence)
    return dialogue.lacks_time or is_new or (hints.is_move_without_time(evidence) and not dialogue.choices)


def _nothing_saved(desk: Desk, reply: str) -> Markup | None:
    """The line under a reply without a card that could be taken for a confirmation."""
    say, dialogue = desk.scene.say, desk.dialogue
    if outcome.was_to_write(dialogue) or dialogue.to_cancel:
        return say("<i>Nothing is saved or changed yet.</i>")
    if phrases.asks_for_information(dialogue.said) or phrases.without_claims(reply) == reply:
        return None
    if phrases.without_deeds(reply) and (desk.evidence.is_small_talk or desk.evidence.has_findings):
        return None  # after a thank-you it would only worry
    return say("<i>Nothing was saved or changed just now.</i>")


def _answer(scene: Scene, dialogue: Dialogue, text: str, wrote: bool, unsaved: Markup | None) -> None:
    say, parts = scene.say, markup.from_markdown(text)
    notes = [unsaved] if unsaved else _not_saved(scene, dialogue)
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
    if scene.has_card:
        scene.extras.notes += _not_saved(scene, dialogue)
    if wrote or failure.kind == "refusal" or not dialogue.wants_write:
        scene.reply(sentence)
    else:
        requests.take_without_model(scene, sentence)


def _not_saved(scene: Scene, dialogue: Dialogue) -> list[Markup]:
    return [scene.say("⚠️ Not saved: {what}", what=label) for label in outcome.stayed_failed(dialogue)[:5]]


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
    kept.attempt = dialogue.attempt if kept.unfinished else None
    conversation.remember(scene.tx, scene.chat, kept.model_dump(exclude_defaults=True), scene.now)
    scene.turn.progress = {name: value for name, value in scene.turn.progress.items() if name != "dialogue"}
