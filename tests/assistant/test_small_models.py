"""Where a small model loses its way, the person's words lead it back."""

import pytest

from tests.support.model import calls, tool

VET = {"title": "Vet", "date": "Friday", "time": "10am"}


@pytest.mark.parametrize(
    ("words", "hint"),
    [
        ("Book the vet on Friday at 10am", "call create_appointment"),
        ("Vet on Friday at 10am, remind me an hour before", "the bot adds the reminder"),
        ("Remind me an hour before the vet on Friday at 10am", "set_reminder with minutes_before 60"),
        ("Book the vet", "ask when"),
        ("If it is dry in Berlin, book golf on Friday at 10am", "get_weather first"),
        ("Push the vet to Friday at 10am", None),
        ("Dentist on Friday at 10am", None),
        ("What is on on Friday at 10am?", None),
    ],
)
async def test_it_is_told_the_likely_first_step(model, me, words, hint):
    await me.says("/book Thursday at 14:00 Dentist")
    model.will("Which one?")
    await me.says(words)
    given = model.requests[0].text.partition("hint for it")[2]
    assert hint in given if hint else not given


@pytest.mark.parametrize(
    ("words", "given", "at"),
    [
        ("Heute Abend um acht Kino", {"date": "Heute", "time": "Abend"}, "Tue 2027-03-02 20:00"),
        ("Vet on April 9 at quarter past eight", {"date": "April 9", "time": "14:00"}, "Fri 2027-04-09 08:15"),
        ("Vet on Sunday at 10:45", {"date": "2027-03-06", "time": "10:45"}, "Sun 2027-03-07 10:45"),
        ("Buche werktags um 9:15 das Standup", {"date": "monday", "time": "9:15"}, "Tue 2027-03-02 09:15"),
        ("Book yoga on Sunday at 10:45, and book the vet", {"date": "2027-03-06", "time": "14:00"}, None),
    ],
)
async def test_half_of_the_only_time_phrase_stands_for_all_of_it(ask, words, given, at):
    assert (await ask(words, "create_appointment", title="Vet", **given))[0].get("at") == at


async def test_a_time_worked_out_for_a_reminder_is_not_taken_for_the_appointment_s(ask):
    words = "The vet is on Friday at 10am, remind me an hour before"
    result, _ = await ask(words, "set_reminder", message="Vet", when="2027-03-05 09:00")
    assert result.get("at") != "Fri 2027-03-05 10:00"


async def test_a_lead_time_frees_no_other_time_after_a_lookup(model, me):
    await me.says("/book Friday at 14:00 Dentist")
    model.will(calls(tool("find_items")), calls(tool("create_appointment", **VET | {"time": "14:00"})), "Okay.")
    assert "Fri 5 Mar, 17:00" in await me.says("Vet on Friday at 5pm, remind me 20 minutes before")


@pytest.mark.parametrize(
    ("words", "message", "instead"),
    [
        ("Trag Freitag um 10 Uhr Lunch ein", "Lunch", "create_appointment"),
        ("The dentist is now on Friday at 10", "Dentist", "update_appointment"),
    ],
)
async def test_a_reminder_stands_in_for_no_appointment(me, ask, words, message, instead):
    await me.says("/book Thursday at 14:00 Dentist")
    assert instead in (await ask(words, "set_reminder", message=message, when="2027-03-05 10:00"))[0]["error"]


async def test_an_order_for_something_new_changes_nothing_that_a_search_found(model, me):
    await me.says("/remind Sunday at 19:00 Bins")
    await me.says("/remind Monday at 19:00 Plants")
    model.will(calls(tool("find_items")), calls(tool("update_reminder", reminder_id=1, when="Friday at 10am")))
    model.will("Which one?")
    await me.says("Book the vet on Friday at 10am")
    assert "did not name" in model.results[-1]["error"]


async def test_the_bot_asks_when_and_the_next_turn_starts_clean(model, me):
    model.will(calls(tool("create_appointment", title="Vet", date="whenever-ish")), "Sorry.")
    assert "When should that be?" in await me.says("Book the vet")
    model.will(calls(tool("create_appointment", title="Vet", date="2027-03-03", time="12:00")), "Okay.")
    assert "Fri 5 Mar, 10:00" in await me.says("Friday at 10am")
    assert "whenever-ish" not in model.requests[-1].text
    assert "go on with the request: Book the vet" in model.requests[-1].text


async def test_a_day_that_nobody_can_read_goes_back_with_the_format(ask):
    result, _ = await ask("Reserva el dentista el viernes", "create_appointment", title="Dentista", date="el viernes")
    assert "YYYY-MM-DD" in result["error"]


async def test_the_words_of_a_clock_time_do_not_lean_on_the_agenda(ask):
    words = "Am 9. April um Viertel nach acht zum TÜV"
    result, _ = await ask(words, "create_appointment", title="TÜV", date="2027-04-09", time="16:30")
    assert result["at"] == "Fri 2027-04-09 08:15"


async def test_a_write_that_was_held_back_is_not_confirmed_though_no_request_was_seen(model, me):
    await me.says("/book Friday at 19:30 Theater")
    model.will(calls(tool("set_reminder", message="Theater", minutes_before=360)))
    model.will("I have stored it.", "I have stored it.")
    reply = await me.says("danke, aber es geht schon um 19 Uhr los")
    assert reply.text == "Nothing is saved or changed yet."


async def test_an_error_that_it_only_retells_is_put_to_it_once_more(model, me):
    early = tool("set_reminder", message="Vet", minutes_before=20, when="Friday at 10am")
    model.will(calls(early), "Sorry, that needs an appointment.", calls(tool("create_appointment", **VET)), "Okay.")
    assert "20 minutes before" in await me.says("Remind me 20 minutes before the vet on Friday at 10am")
    assert "changed yet. Call create_appointment first" in model.requests[2].text


async def test_the_title_is_no_place(ask):
    result, _ = await ask("Vet on Friday at 10am", "create_appointment", **VET, location="Vet")
    assert result["title"] == "Vet"
    assert "location" not in result


async def test_a_word_of_the_title_names_no_longer_place(ask):
    result, card = await ask("Vet on Friday at 10am", "create_appointment", **VET, location="Local Vet Clinic")
    assert "location" not in result
    assert "You did not name “Local Vet Clinic”" in card


async def test_what_was_left_out_is_said_once_and_not_confirmed(model, me):
    golf = tool("create_appointment", title="Golf", date="Sunday", time="3pm", location="Bonn")
    model.will(calls(tool("create_appointment", **VET, location="Bonn"), golf), "Both are booked in Bonn.")
    assert (await me.says("Book the vet on Friday at 10am and golf on Sunday at 3pm")).text.count("Bonn") == 1


async def test_the_reminder_of_a_new_event_books_the_event(world, ask):
    words = "Job interview tomorrow at 11 in Potsdam, give me a heads-up 90 minutes before"
    result, _ = await ask(words, "set_reminder", message="Job interview reminder", minutes_before=9, appointment_id=1)
    assert (result["title"], result["at"], result["location"]) == ("Job interview", "Wed 2027-03-03 11:00", "Potsdam")
    assert "Job interview" in await world.at("2027-03-03 09:30")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("Remind me tomorrow at 9, an hour before the interview", "Interview"),
        ("Vet on Friday at 10am, remind me an hour before to bring the leash", "Bring the leash"),
    ],
)
async def test_but_not_with_the_time_or_the_text_of_the_reminder(ask, words, message):
    assert "error" in (await ask(words, "set_reminder", message=message, minutes_before=60))[0]


async def test_minutes_from_now_are_no_lead(ask):
    words = "Ping me in 40 minutes about the laundry, and what is on today?"
    result, _ = await ask(words, "set_reminder", message="Laundry", minutes_before=40)
    assert result["at"] == "Tue 2027-03-02 08:40"


@pytest.mark.parametrize("time", ["9am", "8am London time"])
async def test_an_appointment_stands_in_for_no_reminder(world, model, me, time):
    def copies(asked):
        return asked.results[-1]["error"].partition("Call ")[2]

    model.will(calls(tool("create_appointment", title="Bottles", date="Saturday", time=time)), copies, "Okay.")
    await me.says(f"The bins are out. Remind me on Saturday at {time} about the bottles")
    assert "⏰ Bottles" in await world.at("2027-03-06 09:00")


async def test_a_broken_rule_gives_way_to_the_persons_words(ask):
    given = VET | {"repeat": "FREQ=WEEKLY;BYDAY=FRI"}
    result, _ = await ask("Book the vet on Fridays at 10am", "create_appointment", **given)
    assert result["repeat"] == "FREQ=WEEKLY;BYDAY=FR"


async def test_a_move_takes_no_day_from_the_other_request(me, ask):
    await me.says("/book Friday at 12:30 Lunch")
    words = "Lunch is at noon instead. And remind me tonight at 9 to charge the phone"
    result, _ = await ask(words, "update_appointment", appointment_id=1, date="2027-03-02", time="12:00")
    assert result["at"] == "Fri 2027-03-05 12:00"


async def test_a_number_beside_a_part_of_the_day_is_its_hour(ask):
    result, _ = await ask("Book the vet on Friday morning, say 10", "create_appointment", **VET)
    assert result["at"] == "Fri 2027-03-05 10:00"


@pytest.mark.parametrize(
    ("words", "is_booked"),
    [("I really could do with a coffee this afternoon", False), ("Put a coffee in my diary this afternoon", True)],
)
async def test_a_remark_about_a_part_of_the_day_books_nothing(ask, words, is_booked):
    result, _ = await ask(words, "create_appointment", title="Coffee", date="today", time="15:00")
    assert ("at" in result) == is_booked


def copies_the_nudge(asked):
    return asked.entries[-1]["content"].partition("call ")[2]


@pytest.mark.parametrize(
    ("repeat", "words", "shown"),
    [
        (None, "I checked, it starts at 9am", "Fri 5 Mar, 09:00"),
        (None, "I misread the letter, it is two days earlier", "Wed 3 Mar, 10:00"),
        (None, "Remind me 2 hours before", "2 hours before"),
        ("every Friday", "The vet is off on March 12", "12 Mar"),
    ],
)
async def test_a_change_that_it_only_talks_of_is_spelt_out_for_it(model, me, repeat, words, shown):
    model.will(calls(tool("create_appointment", **VET, repeat=repeat)), "Okay.")
    await me.says(f"Book the vet {repeat or 'on Friday'} at 10am")
    model.will("I have changed it.", copies_the_nudge, "Okay.")
    card = (await me.says(words)).only
    assert shown in card
    assert "Nothing" not in card


async def test_a_whole_day_that_is_shifted_stays_whole(model, me):
    await me.says("/book March 12 Fair")
    model.will("I have changed it.", copies_the_nudge, "Okay.")
    assert "Sun 14 Mar, all day" in await me.says("The fair is two days later")


async def test_a_move_without_a_time_gets_a_question(model, me):
    await me.says("/book Friday at 10:00 Vet")
    model.will("I see.", "I see.")
    assert "When should that be?" in await me.says("Move the vet")


@pytest.mark.parametrize(("city", "is_booked"), [("Berlin", True), ("Munich", False)])
async def test_the_bot_fetches_the_forecast_that_the_model_skipped(model, me, city, is_booked):
    def decides(asked):
        forecast = asked.entries[-1]["content"]
        assert "Fri 2027-03-05 10:00" in forecast
        return calls(tool("create_appointment", **VET)) if "condition holds" in forecast else "It will rain."

    model.will(calls(tool("create_appointment", **VET)), decides, *["Okay."] * is_booked)
    replies = await me.says(f"Book the vet on Friday at 10am unless it rains in {city}")
    assert ("Booked: Vet" in replies) == is_booked


@pytest.mark.parametrize(("city", "is_booked"), [("Berlin", True), ("Munich", False)])
async def test_a_write_that_waited_runs_once_the_model_calls_it_done_and_the_weather_fits(model, me, city, is_booked):
    both = calls(tool("get_weather", city=city, when="Friday"), tool("create_appointment", **VET))
    model.will(both, "I have booked it.", "I have booked it.")
    await me.says(f"Book the vet on Friday at 10am unless it rains in {city}")
    assert ("Vet" in await me.says("/list")) == is_booked


async def test_what_the_bot_told_the_model_does_not_reach_the_person(model, me):
    def parrots(asked):
        return f"{asked.results[-1]['status']} The person may call set_reminder. Enjoy!"

    model.will(calls(tool("create_appointment", **VET)), parrots)
    assert (await me.says("Book the vet on Friday at 10am")).text.endswith("\n\nEnjoy!")


@pytest.mark.parametrize("when", ["tonight at 8", None])
async def test_a_reminder_with_a_time_of_its_own_takes_no_invented_lead(world, model, me, when):
    dishes = tool("set_reminder", message="Dishes", minutes_before=120, when=when)
    model.will(calls(tool("create_appointment", **VET), dishes), "Okay.")
    assert "2 hours before" not in await me.says("Vet on Friday at 10am. Also remind me at 8 tonight to do the dishes")
    assert "⏰ Dishes" in await world.at("2027-03-02 20:00")


async def test_a_forgotten_reminder_with_no_day_is_named_on_the_card(model, me):
    model.will(calls(tool("create_appointment", **VET)), "The vet is booked, and I will remind you.")
    card = await me.says("Remind me in 40 minutes about the laundry, and book the vet on Friday at 10am")
    assert "call set_reminder" in model.results[0]["status"]
    assert "Nothing is saved for Tue 2 Mar, 08:40" in card
    assert "will remind" not in card


async def test_the_hour_that_the_bot_asked_for_goes_with_the_day_that_was_named(model, me):
    model.will("At what time?", "Do you mean 7 in the evening?")
    model.will(calls(tool("create_appointment", title="Call", date="today", time="19:00")), "Okay.")
    await me.says("Put in a call with Grandpa on the 10th")
    assert "Wed 10 Mar, 19:00" in await me.says("7 in the evening")


async def test_a_garbled_hour_for_a_day_without_one_gets_a_question(model, me):
    model.otherwise = calls(tool("create_appointment", title="Maler", date="11. März", time="ein"))
    assert "When should that be?" in await me.says("Am 11. März kommt der Maler, trag das bitte ein")


async def test_a_write_that_it_repeats_beside_every_lookup_runs_the_second_time(model, me):
    both = calls(tool("find_items", first_day="Friday"), tool("create_appointment", **VET))
    model.will(both, both, "Okay.")
    assert "Booked: Vet" in await me.says("What is on on Friday? And book the vet on Friday at 10am")


@pytest.mark.parametrize(
    ("closing", "is_shown"),
    [
        ("The vet is booked for Friday at 10am.", True),
        ("I will remind you 30 minutes before.", True),
        ("The vet is booked for Saturday at 10am.", False),
        ("I will remind you 2 hours before.", False),
        ("Der Termin ist eingetragen, und ich wünsche dir viel Spaß.", False),
    ],
)
async def test_a_closing_sentence_must_fit_the_card_and_their_language(model, me, closing, is_shown):
    model.will(calls(tool("create_appointment", **VET)), closing)
    assert (closing in await me.says("Book the vet for my cat on Friday at 10am")) == is_shown


async def test_the_event_that_a_reminder_books_keeps_its_insisting(world, ask):
    words = "Vet tomorrow at 11, remind me an hour before and keep nagging me"
    await ask(words, "set_reminder", message="Vet", minutes_before=60, insist_minutes=10)
    assert "Vet" in await world.at("2027-03-03 10:00")
    assert "Vet" in await world.at("2027-03-03 10:10")


async def test_the_answer_to_when_is_spelt_out_with_the_title_of_the_first_try(model, me):
    model.will(calls(tool("create_appointment", title="Grandpa", date="10th", time="unsaid")), "At what time?")
    await me.says("Put in a call with Grandpa on the 10th")
    model.will("I have booked it.", copies_the_nudge, "Okay.")
    assert "Booked: Grandpa\nWed 10 Mar, 19:00" in await me.says("7 in the evening")


async def test_the_before_of_a_question_makes_no_lead(model, me):
    model.will("Some minutes before, or at a set time?")
    await me.says("I need a reminder to call Gabi")
    model.will(calls(tool("set_reminder", message="Gabi", minutes_before=420, when="tonight at 7")), "Okay.")
    assert "Tue 2 Mar, 19:00" in await me.says("tonight at 7")


async def test_a_lead_that_the_model_worked_out_from_an_hour_stands(world, model, me):
    model.will(
        calls(tool("create_appointment", **VET), tool("set_reminder", message="Vet", minutes_before=60)), "Okay."
    )
    assert "Nothing" not in await me.says("Vet on Friday at 10am, remind me at 9am")
    assert not await world.at("2027-03-02 09:00")
    assert "Vet" in await world.at("2027-03-05 09:00")


async def test_a_question_for_the_missing_time_stands_without_its_promise(model, me):
    model.will("I will book it. When is it?")
    assert (await me.says("Book the vet")).text.startswith("When is it?")
