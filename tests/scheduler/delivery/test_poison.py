"""One message, update or reminder goes wrong, and everything else goes on."""

import asyncio

import pytest
from aiohttp import web
from sqlalchemy import text, update

from bot import weather
from bot.dispatch import workers
from bot.llm import models
from bot.views import pushes
from scheduler import alarm
from storage.tables import InboxEntry, Item
from tests.support.model import calls, tool
from tests.support.process import until
from tests.support.telegram import ApiError
from tests.support.troubles import refuse, running, shown
from tests.support.world import FRIEND, OWNER, instant

UNPARSABLE = ApiError(400, "Bad Request: can't parse entities: unsupported start tag")


async def hangs(_):
    await asyncio.Event().wait()


async def test_refused_formatting_goes_again_as_plain_text_with_its_buttons(world, me):
    await me.says("/remind at 9:00 R&D <review>")
    refuse(world, UNPARSABLE, only=lambda given: "parse_mode" in given)
    push = (await world.at("2027-03-02 09:00")).only
    assert push.html == "⏰ R&D <review>"
    assert "✅ Done" in push.buttons


async def test_refused_buttons_cost_only_the_buttons(world, me):
    await me.says("/remind at 9:00 Tablets")
    refuse(world, ApiError(400, "Bad Request: BUTTON_DATA_INVALID"), only=lambda given: "reply_markup" in given)
    assert (await world.at("2027-03-02 09:00")).only.text == "⏰ Tablets"


async def test_an_answer_for_a_message_that_was_deleted_comes_as_a_new_one(world, me):
    card = (await me.says("/remind at 9:00 Tablets")).only
    refuse(world, ApiError(400, "Bad Request: message to edit not found"), "editMessageText")
    answer = (await me.presses("Undo")).only
    assert "Taken back" in answer
    assert answer.id != card.id


@pytest.mark.both_databases
@pytest.mark.logs_errors
async def test_what_can_never_be_sent_is_kept_with_its_reason_and_shown_to_the_owner(world, me):
    await me.says("/start")
    await world.friend.says("/remind at 9:00 Cursed")
    await world.friend.says("/remind at 9:00 Fine")
    refuse(
        world,
        ApiError(400, "Bad Request: NEVER_THIS"),
        only=lambda given: "⏰" in given["text"] and "Cursed" in given["text"],
    )
    arrived = await world.at("2027-03-02 09:00")
    assert [message.text for message in arrived if message.chat == FRIEND] == [
        "⏰ Fine",
        "⚠️ I could not send you this, and will not try again: Cursed",
    ]
    [notice] = [message for message in arrived if message.chat == OWNER]
    assert "Never_this" in notice
    assert "Cursed" not in notice
    assert "reminder · Never_this" in await me.says("/stats")


@pytest.mark.both_databases
@pytest.mark.logs_errors
async def test_an_update_that_keeps_raising_is_set_aside_and_the_person_is_told(world, me, monkeypatch):
    route, tries = workers.route, []

    def faulty(context):
        job = route(context)
        if "Cursed" in context.text:
            tries.append(context.entry.id)
            raise KeyError
        return job

    monkeypatch.setattr(workers, "route", faulty)
    me.write("/remind at 9:00 Cursed")
    apology, card = await me.says("/remind at 9:00 Fine")
    assert "set that message aside. Nothing was saved." in apology
    assert "Fine" in card
    assert len(tries) == workers.TRIES
    assert (await world.at("2027-03-02 09:00")).only.text == "⏰ Fine"
    assert "Updates set aside: 1" in await me.says("/stats")


@pytest.mark.both_databases
@pytest.mark.logs_errors
async def test_a_stored_update_that_cannot_even_be_loaded_does_not_block_its_chat(world, me):
    await world.settle()
    me.write("/list")
    await world.intake.poll(0)
    await world.database.run(lambda tx: tx.execute(update(InboxEntry).values(incoming={})))
    apology, card = await me.says("/remind at 9:00 Fine")
    assert "⚠️" in apology
    assert "Fine" in card


@pytest.mark.logs_errors
async def test_an_update_of_an_unknown_shape_does_not_block_those_behind_it(world, me):
    world.telegram.deliver(world.telegram.update(message={"chat": "?"}))
    world.telegram.deliver(world.telegram.update(kind_of_the_future={}))
    assert "Fine" in await me.says("/remind at 9:00 Fine")
    assert not world.telegram.unconfirmed


@pytest.mark.both_databases
@pytest.mark.logs_errors
@pytest.mark.parametrize("shows", ["at once", "at the commit"])
async def test_a_reminder_that_cannot_be_fired_is_set_aside_and_its_batch_goes_out(world, me, monkeypatch, shows):
    for title in "Apple", "Cursed", "Walnut":
        await me.says(f"/remind at 9:00 {title}")
    if shows == "at once":
        await world.database.run(lambda tx: tx.execute(update(Item).filter_by(title="Cursed").values(schedule="?")))
    else:
        advance = alarm._advance

        def twice(reminder, *more):
            was = reminder.next_start, reminder.next_due
            firings = advance(reminder, *more)
            if reminder.item.title == "Cursed":
                reminder.next_start, reminder.next_due = was
                firings += advance(reminder, *more)
            return firings

        monkeypatch.setattr(alarm, "_advance", twice)
    assert [message.text for message in await world.at("2027-03-02 09:00")] == [
        "⏰ Apple",
        "⚠️ I could not send you this, and will not try again: Cursed",
        "⏰ Walnut",
    ]
    assert not await world.after(days=1)


@pytest.mark.both_databases
@pytest.mark.logs_errors
async def test_a_snooze_that_cannot_be_read_costs_neither_the_other_snoozes_nor_its_series(world, me):
    for title in "Apple", "Cursed", "Walnut":
        await me.says(f"/remind every day at 9:00 {title}")
    for push in await world.at("2027-03-02 09:00"):
        await me.presses("10 min", on=push)
    await world.database.run(lambda tx: tx.execute(text("UPDATE occurrences SET state = '?' WHERE title = 'Cursed'")))
    await world.after(minutes=10)
    assert sorted(message.text for message in world.telegram.messages[-3:]) == [
        "⏰ Apple",
        "⏰ Walnut",
        "⚠️ I could not send you this, and will not try again: Cursed",
    ]
    assert "⏰ Cursed" in await world.at("2027-03-03 09:00")


@pytest.mark.logs_errors
async def test_a_reminder_whose_item_cannot_even_be_loaded_stops_no_other(world, me):
    for title in "Cursed", "Fine":
        await me.says(f"/remind at 9:00 {title}")
    await world.database.run(lambda tx: tx.execute(text("UPDATE items SET kind = '?' WHERE title = 'Cursed'")))
    assert "⏰ Fine" in await world.at("2027-03-02 09:00")


@pytest.mark.logs_errors
async def test_a_reminder_that_cannot_be_worded_takes_no_other_of_its_digest_down(world, me, monkeypatch):
    titles = [f"Task{number}" for number in range(7)]
    for title in titles:
        await me.says(f"/remind at 9:00 {title}")
    push = pushes.push

    def faulty(tx, say, chat, firings, weather):
        if any(firing.reminder.item.title == "Task3" for firing in firings):
            raise KeyError
        return push(tx, say, chat, firings, weather)

    monkeypatch.setattr(pushes, "push", faulty)
    await world.at("2027-03-02 12:00")
    await me.hears()
    assert [len(shown(world, f"⏰ {title}")) for title in titles] == [1, 1, 1, 0, 1, 1, 1]
    assert shown(world, "will not try again: Task3")


@pytest.mark.both_databases
async def test_a_whole_day_that_is_given_the_hour_of_its_reminder_is_announced_again(world, me, model):
    day_before = tool("set_reminder", message="Plumber", minutes_before=24 * 60)
    model.will(calls(tool("create_appointment", title="Plumber", date="2027-03-04"), day_before), "Ok.")
    card = (await me.says("Book the plumber for Thursday, and tell me the day before")).only
    assert "all day" in await world.at("2027-03-03 09:00")
    await world.after(hours=1)
    assert "⏰ Plumber\nThu 4 Mar, 09:00" in await me.says("Thursday at 9:00", replying_to=card)


@pytest.mark.both_databases
async def test_moving_one_date_of_a_series_announces_no_later_one_twice(world, me, model):
    daily = tool("create_appointment", title="Ward", date="2027-03-10", time="10:00", repeat="FREQ=DAILY")
    model.will(calls(daily, tool("set_reminder", message="Ward", minutes_before=3 * 24 * 60)), "Ok.")
    card = (await me.says("Book the ward round daily at 10:00 from the 10th, and tell me three days ahead")).only
    for day in 7, 8, 9:
        assert f"{day + 3} Mar, 10:00" in await world.at(f"2027-03-0{day} 10:00")
    await world.after(hours=1)
    await me.presses("Change", on=card)
    await me.presses("Move next")
    await me.says("10 March at 15:00")
    assert "Wed 10 Mar, 15:00" in shown(world, "⏰")[3]
    assert "Sat 13 Mar, 10:00" in (await world.at("2027-03-10 10:00")).only


async def test_while_the_model_hangs_reminders_and_other_chats_are_untouched(world, me, model, brisk):
    await me.says("/remind at 9:00 Tablets")
    model.will(hangs)
    async with running(world, MODEL_DEADLINE_SECONDS=3600):
        me.write("How was your day?")
        await until(lambda: model.requests)
        world.clock.wall = instant("2027-03-02 09:00")
        world.friend.write("/list")
        assert await until(lambda: shown(world, "⏰ Tablets") and shown(world, "Nothing is coming up"))


async def test_a_turn_whose_model_hangs_ends_at_its_deadline_with_a_true_answer(world, me, model):
    world.configure(MODEL_DEADLINE_SECONDS=0.05)
    model.otherwise = hangs
    assert (await me.says("How was your day?")).text.startswith("The model took too long. Nothing was saved.\n")


@pytest.mark.parametrize("body", ["<html>Hello</html>", '{"error": {"message": "busy"}}', '{"choices": []}'])
async def test_nonsense_inside_a_200_leaves_what_was_saved_and_says_so(world, me, model, monkeypatch, body):
    monkeypatch.setattr(models, "RETRY_SECONDS", 0)
    model.will(calls(tool("set_reminder", message="Tablets", when="2027-03-02 09:00")))
    model.otherwise = lambda _: web.Response(text=body, content_type="application/json")
    assert "Only what is shown above is saved." in await me.says("Book my tablets at 9:00, as a reminder")
    assert (await world.at("2027-03-02 09:00")).only.text == "⏰ Tablets"


async def test_a_reminder_does_not_wait_for_weather_that_hangs(world, me, model, brisk, monkeypatch):
    monkeypatch.setattr(weather, "TIMEOUT_SECONDS", 3600)
    model.will(calls(tool("create_appointment", title="Walk", date="today", time="9:30", location="Munich")), "Ok.")
    await me.says("Book a walk today at 9:30 in Munich")
    world.weather.requests.clear()
    world.weather.instead = hangs
    world.clock.wall = instant("2027-03-02 08:50")
    async with running(world):
        await until(lambda: world.weather.requests)
        world.clock.wall = instant("2027-03-02 09:00")
        assert await until(lambda: shown(world, "⏰ Walk"))


async def test_the_stored_text_is_sent_with_no_model_in_between(world, me, model):
    await me.says("Remind me at 9:00 to drink water")
    assert (await world.at("2027-03-02 09:00")).only.text == "⏰ drink water"
    assert not model.requests
