"""The weather in a town."""

from datetime import datetime
from typing import Literal
from zoneinfo import ZoneInfo

from pydantic import Field

from bot.tools.context import NetworkContext, ToolError
from bot.tools.registry import Arguments, Effect, Result, tool
from bot.tools.zones import zone_called
from bot.views.forecast import degrees, sky, units_of
from bot.views.translator import later
from bot.weather import FORECAST_DAYS, Conditions, Forecast, WeatherDown
from scheduler import phrases

CHECKED = later(
    'Checked the weather at <a href="https://open-meteo.com/">Open-Meteo.com</a>'
)  # its licence asks for it


class WeatherQuestion(Arguments):
    city: str
    units: Literal["celsius", "fahrenheit"] | None = None
    when: str | None = Field(None, description="a day or a time; null for now")


class WeatherFacts(Result):
    place: str
    when: str
    temperature: float | None = None
    lowest: float | None = None
    highest: float | None = None
    units: str
    condition: str
    humidity_percent: float | None
    rain_chance_percent: float | None
    rain_mm: float | None
    wind_kmh: float | None


@tool(Effect.READS, CHECKED, later("⚠️ Could not check the weather"))
async def get_weather(context: NetworkContext, question: WeatherQuestion) -> WeatherFacts:
    """Get the weather in a town, now or up to 16 days ahead."""
    say, weather, city = context.say, context.weather, question.city.strip()[:100]
    if not city:
        raise ToolError("city is empty.")
    try:
        # What follows a comma must be exactly a country or a region, or nothing is found.
        places = await weather.places(city, say.language) or await weather.places(city.partition(",")[0], say.language)
        if not places:
            raise ToolError("No town of that name is known.")
        forecast = await weather.forecast(place := places[0])
    except WeatherDown:
        raise ToolError("The weather service does not answer.") from None
    local = context.asked_at.astimezone(ZoneInfo(zone_called(place.timezone or "") or say.zone.key))
    when, found = _conditions(forecast, question.when, local, say.locale)
    if not found:
        raise ToolError(f"There is no forecast for {when}: it reaches {FORECAST_DAYS} days ahead.")
    units = question.units or units_of(context.chat, say)
    names = ["temperature"] if len(found.celsius) == 1 else ["lowest", "highest"]
    return WeatherFacts(
        place=", ".join(filter(None, [place.name, place.country])),
        when=when,
        **{name: degrees(celsius, units) for name, celsius in zip(names, found.celsius, strict=True)},
        units=units,
        condition=sky(found.code)[1],
        humidity_percent=found.humidity,
        rain_chance_percent=found.rain_chance,
        rain_mm=found.rain_mm,
        wind_kmh=found.wind_kmh,
    )


def _conditions(forecast: Forecast, words: str | None, now: datetime, locale: str) -> tuple[str, Conditions | None]:
    if not words or words.strip().lower() in ("now", "jetzt"):
        return "now", forecast.now()
    reading = phrases.read(words, now, locale)
    if reading.has_time:
        return f"{reading.start:%a %F %H:%M}", forecast.at(reading.start)
    return f"{reading.start:%a %F}", forecast.on(reading.start.date())
