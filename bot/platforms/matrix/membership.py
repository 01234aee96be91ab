"""Invitations, and who comes and goes in a room."""

import logging
from collections import deque
from datetime import timedelta

from bot.chat import access
from bot.chat.platform import ChatEvent, Received
from bot.chat.services import Services
from bot.platforms.matrix.api import Api, Outage, Refusal
from bot.platforms.matrix.device import Invitation
from bot.platforms.matrix.rooms import MEMBER, Room, Rooms, predecessor_in
from bot.platforms.matrix.updates import about
from storage import channels
from storage.database import StorageError, Tx
from storage.tables import AccountId, Json

log = logging.getLogger(__name__)

STRANGERS_PER_HOUR = 20
LONGEST_WAIT = timedelta(days=7)


class Doorkeeper:
    """Joins the rooms of people who may use the bot, and a few direct chats of strangers, who may have a code."""

    def __init__(self, services: Services, api: Api, me: str) -> None:
        self._services, self._api, self._me = services, api, me
        self._strangers_at: deque[float] = deque(maxlen=STRANGERS_PER_HOUR)

    async def answer_all(self, waiting: dict[str, Invitation], new: Json) -> dict[str, Invitation]:
        """Answer the invitations, and return those that must wait. Another homeserver may be down for long."""
        now, left = self._services.clock.now(), {}
        fresh = {
            id: Invitation(state=news["invite_state"]["events"], since=now, try_at=now) for id, news in new.items()
        }
        for room_id, invitation in (waiting | fresh).items():
            if invitation.try_at > now:
                left[room_id] = invitation
                continue
            try:
                await self._answer(room_id, invitation.state)
            except (Outage, StorageError):
                if (age := now - invitation.since) < LONGEST_WAIT:
                    left[room_id] = invitation.model_copy(update={"try_at": now + age})
        return left

    async def _answer(self, room_id: str, state: list[Json]) -> None:
        """Accept or decline an invitation, given the state that came with it."""
        own = (event for event in reversed(state) if (event["type"], event.get("state_key")) == (MEMBER, self._me))
        if not (invitation := next(own, None)):
            return
        inviter = AccountId(access.MATRIX, invitation["sender"])
        former = [old for event in state if event["type"] == "m.room.create" and (old := predecessor_in(event))]

        def is_expected(tx: Tx) -> bool:
            is_known = channels.chat_ids_at(tx, access.MATRIX, [room_id, *former])
            return bool(is_known) or access.is_account_allowed(tx, self._services.settings, inviter)

        is_direct = invitation["content"].get("is_direct")
        joins = await self._services.database.read(is_expected) or (is_direct and self._has_room_for_stranger())
        try:
            await self._api.call("POST", "rooms", room_id, "join" if joins else "leave", body={})
        except Refusal as refusal:
            log.warning("An invitation to a Matrix room could not be answered: %s", refusal)

    async def follow_upgrade(self, successor: str) -> bool:
        """Join the room that has replaced another, and return whether that worked. A private one refuses."""
        try:
            await self._api.call("POST", "join", successor, body={})
        except (Refusal, Outage):
            return False
        return True

    def _has_room_for_stranger(self) -> bool:
        now = self._services.clock.monotonic()
        if len(self._strangers_at) == STRANGERS_PER_HOUR and now - self._strangers_at[0] < 3600:
            return False
        self._strangers_at.append(now)
        return True


async def change_of(event: Json, room: Room, is_group: bool, rooms: Rooms) -> Received | None:
    """Return the update for a change of membership, if it is one that matters."""
    member, is_in = event["state_key"], event["content"].get("membership") == "join"
    if is_in == (event.get("unsigned", {}).get("prev_content", {}).get("membership") == "join"):
        return None  # Someone was invited, or has a new name.
    update = about(event, room, is_group, member)
    if member != room.me:
        if is_group:
            return None if is_in else update.model_copy(update={"event": ChatEvent.MEMBER_LEFT})
        return update.model_copy(update={"event": ChatEvent.RETURNED if room.joined else ChatEvent.LEFT})
    if not is_in:
        return update.model_copy(update={"event": ChatEvent.LEFT})
    if room.predecessor and await _is_successor(room, rooms):
        return update.model_copy(update={"event": ChatEvent.MOVED, "address": room.predecessor, "moved_to": room.id})
    invited = about(event, room, is_group, room.inviter)
    return invited.model_copy(update={"event": ChatEvent.JOINED if is_group else ChatEvent.RETURNED})


async def _is_successor(room: Room, rooms: Rooms) -> bool:
    """Any room can claim a predecessor, so that one has to name it too."""
    rooms.forget(former := room.predecessor or "")
    try:
        return (await rooms.get(former)).successor == room.id
    except Refusal:
        return False
