"""The bot's device: its login, its keys and how far it has read. All of that is kept, encrypted, in the database.

So it is in every backup, and a process that takes over finds it. A new key must be saved before it is used.
"""

import asyncio
import secrets
import zlib
from base64 import b64decode, b64encode
from contextlib import suppress
from datetime import datetime

from nio.crypto import Olm
from nio.store import SqliteMemoryStore
from pydantic import BaseModel, Field

from bot.chat.services import Services
from bot.platforms.matrix.api import Api, persistently
from scheduler.delivery.courier import Deposed
from scheduler.sync.failures import SyncFailed
from storage import matrix_devices
from storage.tables import Json


class Login(BaseModel):
    device_id: str
    access_token: str
    # The seeds of the account's cross-signing keys. A new device takes them over, so people see the same identity.
    master_seed: str = Field(default_factory=lambda: secrets.token_hex(32))
    signing_seed: str = Field(default_factory=lambda: secrets.token_hex(32))
    is_signed: bool = False


class LateEvent(BaseModel):
    """An event whose key has not arrived yet."""

    room_id: str
    event: Json
    since: datetime
    is_reported: bool = False


class Invitation(BaseModel):
    """An invitation that has not been answered yet."""

    state: list[Json]
    since: datetime
    try_at: datetime


class Position(BaseModel):
    """How far the device has read."""

    sync_token: str | None = None
    late: list[LateEvent] = []
    invitations: dict[str, Invitation] = {}  # by room


class Device:
    def __init__(self, services: Services, user_id: str, login: Login, holder: str, keys: bytes | None = None) -> None:
        """Only the process that has opened the device last has the `holder` with which it can be saved."""
        self._services, self.user_id, self.login, self.position = services, user_id, login, Position()
        store = SqliteMemoryStore(user_id, login.device_id)
        self._keys = store.database.connection()
        if keys:
            self._keys.deserialize(keys)
        self.olm = Olm(user_id, login.device_id, store)
        self._holder, self._saved_changes, self._saving = holder, -1, asyncio.Lock()

    async def save(self) -> None:
        vault = self._services.syncer.vault
        async with self._saving:
            changes = self._keys.total_changes
            columns = {
                "login": vault.seal(self.login.model_dump_json()),
                "position": self.position.model_dump(mode="json"),
                "is_outdated": False,
            }
            if changes != self._saved_changes:
                keys = self._keys.serialize()
                columns["keys"] = await asyncio.to_thread(lambda: vault.seal(b64encode(zlib.compress(keys)).decode()))
            if not await self._services.database.run(
                lambda tx: matrix_devices.save(tx, self.user_id, self._holder, columns)
            ):
                raise Deposed("another process has taken over the Matrix device")
            self._saved_changes = changes

    def inherit(self, former: "Device") -> None:
        """Keep the identity of a former device, and the keys to the messages that it could read."""
        self.login.master_seed, self.login.signing_seed = former.login.master_seed, former.login.signing_seed
        for session in former.olm.inbound_group_store:
            self.olm.inbound_group_store.add(session)
            self.olm.save_inbound_group_session(session)


async def open_device(services: Services, api: Api, is_logged_out: bool) -> tuple[Device, bool]:
    """Return the stored device, or a new one if that cannot be used. Also return whether one was replaced."""
    user_id, vault = services.settings.matrix_user or "", services.syncer.vault
    holder = secrets.token_hex(8)
    row = await services.database.run(lambda tx: matrix_devices.hold(tx, user_id, holder))
    stored = None
    if row.login and row.keys:
        with suppress(SyncFailed):  # The installation's key is lost.
            login, keys = Login.model_validate_json(vault.open(row.login)), vault.open(row.keys)
            stored = Device(services, user_id, login, holder, zlib.decompress(b64decode(keys)))
    device = stored
    if not device or row.is_outdated or is_logged_out:
        device_id, token = await api.log_in(user_id, services.settings.matrix_password or "")
        device = Device(services, user_id, Login(device_id=device_id, access_token=token), holder)
        if stored:
            device.inherit(stored)
    device.position = Position.model_validate(row.position)
    await persistently(device.save)  # Another attempt at the whole would log in once more.
    api.token = device.login.access_token
    return device, bool(row.login) and device is not stored


async def stored_token(services: Services) -> str | None:
    """Return the access token for a process that does not hold the device."""
    user_id = services.settings.matrix_user or ""
    if sealed := await services.database.read(lambda tx: matrix_devices.login_of(tx, user_id)):
        with suppress(SyncFailed):
            return Login.model_validate_json(services.syncer.vault.open(sealed)).access_token
    return None
