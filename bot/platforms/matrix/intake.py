"""Reads the homeserver's events. The position moves on only after all that came before it is in the inbox.

A crash in between hands the same events in again, and the inbox knows them by their ids.
"""

import json
import logging
from contextlib import suppress
from datetime import timedelta
from functools import partial

from bot.chat import access
from bot.chat.platform import Received
from bot.chat.services import Services
from bot.dispatch import admission
from bot.platforms.matrix import cross_signing, membership, notices, updates
from bot.platforms.matrix.api import LoggedOut, Outage, Refusal, persistently
from bot.platforms.matrix.device import LateEvent, Position, open_device
from bot.platforms.matrix.encryption import Encryption
from bot.platforms.matrix.history import History
from bot.platforms.matrix.platform import Matrix, Session
from bot.platforms.matrix.rooms import MEMBER, Room, Rooms
from scheduler.delivery.news import Backlog
from storage import channels
from storage.database import StorageError
from storage.tables import Json

log = logging.getLogger(__name__)

POLL_SECONDS, PAGE = 30, 100
_NOTHING = {"not_types": ["*"]}
FILTER = json.dumps(
    {
        "presence": _NOTHING,
        "account_data": _NOTHING,
        "room": {"timeline": {"limit": PAGE}, "ephemeral": _NOTHING, "account_data": _NOTHING},
    }
)
# An event that waits for its key is reported after the first span, and given up after the second.
KEY_PATIENCE, KEY_LIMIT = timedelta(minutes=2), timedelta(days=7)
MOST_LATE_PER_ROOM = 50


class Intake:
    def __init__(self, services: Services, matrix: Matrix, backlog: Backlog) -> None:
        self._services, self._matrix, self._api, self._backlog = services, matrix, matrix.api, backlog
        self._doorkeeper = membership.Doorkeeper(services, matrix.api, matrix.user_id)
        matrix.services = services

    async def run(self) -> None:
        """Hold the device and read, which only the leading process does."""
        self._backlog.expect(self._matrix.name)
        await persistently(partial(admission.prepare, self._services, self._matrix))
        is_logged_out = False
        while True:
            try:
                await self.open(is_logged_out)
                log.info("%s is reading Matrix.", self._matrix.user_id)
                await self.poll(0)
                self._backlog.clear(self._matrix.name)
                while True:
                    await self.poll(POLL_SECONDS)
            except LoggedOut:
                is_logged_out = True
            finally:
                self._matrix.use(None)

    async def open(self, is_logged_out: bool = False) -> None:
        services, api, me = self._services, self._api, self._matrix.user_id
        device, is_replaced = await persistently(partial(open_device, services, api, is_logged_out))
        if is_replaced:
            log.warning("The former Matrix device cannot be used, so this is a new one: %s", device.login.device_id)
            await persistently(lambda: services.database.run(partial(notices.report_new_device, services)))
        encryption = Encryption(api, device)
        await persistently(encryption.publish_keys)
        if not device.login.is_signed:
            await persistently(partial(cross_signing.sign_device, api, device, services.settings.matrix_password or ""))
        self._matrix.use(Session(encryption, Rooms(api, me), History(api, encryption, me), {}))

    async def poll(self, seconds: int) -> None:
        """Ask for news once, and store it."""
        session = self._matrix.session
        assert session
        encryption, device = session.encryption, session.encryption.device
        since = {"since": device.position.sync_token} if device.position.sync_token else {}
        asking = partial(self._api.call, "GET", "sync", wait=seconds + 40, timeout=seconds * 1000, filter=FILTER)
        sync = await persistently(partial(asking, **since))
        encryption.learn(sync)
        late = await self._retry(session, device.position.late)
        rooms = sync.get("rooms", {})
        for room_id, news in (rooms.get("leave", {}) | rooms.get("join", {})).items():
            if since:  # A first sync has only what is long past.
                late += await self._read_room(session, room_id, news, since["since"], late)
        invitations = await self._doorkeeper.answer_all(device.position.invitations, rooms.get("invite", {}))
        position = Position(sync_token=sync["next_batch"], late=late, invitations=invitations)
        if position != device.position:
            device.position = position
            await persistently(device.save)
        with suppress(Outage, Refusal, StorageError):  # The next round tries again.
            await encryption.publish_keys()
            await encryption.mend_sessions()

    async def _read_room(
        self, session: Session, room_id: str, news: Json, since: str, late: list[LateEvent]
    ) -> list[LateEvent]:
        """Hand in a room's new events, and return those that wait for their key."""
        events = await persistently(partial(self._with_gap, room_id, news.get("timeline", {}), since))
        if news.get("state", {}).get("events") or any("state_key" in event for event in events):
            session.rooms.forget(room_id)
        now, waiting = self._services.clock.now(), []
        for event in events:
            is_own = event["sender"] == self._matrix.user_id and "state_key" not in event
            if not is_own and not await self._hand_in(session, room_id, event):
                waiting.append(LateEvent(room_id=room_id, event=event, since=now))
        return waiting[: max(0, MOST_LATE_PER_ROOM - sum(each.room_id == room_id for each in late))]

    async def _with_gap(self, room_id: str, timeline: Json, since: str) -> list[Json]:
        """Return all of a room's events since the last sync, or since the bot was invited if that was later."""
        events: list[Json] = timeline.get("events", [])
        earlier = timeline.get("prev_batch") if timeline.get("limited") else None
        with suppress(Refusal):  # The bot was banned meanwhile.
            while earlier and not any(map(self._is_my_invitation, events)):
                query = {"from": earlier, "to": since, "dir": "b", "limit": PAGE}
                page = await self._api.call("GET", "rooms", room_id, "messages", **query)
                events, earlier = [*reversed(page["chunk"]), *events], page.get("end")
        invited = max((at for at, event in enumerate(events) if self._is_my_invitation(event)), default=0)
        return events[invited:]

    def _is_my_invitation(self, event: Json) -> bool:
        is_mine = (event["type"], event.get("state_key")) == (MEMBER, self._matrix.user_id)
        return is_mine and event["content"].get("membership") == "invite"

    async def _retry(self, session: Session, late: list[LateEvent]) -> list[LateEvent]:
        """Hand in the events whose key has come, and return those that still wait."""
        now, waiting, reported = self._services.clock.now(), [], set()
        for each in late:
            if await self._hand_in(session, each.room_id, each.event) or now - each.since > KEY_LIMIT:
                continue
            is_due = now - each.since >= KEY_PATIENCE
            if is_due and not each.is_reported and each.room_id not in reported:
                reported.add(each.room_id)
                report = partial(notices.report_unreadable, self._services, each.room_id, updates.time_of(each.event))
                await persistently(partial(self._services.database.run, report))
            waiting.append(each.model_copy(update={"is_reported": is_due}))
        return waiting

    async def _hand_in(self, session: Session, room_id: str, raw: Json) -> bool:
        """Put an event into the inbox if it is for the bot. Return False if its key is missing."""
        try:
            if not (event := session.encryption.decrypt(room_id, raw)):
                return False
            if received := await persistently(partial(self._update_for, session, room_id, event)):
                await persistently(partial(admission.accept, self._services, received))
        except LoggedOut:
            raise
        except Refusal as refusal:
            log.info("An event of a Matrix room that is closed to the bot is skipped: %s", refusal)
        except Exception as fault:  # Its sender chooses every field.
            log.warning("A Matrix event could not be read, and is skipped: %s", type(fault).__name__)
        return True

    async def _update_for(self, session: Session, room_id: str, event: Json) -> Received | None:
        if event["type"] not in (MEMBER, "m.room.tombstone", "m.room.message", "m.reaction"):
            return None
        room = await session.rooms.get(room_id)
        if event["type"] == "m.room.tombstone":
            if room.successor and not await self._doorkeeper.follow_upgrade(room.successor):
                await self._warn(room, event, notices.UPGRADED)
            return None
        is_mine = event.get("state_key") == room.me
        is_group = await self._is_group(room, room.inviter or "" if is_mine else event["sender"])
        if event["type"] != MEMBER:
            return await updates.received_of(event, room, is_group, session.history)
        if room.is_crowded and not is_group and event["content"].get("membership") == "invite":
            await self._warn(room, event, notices.CROWDED)
        return await membership.change_of(event, room, is_group, session.rooms)

    async def _is_group(self, room: Room, speaker: str) -> bool:
        """A room stays what it was when the bot was first written to there."""
        known = await self._services.database.read(lambda tx: channels.is_groups(tx, access.MATRIX, room.id))
        return not room.is_direct_with(speaker) if known is None else known

    async def _warn(self, room: Room, cause: Json, text: str) -> None:
        if warning := await self._services.database.run(partial(notices.warning, self._services, room.id, text)):
            await self._matrix.warn(room, cause["event_id"], warning)
