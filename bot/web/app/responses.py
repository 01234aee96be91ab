"""What every answer of the app carries, and the pages for someone who is not signed in."""

from http import HTTPStatus
from zoneinfo import ZoneInfo

from markupsafe import Markup
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response

from bot.chat.services import Services
from bot.pages import templating
from bot.pages.page import base_of
from bot.views.languages import locale_for
from bot.views.translator import Translator

TELEGRAM_SCRIPT = "https://telegram.org/js/telegram-web-app.js"
TELEGRAM_WEB = "https://web.telegram.org"  # It shows a Mini App in a frame.


def secured(response: Response, in_telegram: bool = False) -> Response:
    """Forbid inline scripts and styles, other hosts, frames and caches."""
    policy = [
        "default-src 'none'",
        f"script-src 'self' {TELEGRAM_SCRIPT}" if in_telegram else "script-src 'self'",
        *(f"{kind} 'self'" for kind in ("style-src", "img-src", "connect-src", "manifest-src", "form-action")),
        "base-uri 'none'",
        f"frame-ancestors {TELEGRAM_WEB}" if in_telegram else "frame-ancestors 'none'",
    ]
    response.headers["Content-Security-Policy"] = "; ".join(policy)
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers["Referrer-Policy"] = "same-origin"
    response.headers.setdefault("Cache-Control", "no-store")
    return response


def browsers_language(services: Services, request: Request) -> Translator:
    language = request.headers.get("Accept-Language", "en").partition(",")[0].partition(";")[0]
    return Translator(locale_for(language, None), ZoneInfo("UTC"), services.clock.now())


def plain_page(
    services: Services, say: Translator, template: str, status: int = HTTPStatus.OK, **values: object
) -> HTMLResponse:
    """Render a page that has no menu, and needs no session."""
    return HTMLResponse(templating.render(template, say, base_of(services.settings), values), status)


def refusal(services: Services, say: Translator, status: HTTPStatus, text: Markup) -> HTMLResponse:
    leads_home = status not in (HTTPStatus.UNAUTHORIZED, HTTPStatus.GONE)
    return plain_page(services, say, "refusal.html", status, text=text, leads_home=leads_home)
