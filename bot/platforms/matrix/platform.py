"""Sending, and what each of the homeserver's refusals means for delivery."""

import asyncio
import logging
from collections import deque
from contextlib import suppress
from dataclasses import dataclass
from http import HTTPStatus
from zoneinfo import ZoneInfo

from bot.chat import access
from bot.chat.platform import Abilities, Attachment
from bot.chat.services import Services
from bot.config.settings import Settings, SettingsError
from bot.platforms.matrix import content as contents
from bot.platforms.matrix import files
from bot.platforms.matrix.api import Api, LoggedOut, Outage, Refusal
from bot.platforms.matrix.choices import MAIN_REACTION, Choices, numbers_for
from bot.platforms.matrix.device import stored_token
from bot.platforms.matrix.encryption import ENCRYPTED, Encryption, NobodyCouldRead
from bot.platforms.matrix.history import History
from bot.platforms.matrix.rooms import Room, Rooms
from bot.views.messages import Message
from bot.views.translator import Translator
from scheduler.delivery.courier import ChatGone, ChatLocked, Destination, Postponed, TryLater, Undeliverable
from scheduler.delivery.pacing import Limits
from storage.database import StorageError
from storage.tables import AccountId, Json

log = logging.getLogger(__name__)

OPENING_SECONDS = 10
# Synapse allows ten events at once, and then one every five seconds. Only a quiet bot spends one on a reaction.
QUIET_EVENTS, QUIET_SECONDS = 5, 25


@dataclass(frozen=True)
class Session:
    """What the process that holds the device works with."""

    encryption: Encryption
    rooms: Rooms
    history: History
    last_numbers: dict[str, int]  # of each room's choices


class Matrix:
    name = access.MATRIX
    limits = Limits(per_second=20)  # The homeserver says when that is too fast.
    services: Services  # The intake sets it, since the keys are in the database.

    def __init__(self, settings: Settings) -> None:
        self.user_id = settings.matrix_user or ""
        self.abilities = Abilities(length=4096, drops_repeats=True, contact=self.user_id)
        self.api = Api(settings.matrix_homeserver or "")
        self.session: Session | None = None
        self._opened = asyncio.Event()
        self._sent_at: deque[float] = deque(maxlen=QUIET_EVENTS)

    def use(self, session: Session | None) -> None:
        """Send through this session from now on, or wait for the next one."""
        self.session = session
        self._opened.set() if session else self._opened.clear()

    async def connect(self) -> None:
        """Only the leading process opens the device, which its intake does."""

    async def close(self) -> None:
        await self.api.close()

    async def send(self, to: Destination, message: Message) -> str:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._opened.wait(), OPENING_SECONDS)
        if not (session := self.session):
            raise TryLater
        try:
            room = await session.rooms.get(to.address)
            if not (room.has_me and room.joined):
                raise ChatGone
            # Apps hide a room that was replaced, and what is private must not reach a third person.
            if room.successor or (room.is_crowded and not to.is_group):
                raise ChatLocked
            return await self._deliver(session, room, to, message)
        except NobodyCouldRead:
            raise ChatLocked from None
        except Outage as outage:
            log.warning("Matrix did not take a message: %s", outage)
            raise (Postponed() if message.file and not outage.retry_after else TryLater(outage.retry_after)) from None
        except (LoggedOut, StorageError):
            raise TryLater from None
        except Refusal as refusal:
            if refusal.status == HTTPStatus.FORBIDDEN and not message.file:
                session.rooms.forget(to.address)  # The next try finds out whether the bot was removed.
                raise ChatLocked from None
            raise Undeliverable(str(refusal)) from None

    async def warn(self, room: Room, key: str, message: Message) -> None:
        """Send a message to a room that gets no others for now."""
        assert self.session
        with suppress(Refusal, NobodyCouldRead):
            await self._deliver(self.session, room, Destination(room.id, None, None, key), message)

    async def download(self, attachment: Attachment) -> bytes:
        await self._borrow_token()
        return await files.download(self.api, attachment)

    async def show_typing(self, address: str, thread: str | None) -> None:
        with suppress(Outage, Refusal, LoggedOut, StorageError):
            await self._borrow_token()
            await self.api.call("PUT", "rooms", address, "typing", self.user_id, body={"typing": True, "timeout": 5000})

    async def show_menu(self, address: str, language: str | None) -> None:
        """Matrix has no menu of commands."""

    def show_tool_call(self, name: str, arguments: str) -> None:
        log.debug("Tool call: %s %s", name, arguments)

    def account_named(self, text: str) -> AccountId | None:
        return access.matrix_account(text)

    def link(self, token: str) -> None:
        """No Matrix link can carry a message, so a code is typed."""

    async def _borrow_token(self) -> None:
        if not self.session:
            self.api.token = await stored_token(self.services)

    async def _deliver(self, session: Session, room: Room, to: Destination, message: Message) -> str:
        if message.deletes:
            with suppress(Refusal):  # It is gone, or the room does not let us.
                await self.api.call("PUT", "rooms", room.id, "redact", to.message_id or "", to.key, body={})
            return to.message_id or ""
        shown = await session.history.own_content(room.id, to.message_id) if to.message_id else None
        if message.only_buttons and not shown:
            return to.message_id or ""
        content = shown if shown and message.only_buttons else contents.text_content(message)
        if file := message.file or (message.photo and ("picture.png", message.photo)):
            content |= await files.upload(self.api, *file, room.is_encrypted)
        content = await self._with_choices(session, room, content, message, Choices.of(shown or {}))
        if shown and to.message_id:
            await self._post(session, room, contents.as_edit(content, to.message_id), to.key)
            return to.message_id
        event_id = await self._post(
            session, room, contents.in_thread(content, to.thread) if to.thread else content, to.key
        )
        if message.main_action:
            await self._offer_reaction(room, event_id, to.key)
        return event_id

    async def _with_choices(
        self, session: Session, room: Room, content: Json, message: Message, earlier: Choices
    ) -> Json:
        numbers: dict[str, int] = {}
        if any(message.buttons):
            if room.id not in session.last_numbers:
                recent = (await session.history.recent_choices(room.id)).values()
                session.last_numbers[room.id] = next((each.last for each in recent if each.last), 0)
            numbers, session.last_numbers[room.id] = numbers_for(message, earlier, session.last_numbers[room.id])
        say = Translator(message.locale, ZoneInfo("UTC"), self.services.clock.now())
        last, has_app = session.last_numbers.get(room.id, 0), bool(self.services.settings.public_root)
        return contents.with_choices(content, say, message, numbers, last, has_app)

    async def _post(self, session: Session, room: Room, content: Json, key: str) -> str:
        """Send a message. The homeserver answers a key that it has seen with the event that it made then."""
        kind = ENCRYPTED if room.is_encrypted else "m.room.message"
        body = await session.encryption.encrypt(room, content) if room.is_encrypted else content
        answer = await self.api.call("PUT", "rooms", room.id, "send", kind, key, body=body)
        self._sent_at.append(self.services.clock.monotonic())
        return str(answer["event_id"])

    async def _offer_reaction(self, room: Room, event_id: str, key: str) -> None:
        """React first, so that one tap on the reaction answers. The message works without that."""
        now = self.services.clock.monotonic()
        if len(self._sent_at) == QUIET_EVENTS and now - self._sent_at[0] < QUIET_SECONDS:
            return
        self._sent_at.append(now)
        reaction = {"m.relates_to": {"rel_type": "m.annotation", "event_id": event_id, "key": MAIN_REACTION}}
        with suppress(Outage, Refusal, LoggedOut):
            await self.api.call("PUT", "rooms", room.id, "send", "m.reaction", f"{key}-reaction", body=reaction)


async def check_login(settings: Settings) -> str:
    """Log in and out again, for the commands that check the settings. Return the bot's id."""
    api = Api(settings.matrix_homeserver or "")
    try:
        _, api.token = await api.log_in(settings.matrix_user or "", settings.matrix_password or "")
        await api.call("POST", "logout", body={})
    except Outage as outage:
        raise SettingsError(f"{outage}. Check MATRIX_HOMESERVER and the network.") from None
    finally:
        await api.close()
    return settings.matrix_user or ""
