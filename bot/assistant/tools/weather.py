"""The weather tool."""

from datetime import datetime
from typing import Literal
from zoneinfo import ZoneInfo

from pydantic import Field

from bot.assistant.schemas import Arguments
from bot.assistant.tools.desk import ToolError
from bot.assistant.tools.toolbox import lookup
from bot.assistant.transcript import Json
from bot.chat.features.zones import zone_called
from bot.chat.turn import Turn
from bot.chat.views.forecast import degrees, sky, units_of
from bot.weather import FORECAST_DAYS, Conditions, Forecast, WeatherDown
from scheduler import phrases


class Question(Arguments):
    city: str
    units: Literal["celsius", "fahrenheit"] | None = None
    when: str | None = Field(None, description="a day or a time; null for now")


@lookup
async def get_weather(turn: Turn, question: Question) -> Json:
    """The weather in a town, now or up to 16 days ahead."""
    say, usual_units = await turn.step(lambda scene: (scene.say, units_of(scene.chat, scene.say)))
    weather, city = turn.services.weather, question.city.strip()[:100]
    if not city:
        raise ToolError("city is empty. Ask the person which town they mean.")
    try:
        # What follows a comma must be exactly a country or a region, or nothing is found.
        places = await weather.places(city, say.language) or await weather.places(city.partition(",")[0], say.language)
        if not places:
            raise ToolError("No town of that name is known. Ask the person; do not guess the weather.")
        forecast = await weather.forecast(place := places[0])
    except WeatherDown:
        raise ToolError("The weather service does not answer. Say so; do not guess the weather.") from None
    local = turn.incoming.at.astimezone(ZoneInfo(zone_called(place.timezone or "") or say.zone.key))
    when, found = _conditions(forecast, question.when, local, say.locale)
    if not found:
        raise ToolError(f"There is no forecast for {when}: it reaches {FORECAST_DAYS} days ahead. Say so.")
    units = question.units or usual_units
    values = [degrees(celsius, units) for celsius in found.celsius]
    facts = {
        "place": ", ".join(filter(None, [place.name, place.country])),
        "when": when,
        **({"temperature": values[0]} if len(values) == 1 else {"lowest": values[0], "highest": values[1]}),
        "units": units,
        "condition": sky(found.code)[1],
        "humidity_percent": found.humidity,
        "rain_chance_percent": found.rain_chance,
        "rain_mm": found.rain_mm,
        "wind_kmh": found.wind_kmh,
    }
    return {name: value for name, value in facts.items() if value is not None}


def _conditions(forecast: Forecast, words: str | None, now: datetime, locale: str) -> tuple[str, Conditions | None]:
    if not words or words.strip().lower() in ("now", "jetzt", "current"):
        return "now", forecast.now()
    reading = phrases.read(words, now, locale)
    if reading.has_time:
        return f"{reading.start:%a %F %H:%M}", forecast.at(reading.start)
    return f"{reading.start:%a %F}", forecast.on(reading.start.date())
