"""Encrypts and decrypts a room's events, and exchanges the keys for them."""

import asyncio
import json
import logging
from collections import defaultdict
from collections.abc import Collection, Mapping
from uuid import uuid4

from nio import EncryptionError, KeysClaimResponse, KeysQueryResponse, KeysUploadResponse, MegolmEvent
from nio.events import OlmEvent, ToDeviceEvent

from bot.platforms.matrix.api import Api
from bot.platforms.matrix.device import Device
from bot.platforms.matrix.rooms import Room
from storage.tables import Json

log = logging.getLogger(__name__)

ENCRYPTED, MEGOLM, ONE_TIME = "m.room.encrypted", "m.megolm.v1.aes-sha2", "signed_curve25519"


class NobodyCouldRead(Exception):
    """No device of anyone else in the room can be given the key."""


class Encryption:
    def __init__(self, api: Api, device: Device) -> None:
        self._api, self.device, self._olm = api, device, device.olm
        # Whom each room's present key was given to. A room without an entry needs a new key.
        self._readers: dict[str, frozenset[str]] = {}
        self._sharing: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def publish_keys(self) -> None:
        """Publish the device's keys, and top up the one-time keys with which others begin a session."""
        if not self._olm.should_upload_keys:
            return
        keys = self._olm.share_keys()
        self._olm.save_account()
        await self.device.save()
        answer = await self._api.call("POST", "keys", "upload", body=keys)
        self._olm.handle_response(KeysUploadResponse(0, answer["one_time_key_counts"].get(ONE_TIME, 0)))
        await self.device.save()

    def learn(self, sync: Json) -> None:
        """Take the keys and the changed devices out of a sync's answer."""
        self._olm.uploaded_key_count = sync.get("device_one_time_keys_count", {}).get(ONE_TIME, 0)
        changed = sync.get("device_lists", {}).get("changed", [])
        self._readers = {room: readers for room, readers in self._readers.items() if readers.isdisjoint(changed)}
        for raw in sync.get("to_device", {}).get("events", []):
            try:
                if isinstance(event := ToDeviceEvent.parse_event(raw), OlmEvent):
                    self._olm.decrypt_event(event)
            except Exception as fault:  # Anyone can send the device anything.
                log.warning("A message to the Matrix device could not be read: %r", fault)

    async def mend_sessions(self) -> None:
        """Begin a new session with each device whose messages could not be decrypted."""
        wedged = defaultdict(list)
        for device in self._olm.wedged_devices:
            wedged[device.user_id].append(device.id)
        if wedged:
            await self._claim(wedged)
            self._olm.wedged_devices.clear()
        waiting, self._olm.outgoing_to_device_messages = self._olm.outgoing_to_device_messages, []
        for message in waiting:
            if message.type == ENCRYPTED:
                await self._send_to_devices(message.as_dict())

    def decrypt(self, room_id: str, event: Json) -> Json | None:
        """Return the event as it was written, or None if its key is missing."""
        if event["type"] != ENCRYPTED or not event["content"]:  # The second one was redacted.
            return event
        if not isinstance(encrypted := MegolmEvent.from_dict(event), MegolmEvent):
            return None
        try:
            plain: Json = self._olm.decrypt_megolm_event(encrypted, room_id).source
        except EncryptionError:
            return None
        return plain if "event_id" in plain and plain.get("room_id") == room_id else None

    async def encrypt(self, room: Room, content: Json) -> Json:
        """Return a message's encrypted content, once the room's devices have been sent its key."""
        async with self._sharing[room.id]:
            if self._readers.get(room.id) != room.people or self._olm.should_share_group_session(room.id):
                await self._share_key(room)
            session = self._olm.outbound_group_sessions[room.id]
            plain = {"type": "m.room.message", "room_id": room.id, "content": content}
            encrypted = {
                "algorithm": MEGOLM,
                "sender_key": self._olm.account.identity_keys["curve25519"],
                "device_id": self._olm.device_id,
                "session_id": session.id,
                # nio would escape all but ASCII, which makes a long Cyrillic message too large for an event.
                "ciphertext": session.encrypt(json.dumps(plain, ensure_ascii=False)),
            }
        return encrypted | {name: content[name] for name in ["m.relates_to"] if name in content}

    async def _share_key(self, room: Room) -> None:
        self._readers.pop(room.id, None)
        self._olm.outbound_group_sessions.pop(room.id, None)
        people = list(room.people)
        known = await self._api.call("POST", "keys", "query", body={"device_keys": {user: [] for user in people}})
        self._olm.handle_response(KeysQueryResponse(known.get("device_keys", {}), {}))
        missing = self._olm.get_missing_sessions(people)
        failures = (await self._claim(missing) if missing else None) or known.get("failures")
        parts = list(self._olm.share_group_session_parallel(room.id, people, ignore_unverified_devices=True))
        if not any(user in room.joined for devices, _ in parts for user, _ in devices):
            raise NobodyCouldRead
        for _, messages in parts:
            await self._send_to_devices(messages)
        self._olm.outbound_group_sessions[room.id].shared = True
        if not failures:  # Otherwise another homeserver was away, and the next message tries its people again.
            self._readers[room.id] = room.people

    async def _claim(self, devices: Mapping[str, Collection[str]]) -> Json | None:
        """Begin sessions with these devices, and return the homeservers that did not answer."""
        wanted = {user: dict.fromkeys(ids, ONE_TIME) for user, ids in devices.items()}
        answer = await self._api.call("POST", "keys", "claim", body={"one_time_keys": wanted})
        self._olm.handle_response(KeysClaimResponse(answer["one_time_keys"], {}))
        return answer.get("failures") or None

    async def _send_to_devices(self, messages: Json) -> None:
        await self.device.save()
        await self._api.call("PUT", "sendToDevice", ENCRYPTED, uuid4().hex, body=messages)
