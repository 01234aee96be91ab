"""Each failure of the model gets a short, true sentence."""

import asyncio

import pytest
from aiohttp import web

from tests.support.loopback import free_port
from tests.support.model import Reply, calls, failing, tool

BOOK = "Book the dentist on Friday at 10am"
DENTIST = tool("create_appointment", title="Dentist", date="Friday", time="10am")
WRONG_KEY = failing(401, {"error": {"code": "invalid_api_key"}})
NO_CREDIT = failing(429, {"error": {"type": "insufficient_quota"}})
FAILURES = {
    "declined to answer": (Reply(refusal=True), 1),
    "was cut off": (calls(tool("cancel_appointment", appointment_id=1), cut_off=True), 1),
    "does not accept this bot's key": (WRONG_KEY, 1),
    "is used up": (NO_CREDIT, 1),
    "too many requests": (failing(429, {"error": {"code": "rate_limit_exceeded"}}), 2),
    "can't reach the model": (failing(503, {}), 2),
    "rejected the request": (failing(404, {"error": {"code": "model_not_found"}}), 1),
}


@pytest.mark.parametrize("sentence", FAILURES)
async def test_a_failure_says_what_happened_and_what_was_stored_before_it(both_apis, world, model, sentence):
    model.otherwise, tries = FAILURES[sentence]
    reply = (await world.friend.says("Hello there")).only
    assert sentence in reply
    assert "Nothing was saved." in reply
    assert len(model.requests) == tries

    model.will(calls(DENTIST))
    card, reply = await world.friend.says(BOOK)
    assert "Fri 5 Mar, 10:00" in card
    assert sentence in reply
    assert "Only what is shown above is saved" in reply
    assert "Dentist" in await world.friend.says("/list")


async def test_the_sentence_is_in_the_chats_language(model, ich):
    model.otherwise = failing(500, {})
    reply = await ich.says("Hallo du")
    assert reply.text.startswith("Ich erreiche das Sprachmodell gerade nicht. Es wurde nichts gespeichert.")


async def test_a_hiccup_is_tried_again(model, me):
    model.will(failing(502, {}), "Hello!")
    assert "Hello!" in await me.says("Hello there")


async def test_a_provider_that_takes_no_connection_is_an_outage(world, me):
    world.configure(OPENAI_BASE_URL=f"http://127.0.0.1:{free_port()}/v1")
    assert "can't reach the model" in await me.says("Hello there")


async def test_a_model_that_hangs_meets_the_deadline(world, model, me):
    world.configure(MODEL_DEADLINE_SECONDS=0.05)
    model.otherwise = lambda _: asyncio.Event().wait()
    assert "took too long" in await me.says("Hello there")


@pytest.mark.parametrize("body", ["<html>Sign in</html>", "{}", "[]", "null", '{"choices": [], "output": 1}', "{"])
async def test_a_200_that_is_no_answer_is_an_outage(both_apis, model, me, body):
    model.otherwise = lambda _: web.Response(text=body, content_type="text/html" if "<" in body else "application/json")
    assert "can't reach the model" in await me.says("Hello there")


async def test_while_the_model_is_down_a_request_can_be_kept_with_a_tap(model, me):
    model.otherwise = failing(500, {})
    assert "Shall I keep that?" in await me.says("Dentist on Friday at 10am")
    assert "Fri 5 Mar, 10:00" in await me.presses("As an appointment")


@pytest.mark.parametrize("failure", [WRONG_KEY, NO_CREDIT])
async def test_the_owner_hears_once_a_day_of_what_only_they_can_mend(world, model, me, failure):
    await me.says("/help")
    model.otherwise = failure
    await world.friend.says("Hello there")
    await world.friend.says("Hello again")
    assert len([m for m in world.telegram.messages if m.chat == me.chat and "⚠️" in m]) == 1


async def test_the_chat_goes_on_after_a_failure_in_the_middle_of_a_turn(both_apis, model, me):
    model.will(calls(DENTIST), NO_CREDIT, "It is on Friday.")
    await me.says(BOOK)
    assert "It is on Friday." in await me.says("When is it again?")
