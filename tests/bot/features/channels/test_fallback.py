import asyncio

import httpx
import pytest

from tests.support.app import serving_app
from tests.support.family import link_up
from tests.support.pigeon import Pigeon
from tests.support.telegram import ApiError
from tests.support.troubles import recover, refuse, shown, to

DOSE = "/med Ramipril 5 mg every day at 9:00"


def bad_gateway():
    return ApiError(502, "Bad Gateway")


@pytest.fixture
async def with_dose(me, ntfy):
    await me.says(DOSE)
    assert "can read those reminders" in await me.says("/notify ntfy")
    assert ntfy.about("This is a test")


@pytest.mark.both_databases
async def test_a_reminder_goes_on_after_two_minutes_of_outage_and_a_restart(world, me, ntfy):
    await me.says("/notify ntfy")
    await me.says("Remind me at 9 to stretch")
    refuse(world, bad_gateway())
    await world.at("2027-03-02 09:00")
    await world.stop()
    await world.at("2027-03-02 09:01:50")
    assert not ntfy.about("stretch")
    await world.at("2027-03-02 09:02")
    assert [each["priority"] for each in ntfy.about("stretch")] == [3]
    recover(world)
    await world.after(minutes=1)
    await me.presses("Done")
    assert not ntfy.about("stretch")


async def test_it_goes_on_at_once_when_the_bot_is_blocked_and_the_next_one_goes_there_first(world, me, ntfy):
    await me.says("/notify ntfy")
    await me.says("Remind me every day at 9 to stretch")
    refuse(world, ApiError(403, "Forbidden: bot was blocked by the user"))
    await world.at("2027-03-02 09:00")
    await world.settle()
    assert len(ntfy.about("stretch")) == 1
    await world.at("2027-03-03 09:00")
    assert len(ntfy.about("stretch")) == 2


async def test_an_ordinary_reminder_that_has_arrived_goes_nowhere_else(world, me, ntfy):
    await me.says("/notify ntfy")
    await me.says("Remind me at 9 to stretch")
    await world.at("2027-03-02 09:00")
    await world.at("2027-03-02 10:00")
    assert not ntfy.about("stretch")


async def test_an_unanswered_dose_goes_on_urgently_before_the_watcher_hears_of_it(world, me, ntfy, with_dose):
    await link_up(me, world.friend, "/watch")
    dose = (await world.at("2027-03-02 09:00")).only
    await world.at("2027-03-02 09:09")
    assert not ntfy.about("Ramipril")
    assert not await world.at("2027-03-02 09:10")
    assert [each["priority"] for each in ntfy.about("Ramipril")] == [5] and not ntfy.about("comes late")
    await me.presses("Taken", on=dose)
    assert not ntfy.about("Ramipril")


@pytest.mark.parametrize("answer", ["Taken", "Skip", "15 min"])
async def test_an_answered_dose_goes_nowhere_else(world, me, ntfy, with_dose, answer):
    await world.at("2027-03-02 09:00")
    await me.presses(answer)
    await world.at("2027-03-02 09:14")
    assert not ntfy.about("Ramipril")


async def test_the_minutes_and_the_order_are_the_persons_own(world, me, ntfy, with_dose):
    assert "from 1 to 120" in await me.says("/notify 0")
    assert "after 25 minutes" in await me.says("/notify 25")
    assert "1. ntfy" in await me.presses("⬆️ ntfy")
    assert "Ramipril" in await me.says("/med")  # Answers still come where the question was.
    assert not await world.at("2027-03-02 09:00") and ntfy.about("Ramipril")
    assert "Ramipril" in await world.at("2027-03-02 09:25")
    await me.says("taken")
    assert not ntfy.about("Ramipril")


async def test_a_watchers_alert_goes_on_too_and_is_not_repeated_later(world, me, ntfy):
    await world.friend.says(DOSE)
    await link_up(world.friend, me)
    await me.says("/notify ntfy")
    await world.at("2027-03-02 09:00")
    refuse(world, bad_gateway(), only=to(me.chat))
    await world.at("2027-03-02 09:20")
    await world.at("2027-03-02 09:22")
    assert len(ntfy.about("no answer")) == 1
    recover(world)
    assert "no answer" not in await world.after(minutes=2)


async def test_a_profiles_dose_goes_on_to_its_carers_second_channel(world, me, ntfy):
    await me.says("/notify ntfy")
    await me.says("/profile Rex")
    await me.says(f"/for Rex {DOSE}")
    assert "Ramipril" in await world.at("2027-03-02 09:00")
    await world.at("2027-03-02 09:10")
    assert [each["priority"] for each in ntfy.about("Ramipril")] == [5]
    await me.presses("Taken")
    assert not ntfy.about("Ramipril")


async def test_an_answer_on_the_second_messenger_settles_the_first(world, me):
    world.without_model()
    pigeon = Pigeon(world)
    await me.says(DOSE)
    await pigeon.says("ada", "!link " + (await me.says("/link")).text.split("!link ")[1].split()[0])
    await me.presses("Yes")
    dose = (await world.at("2027-03-02 09:00")).only
    await world.at("2027-03-02 09:10")
    assert dose.buttons
    assert "taken" in await pigeon.presses("ada", "Taken")
    assert "taken" in dose and not dose.buttons


async def test_a_removed_channel_and_an_erased_chat_get_nothing_more(world, me, ntfy, with_dose):
    await me.says("/notify")
    await me.presses("Remove ntfy")
    assert "adds the ntfy app" in await me.presses("Remove ntfy")
    await world.at("2027-03-02 09:00")
    await world.at("2027-03-02 09:10")
    assert not ntfy.about("Ramipril")
    await me.says("/notify ntfy")
    await me.says("/forget")
    await me.presses("Erase")
    assert "terminbot-" not in await me.says("/notify")


async def test_groups_and_bots_without_a_server_are_told_why_not(world, me):
    assert "NTFY_URL" in await me.says("/notify ntfy")
    assert "SMTP_HOST" in await me.says("/notify me@example.org")
    assert "private chat" in await world.person(me.id, chat=-5).says("/notify ntfy")


async def post(world, url):
    async with httpx.AsyncClient(trust_env=False, timeout=30) as http:
        posting = asyncio.create_task(http.post(url))
        while not posting.done():
            await world.me.hears()
        return posting.result()


async def action_for_dose(world, ntfy):
    await world.me.says(DOSE)
    await world.me.says("/notify ntfy")
    await world.at("2027-03-02 09:00")
    await world.at("2027-03-02 09:10")
    return ntfy.about("Ramipril")[0]["actions"][0]


async def test_the_action_logs_that_one_dose_and_a_mere_fetch_logs_nothing(world, me, ntfy):
    async with serving_app(world), httpx.AsyncClient(trust_env=False) as scanner:
        action = await action_for_dose(world, ntfy)
        page = await scanner.get(action["url"])
        assert action["label"] in page.text and "Ramipril" not in page.text
        assert not await me.hears()
        assert (await post(world, action["url"][:-3] + "abc")).status_code == 410
        assert "That is logged" in (await post(world, action["url"])).text
        await me.hears()
        assert "Undo" in str(shown(world, "taken 09:10")[-1].buttons) and not ntfy.about("Ramipril")
        tomorrow = (await world.at("2027-03-03 09:00")).only
        await post(world, action["url"])
        assert "✅ Taken" in tomorrow.buttons
        await world.at("2027-03-03 09:11")
        assert (await post(world, action["url"])).status_code == 410


async def test_the_action_ends_with_its_channel(world, me, ntfy):
    async with serving_app(world):
        action = await action_for_dose(world, ntfy)
        await me.says("/notify")
        await me.presses("Remove ntfy")
        await me.presses("Remove ntfy")
        await me.says("/notify ntfy")
        assert (await post(world, action["url"])).status_code == 410


async def test_a_manager_answers_an_alert_from_the_notification(world, me, ntfy):
    async with serving_app(world):
        await world.friend.says(DOSE)
        await link_up(me, world.friend, "/manage Dad")
        await me.says("/notify ntfy")
        await me.says("/notify")
        await me.presses("⬆️ ntfy")
        dose = (await world.at("2027-03-02 09:00")).only
        await world.at("2027-03-02 10:00")
        assert (await post(world, ntfy.about("no answer")[0]["actions"][0]["url"])).is_success
        await me.hears()
        assert "taken" in dose and not ntfy.about("no answer")


async def test_the_notification_stays_until_the_last_dose_in_it_is_answered(world, me, ntfy, with_dose):
    await me.says("/med Aspirin 100 mg every day at 9:00")
    await world.at("2027-03-02 09:00")
    await world.at("2027-03-02 09:10")
    await me.presses("✅ Ramipril")
    assert ntfy.about("Aspirin")
    await me.presses("✅ Aspirin")
    assert not ntfy.about("Aspirin")


async def test_someone_who_has_blocked_the_bot_hears_so_on_ntfy_and_gets_doses_urgently(world, me, ntfy, with_dose):
    refuse(world, ApiError(403, "Forbidden: bot was blocked by the user"))
    await world.at("2027-03-02 09:00")
    await world.settle()
    await world.at("2027-03-03 09:00")
    assert ntfy.about("cannot reach you on Telegram")
    assert {each["priority"] for each in ntfy.about("Ramipril")} == {5}


async def test_a_dose_that_a_later_one_has_followed_is_not_passed_on_after_downtime(world, me, ntfy, with_dose):
    await world.at("2027-03-02 09:00")
    assert "Ramipril" in await world.at("2027-03-03 09:05")
    assert not ntfy.about("Ramipril")
