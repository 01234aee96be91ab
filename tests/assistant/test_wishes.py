"""A change that the person's words plainly order is spelt out for the model, which only has to copy it."""

import re

import pytest

from tests.support.model import calls, tool


@pytest.fixture(autouse=True)
async def agenda(me):
    await me.says("/book Thursday at 14:00 Dentist")
    await me.says("/book every Monday at 9:00 Team meeting")
    await me.says("/book Friday at 12:30 Lunch with Priya")
    await me.says("/remind Wednesday at 19:00 Water the plants")


def copies_the_hint(asked):
    context = next(entry["content"] for entry in asked.entries if "\nzone: " in str(entry.get("content")))
    return "\n".join(re.findall(r'\{"name".*\}', context)) or "What do you mean?"


@pytest.mark.parametrize(
    ("words", "result"),
    [
        ("dentist got rescheduled to the 18th at 8:45am", {"appointment_id": 1, "at": "Thu 2027-03-18 08:45"}),
        ("Could you make lunch with Priya half an hour later?", {"appointment_id": 3, "at": "Fri 2027-03-05 13:00"}),
        ("push my Thursday appointment back by an hour", {"appointment_id": 1, "at": "Thu 2027-03-04 15:00"}),
        ("Bring the dentist forward to 1:30pm", {"at": "Thu 2027-03-04 13:30"}),
        ("move the dentist from 2pm to 4pm", {"at": "Thu 2027-03-04 16:00"}),
        ("move the dentist from Thursday to Friday", {"at": "Fri 2027-03-05 14:00"}),
        ("move the plant reminder to thursday, same time", {"reminder_id": 4, "at": "Thu 2027-03-04 19:00"}),
        ("postpone the watering until Sunday at 11am", {"reminder_id": 4, "at": "Sun 2027-03-07 11:00"}),
        ("Priya kann Freitag nicht, wir essen Sonntag um 13:30. Änderst du das?", {"at": "Sun 2027-03-07 13:30"}),
        ("Den Termin am Freitag bitte auf 14 Uhr schieben", {"appointment_id": 3, "at": "Fri 2027-03-05 14:00"}),
        ("Move next Monday's team meeting to 11am", {"appointment_id": 2, "at": "Mon 2027-03-08 11:00"}),
        ("Lunch with Priya is on the 12th now, at 1:15pm. Please move it", {"at": "Fri 2027-03-12 13:15"}),
        ("Move the dentist to the 11th. He is away", {"at": "Thu 2027-03-11 14:00"}),
        ("Am 8. März hab ich frei, Team meeting an dem Tag streichen", {"at": "Mon 2027-03-15 09:00"}),
        ("Skip the team meeting on March 8", {"appointment_id": 2, "at": "Mon 2027-03-15 09:00"}),
        ("I have a cold. Please take Thursday's appointment out.", {"cancelled": 1}),
        ("Streich bitte den Termin am Donnerstag, ich bin krank", {"cancelled": 1}),
        ("Sag bitte Priya am Freitag ab", {"cancelled": 3}),
        ("Lösch den Lunch vom Freitag", {"cancelled": 3}),
        ("Move the dentist to 4pm, I am stuck in Potsdam", {"at": "Thu 2027-03-04 16:00"}),
        ("cancel tomorrow's reminder", {"cancelled": 4}),
        ("Can I get a reminder 45 minutes before my lunch on Friday?", {"minutes_before": [30, 45]}),
    ],
)
async def test_a_model_that_copies_the_hint_does_what_was_ordered(model, me, words, result):
    model.will(copies_the_hint, "Okay.")
    await me.says(words)
    assert result.items() <= model.results[-1].items()


@pytest.mark.parametrize(
    "words",
    [
        "Cancel lunch with Tom",
        "Cancel my yoga class on Thursday",
        "Move the meeting with Carlos to 4pm",
        "Don't cancel the dentist",
        "I might have to cancel the dentist",
        "Should I move the dentist to Friday?",
        "I need to call the dentist tomorrow at 9 to reschedule",
        "Remind me on Wednesday at 8pm to cancel the dentist, and what is on today?",
        "Cancel the dentist reminder",
        "Cancel lunch if it rains in Berlin",
        "Dentist on March 20 at 10",
        "Cancel everything except the dentist",
        "Priya is sick, cancel the cinema",
        "Cancel the call with Priya",
        "Cancel the water delivery",
        "Remove Priya from lunch",
        "Priya aus dem Lunch entfernen",
        "Nimm Priya aus dem Lunch raus",
        "Lösch Priya beim Lunch",
        "Delete the address of the dentist",
        "I forgot to cancel the dentist",
        "Cancel the dentist on March 20",
        "Don't remind me 10 minutes before the dentist",
        "I can't move the dentist to Friday",
        "Move the budget meeting on Monday to 11am",
        "Move the Monday team meeting to 10am",
        "Book a taxi 30 minutes earlier than the dentist",
        "I'll be 10 minutes later for the dentist",
        "Change the dentist to end at 4pm",
        "Move the dentist to some day next month, at 4pm",
        # The move alone would drop another change.
        "Move the dentist to Friday at 10 in Potsdam",
        "Move lunch with Priya to 1pm at the new place",
        "Verschieb den Dentist auf Freitag 10 Uhr in Potsdam",
        "Move the dentist to 4pm and make it 2 hours long",
        "Move the dentist to 4pm and call it checkup",
    ],
)
async def test_words_that_order_no_such_change_get_no_call(model, me, words):
    model.otherwise = "What do you mean?"
    await me.says(words)
    assert copies_the_hint(model.requests[0]) == "What do you mean?"


async def test_that_day_is_the_one_that_they_named_before(ask):
    words = "I need a shirt for Sunday's concert. Remind me that day at 9am to iron it"
    result, _ = await ask(words, "set_reminder", message="Iron the shirt", when="2027-03-07 09:00")
    assert result["at"] == "Sun 2027-03-07 09:00"


async def test_of_two_items_with_that_name_the_day_picks_one(model, me):
    await me.says("/book June 10 at 14:00 Dentist")
    model.will(copies_the_hint, "Which one?", copies_the_hint, "Okay.")
    assert "Nothing is saved" in await me.says("Cancel the dentist")
    await me.says("/list")
    await me.says("Cancel the dentist on June 10")
    assert model.results[-1]["cancelled"] == 5


@pytest.mark.parametrize(
    ("words", "shown"),
    [
        ("Hmm, 3:30 works better, can you change it?", "Sun 7 Mar, 15:30"),
        ("please update it to 3pm", "Sun 7 Mar, 15:00"),
        ("Sie schreibt gerade, dass es 19:30 wird. Pass das bitte an", "Sun 7 Mar, 19:30"),
        ("oh and give me a 20 min warning for that", "20 minutes before"),
        ("never mind, scrap that", "Cancelled"),
    ],
)
async def test_it_is_what_was_just_booked(model, me, words, shown):
    model.will(calls(tool("create_appointment", title="Skating", date="Sunday", time="2pm")), "Okay.")
    await me.says("Add skating on Sunday at 2pm")
    model.will(copies_the_hint, "Okay.")
    assert shown in await me.says(words)


@pytest.mark.parametrize(
    ("words", "name", "given", "instead"),
    [
        (
            "Take Friday's lunch off my calendar and put in a talk on Friday at 1pm",
            "update_appointment",
            {"appointment_id": 3, "date": "Friday", "time": "1pm"},
            "cancel_appointment",
        ),
        ("Cancel the team meeting on March 15", "cancel_appointment", {"appointment_id": 2}, "skip"),
        (
            "Move next Monday's team meeting to 11am",
            "update_appointment",
            {"appointment_id": 2, "time": "11am"},
            "move",
        ),
        ("Move the plants to 8pm", "update_reminder", {"reminder_id": 4, "snooze_until": "8pm"}, "2027-03-03 20:00"),
    ],
)
async def test_another_call_for_that_item_goes_back_with_the_right_one(ask, words, name, given, instead):
    assert instead in (await ask(words, name, **given))[0]["error"]


async def test_a_whole_series_is_cancelled_where_they_say_so(ask):
    words = "Cancel the team meeting for good, from Monday on"
    assert (await ask(words, "cancel_appointment", appointment_id=2))[0]["cancelled"] == 2


async def test_the_same_time_of_a_move_is_the_items_and_not_the_clocks(ask):
    words = "Move the dentist to Friday, same time"
    result, _ = await ask(words, "update_appointment", appointment_id=1, date="Friday", time="same time")
    assert result["at"] == "Fri 2027-03-05 14:00"


@pytest.mark.parametrize(
    ("done", "left"),
    [
        (tool("create_appointment", title="Pizza", date="Sunday", time="noon"), "Dentist is unchanged."),
        (tool("cancel_appointment", appointment_id=1), "Nothing is saved for Sun 7 Mar, 12:00."),
    ],
)
async def test_the_card_names_the_half_that_the_model_left_undone(model, me, done, left):
    model.will(calls(done), "I have cancelled the dentist and booked the pizza.")
    card = (await me.says("Cancel the dentist and put in pizza on Sunday at noon")).only
    assert left in card
    assert "I have" not in card


async def test_an_orthodontist_is_not_the_dentist(ask):
    assert "did not name" in (await ask("Cancel the orthodontist", "cancel_appointment", appointment_id=1))[0]["error"]


async def test_half_an_hour_later_is_not_an_hour_later(ask):
    result, _ = await ask("Make lunch half an hour later", "update_appointment", appointment_id=3, time="13:30")
    assert "2027-03-05 13:00" in result["error"]


async def test_a_lead_that_the_model_only_promises_twice_is_set(world, model, me):
    model.will("I have set it.", "I have set it.", "Okay.")
    assert "20 minutes before" in await me.says("Give me a 20 min warning for the dentist")
    assert "Dentist" in await world.at("2027-03-04 13:40")


async def test_a_lead_that_is_there_already_is_not_called_unsaved(ask):
    words = "Remind me half an hour before the dentist"
    _, replies = await ask(words, "set_reminder", message="Dentist", minutes_before=30, appointment_id=1)
    assert "That is how it is already." in replies
    assert "Nothing" not in replies


async def test_a_model_that_insists_on_another_call_may_know_better(model, me):
    model.will(*[calls(tool("cancel_appointment", appointment_id=2))] * 2, "Okay.")
    await me.says("Cancel the team meeting on Monday")
    assert model.results[-1]["cancelled"] == 2


async def test_a_shift_beside_a_day_keeps_that_day(ask):
    words = "Move the dentist to Friday, an hour later"
    result, _ = await ask(words, "update_appointment", appointment_id=1, date="Friday", time="an hour later")
    assert result["at"] == "Fri 2027-03-05 15:00"


async def test_a_call_that_only_copies_the_item_confirms_no_change(model, me):
    copy = tool("update_appointment", appointment_id=3, date="2027-03-05", time="12:30", participants=["Priya"])
    model.will(calls(copy))
    model.otherwise = "Done. Lunch with Priya moved to Friday at 12:30."
    reply = (await me.says("Priya asked if we can do lunch some other day, please move it")).only
    assert "When should that be?" in reply
    assert "Changed" not in reply
    assert "moved" not in reply


@pytest.mark.parametrize(
    ("name", "given"), [("change_series", {"id": 2, "action": "end"}), ("cancel_appointment", {"appointment_id": 2})]
)
async def test_a_series_that_is_to_get_a_new_hour_is_not_ended(ask, name, given):
    words = "We hold the team meeting at 11:30 every week going forward. Can you change the series?"
    assert "not to cancel" in (await ask(words, name, **given))[0]["error"]


async def test_a_change_of_plans_may_end_a_series(ask):
    result, _ = await ask("Change of plans, stop the 9am team meeting", "change_series", id=2, action="end")
    assert "error" not in result


@pytest.mark.parametrize("order", ["the team meeting in the office is off", "take out just that week's team meeting"])
async def test_a_series_does_not_start_on_the_day_that_was_to_be_dropped(ask, order):
    words = f"I am at the seaside on March 22, so {order}"
    result, _ = await ask(words, "update_appointment", appointment_id=2, date="2027-03-22")
    assert "change_series" in result["error"]


async def test_a_move_takes_no_end_that_they_did_not_name(ask):
    words = "Shift the dentist two hours earlier"
    _, replies = await ask(words, "update_appointment", appointment_id=1, date="2027-03-04", time="12:00 - 14:00")
    assert "Thu 4 Mar, 12:00 ·" in replies


async def test_an_end_that_they_named_apart_is_kept(ask):
    words = "Book dinner on Sunday at 7pm. It ends at 9pm"
    _, replies = await ask(words, "create_appointment", title="Dinner", date="Sunday", time="19:00 - 21:00")
    assert "Sun 7 Mar, 19:00–21:00" in replies


async def test_a_promised_correction_is_not_passed_on(model, me):
    model.otherwise = "You are right. I'll correct the appointment."
    assert "correct the" not in await me.says("Hm, that is not the right day")


async def test_the_next_occurrence_is_not_confirmed_as_the_one_that_was_skipped(model, me):
    model.will(calls(tool("change_series", id=2, action="skip", date="2027-03-15")), "I have cancelled March 8.")
    card = (await me.says("Skip the team meeting on March 15")).only
    assert "Mon 15 Mar" in card
    assert "I have" not in card


async def test_a_favour_is_one_whatever_another_sentence_says(ask):
    words = "The dentist can only see me on Friday at 4:40pm now. Can you fix that?"
    result, _ = await ask(words, "update_appointment", appointment_id=1, date="Friday", time="4:40pm")
    assert result["at"] == "Fri 2027-03-05 16:40"


async def test_the_bots_own_tell_me_asks_for_no_reminder(model, me):
    model.will("Could you tell me when it is?")
    await me.says("I want to add a meeting with the florist")
    florist = tool("create_appointment", title="Florist", date="March 23", time="4pm")
    model.will(calls(florist, tool("set_reminder", message="Florist", minutes_before=120)), "Okay.")
    card = await me.says("March 23 at 4pm")
    assert "30 minutes before" in card
    assert "2 hours before" not in card
