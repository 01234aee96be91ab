"""The app's addresses. All are below /app, and a page's address begins with the id of its agenda."""

import logging
from collections.abc import Awaitable, Callable
from functools import partial
from http import HTTPStatus
from importlib import import_module
from pathlib import PurePath

from starlette.middleware.gzip import GZipMiddleware
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route, Router
from starlette.types import ASGIApp

from bot.chat.services import Services
from bot.pages import assets
from bot.pages.fields import Fields, InvalidField
from bot.pages.page import base_of
from bot.web.app import forgery, messages, signing_in
from bot.web.app.responses import browsers_language, refusal, secured
from bot.web.app.serving import Exchange
from bot.web.open_pages import OpenPages
from storage.database import StorageError

log = logging.getLogger(__name__)

OnGet = Callable[[Services, Request], Awaitable[Response]]
OnPost = Callable[[Services, Request, Fields], Awaitable[Response]]
GZIP_LEVEL = 5


def build(services: Services, open_pages: OpenPages | None) -> ASGIApp:
    """Load the features' pages, and return the application that serves them."""
    for found in sorted([*assets.FEATURES.glob("*/pages.py"), *assets.FEATURES.glob("*/pages/[!_]*.py")]):
        import_module(".".join(["bot.features", *found.relative_to(assets.FEATURES).with_suffix("").parts]))

    shows_messages = open_pages is not None

    async def page(services: Services, request: Request) -> Response:
        address = f"{request.path_params.get('address', '')}?{request.url.query}"
        return await Exchange(services, request, shows_messages).get(address)

    async def action(services: Services, request: Request, fields: Fields) -> Response:
        return await Exchange(services, request, shows_messages).post(request.path_params.get("address", ""), fields)

    def both(path: str, get: OnGet, post: OnPost) -> Route:
        return Route(path, partial(_answer, services, get, post), methods=["GET", "POST"])

    routes = [
        Route("/app/static/{version}/{name}", _asset),
        Route("/app/manifest.webmanifest", partial(_manifest, services)),
        both("/app/link/{code}", signing_in.show_link, signing_in.open_link),
        both("/app/telegram", signing_in.show_launch, signing_in.launch),
        both("/app", page, action),
        both("/app/{address:path}", page, action),
    ]
    if open_pages:
        routes.insert(
            0, both("/app/messages", partial(messages.show, open_pages), partial(messages.answer, open_pages))
        )
    return GZipMiddleware(Router(routes, redirect_slashes=False), compresslevel=GZIP_LEVEL)


async def _answer(services: Services, get: OnGet, post: OnPost, request: Request) -> Response:
    say = browsers_language(services, request)
    again = say("Nothing was saved. Please load the page again.")
    try:
        if request.method != "POST":
            return await get(services, request)
        if forgery.is_cross_site(request, services.settings):
            return secured(refusal(services, say, HTTPStatus.FORBIDDEN, again))
        return await post(services, request, Fields.parse((await request.body()).decode(errors="replace")))
    except InvalidField:
        return secured(refusal(services, say, HTTPStatus.BAD_REQUEST, again))
    except StorageError as fault:
        log.warning("A page failed for the database: %s", fault)
        words = say("The bot did not answer. Please try again; nothing will be saved twice.")
        return secured(refusal(services, say, HTTPStatus.SERVICE_UNAVAILABLE, words))


async def _asset(request: Request) -> Response:
    name = request.path_params["name"]
    if name not in assets.files():
        return secured(Response(status_code=HTTPStatus.NOT_FOUND))
    is_current = request.path_params["version"] == assets.version()
    caching = {"Cache-Control": "public, max-age=31536000, immutable" if is_current else "no-cache"}
    return secured(
        Response(assets.files()[name], headers=caching, media_type=assets.MEDIA_TYPES[PurePath(name).suffix])
    )


async def _manifest(services: Services, _: Request) -> Response:
    """Describe the app to a phone that puts it on its home screen."""
    base = base_of(services.settings)
    icon = {"src": f"{base}/static/{assets.version()}/icon.png", "sizes": "512x512", "type": "image/png"}
    manifest = {
        "name": "Terminbot",
        "start_url": f"{base}/",
        "scope": f"{base}/",
        "display": "standalone",
        "background_color": "#f4f5f8",
        "theme_color": "#f4f5f8",
        "icons": [icon, icon | {"purpose": "maskable"}],
    }
    return secured(JSONResponse(manifest, media_type="application/manifest+json"))
