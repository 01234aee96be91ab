"""The same conversation in a terminal: numbered choices for buttons, and reminders above the prompt."""

import asyncio
import mimetypes
import os
import re
import sys
import threading
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import suppress
from itertools import chain
from pathlib import Path
from textwrap import indent
from typing import Any
from uuid import uuid4
from xml.parsers.expat import ExpatError

from prompt_toolkit import HTML, PromptSession, print_formatted_text
from prompt_toolkit.completion import WordCompleter
from prompt_toolkit.patch_stdout import patch_stdout
from prompt_toolkit.styles import Style

from bot.chat import access
from bot.chat.platform import Abilities, Attachment, DownloadFailed, Receive, Received
from bot.chat.registry import COMMANDS
from bot.chat.services import Services
from bot.dispatch import admission
from bot.views import markup
from bot.views.messages import Message
from scheduler.delivery.courier import Destination
from scheduler.delivery.pacing import Limits
from storage import chats, inbox, outbox
from storage.database import Tx
from storage.enums import InboxState, OutboxState
from storage.tables import AccountId

ADDRESS = access.OPERATOR.id  # There is one conversation, and `terminbot mcp` finds it under this address too.
FAREWELLS = "quit", "exit", "beenden"
STYLE = Style.from_dict({"dim": "ansibrightblack", "code": "ansicyan", "a": "underline"})
KINDS = {"text/calendar": "calendar", "image": "photo", "audio": "voice"}


def language() -> str:
    """Read from the environment, since the locale that it names need not be installed."""
    named = (os.environ.get(name, "") for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"))
    found = (re.match("[a-z]{2}(_[A-Z]{2})?", value) for value in named)
    return next((match[0].replace("_", "-") for match in found if match), "en")


class Terminal:
    name = access.OPERATOR.platform
    limits = Limits(per_second=1000)
    abilities = Abilities(photos=False)

    def __init__(self) -> None:
        self._choices: list[tuple[str, str]] = []  # the latest buttons, with their message
        self._shown: dict[str, list[str]] = {}

    async def converse(
        self, services: Services, work: Callable[[dict[str, Receive]], Coroutine[Any, Any, None]]
    ) -> None:
        async def talk() -> None:
            if not await services.database.read(lambda tx: chats.find(tx, self.name, ADDRESS) is not None):
                await self._hand_in(services, "/start")
            async for line in _typed_lines() if sys.stdin.isatty() else _piped_lines():
                if line.lower() in FAREWELLS:
                    break
                if line:
                    await self._hand_in(services, line)
            working.cancel()

        working = asyncio.create_task(work({self.name: talk}))
        with suppress(asyncio.CancelledError):
            await working

    async def connect(self) -> None:
        """A terminal is always there."""

    async def send(self, to: Destination, message: Message) -> str:
        message_id = to.message_id or uuid4().hex
        if message.only_buttons or message.deletes:
            return message_id
        lines, before = str(message.text).split("\n"), self._shown.get(message_id, [])
        self._shown = {message_id: lines}
        grew = bool(before) and lines[0] == before[0]  # a terminal cannot edit, so it adds what is new
        text = "\n".join(line for line in lines if not (grew and line in before)).strip()
        if message.file:
            text += f"\n💾 {_save(*message.file)}"
        buttons = [button for row in message.buttons for button in row]
        choices = [(message_id, button.data) for button in buttons]
        if text:
            _print(text if grew else f"\n{text}")
        if buttons and choices != self._choices:
            _print("  ".join(f"[{n}] {button.label}" for n, button in enumerate(buttons, 1)), dim=True)
        if buttons or not grew:
            self._choices = choices
        return message_id

    async def download(self, attachment: Attachment) -> bytes:
        try:
            return Path(attachment.id).read_bytes()
        except OSError:
            raise DownloadFailed from None

    async def show_typing(self, address: str, thread: str | None) -> None:
        """The prompt's absence says it."""

    async def show_menu(self, address: str, language: str | None) -> None:
        """A terminal has none."""

    def show_tool_call(self, name: str, arguments: str) -> None:
        _print(f"· {name} {arguments}", dim=True)

    def account_named(self, text: str) -> AccountId | None:
        """The terminal has no other users, so the operator's invitations are for Telegram."""
        return access.telegram_account(text)

    def link(self, token: str) -> None:
        return None

    async def _hand_in(self, services: Services, line: str) -> None:
        received = Received(
            platform=self.name,
            key=uuid4().hex,
            address=ADDRESS,
            account=access.OPERATOR.id,
            at=services.clock.now(),
            language=language(),
        )
        if re.fullmatch("[0-9]{1,2}", line) and 0 < int(line) <= len(self._choices):
            received.message_id, received.button = self._choices[int(line) - 1]
        elif attachment := _attachment(line):
            received.attachment = attachment
        else:
            received.text = line
        await admission.accept(services, received)
        while await services.database.read(self._is_busy):
            await asyncio.sleep(0.03)

    def _is_busy(self, tx: Tx) -> bool:
        return bool(
            inbox.count(tx, [self.name], InboxState.WAITING) or outbox.count(tx, [self.name], OutboxState.WAITING)
        )


def _attachment(line: str) -> Attachment | None:
    """A line that is a file's path sends that file, as dragging it into the terminal does."""
    path = Path(os.path.expanduser(line.strip("'\"").replace("\\ ", " ")))  # noqa: PTH111  (Path's raises on "~5pm")
    mime_type = mimetypes.guess_type(path.name)[0] or ""
    kind = KINDS.get(mime_type) or KINDS.get(mime_type.partition("/")[0])
    if not kind or not os.path.isfile(path):  # noqa: PTH113  (Path.is_file raises on a very long line)
        return None
    return Attachment.model_validate(
        {"id": str(path.absolute()), "kind": kind, "mime_type": mime_type, "size": path.stat().st_size}
    )


def _save(name: str, data: bytes) -> Path:
    path = Path(name)
    while path.exists():
        path = path.with_stem(f"{path.stem}-new")
    path.touch(mode=0o600)
    path.write_bytes(data)
    return path.absolute()


def _print(text: str, dim: bool = False) -> None:
    """Print a message. A quote gets a bar, and people's text must not reach the terminal as control codes."""
    text = re.sub(r"(?s)<blockquote>(.*?)</blockquote>", lambda quote: indent(quote[1], "│ ", lambda _: True), text)
    text = re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ufffe\uffff]", " ", text)
    if not sys.stdout.isatty():
        print(text if dim else markup.plain(text), flush=True)
        return
    try:
        print_formatted_text(HTML("<dim>{}</dim>").format(text) if dim else HTML(text), style=STYLE)
    except ExpatError:  # an edit's new lines may hold half a tag
        print_formatted_text(markup.plain(text))


async def _typed_lines() -> AsyncIterator[str]:
    completer = WordCompleter([f"/{name}" for name in COMMANDS], sentence=True)
    session: PromptSession[str] = PromptSession(completer=completer, complete_while_typing=False)
    with suppress(EOFError, KeyboardInterrupt):
        while True:
            with patch_stdout():
                line = await session.prompt_async("\n› ")
            yield line.strip()


async def _piped_lines() -> AsyncIterator[str]:
    lines: asyncio.Queue[str | None] = asyncio.Queue()
    loop = asyncio.get_running_loop()

    def read() -> None:
        with open(sys.stdin.fileno(), encoding="utf-8-sig", errors="replace", closefd=False) as stdin:
            for line in chain(stdin, [None]):
                loop.call_soon_threadsafe(lines.put_nowait, line)

    threading.Thread(target=read, daemon=True).start()  # it may wait for ever, and must not hold up the exit
    while (line := await lines.get()) is not None:
        yield line.strip()
