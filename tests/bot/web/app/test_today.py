import pytest

from tests.support.family import heard_by, link_up
from tests.support.world import GROUP


@pytest.mark.parametrize(
    ("words", "shown", "rings"),
    [
        ("Dentist tomorrow at 10", "Dentist Wed 3 Mar, 10:00 30 minutes before", "2027-03-03 09:30"),
        ("remind me at 5pm to call Mum", "call Mum Tue 2 Mar, 17:00", "2027-03-02 17:00"),
        ("Ramipril 5 mg every day at 9am", "Ramipril 5 mg 5 mg · every day at 09:00", "2027-03-02 09:00"),
    ],
)
async def test_words_are_shown_as_they_were_read_and_saved_only_then(world, me, app, words, shown, rings):
    await app.press("Add", words=words)
    assert shown in app.question
    assert "Nothing" in await me.says("/list")
    await app.press("Save")
    assert "Saved" in app.notice
    assert not await me.hears()
    assert shown.split()[0] in await world.at(rings)


async def test_words_without_a_time_become_a_todo_or_lead_to_the_form(app):
    await app.press("Add", words="Fix the bike")
    assert "no date" in app.question
    await app.press("Appointment")
    await app.follow("Open the form")
    assert app.value_of("title") == ["Fix the bike"]


@pytest.mark.both_databases
async def test_a_form_that_is_sent_again_saves_once_and_undo_takes_it_back(me, app):
    await app.press("Add", words="Dentist tomorrow at 10")
    action, fields = app.filled("Save")
    for _ in range(2):
        assert "Saved: Dentist" in (await app.request("POST", action, data=fields)).notice
    assert (await me.says("/list")).text.count("Dentist") == 1
    await app.press("Undo")
    assert "Dentist" not in await me.says("/list")


async def test_taken_settles_the_message_in_the_chat_and_a_second_dose_is_asked_about(world, me, app):
    await me.says("/med Ramipril 5 mg every day at 9am")
    message = (await world.at("2027-03-02 09:00")).only
    await (await app.open("today")).press("Taken")
    await me.hears()
    assert "taken 09:00" in message
    assert not message.buttons
    await (await app.open("medicines/1")).press("Taken now")
    assert "already logged" in app.question


async def test_a_dose_of_last_night_still_waits_after_midnight(world, me, app):
    await me.says("/med Zopiclone 7.5 mg every day at 11:30pm")
    await world.at("2027-03-02 23:30")
    await world.at("2027-03-03 00:10")
    assert "Your medicine is due" in (await app.open("now")).text
    assert "Taken: Zopiclone" in (await (await app.open("today")).press("Taken")).notice


async def test_two_taps_on_a_repeating_todo_tick_off_one_date(world, me, visit):
    await me.says("/todo water the plants every day")
    first, second = await visit(me), await visit(me)
    await first.press("Done: water")
    assert (await second.press("Done: water")).problem
    assert "water the plants" in second.text_of("#tomorrow")


async def test_what_is_overdue_comes_first_and_an_appointment_has_its_weather(world, me, app):
    await me.says("/remind at 9am to post the letter")
    await (await app.open("items/new")).press("Save", title="Dentist", time="16:00", location="Hamburg")
    await world.at("2027-03-02 10:00")
    await world.app.services.weather.fetch_ahead([("Hamburg", "Europe/Berlin")])
    await app.open("today")
    assert "post the letter" in app.text_of("#overdue")
    assert "°C" in app.text_of("#planned .weather")


async def test_a_managers_write_is_told_to_the_person_and_so_is_its_undo(world, me, visit):
    await link_up(me, dad := world.friend, "/manage Dad")
    app = await (await visit(me)).follow("Dad")
    await (await app.press("Add", words="Cardiologist on Friday at 11")).press("Save")
    told = await world.after(seconds=20)
    assert "Booked: Cardiologist" in heard_by(dad, told)
    assert "30 minutes before" in heard_by(dad, told)
    assert not heard_by(me, told)
    await app.press("Undo")
    assert "Taken back: Cardiologist" in await dad.hears()


async def test_words_for_a_groups_list_go_to_that_list(world, me, visit):
    await (in_group := world.person(me.id, chat=GROUP)).says("/todo shopping list: bread")
    app = await visit(me)
    await (await (await app.press("Add", words="add milk to shopping")).press("Family")).press("Save")
    assert "milk" in await in_group.says("/todo shopping")
    await app.press("Undo")
    assert "milk" not in await in_group.says("/todo shopping")


@pytest.mark.parametrize("words", ["move dentist to 4pm", "what is on tomorrow?", "cancel lunch with Sam"])
async def test_an_order_or_a_question_is_not_offered_as_a_new_entry(app, words):
    assert "only adds something new" in (await app.press("Add", words=words)).question


async def test_words_about_a_managed_person_offer_their_agenda(me, app):
    await me.says("/profile Dad")
    await app.press("Add", words="Dad takes aspirin 100mg every day at 9am")
    assert "Save this in “My agenda”?" in app.question
    assert "Save this in “Dad”?" in (await app.press("For Dad")).question
    await app.press("Save")
    assert "💊 aspirin" in await me.says("/for Dad med")
