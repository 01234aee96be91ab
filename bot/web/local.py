"""The web app on its own, for whoever sits at this machine."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import FastAPI
from fastapi.responses import RedirectResponse

from bot.chat import access
from bot.chat.services import Services
from bot.views import app_links
from bot.web import app_loader
from bot.web.open_pages import OpenPages
from bot.web.server import listening
from bot.web.site import MAX_BODY
from storage import sessions
from storage.database import Tx


@asynccontextmanager
async def serving(services: Services, pages: OpenPages) -> AsyncIterator[None]:
    app = FastAPI(
        openapi_url=None, max_body_size=MAX_BODY, telemetry={"tracing": False, "metrics": False, "logs": False}
    )
    app.add_route("/", lambda _: RedirectResponse("/app/"))
    app_loader.add_routes(app, services, pages)
    async with listening(app, services.settings):
        try:
            yield
        finally:
            pages.close()


def operators_link(services: Services, language: str, tx: Tx) -> str:
    """Return a link that signs in to the terminal's agenda."""
    settings, now = services.settings, services.clock.now()
    chat = access.operators_chat(tx, settings, language, now)
    assert chat.person_id
    session = sessions.add(tx, chat, chat.person_id, "", now)
    return app_links.address(f"http://{settings.host}:{settings.port}", sessions.new_link(session, now))
