"""One request for a page or an action: who asks, whether they may, and what becomes of a refusal."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from datetime import timedelta
from functools import partial
from http import HTTPStatus

from markupsafe import Markup
from starlette.background import BackgroundTask, BackgroundTasks
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from bot.chat.services import Services
from bot.pages import registry, screens, visitors
from bot.pages.fields import Fields, InvalidField
from bot.pages.outcomes import Choice, Done, Problem, Question, Setback, Stale
from bot.pages.page import Page, Visit
from bot.pages.registry import Handler, Job
from bot.pages.visitors import OpenAgenda, Visitor
from bot.tools.context import NeedsZone
from bot.views import kinds, refusals
from bot.views.translator import Translator
from bot.web.app import forgery, turns
from bot.web.app.responses import browsers_language, refusal, secured
from bot.web.app.signing_in import COOKIE
from scheduler.agenda.confirmation import NeedsConfirmation
from scheduler.agenda.permissions import Permission
from scheduler.agenda.undo import UndoRequest
from storage import chats, sessions
from storage.database import Tx
from storage.digests import digest

USE_NOTED_EVERY = timedelta(minutes=5)
SETBACKS = Problem, Question, Stale, InvalidField, NeedsZone, NeedsConfirmation, *refusals.REFUSALS


class Denied(Exception):
    def __init__(self, status: HTTPStatus) -> None:
        self.status = status


class Exchange:
    """A request and its response. The session and the permission are checked in each transaction of it."""

    def __init__(self, services: Services, request: Request, shows_messages: bool) -> None:
        self._services, self._request, self._shows_messages = services, request, shows_messages
        self._secret = request.cookies.get(COOKIE, "")
        self._key = forgery.new_key(self._secret)
        self._say = browsers_language(services, request)
        self._in_telegram = False
        self._afterwards: dict[object, Callable[[], Awaitable[None]]] = {}

    async def get(self, address: str) -> Response:
        try:
            response = await self._show(address)
        except Denied as denied:
            response = self._denial(denied.status)
        return self._finish(self._unless_known(response))

    async def post(self, address: str, fields: Fields) -> Response:
        try:
            response = await self._act(address, fields)
        except Denied as denied:
            response = self._denial(denied.status)
        return self._finish(response)

    async def _show(self, address: str, setback: Setback | None = None) -> Response:
        path = address.partition("?")[0].partition("/")[2]
        found = registry.find(registry.PAGES, path)

        def draw(handler: Handler, tx: Tx) -> Response | Done | Job:
            visitor, shown = self._admit(tx, address, found[0].needs if found else None)
            visit = replace(self._visit(visitor, address), setback=setback)
            outcome = handler(Page.reading(tx, visit, shown))
            self._afterwards.update(visit.afterwards)
            return outcome

        async def proceed(handler: Handler) -> Response:
            outcome = await self._services.database.read(partial(draw, handler))
            assert not isinstance(outcome, Done), "a page only reads"
            return outcome if isinstance(outcome, Response) else await outcome(proceed)

        try:
            return await proceed(partial(found[0].handler, **found[1]) if found else partial(_start, path))
        except SETBACKS as fault:
            return refusal(self._services, self._say, HTTPStatus.NOT_FOUND, _words(self._say, fault))

    async def _act(self, address: str, fields: Fields) -> Response:
        path, database = address.partition("?")[0].partition("/")[2], self._services.database
        if not (found := registry.find(registry.ACTIONS, path)):
            raise Denied(HTTPStatus.NOT_FOUND)
        route, arguments = found
        holder_id = await database.read(lambda tx: turns.holder_of(*self._admit(tx, address, route.needs)).id)
        if not forgery.is_own_key(self._secret, fields.text("key")):
            raise Denied(HTTPStatus.BAD_REQUEST)
        origin = fields.text("page") or f"{address.partition('/')[0]}/"

        def take(handler: Handler, tx: Tx) -> tuple[Visit, Response | Job | Question]:
            chats.lock_with_managed(tx, holder_id)
            visitor, shown = self._admit(tx, address, route.needs)
            visit = self._visit(visitor, origin)
            return visit, turns.take(tx, visit, shown, path, fields, handler)

        async def proceed(handler: Handler) -> Response:
            visit, outcome = await database.run(partial(take, handler))
            self._afterwards.update(visit.afterwards)
            if isinstance(outcome, Question):
                return await self._show(origin, Setback("", Fields(), question=outcome))
            return outcome if isinstance(outcome, Response) else await outcome(proceed)

        try:
            return await proceed(partial(route.handler, **arguments))
        except SETBACKS as fault:
            response = await self._show(origin, _setback(self._say, address, fields, fault))
            if response.status_code == HTTPStatus.OK:
                response.status_code = HTTPStatus.UNPROCESSABLE_ENTITY
                return response
            return refusal(self._services, self._say, HTTPStatus.CONFLICT, _words(self._say, fault))

    def _admit(self, tx: Tx, address: str, needs: Permission | None) -> tuple[Visitor, OpenAgenda]:
        """Return the visitor and the agenda that the address names. To others, an agenda does not exist."""
        now, number = self._services.clock.now(), address.partition("?")[0].partition("/")[0]
        if not (visitor := visitors.with_secret(tx, self._services.settings, self._secret, now)):
            raise Denied(HTTPStatus.UNAUTHORIZED)
        session, home = visitor.session, visitor.home
        shown = next((agenda for agenda in visitor.agendas if str(agenda.id) == number), None if number else home)
        self._say, self._in_telegram = Translator.of((shown or home).chat, now, home.chat), session.in_telegram
        if now - session.used_at >= USE_NOTED_EVERY:
            note_use = partial(sessions.note_use, session_id=session.id, now=now)
            self._afterwards["use"] = partial(self._services.database.run, note_use)
        if not shown:
            raise Denied(HTTPStatus.NOT_FOUND)
        if needs and not shown.allows(needs):
            raise Denied(HTTPStatus.FORBIDDEN)
        return visitor, shown

    def _visit(self, visitor: Visitor, address: str) -> Visit:
        path, _, encoded = address.partition("?")
        query = Fields.parse(encoded)
        lasting = query.replacing({"done": None}).encoded()
        address = (path if "/" in path else f"{path}/") + (f"?{lasting}" if lasting else "")
        return Visit(self._services, visitor, self._key, address, query, shows_messages=self._shows_messages)

    def _denial(self, status: HTTPStatus) -> Response:
        say = self._say
        words = {
            HTTPStatus.UNAUTHORIZED: say(
                "You are not signed in. Send /app to the bot, and open the link that it gives."
            ),
            HTTPStatus.FORBIDDEN: say("You may not do that in this agenda."),
            HTTPStatus.NOT_FOUND: say("This page does not exist, or what it showed was deleted."),
            HTTPStatus.BAD_REQUEST: say("Nothing was saved. Please load the page again."),
        }
        if self._shows_messages:
            words[HTTPStatus.UNAUTHORIZED] = say("Run <code>terminbot web</code> to open this agenda in a browser.")
        return refusal(self._services, say, status, words[status])

    def _unless_known(self, response: Response) -> Response:
        """Spare a page that looks for news the transfer of what it shows already."""
        if not (isinstance(response, HTMLResponse) and response.status_code == HTTPStatus.OK):
            return response
        tag = f'W/"{digest(bytes(response.body).decode().replace(self._key, ""))[:24]}"'
        if self._request.headers.get("If-None-Match") == tag:
            response = Response(status_code=HTTPStatus.NOT_MODIFIED)
        response.headers["ETag"] = tag
        return response

    def _finish(self, response: Response) -> Response:
        response.background = BackgroundTasks([BackgroundTask(work) for work in self._afterwards.values()])
        return secured(response, self._in_telegram)


def _start(path: str, page: Page) -> Response:
    if path:
        raise Denied(HTTPStatus.NOT_FOUND)
    return RedirectResponse(screens.start_of(page), HTTPStatus.SEE_OTHER)


def _setback(say: Translator, action: str, sent: Fields, fault: Exception) -> Setback:
    match fault:
        case Question():
            return Setback(action, sent, question=fault)
        case NeedsConfirmation():
            yes = Choice(say.label("Confirm"), {"confirmed": [*sent.texts("confirmed"), fault.fingerprint]}, "primary")
            is_undo = isinstance(fault.request, UndoRequest)
            title = say.label("Shall I undo this?") if is_undo else say.label("Shall I change this?")
            asking = Question(title, kinds.consequences(say, fault.consequences), [yes])
            return Setback(action, sent, question=asking)
        case Stale():
            return Setback(action, fault.merged, Problem(_words(say, fault)), fault.differences)
        case Problem():
            return Setback(action, sent, fault)
    return Setback(action, sent, Problem(_words(say, fault), fault.name if isinstance(fault, InvalidField) else ""))


def _words(say: Translator, fault: Exception) -> Markup:
    if isinstance(fault, refusals.REFUSALS) and getattr(fault, "reason", None) != "gone":
        return refusals.explain(say, fault)
    match fault:
        case Problem():
            return fault.text
        case Stale():
            return say("This was changed while you were editing. Your changes are still here. Check and save again.")
        case InvalidField():
            return say("A value is missing or cannot be read. Nothing was saved.")
        case NeedsZone():
            return say("Choose your time zone in the settings first.")
    return say("This page does not exist, or what it showed was deleted.")
