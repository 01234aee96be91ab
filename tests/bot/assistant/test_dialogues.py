"""The dialogues that the bot is made for, on both APIs."""

import asyncio

import pytest

from tests.support.model import calls, tool

pytestmark = pytest.mark.usefixtures("both_apis")


async def test_the_weather_in_berlin(model, ich):
    model.will(
        calls(tool("get_weather", city="Berlin")),
        lambda asked: f"In Berlin sind es **{asked.results[0]['temperature']:.0f} °C**.",
    )
    reply = (await ich.says("Wie ist das Wetter in Berlin?")).only
    assert "<b>21 °C</b>" in reply.html
    assert "Open-Meteo" in reply
    assert (model.results[0]["condition"], model.results[0]["humidity_percent"]) == ("clear", 55)


async def test_three_cities_are_looked_up_at_once(world, model, ich):
    all_three = asyncio.Barrier(3)

    async def answer_none_until_all_have_asked(_):
        await all_three.wait()

    world.weather.instead = answer_none_until_all_have_asked
    model.will(calls(*(tool("get_weather", city=city) for city in ("Berlin", "München", "Hamburg"))), "Bitte sehr.")
    await ich.says("Wie ist das Wetter in Berlin, München und Hamburg?")
    assert [(r["place"], r["temperature"]) for r in model.results] == [
        ("Berlin, Deutschland", 21),
        ("München, Deutschland", 8),
        ("Hamburg, Deutschland", 14),
    ]


@pytest.mark.both_databases
async def test_the_doctors_appointment_is_confirmed_and_its_reminder_comes_after_a_restart(world, model, ich):
    model.will(
        calls(tool("create_appointment", title="Arzttermin", date="morgen", time="10 Uhr", location="München")),
        lambda asked: calls(
            tool(
                "set_reminder",
                message="Karte einpacken",
                minutes_before=30,
                appointment_id=asked.results[0]["appointment_id"],
            )
        ),
        "Gute Besserung!",
    )
    card = (
        await ich.says("Ich möchte morgen um 10 Uhr einen Arzttermin in München, erinnere mich 30 Minuten vorher")
    ).only
    assert all(part in card for part in ("Arzttermin", "Mi., 3. März, 10:00", "München", "30 Min", "Gute Besserung!"))

    await world.stop()
    assert not await world.at("2027-03-03 09:29:59")
    push = (await world.after(seconds=1)).only
    assert all(part in push for part in ("Arzttermin", "Karte einpacken", "10:00", "München"))
    assert len(model.requests) == 3


def meeting(city):
    return tool("create_appointment", title="Outdoor meeting", date="tomorrow", time="2pm", location=city)


@pytest.mark.parametrize(("city", "is_booked"), [("Berlin", True), ("Munich", False)])
async def test_an_outdoor_meeting_is_booked_only_in_good_weather(model, me, city, is_booked):
    def decide(asked):
        (weather,) = asked.results
        if weather["rain_chance_percent"] > 50:
            return "It will rain, so I left it."
        model.will("Enjoy the sun.")
        return calls(meeting(city))

    model.will(calls(tool("get_weather", city=city, when="tomorrow 2pm")), decide)
    replies = await me.says(f"If the weather in {city} is good tomorrow, book an outdoor meeting at 2pm")
    assert ("Wed 3 Mar, 14:00" in replies) == is_booked
    assert ("Nothing was changed" in replies) != is_booked
    assert ("Outdoor meeting" in await me.says("/list")) == is_booked


async def test_a_chat_without_a_zone_is_asked_and_its_request_is_then_finished(world, model, me):
    world.configure(DEFAULT_TIMEZONE=None)
    model.will(calls(tool("create_appointment", title="Dentist", date="Friday", time="10am")), "Done.")
    assert "which time zone" in await me.says("Book the dentist on Friday at 10am")
    assert "Fri 5 Mar, 10:00" in await me.presses("London")
    assert "Dentist" in await world.at("2027-03-05 09:30+00:00")
