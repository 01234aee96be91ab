"""Medicines, without a model. It is Tuesday, 2 March 2027, 08:00 in Berlin."""

import re

import pytest

from storage.pruning import prune
from tests.support.doses import doses_until
from tests.support.process import PROJECT
from tests.support.world import FRIEND

RAMIPRIL = "/med Ramipril 5 mg every day at 9am, 30 left"
IBUPROFEN = "/med Ibuprofen 400 mg as needed, at least 6 hours apart, at most 2 times a day, 10 left"


@pytest.fixture
def german(world):
    return world.person(FRIEND, language="de")


async def three_pills(me, more=""):
    await me.says(
        "/med " + "\n".join(f"{name} every day at 9am{more}" for name in ("Aspirin", "Metformin", "Ramipril"))
    )


async def test_a_double_tap_counts_once_and_undo_puts_it_back(world, me):
    assert "30 left" in await me.says(RAMIPRIL)
    dose = (await world.at("2027-03-02 09:00")).only
    assert not any("Tomorrow" in label for label in dose.buttons)
    taken = dose.buttons["✅ Taken"]
    assert "29 left" in await me.sends_button(taken, dose)
    undo = dose.buttons["↩️ Undo"]
    await me.sends_button(taken, dose)
    assert "29 left" in await me.says("/med")
    assert "✅ Taken" in (await me.sends_button(undo, dose)).only.buttons
    assert "30 left" in await me.says("/med")


@pytest.mark.both_databases
async def test_doses_that_are_due_together_share_a_message_and_its_nags(world, me):
    await three_pills(me, " until I confirm")
    dose = (await world.at("2027-03-02 09:00")).only
    assert "taken 09:00" in await me.presses("Aspirin")
    old, nag = sorted(await world.at("2027-03-02 09:10"), key=lambda message: message.id)
    assert old is dose and not old.buttons
    assert "✅ Aspirin" not in nag.buttons and "✅ Metformin" in nag.buttons
    await me.says("/took metformin")
    assert "✅ Metformin" not in nag.buttons and "✅ Ramipril" in nag.buttons
    await me.presses("Skip", nag)
    assert not await world.at("2027-03-02 09:30")
    today = await me.says("/today")
    assert "✅ 09:00 Metformin · taken 09:10" in today and "⏭ 09:00 Ramipril · skipped" in today
    await world.at("2027-03-03 09:00")
    assert "❔ 09:00 Aspirin · unanswered" in await me.says("/today")
    assert (await me.presses("All taken")).text.count("taken 09:00") == 3


async def test_answers_and_notes_in_words(world, german):
    await german.says("/med Ramipril 5 mg täglich um 9 Uhr, noch 30")
    dose = (await world.at("2027-03-02 09:00")).only
    assert "📝 mit Saft" in await german.says("mit Saft", replying_to=dose)
    assert "genommen 08:00" in await german.says("um 8 genommen")
    assert "mit Saft; etwas schwindlig" in await german.says("etwas schwindlig", replying_to=dose)
    assert "ausgelassen" in await german.says("nicht genommen", replying_to=dose)
    assert "noch 30" in await german.says("/med")


async def test_a_snooze_never_lands_on_the_next_dose(world, me):
    await me.says("/med Eye drops every 2 hours from 9 to 19")
    dose = (await world.at("2027-03-02 09:00")).only
    assert "next dose" in await me.presses("2 hours", dose)
    assert "next dose" in await me.says("tomorrow", replying_to=dose)
    assert "snoozed until 10:00" in await me.presses("1 hour", dose)
    assert "Eye drops" in await world.at("2027-03-02 10:00")


async def test_the_gap_and_the_daily_most_ask_first(world, me):
    await me.says(IBUPROFEN)
    assert "13:15" in await me.says("/took Ibuprofen at 7:15am")
    asked = await me.says("I took ibuprofen")
    assert "07:15" in asked and "another" in asked
    await me.presses("No")
    await world.at("2027-03-02 13:15")
    assert "9 left" in await me.says("/took ibu")  # the first one was taken before the count
    await world.at("2027-03-02 20:00")
    assert "at most 2 in 24 hours" in await me.says("/took")
    assert "8 left" in await me.presses("log another")
    await me.presses("Undo")
    assert "9 left" in await me.says("/med")
    assert "still to come" in await me.says("/took Ibuprofen at 11pm")


async def test_a_dose_taken_early_does_not_ring_and_a_second_log_asks(world, me):
    await me.says(RAMIPRIL)
    assert "Planned for Tue 2 Mar, 09:00" in await me.says("/took Ramipril")
    assert not await world.at("2027-03-02 09:00")
    assert "already logged as taken: 08:00" in await me.says("/took Ramipril at 7:30am")
    assert "taken 07:30" in await me.presses("Same dose")


async def test_stages_ask_for_the_time_and_end(world, german):
    assert "Uhrzeit" in await german.says("/med Prednisolon 2 Tage 40 mg, dann 2 Tage 20 mg")
    card = (await german.says("9 Uhr")).only
    assert "40 mg" in card and "20 mg" in card
    await german.says("täglich um 8:30", replying_to=card)
    await german.presses("✅")
    expected = [(f"0{day} 08:30", f"Prednisolon {40 if day < 4 else 20} mg") for day in range(2, 6)]
    assert await doses_until(world, "2027-03-08 12:00") == expected


async def test_a_cycle_rests(world, me):
    await me.says("/med Pill at 9pm, 3 weeks on, 1 week off")
    await world.at("2027-03-22 21:00")
    assert not await world.at("2027-03-29 21:00")
    assert "Pill" in await world.at("2027-03-30 21:00")


async def test_the_next_dose_counts_from_the_actual_one(world, me):
    await me.says("/med Amoxicillin 500 mg 8 hours after the last dose")
    assert "Next dose: 15:00" in await me.says("/took Amoxicillin at 7am")
    await world.at("2027-03-02 15:00")
    dose = max(await world.at("2027-03-03 06:00"), key=lambda message: message.id)
    assert "none comes until you answer" in dose
    assert "waits for your answer" in await me.says("/med")
    assert "❔ Tue 2 Mar, 15:00 Amoxicillin" in await me.says("/today")
    assert "Next dose: 14:00" in await me.presses("Taken", dose)


async def test_the_stock_warns_five_days_ahead_and_is_refilled(world, me):
    await me.says("/med Metformin 500 mg, 2 tablets every day at 9am, 14 left")
    assert "low" not in await world.at("2027-03-02 09:00")
    assert "low" not in await me.presses("Taken")
    await world.at("2027-03-03 09:00")
    assert "Running low: 10 left. It runs out on Tue 9 Mar" in await me.presses("Taken")
    await me.presses("Refill")
    assert "70 left" in await me.says("60")
    assert "68 left" in await me.says("Metformin 68 left")
    assert "78 left" in await me.says("/refill metformin 10")


async def test_a_repeating_reminder_becomes_a_medicine_by_a_tap(world, me):
    await me.says("/remind every day at 9am Ramipril")
    await me.presses("Change")
    await me.presses("medicine")
    assert "✅ Taken" in (await world.at("2027-03-02 09:00")).only.buttons
    await me.says("/undo")
    await me.presses("Yes, undo")
    assert "No medicines" in await me.says("/med")


async def test_a_line_that_is_not_understood_whole_saves_nothing(me):
    assert "double" in await me.says("/med Ramipril 5 mg daily at 8, double on Sundays")
    assert "No medicines" in await me.says("/med")


async def test_the_same_medicine_at_the_same_time_asks_and_keeps_its_stock(world, me):
    await me.says(RAMIPRIL)
    assert "already have" in await me.says("I take Ramipril 10 mg every day at 9am")
    await me.presses("Replace")
    assert "30 left" in await me.presses("Yes, change")
    assert await doses_until(world, "2027-03-02 12:00") == [("02 09:00", "Ramipril 10 mg")]


@pytest.mark.parametrize("reply", ["ok", "👍🏽", "took them all"])
async def test_a_short_yes_answers_the_whole_message_but_for_a_cancelled_medicine(world, me, reply):
    await three_pills(me)
    dose = (await world.at("2027-03-02 09:00")).only
    await me.says("/cancel Ramipril")
    await me.presses("Yes")
    await me.says(reply, replying_to=dose)
    today = await me.says("/today")
    assert "Aspirin · taken" in today and "Metformin · taken" in today and "Ramipril · taken" not in today


@pytest.mark.parametrize(("name", "language"), [("medicines.md", "en"), ("medicines.de.md", "de")])
async def test_the_manuals_examples_are_stored(world, name, language):
    examples = re.findall(r"^\| `([^`]+)` \|", (PROJECT / "docs/using" / name).read_text("utf-8"), re.MULTILINE)
    assert len(examples) >= 9
    for example in examples:
        assert (await world.person(FRIEND, language=language).says(example))[0].text.startswith("✅"), example


async def test_the_stock_outlives_the_pruning_of_old_firings(world, me):
    await me.says("/med Vitamin D every Tuesday at 9am, 30 left")
    await me.presses("Taken", (await world.at("2027-03-02 09:00")).only)
    await world.at("2028-06-01 08:00")
    await prune(world.database, world.clock.now())
    assert "29 left" in await me.says("/med")


async def test_a_chat_full_of_medicines_still_gets_one_message(world, me):
    names = [f"Remedy{chr(97 + n // 26)}{chr(97 + n % 26)} 5 mg at 9am, 2 left" for n in range(41)]
    for first in range(0, 40, 10):
        await me.says("/med " + "\n".join(names[first : first + 10]))
    assert "at most 40" in await me.says(f"/med {names[40]}")
    assert (await world.at("2027-03-02 09:00")).only.text.count("💊 Remedy") == 40
    assert (await me.presses("All taken")).only.text.count("✅") == 40
