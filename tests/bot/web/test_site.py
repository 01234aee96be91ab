"""The webhook, /healthz, the heartbeat and the metrics."""

import asyncio

import pytest
from aiohttp import web

from bot import background
from bot.app import App
from bot.config.settings import SettingsError
from bot.web.site import MAX_BODY
from tests.support.loopback import Loopback, free_port
from tests.support.process import until
from tests.support.site import serving
from tests.support.telegram import TOKEN, ApiError
from tests.support.troubles import BAD_GATEWAY, locked, recover, refuse, running, shown, to
from tests.support.world import FRIEND, OWNER, OnlyGivenSettings, instant

pytestmark = pytest.mark.usefixtures("brisk")


class Monitor(Loopback):
    beats = 0

    async def handle(self, _):
        self.beats += 1
        return web.Response()


def written(world, text):
    return world.telegram.update(message=world.telegram.message(OWNER, text=text))


async def test_the_webhook_takes_only_what_bears_the_secret_and_fits(world):
    async with serving(world, webhook=True) as site:
        assert len(site.secret) >= 32
        for secret in "", "guess", site.secret[:-1], "gehéim":
            assert await site.post(written(world, "/remind at 9:00 Forged"), secret) == 403
        assert await site.post(written(world, "/remind at 9:00 Huge" + " " * MAX_BODY)) == 413
        assert await site.post(b"not JSON") == 400
        assert await site.post(written(world, "/list")) == 200
        [answer] = await until(lambda: world.telegram.messages)
    assert "Nothing is coming up" in answer


@pytest.mark.both_databases
async def test_an_update_that_is_posted_several_times_at_once_is_handled_once(world):
    update = written(world, "/remind at 9:00 Tablets")
    async with serving(world, webhook=True, WEBHOOK_SECRET="chosen") as site:
        assert await asyncio.gather(*(site.post(update, "chosen") for _ in range(5))) == [200] * 5
        await until(lambda: world.telegram.messages)
    world.telegram.webhook = None
    assert [message.text[0] for message in await world.at("2027-03-02 09:00")] == ["✅", "⏰"]


async def test_the_200_comes_only_after_the_commit(world):
    update = written(world, "/remind at 9:00 Tablets")
    async with serving(world, webhook=True) as site:
        with locked(world) as other:
            assert await site.post(update) == 503
            other.rollback()
            assert await site.post(update) == 200
            assert other.execute("SELECT count(*) FROM inbox").fetchone() == (1,)


async def test_switching_to_a_webhook_and_back_loses_and_repeats_nothing(world, me):
    await world.settle()
    unacknowledged = me.write("/remind at 9:00 First")
    await world.intake.poll(0)
    async with serving(world, webhook=True) as site:
        assert await site.post(unacknowledged) == 200
        assert await site.post(written(world, "/remind at 9:00 Second")) == 200
    me.write("/remind at 9:00 Third")
    async with running(world):
        await until(lambda: shown(world, "Third"))
    await world.at("2027-03-02 09:00")
    assert [push.text for push in shown(world, "⏰")] == ["⏰ First", "⏰ Second", "⏰ Third"]
    assert not any("drop_pending_updates" in given for _, given in world.telegram.calls)


async def test_a_webhook_that_telegram_refuses_ends_the_bot_with_the_reason(world):
    refuse(world, ApiError(400, "Bad Request: bad webhook: HTTPS url must be provided"), "setWebhook")
    async with running(world, PORT=(port := free_port()), WEBHOOK_URL=f"http://127.0.0.1:{port}/hook") as bot:
        await until(bot.done)
    assert bot.exception().subgroup(lambda fault: "WEBHOOK_URL was refused" in str(fault))


async def test_healthz_is_true_only_while_the_bot_works_and_the_database_answers(world):
    refuse(world, BAD_GATEWAY, "getMe")
    async with serving(world) as site:
        assert (await site.get("/healthz"))[0] == 503
        recover(world)
        await site.until_healthy()
        with locked(world):
            assert (await site.get("/healthz"))[0] == 503
        await site.until_healthy()


async def test_the_heartbeat_stops_while_the_bot_is_unhealthy(world, monkeypatch):
    monkeypatch.setattr(background, "HEARTBEAT_SECONDS", 0.01)
    verdicts, is_healthy = [], App.is_healthy

    async def watched(app):
        verdicts.append(await is_healthy(app))
        return verdicts[-1]

    monkeypatch.setattr(App, "is_healthy", watched)
    async with Monitor() as monitor, running(world, HEARTBEAT_URL=monitor.url):
        await until(lambda: monitor.beats > 1)
        with locked(world):
            await until(lambda: verdicts[-2:] == [False, False])
            beats = monitor.beats
            assert beats == sum(verdicts)
        await until(lambda: monitor.beats > beats)


async def test_a_monitor_that_is_away_does_the_bot_no_harm(world, me, caplog):
    async with running(world, HEARTBEAT_URL=f"http://127.0.0.1:{free_port()}/private-key"):
        await until(lambda: "HEARTBEAT_URL" in caplog.text)
        me.write("/list")
        await until(lambda: world.telegram.messages)
    assert "private-key" not in caplog.text


async def test_neither_metrics_nor_a_webhook_are_served_unless_asked_for(world):
    async with serving(world) as site:
        assert (await site.get("/metrics"))[0] == 404
        assert await site.post(written(world, "/list"), "") == 404


async def test_the_metrics_count_sends_lateness_backlog_turns_and_tokens(world, me, model):
    await me.says("/remind at 9:00 Tablets")
    await world.friend.says("/remind at 9:00 Stuck")
    model.will("Fine, thanks.")
    refuse(world, BAD_GATEWAY, only=to(FRIEND))
    world.clock.wall = instant("2027-03-02 09:00:30")
    me.write("How are you?")
    wanted = {
        'terminbot_sends_total{outcome="sent"} 2.0',
        "terminbot_lateness_seconds_sum 30.0",
        'terminbot_backlog{queue="inbox"} 0.0',
        'terminbot_backlog{queue="outbox"} 1.0',
        "terminbot_turn_seconds_count 1.0",
        'terminbot_tokens_total{kind="output"} 50.0',
    }
    async with serving(world, METRICS=True) as site:
        _, page = await site.until("/metrics", lambda _, page: wanted <= set(page.splitlines()) and "TryLater" in page)
    assert "Tablets" not in page


def test_a_host_that_wipes_its_disk_needs_postgresql_or_a_volume(monkeypatch):
    monkeypatch.setenv("DYNO", "web.1")

    def check(**given):
        OnlyGivenSettings(telegram_bot_token=TOKEN, **given).check_for_running()

    check(database_url="postgres://bot@127.0.0.1/bot")
    check(database_url="sqlite:///bot.db", disk_is_kept=True)
    with pytest.raises(SettingsError, match=r"Use PostgreSQL, or .* set DISK_IS_KEPT"):
        check(database_url="sqlite:///bot.db")
