"""A request that hangs on the weather. Small models skip the forecast, or read it out and book whatever it is."""

import json

from bot.assistant.tools import toolbox
from bot.assistant.tools.desk import Desk, NotAskedFor
from bot.assistant.tools.evidence import Evidence, spelt_out
from bot.assistant.transcript import Call, Dialogue, Json, Step
from bot.chat.views.forecast import is_wet
from scheduler import phrases

LOOK_FIRST = "Call get_weather first."


def lacks_forecast(dialogue: Dialogue) -> bool:
    return bool(phrases.weather_demand(dialogue.said)) and not dialogue.results_of("get_weather")


def is_met(evidence: Evidence) -> bool | None:
    """Whether a forecast of this turn meets their demand for dry weather or rain. None: code cannot tell."""
    demand = phrases.weather_demand(evidence.dialogue.said)
    if demand in (None, "other") or sum(one.has_time for one in evidence.times_now) > 1:
        return None  # it may bear on only one of several requests
    return any(is_wet(one["condition"]) != (demand == "dry") for one in _forecasts(evidence.dialogue))


def check(desk: Desk) -> None:
    if lacks_forecast(desk.dialogue):
        raise NotAskedFor("Not run: it depends on the weather.", LOOK_FIRST)
    if is_met(desk.evidence) is not False:
        return
    if not (forecasts := _forecasts(desk.dialogue)):
        raise NotAskedFor("Not run: without a forecast, their condition is not known to hold. Tell them so.")
    when, condition = forecasts[-1]["when"], forecasts[-1]["condition"]
    raise NotAskedFor(f"Not run: their condition fails, with {condition} for {when}. Tell them so, in words.")


def own_lookup(evidence: Evidence) -> Step | None:
    """The round that the model left out, where the message names one town and one day."""
    city, days = evidence.sole_place, [one for one in evidence.times_now if one.has_day]
    if not city or len({one.start.date() for one in days}) != 1 or days[0].rules:
        return None
    question = json.dumps({"city": city, "when": spelt_out(days[-1:])}, ensure_ascii=False)
    return Step(calls=[Call(id="forecast", name="get_weather", arguments=question)])


def go_ahead(dialogue: Dialogue) -> str:
    what = "\n".join(call.printed for call in _waiting(dialogue)) or "the tool that stores it."
    return f"If that forecast is for their town and day, their condition holds. Call {what}"


def taken_as_done(evidence: Evidence, reply: str) -> list[Call]:
    """The writes that waited for the forecast, where the model has now seen it and says that they are made."""
    if not is_met(evidence) or phrases.without_claims(reply) == reply.strip():
        return []
    return [
        Call(id=f"{call.id}-again", name=call.name, arguments=call.arguments) for call in _waiting(evidence.dialogue)
    ]


def point_out_if_met(desk: Desk) -> None:
    """In the last result of the round that brought the forecast."""
    calls = desk.dialogue.steps[-1].calls
    is_open = desk.dialogue.wants_write and not desk.scene.has_card
    if is_open and any(call.name == "get_weather" for call in calls) and is_met(desk.evidence):
        calls[-1].result = (calls[-1].result or {}) | {"status": go_ahead(desk.dialogue)}


def _forecasts(dialogue: Dialogue) -> list[Json]:
    return [result for result in dialogue.results_of("get_weather") if "error" not in result]


def _waiting(dialogue: Dialogue) -> list[Call]:
    """The latest round's that tried to write, if it was held back."""
    rounds = ([call for call in step.calls if call.name in toolbox.WRITES] for step in reversed(dialogue.steps))
    return [call for call in next(filter(None, rounds), []) if call.held_back]
