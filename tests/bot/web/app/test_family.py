from tests.support.family import link_up
from tests.support.world import STRANGER


async def test_a_daughter_invites_her_father_and_gives_him_the_simple_view(world, me, app, visit):
    await (await app.open("family/add")).press("Make an invitation", name="Dad")
    await (dad := world.person(STRANGER)).says("/start " + app.text_of(".secret textarea").partition("start=")[2])
    await dad.presses("Accept")
    await me.says("/for Dad med Ramipril 5 mg every day at 9am")
    await (await (await app.open("family")).follow("Settings: Dad")).press("Save", simple="on", summary="20:00")
    await world.at("2027-03-02 09:00")
    assert "09:00 Ramipril 5 mg unanswered" in (await app.open("family")).text
    his = await visit(dad)
    assert len(his.page.select("button")) == 1
    assert "Next dose: Wed 3 Mar, 09:00" in (await his.press("Taken")).text
    assert "taken 09:00" in (await app.open("family")).text


async def test_the_simple_view_does_not_ask_for_a_dose_that_is_long_past(world, me, app):
    await me.says("/med Ramipril 5 mg every day at 9am")
    await world.at("2027-03-02 09:00")
    await world.at("2027-03-02 20:00")
    assert "Without an answer 09:00 · Ramipril" in (await app.open("now")).text
    assert not app.page.select("main button")


async def test_a_watcher_sees_no_day_until_she_may_manage(world, me, app, visit):
    await link_up(me, guest := world.person(STRANGER))
    await me.says("/med Ramipril 5 mg every day at 9am")
    hers = await visit(guest)
    assert "You see nothing else" in hers.text
    await (await (await app.open("family")).follow("Person99")).press("Save", manages="on")
    assert "Ramipril" in (await hers.open("family")).text
    assert (await hers.open("today")).status == 403


async def test_a_profile_is_erased_only_after_a_question(me, app):
    await (await app.open("family/add")).press("Add a profile", name="Mia")
    await (await app.follow("Settings: Mia")).press("Erase this profile")
    assert "cannot be undone" in app.question
    assert "Mia" in await me.says("/watchers")
    assert "Nobody is here yet" in (await app.press("Erase everything")).text
