import asyncio
import json

import httpx
import pytest

from bot.platforms import beacon
from bot.platforms.beacon import Beacon
from bot.platforms.ntfy import Ntfy
from tests.support.family import heard_by, link_up
from tests.support.second_channels import NTFY, real_ntfy, topic_in
from tests.support.world import OnlyGivenSettings

DOSE = "/med Ramipril 5 mg every day at 9:00"
needs_ntfy = pytest.mark.skipif(not NTFY, reason="ntfy is not installed; the variable NTFY can name its program")


def beacon_of(world):
    return Beacon(world.app.services, world.app.services.platforms["ntfy"])


async def running_at(world, moment):
    """Return what arrives when the alarm has made one of its rounds."""
    arrived = await world.at(moment)
    await world.app.alarm.give_lifesign()
    return [*arrived, *await world.settle()]


async def test_a_message_waits_for_those_with_doses_and_for_watchers_and_is_put_off(world, me, ntfy):
    await me.says("/notify ntfy")
    await world.friend.says("/notify ntfy")
    await (keeper := beacon_of(world)).renew()
    assert not ntfy.held
    await me.says(DOSE)
    await link_up(me, world.friend)
    before = ntfy.published
    for _ in range(60):
        await keeper.renew()
        await world.after(minutes=1)
    assert [each["delay"] for each in ntfy.held.values()] == ["1740s"] * 2 and ntfy.published - before == 2 * 3
    await me.says("/forget")
    await me.presses("Erase")
    await keeper.renew()
    assert not ntfy.held


def test_the_public_services_quota_is_kept_to_however_many_people_there_are():
    for topics in 1, 2, 3, 10, 40:
        assert topics * 86400 / beacon.renewal_seconds("https://ntfy.sh", topics) <= 150
    assert beacon.renewal_seconds("https://ntfy.example.org", 40) == 25 * 60


@pytest.mark.both_databases
async def test_the_person_and_the_watcher_are_told_once_from_when_to_when(world, me):
    await me.says(DOSE)
    await link_up(me, world.friend)
    await running_at(world, "2027-03-02 08:30")
    await world.stop()
    told = await running_at(world, "2027-03-02 11:15")
    for person in me, world.friend:
        assert "not running from about Tue 2 Mar, 08:30 until Tue 2 Mar, 11:15" in heard_by(person, told)
    assert "A dose of yours" in heard_by(me, told) and "Ramipril" not in heard_by(world.friend, told)
    assert not await running_at(world, "2027-03-02 11:17")


async def test_downtime_without_a_dose_in_it_is_not_mentioned(world, me):
    await me.says(DOSE)
    await running_at(world, "2027-03-02 08:59:30")
    await world.at("2027-03-02 09:00")
    await world.stop()
    assert not await running_at(world, "2027-03-02 15:00")


@pytest.fixture
async def real(world, tmp_path):
    """Yield a function that returns the events which the real ntfy has delivered to a topic."""
    async with real_ntfy(tmp_path) as url, httpx.AsyncClient(trust_env=False) as http:
        world.configure(NTFY_URL=url, PORT=1, PUBLIC_URL="http://127.0.0.1:1")
        world.other_platforms.append(platform := Ntfy(OnlyGivenSettings(ntfy_url=url)))
        assert await platform.check() == url

        async def events(topic, **query):
            answer = await http.get(f"{url}/{topic}/json", params={"poll": 1} | query)
            return [json.loads(line) for line in answer.text.splitlines()]

        yield events
        await platform.close()


@needs_ntfy
async def test_the_real_ntfy_takes_an_urgent_dose_with_its_action_and_withdraws_it(world, me, real):
    await me.says("/med Рамиприл 5 mg every day at 9:00")
    topic = topic_in(await me.says("/notify ntfy"))
    await world.at("2027-03-02 09:00")
    await world.at("2027-03-02 09:10")
    await me.presses("Taken")
    _, dose, withdrawal = await real(topic)
    assert "Рамиприл" in dose["message"] and dose["priority"] == 5 and dose["actions"][0]["label"] == "✅ Taken"
    assert (withdrawal["event"], withdrawal["sequence_id"]) == ("message_delete", dose["sequence_id"])


@needs_ntfy
async def test_the_real_ntfy_says_once_that_the_bot_is_not_running_when_it_is_no_longer_put_off(
    world, me, real, monkeypatch
):
    monkeypatch.setattr(beacon, "RENEW_SECONDS", 5)
    monkeypatch.setattr(beacon, "GRACE_SECONDS", 6)
    await me.says(DOSE)
    topic, keeper = topic_in(await me.says("/notify ntfy")), beacon_of(world)
    for _ in range(3):
        await keeper.renew()
        await world.after(seconds=5)
    assert len(await real(topic)) == 1 and len(await real(topic, scheduled=1)) == 2
    async with asyncio.timeout(60):
        while not (delivered := (await real(topic))[1:]):
            await asyncio.sleep(0.5)
    assert [each["message"] for each in delivered] == ["⚠️ Terminbot is not running; reminders are not being sent."]
