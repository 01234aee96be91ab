"""Who gets in, groups, and what belongs to whom."""

import sqlite3
from contextlib import closing

import pytest

from bot.chat import access
from tests.support.telegram import BOT
from tests.support.world import FRIEND, GROUP, OWNER, STRANGER


def stored_words(world):
    with closing(sqlite3.connect(world.database.file)) as connection:
        return "\n".join(connection.iterdump())


async def owner_link(world):
    await world.settle()
    return await world.database.run(lambda tx: access.new_owner_token(tx, world.clock.now()))


async def bot_is_added(world, by):
    message = world.telegram.message(by, GROUP)
    statuses = {f"{when}_chat_member": {"status": s, "user": BOT} for when, s in (("old", "left"), ("new", "member"))}
    world.telegram.deliver(world.telegram.update(my_chat_member=message | statuses))
    return await world.settle()


async def test_a_stranger_gets_one_line_with_their_id_and_leaves_no_words(world):
    stranger = world.person(STRANGER)
    assert f"private bot. Its owner can let you in with your id: {STRANGER}" in await stranger.says(
        "/remind in 1 hour Zebra"
    )
    assert not await stranger.says("/start guess")
    assert "Zebra" not in stored_words(world)


@pytest.mark.both_databases
async def test_the_owner_link_works_once_and_expires(world):
    world.configure(ALLOWED_USERS=None)
    stale = await owner_link(world)
    await world.after(days=2)
    assert "private bot" in await world.person(STRANGER).says(f"/start {stale}")
    token = await owner_link(world)
    assert "Hello!" in await world.me.says(f"/start {token}")
    assert "private bot" in await world.friend.says(f"/start {token}")
    assert "Requests" in await world.me.says("/stats")


@pytest.mark.both_databases
async def test_an_invited_person_gets_in_and_falls_silent_when_revoked(world, me):
    token = (await me.says("/invite")).text.rpartition("=")[2]
    guest = world.person(STRANGER)
    await guest.says(f"/start {token}")
    assert "Only the owner" in await guest.says("/invite")
    await guest.says("/remind in 1 hour Tea")
    assert f"Person{STRANGER}" in await me.says("/users")
    await me.presses("Revoke")
    await me.presses("Revoke")
    assert not await guest.says("/list")
    assert not await world.after(hours=1)


@pytest.mark.both_databases
async def test_two_people_never_see_or_touch_each_others(world, me):
    card = (await me.says("/remind tomorrow at 10:00 Therapy")).only
    push = (await me.says("/remind in 1 minute Secret")) and (await world.after(minutes=1)).only
    theirs = (await world.friend.says("/list")).only
    answers = [
        await world.friend.says(words) for words in ("/cancel 1", "/cancel therapy", "/undo", "/history", "/export")
    ]
    for data in [*card.buttons.values(), *push.buttons.values(), "cancel:1", "export:1", "revoke:11"]:
        answers.append(await world.friend.sends_button(data, theirs))
    assert not any("Therapy" in answer or "Secret" in answer for answer in answers)
    assert "Therapy" in await me.says("/list")
    assert "not marked done" in await me.says("/history")


async def test_a_group_is_open_to_its_members_once_an_allowed_person_adds_the_bot(world):
    assert "commands and replies" in await bot_is_added(world, by=OWNER)
    assert "Reminder set" in await world.person(STRANGER, chat=GROUP).says("/remind tomorrow at 7:00 Bins")
    assert "private bot" in await world.person(STRANGER).says("/list")
    assert "private bot" in await world.person(STRANGER, chat=GROUP - 1).says("/list")


async def test_a_group_keeps_no_chatter_and_shows_nothing_private(world, me):
    await me.says("/remind tomorrow at 10:00 Therapy")
    here = world.person(OWNER, chat=GROUP)
    assert "Nothing is coming up" in await here.says(f"/list@{BOT['username']}")
    for chatter in "Remind me tomorrow at 7 to buy Pizza", "/remind@other_bot tomorrow Pizza", "@other_bot Pizza":
        assert not await here.says(chatter)
    assert "Pizza" not in stored_words(world)
    assert "Only the owner can do that, in a private chat" in await here.says("/invite")


async def test_a_group_reminder_returns_to_its_topic_mentions_its_person_and_shows_who_did_it(world):
    topic = {"chat": GROUP, "message_thread_id": 5, "is_topic_message": True}
    await world.person(OWNER, **topic).says(f"@{BOT['username']} remind me at 9:00 to put the bins out")
    push = (await world.at("2027-03-02 09:00")).only
    assert push.thread == 5
    assert f'<a href="tg://user?id={OWNER}">Person{OWNER}</a>' in push.html
    assert f"Done by Person{STRANGER}" in await world.person(STRANGER, **topic).presses("Done")


async def test_in_a_group_a_question_is_answered_by_a_reply_of_the_one_who_was_asked(world):
    asker, other = world.person(OWNER, chat=GROUP), world.person(FRIEND, chat=GROUP)
    question = (await asker.says("/remind Bins")).only
    assert "reply to this message" in question
    assert "Reminder set" not in await other.says("18:00", replying_to=question)
    assert "Reminder set: Bins" in await asker.says("19:00", replying_to=question)


async def test_remind_in_reply_to_someones_message_takes_its_words(world):
    theirs = world.telegram.message(FRIEND, GROUP, text="Bring the cake tin back")
    card = await world.person(OWNER, chat=GROUP).says("/remind tomorrow at 9:00", reply_to_message=theirs)
    assert "Reminder set: Bring the cake tin back" in card


async def test_forwarded_words_give_no_orders_and_at_most_a_proposal(me):
    await me.says("/remind tomorrow at 10:00 Dentist")
    assert "Nothing was saved" in await me.forwards("/cancel 1")
    assert "Shall I add Parents' evening" in await me.forwards(
        "Parents' evening on Thursday at 7pm", written="2027-03-01 12:00"
    )
    assert "Parents" not in await me.says("/list")
    assert "Thu 4 Mar, 19:00" in await me.presses("Add")
    assert "Dentist" in await me.says("/list")


async def test_forget_erases_the_chat_after_one_confirmation(world, me):
    await world.friend.says("/remind in 2 hours Theirs")
    card = (await me.says("/remind every day at 9:00 Lithium")).only
    undo = card.buttons["↩️ Undo"]
    await world.at("2027-03-02 09:00")
    await me.says("/forget")
    assert "Lithium" in stored_words(world)
    assert "is erased" in await me.presses("Erase everything")
    assert "Lithium" not in stored_words(world)
    await me.says("/remind in 3 days New")
    assert "nothing left to undo" in await me.sends_button(undo, card)
    assert [message.text.splitlines()[0] for message in await world.after(days=2)] == ["⏰ Theirs"]


@pytest.mark.both_databases
async def test_in_a_group_forget_and_feed_need_an_allowed_person(world):
    owner, member = world.person(OWNER, chat=GROUP), world.person(STRANGER, chat=GROUP)
    await owner.says("/remind tomorrow at 9:00 Bins")
    await owner.says("/forget")
    for answer in await member.says("/forget"), await member.says("/feed"), await member.presses("Erase everything"):
        assert "Only someone whom the bot's owner has let in" in answer
    await owner.presses("Erase everything")
    assert "Nothing is coming up" in await member.says("/list")
