"""Running one reply's calls: lookups side by side, writes in order."""

import asyncio
import json
from collections.abc import Iterator
from contextlib import contextmanager

from pydantic import ValidationError

from bot.assistant import hints
from bot.assistant.tools import conditions, leftovers, toolbox
from bot.assistant.tools.desk import Desk, NotAskedFor, ToolError, dialogue_of, keep
from bot.assistant.tools.evidence import spelt_out
from bot.assistant.transcript import Call, Dialogue
from bot.chat.markup import plain
from bot.chat.phrasebook import Phrasebook
from bot.chat.scene import Scene
from bot.chat.turn import Turn
from bot.chat.views import refusals
from scheduler import phrases
from scheduler.phrases import Unreadable

MAX_WRITES, MAX_LOOKUPS = 20, 12  # a turn; a round
WAIT_FOR_LOOKUP = "Not run: read this round's lookup results first, then call it again if it still applies."
USE_ISO = "Cannot read that date, time or repeat. Pass only the time words, or ISO (YYYY-MM-DD, HH:MM, an RRULE)."


def writes_left(dialogue: Dialogue) -> int:
    return MAX_WRITES - sum(
        call.name in toolbox.WRITES and call.result is not None and "error" not in call.result
        for call in dialogue.calls
    )


def only_repeats(dialogue: Dialogue) -> bool:
    """Whether the latest round did nothing but write what is written, or fail as an earlier round did."""
    *earlier, latest = dialogue.steps
    done = [call for step in earlier for call in step.calls if "error" not in (call.result or {})]
    failed = [call for step in earlier for call in step.calls]
    return all(
        call.name in toolbox.WRITES
        and call.result is not None
        and (
            any((call.name, call.result) == (other.name, other.result) for other in failed)
            if "error" in call.result
            else any((call.name, _given(call)) == (other.name, _given(other)) for other in done)
        )
        for call in latest.calls
    )


def _has_waited(dialogue: Dialogue, call: Call) -> bool:
    """A model that repeats a write after seeing the lookups means it, unless the person set a condition."""
    earlier = (other for step in dialogue.steps[:-1] for other in step.calls if other.held_back)
    is_again = any((other.name, _given(other)) == (call.name, _given(call)) for other in earlier)
    return is_again and not phrases.speaks_of("conditional", dialogue.said)


def _given(call: Call) -> object:
    try:
        return json.loads(call.arguments)
    except ValueError:
        return call.arguments


async def run(turn: Turn, dialogue: Dialogue, seconds: float) -> Dialogue:
    calls = dialogue.steps[-1].calls
    for call in calls:
        turn.services.platform.show_tool_call(call.name, call.arguments)
    if lookups := [call for call in calls if call.name in toolbox.LOOKUPS]:
        english = await turn.step(_english)
        await asyncio.gather(*(_look_up(turn, call, english, seconds) for call in lookups[:MAX_LOOKUPS]))
        for call in calls:
            if call.result is None and not (call.name in toolbox.WRITES and _has_waited(dialogue, call)):
                call.result, call.held_back = {"error": WAIT_FOR_LOOKUP}, True

    def finish(scene: Scene) -> Dialogue:
        dialogue = dialogue_of(scene)
        dialogue.steps[-1].calls = [call.model_copy() for call in calls]
        _write(desk := Desk(scene, dialogue))
        conditions.point_out_if_met(desk)
        keep(scene, dialogue)  # results commit with their writes
        return dialogue

    return await turn.step(finish)


async def _look_up(turn: Turn, call: Call, english: Phrasebook, seconds: float) -> None:
    tool = toolbox.LOOKUPS[call.name]
    with _errors_go_back(call, english):
        async with asyncio.timeout(seconds):
            call.result = await tool.run(turn, tool.arguments.model_validate_json(call.arguments))


def _write(desk: Desk) -> None:
    scene, english = desk.scene, _english(desk.scene)
    pending = [call for call in desk.dialogue.steps[-1].calls if call.result is None]
    # A reminder may be named before the appointment that it belongs to.
    books = [position for position, call in enumerate(pending) if call.name == "create_appointment"]
    if books and books[0] and all(call.name == "set_reminder" for call in pending[: books[0]]):
        pending.insert(0, pending.pop(books[0]))
    for call in pending:
        with _errors_go_back(call, english):
            if not (tool := toolbox.WRITES.get(call.name)):
                raise ToolError(f"There is no such tool. There are: {', '.join([*toolbox.LOOKUPS, *toolbox.WRITES])}.")
            if writes_left(desk.dialogue) <= 0:
                raise ToolError(f"At most {MAX_WRITES} writes a turn. Tell the person what is left.")
            arguments = tool.arguments.model_validate_json(call.arguments)
            with scene.all_or_nothing():
                call.result = tool.run(desk, arguments)
    failed = [call for call in pending if "error" in (call.result or {})]
    if pending and scene.has_card and not failed:
        pending[-1].result = {"status": _what_is_left(desk, pending[-1])} | (pending[-1].result or {})
    elif failed and not failed[-1].instead and (way := hints.calling(desk.dialogue.open_orders)):
        failed[-1].result, failed[-1].instead = {"error": f"{(failed[-1].result or {})['error']} {way}"}, way


def _what_is_left(desk: Desk, last: Call) -> str:
    """A small model forgets a message's second request, or repeats the first."""
    if way := hints.calling(desk.dialogue.open_orders):
        return f"Saved, but there is more in the message. {way}"
    if left := leftovers.left_out(desk):
        goes_on_reminding = "appointment_id" not in (last.result or {}) and "reminder_id" in (last.result or {})
        is_reminder = left[0] in desk.evidence.reminder_times or goes_on_reminding
        tool = "set_reminder" if is_reminder else "create_appointment"
        return f"Saved. If the message asks for something else at {spelt_out(left)}, call {tool} for that now."
    return "Saved. Unless the message asks for more, reply now, with one short sentence in their language."


def _english(scene: Scene) -> Phrasebook:
    return Phrasebook("en-GB", scene.agenda.zone, scene.now)


@contextmanager
def _errors_go_back(call: Call, english: Phrasebook) -> Iterator[None]:
    """Worded so that the model can mend them."""
    try:
        yield
        return
    except ValidationError as error:
        problems = (f"{'.'.join(map(str, e['loc'])) or 'arguments'}: {e['msg']}" for e in error.errors())
        words = "; ".join(problems)
    except TimeoutError:
        words = "The lookup took too long. Say so; do not guess."
    except ToolError as error:
        words, call.held_back, call.instead = str(error), isinstance(error, NotAskedFor), error.instead
    except refusals.REFUSALS as why:
        unknown = isinstance(why, Unreadable) and why.reason == "unknown"
        words = USE_ISO if unknown else plain(refusals.explain(english, why))
    call.result = {"error": words}
