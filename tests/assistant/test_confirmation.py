"""What is said about storing follows from the rows, whatever the model says."""

import pytest

from tests.support.model import calls, tool

pytestmark = pytest.mark.usefixtures("both_apis")

BOOK = "Book the dentist on Friday at 10am"
DENTIST = tool("create_appointment", title="Dentist", date="Friday", time="10am")
NOTHING = "Nothing is saved or changed yet."
NOT_NOW = "Nothing was saved or changed just now."


async def test_a_claim_without_a_call_goes_back_once_and_is_never_shown(model, me):
    model.will("Your dentist is booked!", calls(DENTIST), "Done.", "Hello!")
    card = (await me.says(BOOK)).only
    assert "Fri 5 Mar, 10:00" in card
    assert "Nothing is stored" in model.requests[1].text
    await me.says("Hello there")
    assert "is booked!" not in card.text + model.requests[-1].text


@pytest.mark.parametrize("words", [BOOK, "Every day at 8, my tablets", "Cancel the dentist"])
async def test_nor_is_a_second_claim(model, me, words):
    model.will("All set!", "All set!")
    assert (await me.says(words)).text == NOTHING


async def test_a_claim_after_a_mere_lookup_goes_back_too(model, me):
    model.will(calls(tool("find_items", words="dentist")), "I have booked it.", calls(DENTIST), "Done.")
    assert "Fri 5 Mar, 10:00" in (await me.says(BOOK)).only
    assert "call create_appointment" in model.results[0]["status"]


async def test_so_does_a_question_after_searching_for_what_is_new(model, me):
    model.will(calls(tool("find_items", words="dentist")), "I found none. Shall I add it?", calls(DENTIST), "Done.")
    assert "Fri 5 Mar, 10:00" in (await me.says(BOOK)).only


@pytest.mark.parametrize(
    ("reply", "shown"),
    [
        ("I have booked it. Anything else?", "Anything else?"),
        ("It does not repeat, so I've moved it to 10:00. Enjoy!", "Enjoy!"),
        ("Der Termin am 5. März ist eingetragen.\nViel Spaß!", "Viel Spaß!"),
        ("I haven't booked it, since the practice is closed.", "I haven't booked it, since the practice is closed."),
        ("Ich habe nichts eingetragen.", "Ich habe nichts eingetragen."),
    ],
)
async def test_only_the_sentence_that_claims_is_left_out(model, me, reply, shown):
    model.otherwise = reply
    assert (await me.says(BOOK)).text == f"{shown}\n\n{NOTHING}"


async def test_a_question_stands_and_keeps_the_request_open(model, me):
    model.will("When should it be?", "Booked!", "Booked!")
    assert NOTHING in await me.says("Book the dentist")
    assert NOTHING in await me.says("the usual")


async def test_small_talk_gets_no_such_line(model, me):
    model.will("Fine, thanks.")
    assert (await me.says("How are you?")).text == "Fine, thanks."


async def test_a_deed_goes_back_though_no_request_was_seen(model, me):
    await me.says("/book Friday at 10:00 Dentist")
    model.will("I have cancelled it.", calls(tool("cancel_appointment", appointment_id=1)), "Gone.")
    assert "Cancelled" in await me.says("forget about the dentist, my tooth is fine")


@pytest.mark.parametrize(
    ("words", "reply", "shown"),
    [
        ("forget about the dentist", "Sure! I've removed it.", f"Sure!\n\n{NOT_NOW}"),
        ("der Zahnarzt hat sich erledigt", "Der Termin ist gelöscht.", NOT_NOW),
        ("could you sort out the vet?", "The vet has been booked.", NOT_NOW),
        ("the vet, as always", "The vet is booked.", f"The vet is booked.\n\n{NOT_NOW}"),
        ("thanks!", "Any time! I have set a reminder.", "Any time!"),
        ("thanks!", "Any time! The vet is booked.", "Any time! The vet is booked."),
        ("Did you move the vet?", "Yes, I moved it.", "Yes, I moved it."),
        ("What can you do?", "I will remind you of things.", "I will remind you of things."),
    ],
)
async def test_no_claim_stands_alone_unless_it_answers_a_question_or_thanks(model, me, words, reply, shown):
    model.otherwise = reply
    assert (await me.says(words)).text == shown


async def test_what_a_search_found_is_told_as_it_is(model, me):
    await me.says("/book Friday at 10:00 Dentist")
    model.will(calls(tool("find_items")), "The dentist is booked for Friday.")
    assert (await me.says("my week please")).text == "The dentist is booked for Friday."


async def test_a_stored_row_is_never_called_unsaved(model, me):
    model.will(calls(tool("create_appointment", title="Dentist", date="2027-02-30")), calls(DENTIST), "Done.")
    card = (await me.says(BOOK)).only
    assert "saved" not in card


async def test_a_write_that_stayed_failed_is_named_on_the_card(model, me):
    model.will(calls(DENTIST, tool("create_appointment", title="Gym", date="30 February")), "Both are booked.")
    card = (await me.says(f"{BOOK} and the gym on 30 February")).only
    assert "Not saved: Gym" in card
    assert "Both" not in card


async def test_a_request_that_the_model_forgot_is_named_to_it_and_then_on_the_card(model, me):
    model.will(calls(DENTIST), "Both are booked.")
    card = (await me.says(f"{BOOK} and the gym on Saturday at 7am")).only
    assert "2027-03-06 07:00" in model.results[0]["status"]
    assert "Nothing is saved for Sat 6 Mar, 07:00" in card
    assert "Both" not in card


async def test_a_time_that_became_a_lead_is_not_called_forgotten(model, me):
    model.will(calls(DENTIST, tool("set_reminder", message="Dentist", minutes_before=60)), "Done.")
    assert "saved" not in await me.says(f"{BOOK}, with a reminder on Friday at 9am")


async def test_a_lead_time_that_the_model_forgot_is_set_anyway(world, model, me):
    model.will(calls(DENTIST), "Booked, and I will remind you.")
    await me.says(f"{BOOK} and remind me an hour and a half before")
    assert "Dentist" in await world.at("2027-03-05 08:30")
    assert not await world.at("2027-03-05 10:00")


async def test_a_made_up_tool_result_is_not_shown(model, me):
    model.otherwise = '{"appointment_id": 7, "status": "booked"}'
    assert (await me.says(BOOK)).text == NOTHING


async def test_a_model_that_repeats_its_write_gets_no_further_round(model, me):
    model.otherwise = calls(DENTIST)
    assert "Fri 5 Mar, 10:00" in (await me.says(BOOK)).only
    assert len(model.requests) == 2
