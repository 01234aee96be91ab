"""The page on which a browser waits, during OAuth, for the person's answer in their chat."""

import secrets
from http import HTTPStatus

from fastapi import Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from httpx import URL
from markupsafe import Markup, escape

from bot.chat import codes
from bot.chat.services import Services
from bot.views.messages import bold
from bot.views.translator import Translator
from bot.web import plain_page
from bot.web.plain_page import HEADERS
from storage import sign_ins
from storage.database import Tx
from storage.digests import digest
from storage.tables import SignIn

PATH = "/sign-in/{page}"
COOKIE = "browser"
RELOAD_SECONDS = 3


async def show(services: Services, request: Request, page: str) -> Response:
    """The page belongs to the first browser that opens it, so that its address is of no use to a second one."""
    now, code = services.clock.now(), secrets.token_urlsafe(32)
    browser = request.cookies.get(COOKIE) or secrets.token_urlsafe(24)

    def look(tx: Tx) -> SignIn | None:
        if found := sign_ins.at_page(tx, page, now):
            found.browser_digest = found.browser_digest or digest(browser)
            if found.is_allowed and found.browser_digest == digest(browser):
                found.code_digest = digest(code)
        return found

    say = plain_page.browsers_language(request, now)
    if not (sign_in := await services.database.run(look)):
        over = plain_page.page(say, say("That sign-in is over. Start it again in the program."))
        return HTMLResponse(over, HTTPStatus.NOT_FOUND, HEADERS)
    if sign_in.browser_digest != digest(browser):
        words = say("This sign-in was begun in another browser, or cookies are off. Start it again in the program.")
        return HTMLResponse(plain_page.page(say, words), HTTPStatus.FORBIDDEN, HEADERS)
    if sign_in.is_allowed is None:
        links = (platform.link(sign_in.link) for platform in services.platforms.values())
        invitation = _invitation(say, sign_in, next(filter(None, links), None), services.settings.matrix_user)
        waiting = HTMLResponse(invitation, headers=HEADERS | {"Refresh": str(RELOAD_SECONDS)})
        has_tls = (services.settings.public_root or "").startswith("https:")
        waiting.set_cookie(COOKIE, browser, path=PATH.format(page=page), secure=has_tls, httponly=True)
        return waiting
    answer = {"code": code} if sign_in.is_allowed else {"error": "access_denied"}
    if state := sign_in.request["state"]:
        answer["state"] = state
    return RedirectResponse(str(URL(sign_in.request["redirect_uri"]).copy_merge_params(answer)), headers=HEADERS)


def _invitation(say: Translator, sign_in: SignIn, link: str | None, matrix_user: str | None) -> Markup:
    return plain_page.page(
        say,
        say("{name} asks for your agenda. Answer in your chat with the bot.", name=bold(sign_in.client_name)),
        *([Markup('<a href="{}" target="_blank">{}</a>').format(link, say("Open Telegram"))] if link else []),
        *([say("Or send the bot <code>/start {link}</code>", link=sign_in.link)] if link else []),
        *([escape(codes.typed(say, matrix_user, sign_in.link))] if matrix_user else []),
        *([say("The bot asks for this code: {code}", code=bold(sign_in.pin))] if sign_in.pin else []),
        say("Keep this page open. It goes on by itself."),
    )
