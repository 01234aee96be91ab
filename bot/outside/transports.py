"""The ways to a server: a child's pipes, or HTTP. Each stops reading from one that floods.

The SDK's own stdio transport would gather an endless line until memory runs out.
"""

import logging
import os
import shutil
import signal
import sys
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from pathlib import Path
from subprocess import DEVNULL
from tempfile import TemporaryDirectory
from typing import Any

import anyio
import httpx2
from anyio.abc import Process
from anyio.streams.buffered import BufferedByteReceiveStream
from mcp.client.sse import sse_client
from mcp.client.stdio import get_default_environment
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.message import SessionMessage
from mcp.types import jsonrpc_message_adapter

from bot.config.servers import ServerEntry

log = logging.getLogger(__name__)

MAX_BYTES = 4 * 1024 * 1024
LEAST_COST = 1024  # of a message, so that many small ones count too
EXIT_SECONDS = 1


class Flood(Exception):
    pass


class Allowance:
    """What a server may still send until it is asked again."""

    def __init__(self) -> None:
        self._left = MAX_BYTES

    def renew(self) -> None:
        self._left = MAX_BYTES

    def spend(self, data: bytes) -> bytes:
        self._left -= max(len(data), LEAST_COST)
        if self._left < 0:
            raise Flood
        return data


def transport(entry: ServerEntry, allowance: Allowance) -> AbstractAsyncContextManager[Any]:
    if not entry.url:
        return _over_pipes(entry, allowance)
    if entry.type == "sse":
        return sse_client(entry.url, httpx_client_factory=lambda *_, **__: _http_client(entry, allowance))
    return _over_http(entry.url, _http_client(entry, allowance))


@asynccontextmanager
async def _over_http(url: str, http: httpx2.AsyncClient) -> AsyncIterator[Any]:
    async with http, streamable_http_client(url, http_client=http, max_sse_event_size=MAX_BYTES) as streams:
        yield streams


class _Metered(httpx2.AsyncByteStream):
    def __init__(self, stream: Any, allowance: Allowance) -> None:
        self._stream, self._allowance = stream, allowance

    async def __aiter__(self) -> AsyncIterator[bytes]:
        async for chunk in self._stream:
            yield self._allowance.spend(chunk)

    async def aclose(self) -> None:
        await self._stream.aclose()


def _http_client(entry: ServerEntry, allowance: Allowance) -> httpx2.AsyncClient:
    async def meter(response: httpx2.Response) -> None:
        response.stream = _Metered(response.stream, allowance)

    headers = entry.headers | {"Accept-Encoding": "identity"}  # what is counted is then what is held
    return httpx2.AsyncClient(headers=headers, timeout=httpx2.Timeout(10, read=None), event_hooks={"response": [meter]})


@asynccontextmanager
async def _over_pipes(entry: ServerEntry, allowance: Allowance) -> AsyncIterator[Any]:
    to_session, incoming = anyio.create_memory_object_stream[SessionMessage | Exception]()
    outgoing, from_session = anyio.create_memory_object_stream[SessionMessage]()

    async def read(child: Process) -> None:
        assert child.stdout
        output = BufferedByteReceiveStream(child.stdout)
        while True:
            try:
                line = allowance.spend(await output.receive_until(b"\n", MAX_BYTES))
            except anyio.DelimiterNotFound:
                raise Flood from None
            with suppress(ValueError):  # servers print other things too
                await to_session.send(SessionMessage(jsonrpc_message_adapter.validate_json(line, by_name=False)))

    async def write(child: Process) -> None:
        assert child.stdin
        async for sent in from_session:
            await child.stdin.send(sent.message.model_dump_json(by_alias=True, exclude_unset=True).encode() + b"\n")

    with to_session, incoming, outgoing, from_session:
        async with _child(entry) as child, anyio.create_task_group() as pumps:
            pumps.start_soon(read, child)
            pumps.start_soon(write, child)
            yield incoming, outgoing
            pumps.cancel_scope.cancel()


@asynccontextmanager
async def _child(entry: ServerEntry) -> AsyncIterator[Process]:
    """It gets none of the bot's environment, and not its folder either, where many a program would load `.env`."""
    assert entry.command
    environment = get_default_environment() | entry.env
    found = shutil.which(entry.command, path=environment.get("PATH"))
    with TemporaryDirectory(prefix="terminbot-", ignore_cleanup_errors=True) as empty:
        child = await anyio.open_process(
            [Path(found).absolute() if found else entry.command, *entry.args],
            env=environment,
            cwd=entry.cwd or empty,
            stderr=None if log.isEnabledFor(logging.DEBUG) else DEVNULL,  # it may hold people's words
            start_new_session=True,
        )
        try:
            yield child
        finally:
            with anyio.CancelScope(shield=True):
                await _end(child)


async def _end(child: Process) -> None:
    """Ask it to leave by closing its input, then kill what is left: launchers such as npx have children."""
    assert child.stdin
    try:
        with anyio.move_on_after(EXIT_SECONDS), suppress(OSError):
            await child.stdin.aclose()
            await child.wait()
    finally:
        with suppress(OSError):
            if sys.platform == "win32":
                child.kill()
            else:
                os.killpg(child.pid, signal.SIGKILL)
    with anyio.move_on_after(EXIT_SECONDS):
        await child.aclose()
