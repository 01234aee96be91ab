"""/weather, and the same question in plain words."""

from datetime import date, datetime
from functools import partial

from markupsafe import Markup

from bot.chat.context import ChatContext
from bot.chat.registry import NotAnAnswer, command
from bot.chat.replies import reply
from bot.chat.turn import Job, Turn
from bot.features.weather.tools import WeatherFacts, WeatherQuestion, get_weather
from bot.tools.context import NetworkContext, ToolError
from bot.views.forecast import CREDIT, SKIES
from bot.views.items import zone_name
from bot.views.messages import bold, dotted, lines, short
from bot.views.translator import N_, Translator
from bot.weather import FORECAST_DAYS, WeatherDown
from scheduler import phrases
from scheduler.phrases import WeatherQuery

ICONS = {words: icon for icon, words in SKIES.values()}


@command("weather", N_("The weather, now or on a day"))
def weather(context: ChatContext, argument: str) -> Job | None:
    return look_up(context, phrases.split_weather_query(argument, context.say.spoken))


def try_question(context: ChatContext) -> Job | None:
    """Answer a free message that plainly asks for the weather."""
    if not isinstance(query := phrases.plain_order(context.text, context.written, context.say.spoken), WeatherQuery):
        raise NotAnAnswer
    return look_up(context, query)


def look_up(context: ChatContext, query: WeatherQuery) -> Job | None:
    """Without a place, the chat's home town, or else the city of its zone."""
    say, chat = context.say, context.chat
    city = query.place or chat.home or (zone_name(chat.zone) if chat.zone and "/" in chat.zone else None)
    if not city:
        return reply(context, say("For which place? For example, write <code>/weather Berlin tomorrow</code>."))
    if (
        query.when
        and not 0 <= say.days_until(phrases.read(query.when, context.written, say.spoken).start) < FORECAST_DAYS
    ):
        return reply(context, say("The forecast reaches from today to {days} days ahead.", days=FORECAST_DAYS))
    network = NetworkContext(chat, say, context.asked_at, context.services.weather)

    async def fetch(turn: Turn) -> None:
        try:
            async with turn.typing():
                text = _report(say, await get_weather(network, WeatherQuestion(city=city, when=query.when)))
        except ToolError as error:
            text = (
                say("The weather service does not answer. Please try again later.")
                if isinstance(error.__context__, WeatherDown)
                else say("I find no forecast for a place called “{place}”.", place=short(city, 60))
            )
        await turn.conclude(partial(reply, text=text))

    return fetch


def _report(say: Translator, facts: WeatherFacts) -> Markup:
    values = [value for value in (facts.temperature, facts.lowest, facts.highest) if value is not None]
    degrees = say.label(" to ").join(str(round(value)) for value in values)
    chance, wind = facts.rain_chance_percent, facts.wind_kmh
    return lines(
        dotted(bold(facts.place), _when(say, facts.when)),
        dotted(
            f"{ICONS[facts.condition]} {degrees} °{facts.units[0].upper()}, {say.label(facts.condition)}",
            say("{percent}% chance of rain", percent=round(chance)) if chance else None,
            say("wind {speed} km/h", speed=round(wind)) if wind else None,
        ),
        CREDIT,
    )


def _when(say: Translator, stamp: str) -> str:
    """The tool's "now", "Sat 2027-03-06" or "Sat 2027-03-06 15:00", on the place's own clock."""
    match stamp.split():
        case [_, day]:
            return say.date(date.fromisoformat(day))
        case [_, day, clock]:
            moment = datetime.fromisoformat(f"{day}T{clock}")
            return f"{say.date(moment.date())}, {say.clock(moment.time())}"
    return say.label("now")
