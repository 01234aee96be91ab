"""What the model is told of the chat."""

import pytest

from tests.support.model import calls, tool
from tests.support.world import GROUP, OWNER

pytestmark = pytest.mark.usefixtures("both_apis")


@pytest.fixture(autouse=True)
def agreeable(model):
    model.otherwise = "I see."


@pytest.mark.both_databases
async def test_a_chat_is_remembered_across_restarts_and_by_no_other_chat(world, model, me):
    await me.says("My cat is called Zwiebel")
    await world.stop()
    await me.says("What is my cat called?")
    assert "Zwiebel" in model.requests[-1].text
    await world.friend.says("What is my cat called?")
    assert "Zwiebel" not in model.requests[-1].text


async def test_a_long_conversation_loses_its_oldest_turns_whole(model, me):
    for town in "Berlin", "Hamburg", "Munich":
        model.will(calls(tool("get_weather", city=town)), "Lovely. " * 300)
        await me.says(f"How is the weather in {town}?")
    await me.says("Thanks")
    told = model.requests[-1].text
    assert "in Berlin" not in told
    assert "in Hamburg" in told
    assert told.count("humidity_percent") == told.count("How is the weather") == 2


async def test_the_model_is_told_the_moment_the_zone_and_what_comes_next(model, me):
    await me.says("/book Thursday at 14:00 Dentist")
    await me.says("Hello there")
    context = model.requests[-1].entries[-2]["content"]
    assert all(
        fact in context
        for fact in ("Tue 2027-03-16", "Tuesday 2027-03-02 08:00", "Europe/Berlin", "Thu 2027-03-04 14:00")
    )


async def test_a_chat_that_runs_past_midnight_dates_its_earlier_messages(world, model, me):
    await world.at("2027-03-02 23:58")
    await me.says("What is on tomorrow?")
    await world.at("2027-03-03 00:02")
    model.will(calls(tool("create_appointment", title="Dinner", date="Friday", time="7pm")), "Done.")
    assert "Fri 5 Mar, 19:00" in await me.says("Book dinner on Friday at 7pm")
    assert "[Tue 2027-03-02 23:58] What is on tomorrow?" in model.requests[-1].text


async def test_what_happened_without_the_model_is_part_of_the_conversation(model, me):
    await me.says("Remind me tomorrow at 9 to call the garage")
    await me.presses("Undo")
    await me.says("What did I just do?")
    assert "stored as reminder 1" in model.requests[-1].text
    assert "undone" in model.requests[-1].text


async def test_stop_that_one_means_the_reminder_that_just_came(world, model, me, ask):
    await me.says("/remind every day at 9:00 Drink water")
    assert (await world.at("2027-03-02 09:00")).text.startswith("⏰ Drink water")
    assert not model.requests

    await ask("Stop that one", "cancel_reminder", reminder_id=1)
    await me.presses("Yes, cancel")
    assert 'just sent, latest first: [{"sent_id": 1, "item_id": 1' in model.requests[0].entries[-2]["content"]
    assert not await world.after(days=2)


async def test_a_reply_to_a_card_is_about_its_item(world, model, me):
    card = (await me.says("/book Thursday at 14:00 Dentist")).only
    await me.says("/book Friday at 12:00 Lunch")
    model.will(calls(tool("set_reminder", message="Floss", minutes_before=120)), "Done.")
    await me.says("Remind me 2 hours before this to floss", replying_to=card)
    assert "Floss" in await world.at("2027-03-04 12:00")


async def test_in_a_group_the_model_knows_who_speaks(world, model):
    welcome = (await world.person(OWNER, chat=GROUP).says("/help")).only
    await world.person(OWNER, chat=GROUP).says("Hello there", replying_to=welcome)
    assert "speaking: Person11" in model.requests[-1].text
