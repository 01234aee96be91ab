"""The chat's messages on a page, for `terminbot web`."""

from http import HTTPStatus
from uuid import uuid4

from starlette.requests import Request
from starlette.responses import Response

from bot.chat import access
from bot.chat.platform import Received
from bot.chat.services import Services
from bot.dispatch import admission
from bot.pages import visitors
from bot.pages.fields import Fields
from bot.views.translator import Translator
from bot.web.app import forgery
from bot.web.app.responses import plain_page, secured
from bot.web.app.signing_in import COOKIE
from bot.web.open_pages import OpenPages
from storage.database import Tx


async def show(pages: OpenPages, services: Services, request: Request) -> Response:
    if not (say := await _reader(services, request)):
        return secured(Response(status_code=HTTPStatus.UNAUTHORIZED))
    await pages.news(request.query_params.get("known", ""))
    key = forgery.new_key(request.cookies[COOKIE])
    return secured(plain_page(services, say, "messages.html", pages=pages, key=key))


async def answer(pages: OpenPages, services: Services, request: Request, fields: Fields) -> Response:
    """Hand in a tap on a message's button, as a messenger would. Without a button, the message is only closed."""
    if not (await _reader(services, request) and forgery.is_own_key(request.cookies[COOKIE], fields.text("key"))):
        return secured(Response(status_code=HTTPStatus.UNAUTHORIZED))
    message_id = fields.text("message")
    if message_id in pages.shown:
        address = pages.shown[message_id][0]
        pages.dismiss(message_id)
        tap = Received(
            platform=pages.name,
            key=uuid4().hex,
            address=address,
            account=access.OPERATOR.id,
            at=services.clock.now(),
            message_id=message_id,
            button=fields.text("button"),
        )
        if tap.button:
            await admission.accept(services, tap)
    return secured(Response(status_code=HTTPStatus.NO_CONTENT))


async def _reader(services: Services, request: Request) -> Translator | None:
    secret, now = request.cookies.get(COOKIE, ""), services.clock.now()

    def find(tx: Tx) -> Translator | None:
        visitor = visitors.with_secret(tx, services.settings, secret, now)
        is_operator = visitor and access.OPERATOR in access.accounts_of(tx, visitor.session.person_id)
        return Translator.of(visitor.home.chat, now) if visitor and is_operator else None

    return await services.database.read(find)
