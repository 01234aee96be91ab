"""Each server's connection, which lives in a task of its own, so that none of its faults reaches the bot."""

import asyncio
import json
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from typing import NamedTuple

from mcp import Client, MCPError
from mcp.shared.exceptions import ConnectionClosedError, SessionNotFoundError
from mcp.types import CallToolResult, EmbeddedResource, TextContent, TextResourceContents, Tool

from bot.config.servers import ServerEntry
from bot.outside.transports import Allowance, transport
from storage.tables import Json

log = logging.getLogger(__name__)
logging.getLogger("mcp.client").setLevel(logging.CRITICAL)  # it would log addresses with their keys, and each flood

START_SECONDS = 8  # for this long after the bot's start, a turn waits for the servers' tools
CONNECT_SECONDS = 120  # a launcher may have to download the server first
FIRST_PAUSE, LONGEST_PAUSE = 5, 600
MAX_TOOLS = 40
MAX_DESCRIPTION, MAX_SCHEMA = 1000, 8000  # characters


@dataclass(frozen=True)
class OutsideTool:
    name: str
    description: str
    parameters: Json
    is_read_only: bool  # by the server's own word


class ServerAnswer(NamedTuple):
    text: str
    is_error: bool


class Server:
    def __init__(self, name: str, entry: ServerEntry) -> None:
        self._name, self.entry = name, entry
        self.tools: list[OutsideTool] = []  # they stay on offer while it is away
        self.fault: str | None = None  # why its last connection ended
        self._allowance = Allowance()
        self._client: Client | None = None
        self._calls: set[asyncio.Task[CallToolResult]] = set()
        self._has_tried, self._is_wanted, self._is_broken = asyncio.Event(), asyncio.Event(), asyncio.Event()
        self._patient_until = asyncio.get_running_loop().time() + (0 if entry.hosted else START_SECONDS)

    async def started(self) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout_at(self._patient_until):
                await self._has_tried.wait()

    async def is_reachable(self, seconds: float) -> bool:
        return bool(await self._connected(asyncio.get_running_loop().time() + seconds))

    async def call(self, tool: str, arguments: Json, seconds: float) -> ServerAnswer | None:
        """Send the call, once at most. None: it was sent, and no answer came."""
        deadline = asyncio.get_running_loop().time() + seconds
        if not (client := await self._connected(deadline)):
            return ServerAnswer("The server cannot be reached, so the call was not made.", is_error=True)
        self._allowance.renew()
        self._calls.add(call := asyncio.create_task(client.call_tool(tool, arguments)))
        try:
            await asyncio.wait([call], timeout=deadline - asyncio.get_running_loop().time())
        finally:
            self._calls.discard(call)
            call.cancel()
        fault = call.exception() if call.done() and not call.cancelled() else TimeoutError()
        if not fault:
            return _answer(call.result())
        if isinstance(fault, MCPError) and not isinstance(fault, ConnectionClosedError | SessionNotFoundError):
            return ServerAnswer(str(fault), is_error=True)
        if self._client is client:  # the next call gets a fresh one
            self._client = None
            self._is_broken.set()
        return None

    async def keep_connected(self) -> None:
        pause = FIRST_PAUSE
        while True:
            established = asyncio.Event()
            try:
                await self._hold_connection(established)
                pause = FIRST_PAUSE
            except Exception as fault:  # whatever it is, the bot goes on
                self.fault = _kind_of(fault)
                log.warning("The MCP server %s failed: %s", self._name, self.fault)
                pause = min(pause * 2, LONGEST_PAUSE)
            if not established.is_set():  # otherwise a call that waits gets a new attempt
                self._is_wanted.clear()
                self._has_tried.set()
            with suppress(TimeoutError):
                async with asyncio.timeout(pause):
                    await self._is_wanted.wait()

    async def _connected(self, deadline: float) -> Client | None:
        if not self._client:
            self._has_tried.clear()
            self._is_wanted.set()
            with suppress(TimeoutError):
                async with asyncio.timeout_at(deadline):
                    await self._has_tried.wait()
        return self._client

    async def _hold_connection(self, established: asyncio.Event) -> None:
        self._allowance.renew()
        self._is_broken.clear()
        way = transport(self.entry, self._allowance)
        async with asyncio.timeout(CONNECT_SECONDS) as patience, Client(way, validate_tool_results=False) as client:
            try:
                self.tools = await self._list_tools(client)
                patience.reschedule(None)
                self._client = client
                established.set()
                self._is_wanted.clear()
                self._has_tried.set()
                await self._is_broken.wait()
                if self._calls:  # other turns' calls, which may yet be answered
                    await asyncio.wait(self._calls, timeout=CONNECT_SECONDS)
            finally:
                self._client = None
                for call in self._calls:
                    call.cancel()

    async def _list_tools(self, client: Client) -> list[OutsideTool]:
        page = await client.list_tools()
        listed, wanted = list(page.tools), self.entry.only_tools
        while page.next_cursor:  # the allowance ends an endless list
            page = await client.list_tools(cursor=page.next_cursor)
            listed += page.tools
        listed = [tool for tool in listed if wanted is None or tool.name in wanted]
        fitting = [tool for tool in listed if len(json.dumps(tool.input_schema)) <= MAX_SCHEMA][:MAX_TOOLS]
        if left_out := len(listed) - len(fitting):
            log.warning("%d tools of the MCP server %s are left out: too many, or too large", left_out, self._name)
        return [_described(tool) for tool in fitting]


@asynccontextmanager
async def connected(entries: dict[str, ServerEntry]) -> AsyncIterator[dict[str, Server]]:
    """They connect in the background, so that no start waits for them."""
    servers = {name: Server(name, entry) for name, entry in entries.items()}
    tasks = [asyncio.create_task(server.keep_connected()) for server in servers.values() if not server.entry.hosted]
    try:
        yield servers
    finally:
        while running := [task for task in tasks if task.cancel()]:  # a fault on the way out can swallow the first
            await asyncio.wait(running, timeout=3)


def _described(tool: Tool) -> OutsideTool:
    parameters = {"type": "object", "properties": {}} | tool.input_schema
    parameters.pop("$schema", None)  # some providers refuse it
    is_read_only = bool(tool.annotations and tool.annotations.read_only_hint)
    return OutsideTool(tool.name, (tool.description or tool.name)[:MAX_DESCRIPTION], parameters, is_read_only)


def _answer(result: CallToolResult) -> ServerAnswer:
    parts = [part.resource if isinstance(part, EmbeddedResource) else part for part in result.content]
    texts = [part.text for part in parts if isinstance(part, TextContent | TextResourceContents)]
    if not texts and result.structured_content is not None:
        texts = [json.dumps(result.structured_content, ensure_ascii=False)]
    text = "\n".join(texts) or ("(Not text, so it is left out.)" if parts else "")
    return ServerAnswer(text, result.is_error)


def _kind_of(fault: BaseException) -> str:
    """Without its message, which may hold an address with a key."""
    while isinstance(fault, BaseExceptionGroup):
        fault = fault.exceptions[0]
    return (isinstance(fault, OSError) and fault.strerror) or type(fault).__name__
