"""Signs the device with the account's own keys. Without that, strict clients send the bot no keys."""

import logging
from base64 import b64encode

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from nio import Api as Wire

from bot.platforms.matrix.api import Api, Refusal, by_password
from bot.platforms.matrix.device import Device
from storage.tables import Json

log = logging.getLogger(__name__)


async def sign_device(api: Api, device: Device, password: str) -> None:
    """Publish the account's keys and their signature of the device. If that is refused, the bot works without."""
    login, user_id = device.login, device.user_id
    master, signing = (
        Ed25519PrivateKey.from_private_bytes(bytes.fromhex(seed)) for seed in (login.master_seed, login.signing_seed)
    )
    keys = {
        "master_key": _signed(_described(master, user_id, "master"), master, user_id),
        "self_signing_key": _signed(_described(signing, user_id, "self_signing"), master, user_id),
    }
    try:
        await _publish(api, keys, by_password(user_id, password))
        known = await api.call("POST", "keys", "query", body={"device_keys": {user_id: [login.device_id]}})
        signed = _signed(known["device_keys"][user_id][login.device_id], signing, user_id)
        answer = await api.call("POST", "keys", "signatures", "upload", body={user_id: {login.device_id: signed}})
        refused = answer.get("failures")
    except Refusal as refusal:
        refused = refusal
    if refused:
        log.warning("The Matrix device could not be cross-signed, so clients may warn of it: %s", refused)
    else:
        login.is_signed = True
        await device.save()


async def _publish(api: Api, keys: Json, credentials: Json) -> None:
    """The server asks for the password if these keys replace others."""
    try:
        await api.call("POST", "keys", "device_signing", "upload", body=keys)
    except Refusal as refusal:
        if "session" not in refusal.body:
            raise
        auth = credentials | {"session": refusal.body["session"]}
        await api.call("POST", "keys", "device_signing", "upload", body=keys | {"auth": auth})


def _described(key: Ed25519PrivateKey, user_id: str, usage: str) -> Json:
    return {"user_id": user_id, "usage": [usage], "keys": {f"ed25519:{_public(key)}": _public(key)}}


def _signed(thing: Json, key: Ed25519PrivateKey, user_id: str) -> Json:
    bare = {name: value for name, value in thing.items() if name not in ("signatures", "unsigned")}
    signature = _unpadded(key.sign(Wire.to_canonical_json(bare).encode()))
    return bare | {"signatures": {user_id: {f"ed25519:{_public(key)}": signature}}}


def _public(key: Ed25519PrivateKey) -> str:
    return _unpadded(key.public_key().public_bytes_raw())


def _unpadded(data: bytes) -> str:
    return b64encode(data).decode().rstrip("=")
