import pytest

from tests.support.family import heard_by, last_to, link_up
from tests.support.restoring import back_up_now, lose_disk, put_back

ELIQUIS = "med Eliquis 5 mg every day at 9am"


@pytest.fixture
async def dad(world, me):
    world.without_model()
    await link_up(me, dad := world.person(32), "/manage Dad")
    return dad


async def alerted(world, me):
    await me.says(f"/for Dad {ELIQUIS}")
    await world.at("2027-03-02 09:00")
    return (await world.at("2027-03-02 09:30")).only


async def test_a_managers_yes_answers_an_alert_only_while_that_is_the_last_message(world, me, dad):
    alert = await alerted(world, me)
    await me.says("/list")
    await me.says("yes")
    assert "no answer" in alert
    await me.says("yes", replying_to=alert)
    assert "taken after all" in alert


async def test_a_managers_own_pills_are_not_the_alerts(world, me, dad):
    await me.says("/med Iron 50 mg every day at 10am")
    alert = await alerted(world, me)
    await me.says("I took my pills")
    assert "no answer" in alert


@pytest.mark.parametrize("edited", ["Remind me at 6pm to call Tom", "Remind Mum at 6pm to call Tom"])
async def test_an_edit_that_names_another_person_is_refused(world, me, dad, edited):
    await link_up(me, world.person(33), "/manage Mum")
    await me.says("Remind Dad at 6pm to call Tom")
    assert "changed nothing" in await me.edits(edited)
    assert [message.chat for message in await world.at("2027-03-02 18:00")] == [dad.chat]


async def test_a_second_edit_corrects_what_the_first_has_left_alone(world, me, dad):
    await me.says("Remind Dad at 6pm to call Tom")
    await me.edits("Remind Dad at 6pm to call Tom")
    await me.edits("Remind Dad at 7pm to call Tom")
    assert not await world.at("2027-03-02 18:00")
    assert "call Tom" in await world.at("2027-03-02 19:00")


@pytest.mark.parametrize("words", ["I have to call an ambulance", "I need to go to the hospital", "help", "help me"])
async def test_what_may_be_a_call_for_help_reaches_the_manager(me, dad, words):
    assert "passed your words on" in await dad.says(words)
    assert words in last_to(me)


@pytest.mark.both_databases
async def test_a_restore_keeps_the_medicines_of_a_profile_that_was_handed_over_since(world, me, tmp_path):
    await me.says("/profile Mia")
    await me.says(f"/for Mia {ELIQUIS}")
    backup = back_up_now(world, tmp_path)
    await link_up(me, mia := world.person(40), "/for Mia handover")
    await put_back(world, backup)
    assert "Eliquis" in heard_by(mia, await world.at("2027-03-02 09:00"))


async def test_a_profiles_dose_rings_while_access_is_suspended_after_a_restore(world, me, tmp_path):
    await me.says("/profile Mia")
    await me.says(f"/for Mia {ELIQUIS}")
    backup = back_up_now(world, tmp_path)
    await lose_disk(world)
    await put_back(world, backup)
    assert "Eliquis" in heard_by(me, await world.at("2027-03-02 09:00"))


async def test_a_personal_command_for_someone_else_is_not_taken_for_a_reminder(me, dad):
    assert "Only Dad can do that" in await me.says("/for Dad notify 15")
