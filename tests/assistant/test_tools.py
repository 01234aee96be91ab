"""Each tool, from the model's call to what the person gets."""

import pytest

from tests.support.model import calls, tool


@pytest.fixture
async def agenda(me):
    await me.says("/book Thursday at 14:00 Dentist")
    await me.says("/book every Monday at 9:00 Team meeting")
    await me.says("/remind tomorrow at 19:00 Water the plants")


async def test_an_appointment_takes_the_persons_own_words(ask):
    _, card = await ask(
        "Trag übermorgen um halb drei für 90 Minuten Kaffee mit Ana im Café Rot ein",
        "create_appointment",
        title="Kaffee",
        date="übermorgen",
        time="halb drei",
        location="Café Rot",
        duration_minutes=90,
        participants=["Ana"],
    )
    assert all(part in card for part in ("Thu 4 Mar, 14:30", "16:00", "Café Rot", "Ana"))
    assert "did not name" not in card


async def test_an_appointment_in_another_zone_keeps_it(ask):
    words = "Book a call on Friday at 9am New York time"
    result, _ = await ask(words, "create_appointment", title="Call", date="Friday", time="9am", timezone="New York")
    assert result["at"] == "Fri 2027-03-05 15:00"


@pytest.mark.parametrize("repeat", ["every weekday", "FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR"])
async def test_a_repeat_is_words_or_a_rule(world, ask, repeat):
    await world.at("2027-03-05 08:00")
    await ask(
        "Standup is every weekday at 9:30",
        "create_appointment",
        title="Standup",
        date="today",
        time="9:30",
        repeat=repeat,
    )
    assert "Standup" in await world.at("2027-03-05 09:00")
    assert not await world.at("2027-03-08 08:59")
    assert "Standup" in await world.at("2027-03-08 09:00")


async def test_a_word_in_place_of_null_is_null(ask):
    nothing = {"time": "null", "location": "N/A", "repeat": "", "timezone": "none", "duration_minutes": 0}
    result, _ = await ask("Add the fair on Saturday", "create_appointment", title="Fair", date="Saturday", **nothing)
    assert result["at"] == "Sat 2027-03-06"
    assert result.keys().isdisjoint({"location", "repeat", "until"})


async def test_in_three_minutes_is_added_by_code_to_the_moment_of_writing(world, model, me):
    me.write("The eggs need a nudge in 3 minutes")
    model.will(calls(tool("set_reminder", message="Eggs", when="in 3 minutes")), "Done.")
    await world.at("2027-03-02 08:02")
    assert "Eggs" in await world.at("2027-03-02 08:03")


async def test_a_time_in_the_past_is_not_stored(world, ask):
    await world.at("2027-03-02 12:00")
    result, replies = await ask("Book yoga today at 9am", "create_appointment", title="Yoga", date="today", time="9am")
    assert "past" in result["error"]
    assert "Nothing is saved" in replies


async def test_a_moved_appointment_keeps_its_time_of_day_and_takes_its_reminder_along(world, agenda, ask):
    await ask("Move the dentist to Friday", "update_appointment", appointment_id=1, date="Friday")
    assert "Dentist" not in await world.at("2027-03-05 13:29")
    assert "Dentist" in await world.at("2027-03-05 13:30")


async def test_a_new_time_keeps_the_day(agenda, ask):
    result, _ = await ask("Move the dentist to 4", "update_appointment", appointment_id=1, time="4")
    assert result["at"] == "Thu 2027-03-04 16:00"


async def test_an_appointment_gets_a_place_and_a_length(agenda, ask):
    words = "The dentist is in Bonn and takes 2 hours"
    result, _ = await ask(words, "update_appointment", appointment_id=1, location="Bonn", duration_minutes=120)
    assert (result["location"], result["until"]) == ("Bonn", "Thu 2027-03-04 16:00")


async def test_an_update_that_changes_nothing_is_an_error(agenda, ask):
    result, _ = await ask("Change the dentist", "update_appointment", appointment_id=1)
    assert "changes nothing" in result["error"]


async def test_a_cancelled_appointment_stays_silent(world, agenda, ask):
    await ask("Cancel the dentist", "cancel_appointment", appointment_id=1)
    assert "Dentist" not in await world.at("2027-03-04 13:30")


async def test_cancelling_more_than_three_waits_for_a_tap(model, me, agenda):
    await me.says("/book Friday at 12:00 Lunch")
    model.will(calls(*(tool("cancel_appointment", appointment_id=n) for n in (1, 2, 3, 4))), "Please confirm.")
    assert "Really cancel these 4?" in await me.says("Cancel everything")
    assert "Dentist" in await me.says("/list")
    await me.presses("Yes, cancel")
    assert "Dentist" not in await me.says("/list")


async def test_no_id_reaches_another_chats_item(world, model, me, agenda):
    model.will(calls(tool("cancel_appointment", appointment_id=1)), "Sorry.")
    await world.friend.says("Cancel the dentist")
    assert "no item 1" in model.results[0]["error"]
    assert "Dentist" in await me.says("/list")


async def test_a_reminder_is_moved_and_reworded(world, agenda, ask):
    await ask(
        "Make the plants reminder 8pm, for the roses", "update_reminder", reminder_id=3, when="8pm", message="Roses"
    )
    assert not await world.at("2027-03-03 19:59")
    assert "Roses" in await world.at("2027-03-03 20:00")


async def test_a_reminder_insists_when_asked_to(world, agenda, ask):
    await ask("Change the plants reminder so that it insists", "update_reminder", reminder_id=3, insist_minutes=5)
    await world.at("2027-03-03 19:00")
    assert "Water the plants" in await world.after(minutes=5)


async def test_an_appointment_stays_when_its_reminder_is_cancelled(world, me, agenda, ask):
    await ask("No reminder for the dentist, please", "cancel_reminder", reminder_id=1)
    assert "Dentist" not in await world.at("2027-03-04 13:30")
    assert "Dentist" in await me.says("/list")


@pytest.mark.parametrize(
    ("words", "change", "next_at"),
    [
        ("Skip the next team meeting", {"action": "skip"}, "Mon 2027-03-15 09:00"),
        ("Move the next team meeting to 11am", {"action": "move", "to": "11am"}, "Mon 2027-03-08 11:00"),
        ("Pause the team meeting until 20 March", {"action": "pause", "date": "20 March"}, "Mon 2027-03-22 09:00"),
    ],
)
async def test_one_part_of_a_series_changes(agenda, ask, words, change, next_at):
    result, _ = await ask(words, "change_series", id=2, **change)
    assert result["at"] == next_at


async def test_a_series_is_resumed_and_ended(world, agenda, ask):
    await ask("Pause the team meeting until April 1", "change_series", id=2, action="pause", date="April 1")
    await ask("Resume the team meeting", "change_series", id=2, action="resume")
    await ask("End the team meeting on March 9", "change_series", id=2, action="end", date="March 9")
    assert "Team meeting" in await world.at("2027-03-08 08:30")
    assert not await world.at("2027-03-15 08:30")


async def test_a_sent_reminder_is_snoozed_and_then_done(world, agenda, ask):
    early, _ = await ask("I have watered the plants", "answer_reminder", id=3)
    assert "not been sent" in early["error"]

    await world.at("2027-03-03 19:00")
    _, replies = await ask("Not now, snooze it for an hour", "answer_reminder", id=3, snooze_until="in an hour")
    assert "Nothing is saved" not in replies
    assert "Water the plants" in await world.at("2027-03-03 20:00")
    await ask("I have watered them", "answer_reminder", id=3)
    found, _ = await ask("Did I water the plants?", "find_items", words="plants")
    assert found["sent"][0]["state"] == "done Wed 2027-03-03 20:00 by Person11"


async def test_a_setting_is_changed(me, agenda, ask):
    bad, _ = await ask("Change to the 13-hour clock", "change_setting", name="clock", value="13")
    assert "no value" in bad["error"]
    _, replies = await ask("Change to the 12-hour clock", "change_setting", name="clock", value="12")
    assert "Nothing is saved" not in replies
    assert "2:00" in await me.says("/list")


async def test_a_choice_is_offered_as_buttons_and_the_tap_goes_on_with_the_request(model, me, agenda):
    model.will(calls(tool("offer_choice", ids=[1, 2])), "Which one?")
    assert len((await me.says("Move my appointment to 4pm")).only.buttons) == 2
    model.will(calls(tool("update_appointment", appointment_id=1, time="4pm")), "Moved.")
    replies = await me.presses("Dentist")
    assert "Thu 4 Mar, 16:00" in replies
    assert "did not name" not in replies


@pytest.mark.parametrize(
    ("search", "titles"),
    [
        ({}, ["Water the plants", "Dentist", "Team meeting"]),
        ({"first_day": "Thursday"}, ["Dentist"]),
        ({"first_day": "2027-03-08", "last_day": "2027-03-15"}, ["Team meeting"] * 2),
        ({"words": "dentists"}, ["Dentist"]),
        ({"words": "yoga"}, []),
    ],
)
async def test_the_agenda_is_looked_up(agenda, ask, search, titles):
    result, _ = await ask("What is on?", "find_items", **search)
    assert [item["title"] for item in result["items"]] == titles


async def test_free_time_leaves_out_appointments(agenda, ask):
    result, _ = await ask("When am I free on Thursday?", "find_free_time", first_day="Thursday")
    assert [(span["from"], span["until"]) for span in result["free"]] == [("08:00", "14:00"), ("14:30", "20:00")]


@pytest.mark.parametrize("last_day", ["2027-03-01", "2028-03-01"])
async def test_free_time_needs_a_sensible_span(ask, last_day):
    result, _ = await ask("When am I free?", "find_free_time", first_day="today", last_day=last_day)
    assert "error" in result
