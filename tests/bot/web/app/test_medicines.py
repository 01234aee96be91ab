import pytest

from tests.support.family import heard_by, link_up


async def test_a_medicine_from_the_form_rings_by_weekday(world, app):
    rows = {"at0": "18:00", "amount0": "1", "days0": [0, 2, 4], "at1": "18:00", "amount1": "1/2", "days1": [1, 3, 5, 6]}
    await (await app.open("medicines/new")).press("Check and save", name="Warfarin", strength="5 mg", **rows)
    assert "Next dose: Tue 2 Mar, 18:00" in app.question
    await app.press("Save")
    assert app.text_of(".grid tbody b") == "½ 1 ½ 1 ½ ½ 1"
    assert "Warfarin 5 mg × ½" in await world.at("2027-03-02 18:00")


@pytest.mark.parametrize(
    "line",
    [
        "Metoprolol 47.5 mg 1-0-1/2",
        "Warfarin 5 mg at 6pm, 1 tablet on Mon, Wed and Fri, half a tablet on other days",
        "Methotrexate 10 mg every Friday at 9am",
        "Insulin 10 units every day at 9am and 9pm",
        "Amoxicillin 250 mg, 2 tablets every day at 9am and 9pm until 10 March",
        "Ibuprofen 400 mg as needed, at least 6 hours apart, at most 3 times a day",
    ],
)
async def test_saving_the_form_as_it_came_changes_no_dose(me, app, line):
    await me.says(f"/med {line}")
    before = (await app.open("medicines")).text
    await (await app.open("medicines/1/plan")).press("Check and save")
    assert not app.problem
    assert "⚠️" not in app.question.replace("⚠️ The plan ends with", "")
    if app.question:
        await app.press("Confirm")
    assert app.text == before


async def test_a_plan_that_the_grid_cannot_hold_is_not_shown_as_a_daily_one(me, app):
    await me.says("/med Prednisolone 5 mg every other day at 9am")
    await app.open("medicines/1/plan")
    assert app.value_of("mode") + app.value_of("at0") == ["words", ""]
    await app.press("Check and save", line="10 mg every 3 days at 9am")
    assert "After" in app.question


async def test_a_change_from_a_day_shows_before_and_after_and_reaches_the_manager(world, me, visit):
    await link_up(daughter := world.friend, me, "/manage Dad")
    await me.says("/med Ramipril 5 mg every day at 9am")
    app = await (await visit(me)).open("medicines/1/plan")
    await app.press("Check and save", strength="10 mg", first_day="2027-03-05")
    assert "Before ▫️ 5 mg · every day at 09:00 After" in app.question
    assert not await world.after(minutes=1)
    await app.press("Confirm")
    assert app.text_of(".grid tbody b") == "5 mg 5 mg 5 mg 10 mg 10 mg 10 mg 10 mg"
    assert "10 mg" in heard_by(daughter, await world.after(minutes=1))


async def test_mistakes_in_the_grid_are_named(app):
    for typed, words in [
        ({}, "choose a time"),
        ({"at0": "08:00", "at1": "08:00"}, "same time"),
        ({"at0": "08:00", "days0": None}, "at least one day"),
        ({"at0": "08:00", "amount0": "some"}, "Write an amount"),
        ({"at0": "08:00", "first_day": "2027-03-01"}, "in the past"),
    ]:
        await (await app.open("medicines/new")).press("Check and save", name="Ramipril", **typed)
        assert words in app.problem


async def test_the_record_is_corrected_and_a_range_is_paused(world, me, app):
    await me.says("/med Ramipril 5 mg every day at 9am, 30 left")
    for day in 2, 3, 4:
        await world.at(f"2027-03-0{day} 09:00")
    await (await app.open("medicines/record?day=2027-03-02")).press("Taken at that time", time="09:20")
    assert "taken Tue 2 Mar, 09:20" in app.text
    await (await app.open("medicines/record?day=2027-03-03")).follow("Pause from this day")
    await (await app.press("Check and save", last="2027-03-06", reason="hospital")).press("Confirm")
    assert "paused" in app.text_of("#chosen")
    assert "Planned for Sat" not in await world.at("2027-03-06 12:00")
    assert "Planned for Sun 7 Mar" in await world.at("2027-03-07 09:00")
    await (await app.open("medicines/1")).press("Add to the stock", count="20")
    assert "49 left" in app.notice
    assert "12 left" in (await app.press("Set as the new total", count="12")).notice


async def test_stopping_a_medicine_names_the_dose_that_will_not_ring(world, me, app):
    await me.says("/med Ramipril 5 mg every day at 9am")
    await (await app.open("medicines/1")).press("Stop this medicine")
    assert "The next would have been Tue 2 Mar, 09:00" in app.question
    assert "No medicines yet" in (await app.press("Confirm")).text


async def test_readings_make_a_chart_and_both_pdfs_come(me, app):
    await me.says("/med Ramipril 5 mg every day at 9am")
    await me.says("/measure limit bp above 140/90")
    await (await app.open("medicines/readings")).press("Save", value="142/88")
    assert "beyond the limits" in app.notice
    assert len(app.page.select(".chart polyline")) == 2
    assert "135/85" in (await app.press("Save", value="high")).problem
    for words in "Plan as PDF", "Report as PDF":
        assert (await (await app.open("medicines")).follow(words)).body.startswith(b"%PDF")


async def test_moving_the_morning_dose_past_the_evening_one_leaves_today_as_it_was(world, me, app):
    await me.says("/med Metoprolol 47.5 mg 1-0-1/2 from 3 March")
    await world.at("2027-03-03 08:00")
    await me.presses("Taken")
    await world.at("2027-03-03 14:00")
    await (await (await app.open("medicines/1/plan")).press("Check and save", at0="20:00")).press("Confirm")
    assert "× ½" in await world.at("2027-03-03 18:00")
    assert not await world.at("2027-03-03 20:00")
    await world.at("2027-03-04 18:00")
    assert "× 1" in await world.at("2027-03-04 20:00")


async def test_taken_now_asks_before_it_uses_up_a_dose_that_is_hours_away(me, app):
    await me.says("/med Warfarin 5 mg every day at 6pm")
    await (await app.open("medicines/1")).press("Taken now")
    assert "the dose of 18:00" in app.question
    assert "Taken: Warfarin" in (await app.press("Taken now")).notice


async def test_a_line_that_lacks_its_times_goes_whole_into_the_form(app):
    await (await app.press("Add", words="amoxicillin 500mg 3 times a day for 5 days")).follow("Open the form")
    await app.press("Check and save", line=app.value_of("line")[0] + " at 9:00, 15:00 and 21:00")
    assert "500mg" in app.question
    assert "until Sat 6 Mar" in app.question


async def test_a_blood_pressure_with_its_values_swapped_is_refused(app):
    assert (await (await app.open("medicines/readings")).press("Save", value="85/135")).problem
