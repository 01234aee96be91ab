"""Requests to the homeserver. Each is made once, and a failure is raised as either a refusal or an outage."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from http import HTTPStatus
from typing import Any, TypeVar
from urllib.parse import quote

import aiohttp

from bot.config.settings import SettingsError
from scheduler.delivery.pacing import backoff
from storage.database import StorageError
from storage.tables import Json

log = logging.getLogger(__name__)
T = TypeVar("T")

CLIENT = "client/v3"
SECONDS, LONGEST_PAUSE = 20, 10
WRONG_LOGIN = "MATRIX_USER or MATRIX_PASSWORD was refused by the homeserver ({0}). Check both."


class Outage(Exception):
    """The homeserver cannot take the request just now."""

    def __init__(self, reason: str, retry_after: float | None = None) -> None:
        super().__init__(reason)
        self.retry_after = retry_after


class Refusal(Exception):
    def __init__(self, status: int, body: Json) -> None:
        super().__init__(f"{status} {body.get('errcode', '')}: {body.get('error', '')}")
        self.status, self.body = status, body


class LoggedOut(Exception):
    """The homeserver no longer knows the access token."""


class Api:
    def __init__(self, homeserver: str) -> None:
        self._root = f"{homeserver.rstrip('/')}/_matrix"
        self._session = aiohttp.ClientSession(trust_env=True)
        self.token: str | None = None

    async def close(self) -> None:
        await self._session.close()

    async def call(
        self, method: str, *path: str, body: Json | None = None, base: str = CLIENT, wait: float = 0, **query: Any
    ) -> Any:
        """Return the answer's JSON. `wait` is how long the server may hold the request on purpose."""
        return await self._request(method, base, path, lambda answer: answer.json(), wait, json=body, params=query)

    async def upload(self, data: bytes, content_type: str) -> str:
        given = {"data": data, "headers": {"Content-Type": content_type}}
        uploaded = await self._request("POST", "media/v3", ["upload"], lambda answer: answer.json(), 40, **given)
        return str(uploaded["content_uri"])

    async def download(self, server: str, media_id: str, most: int) -> bytes:
        """Return a file from the homeserver, cut off after one byte more than `most`."""

        async def read(answer: aiohttp.ClientResponse) -> bytes:
            try:
                return await answer.content.readexactly(most + 1)
            except asyncio.IncompleteReadError as end:
                return end.partial

        return await self._request("GET", "client/v1", ["media", "download", server, media_id], read, 40)

    async def log_in(self, user_id: str, password: str) -> tuple[str, str]:
        """Make a new device, and return its id and its access token."""
        self.token, body = None, by_password(user_id, password) | {"initial_device_display_name": "Terminbot"}
        try:
            answer = await self.call("POST", "login", body=body)
        except Refusal as refusal:
            raise SettingsError(WRONG_LOGIN.format(refusal)) from None
        if answer["user_id"] != user_id:
            raise SettingsError(f"MATRIX_USER must be written as the homeserver writes it: {answer['user_id']}")
        return answer["device_id"], answer["access_token"]

    async def _request(
        self,
        method: str,
        base: str,
        path: tuple[str, ...] | list[str],
        read: Callable[[aiohttp.ClientResponse], Awaitable[T]],
        wait: float,
        **given: Any,
    ) -> T:
        url = "/".join([self._root, base, *(quote(part, safe="") for part in path)])
        headers = given.pop("headers", {}) | ({"Authorization": f"Bearer {self.token}"} if self.token else {})
        timeout = aiohttp.ClientTimeout(SECONDS + wait)
        try:
            async with self._session.request(method, url, headers=headers, timeout=timeout, **given) as answer:
                if answer.ok:
                    return await read(answer)
                if answer.status >= HTTPStatus.INTERNAL_SERVER_ERROR:
                    raise Outage(f"The homeserver answered {answer.status}")
                raise _fault(answer.status, await answer.json())
        except (aiohttp.ClientError, TimeoutError, ValueError) as fault:  # This includes a proxy's own error page.
            raise Outage(f"The homeserver gave no usable answer ({type(fault).__name__})") from None


def _fault(status: int, body: Json) -> Exception:
    if status == HTTPStatus.TOO_MANY_REQUESTS:
        return Outage("The homeserver limits the rate", body.get("retry_after_ms", 5000) / 1000)
    return LoggedOut() if body.get("errcode") in ("M_UNKNOWN_TOKEN", "M_MISSING_TOKEN") else Refusal(status, body)


def by_password(user_id: str, password: str) -> Json:
    return {"type": "m.login.password", "identifier": {"type": "m.id.user", "user": user_id}, "password": password}


async def persistently(attempt: Callable[[], Awaitable[T]]) -> T:
    """Repeat an attempt for as long as the homeserver or the database is away."""
    failures = 0
    while True:
        try:
            return await attempt()
        except (Outage, StorageError) as fault:
            log.warning("Trying again after: %s", fault)
            asked = fault.retry_after if isinstance(fault, Outage) else None
            await asyncio.sleep(asked or backoff(failures, LONGEST_PAUSE))
            failures += 1
