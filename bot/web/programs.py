"""The routes for other programs. The MCP SDK is large, and is loaded when the first request needs it."""

import asyncio
from functools import partial
from importlib import import_module

from fastapi import FastAPI, Request
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from bot.chat.services import Services
from bot.web import api, sign_in_page
from bot.web.gate import Gate, RateLimit, oauth_root

OAUTH_PATHS = "/.well-known/oauth-{document:path}", "/register", "/authorize", "/token", "/revoke"
STORED_FOR_ANYONE, STORED_PER_MINUTE = ("/register", "/authorize"), 10  # each, per process


def add_routes(app: FastAPI, services: Services) -> None:
    gate = Gate(services)
    tools = api.HttpApi(services, gate)
    app.add_api_route(api.PATH, tools.call, methods=["POST"])
    app.add_api_route("/openapi.json", tools.describe)
    app.routes.append(Route("/mcp", _Mcp(services, gate)))
    if root := oauth_root(services.settings):
        oauth = _OAuth(services, root)
        app.routes.extend(Route(path, oauth) for path in OAUTH_PATHS)
        app.add_api_route(sign_in_page.PATH, partial(sign_in_page.show, services))


class _Mcp:
    def __init__(self, services: Services, gate: Gate) -> None:
        self._services, self._gate = services, gate

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        grant = await self._gate.admit(Request(scope))
        await _load("bot.web.mcp_server")
        from bot.web.mcp_server import serve_request

        await serve_request(self._services, grant, scope, receive, send)


class _OAuth:
    def __init__(self, services: Services, root: str) -> None:
        self._services, self._root = services, root
        self._limit = RateLimit(services.clock, STORED_PER_MINUTE)
        self._routes: ASGIApp | None = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["path"] in STORED_FOR_ANYONE:
            self._limit.count(scope["path"])
        if not self._routes:
            await _load("bot.web.oauth")
            from bot.web.oauth import routes

            self._routes = routes(self._services, self._root)
        await self._routes(scope, receive, send)


async def _load(module: str) -> None:
    """In a thread, since it takes a second in which reminders must go on."""
    await asyncio.to_thread(import_module, module)
