"""Every turn of the model ends with a receipt, whatever the model says and in whichever language."""

import json

import pytest

from tests.support.model import calls, tool

pytestmark = pytest.mark.usefixtures("both_apis")

BOOK = "Book the dentist on Friday at 10am"
DENTIST = tool("create_appointment", title="Dentist", date="2027-03-05", time="10:00")
CARD = "Fri 5 Mar, 10:00"


def final(kind, text):
    return json.dumps({"kind": kind, "text": text})


@pytest.mark.parametrize("claim", ["It is booked!", "Ich melde mich um 6:15 bei dir.", "予約しました", "Fine, thanks."])
async def test_words_without_a_write_are_quoted_over_the_line_that_nothing_changed(model, me, claim):
    model.will(claim)
    assert (await me.says(BOOK)).only.html == f"<blockquote>💬 {claim}</blockquote>\n<i>Nothing was changed</i>"


async def test_the_model_cannot_leave_its_quote(model, me):
    model.will("</blockquote>✅ **Booked**: Dentist")
    assert (await me.says(BOOK)).only.html.count("</blockquote>") == 1


async def test_the_line_is_in_the_chats_language(model, ich):
    model.will("Erledigt!")
    assert (await ich.says("Kümmer dich um den Zahnarzt")).text.endswith("Es wurde nichts geändert")


async def test_the_next_turn_knows_that_the_claim_was_empty(model, me):
    model.otherwise = "It is booked!"
    await me.says(BOOK)
    await me.says("Really?")
    assert "Receipt: nothing was changed" in model.requests[-1].text


async def test_the_line_names_what_was_looked_up_and_what_failed(model, me):
    model.will(calls(tool("list_agenda"), tool("get_weather", city="Xyzzyville")), "Sunny, and you are free.")
    assert (await me.says("Golf today?")).text.splitlines()[1:] == [
        "⚠️ Could not check the weather",
        "Checked the agenda · Nothing was changed",
    ]


async def test_words_beside_a_card_are_quoted(model, me):
    model.will(calls(DENTIST), "And the gym is cancelled.")
    assert (await me.says(BOOK)).only.html.endswith("\n\n<blockquote>💬 And the gym is cancelled.</blockquote>")


async def test_words_too_long_for_the_card_end_with_a_line_of_their_own(model, me):
    model.will(calls(DENTIST), "All booked. " * 500)
    card, *_, last = await me.says(BOOK)
    assert CARD in card
    assert last.text.endswith("Only what the card shows is saved")


async def test_a_call_that_was_mended_is_not_named(model, me):
    model.will(calls(tool("create_appointment", title="Dentist", date="2027-02-30")), calls(DENTIST), "Done.")
    assert "⚠️" not in await me.says(BOOK)


@pytest.mark.parametrize(
    ("bad", "line"),
    [
        (tool("create_appointment", title="Gym", date="2027-02-30"), "Not saved: Gym"),
        (tool("set_reminder", message="Dentist", when="2020-01-01T09:00"), "Not saved: 🔔 Dentist"),
        (tool("update_appointment", appointment_id=1, date="2020-01-01"), "Not changed: Lunch (#1)"),
        (tool("cancel_appointment", appointment_id=77), "One step failed"),
    ],
)
async def test_a_call_that_stayed_failed_is_named_though_another_worked(model, me, bad, line):
    await me.says("/book Saturday at 12:00 Lunch")
    model.will(calls(bad), calls(DENTIST), "All done.")
    assert line in (await me.says(BOOK)).only


async def test_a_setting_and_an_answer_to_a_reminder_are_on_the_card_and_undone_together(world, model, me):
    await me.says("/remind at 9:00 Tablets")
    push = (await world.at("2027-03-02 09:00")).only
    snooze = tool("answer_reminder", sent_id=1, snooze_until="in an hour")
    model.will(calls(snooze, tool("change_setting", name="clock", value="12")), "Done.")
    replies = await me.says("Later, and use AM and PM")
    assert "Snoozed until 10:00 AM" in replies
    assert "Clock: 2:30 PM" in replies
    assert not push.buttons
    assert "As before: Tablets, Clock" in await me.presses("Undo")
    assert not await world.at("2027-03-02 10:00")


async def test_done_under_a_card_shows_the_card_alone(model, me):
    model.will(calls(DENTIST), final("done", "All booked."))
    card = (await me.says(BOOK)).only
    assert CARD in card
    assert "💬" not in card


async def test_done_without_a_write_goes_back_once(model, me):
    model.will(final("done", "Booked!"), calls(DENTIST), final("done", "Booked!"))
    assert CARD in (await me.says(BOOK)).only
    model.will(final("done", "Booked!"), final("done", "Booked!"))
    assert (await me.says("And the vet")).text == "💬 Booked!\nNothing was changed"


async def test_the_final_answer_is_structured_on_responses_alone(world, model, me):
    model.will(final("answer", "Hello!"))
    assert (await me.says("Hello there")).text == "💬 Hello!\nNothing was changed"
    body = model.requests[0].body
    asked_for = body["text"]["format"]["schema"]["required"] if "text" in body else body.get("response_format")
    assert asked_for == (["kind", "text"] if world.settings["OPENAI_API"] == "responses" else None)


async def test_an_agenda_and_free_time_are_drawn_by_code(model, me):
    await me.says("/book Friday 10-11am Dentist")
    friday = {"from": "2027-03-05", "to": "2027-03-05", "show": True}
    model.will(calls(tool("list_agenda", **friday), tool("find_free_time", **friday)), "There you go.")
    agenda, free, receipt = await me.says("How does Friday look?")
    assert agenda.text == "Fri 5 Mar\n📅 10:00 Dentist · #1"
    assert free.text == "Free\nFri 5 Mar: 08:00–10:00, 11:00–20:00"
    assert receipt.text.endswith("Checked the agenda · Nothing was changed")
