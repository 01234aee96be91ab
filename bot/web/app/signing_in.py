"""The two ways to a session: a link that works once, and Telegram's launch data."""

from datetime import timedelta
from http import HTTPStatus

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from bot.chat import access
from bot.chat.services import Services
from bot.pages import visitors
from bot.pages.fields import Fields
from bot.pages.page import base_of
from bot.web.app import launch_data
from bot.web.app.responses import browsers_language, plain_page, refusal, secured
from storage import chats, sessions
from storage.database import Tx
from storage.tables import AccountId

COOKIE = "terminbot"
COOKIE_LIFE = timedelta(days=400)  # the most that browsers allow; the session's own end is in its row
# The first name in each that the user agent holds. Most browsers also claim to be those further down.
BROWSERS = {"Edg": "Edge", "OPR": "Opera", "Samsung": "Samsung Internet", "Firefox": "Firefox", "FxiOS": "Firefox"}
BROWSERS |= {"Chrom": "Chrome", "CriOS": "Chrome", "Safari": "Safari"}
SYSTEMS = {name: name for name in ("iPhone", "iPad", "Android", "Windows", "Mac", "Linux")}


async def show_link(services: Services, request: Request) -> Response:
    """Show one button and use nothing up, since messengers open a link for its preview."""
    code, now = request.path_params["code"], services.clock.now()

    def look(tx: Tx) -> tuple[bool, bool]:
        visitor = visitors.with_secret(tx, services.settings, request.cookies.get(COOKIE, ""), now)
        return sessions.with_link(tx, code, now) is not None, visitor is not None

    is_valid, is_signed_in = await services.database.read(look)
    if is_valid:
        return secured(plain_page(services, browsers_language(services, request), "link.html", code=code))
    return secured(_to(services, "") if is_signed_in else _link_is_used(services, request))


async def open_link(services: Services, request: Request, _: Fields) -> Response:
    def redeem(tx: Tx) -> str | None:
        now = services.clock.now()
        session = sessions.with_link(tx, request.path_params["code"], now, lock=True)
        return sessions.begin(session, _device(request), now) if session else None

    if not (secret := await services.database.run(redeem)):
        return await show_link(services, request)
    return secured(_with_cookie(services, _to(services, ""), secret, in_telegram=False))


async def show_launch(services: Services, request: Request) -> Response:
    """Show the page that Telegram opens. The launch data is in its address's fragment, so a script has to send it."""
    say, target = browsers_language(services, request), request.query_params.get("to", "")
    return secured(plain_page(services, say, "launch.html", to=target), in_telegram=True)


async def launch(services: Services, request: Request, fields: Fields) -> Response:
    settings, old_secret = services.settings, request.cookies.get(COOKIE, "")
    token, say = settings.telegram_bot_token, browsers_language(services, request)
    launched = launch_data.verified(fields.text("data"), token) if token else None

    def sign_in(tx: Tx) -> str | None:
        now = services.clock.now()
        account = AccountId(access.TELEGRAM, str(launched.user.id)) if launched else None
        chat = access.chat_of(tx, account, [access.TELEGRAM])
        if not (launched and chat and chat.person_id and visitors.may_sign_in(tx, settings, chat, now)):
            return None
        # Reloading the Mini App sends the data of its launch again, however old that is.
        if (old := sessions.with_secret(tx, old_secret, now)) and old.in_telegram and old.chat_id == chat.id:
            return old_secret
        if not (launched.is_fresh(now) and chats.lock(tx, chat.id)):
            return None
        session = sessions.add(tx, chat, chat.person_id, launched.user.first_name, now)
        session.in_telegram = True
        return sessions.begin(session, _device(request, "Telegram"), now)

    if launched and (secret := await services.database.run(sign_in)):
        response = _with_cookie(services, _to(services, fields.text("to")), secret, in_telegram=True)
    else:
        words = say("I could not sign you in. Close the app, send /start to the bot, and open the app again.")
        response = refusal(services, say, HTTPStatus.UNAUTHORIZED, words)
    return secured(response, in_telegram=True)


def _link_is_used(services: Services, request: Request) -> Response:
    say = browsers_language(services, request)
    words = say("This link has expired or was already used. Send /app to the bot for a new one.")
    return refusal(services, say, HTTPStatus.GONE, words)


def _to(services: Services, address: str) -> Response:
    return RedirectResponse(f"{base_of(services.settings)}/{address.lstrip('/')}", HTTPStatus.SEE_OTHER)


def _with_cookie(services: Services, response: Response, secret: str, in_telegram: bool) -> Response:
    """Telegram Web shows the app in a frame, where only a partitioned cookie is sent."""
    has_tls = (services.settings.public_root or "").startswith("https:")
    attributes = [f"Path={base_of(services.settings)}", f"Max-Age={COOKIE_LIFE.total_seconds():.0f}", "HttpOnly"]
    attributes += ["SameSite=None", "Partitioned"] if in_telegram and has_tls else ["SameSite=Lax"]
    if has_tls:
        attributes.append("Secure")
    response.headers.append("Set-Cookie", "; ".join([f"{COOKIE}={secret}", *attributes]))
    return response


def _device(request: Request, program: str | None = None) -> str:
    """Name the device well enough for its owner to recognise it in a list."""
    agent = request.headers.get("User-Agent", "")
    browser, system = (next((n for mark, n in known.items() if mark in agent), None) for known in (BROWSERS, SYSTEMS))
    return ", ".join(filter(None, [program or browser, system]))
