import pytest


@pytest.fixture
def no_zone(world):
    world.configure(DEFAULT_TIMEZONE=None)


async def test_a_chat_without_a_zone_is_asked_once_and_its_request_is_then_finished(no_zone, world, me):
    assert "which time zone" in await me.says("/remind tomorrow at 9:00 Standup")
    await world.stop()
    zone, card = await me.says("Boston")
    assert "America/New_York" in zone
    assert "Wed, Mar 3, 9:00 AM" in card
    assert "Reminder set" in (await me.says("/remind tomorrow at 10:00 Next")).only
    assert "Standup" in await world.at("2027-03-03 09:00-05:00")


async def test_a_duration_needs_no_zone_and_shows_no_clock_time(no_zone, me):
    assert (await me.says("/remind in 20 minutes Tea")).text == "✅ Reminder set: Tea\nin 20 minutes"


async def test_an_unknown_place_is_asked_for_again(no_zone, me):
    await me.says("/remind tomorrow at 9:00 Standup")
    assert "don't know a place" in await me.says("Xyzzy")
    assert "Standup" in await me.presses("London")


@pytest.mark.parametrize(
    ("words", "zone"),
    [
        ("new york", "America/New_York"),
        ("Wien", "Europe/Vienna"),
        ("asia/tokyo", "Asia/Tokyo"),
        ("Cambridge, MA", "America/New_York"),
        ("München", "Europe/Berlin"),
    ],
)
async def test_timezone_takes_a_city_or_a_name(world, me, words, zone):
    assert f"is now {zone}" in await me.says(f"/timezone {words}")
    assert not world.weather.requests


async def test_a_shared_location_sets_the_zone_only_when_it_was_asked_for(me):
    lisbon = {"latitude": 38.72, "longitude": -9.14}
    assert "That place is in the time zone Europe/Lisbon" in await me.says(location=lisbon)
    assert "is Europe/Berlin" in await me.says("/timezone")
    assert "is now Europe/Lisbon" in await me.says(location=lisbon)


@pytest.mark.both_databases
async def test_after_a_flight_west_the_daily_dose_moves_and_the_rest_stays(world, me):
    await me.says("/remind every day at 9:00 Tablets")
    await me.says("/remind tomorrow at 18:00 Call home")
    await me.says("/book Thursday at 16:00 Review")
    assert "Tablets" in await world.at("2027-03-02 09:00")

    moved = await me.says("/timezone New York")
    assert "move with you: Tablets." in moved
    assert "do not move" in moved
    await me.says("/list")
    assert "Thu 4 Mar, 10:00 (16:00 Berlin)" in await me.presses("Review")
    assert not await world.at("2027-03-02 09:00-05:00")  # today's has come already
    assert (await world.at("2027-03-03 09:00-05:00")).text == "⏰ Tablets"
    assert (await world.at("2027-03-03 18:00+01:00")).text == "⏰ Call home"


async def test_a_dose_that_a_flight_east_jumps_over_comes_once_marked_late(world, me):
    await me.says("/remind every day at 12:00 Tablets")
    _, push = await me.says("/timezone Tokyo")
    assert "late: it was due Tue 2 Mar, 12:00" in push
    assert not await world.at("2027-03-02 12:00")
    assert "Tablets" in await world.at("2027-03-03 12:00+09:00")


async def test_a_series_in_a_named_zone_does_not_follow_the_chat(world, me):
    await me.says("/remind every day at 3pm New York time Market")
    await me.says("/timezone Tokyo")
    assert (await world.at("2027-03-02 15:00-05:00")).text == "⏰ Market"
