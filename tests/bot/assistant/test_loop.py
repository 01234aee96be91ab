"""The rules of the tool loop, on both APIs."""

import asyncio

import pytest

from tests.support.model import calls, tool
from tests.support.process import until

pytestmark = pytest.mark.usefixtures("both_apis")

BOOK = "Book the dentist on Friday at 10am"
DENTIST = tool("create_appointment", title="Dentist", date="Friday", time="10am")
REMINDER = tool("set_reminder", message="Dentist", minutes_before=45)


def many(count):
    return [tool("create_appointment", title=f"Lesson {n}", date="Friday", time="10am") for n in range(count)]


@pytest.mark.parametrize("both", [(DENTIST, REMINDER), (REMINDER, DENTIST)])
async def test_an_appointment_and_its_reminder_work_in_one_round_in_either_order(world, model, me, both):
    model.will(calls(*both), "Done.")
    await me.says(f"{BOOK} and remind me 45 minutes before")
    assert "Dentist" in await world.at("2027-03-05 09:15")
    assert not await world.at("2027-03-05 10:00")


async def test_of_two_new_appointments_each_gets_the_reminder_with_its_title(world, model, me):
    lunch = tool("create_appointment", title="Lunch", date="Saturday", time="12:00")
    model.will(calls(DENTIST, lunch, REMINDER), "Done.")
    await me.says("Both as discussed, please")
    assert "Dentist" in await world.at("2027-03-05 09:15")


async def test_a_write_beside_a_lookup_runs_at_once(model, me):
    model.will(calls(tool("get_weather", city="Berlin"), DENTIST), "Sunny.")
    card = (await me.says(f"{BOOK}, and how is the weather?")).only
    assert "Fri 5 Mar, 10:00" in card
    assert "Open-Meteo" in card


async def test_a_model_that_repeats_its_write_gets_no_further_round(model, me):
    model.otherwise = calls(DENTIST)
    assert "Fri 5 Mar, 10:00" in (await me.says(BOOK)).only
    assert len(model.requests) == 2


async def test_in_three_minutes_counts_from_the_moment_of_writing(world, model, me):
    me.write("The eggs need a nudge in 3 minutes")
    model.will(calls(tool("set_reminder", message="Eggs", when="in 3 minutes")), "Done.")
    await world.at("2027-03-02 08:02")
    assert "Eggs" in await world.at("2027-03-02 08:03")


async def test_the_reminder_of_a_failed_booking_goes_to_no_other_appointment(model, me):
    await me.says("/book Saturday at 12:00 Lunch")
    model.will(calls(tool("create_appointment", title="Dentist", date="2027-02-30"), REMINDER), "Which day?")
    await me.says("Book the dentist on 30 February and remind me 45 minutes before")
    assert "needs an appointment" in model.results[1]["error"]


async def test_writes_run_in_order(model, me):
    model.will(calls(DENTIST, tool("update_appointment", appointment_id=1, title="Dr Lang")), "Done.")
    await me.says(f"{BOOK}, and call it Dr Lang")
    assert [result["title"] for result in model.results] == ["Dentist", "Dr Lang"]


@pytest.mark.parametrize(
    ("bad", "hint"),
    [
        (("create_appointment", '{"title": "Dent'), "Invalid JSON"),
        (tool("make_appointment"), "create_appointment"),
        (tool("create_appointment", date="Friday"), "title"),
        (tool("set_reminder", message="Dentist", minutes_before="soon"), "minutes_before"),
        (tool("create_appointment", title="Dentist", date="2027-02-30", time="10:00"), "does not exist"),
    ],
)
async def test_a_bad_call_goes_back_and_can_be_mended(model, me, bad, hint):
    model.will(calls(bad), calls(DENTIST), "Done.")
    assert "Fri 5 Mar, 10:00" in await me.says(BOOK)
    assert hint in model.results[0]["error"]
    assert (await me.says("/list")).text.count("Dentist") == 1


async def test_the_eighth_round_allows_no_tool_and_a_call_in_it_is_not_run(model, me):
    model.will(*[calls(tool("find_items", words=f"thing {n}")) for n in range(7)], calls(DENTIST))
    assert "Nothing was changed" in await me.says(BOOK)
    assert [request.body.get("tool_choice") for request in model.requests] == [None] * 7 + ["none"]
    assert "Dentist" not in await me.says("/list")


async def test_the_deadline_covers_the_whole_turn(world, model, me):
    def slowly(_):
        world.clock.elapsed += 46
        return calls(DENTIST)

    model.will(slowly)
    card, note = await me.says(BOOK)
    assert "Dentist" in card
    assert note.text == "The model took too long. Only what is shown above is saved."
    assert len(model.requests) == 1


async def test_a_turn_writes_twenty_times_at_most_and_one_undo_takes_it_back(model, me):
    model.will(calls(*many(22)), "That is all I may do.")
    assert "Not saved: Lesson 20" in await me.says("Book all my lessons on Friday at 10am")
    assert ["error" in result for result in model.results] == [False] * 20 + [True] * 2
    assert model.requests[1].body["tools"] == model.requests[0].body["tools"]
    await me.presses("Undo")
    assert "Lesson" not in await me.says("/list")


async def test_an_identical_write_is_stored_once(world, model, me):
    model.will(calls(DENTIST, DENTIST), calls(DENTIST, REMINDER), "Done.")
    await me.says(f"{BOOK} and remind me 45 minutes before")
    assert {result["appointment_id"] for result in model.results} == {1}
    assert len(await world.at("2027-03-05 09:15")) == 1


@pytest.mark.both_databases
async def test_a_turn_that_a_crash_cut_off_goes_on_and_books_nothing_twice(world, model, me):
    reached = asyncio.Event()

    async def never(_):
        reached.set()
        await asyncio.Event().wait()

    model.will(calls(DENTIST), never, "Done.")
    await world.start()
    me.write(BOOK)
    working = asyncio.create_task(world.take_turns())
    await reached.wait()
    working.cancel()
    await asyncio.wait([working])
    await world.stop()

    assert "Done." in await world.after(minutes=5)
    assert model.requests[2].results == model.requests[1].results
    assert (await me.says("/list")).text.count("Dentist") == 1


async def test_an_empty_answer_is_not_silence(model, me):
    model.will("")
    assert "/help" in await me.says("Hello there")


async def test_an_edited_message_replaces_what_its_first_version_booked(model, me):
    model.will(calls(DENTIST), "Done.")
    await me.says(BOOK)
    model.will(calls(tool("create_appointment", title="Dentist", date="Friday", time="11am")), "Done.")
    await me.edits("Book the dentist on Friday at 11am")
    listed = await me.says("/list")
    assert "11:00" in listed
    assert "10:00" not in listed


async def test_the_chat_shows_typing_while_the_model_works(world, model, me):
    def typing():
        return [given for method, given in world.telegram.calls if method == "sendChatAction"]

    async def once_typing_shows(_):
        await until(typing)
        return "Hello."

    await me.says("/list")
    assert not typing()
    model.will(once_typing_shows)
    assert "Hello." in await me.says("Hi there")
    assert typing()[0] == {"chat_id": str(me.chat), "action": "typing"}
