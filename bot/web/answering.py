"""Where the Taken or Done of a notification or a mail leads. Fetching the link only shows a button.

Posting to it puts a tap into the inbox, so it is handled, confirmed and undone as one in the chat is.
"""

import asyncio
from functools import partial
from http import HTTPStatus

from fastapi import FastAPI, Request
from fastapi.responses import HTMLResponse
from markupsafe import Markup

from bot.chat import access, answer_links
from bot.chat.answer_links import AnswerLink
from bot.chat.platform import Incoming
from bot.chat.services import Services
from bot.views.translator import Translator
from bot.web import plain_page
from storage import chats, firings, inbox, outbox, people
from storage.database import Tx
from storage.enums import FiringState, InboxState, Lane
from storage.tables import Chat, Outgoing

LOOKS, LOOK_SECONDS = 80, 0.1


def add_routes(app: FastAPI, services: Services) -> None:
    app.add_route(answer_links.PATH + "/{token}", partial(_answer, services), ["GET", "POST"])


async def _answer(services: Services, request: Request) -> HTMLResponse:
    link, database = answer_links.opened(services, request.path_params["token"]), services.database
    if not link or not (found := await database.read(partial(_still_valid, services, link))):
        say = plain_page.browsers_language(request, services.clock.now())
        return _page(say, say("This link no longer works. Please answer in the chat."), HTTPStatus.GONE)
    say = Translator.of(found[0], services.clock.now())
    if await database.read(partial(_is_done, link)):
        return _page(say, say("✅ That is logged."))
    if request.method != "POST":
        form = Markup('<form method="post"><button>{}</button></form>').format(link.button.label)
        return _page(say, form)
    key = await database.run(partial(_tap, services, link))
    for _ in range(LOOKS):
        await asyncio.sleep(LOOK_SECONDS)
        if not await database.read(partial(_is_waiting, found[0], key)):
            break
    if await database.read(partial(_is_done, link)):
        return _page(say, say("✅ That is logged."))
    return _page(say, say("That is not logged yet. Please look at the chat."), HTTPStatus.CONFLICT)


def _page(say: Translator, body: Markup, status: int = HTTPStatus.OK) -> HTMLResponse:
    return HTMLResponse(plain_page.page(say, body), status, plain_page.HEADERS)


def _still_valid(services: Services, link: AnswerLink, tx: Tx) -> tuple[Chat, Outgoing] | None:
    row = outbox.by_id(tx, link.row_id)
    if not (row and (chat := chats.peek(tx, row.chat_id)) and chat.has_channel_on(row.platform)):
        return None
    may_speak = access.is_admitted(tx, services.settings, chat) or access.may_watch(tx, chat, services.clock.now())
    return (chat, row) if may_speak and chat.channel_on(row.platform).address == link.address else None


def _is_done(link: AnswerLink, tx: Tx) -> bool:
    states = [firing.state for firing in firings.with_ids(tx, link.firing_ids).values()]
    return FiringState.DONE in states and set(states) <= {FiringState.DONE, FiringState.SKIPPED}


def _is_waiting(chat: Chat, key: str, tx: Tx) -> bool:
    entry = inbox.with_key(tx, chat, key)
    return bool(entry and entry.state == InboxState.WAITING)


def _tap(services: Services, link: AnswerLink, tx: Tx) -> str:
    """Store the tap, and return its key. A link taps at most once a minute, however often it is posted to."""
    now = services.clock.now()
    key = f"answer {link.row_id} {now:%d%H%M}"
    if (found := _still_valid(services, link, tx)) and (chat := chats.lock(tx, found[0].id)) and chat.person:
        tap = Incoming(
            platform=chat.channel.platform,
            key=key,
            address=chat.channel.address,
            at=now,
            account="",
            person_id=chat.person.id,
            person_name=people.name_of(tx, chat.person) or "",
            button=link.button.data,
            message_id=found[1].message_id,
        )
        if not inbox.with_key(tx, chat, key):
            inbox.add(tx, tap.as_entry(chat, now, lane=Lane.EXPRESS))
    return key
