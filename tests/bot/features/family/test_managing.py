"""Looking after another chat's medicines and reminders from one's own."""

import json

import pytest

from tests.support.family import heard_by, last_to, link_up
from tests.support.model import calls, tool
from tests.support.world import STRANGER


@pytest.fixture
async def dad(world, me):
    """He came in by the manager's link, and has then moved to New York."""
    await link_up(me, dad := world.person(STRANGER), "/manage Dad 20")
    await dad.says("/timezone New York")
    await dad.says("/book Friday at 10:00 Urologist")
    return dad


def for_dad(name, **arguments):
    return calls(tool("for_person", name="dad", tool=name, arguments=json.dumps(arguments)))


async def test_the_parent_only_taps_accept_and_has_the_managers_zone_and_no_model(world, me):
    world.with_model()
    await me.says("/timezone Lisbon")
    accepted = await link_up(me, dad := world.person(STRANGER), "/manage Dad")
    assert "may manage" in accepted
    assert "Lisbon" in accepted
    assert "Reminder set" in await dad.says("Remind me tomorrow at 9 to water the plants")
    assert "did not understand" in await dad.says("Write me a poem")
    for command in "/manage Mum", "/feed":
        assert "Only someone" in await dad.says(command)
    assert not world.model.requests


@pytest.mark.both_databases
async def test_a_reminder_rings_there_in_that_zone_and_both_get_the_card(world, me, dad):
    card = (await me.says("Remind Dad every day at 8:00 to take the drops")).only
    assert card.text.startswith("👤 For Dad · Times are those of New York.\n✅ Reminder set: take the drops")
    assert last_to(dad).text.startswith("👤 From Person11\n✅ Reminder set: take the drops")
    assert (await world.at("2027-03-02 14:00")).only.chat == dad.chat
    assert "drops" not in await me.says("/list")


async def test_in_german_and_by_a_name_of_ones_own(world):
    anna, papa = world.person(11, language="de"), world.friend
    await link_up(papa, anna)
    await papa.presses("Let Person11 manage")
    await anna.presses("umbenennen")
    await anna.says("Papa")
    assert "Für Papa" in await anna.says("Erinnere Papa täglich um 8 Uhr an die Tropfen")
    assert "Tropfen" in last_to(papa)
    assert "Ramipril" in await anna.says("Papa nimmt Ramipril 5 mg täglich um 9 Uhr")
    await world.at("2027-03-02 09:00")
    assert "genommen" in await anna.says("Papa hat Ramipril genommen")
    assert "1 von 1" in await anna.says("Papas Bericht")


async def test_a_question_goes_to_the_manager_and_leaves_the_parents_own_open(world, me, dad):
    await dad.says("/remind Call Eva")
    assert "For Dad" in await me.says("/for Dad med Ramipril 5 mg")
    assert "Ramipril" in await me.says("8:00")
    assert "Ramipril" in last_to(dad)
    assert "Reminder set: Call Eva" in await dad.says("tomorrow at 9")
    await me.says("/for Dad remind Buy bread")
    assert "Reminder set: Buy bread" in await me.presses("tomorrow 09:00")


async def test_buttons_change_and_undo_there(world, me, dad):
    await me.says("/for Dad tomorrow at 9:00 Call Eva")
    await me.presses("Change")
    await me.presses("Move")
    assert "Changed: Call Eva" in await me.says("tomorrow at 11:00")
    assert "11:00" in last_to(dad)
    assert "As before" in await me.says("/undo")
    assert last_to(dad).text == "👤 From Person11\n↩️ As before: Call Eva"
    await me.says("/for Dad")
    await me.presses("Call Eva")
    await me.presses("Cancel")
    assert "Cancelled: Call Eva" in last_to(dad)
    await me.presses("Undo")
    assert "Call Eva" in await dad.says("/list")


async def test_a_refusal_tells_the_time_of_that_zone(world, me, dad):
    await me.says("/for Dad tomorrow at 9:00 Call Eva")
    await me.presses("Change")
    await me.presses("Move")
    assert "Mon 1 Mar, 11:00 is in the past" in await me.says("1 March 2027 at 11:00")


async def test_an_edited_message_replaces_what_it_made(world, me, dad):
    await me.says("Remind Dad tomorrow at 9:00 to call Eva")
    await me.edits("Remind Dad tomorrow at 10:00 to call Eva")
    listed = (await dad.says("/list")).text
    assert (listed.count("call Eva"), listed.count("10:00")) == (1, 2)


async def test_the_report_goes_to_the_manager_alone(world, me, dad):
    await me.says("/for Dad med Ramipril 5 mg every day at 8:00")
    await world.at("2027-03-02 14:00")
    await dad.presses("Taken")
    before = last_to(dad)
    assert "Ramipril" in await me.says("Dad's medicines")
    picture, _, table = await me.says("Dad's report")
    assert picture.photo
    assert "1 of 1 taken" in picture
    assert b"08:00,Ramipril 5 mg,taken" in table.file
    assert last_to(dad) is before


async def test_appointments_stay_out_of_reach(world, me, dad):
    shown = (await me.says("/for Dad")).only
    assert "Urologist" not in shown
    for data in (
        "open/1",
        "cancel/1",
        "edit/1/title",
        "export/1",
        "history/0",
        "forget/1",
        *map("undo/{}".format, range(9)),
    ):
        assert "Urologist" not in await me.sends_button(f"for:1:{data}", shown)
    assert "Urologist" in await dad.says("/list")


async def test_the_parent_takes_the_right_back_and_only_the_parent_gives_it(world, me, dad):
    card = (await me.says("/for Dad tomorrow at 9:00 Call Eva")).only
    await dad.says("/watchers")
    await dad.presses("only watch")
    assert "too old" in await me.presses("Undo", on=card)
    assert "too old" in await me.sends_button("watch-manage:1:1", card)
    assert "manage nobody" in await me.says("/for Dad report")


async def test_a_guest_may_manage_where_they_are_let(world, me):
    await link_up(me, guest := world.person(STRANGER))
    await me.presses("Let Person99 manage")
    assert "Reminder set" in await guest.says("Remind Person11 at 9:00 to stretch")
    assert "stretch" in heard_by(me, await world.at("2027-03-02 09:00"))


@pytest.mark.both_databases
async def test_two_who_manage_each_other_can_write_at_once(world, me):
    await link_up(me, world.friend, "/manage Ben")
    await link_up(world.friend, me, "/manage Anna")
    for number in range(5):
        me.write(f"/for Ben tomorrow at 9:00 Walk{number}")
        world.friend.write(f"/for Anna tomorrow at 9:00 Swim{number}")
    await world.settle()
    await world.after(minutes=1)
    assert (await me.says("/list")).text.count("Swim") == (await world.friend.says("/list")).text.count("Walk") == 5


async def test_the_model_acts_there_through_one_tool(world, me, dad):
    await world.stop()
    world.with_model()
    world.model.will(
        for_dad("set_reminder", message="Drops", when="2027-03-03T08:00", repeat="FREQ=DAILY"),
        for_dad("watch_reminder", id=2, watched=True),
        for_dad("list"),
        for_dad("cancel_reminder", reminder_id=1),
        "Done.",
    )
    replies = await me.says("My father needs his drops each morning")
    assert "For Dad" in replies
    assert "Nothing was changed" not in replies
    assert last_to(dad).text.startswith("👤 From Person11\n✅ Reminder set: Drops")
    assert "Watchers hear" in last_to(dad)
    asked = world.model.requests[-1]
    assert "for_person" in json.dumps(asked.body["tools"])
    assert "Dad (there it is Tuesday 2027-03-02 02:00)" in asked.text
    assert "Urologist" not in asked.text
    assert "no item 1" in asked.text

    world.model.will(for_dad("cancel_reminder", reminder_id=2), "Please confirm.")
    assert "Drops" in await me.says("He no longer needs those")
    assert "Cancelled" not in last_to(dad)
    await me.presses("Yes")
    assert "Cancelled: Drops" in last_to(dad)
