"""Conversations that the provider keeps."""

import pytest

from bot import background
from storage import conversation
from tests.support.model import Reply, calls, tool

SEARCH = {"type": "web_search_call", "id": "ws", "status": "completed", "action": {"type": "search", "query": "x"}}
CANCEL = calls(tool("cancel_appointment", appointment_id=1))


@pytest.fixture(autouse=True)
def stored(world):
    world.configure(OPENAI_API="responses", STORE_RESPONSES=True, WEB_SEARCH=True)


def previous(model):
    return [request.body.get("previous_response_id") for request in model.requests]


async def forget(person):
    await person.says("/forget")
    await person.presses("Erase")


async def test_only_what_is_new_is_sent_also_after_a_question_and_a_restart(world, model, me):
    model.will(calls(tool("list_agenda")), calls(tool("ask_person", question="Which week?")), "Nothing then.")
    await me.says("What is on my plate?")
    await world.stop()
    await me.says("The next one")
    assert previous(model) == [None, *list(model.stored)[:2]]
    assert "my plate" not in model.requests[-1].text
    assert all("You are Terminbot" in request.body["instructions"] for request in model.requests)


async def test_a_lost_response_falls_back_to_our_history(model, me):
    model.will(calls(tool("list_agenda")), "Nothing.", "Still nothing.", "Bye.")
    await me.says("What is on my plate?")
    model.stored.clear()
    assert "Still nothing." in await me.says("Are you sure?")
    assert "my plate" in model.requests[-1].text
    await me.says("Thank you so much")
    assert previous(model)[-1] == next(iter(model.stored))


async def test_outside_text_needs_a_tap_for_as_long_as_the_provider_has_it(model, me, monkeypatch):
    monkeypatch.setattr(conversation, "KEPT_TURNS", 3)
    await me.says("/book Friday at 10 Dentist")
    model.will(Reply("At six.", items=[SEARCH]), "Hello.", CANCEL, "Gone.", CANCEL, "Gone.")
    await me.says("When does the pharmacy close?")
    await me.says("Hello there")
    assert "Really cancel this?" in await me.says("How are you?")
    assert "Cancelled: Dentist" in await me.says("Do drop the dentist for me")
    assert previous(model)[-2] is None


@pytest.mark.both_databases
async def test_forget_deletes_that_chats_responses_even_if_the_provider_is_down_at_first(world, model, me):
    model.otherwise = "Hello."
    await world.friend.says("Hello there")
    friends = list(model.stored)
    await me.says("Hello there")
    await me.says("Hello again")
    await forget(me)
    model.deletes = False
    assert not await background.delete_responses(world.app.services)
    model.deletes = True
    assert await background.delete_responses(world.app.services)
    assert list(model.stored) == friends
    await world.after(days=31)
    await background.delete_responses(world.app.services)
    assert not model.stored


async def test_a_response_that_comes_after_forget_is_deleted_too(world, model, me):
    async def late(_):
        await forget(me)
        return "Hello."

    model.will(late)
    await me.says("Hello there")
    assert model.stored
    await background.delete_responses(world.app.services)
    assert not model.stored


async def test_a_forward_is_never_stored(model, me):
    model.will('{"events": []}')
    await me.forwards("Lovely to see you")
    assert not model.stored
