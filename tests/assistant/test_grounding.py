"""What a model passes is held against what the person wrote."""

import pytest

from tests.support.model import calls, tool

BOOK = "Book the vet on Friday at 10am"
VET = {"title": "Vet", "date": "Friday", "time": "10am"}


@pytest.fixture
async def agenda(me):
    await me.says("/book Thursday at 14:00 Dentist")
    await me.says("/book Friday at 12:30 Lunch with Priya")
    await me.says("/remind Sunday at 19:00 Bins")


async def test_an_hour_for_a_day_that_was_named_without_one_goes_back(ask):
    result, replies = await ask("Book the vet on Friday", "create_appointment", **VET)
    assert "a day but no time" in result["error"]
    assert "Nothing is saved" in replies


async def test_an_hour_that_a_lookup_offered_may_be_taken(model, me):
    model.will(calls(tool("find_free_time", first_day="Friday")), calls(tool("create_appointment", **VET)), "Done.")
    card = await me.says("Book the vet on Friday, whenever I am free")
    assert "Fri 5 Mar, 10:00" in card
    assert "did not name" not in card


async def test_the_bot_asks_when_if_the_model_only_invents_and_the_answer_finishes_the_request(model, me):
    model.will(*[calls(tool("create_appointment", **VET))] * 3, "Done.")
    assert "When should that be?" in await me.says("Book the vet")
    assert "Fri 5 Mar, 10:00" in await me.says("Friday at 10am")


async def test_a_yes_stands_for_the_time_that_the_model_suggested(model, me):
    model.will("Would Friday at 10am do?", calls(tool("create_appointment", **VET)), "Done.")
    await me.says("Book the vet")
    card = await me.says("yes")
    assert "Fri 5 Mar, 10:00" in card
    assert "did not name" not in card


SLIPS = [{"date": "2027-03-04"}, {"time": "11:00"}, {"time": None}]


@pytest.mark.parametrize("slip", SLIPS)
async def test_a_slip_in_one_half_of_the_only_moment_is_corrected(ask, slip):
    result, _ = await ask(BOOK, "create_appointment", **VET | slip)
    assert result["at"] == "Fri 2027-03-05 10:00"


@pytest.mark.parametrize("slip", SLIPS)
async def test_among_several_moments_a_slip_goes_back_with_the_right_ones(ask, slip):
    result, _ = await ask(f"{BOOK}, and golf on Sunday at 3pm", "create_appointment", **VET | slip)
    assert "2027-03-05 10:00; 2027-03-07 15:00" in result["error"]


@pytest.mark.parametrize("day", ["Fri 9 March", "2027-03-07"])
async def test_among_several_moments_the_hour_tells_which_day_was_garbled(ask, day):
    result, _ = await ask(f"{BOOK}, and golf on Sunday at 3pm", "create_appointment", **VET | {"date": day})
    assert result["at"] == "Fri 2027-03-05 10:00"


async def test_a_moment_that_has_nothing_of_the_persons_goes_back_with_the_right_one(ask):
    result, _ = await ask(BOOK, "create_appointment", **VET | {"date": "2027-03-04", "time": "11:00"})
    assert "2027-03-05 10:00" in result["error"]


async def test_a_miscopied_day_is_read_from_the_persons_phrase(ask):
    result, _ = await ask(
        "Trag morgen um 9 Uhr Yoga ein", "create_appointment", title="Yoga", date="Monday", time="9am"
    )
    assert result["at"] == "Wed 2027-03-03 09:00"


async def test_but_not_where_the_person_counts_days_back(ask):
    words = "My flight is on Friday at 10am, remind me the day before"
    result, _ = await ask(words, "set_reminder", message="Flight", when="Thursday at ten")
    assert "error" in result


async def test_iso_keeps_the_repeat_and_the_second_reading_of_the_persons_phrase(ask):
    iso = {"date": "2027-03-03", "time": "18:00"}
    result, _ = await ask("Add choir every Wednesday at 6pm", "create_appointment", title="Choir", **iso)
    assert "WEEKLY" in result["repeat"]
    _, card = await ask("Add a run tomorrow at 8", "create_appointment", title="Run", date="2027-03-03", time="08:00")
    assert "20:00 instead" in card.only.buttons


async def test_a_time_worked_out_from_the_agenda_stands_and_is_pointed_out(model, me, agenda):
    taxi = tool("create_appointment", title="Taxi", date="2027-03-04", time="15:10")
    model.will(calls(taxi), calls(tool("find_items", words="dentist")), calls(taxi), "Done.")
    card = await me.says("Book a taxi for after the dentist")
    assert "find_items" in model.results[0]["error"]
    assert "You did not name the time 15:10" in card


async def test_where_the_bot_sees_no_request_the_card_points_out_time_and_place(ask):
    _, card = await ask("Pide cita con el veterinario", "create_appointment", **VET, location="Madrid")
    assert "You did not name the time 10:00" in card
    assert "You did not name the place “Madrid”" in card


async def test_an_invented_place_zone_and_repeat_are_left_out(ask):
    extras = {"location": "Madrid", "timezone": "Asia/Tokyo", "repeat": "every Friday"}
    result, card = await ask(BOOK, "create_appointment", **VET | extras)
    assert result["at"] == "Fri 2027-03-05 10:00"
    assert result.keys().isdisjoint({"location", "repeat"})
    assert "You did not name “Madrid”, so I left it out." in card


@pytest.mark.parametrize(("words", "hint"), [(f"{BOOK}, remind me 2 hours before", "120"), (BOOK, "no reminder")])
async def test_a_lead_time_must_be_the_persons(model, me, words, hint):
    model.will(calls(tool("create_appointment", **VET), tool("set_reminder", message="Vet", minutes_before=2)), "Done.")
    assert "2 minutes" not in await me.says(words)
    assert hint in model.results[1]["error"]


async def test_a_title_copied_from_another_item_goes_back(agenda, ask):
    result, _ = await ask(BOOK, "create_appointment", **VET | {"title": "Dentist"})
    assert "belongs to item 1" in result["error"]


@pytest.mark.parametrize(
    ("words", "is_cancelled"),
    [
        ("Cancel lunch", True),
        ("Cancel #2", True),
        ("Cancel my appointment on Friday at 12:30", True),
        ("Cancel my appointment with the hairdresser", False),
        ("Thanks, that was all", False),
        ("Annule le déjeuner", True),
        ("When is lunch with Priya?", False),
    ],
)
async def test_only_an_item_that_the_person_means_is_changed(me, agenda, ask, words, is_cancelled):
    await ask(words, "cancel_appointment", appointment_id=2)
    assert ("Priya" not in await me.says("/list")) == is_cancelled


async def test_a_bare_hour_names_the_time_of_a_move(agenda, ask):
    assert (
        "error"
        not in (await ask("Move lunch with Priya to 4", "update_appointment", appointment_id=2, time="16:00"))[0]
    )


async def test_it_is_the_item_that_the_chat_is_about(agenda, ask):
    assert (await ask("Cancel it", "cancel_reminder", reminder_id=3))[0]["cancelled"] == 3


async def test_a_booking_that_depends_on_the_weather_waits_for_the_forecast(ask):
    result, _ = await ask(f"{BOOK} unless it rains in Berlin", "create_appointment", **VET)
    assert "get_weather first" in result["error"]


@pytest.mark.parametrize(
    ("condition", "city", "is_booked"),
    [
        ("unless it rains", "Berlin", True),
        ("unless it rains", "Munich", False),
        ("if it rains", "Berlin", False),
        ("if it rains", "Munich", True),
        ("unless it rains", "Atlantis", False),
        ("unless it rains heavily", "Munich", True),
    ],
)
async def test_a_forecast_that_plainly_fails_the_condition_books_nothing(model, me, condition, city, is_booked):
    forecast = tool("get_weather", city=city, when="Friday")
    model.will(calls(forecast), calls(tool("create_appointment", **VET)), "There you go.")
    replies = await me.says(f"{BOOK} {condition} in {city}")
    assert ("Nothing is saved" in replies) != is_booked
    assert ("Vet" in await me.says("/list")) == is_booked


@pytest.mark.parametrize("leads", ["10 and 120 minutes before", "2 hours before and 10 minutes before"])
async def test_several_lead_times_may_be_listed(model, me, leads):
    reminders = [tool("set_reminder", message="Vet", minutes_before=minutes) for minutes in (10, 120)]
    model.will(calls(tool("create_appointment", **VET), *reminders), "Done.")
    await me.says(f"{BOOK} and remind me {leads}")
    assert sorted(model.results[-1]["minutes_before"]) == [10, 120]


@pytest.mark.parametrize(("more", "is_set"), [("", False), (", and don't let me forget the leash", True)])
async def test_a_reminder_beside_a_booking_must_be_asked_for(model, me, more, is_set):
    leash = tool("set_reminder", message="Leash", when="Friday at 10am")
    model.will(calls(tool("create_appointment", **VET), leash), "Done.")
    assert ("Leash" in await me.says(BOOK + more)) == is_set


async def test_a_move_renames_nothing(agenda, ask):
    result, _ = await ask("Move the dentist to 4pm", "update_appointment", appointment_id=1, time="4pm", title="Physio")
    assert (result["title"], result["at"]) == ("Dentist", "Thu 2027-03-04 16:00")


async def test_a_duration_may_come_back_as_the_minute_it_ends_in(world, ask):
    await world.after(seconds=20)
    result, _ = await ask("Book a call in 2 hours", "create_appointment", title="Call", date="2027-03-02", time="10:00")
    assert result["at"] == "Tue 2027-03-02 10:00"


async def test_half_of_a_phrase_is_not_the_persons_day(ask):
    words = "Book the vet the day after tomorrow at 10am"
    result, _ = await ask(words, "create_appointment", **VET | {"date": "tomorrow"})
    assert result["at"] == "Thu 2027-03-04 10:00"


async def test_an_hour_belongs_to_the_day_that_is_named_elsewhere_in_the_message(ask):
    words = "On Friday the car is free, so book the vet at 10am"
    result, _ = await ask(words, "create_appointment", **VET | {"date": "2027-03-02"})
    assert "2027-03-05" in result["error"]


@pytest.mark.parametrize("words", ["Move the dentist to Friday at 10am", "Verschieb Dentist auf Freitag 10 Uhr"])
async def test_a_move_books_no_second_appointment(agenda, ask, words):
    result, _ = await ask(words, "create_appointment", **VET | {"title": "Dentist"})
    assert '"update_appointment", "arguments": {"appointment_id": 1' in result["error"]


@pytest.mark.parametrize(
    ("words", "title"),
    [("Move house on Friday at 10am", "Move house"), ("Cancel lunch and book the dentist Friday at 10am", "Dentist")],
)
async def test_but_the_verb_may_be_part_of_something_new(agenda, ask, words, title):
    result, _ = await ask(words, "create_appointment", **VET | {"title": title})
    assert result["at"] == "Fri 2027-03-05 10:00"


async def test_moving_an_appointments_reminder_may_set_one_of_its_own(agenda, ask):
    words = "Move the dentist reminder to tomorrow at 9am"
    result, _ = await ask(words, "set_reminder", message="Dentist", when="tomorrow at 9am")
    assert result["at"] == "Wed 2027-03-03 09:00"


@pytest.mark.parametrize(
    ("words", "is_cancelled"),
    [("Can you reschedule lunch with Priya?", False), ("Move the dentist to 4pm, lunch won't happen", True)],
)
async def test_a_move_cancels_nothing(me, agenda, ask, words, is_cancelled):
    await ask(words, "cancel_appointment", appointment_id=2)
    assert ("Priya" not in await me.says("/list")) == is_cancelled


async def test_the_wrong_item_goes_back_with_the_one_that_was_named(agenda, ask):
    result, _ = await ask("Cancel the dentist", "cancel_appointment", appointment_id=2)
    assert "They named appointment 1." in result["error"]


async def test_a_lookup_that_the_words_did_not_call_for_offers_no_time(model, me, agenda):
    move = tool("update_appointment", appointment_id=1, date="Friday", time="12:30")
    model.will(calls(tool("find_items")), calls(move), "Okay.")
    assert "When should that be?" in await me.says("Move the dentist")


async def test_a_garbled_day_is_read_from_the_persons_phrase(ask):
    words = "Add choir on the first Friday of every month at 8pm"
    result, _ = await ask(words, "create_appointment", title="Choir", date="1st Fri monthwise", time="20:00")
    assert (result["at"], "MONTHLY" in result["repeat"]) == ("Fri 2027-03-05 20:00", True)


async def test_the_tool_for_a_series_moves_a_single_appointment_too(agenda, ask):
    result, _ = await ask("Move the dentist to Friday", "change_series", id=1, action="move", to="Friday")
    assert result["at"] == "Fri 2027-03-05 14:00"


async def test_one_of_a_series_is_not_moved_to_a_day_that_nobody_named(me, ask):
    await me.says("/book every Monday at 9:00 Team meeting")
    _, replies = await ask("Move the team meeting", "change_series", id=1, action="move", to="Friday")
    assert "When should that be?" in replies


async def test_a_german_am_opens_no_english_question(model, ich):
    model.otherwise = "Eingetragen!"
    assert "nichts gespeichert" in await ich.says("Am Sonntag ist Brunch, notier das bitte")


async def test_a_remark_changes_nothing(agenda, ask):
    remark = "I have known Priya for years"
    assert "did not name" in (await ask(remark, "cancel_appointment", appointment_id=1))[0]["error"]
    assert "no day and no time" in (await ask(remark, "create_appointment", **VET))[0]["error"]
    assert "no setting" in (await ask(remark, "change_setting", name="timezone", value="Asia/Tokyo"))[0]["error"]


@pytest.mark.parametrize(
    ("words", "to", "at"),
    [
        ("Move the dentist an hour later", {"time": "15:00"}, "Thu 2027-03-04 15:00"),
        ("Verschieb Dentist um zwei Tage", {"date": "2027-03-06"}, "Sat 2027-03-06 14:00"),
        ("Move the dentist an hour later", {"time": "an hour later"}, "Thu 2027-03-04 15:00"),
        ("Move the dentist an hour later", {"time": "17:00"}, None),
    ],
)
async def test_a_move_by_a_length_needs_no_lookup(agenda, ask, words, to, at):
    assert (await ask(words, "update_appointment", appointment_id=1, **to))[0].get("at") == at
