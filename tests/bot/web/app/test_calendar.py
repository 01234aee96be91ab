import pytest


async def dates(app, since="2027-03-01"):
    """Return the entries of two weeks, each as its day of the month and its row."""
    await app.open(f"calendar?view=list&day={since}")
    return [
        f"{int(section['id'][-2:])} {row.select_one('.title').text} {row.select_one('.meta > span').text}"
        for section in app.page.select("section[id^=day-]")
        for row in section.select(".row")
    ]


async def open_date(app, day, title):
    await app.open(f"calendar?view=list&day={day}")
    return await app.follow(title)


@pytest.fixture
async def yoga(world, me, app):
    """A weekly series, of which the date of 3 March is over."""
    await me.says("/book every Wednesday from 18:00 to 19:00 Yoga")
    await world.at("2027-03-04 08:00")


async def test_a_free_slot_leads_to_a_form_with_every_field(world, app):
    await app.open("calendar")
    await app.open(app.page.select_one('.column[data-date="2027-03-04"] .slot[href$="14:00"]')["href"])
    typed = {
        "end_time": "15:00",
        "location": "Main St",
        "participants": "Ann, Bo",
        "notes": "Card",
        "leads": [10, 1440],
    }
    await app.press("Save", title="Dentist", repeat="weekly", every=2, until="2027-03-31", **typed)
    assert "Thu 4 Mar, 14:00–15:00 · every 2 weeks on Thursday at 14:00, until Wed 31 Mar" in app.notice
    await app.follow("Dentist")
    assert {name: app.value_of(name) for name in typed} == {
        name: [*map(str, value)] if isinstance(value, list) else [value] for name, value in typed.items()
    }
    assert "Dentist" in await world.at("2027-03-03 14:00")
    await (await open_date(app, "2027-03-04", "Dentist")).press("Save")
    assert app.notice == "Nothing was changed."


async def test_an_appointment_without_a_ticked_reminder_gets_none(world, app):
    await (await app.open("items/new")).press("Save", title="Quiet", time="12:00", leads=None)
    assert not await world.at("2027-03-02 11:45")


async def test_an_end_before_the_start_is_a_night_or_a_mistake(app):
    await (await app.open("items/new")).press("Save", title="Party", time="22:00", end_time="01:00")
    assert "22:00–01:00" in app.notice
    await (await app.open("items/new")).press("Save", title="Lunch", time="14:00", end_time="13:00")
    assert app.problem == "The end is before the start."
    assert app.value_of("title") == ["Lunch"]


async def test_the_last_of_the_month_comes_in_a_shorter_month_too(app):
    await (await app.open("items/new?kind=reminder")).press(
        "Save", title="Rent", date="2027-03-31", time="09:00", repeat="monthly"
    )
    assert await dates(app, "2027-04-25") == ["30 Rent 09:00"]


async def test_a_repeat_can_be_written_in_words(app):
    await app.open("items/new")
    await app.press("Save", title="Club", time="19:00", end_time="21:00", repeat="words", rule="whenever")
    assert "cannot read" in app.problem
    await app.press("Save", rule="every second Tuesday of the month")
    assert await dates(app) == ["9 Club 19:00–21:00"]


async def test_only_this_date_changes(app, yoga):
    await (await open_date(app, "2027-03-10", "Yoga")).press(
        "Save", title="Pilates", date="2027-03-11", end_time="20:00"
    )
    await app.press("Only this one")
    assert await dates(app, "2027-03-08") == ["11 Pilates 18:00–20:00", "17 Yoga 18:00–19:00"]


async def test_all_following_leaves_the_dates_before_it_and_keeps_the_reminder(world, app, yoga):
    await (await open_date(app, "2027-03-17", "Yoga")).press("Save", date="2027-03-18", time="17:00", end_time="18:30")
    await app.press("This and all following")
    undo = app.filled("Undo")
    assert await dates(app) == ["3 Yoga 18:00–19:00", "10 Yoga 18:00–19:00"]
    assert await dates(app, "2027-03-15") == ["18 Yoga 17:00–18:30", "25 Yoga 17:00–18:30"]
    await app.request("POST", undo[0], data=undo[1])
    assert await dates(app, "2027-03-15") == ["17 Yoga 18:00–19:00", "24 Yoga 18:00–19:00"]
    await (await (await open_date(app, "2027-03-17", "Yoga")).press("Save", location="Gym")).press("This and all")
    assert "Gym" not in await world.at("2027-03-10 17:30")
    assert "Gym" in await world.at("2027-03-17 17:30")


@pytest.mark.parametrize(
    ("typed", "then"),
    [
        ({"time": "07:00", "end_time": "08:00"}, ["10 Yoga 07:00–08:00", "17 Yoga 07:00–08:00"]),
        ({"repeat": "never"}, ["10 Yoga 18:00–19:00"]),
        ({"until": "2027-03-12"}, ["10 Yoga 18:00–19:00"]),
        ({"repeat": "daily", "every": 10}, ["10 Yoga 18:00–19:00", "20 Yoga 18:00–19:00"]),
        ({"all_day": "on"}, ["10 Yoga Repeats", "17 Yoga Repeats"]),
    ],
)
async def test_a_change_from_the_next_date_keeps_the_past(app, yoga, typed, then):
    await (await (await open_date(app, "2027-03-10", "Yoga")).press("Save", **typed)).press("This and all following")
    assert await dates(app, "2027-03-08") == then
    assert (await dates(app))[0] == "3 Yoga 18:00–19:00"


async def test_one_date_or_all_following_are_deleted(app, yoga):
    await (await (await open_date(app, "2027-03-10", "Yoga")).press("Delete")).press("Only this one")
    await (await (await open_date(app, "2027-03-24", "Yoga")).press("Delete")).press("This and all following")
    assert await dates(app) + await dates(app, "2027-03-15") == ["3 Yoga 18:00–19:00", "17 Yoga 18:00–19:00"]


async def test_an_edit_of_what_has_changed_keeps_what_was_typed_and_shows_the_difference(me, app, visit):
    await me.says("/book tomorrow at 10 Dentist")
    await app.open("items/1")
    await (await (await visit(me)).open("items/1")).press("Save", time="11:00")
    await app.press("Save", notes="Bring the card")
    assert "Time 10:00 → 11:00" in app.problem
    assert app.value_of("notes") + app.value_of("time") == ["Bring the card", "11:00"]
    await app.press("Save")
    assert "Wed 3 Mar, 11:00" in app.notice


async def test_a_time_that_has_passed_is_kept_only_as_a_record(me, app):
    await (await app.open("items/new")).press("Save", title="Flu jab", date="2027-03-01", time="10:00")
    assert "has passed" in app.question
    await app.press("Save")
    assert "Flu jab" in (await app.open("calendar/search?q=flu")).text_of("#past")
    assert not await me.hears()


async def save_for(app, scope, day, **fields):
    await open_date(app, day, "Yoga")
    await app.press("Save", **fields)
    await app.press(scope)


async def test_a_new_day_and_an_end_for_the_series_are_both_stored(app, yoga):
    await save_for(app, "This and all following", "2027-03-10", date="2027-03-11", until="2027-03-18")
    assert await dates(app, "2027-03-08") == ["11 Yoga 18:00–19:00", "18 Yoga 18:00–19:00"]


async def test_an_end_that_is_set_on_a_moved_date_moves_no_other(app, yoga):
    await save_for(app, "Only this one", "2027-03-10", time="20:00", end_time="20:30")
    await save_for(app, "This and all following", "2027-03-10", until="2027-03-17")
    assert await dates(app, "2027-03-08") == ["10 Yoga 20:00–20:30", "17 Yoga 18:00–19:00"]


async def test_a_new_time_for_all_following_includes_the_opened_date_that_was_moved_alone(app, yoga):
    await save_for(app, "Only this one", "2027-03-10", date="2027-03-11")
    await save_for(app, "This and all following", "2027-03-11", time="17:00", end_time="18:00", until="2027-03-17")
    assert await dates(app, "2027-03-08") == ["11 Yoga 17:00–18:00", "17 Yoga 17:00–18:00"]


async def test_a_title_of_several_lines_is_shown_in_one_so_that_saving_leaves_it_alone(me, app):
    await me.says("/remind tomorrow at 9 buy\nmilk")
    await open_date(app, "2027-03-03", "milk")
    assert "\n" not in app.value_of("title")
