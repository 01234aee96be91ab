"""Sending, and what each of Telegram's refusals means for delivery."""

import asyncio
import logging
import warnings
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any
from urllib.parse import urlencode

from markupsafe import escape
from telegram import Bot, BotCommandScopeChat, error
from telegram.warnings import PTBUserWarning

from bot.chat import access
from bot.chat.platform import Abilities, Attachment
from bot.config.settings import Settings, SettingsError
from bot.platforms.telegram import files, menus
from bot.platforms.telegram.retrying import WRONG_TOKEN, persistently, seconds_to_wait
from bot.platforms.telegram.transport import Transport
from bot.views import markup
from bot.views.messages import Message
from scheduler.delivery.courier import ChatGone, ChatLocked, ChatMoved, Destination, Postponed, TryLater, Undeliverable
from scheduler.delivery.pacing import Limits
from storage.tables import AccountId

log = logging.getLogger(__name__)
# It warns of `retry_after`'s coming type, which is handled, and of raw calls.
warnings.filterwarnings("ignore", category=PTBUserWarning)

# About one a second to a chat, with short bursts tolerated; twenty a minute to a group.
PRIVATE = (6, 3.0), (12, 12.0)
GROUP = *PRIVATE, (19, 61.0)
READ_SECONDS = 15  # a time-out may mean "delivered", so giving up early makes repeats
MENTION = '<a href="tg://user?id='
NO_PREVIEW = {"is_disabled": True}
CHAT_GONE = "chat not found", "peer_id_invalid"
NO_RIGHTS = "rights", "chat_write_forbidden", "chat_send_", "chat_restricted"
TOPIC_GONE = "thread not found", "topic_closed", "topic_deleted"
NOT_EDITABLE = "message to edit not found", "can't be edited", "message_id_invalid", "no text in the message"


def _says(reason: str, *phrases: str) -> bool:
    return any(phrase in reason.lower() for phrase in phrases)


class Telegram:
    name = access.TELEGRAM
    abilities = Abilities(length=4096)

    def __init__(self, settings: Settings) -> None:
        root = settings.telegram_api_url.rstrip("/")
        self._transport = transport = Transport(READ_SECONDS)
        self.bot = Bot(settings.telegram_bot_token or "", f"{root}/bot", f"{root}/file/bot", transport, transport)
        self.limits = Limits(settings.telegram_messages_per_second, PRIVATE, GROUP)
        # Telegram opens a Mini App only over HTTPS.
        self.app_url = f"{settings.root}{menus.APP_PATH}" if settings.root.startswith("https:") else None
        self.connected = asyncio.Event()

    async def connect(self) -> None:
        await persistently(self.bot.initialize)
        self.connected.set()

    async def close(self) -> None:
        await self._transport.shutdown()

    async def send(self, to: Destination, message: Message) -> str:
        try:
            return await self._call(to, message)
        except error.RetryAfter as flood:
            raise TryLater(seconds_to_wait(flood)) from None
        except error.ChatMigrated as migration:
            raise ChatMoved(str(migration.new_chat_id)) from None
        except error.Forbidden as refusal:
            if not _says(reason := refusal.message, *NO_RIGHTS):
                raise ChatGone from None
        except error.BadRequest as refusal:  # before NetworkError, of which it is one
            reason = refusal.message
        except error.TelegramError as fault:
            log.warning("Telegram did not take a message: %r", fault)
            # An upload can keep failing where short messages get through.
            raise (Postponed if message.file else TryLater) from None
        return await self._mend(to, message, reason)

    async def download(self, attachment: Attachment) -> bytes:
        return await files.download(self.bot, attachment.id)

    async def show_typing(self, address: str, thread: str | None) -> None:
        with suppress(error.TelegramError):
            await self.bot.send_chat_action(int(address), "typing", int(thread) if thread else None)

    async def show_menu(self, address: str, language: str | None) -> None:
        scope = BotCommandScopeChat(int(address))
        with suppress(error.TelegramError):
            if language:
                await self.bot.set_my_commands(await menus.commands_in(language), scope)
            else:
                await self.bot.delete_my_commands(scope)

    def show_tool_call(self, name: str, arguments: str) -> None:
        log.debug("Tool call: %s %s", name, arguments)

    def account_named(self, text: str) -> AccountId | None:
        return access.telegram_account(text)

    def link(self, token: str) -> str | None:
        return f"https://t.me/{self.bot.username}?start={token}" if self.connected.is_set() else None

    async def _mend(self, to: Destination, message: Message, reason: str) -> str:
        says = partial(_says, reason)
        if message.photo and not says(*TOPIC_GONE):  # a group can forbid photos alone
            return await self.send(to, replace(message, photo=None))
        if says(*CHAT_GONE):
            raise ChatGone
        if to.message_id and (says("not modified") or message.only_buttons):
            return to.message_id
        if to.message_id and says(*NOT_EDITABLE):
            return await self.send(replace(to, message_id=None), message)
        if says(*TOPIC_GONE):
            if not to.thread:  # General is closed too
                raise ChatLocked
            return await self.send(replace(to, thread=None), message)
        if says(*NO_RIGHTS):  # a group can forbid files alone, and then does so for good
            raise Undeliverable(reason) if message.file else ChatLocked
        if message.is_plain:
            if not message.buttons:
                raise Undeliverable(reason)
            return await self.send(to, replace(message, buttons=()))
        *first, last = list(markup.split(markup.plain(message.text))) or [""]
        for part in first:
            await self.send(to, Message(escape(part), silent=message.silent, is_plain=True))
            to = replace(to, message_id=None)
        return await self.send(to, replace(message, text=escape(last), is_plain=True))

    async def _call(self, to: Destination, message: Message) -> str:
        if message.deletes:
            if to.message_id:
                with suppress(error.BadRequest, error.Forbidden):  # it is gone, or a group does not let us
                    await self.bot.delete_message(int(to.address), int(to.message_id))
            return to.message_id or ""
        rows: list[list[dict[str, Any]]]
        rows = [[{"text": b.label, "callback_data": b.data} for b in row] for row in message.buttons if row]
        if rows and message.page and self.app_url:
            url = f"{self.app_url}?{urlencode({'to': message.page.data})}"
            rows.append([{"text": message.page.label, "web_app": {"url": url}}])
        text = markup.plain(message.text) if message.is_plain else str(message.text).replace(markup.MENTION, MENTION)
        given: dict[str, Any] = {
            "chat_id": int(to.address),
            "reply_markup": {"inline_keyboard": rows} if rows else None,
        }
        if message.only_buttons:
            return await self._edit("editMessageReplyMarkup", to.message_id, given) if to.message_id else ""
        given["parse_mode"] = None if message.is_plain else "HTML"
        words = {"text": text, "link_preview_options": NO_PREVIEW}
        if to.message_id:
            return await self._edit("editMessageText", to.message_id, given | words)
        given |= {
            "message_thread_id": int(to.thread) if to.thread else None,
            "disable_notification": message.silent or None,
        }
        if message.photo:
            return str((await self.bot.send_photo(photo=message.photo, caption=text, **given)).message_id)
        if message.file:
            name, data = message.file
            return str((await self.bot.send_document(document=data, filename=name, caption=text, **given)).message_id)
        # Raw, since the library's objects for a message and its buttons cost as much as sending it.
        return str((await self.bot.do_api_request("sendMessage", given | words))["message_id"])

    async def _edit(self, method: str, message_id: str, given: dict[str, Any]) -> str:
        await self.bot.do_api_request(method, given | {"message_id": int(message_id)})
        return message_id


async def bot_name(settings: Settings) -> str:
    """One try, for the commands that check a token."""
    settings.require_token()
    telegram = Telegram(settings)
    try:
        return (await telegram.bot.get_me()).username or ""
    except error.InvalidToken:
        raise SettingsError(WRONG_TOKEN) from None
    except error.TelegramError:
        raise SettingsError("Telegram does not answer. Check the network, and TELEGRAM_API_URL if it is set.") from None
    finally:
        await telegram.close()
