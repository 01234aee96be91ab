"""Store, then acknowledge. python-telegram-bot's own updater does it the other way round, so intake is ours."""

import asyncio
import logging
from contextlib import suppress
from functools import partial
from typing import Any

from telegram import Update, error

from bot.chat import access
from bot.chat.services import Services
from bot.config.settings import SettingsError
from bot.dispatch import admission
from bot.platforms.telegram import menus
from bot.platforms.telegram.platform import Telegram
from bot.platforms.telegram.retrying import persistently
from bot.platforms.telegram.updates import KINDS, received_of
from scheduler.delivery.news import Backlog
from storage.database import StorageError

log = logging.getLogger(__name__)

POLL_SECONDS = 30


class Intake:
    def __init__(self, services: Services, telegram: Telegram, backlog: Backlog) -> None:
        self._services, self._telegram, self._bot = services, telegram, telegram.bot
        self._backlog = backlog
        self._offset: int | None = None
        self._answers: set[asyncio.Task[None]] = set()

    async def run(self) -> None:
        """What only the leading process does. Neither way of receiving drops what is pending."""
        settings = self._services.settings
        self._backlog.expect(self._telegram.name)
        for shared in access.SHARED_ACCOUNTS:
            if int(shared.id) in settings.allowed_users:
                log.warning("ALLOWED_USERS names %s, which many people share. It lets nobody in.", shared.id)
        await persistently(lambda: admission.prepare(self._services, self._telegram))
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._set_menu())
            if url := settings.webhook_url:
                await persistently(lambda: self._set_webhook(url))
                log.info("@%s takes updates by webhook.", self._bot.username)
                return
            await persistently(self._bot.delete_webhook)
            log.info("@%s is polling.", self._bot.username)
            while await persistently(lambda: self.poll(0)):
                pass
            self._backlog.clear(self._telegram.name)
            while True:
                await persistently(lambda: self.poll(POLL_SECONDS))

    async def poll(self, seconds: int) -> int:
        """Asking with a higher offset is what acknowledges; it is only raised after the commit."""
        # An offset is used once: after an outage ids may have started again lower, and it would swallow those.
        offset, self._offset = self._offset, None
        question = {"offset": offset, "timeout": seconds, "allowed_updates": KINDS}
        # Raw, so that one update that cannot be parsed does not block the others.
        updates = await self._bot.do_api_request("getUpdates", question, read_timeout=seconds + 10)
        for update in updates:
            await self.accept(update)
            self._offset = update["update_id"] + 1
        return len(updates)

    async def accept(self, raw: dict[str, Any]) -> None:
        """Raises StorageError if the update is not safe yet."""
        await self._telegram.connected.wait()  # until then the bot's own name is unknown
        try:
            update = Update.de_json(raw, self._bot)
            if query := update.callback_query:  # its spinner must stop within seconds, whatever the turn takes
                self._answers.add(task := asyncio.create_task(self._answer(query.id)))
                task.add_done_callback(self._answers.discard)
            if received := received_of(update, self._bot.bot, self._services.clock.now()):
                await admission.accept(self._services, received)
        except StorageError:
            raise
        except Exception:
            log.exception("An update could not be read, and is skipped")

    async def _answer(self, query_id: str) -> None:
        with suppress(error.TelegramError):
            await self._bot.answer_callback_query(query_id)

    async def _set_webhook(self, url: str) -> None:
        try:
            await self._bot.set_webhook(
                url, allowed_updates=KINDS, secret_token=self._services.settings.secret_for_webhook
            )
        except error.BadRequest as refusal:
            raise SettingsError(f"WEBHOOK_URL was refused by Telegram: {refusal.message}") from None

    async def _set_menu(self) -> None:
        async for language, commands in menus.by_language():
            await persistently(partial(self._bot.set_my_commands, commands, language_code=language))
        try:
            await menus.set_app_button(self._bot, self._telegram.app_url)
        except error.TelegramError as fault:
            log.warning("The menu button for the web app could not be set: %s", fault)
