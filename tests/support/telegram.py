"""A Bot API server on loopback. It refuses what Telegram's documentation says Telegram refuses."""

import asyncio
import json
from collections import defaultdict, deque
from contextlib import suppress
from dataclasses import dataclass, field
from html.parser import HTMLParser
from itertools import count

from aiohttp import web

from tests.support.loopback import Loopback

TOKEN = "777:loopback-token-of-the-tests"
BOT = {"id": 777, "is_bot": True, "first_name": "Terminbot", "username": "test_termin_bot"}
KNOWN_TAGS = {"b", "i", "u", "s", "a", "code", "pre", "blockquote"}


class ApiError(Exception):
    def __init__(self, status, description, **parameters):
        self.status, self.description, self.parameters = status, description, parameters


class LostResponse(Exception):
    """The call takes effect, and the connection breaks before the answer."""


@dataclass
class Sent:
    """One of the bot's messages, as it stands in the chat now."""

    id: int
    chat: int
    at: float
    text: str
    html: str
    buttons: dict = field(default_factory=dict)  # label: data
    thread: int | None = None
    silent: bool = False
    file: bytes | None = None
    photo: bytes | None = None

    def __contains__(self, words):
        return words in self.text


class _Markup(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.text, self._open = "", []
        self.feed(source)
        self.close()
        if self._open:
            self._refuse()

    def handle_starttag(self, tag, _):
        self._open.append(tag) if tag in KNOWN_TAGS else self._refuse()

    def handle_endtag(self, tag):
        self._open.pop() if self._open[-1:] == [tag] else self._refuse()

    def handle_data(self, data):
        self.text += data

    def _refuse(self):
        raise ApiError(400, "Bad Request: can't parse entities")


class Telegram(Loopback):
    """`before(method, parameters)`, if set, is awaited for each call and may raise ApiError or LostResponse.

    With `per_second`, the flood limits are enforced on sends and edits, by `monotonic`.
    """

    def __init__(self, now, monotonic=None, per_second=None):
        self.now, self._monotonic, self.per_second = now, monotonic, per_second  # both give seconds
        self.before = None
        self.on_message = lambda message, is_edit: None
        self.latency = 0
        self.messages, self.calls, self.errors = [], [], []
        self.deleted = []  # the ids of people's messages
        self.changed = []  # every message each time it was sent or edited
        self.webhook, self.menus, self.chat_menus, self.files = None, {}, {}, {}
        self.menu_button = {"type": "commands"}
        self.polled = asyncio.Event()
        self.message_ids, self.update_ids = count(1), count(500)
        self._by_id, self._pending, self._news = {}, [], asyncio.Event()
        self._pollers = []
        self._recent = defaultdict(deque)

    def message(self, person, chat=None, language="en", **fields):
        chat = chat or person
        return {
            "message_id": next(self.message_ids),
            "date": int(self.now()),
            "from": {"id": person, "is_bot": False, "first_name": f"Person{person}", "language_code": language},
            "chat": {"id": chat} | ({"type": "supergroup", "title": "Family"} if chat < 0 else {"type": "private"}),
            **fields,
        }

    def press(self, person, sent, data, language="en"):
        who = self.message(person, language=language)["from"]
        query = {"id": f"q{next(self.message_ids)}", "from": who, "chat_instance": "c", "data": data}
        return query | {"message": self.as_json(sent)}

    def update(self, **content):
        return {"update_id": next(self.update_ids), **content}

    def deliver(self, update):
        self._pending.append(update)
        self._news.set()
        return update

    def expire_updates(self):
        """As Telegram does after a day."""
        self._pending.clear()

    def as_json(self, sent):
        topic = {"message_thread_id": sent.thread, "is_topic_message": True} if sent.thread else {}
        chat = {"id": sent.chat, "type": "supergroup" if sent.chat < 0 else "private"}
        return {"message_id": sent.id, "date": int(sent.at), "from": BOT, "chat": chat, "text": sent.text} | topic

    @property
    def unconfirmed(self):
        return len(self._pending)

    @property
    def open_polls(self):
        """How many clients are waiting for updates."""
        return sum(request.transport is not None for request in self._pollers)

    async def handle(self, request):
        *prefix, method = request.path.split("/")
        if prefix[:3] == ["", "file", f"bot{TOKEN}"]:
            if method not in self.files:
                return web.json_response({"ok": False, "error_code": 404, "description": "Not Found"}, status=404)
            return web.Response(body=self.files[method])
        given = {k: v if isinstance(v, str) else v.file.read() for k, v in (await request.post()).items()}
        self.calls.append((method, given))
        try:
            if prefix != ["", f"bot{TOKEN}"]:
                raise ApiError(401, "Unauthorized")
            lost = False
            try:
                await (self.before(method, given) if self.before else asyncio.sleep(0))
            except LostResponse:
                lost = True
            result = await self._poll(request, given) if method == "getUpdates" else self._call(method, given)
        except ApiError as error:
            self.errors.append((method, error.status, error.description))
            body = {"ok": False, "error_code": error.status, "description": error.description}
            return web.json_response(body | {"parameters": error.parameters}, status=error.status)
        if self.latency and method != "getUpdates":
            await asyncio.sleep(self.latency)
        if lost and request.transport:
            request.transport.abort()
        return web.json_response({"ok": True, "result": result})

    async def _poll(self, request, given):
        if self.webhook:
            raise ApiError(409, "Conflict: can't use getUpdates method while webhook is active")
        self.polled.set()
        ids = [update["update_id"] for update in self._pending]
        if (confirmed := int(given.get("offset", 0)) - 1) in ids:
            del self._pending[: ids.index(confirmed) + 1]
        if not self._pending and float(given.get("timeout", 0)):
            self._news.clear()
            self._pollers.append(request)
            with suppress(TimeoutError):
                await asyncio.wait_for(self._news.wait(), float(given["timeout"]))
            self._pollers = [other for other in self._pollers if other is not request]
        return self._pending[:100]

    def _call(self, method, given):
        match method:
            case "deleteMessage":
                self.deleted.append(int(given["message_id"]))
                return True
            case "getMe":
                return BOT
            case "getFile":
                return {"file_id": given["file_id"], "file_unique_id": "u", "file_path": given["file_id"]}
            case "sendMessage" | "sendDocument" | "sendPhoto":
                return self._send(given)
            case "editMessageText" | "editMessageReplyMarkup":
                return self._edit(given)
            case "setWebhook" | "deleteWebhook":
                self.webhook = given if "url" in given else None
            case "setMyCommands" if "scope" in given:
                self.chat_menus[json.loads(given["scope"])["chat_id"]] = json.loads(given["commands"])
            case "deleteMyCommands":
                self.chat_menus.pop(json.loads(given["scope"])["chat_id"], None)
            case "setChatMenuButton":
                self.menu_button = json.loads(given["menu_button"])
            case "setMyCommands":
                self.menus[given.get("language_code")] = json.loads(given["commands"])
        return True

    def _send(self, given):
        html, chat = given.get("text") or given.get("caption", ""), int(given["chat_id"])
        sent = Sent(next(self.message_ids), chat, self.now(), _visible(html, given), html, _buttons(given))
        self._count(chat)
        sent.thread = int(given["message_thread_id"]) if "message_thread_id" in given else None
        sent.silent, sent.file = given.get("disable_notification") == "true", given.get("document")
        sent.photo = given.get("photo")
        self.messages.append(sent)
        self._by_id[chat, sent.id] = sent
        return self._shown(sent, is_edit=False)

    def _edit(self, given):
        if not (sent := self._by_id.get((int(given["chat_id"]), int(given["message_id"])))):
            raise ApiError(400, "Bad Request: message to edit not found")
        if "text" in given and (sent.photo or sent.file):
            raise ApiError(400, "Bad Request: there is no text in the message to edit")
        html = given.get("text", sent.html)
        text, buttons = _visible(html, given) if "text" in given else sent.text, _buttons(given)
        if (html, buttons) == (sent.html, sent.buttons):
            raise ApiError(400, "Bad Request: message is not modified")
        self._count(sent.chat)
        sent.text, sent.html, sent.buttons = text, html, buttons
        return self._shown(sent, is_edit=True)

    def _shown(self, sent, is_edit):
        self.changed.append(sent)
        self.on_message(sent, is_edit)
        return self.as_json(sent)

    def _count(self, chat):
        """Overall, the rate over five seconds with a quarter second's slack; per chat, a burst of five on top."""
        if not self.per_second:
            return
        now = self._monotonic()
        limits = {"all": (self.per_second * 5.25, 5), chat: (20, 60) if chat < 0 else (15, 10)}
        for lane, (most, seconds) in limits.items():
            times = self._recent[lane]
            while times and times[0] <= now - seconds:
                times.popleft()
            if len(times) >= most:
                wait = int(times[0] + seconds - now) + 1
                raise ApiError(429, f"Too Many Requests: retry after {wait}", retry_after=wait)
        for lane in limits:
            self._recent[lane].append(now)


def _visible(source, given):
    text = (_Markup(source).text if given.get("parse_mode") == "HTML" else source).strip()
    if not text:
        raise ApiError(400, "Bad Request: message text is empty")
    if len(text.encode("utf-16-le")) > 2 * 4096:
        raise ApiError(400, "Bad Request: message is too long")
    return text


def _buttons(given):
    rows = json.loads(given.get("reply_markup", "{}")).get("inline_keyboard", [])
    buttons = {
        button["text"]: button.get("callback_data") or button["web_app"]["url"] for row in rows for button in row
    }
    if any(len(button.get("callback_data", "").encode()) > 64 for row in rows for button in row):
        raise ApiError(400, "Bad Request: BUTTON_DATA_INVALID")
    return buttons
