import pytest

RAMIPRIL = "/med Ramipril 5 mg every day at 9am"


@pytest.fixture(autouse=True)
def no_model(world):
    world.without_model()


@pytest.mark.parametrize("line", ["20-0-0-8 units at 7am and 0:30", "20-0-8 units at 7am and midnight"])
async def test_the_last_amount_of_a_scheme_may_come_after_midnight(world, me, line):
    await me.says(f"/med Insulin {line} daily")
    assert "8 units" in await world.at("2027-03-03 00:30")
    assert "20 units" in await world.at("2027-03-03 07:00")


async def test_a_forgotten_dose_is_the_one_that_has_rung_and_never_tonights(world, me):
    await me.says("/med Eliquis 5 mg every day at 8pm")
    await me.says("I forgot to take Eliquis")
    assert "Eliquis" in await world.at("2027-03-02 20:00")
    await world.at("2027-03-03 08:30")
    assert "Tue 2 Mar, 20:00" in await me.says("I forgot to take Eliquis")
    assert "Taken" in str((await world.at("2027-03-03 20:00"))[-1].buttons)


@pytest.mark.parametrize("answer", ["later", "skip", "I feel dizzy today"])
@pytest.mark.parametrize("nod", ["ok", "👍"])
async def test_an_ok_to_the_bots_own_confirmation_logs_no_dose(world, me, answer, nod):
    await me.says(RAMIPRIL)
    dose = (await world.at("2027-03-02 09:00")).only
    confirmation = (await me.says(answer, replying_to=dose))[0]
    assert "nothing was changed" in await me.says(nod, replying_to=confirmation)
    assert "nothing was changed" in await me.says(nod)


async def test_an_ok_answers_a_snoozed_dose_once_it_has_rung_again(world, me):
    await me.says(RAMIPRIL)
    await world.at("2027-03-02 09:00")
    await me.presses("15 min")
    again = (await world.at("2027-03-02 09:15"))[0]
    assert "taken 09:15" in await me.says("ok", replying_to=again)


async def test_a_snoozed_dose_of_a_medicine_that_is_stopped_rings_only_after_undo(world, me):
    await me.says(RAMIPRIL)
    await world.at("2027-03-02 09:00")
    await me.presses("1 hour")
    for is_undone in True, False:
        await me.says("I stopped taking Ramipril")
        assert "Ramipril" in await me.presses("✅")
        if is_undone:
            await me.presses("Undo")
            assert "Ramipril" in await world.at("2027-03-02 10:00")
            await me.presses("1 hour")
    assert not await world.at("2027-03-02 12:00")


async def test_the_wait_after_the_last_dose_holds_across_a_planned_change(world, me):
    await me.says("/med Morphine 30 mg 12 hours after the last dose")
    await me.says("/med Morphine 60 mg 12 hours after the last dose from tomorrow")
    await me.presses("Replace the plan")
    await me.presses("✅")
    await world.at("2027-03-02 23:30")
    await me.says("/took Morphine")
    assert "60 mg" not in await world.at("2027-03-03 11:29")
    assert "60 mg" in await world.at("2027-03-03 11:30")


async def test_an_old_dose_that_is_logged_late_leaves_the_awaited_one_open(world, me):
    await me.says("/med Tramadol 50 mg 8 hours after the last dose")
    await me.says("/took Tramadol")
    dose = (await world.at("2027-03-02 16:00")).only
    await me.says("/took Tramadol yesterday at 10pm")
    await me.presses("Yes, log another")
    assert not await world.at("2027-03-02 16:05")
    assert "taken 16:05" in await me.presses("Taken", on=dose)


async def test_one_dose_above_the_daily_maximum_is_asked_about(me):
    await me.says("/med Paracetamol 500 mg 1 tablet as needed, at most 4 tablets a day")
    assert "than the daily maximum" in await me.says("/took Paracetamol 6 tablets")
    assert "taken" in await me.presses("Yes, log it")


async def test_a_readings_time_is_found_before_its_note_and_a_vague_one_is_not_taken_for_now(me):
    await me.says("/measure limits sugar 4 to 10 mmol/l")
    kept = await me.says("/measure sugar 22 mmol, yesterday at 7am, after the walk")
    assert "07:00" in kept and "above" in kept
    assert "Undo" not in str((await me.says("/measure temp 38,5 last night")).only.buttons)


@pytest.mark.parametrize("reading", ["temp 375", "pulse 720"])
async def test_an_impossible_reading_is_refused(me, reading):
    assert "cannot keep that" in await me.says(f"/measure {reading}")
