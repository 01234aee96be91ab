import pytest


@pytest.fixture(autouse=True)
def no_model(world):
    world.without_model()


async def test_the_button_for_one_date_acts_on_the_date_that_it_names_though_that_has_begun(world, me):
    await me.says("/book every Tuesday 9-11am Yoga")
    await world.at("2027-03-02 09:30")
    await me.says("cancel yoga")
    await me.presses("Only Tue 2 Mar")
    assert "Yoga" in await world.at("2027-03-09 08:30")


async def test_a_whole_day_of_a_frequent_reminder_is_skipped(world, me):
    await me.says("/remind every 5 minutes stretch")
    await me.says("cancel stretch tomorrow")
    await world.at("2027-03-02 23:59")
    assert not await world.at("2027-03-03 23:59")


async def test_done_closes_a_repeating_todos_date_and_keeps_one_that_was_put_off_past_it(world, me):
    await me.says("/todo every Wednesday at 9 water the plants")
    await me.says("move water the plants to 12 March at 9")
    await me.presses("Only")
    await world.at("2027-03-10 09:00")
    assert "Next: Fri 12 Mar" in await me.presses("Done")
