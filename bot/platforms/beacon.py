"""Keeps a message waiting at ntfy for everyone who relies on the bot for doses, and keeps putting it off.

When the bot stops, nobody puts it off any more, and ntfy delivers it.
"""

import asyncio
import logging
from contextlib import suppress
from urllib.parse import urlsplit

from bot.chat.services import Services
from bot.dispatch import admission
from bot.platforms.ntfy import URGENT, Ntfy
from bot.views.messages import Message
from bot.views.translator import N_, Translator
from scheduler.delivery.courier import TryLater, Undeliverable
from storage import channels
from storage.database import StorageError, Tx

log = logging.getLogger(__name__)

SEQUENCE_ID = "not-running"
LOOK_SECONDS, RENEW_SECONDS, GRACE_SECONDS = 10, 25 * 60, 4 * 60
# The public service allows 250 messages a day. The rest is left for reminders.
PUBLIC_HOST, PUBLIC_RENEWALS_PER_DAY = "ntfy.sh", 150


def renewal_seconds(root: str, topics: int) -> int:
    is_public = urlsplit(root).hostname == PUBLIC_HOST
    return max(RENEW_SECONDS, topics * 86400 // PUBLIC_RENEWALS_PER_DAY if is_public else 0)


class Beacon:
    def __init__(self, services: Services, ntfy: Ntfy) -> None:
        self._services, self._ntfy = services, ntfy
        self._due: dict[str, float] = {}  # when each topic's message is put off next

    async def run(self) -> None:
        await admission.resume_admitted(self._services, self._ntfy.name)
        while True:
            with suppress(StorageError, TryLater):
                await self.renew()
            await asyncio.sleep(LOOK_SECONDS)

    async def renew(self) -> None:
        """Put off the messages that are due for it, and withdraw those that nobody needs any more."""
        wanted = await self._services.database.read(self._wanted)
        seconds = renewal_seconds(self._ntfy.root, len(wanted))
        # By the wall clock, as ntfy counts: the monotonic one stands still while a machine sleeps.
        now = self._services.clock.now().timestamp()
        for topic, message in wanted.items():
            if not now < self._due.get(topic, now) <= now + seconds:
                try:
                    delay = f"{seconds + GRACE_SECONDS}s"
                    await self._ntfy.publish(topic, SEQUENCE_ID, message, priority=URGENT, delay=delay)
                except Undeliverable as refusal:
                    log.error("Nobody would hear that the bot is down: %s. Does it keep a cache of messages?", refusal)
                self._due[topic] = now + seconds
        for topic in self._due.keys() - wanted.keys():
            await self._ntfy.withdraw(topic, SEQUENCE_ID)
            del self._due[topic]

    def _wanted(self, tx: Tx) -> dict[str, Message]:
        now = self._services.clock.now()
        return {
            topic: Message(Translator.of(chat, now)(N_("⚠️ Terminbot is not running; reminders are not being sent.")))
            for chat, topic in channels.of_medicine_takers_and_watchers(tx, self._ntfy.name)
        }
