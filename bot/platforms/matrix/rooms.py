"""What the bot knows of a room. It is asked of the homeserver, and kept until the room's state changes."""

from dataclasses import dataclass
from typing import Any

from bot.platforms.matrix.api import Api
from storage.tables import Json

MEMBER = "m.room.member"


@dataclass(frozen=True)
class Room:
    id: str
    me: str
    state: dict[tuple[str, str], Json]  # The events are keyed by their type and their state key.
    invitation: Json  # The bot's own. Only this says whether a chat is direct.

    def _value(self, kind: str, name: str, key: str = "") -> Any:
        return self.state.get((kind, key), {}).get("content", {}).get(name)

    def _members(self, *memberships: str) -> frozenset[str]:
        users = (key for kind, key in self.state if kind == MEMBER and key != self.me)
        return frozenset(user for user in users if self._value(MEMBER, "membership", user) in memberships)

    @property
    def joined(self) -> frozenset[str]:
        return self._members("join")

    @property
    def people(self) -> frozenset[str]:
        """Everyone else who has joined or is invited, and so is given the room's keys."""
        return self._members("join", "invite")

    @property
    def is_crowded(self) -> bool:
        """Whether more than one other person is here. A bridge's own accounts do not count."""
        return len(self.people.difference(self._value("io.element.functional_members", "service_members") or [])) > 1

    @property
    def has_me(self) -> bool:
        return bool(self._value(MEMBER, "membership", self.me) == "join")

    @property
    def is_encrypted(self) -> bool:
        return ("m.room.encryption", "") in self.state

    @property
    def title(self) -> str | None:
        return self._value("m.room.name", "name") or None

    @property
    def successor(self) -> str | None:
        return self._value("m.room.tombstone", "replacement_room") or None

    @property
    def predecessor(self) -> str | None:
        return predecessor_in(self.state.get(("m.room.create", ""), {}))

    @property
    def inviter(self) -> str | None:
        return self.invitation.get("sender")

    def is_direct_with(self, user_id: str) -> bool:
        """Return whether this person has invited the bot to a direct chat, and nobody else is there."""
        is_direct = self.invitation.get("content", {}).get("is_direct")
        return bool(is_direct) and self.inviter == user_id and not self.is_crowded

    def name_of(self, user_id: str) -> str:
        return str(self._value(MEMBER, "displayname", user_id) or user_id[1:].partition(":")[0])


def predecessor_in(creation: Json) -> str | None:
    predecessor = creation.get("content", {}).get("predecessor")
    return str(predecessor.get("room_id")) if isinstance(predecessor, dict) else None


class Rooms:
    def __init__(self, api: Api, me: str) -> None:
        self._api, self._me = api, me
        self._known: dict[str, Room] = {}
        self._changes = 0

    async def get(self, room_id: str) -> Room:
        if room := self._known.get(room_id):
            return room
        changes, events = self._changes, await self._api.call("GET", "rooms", room_id, "state")
        state = {(event["type"], event["state_key"]): event for event in events}
        room = Room(room_id, self._me, state, await self._invitation(room_id, state.get((MEMBER, self._me), {})))
        if changes == self._changes:  # Otherwise the answer may be older than the change.
            self._known[room_id] = room
        return room

    async def _invitation(self, room_id: str, own: Json) -> Json:
        """Return the event before the bot's joining. Each change of its name has put another one after that."""
        unsigned = own.get("unsigned", {})
        while unsigned.get("prev_content", {}).get("membership") == "join" and "replaces_state" in unsigned:
            unsigned = (await self._api.call("GET", "rooms", room_id, "event", unsigned["replaces_state"]))["unsigned"]
        return {"sender": unsigned.get("prev_sender"), "content": unsigned.get("prev_content", {})}

    def forget(self, room_id: str) -> None:
        self._changes += 1
        self._known.pop(room_id, None)
