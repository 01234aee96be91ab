"""What the bot serves over HTTP: the webhook, its health, calendar feeds and metrics."""

import asyncio
import hmac
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import Any
from urllib.parse import urlsplit

from aiohttp import web

from bot.chat.services import Services
from bot.config.metrics import Prometheus
from bot.config.settings import SettingsError
from scheduler.ical import exchange
from storage import chats, inbox, outbox
from storage.database import StorageError
from storage.enums import InboxState, OutboxState

MAX_BODY = 1024 * 1024
SECRET_HEADER = "X-Telegram-Bot-Api-Secret-Token"


class Site:
    def __init__(
        self,
        services: Services,
        accept: Callable[[dict[str, Any]], Awaitable[None]],
        is_healthy: Callable[[], Awaitable[bool]],
    ) -> None:
        self._services, self._accept, self._is_healthy = services, accept, is_healthy
        self._one_feed_at_a_time = asyncio.Lock()

    @asynccontextmanager
    async def serving(self) -> AsyncIterator[None]:
        settings = self._services.settings
        app = web.Application(client_max_size=MAX_BODY, middlewares=[_unavailable_without_database])
        app.add_routes(
            [
                web.get("/healthz", self._health),
                web.get("/feed/{token:[A-Za-z0-9_-]+}.ics", self._feed),
                web.get("/metrics", self._metrics),
            ]
        )
        if settings.webhook_url:
            app.router.add_post(urlsplit(settings.webhook_url).path or "/", self._update)
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)  # an access log would hold feed addresses
        await runner.setup()
        try:
            try:
                await web.TCPSite(runner, settings.host, settings.port).start()
            except OSError as error:
                raise SettingsError(f"HOST and PORT cannot be listened on ({error.strerror}). Choose others.") from None
            yield
        finally:
            await runner.cleanup()

    async def _update(self, request: web.Request) -> web.Response:
        given = request.headers.get(SECRET_HEADER, "").encode(errors="replace")
        if not hmac.compare_digest(given, self._services.settings.secret_for_webhook.encode()):
            raise web.HTTPForbidden
        try:
            update = await request.json()
        except ValueError:
            raise web.HTTPBadRequest from None
        await self._accept(update)
        return web.Response()

    async def _health(self, _: web.Request) -> web.Response:
        return web.Response(text="ok") if await self._is_healthy() else web.Response(status=503, text="not ready")

    async def _feed(self, request: web.Request) -> web.Response:
        services = self._services
        if not (chat := await services.database.read(lambda tx: chats.with_feed(tx, request.match_info["token"]))):
            raise web.HTTPNotFound
        async with self._one_feed_at_a_time:
            _, calendar = await exchange.export(services.database, chat, services.clock.now())
        return web.Response(
            body=calendar,
            content_type="text/calendar",
            charset="utf-8",
            headers={"Cache-Control": "private, no-cache"},
        )

    async def _metrics(self, _: web.Request) -> web.Response:
        metrics, platform = self._services.metrics, self._services.platform.name
        if not isinstance(metrics, Prometheus):
            raise web.HTTPNotFound
        backlog = await self._services.database.read(
            lambda tx: {
                "inbox": inbox.count(tx, platform, InboxState.WAITING),
                "outbox": outbox.count(tx, platform, OutboxState.WAITING),
            }
        )
        return web.Response(body=metrics.page(backlog), content_type="text/plain", charset="utf-8")


@web.middleware
async def _unavailable_without_database(
    request: web.Request, handler: Callable[[web.Request], Awaitable[web.StreamResponse]]
) -> web.StreamResponse:
    try:
        return await handler(request)
    except StorageError:
        raise web.HTTPServiceUnavailable from None  # Telegram tries again
