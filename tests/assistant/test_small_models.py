"""Where a small model loses its way, the person's words lead it back."""

import pytest

from tests.support.model import calls, tool

VET = {"title": "Vet", "date": "Friday", "time": "10am"}


@pytest.mark.parametrize(
    ("words", "hint"),
    [
        ("Book the vet on Friday at 10am", "call create_appointment"),
        ("Vet on Friday at 10am, remind me an hour before", "set_reminder with minutes_before 60"),
        ("Book the vet", "ask when"),
        ("If it is dry in Berlin, book golf on Friday at 10am", "get_weather first"),
        ("Push the vet to Friday at 10am", None),
        ("Dentist is now on Friday at 10am", None),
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
    model.otherwise = "I have stored it."
    reply = await me.says("danke, aber es geht schon um 19 Uhr los")
    assert reply.text == "Nothing is saved or changed yet."


async def test_an_error_that_it_only_retells_is_put_to_it_once_more(model, me):
    early = tool("set_reminder", message="Vet", minutes_before=20, when="Friday at 10am")
    model.will(calls(early), "Sorry, that needs an appointment.", calls(tool("create_appointment", **VET)), "Okay.")
    assert "20 minutes before" in await me.says("Vet on Friday at 10am, remind me 20 minutes before")
    assert "changed yet. Call create_appointment first" in model.requests[2].text


async def test_the_title_is_no_place(ask):
    result, _ = await ask("Vet on Friday at 10am", "create_appointment", **VET, location="Vet")
    assert result["title"] == "Vet"
    assert "location" not in result
