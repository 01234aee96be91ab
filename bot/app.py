"""The one place where the parts are wired together."""

import asyncio
import gc
import logging
import os
import signal
import threading
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from functools import partial

import httpx

from bot import background
from bot.assistant import prompt
from bot.chat import answer_links
from bot.chat.notices import report_failure, report_unreachable
from bot.chat.platform import Platform, Receive
from bot.chat.services import Services
from bot.config.metrics import Metrics, Prometheus
from bot.config.servers import read_servers
from bot.config.settings import Settings
from bot.dispatch.workers import Workers
from bot.features.calendars.commands.news import Herald
from bot.features.owner.commands import restores
from bot.llm.speech import transcriber_for
from bot.platforms import configured
from bot.platforms.fitting import send_fitted
from bot.views.messages import Message
from bot.views.rendering import render
from bot.weather import Weather
from scheduler.alarm import Alarm
from scheduler.delivery.courier import Courier
from scheduler.delivery.news import Backlog
from scheduler.delivery.sender import Delivery
from scheduler.delivery.watchdog import Watchdog
from scheduler.sync import keys
from scheduler.sync.syncer import Syncer, SyncSettings
from scheduler.time.clock import Clock
from storage.database import Database, StorageError, Tx, urgently
from storage.presence import Presence, present
from storage.schema import migrate
from storage.tables.chats import RECEIVE_ONLY
from storage.threads import YieldingThreads

log = logging.getLogger(__name__)

HANDOVER_SECONDS = 12  # how long a start waits for the process that it replaces
RECONNECT_SECONDS = 1
RESTART_SECONDS = 30  # of a platform that has failed while others work
HEALTH_SECONDS = 3
EXIT_SECONDS = 9  # hosts commonly wait ten


class App:
    """One alarm and one pool of workers, with an intake and a sender for each platform."""

    def __init__(self, services: Services, http: httpx.AsyncClient) -> None:
        self.services, self._http = services, http
        database, clock, platforms = services.database, services.clock, services.platforms
        self.workers = Workers(services)
        self.alarm = Alarm(database, clock, list(platforms))
        self.backlog = Backlog(clock)
        self.senders = {
            name: Delivery(database, clock, _courier(services, platform), self.backlog)
            for name, platform in platforms.items()
        }
        self._watchdogs = [Watchdog(database, clock, name, platform.limits) for name, platform in platforms.items()]
        self._schedule_changed = database.bell("schedule")
        self._failed: set[str] = set()  # the platforms that wait to be started again
        self.is_working = False

    async def work(self, intakes: Mapping[str, Receive], patience: float = HANDOVER_SECONDS) -> None:
        """Work until cancelled. If a shared part dies, all end with its error, so the bot is never half dead."""
        while True:
            try:
                async with present(self.services.database, self.services.platforms, patience) as me:
                    await self._participate(me, intakes)
            except* StorageError as faults:
                log.warning("The database is away: %s", faults.exceptions[0])
            finally:
                self.is_working = False
            await asyncio.sleep(RECONNECT_SECONDS)

    async def is_healthy(self) -> bool:
        """Return whether the database answers and every platform works."""
        with suppress(StorageError, TimeoutError):
            async with asyncio.timeout(HEALTH_SECONDS):
                for watchdog in self._watchdogs:
                    await self.services.database.run(watchdog.look)
            is_stuck = any(watchdog.is_stuck for watchdog in self._watchdogs)
            return self.is_working and not (is_stuck or self._failed or self.workers.unconnected)
        return False

    async def _participate(self, me: Presence, intakes: Mapping[str, Receive]) -> None:
        platforms = self.services.platforms
        self.workers.unconnected, self._failed = set(platforms), set()
        async with asyncio.TaskGroup() as tasks:
            self.is_working = True
            tasks.create_task(_for_good(self.workers.run, me.worker))
            for name, platform in platforms.items():
                tasks.create_task(_for_good(self._serve, platform, intakes.get(name), me))
            for watchdog in self._watchdogs:
                tasks.create_task(_for_good(watchdog.run))
            if url := self.services.settings.heartbeat_url:
                tasks.create_task(_for_good(background.keep_beating, url, self._http, self.is_healthy))
            await me.leading.wait()
            for name in platforms.keys() - RECEIVE_ONLY:
                self.backlog.expect(name)
            with urgently():
                tasks.create_task(_for_good(self.alarm.run))
            tasks.create_task(_for_good(self.services.syncer.run, me.worker))
            tasks.create_task(_for_good(background.keep_fetching_weather, self.services, self._schedule_changed))
            tasks.create_task(_for_good(background.keep_pruning, self.services))
            if self.services.models:
                tasks.create_task(_for_good(background.keep_deleting_responses, self.services))
            if self.services.database.file:
                tasks.create_task(_for_good(background.keep_backing_up, self.services))
                tasks.create_task(_for_good(background.keep_erasing, self.services))

    async def _serve(self, platform: Platform, receive: Receive | None, me: Presence) -> None:
        """Connect to a platform. Once this process leads, send there, and receive if it has an intake."""
        await self._outlast_faults(platform.name, platform.connect)
        self.workers.unconnected.discard(platform.name)
        self.services.database.ring("inbox")
        await me.leading.wait()
        async with asyncio.TaskGroup() as tasks:
            with urgently():
                tasks.create_task(_for_good(self.senders[platform.name].run, me))
            if receive:
                await self._outlast_faults(platform.name, receive)

    async def _outlast_faults(self, platform: str, work: Callable[[], Awaitable[None]]) -> None:
        """Start a platform's work again after each fault, as long as another platform keeps the bot of use."""
        while True:
            try:
                return await work()
            except Exception:
                self._failed.add(platform)
                if self._failed >= set(self.services.platforms).difference(RECEIVE_ONLY):
                    raise
                log.exception("The platform %s has failed, and is started again in %d s", platform, RESTART_SECONDS)
            await asyncio.sleep(RESTART_SECONDS)
            self._failed.discard(platform)


def _courier(services: Services, platform: Platform) -> Courier[Message]:
    is_notification = platform.name in RECEIVE_ONLY
    return Courier(
        platform.name,
        platform.limits,
        partial(answer_links.render_with_link, services) if is_notification else partial(render, services.weather),
        partial(send_fitted, platform),
        partial(report_failure, services.settings, services.platforms),
        partial(report_unreachable, services.settings, services.platforms),
        services.metrics.delivered,
        platform.abilities.drops_repeats,
    )


async def _for_good(work: Callable[..., Awaitable[None]], *arguments: object) -> None:
    """A task group takes no notice of a task that returns, or that lets someone else's cancellation through."""
    try:
        await work(*arguments)
    except asyncio.CancelledError:
        if (task := asyncio.current_task()) and task.cancelling():
            raise
    raise RuntimeError(f"{work.__qualname__} has ended")


@asynccontextmanager
async def assembled(settings: Settings, served: Sequence[Platform], clock: Clock) -> AsyncIterator[App]:
    platforms = {platform.name: platform for platform in served}
    async with AsyncExitStack() as stack:
        database = Database(settings.database_url)
        stack.callback(database.close)
        await asyncio.to_thread(migrate, database)
        for name in platforms.keys() - RECEIVE_ONLY:
            await restores.announce_at_start(database, settings, name, clock.now())
        http = await stack.enter_async_context(httpx.AsyncClient(follow_redirects=True))
        models, servers, entries = None, {}, read_servers(settings.mcp_servers_file)
        if settings.has_model:
            from bot.llm.models import Models

            models = Models(settings, clock)
            stack.push_async_callback(models.close)
            prompt.declarations()  # now, and not while someone waits
            hosted = [f"The hosted server {name}" for name, entry in entries.items() if entry.hosted]
            models.require_responses_api([*settings.responses_options, *hosted])
        if models and entries:
            from bot.outside.servers import connected

            servers = await stack.enter_async_context(connected(entries))
        if transcriber := transcriber_for(settings):
            stack.push_async_callback(transcriber.close)
        weather, metrics = Weather(settings, clock, http), Prometheus() if settings.metrics else Metrics()
        key, *former_keys = await keys.prepare(database, settings.secret_key, settings.bot_secret, clock.now())
        syncing = SyncSettings(settings.sync_seconds, settings.allowed_private_hosts, key, former_keys)
        syncer = Syncer(database, clock, list(platforms), syncing, Herald())
        yield App(
            Services(settings, database, clock, platforms, syncer, weather, metrics, models, transcriber, servers), http
        )


async def run_bot(settings: Settings, clock: Clock | None = None) -> None:
    """Serve every platform that the settings name."""
    async with AsyncExitStack() as stack:
        served = await stack.enter_async_context(configured.platforms(settings))
        app = await stack.enter_async_context(assembled(settings, served, clock or Clock()))
        intakes, webhook = configured.intakes(app.services, app.backlog)
        if settings.port:
            from bot.web.site import Site

            await stack.enter_async_context(Site(app.services, webhook, app.is_healthy).serving())
        _keep_pauses_short()
        await app.work(intakes)


def _keep_pauses_short() -> None:
    gc.freeze()  # a full collection would walk every imported module, and hold a reminder up for 100 ms
    gc.set_threshold(20_000)  # a transaction's rows then die before the collector looks at them
    asyncio.get_running_loop().set_default_executor(YieldingThreads())


async def run_terminal(settings: Settings) -> None:
    from bot.platforms.terminal import Terminal

    terminal = Terminal()
    async with assembled(settings, [terminal], Clock()) as app:
        await terminal.converse(app.services, partial(app.work, patience=0))


async def run_web(settings: Settings, prepare: Callable[[Services, Tx], None] | None = None) -> None:
    """Serve the terminal's agenda as the web app. `prepare` may fill it first."""
    from bot.platforms.terminal import language
    from bot.web import local
    from bot.web.open_pages import OpenPages

    pages = OpenPages()
    async with assembled(settings, [pages], Clock()) as app, local.serving(app.services, pages):
        if prepare:
            await app.services.database.run(partial(prepare, app.services))
        link = await app.services.database.run(partial(local.operators_link, app.services, language()))
        print(f"Open this link in a browser within ten minutes. Ctrl-C stops the app.\n{link}", flush=True)
        await app.work({}, patience=0)


async def until_signalled(main: Awaitable[None]) -> None:
    """Hosts repeat SIGTERM; only the first counts, so that sends in flight can finish."""
    task = asyncio.ensure_future(main)

    def stop() -> None:
        if not task.cancelling():
            task.cancel()
            # A thread that hangs on the database or the network cannot be cancelled, and a crash loses nothing.
            last_resort = threading.Timer(EXIT_SECONDS, os._exit, [0])
            last_resort.daemon = True
            last_resort.start()

    for number in signal.SIGTERM, signal.SIGINT:
        with suppress(NotImplementedError):  # Windows has only Ctrl-C, which asyncio handles
            asyncio.get_running_loop().add_signal_handler(number, stop)
    try:
        await task
    except asyncio.CancelledError:
        if not task.cancelling():  # a supervisor would not restart a bot that leaves as if it had been asked to
            raise RuntimeError("cancelled without a signal") from None
