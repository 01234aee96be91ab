"""How a watch begins and ends, and what it lets a guest do."""

import pytest

from storage.pruning import prune
from tests.support.family import code_in, heard_by, last_to, link_up
from tests.support.world import GROUP, STRANGER

PILL = "/med Ramipril 5 mg every day at 9:00"


@pytest.fixture
def guest(world):
    return world.person(STRANGER)


async def misses_a_dose(world):
    await world.at("2027-03-02 09:00")
    return await world.at("2027-03-02 09:20")


@pytest.mark.both_databases
async def test_a_link_works_for_one_person_once_and_both_see_the_watch(world, me, guest):
    code = code_in(await me.says("/watch 20"))
    assert "your own link" in await me.says(f"/start {code}")
    assert "Person11 asks you to watch over them" in await guest.says(f"/start {code}")
    assert "used already" in await world.friend.says(f"/start {code}")
    assert "private bot" in await world.person(98).says(f"/start {code}")
    assert "You watch over Person11, and are told of a missed dose after 20 minutes" in await guest.presses("Accept")
    assert "Person99 watches over you" in last_to(me)
    assert "Person99 watches over you" in await me.says("who watches me?")
    assert "used already" in await guest.says(f"/start {code}")
    assert "By a watch: Person99 watches over Person11" in await me.says("/users")


async def test_nothing_is_heard_before_accept_or_after_no(world, me, guest):
    await me.says(PILL)
    await guest.says(f"/start {code_in(await me.says('/watch 20'))}")
    assert not heard_by(guest, await misses_a_dose(world))
    await guest.presses("No")
    assert "has said no" in last_to(me)
    assert "private bot" in await guest.says("hello")


async def test_a_link_lapses(world, me, guest):
    code = code_in(await me.says("/watch"))
    await world.after(days=8)
    assert "private bot" in await guest.says(f"/start {code}")


@pytest.mark.parametrize(
    ("command", "answer"),
    [
        ("/watch 0", "1 to 1440"),
        ("/watch soon", "gives you a link"),
        ("/manage", "What do you call"),
        ("/for Dad", "nobody"),
    ],
)
async def test_bad_input_is_explained(me, command, answer):
    assert answer in await me.says(command)


async def test_a_group_gets_no_link(world):
    assert "private chats" in await world.person(11, chat=GROUP).says("/watch")


async def test_a_guest_can_only_watch_and_costs_no_model_call(world, me, guest):
    world.with_model()
    await link_up(me, guest)
    for words in "/remind at 9 Tea", "Remind me at 9 to drink tea", "Write me a poem", "/watch", "/manage Mum", "/feed":
        assert "here as a watcher" in await guest.says(words)
    assert "here as a watcher" in await guest.forwards("Party on Friday at 8")
    assert "here as a watcher" in await guest.sends_button("settings", last_to(guest))
    assert "too old" in await guest.sends_button("for:1:open/1", last_to(guest))
    assert "private bot" in await world.person(STRANGER, chat=GROUP).says("/start")
    assert not world.model.requests


async def test_a_guest_outlasts_the_pruning_of_strangers(world, me, guest):
    await link_up(me, guest)
    await world.after(days=30)
    await prune(world.database, world.clock.wall)
    assert "Person99 watches over you" in await me.says("/watchers")


@pytest.mark.both_databases
@pytest.mark.parametrize("words", [("/watchers", "End"), ("/forget", "Erase")])
@pytest.mark.parametrize("by_watcher", [False, True])
async def test_either_side_ends_it_and_the_other_is_told(world, me, guest, by_watcher, words):
    await me.says(PILL)
    await link_up(me, guest)
    await world.at("2027-03-02 09:00")
    ending, other = (guest, me) if by_watcher else (me, guest)
    await ending.says(words[0])
    await ending.presses(words[1])
    assert "no longer watch" in last_to(other)
    assert not heard_by(guest, await world.at("2027-03-02 09:20"))
    assert "private bot" in await guest.says("/watchers")


@pytest.mark.both_databases
async def test_revoking_someone_ends_their_watches_and_no_link_brings_them_back(world, me, guest):
    await me.says(f"/invite {STRANGER}")
    await link_up(world.friend, guest)
    await me.says("/users")
    await me.presses("Revoke")
    await me.presses("Revoke")
    assert "Person99 no longer watches over you" in last_to(world.friend)
    assert "Accept" not in str(await guest.says(f"/start {code_in(await world.friend.says('/watch'))}"))


async def test_a_reminder_is_heard_of_only_while_it_is_marked(world, me, guest):
    await link_up(me, guest)
    await me.says("/remind every day at 9:00 Secret")
    card = (await me.says("/remind every day at 9:00 Blood pressure")).only
    assert "Watchers hear" in await me.says("watch this", replying_to=card)
    heard = heard_by(guest, await misses_a_dose(world))
    assert "Blood pressure, due 09:00: no answer" in heard
    assert "Secret" not in heard
    await me.presses("Change", on=card)
    await me.presses("Don't tell")
    await world.at("2027-03-03 09:00")
    assert not heard_by(guest, await world.at("2027-03-03 10:00"))
    await me.presses("Undo")
    await world.at("2027-03-04 09:00")
    assert heard_by(guest, await world.at("2027-03-04 10:00"))
