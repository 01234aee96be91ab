"""Files and pictures, which travel apart from their message, and encrypted if the room is."""

import asyncio
import json
import mimetypes
import re

from nio import EncryptionError
from nio.crypto import decrypt_attachment, encrypt_attachment

from bot.chat.platform import Attachment, AttachmentKind, DownloadFailed, kind_of_file
from bot.platforms.matrix.api import Api, LoggedOut, Outage, Refusal
from storage.tables import Json

MAX_BYTES = 20 * 1024 * 1024


async def upload(api: Api, name: str, data: bytes, is_encrypted: bool) -> Json:
    """Upload a file, and return the fields that attach it to a message."""
    mime_type = mimetypes.guess_type(name)[0] or "application/octet-stream"
    fields = {
        "msgtype": "m.image" if mime_type.startswith("image/") else "m.file",
        "filename": name,
        "info": {"mimetype": mime_type, "size": len(data)},
    }
    if not is_encrypted:
        return fields | {"url": await api.upload(data, mime_type)}
    encrypted, keys = await asyncio.to_thread(encrypt_attachment, data)
    return fields | {"file": keys | {"url": await api.upload(encrypted, "application/octet-stream")}}


def attachment_in(content: Json) -> Attachment | None:
    """Return the message's file. Its id says where it is, and holds its key."""
    if not (place := content.get("file") or (content.get("url") and {"url": content["url"]})):
        return None
    info, name = content.get("info") or {}, content.get("filename") or content.get("body", "")
    by_type = {"m.audio": AttachmentKind.VOICE, "m.image": AttachmentKind.PHOTO}
    return Attachment(
        id=json.dumps(place),
        kind=by_type.get(content["msgtype"]) or kind_of_file(name, info.get("mimetype")),
        mime_type=info.get("mimetype"),
        size=info.get("size") or 0,
        seconds=int(info.get("duration") or 0) // 1000,
    )


async def download(api: Api, attachment: Attachment) -> bytes:
    """Fetch the file through the bot's own homeserver, wherever it was uploaded."""
    try:
        place = json.loads(attachment.id)
        if not (found := re.fullmatch(r"mxc://(\w[\w.:\[\]-]*)/([\w-]+)", place["url"])):
            raise DownloadFailed
        if len(data := await api.download(found[1], found[2], MAX_BYTES)) > MAX_BYTES:
            raise DownloadFailed
        if "key" not in place:
            return data
        keys = place["key"]["k"], place["hashes"]["sha256"], place["iv"]
        return bytes(await asyncio.to_thread(decrypt_attachment, data, *keys))
    except (Outage, Refusal, LoggedOut, EncryptionError, KeyError, TypeError, ValueError):
        raise DownloadFailed from None
