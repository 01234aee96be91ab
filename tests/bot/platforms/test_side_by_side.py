"""A second platform beside Telegram, and agendas with several channels or none."""

import asyncio
from datetime import datetime

import pytest

from bot import app
from scheduler.agenda.writes import Agenda, Author
from scheduler.delivery.courier import TryLater
from scheduler.reminders import operations as reminders
from scheduler.time.schedule import Schedule
from storage import channels, chats, due, people, pruning
from storage.tables import Account, AccountId, Chat
from tests.support.chats import telegram_chat
from tests.support.pigeon import Pigeon
from tests.support.world import OWNER, instant

AT_NINE = Schedule(start=datetime(2027, 3, 2, 9))


@pytest.fixture
def pigeon(world):
    world.without_model()
    return Pigeon(world)


@pytest.mark.both_databases
async def test_a_person_with_a_word_for_an_id_is_served_like_any_other(world, me, pigeon):
    assert "with your id: ada" in await pigeon.says("ada", "/list")
    await me.says("/invite ada")
    assert "Reminder set" in await pigeon.says("ada", "Remind me at 9:00 to feed the birds")
    await me.says("Remind me at 9:00 to stretch")
    ada = await world.database.read(lambda tx: people.with_account(tx, AccountId("pigeon", "ada")))
    assert (ada.is_guest, ada.name) == (False, "Ada")

    before = len(pigeon.letters)
    assert "birds" not in (await world.at("2027-03-02 09:00")).only
    await world.after(minutes=1)
    assert [(each.room, "feed the birds" in each.text) for each in pigeon.letters[before:]] == [("loft of ada", True)]
    await pigeon.presses("ada", "Done")
    assert "done " in await pigeon.says("ada", "/history")
    assert "/remind" in await pigeon.says("ada", "/help")


@pytest.mark.logs_errors
async def test_a_file_that_the_platform_cannot_take_is_refused_in_words(me, pigeon):
    await me.says("/invite ada")
    await pigeon.says("ada", "Remind me at 9:00 to feed the birds")
    assert "pigeon takes no files" in await pigeon.says("ada", "/export")


async def test_the_same_id_on_another_platform_is_another_person(me, pigeon):
    await me.says("/todo Renew passport")
    assert "private bot" in await pigeon.says(str(OWNER), "/todo", room=str(OWNER))


async def test_a_platform_that_takes_nothing_holds_up_no_other(world, me, pigeon):
    await me.says("/invite ada")
    await pigeon.says("ada", "Remind me at 9:00 to feed the birds")
    await me.says("Remind me at 9:00 to stretch")
    pigeon.fault = TryLater(30)
    assert "stretch" in await world.at("2027-03-02 09:00")
    pigeon.fault, before = None, len(pigeon.letters)
    await world.after(minutes=1)
    assert ["feed the birds" in letter.text for letter in pigeon.letters[before:]] == [True]


@pytest.mark.logs_errors
async def test_an_intake_that_fails_is_started_again_while_the_other_goes_on(world, pigeon, monkeypatch):
    monkeypatch.setattr(app, "RESTART_SECONDS", 0)
    await world.start()
    running = world.app
    await world.stop()
    starts, third_start = [], asyncio.Event()

    async def failing():
        starts.append("pigeon")
        if len(starts) < 3:
            raise ConnectionError
        third_start.set()

    async with app.assembled(running.services.settings, [pigeon, Other(world)], world.clock) as both:
        working = asyncio.create_task(both.work({"pigeon": failing}))
        await asyncio.wait([working, asyncio.create_task(third_start.wait())], return_when=asyncio.FIRST_COMPLETED)
        assert not working.done()
        working.cancel()
        await asyncio.wait([working])


class Other(Pigeon):
    name = "other"


@pytest.mark.both_databases
async def test_with_two_channels_answers_go_back_and_reminders_go_to_the_first(world, me, pigeon):
    await me.says("Remind me at 9:00 to stretch")

    def add_channel(tx):
        chat = telegram_chat(tx, OWNER)
        chat.person.accounts.append(Account(platform="pigeon", id="me"))
        channels.add(tx, chat, "pigeon", "loft of me")

    await world.database.run(add_channel)
    assert "stretch" in await pigeon.says("me", "/list")
    assert "Reminder set" in await pigeon.says("me", "Remind me at 10:00 to rest")
    before = len(pigeon.letters)
    reminder = (await world.at("2027-03-02 09:00")).only
    assert (bool(reminder.buttons), len(pigeon.letters)) == (True, before)
    await pigeon.says("me", "done")
    assert not reminder.buttons

    def remove_telegram(tx):
        chat = telegram_chat(tx, OWNER)
        channels.remove(tx, chat, chat.channel_on("telegram"))

    await world.database.run(remove_telegram)
    assert not await world.at("2027-03-02 10:00")
    assert "rest" in pigeon.letters[-1].text


async def test_an_agenda_with_no_person_and_no_channel_is_fired_and_kept(world):
    await world.start()
    now = world.clock.now()

    def add_profile(tx):
        profile = chats.add(tx, Chat(created_at=now, zone="Europe/Berlin"))
        reminders.remind(Agenda(tx, profile, now, Author(1, now)), "Syrup", AT_NINE)
        return profile.id

    profile_id = await world.database.run(add_profile)
    assert await world.database.read(lambda tx: due.earliest(tx, ["telegram"])) == instant("2027-03-02 09:00")
    assert not await world.at("2027-03-12 09:00")
    await pruning.prune(world.database, world.clock.now())
    assert await world.database.read(lambda tx: (due.earliest(tx, ["telegram"]), chats.peek(tx, profile_id).id)) == (
        None,
        profile_id,
    )
