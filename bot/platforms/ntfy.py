"""Notifications through the operator's ntfy server. A person's address there is a secret topic."""

import logging
import secrets
from contextlib import suppress
from hashlib import sha256
from http import HTTPStatus
from typing import Any

import httpx
from markupsafe import Markup

from bot.chat.platform import Abilities
from bot.config.settings import Settings, SettingsError
from bot.platforms.receive_only import ReceiveOnly
from bot.views import markup
from bot.views.messages import Message
from scheduler.delivery.courier import Destination, TryLater, Undeliverable
from scheduler.delivery.pacing import Limits
from storage.tables.chats import NTFY

log = logging.getLogger(__name__)

QUIET, USUAL, URGENT = 2, 3, 5  # ntfy's priorities
FLOOD_SECONDS = 10  # ntfy does not say how long to wait.


class Ntfy(ReceiveOnly):
    name = NTFY
    abilities = Abilities(files=False, photos=False, length=1300)  # It takes 4,095 bytes.
    limits = Limits(per_second=10)

    def __init__(self, settings: Settings) -> None:
        self.root = (settings.ntfy_url or "").rstrip("/")
        headers = {"Authorization": f"Bearer {settings.ntfy_token}"} if settings.ntfy_token else {}
        self._http = httpx.AsyncClient(headers=headers, timeout=15)

    async def close(self) -> None:
        await self._http.aclose()

    async def send(self, to: Destination, message: Message) -> str:
        if message.deletes:
            await self.withdraw(to.address, to.message_id or "")
            return to.message_id or ""
        fields: dict[str, Any] = {"priority": URGENT if message.is_urgent else QUIET if message.silent else USUAL}
        if message.answer_url and message.main_action:
            action = {"action": "http", "label": message.main_action.label, "url": message.answer_url, "clear": True}
            fields["actions"] = [action]
        # ntfy's apps replace a notification that has the same id, so a second try shows once.
        await self.publish(to.address, sequence_id := sha256(to.key.encode()).hexdigest()[:24], message, **fields)
        return sequence_id

    async def publish(self, topic: str, sequence_id: str, message: Message, **fields: Any) -> None:
        text = markup.plain(message.text)
        body = {"topic": topic, "sequence_id": sequence_id, "title": "Terminbot", "message": text} | fields
        await self._request("POST", "/", json=body)

    async def withdraw(self, topic: str, sequence_id: str) -> None:
        """Remove a notification or a message that is held back. If that fails, nothing else must wait for it."""
        with suppress(TryLater, Undeliverable):
            await self._request("DELETE", f"/{topic}/{sequence_id}")

    async def check(self) -> str:
        """Return the server's address if it can hold a message back and withdraw it, for `terminbot doctor`."""
        topic = f"terminbot-{secrets.token_hex(12)}"
        try:
            await self.publish(topic, "test", Message(Markup("test")), delay="1m")
            await self._request("DELETE", f"/{topic}/test")
        except (TryLater, Undeliverable):
            raise SettingsError(
                "NTFY_URL cannot schedule a message and withdraw it. Check the address, NTFY_TOKEN and ntfy's version."
            ) from None
        return self.root

    async def _request(self, method: str, path: str, **given: Any) -> None:
        try:
            answer = await self._http.request(method, self.root + path, **given)
        except httpx.HTTPError as fault:
            log.warning("ntfy did not take a message: %s", type(fault).__name__)
            raise TryLater from None
        if answer.status_code in (HTTPStatus.BAD_REQUEST, HTTPStatus.REQUEST_ENTITY_TOO_LARGE):
            raise Undeliverable(f"ntfy answered {answer.status_code}")
        # A proxy's own page must not count as delivery.
        if not (answer.is_success and "json" in answer.headers.get("Content-Type", "")):
            log.warning("ntfy did not take a message: status %d", answer.status_code)
            raise TryLater(FLOOD_SECONDS if answer.status_code == HTTPStatus.TOO_MANY_REQUESTS else None)
