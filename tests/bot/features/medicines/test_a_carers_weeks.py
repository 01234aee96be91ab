"""A daughter looks after her father's medicines. It is Tuesday, 2 March 2027, 08:00 in Berlin."""

import pytest

from tests.support.doses import doses_until
from tests.support.family import heard_by, last_to, link_up
from tests.support.world import Replies


@pytest.fixture
async def dad(world, me):
    await link_up(me, dad := world.person(32), "/manage Dad")
    return dad


async def replace_plan(person, line):
    await person.says(line)
    question = await person.presses("Replace")
    await person.presses("Yes, change")
    return question


async def test_a_change_from_a_later_day_keeps_every_dose_until_then(world, me, dad):
    await me.says("/for Dad med Eliquis 5 mg at 8 and 20")
    question = await replace_plan(me, "/for Dad med Eliquis 2.5 mg at 8 and 20 from 4 March")
    assert "Wed 3 Mar, 20:00 · Eliquis 5 mg" in question and "Thu 4 Mar, 08:00 · Eliquis 2.5 mg" in question
    assert await doses_until(world, "2027-03-04 09:00", dad.chat) == [
        ("02 20:00", "Eliquis 5 mg"),
        ("03 08:00", "Eliquis 5 mg"),
        ("03 20:00", "Eliquis 5 mg"),
        ("04 08:00", "Eliquis 2.5 mg"),
    ]


async def test_his_undo_of_her_card_asks_first_and_she_hears_of_it(world, me, dad):
    await me.says("/for Dad med Ramipril 5 mg at 9am\nAspirin 100 mg at 9am")
    card = last_to(dad)
    await world.after(minutes=30)
    assert "No further dose" in await dad.presses("Undo", card)
    assert "Ramipril" in await me.says("/for Dad")
    await dad.presses("Yes, undo")
    assert "Ramipril" in last_to(me).text and "undone" in last_to(me).text


@pytest.mark.parametrize("line", ["Metotrexato semanal 10 mg 09:00", "Ozempic wkly 0.5 mg at 9am"])
async def test_an_unknown_word_is_never_taken_for_daily(world, me, line):
    assert "How often" in await me.says(f"/med {line}")
    await me.presses("Weekly, Thu")
    assert [at for at, _ in await doses_until(world, "2027-03-12 08:00")] == ["04 09:00", "11 09:00"]


async def test_two_tablets_are_an_amount_and_no_time(world, me):
    await me.says("/med Ibuprofen 400 mg as needed, at least 6 hours apart, 10 left")
    await world.at("2027-03-02 20:00")
    assert "taken 20:00" in await me.says("I took two Ibuprofen")
    assert "8 left" in await me.says("/med")
    assert "Did you take another one?" in await me.says("took another Ibuprofen")


async def test_taken_on_yesterdays_message_asks_which_dose_is_meant(world, me, dad):
    await me.says("/for Dad med Ramipril 5 mg at 9am")
    await world.at("2027-03-02 09:00")
    yesterdays = last_to(dad)
    await doses_until(world, "2027-03-03 09:05")
    assert "was for Tue 2 Mar" in yesterdays.text
    assert "Which dose" in await dad.presses("Taken", yesterdays)
    await dad.presses("Just now")
    assert not heard_by(me, await world.after(hours=1))
    assert "1 of 2 taken" in await dad.says("/report")


async def test_no_number_of_snoozes_delays_her_alert_by_more_than_two_hours(world, me, dad):
    await me.says("/for Dad med Insulin 10 units at 9am")
    await world.at("2027-03-02 09:00")
    await dad.presses("2 hours")
    await world.at("2027-03-02 11:00")
    await dad.presses("2 hours")
    assert "Insulin 10 units, due 09:00: no answer" in heard_by(me, await world.at("2027-03-02 11:30"))


async def test_a_flight_keeps_home_time_until_the_shorter_gap_is_accepted(world, me):
    await me.says("/med Insulin 10 units every day at 8pm")
    await world.at("2027-03-02 20:00")
    await me.presses("Taken")
    assert "shortened from 1 day to 16 hours" in await me.says("/timezone Tokyo")
    await me.presses("Keep home time")
    assert [at for at, _ in await doses_until(world, "2027-03-03 21:00")] == ["03 20:00"]


async def test_the_report_gives_each_strength_its_own_days_and_leaves_a_past_pause_out(world, me):
    await me.says("/med Metformin 1000 mg at 9am")
    await world.at("2027-03-02 09:00")
    await me.presses("Taken")
    await replace_plan(me, "/med Metformin 500 mg at 9am")
    await world.at("2027-03-03 09:00")
    await me.presses("Taken")
    await doses_until(world, "2027-03-05 12:00")
    await me.says("/pause since yesterday, hospital")
    await me.presses("Yes, change")
    report = await me.says("/report")
    assert "Metformin 1000 mg (2 Mar): 1 of 1 taken" in report and "hospital" in report
    assert "unanswered" not in report


@pytest.mark.parametrize(
    ("line", "left"),
    [
        ("Vitamin D 1000 units at 9am, 90 tablets left", "89 left"),
        ("Tilidin 30 drops at 9am, 50 ml left", "50 ml left"),
        ("Syrup 5 ml at 9am, 100 ml left", "95 ml left"),
    ],
)
async def test_the_stock_is_counted_in_its_own_unit_or_not_at_all(world, me, line, left):
    await me.says(f"/med {line}")
    await world.at("2027-03-02 09:00")
    await me.presses("Taken")
    assert left in await me.says("/med")


async def test_a_count_holds_a_dose_that_is_logged_afterwards_for_an_earlier_time(world, me):
    await me.says("/med Ramipril (Delix) 5 mg every day at 9am, 30 left")
    await world.at("2027-03-02 12:00")
    await me.says("Ramipril 29 left")
    assert "taken 09:00" in await me.says("/took Ramipril (Delix) at 9am")
    assert "29 left" in await me.says("/med")


async def test_she_is_warned_of_a_low_stock_though_he_never_taps(world, me, dad):
    await me.says("/for Dad med Ramipril 5 mg at 9am, 8 left")
    await doses_until(world, "2027-03-06 12:00")
    told = heard_by(me, Replies(world.telegram.messages))
    assert told.count("Running low") == 1 and "unanswered doses were taken" in told


@pytest.mark.parametrize("words", ["yes but not the metformin", "took two by mistake"])
async def test_words_that_are_half_understood_become_a_note_and_leave_the_doses_open(world, me, words):
    await me.says("/med Aspirin 100 mg at 9am\nMetformin 1 g at 9am, 2 hours after food")
    doses = (await world.at("2027-03-02 09:00")).only
    assert "2 hours after food" in doses.text
    answer = await me.says(words, replying_to=doses)
    assert "still open" in answer and "✅" not in answer.text


async def test_a_date_without_a_year_is_the_last_one_when_a_dose_is_logged(world, me):
    await me.says("/med Ramipril 5 mg at 9am")
    await doses_until(world, "2027-03-08 08:00")
    await me.says("/took Ramipril 3 March at 9am")
    assert "1 of 6 taken" in await me.says("/report")


async def test_a_count_of_doses_that_the_times_do_not_match_saves_nothing(me):
    assert "does not match" in await me.says("/med Amoxicillin 500 mg 3 times a day at 8 and 20")
    assert "Amoxicillin" not in await me.says("/med")


@pytest.mark.parametrize(
    "question",
    ["did I take my pills?", "have I taken Ramipril today", "have I taken it", "habe ich Ramipril genommen"],
)
async def test_a_question_about_doses_is_answered_and_logs_nothing(world, me, question):
    await me.says("/med Ramipril 5 mg at 9am")
    await world.at("2027-03-02 09:00")
    assert "Ramipril 5 mg" in await me.says(question)
    assert "0 of 1 taken" in await me.says("/report")


async def test_a_german_answer_that_begins_like_a_question_logs_the_dose(world, me):
    await me.says("/med Ramipril 5 mg at 9am")
    assert "taken 09:00" in await me.says("hab ich genommen", replying_to=(await world.at("2027-03-02 09:00")).only)


async def test_an_exact_name_wins_over_one_that_is_spelt_nearly_alike(me):
    await me.says("/med Humalog 4 units as needed\nHumalogMix 8 units as needed")
    assert "Humalog 4 units · taken" in await me.says("/took Humalog")
    assert "Which medicine?" in await me.says("/took Humal")


async def test_stopping_a_medicine_in_words_waits_for_a_tap(world, me):
    await me.says("/med Ramipril 5 mg at 9am")
    assert "No further dose" in await me.says("I stopped taking Ramipril")
    assert len(await doses_until(world, "2027-03-02 10:00")) == 1


async def test_all_medicines_pause_with_no_end_and_resume_on_a_named_day(world, me, dad):
    await me.says("/for Dad med Ramipril 5 mg at 9am\nAspirin 100 mg at 9am")
    await dad.says("/pause all medicines, hospital")
    await dad.presses("Yes, change")
    assert "hospital" in last_to(me).text
    await dad.says("/resume Friday")
    await dad.presses("Yes, change")
    assert {at for at, _ in await doses_until(world, "2027-03-05 10:00", dad.chat)} == {"05 09:00"}


async def test_a_reminder_that_is_no_longer_watched_after_it_rang_alerts_nobody(world, me, dad):
    await dad.says("/remind every day at 9am walk")
    await dad.says("/watch #1")
    await world.at("2027-03-02 09:00")
    await dad.says("stop watching this", replying_to=last_to(dad))
    assert not heard_by(me, await world.after(hours=1))
