"""Earlier events of a room, read from the homeserver and decrypted."""

import json

from bot.platforms.matrix.api import Api, Refusal
from bot.platforms.matrix.choices import Choices
from bot.platforms.matrix.encryption import ENCRYPTED, Encryption
from storage.tables import Json

RECENT = 100  # The choices of this many of the bot's events can be typed.


def relation_of(event: Json) -> Json:
    relation = event["content"].get("m.relates_to")
    return relation if isinstance(relation, dict) else {}


def edited_id(event: Json) -> str | None:
    relation = relation_of(event)
    return relation.get("event_id") if relation.get("rel_type") == "m.replace" else None


def content_of(event: Json) -> Json:
    """Return what a message says, or what an edit makes it say."""
    return dict(event["content"].get("m.new_content", {}) if edited_id(event) else event["content"])


class History:
    def __init__(self, api: Api, encryption: Encryption, me: str) -> None:
        self._api, self._encryption, self._me = api, encryption, me
        self._own = json.dumps({"senders": [me], "types": ["m.room.message", ENCRYPTED]})

    async def event(self, room_id: str, event_id: str) -> Json | None:
        """Return an event. If it cannot be decrypted, its content is empty."""
        try:
            event = await self._api.call("GET", "rooms", room_id, "event", event_id)
        except Refusal:
            return None
        return self._encryption.decrypt(room_id, event) or event | {"content": {}}

    async def own_content(self, room_id: str, event_id: str) -> Json | None:
        """Return what one of the bot's messages says after its edits, or None if it is not the bot's."""
        if not (original := await self.event(room_id, event_id)) or original["sender"] != self._me:
            return None
        edits = await self._api.call("GET", "rooms", room_id, "relations", event_id, "m.replace", base="client/v1")
        latest = next((edit for edit in edits["chunk"] if edit["sender"] == self._me), None)
        shown = self._encryption.decrypt(room_id, latest) if latest else original
        return content_of(shown) if shown else {}

    async def recent_choices(self, room_id: str, before: str | None = None) -> dict[str, Choices]:
        """Return the choices of the bot's latest messages as they stood before an event, the newest message first."""
        query: Json = {"dir": "b", "limit": RECENT, "filter": self._own}
        if before:
            query["from"] = (await self._api.call("GET", "rooms", room_id, "context", before, limit=0))["start"]
        found: dict[str, Choices] = {}
        for raw in (await self._api.call("GET", "rooms", room_id, "messages", **query))["chunk"]:
            event = self._encryption.decrypt(room_id, raw)
            found.setdefault(edited_id(raw) or raw["event_id"], Choices.of(content_of(event) if event else {}))
        return found
