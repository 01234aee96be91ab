"""The tool loop. Each reply is saved before its tools run, so a turn resumes where a crash left it."""

from functools import partial

from bot.assistant import closing, nudging, prompt, rounds, spending
from bot.assistant.apis import Prompt
from bot.assistant.failures import ModelFailure
from bot.assistant.tools import conditions, toolbox, wishes
from bot.assistant.tools.desk import dialogue_of, keep
from bot.assistant.tools.evidence import Evidence
from bot.assistant.transcript import Dialogue, Said, Step
from bot.chat.scene import Scene
from bot.chat.turn import Job, Turn
from scheduler import phrases

MAX_ROUNDS = 8


def begin(scene: Scene) -> Job:
    earlier = prompt.history(scene)
    carried_over = bool(earlier and earlier[-1].unfinished)
    dialogue = Dialogue(said=scene.text, wants_write=carried_over or phrases.asks_for_write(scene.text))
    wishes.note(Evidence(scene, dialogue))
    dialogue.wants_write |= bool(dialogue.open_orders) and "?" not in dialogue.said
    keep(scene, dialogue)
    return resume(scene, earlier)


def resume(scene: Scene, earlier: list[Dialogue] | None = None) -> Job:
    dialogue = dialogue_of(scene)
    try:
        if not dialogue.steps:
            spending.check_limit(scene)
    except ModelFailure as failure:
        return partial(_end, failure)
    return partial(_converse, prompt.opening(scene, prompt.history(scene) if earlier is None else earlier), dialogue)


async def _converse(opening: list[Said | Step], dialogue: Dialogue, turn: Turn) -> None:
    services = turn.services
    deadline = services.clock.monotonic() + services.settings.model_deadline_seconds
    failure = None
    try:
        async with turn.typing():
            while not _is_over(dialogue):
                seconds = deadline - services.clock.monotonic()
                if any(call.result is None for call in dialogue.calls):
                    dialogue = await rounds.run(turn, dialogue, seconds)
                elif _skipped_forecast(dialogue) and (due := await turn.step(_add_forecast)):
                    dialogue = due
                elif services.models:
                    step = await services.models.ask(_prompt(opening, dialogue), seconds)
                    dialogue = await turn.step(partial(_record, step))
                else:  # resumed after the operator removed it
                    raise ModelFailure("outage")
    except ModelFailure as caught:
        failure = caught
    await _end(failure, turn)


async def _end(failure: ModelFailure | None, turn: Turn) -> None:
    await turn.conclude(lambda scene: closing.close(scene, dialogue_of(scene), failure))


def _prompt(opening: list[Said | Step], dialogue: Dialogue) -> Prompt:
    """The list of tools never changes, which would break the cache; `allowed` narrows it."""
    allowed = None
    if len(dialogue.steps) == MAX_ROUNDS - 1:
        allowed = []
    elif rounds.writes_left(dialogue) <= 0:
        allowed = list(toolbox.LOOKUPS)
    return Prompt(prompt.INSTRUCTIONS, [*opening, *dialogue.entries()], toolbox.declarations(), allowed)


def _record(step: Step, scene: Scene) -> Dialogue:
    dialogue = dialogue_of(scene)
    spending.count_call(scene, step.tokens)
    last_round = len(dialogue.steps) == MAX_ROUNDS - 1
    if step.ending != "complete" or (last_round and step.calls):  # not every provider obeys tool_choice
        step = Step(ending=step.ending, tokens=step.tokens)
    elif not (step.calls or last_round):
        step = nudging.followed_up(Evidence(scene, dialogue), step)
    dialogue.steps.append(step)
    keep(scene, dialogue)
    return dialogue


def _skipped_forecast(dialogue: Dialogue) -> bool:
    return len(dialogue.steps) == 1 and conditions.lacks_forecast(dialogue)


def _add_forecast(scene: Scene) -> Dialogue | None:
    dialogue = dialogue_of(scene)
    if not (step := conditions.own_lookup(Evidence(scene, dialogue))):
        return None
    dialogue.steps.append(step)
    keep(scene, dialogue)
    return dialogue


def _is_over(dialogue: Dialogue) -> bool:
    """A model that goes in circles gets no further round: the card says what it would."""
    if not dialogue.steps or dialogue.steps[-1].follow_up:
        return False
    return not dialogue.steps[-1].calls or rounds.only_repeats(dialogue)
