"""Nobody waits for the model."""

import asyncio
from contextlib import asynccontextmanager

import pytest

from tests.support.model import calls, tool

pytestmark = pytest.mark.both_databases

DENTIST = tool("create_appointment", title="Dentist", date="2027-03-05", time="10:00")


@pytest.fixture(autouse=True)
def with_model(world):
    world.with_model()


@asynccontextmanager
async def model_thinking(world, words, *first, then):
    """The model gives its `first` replies at once, and `then` only after the block."""
    reached, may_answer = asyncio.Event(), asyncio.Event()

    async def slowly(_):
        reached.set()
        await may_answer.wait()
        return then

    world.model.will(*first, slowly)
    world.me.write(words)
    working = asyncio.create_task(world.take_turns())
    await reached.wait()
    yield
    may_answer.set()
    await working


async def test_done_and_commands_pass_a_turn_at_the_model_and_words_keep_their_order(world, model, me):
    await me.says("/remind at 9:00 Tablets")
    await world.at("2027-03-02 09:00")
    async with model_thinking(world, "Hello there", then="First"):
        assert not await me.says("Hello again")
        assert "Done, 09:00" in await me.presses("Done")
        assert "done 09:00" in await me.says("/history")
        model.will("Second")
    assert [message.text.split()[1] for message in await me.hears()] == ["First", "Second"]


async def test_a_command_does_not_pass_words_that_need_no_model(me):
    me.write("Remind me tomorrow at 9 to call the garage")
    _, listed = await me.says("/list")
    assert "garage" in listed


async def test_a_booking_by_command_meanwhile_does_not_get_the_models_reminder(world, model, me):
    lead = calls(tool("set_reminder", message="Floss", minutes_before=120))
    async with model_thinking(world, "The dentist, please", calls(DENTIST), then=lead):
        await me.says("/book Saturday at 12:00 Lunch")
        model.will("Done.")
    assert "Floss" in await world.at("2027-03-05 08:00")


async def test_undo_on_the_card_of_a_running_turn_stops_it(world, me):
    async with model_thinking(world, "The dentist, please", calls(DENTIST), then=calls(DENTIST)):
        await me.hears()
        assert "Taken back: Dentist" in await me.presses("Undo")
    assert "Dentist" not in await me.says("/list")


async def test_undo_asks_first_while_a_later_message_is_with_the_model(world, me):
    await me.says("/book Saturday at 12:00 Lunch")
    async with model_thinking(world, "The dentist, please", then="Hm."):
        assert "The last change that I can take back" in await me.says("/undo")
