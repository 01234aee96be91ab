"""The one application on the port: the webhook, health, feeds, metrics, the web app, and other programs' tools."""

import asyncio
import hmac
import re
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager
from http import HTTPStatus
from typing import Any
from urllib.parse import unquote, urlsplit

from fastapi import FastAPI, Request, Response
from fastapi.responses import JSONResponse, PlainTextResponse
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from bot.chat.services import Services
from bot.config.metrics import Prometheus
from bot.web import answering, app_loader, programs
from bot.web.server import listening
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
        accept: Callable[[dict[str, Any]], Awaitable[None]] | None,  # Telegram's intake, if that is served
        is_healthy: Callable[[], Awaitable[bool]],
    ) -> None:
        self._services, self._accept, self._is_healthy = services, accept, is_healthy
        self._one_feed_at_a_time = asyncio.Lock()

    def serving(self) -> AbstractAsyncContextManager[None]:
        settings = self._services.settings
        app = FastAPI(
            openapi_url=None,
            redirect_slashes=False,  # behind a proxy, the address would be wrong
            max_body_size=MAX_BODY,
            telemetry={"tracing": False, "metrics": False, "logs": False},
            exception_handlers={HTTPException: _refused, StorageError: _unavailable, ClientDisconnect: _left},
        )
        if settings.webhook_url:
            app.add_route(unquote(urlsplit(settings.webhook_url).path) or "/", self._update, ["POST"])
        app.add_route("/healthz", self._health)
        app.add_route("/feed/{token}.ics", self._feed)
        app.add_route("/metrics", self._metrics)
        answering.add_routes(app, self._services)
        programs.add_routes(app, self._services)
        app_loader.add_routes(app, self._services)
        return listening(app, settings)

    async def _update(self, request: Request) -> Response:
        given = request.headers.get(SECRET_HEADER, "").encode(errors="replace")
        if not hmac.compare_digest(given, self._services.settings.secret_for_webhook.encode()):
            raise HTTPException(HTTPStatus.FORBIDDEN)
        try:
            update = await request.json()
        except ValueError:
            raise HTTPException(HTTPStatus.BAD_REQUEST) from None
        assert self._accept
        await self._accept(update)
        return Response()

    async def _health(self, _: Request) -> Response:
        if await self._is_healthy():
            return PlainTextResponse("ok")
        return PlainTextResponse("not ready", HTTPStatus.SERVICE_UNAVAILABLE)

    async def _feed(self, request: Request) -> Response:
        services, token = self._services, request.path_params["token"]
        is_token = re.fullmatch(r"[A-Za-z0-9_-]+", token)
        if not (is_token and (chat := await services.database.read(lambda tx: chats.with_feed(tx, token)))):
            raise HTTPException(HTTPStatus.NOT_FOUND)
        async with self._one_feed_at_a_time:
            _, calendar = await exchange.export(services.database, chat, services.clock.now())
        return Response(calendar, media_type="text/calendar", headers={"Cache-Control": "private, no-cache"})

    async def _metrics(self, _: Request) -> Response:
        metrics, platforms = self._services.metrics, self._services.platforms
        if not isinstance(metrics, Prometheus):
            raise HTTPException(HTTPStatus.NOT_FOUND)
        backlog = await self._services.database.read(
            lambda tx: {
                "inbox": inbox.count(tx, platforms, InboxState.WAITING),
                "outbox": outbox.count(tx, platforms, OutboxState.WAITING),
            }
        )
        return PlainTextResponse(metrics.page(backlog))


async def _refused(_: Request, refusal: HTTPException) -> Response:
    return JSONResponse({"error": refusal.detail}, refusal.status_code, refusal.headers)


async def _unavailable(_: Request, __: StorageError) -> Response:
    """Telegram then tries again."""
    return JSONResponse({"error": "The database does not answer. Try again."}, HTTPStatus.SERVICE_UNAVAILABLE)


async def _left(_: Request, __: ClientDisconnect) -> Response:
    """A client that hangs up in the middle of its request is no fault of ours."""
    return Response(status_code=HTTPStatus.BAD_REQUEST)
