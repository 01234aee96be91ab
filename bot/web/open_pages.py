"""The platform of `terminbot web`, where an open page stands in for the chat."""

import asyncio
from contextlib import suppress
from uuid import uuid4

from bot.chat import access
from bot.chat.platform import Abilities, Attachment, DownloadFailed
from bot.views.messages import Message
from scheduler.delivery.courier import Destination, TryLater
from scheduler.delivery.pacing import Limits
from storage.tables import AccountId

OPEN_SECONDS = 2  # A page that is open asks again within this time.
WAIT_SECONDS = 10


class OpenPages:
    """A message counts as sent only while a page is open. Until then it stays in the outbox."""

    name = access.OPERATOR.platform
    limits = Limits(per_second=1000)
    abilities = Abilities(files=False, photos=False)

    def __init__(self) -> None:
        self.shown: dict[str, tuple[str, Message]] = {}  # by id, each with its chat's address
        self.version = uuid4().hex
        self._changed, self._asked = asyncio.Event(), asyncio.Event()
        self._is_closed = False

    async def news(self, known_version: str) -> None:
        """Return once there is something else to show than the page has, or after a while."""
        self._asked.set()
        if known_version == self.version and not self._is_closed:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._changed.wait(), WAIT_SECONDS)

    def close(self) -> None:
        """Answer the pages that wait for news, so that the server can stop."""
        self._is_closed = True
        self._announce()

    def dismiss(self, message_id: str) -> None:
        self.shown.pop(message_id, None)
        self._announce()

    async def connect(self) -> None:
        """There is nothing to connect to."""

    async def send(self, to: Destination, message: Message) -> str:
        message_id = to.message_id or uuid4().hex
        if message.only_buttons or message.deletes or (to.message_id and not message.buttons):  # It was answered.
            self.dismiss(message_id)
            return message_id
        self._asked.clear()
        self._announce()  # A page that waits for news asks again, and so shows that it is still there.
        try:
            await asyncio.wait_for(self._asked.wait(), OPEN_SECONDS)
        except TimeoutError:
            raise TryLater(OPEN_SECONDS) from None
        self.shown[message_id] = to.address, message
        self._announce()
        return message_id

    async def download(self, attachment: Attachment) -> bytes:
        raise DownloadFailed

    async def show_typing(self, address: str, thread: str | None) -> None:
        """A page shows none."""

    async def show_menu(self, address: str, language: str | None) -> None:
        """A page has its own."""

    def show_tool_call(self, name: str, arguments: str) -> None:
        """No model is asked from a page."""

    def account_named(self, text: str) -> AccountId | None:
        return None

    def link(self, token: str) -> None:
        return None

    def _announce(self) -> None:
        self.version = uuid4().hex
        self._changed.set()
        self._changed = asyncio.Event()
