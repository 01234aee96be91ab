"""A real Synapse on loopback, a proxy before it that can fail, and people whose clients encrypt."""

import asyncio
import base64
import io
import json
import os
import re
import secrets
import subprocess
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import aiohttp
import httpx
import nio
from aiohttp import web
from nio.crypto import decrypt_attachment
from nio.store import SqliteMemoryStore
from yarl import URL

from tests.support.loopback import Loopback, free_port
from tests.support.process import PROJECT

PYTHON = Path(os.environ.get("SYNAPSE_PYTHON") or PROJECT / ".venv/synapse/bin/python")
PASSWORD = "a long password"
FAST = {"per_second": 10_000, "burst_count": 10_000}
ENCRYPTION = {"type": "m.room.encryption", "state_key": "", "content": {"algorithm": "m.megolm.v1.aes-sha2"}}


@contextmanager
def synapse(folder, **settings):
    """Yield the server's address. It neither federates nor sends mail."""
    url = f"http://127.0.0.1:{(port := free_port())}"
    seed = base64.b64encode(secrets.token_bytes(32)).decode().rstrip("=")
    configuration = {
        "server_name": "localhost",
        "public_baseurl": url,
        "listeners": [
            {"type": "http", "port": port, "bind_addresses": ["127.0.0.1"], "resources": [{"names": ["client"]}]}
        ],
        "database": {"name": "sqlite3", "args": {"database": ":memory:"}},
        "media_store_path": str(folder / "media"),
        "signing_key": f"ed25519 a_tests {seed}",
        "macaroon_secret_key": secrets.token_hex(),
        "report_stats": False,
        "send_federation": False,
        "federation_domain_whitelist": [],
        "trusted_key_servers": [],
        "enable_registration": True,
        "enable_registration_without_verification": True,
        "bcrypt_rounds": 4,
        "presence": {"enabled": False},
        **dict.fromkeys(["rc_message", "rc_registration", "rc_room_creation", "rc_joins_per_room"], FAST),
        "rc_login": {"address": FAST, "account": FAST, "failed_attempts": FAST},
        "rc_joins": {"local": FAST},
        "rc_invites": {"per_room": FAST, "per_user": FAST, "per_issuer": FAST},
    }
    (folder / "homeserver.yaml").write_text(json.dumps(configuration | settings))
    with (folder / "synapse.log").open("wb") as log:
        command = [PYTHON, "-m", "synapse.app.homeserver", "--config-path", "homeserver.yaml"]
        process = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log)
    try:
        while not _answers(url):
            assert process.poll() is None, (folder / "synapse.log").read_text()
            time.sleep(0.1)
        yield url
    finally:
        process.kill()
        process.wait()


def _answers(url):
    with suppress(httpx.TransportError):
        return httpx.get(f"{url}/_matrix/client/versions", trust_env=False).is_success
    return False


class Gateway(Loopback):
    """`fault(path)` may return "refused" for a 502 instead of the request, or "lost" for one instead of its answer."""

    def __init__(self, homeserver):
        self._homeserver, self.fault = homeserver, lambda path: None

    async def __aenter__(self):
        self._session = aiohttp.ClientSession()
        return await super().__aenter__()

    async def __aexit__(self, *_):
        await super().__aexit__()
        await self._session.close()

    async def handle(self, request):
        if (fault := self.fault(request.path)) != "refused":
            headers = {
                name: request.headers[name] for name in ("Authorization", "Content-Type") if name in request.headers
            }
            url = URL(self._homeserver + request.raw_path, encoded=True)
            with suppress(ConnectionError):  # The bot was killed while it asked.
                async with self._session.request(
                    request.method, url, data=await request.read(), headers=headers
                ) as answer:
                    if not fault:
                        return web.Response(
                            status=answer.status, body=await answer.read(), content_type=answer.content_type
                        )
        return web.Response(status=502, text="Bad Gateway")


async def register(homeserver, name):
    """Make an account whose name no other test uses, and return its client."""
    config = nio.AsyncClientConfig(store=SqliteMemoryStore, encryption_enabled=True)
    client = nio.AsyncClient(homeserver, config=config)
    answer = await client.register(f"{name}-{secrets.token_hex(3)}", PASSWORD)
    assert isinstance(answer, nio.RegisterResponse), answer
    await client.set_displayname(name.title())
    return client


@dataclass
class Shown:
    """One of the bot's messages, as a client shows it after its edits."""

    id: str
    room: str
    content: dict
    relation: dict

    @property
    def text(self):
        return self.content["body"]

    def __contains__(self, words):
        return words in self.text

    def number_of(self, label):
        return re.search(rf"(![0-9]+) [^!\n]*{re.escape(label)}", self.text)[1]


class MatrixPerson:
    """A person with matrix-nio's own client, so none of the bot's code reads or writes for them."""

    def __init__(self, client, bot_id):
        self.client, self.id, self.bot_id = client, client.user_id, bot_id
        self.room, self.shown, self.unreadable, self.in_the_clear = None, {}, [], []

    async def open_direct_chat(self, encrypted=True):
        self.room = await self.create_room(encrypted, is_direct=True, preset=nio.RoomPreset.trusted_private_chat)
        return self.room

    async def create_room(self, encrypted=True, others=(), **more):
        invited = [self.bot_id, *(other.id for other in others)]
        made = await self.client.room_create(invite=invited, initial_state=[ENCRYPTION] * encrypted, **more)
        for other in others:
            await other.client.join(made.room_id)
        return made.room_id

    async def read(self):
        """Catch up, and return the bot's messages that are new or were edited."""
        client, changed = self.client, {}
        while True:
            since = client.next_batch
            sync = await client.sync(sync_filter={"room": {"timeline": {"limit": 100}}})
            if client.should_upload_keys:
                await client.keys_upload()
            for room_id, news in sync.rooms.join.items():
                assert not (since and news.timeline.limited and room_id in self._rooms_read), "read more often"
                for event in news.timeline.events:
                    if event.source.get("sender") == self.bot_id and (shown := self._note(room_id, event)):
                        changed[shown.id] = shown
            if not (sync.rooms.join or sync.to_device_events):
                return list(changed.values())

    @property
    def _rooms_read(self):
        return {shown.room for shown in self.shown.values()}

    def _note(self, room_id, event):
        content = event.source["content"]
        if isinstance(event, nio.MegolmEvent):
            self.unreadable.append(event)
        if event.source["type"] != "m.room.message":
            return None
        if not event.decrypted:
            self.in_the_clear.append(event)
        relation = content.get("m.relates_to", {})
        if relation.get("rel_type") == "m.replace":
            (shown := self.shown[relation["event_id"]]).content = content["m.new_content"]
            return shown
        return self.shown.setdefault(event.event_id, Shown(event.event_id, room_id, content, relation))

    async def write(self, text, room=None, **fields):
        """Send a message without letting the bot work, and return its id."""
        if self.client.should_query_keys:
            await self.client.keys_query()
        content = {"msgtype": "m.text", "body": text} | fields
        sent = await self.client.room_send(room or self.room, "m.room.message", content, ignore_unverified_devices=True)
        return sent.event_id

    async def react(self, shown, key):
        relation = {"rel_type": "m.annotation", "event_id": shown.id, "key": key}
        await self.client.room_send(
            shown.room, "m.reaction", {"m.relates_to": relation}, ignore_unverified_devices=True
        )

    async def attach(self, data, name, msgtype, mime_type):
        """Upload a file encrypted, and return the fields of the message that sends it."""
        uploaded, keys = await self.client.upload(io.BytesIO(data), mime_type, name, encrypt=True, filesize=len(data))
        info = {"mimetype": mime_type, "size": len(data)}
        return {"msgtype": msgtype, "filename": name, "file": keys | {"url": uploaded.content_uri}, "info": info}

    async def open_file(self, shown):
        file = shown.content["file"]
        data = (await self.client.download(file["url"])).body
        return await asyncio.to_thread(decrypt_attachment, data, file["key"]["k"], file["hashes"]["sha256"], file["iv"])
