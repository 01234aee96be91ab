"""The plain loop to compare with: three tools, ISO dates from the model, and the model's own confirmation.

It shares the bot's client, so a call that the model prints as text counts here too.
"""

import json
from datetime import datetime

from bot.llm.apis import Prompt
from bot.llm.failures import ModelFailure
from bot.llm.models import Models
from bot.llm.transcript import Said
from scheduler.time.clock import Clock
from tests.evaluation.judge import Exchange, Row
from tests.evaluation.playing import NOW, Meter, stamp
from tests.support.weather import OpenMeteo
from tests.support.world import OnlyGivenSettings

ROUNDS = 5
INSTRUCTIONS = f"""\
You are an assistant for appointments and reminders. Use the tools to look up the weather, book appointments and set \
reminders. Ask if details are missing, and confirm what you did. Answer in the user's language.
It is {NOW:%A, %Y-%m-%d %H:%M}."""


def _tool(name, description, **fields):
    properties = {field: {"type": kind, "description": about} for field, (kind, about) in fields.items()}
    parameters = {"type": "object", "properties": properties, "required": [*fields], "additionalProperties": False}
    return {"name": name, "description": description, "parameters": parameters}


TOOLS = [
    _tool("get_weather", "Get the weather in a city.", city=("string", "The city's name")),
    _tool(
        "create_appointment",
        "Create an appointment.",
        title=("string", "What it is"),
        date=("string", "YYYY-MM-DD"),
        time=("string", "HH:MM"),
        location=(["string", "null"], "Where it is"),
    ),
    _tool(
        "set_reminder",
        "Set a reminder, before the appointment just created or at a time of its own.",
        message=("string", "What to say"),
        minutes_before=(["integer", "null"], "Minutes before the appointment"),
        when=(["string", "null"], "YYYY-MM-DD HH:MM"),
    ),
]


class Calendar:
    def __init__(self, first_id):
        self.rows, self._first_id = [], first_id

    def get_weather(self, city, **_):
        for town in OpenMeteo(None).towns:
            if any(name.lower() in city.lower() for name in town.names.values()):
                return {"celsius": town.celsius, "condition": "rain" if town.raining else "clear sky"}
        return {"error": "unknown city"}

    def create_appointment(self, title, date, time, location=None, **_):
        return {"appointment_id": self._add("appointment", title, f"{date} {time}", location or None)}

    def set_reminder(self, message, minutes_before=None, when=None, **_):
        booked = [row for row in self.rows if row.kind == "appointment"]
        if minutes_before and booked:
            booked[-1].before.append(int(minutes_before))
        else:
            self._add("reminder", message, when)
        return {"status": "set"}

    def run(self, call):
        try:
            if call.name not in [tool["name"] for tool in TOOLS]:
                raise ValueError("unknown tool")
            return getattr(self, call.name)(**json.loads(call.arguments))
        except (TypeError, ValueError, AttributeError) as error:
            return {"error": str(error)}

    def _add(self, kind, title, when, place=None):
        number, starts = self._first_id + len(self.rows), [stamp(datetime.fromisoformat(when))]
        self.rows.append(Row(id=number, kind=kind, title=title, starts=starts, place=place))
        return number


async def play(case, settings):
    settings = OnlyGivenSettings(**{name.lower(): value for name, value in settings.items() if value is not None})
    calendar, entries, exchanges = Calendar(len(case.given) + 1), [], []
    models = Models(settings, Clock())
    meter = Meter(models.ask)
    try:
        for words in case.says or [f"Forwarded message of {case.written or 'today'}:\n{case.forwards}"]:
            entries.append(Said(text=words))
            earlier = repr(calendar.rows)
            reply = await _turn(meter, entries, calendar, settings.model_deadline_seconds)
            exchanges.append(
                Exchange(reply=reply, wrote=repr(calendar.rows) != earlier, asks="?" in reply, is_bare=bool(reply))
            )
    finally:
        await models.close()
    return meter.result(case, calendar.rows, exchanges)


async def _turn(meter, entries, calendar, seconds):
    for _ in range(ROUNDS):
        try:
            step = await meter.ask(Prompt(INSTRUCTIONS, entries, TOOLS), seconds)
        except ModelFailure:
            break
        if step.calls and step.failure:
            break  # a server refuses half a call in the history, which would stop the whole run
        entries.append(step)
        if not step.calls:
            return step.text
        for call in step.calls:
            call.result = calendar.run(call)
    return ""
