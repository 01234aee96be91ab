"""The web app's place on the port. Its code and templates are loaded when the first request needs them."""

import asyncio

from fastapi import FastAPI
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from bot.chat.services import Services
from bot.web.open_pages import OpenPages


def add_routes(site: FastAPI, services: Services, open_pages: OpenPages | None = None) -> None:
    loader = _Loader(services, open_pages)
    site.routes.extend(Route(path, loader) for path in ("/app", "/app/{rest:path}"))


class _Loader:
    def __init__(self, services: Services, open_pages: OpenPages | None) -> None:
        self._services, self._open_pages = services, open_pages
        self._app: ASGIApp | None = None
        self._loading = asyncio.Lock()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async with self._loading:
            self._app = self._app or await asyncio.to_thread(self._load)  # Reminders must go on meanwhile.
        await self._app(scope, receive, send)

    def _load(self) -> ASGIApp:
        from bot.web.app.routes import build

        return build(self._services, self._open_pages)
