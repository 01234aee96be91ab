"""A subscription: one file, read as if each of its events had an address and an ETag."""

import asyncio
import re
from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import partial
from hashlib import sha256
from zoneinfo import ZoneInfo

from pydantic import BaseModel

from scheduler.ical import exchange
from scheduler.ical.events import BadCalendar, Event
from scheduler.ical.reading import read_calendar
from scheduler.sync.failures import SyncFailed
from scheduler.sync.remote import Listing, Version
from scheduler.sync.session import Reply, Session
from storage.enums import Trouble


class _Tag(BaseModel):
    conditions: dict[str, str] = {}
    digest: str = ""  # for the servers that know no conditional requests


def content(reply: Reply) -> bytes:
    if reply.status != 200 or not re.search(rb"(?i)BEGIN:VCALENDAR", reply.body[:1000].replace(b"\0", b"")):
        raise SyncFailed(Trouble.NOT_A_CALENDAR, reply.url.host)
    return reply.body


class Feed:
    def __init__(self, session: Session, zone: ZoneInfo) -> None:
        self._session, self._zone = session, zone
        self._versions: dict[str, Version] = {}

    async def listing(self, unless_tag: str | None, known: Mapping[str, str | None]) -> Listing | None:
        old = _Tag.model_validate_json(unless_tag or "{}")
        reply = await self._session.request("GET", self._session.url, old.conditions)
        if reply.status == 304 and old.conditions:
            return None
        marks = {"If-None-Match": reply.headers.get("ETag"), "If-Modified-Since": reply.headers.get("Last-Modified")}
        digest = await asyncio.to_thread(_digest, data := content(reply))
        tag = _Tag(conditions={name: mark for name, mark in marks.items() if mark and mark.isascii()}, digest=digest)
        if tag == old:
            return None
        work = partial(_split, data, self._zone)
        found = await (asyncio.to_thread(work) if len(data) < exchange.SMALL_FILE else exchange.apart(work))
        if isinstance(found, Trouble):
            raise SyncFailed(found, reply.url.host)
        self._versions = _addressed(found, known)
        return Listing(tag.model_dump_json(), {href: version.etag for href, version in self._versions.items()})

    async def fetch(self, hrefs: Collection[str]) -> dict[str, Version]:
        return {href: self._versions[href] for href in hrefs}


def _digest(data: bytes) -> str:
    """Without the time of the request, which many feeds put into each event."""
    return sha256(re.sub(rb"(?m)^DTSTAMP\b.*", b"", data)).hexdigest()


def _split(data: bytes, zone: ZoneInfo) -> list[tuple[str, Version]] | Trouble:
    """Each event's UID and text. What it says, apart from the UID, makes its ETag."""
    try:
        events = read_calendar(data, zone).events
    except BadCalendar as bad:
        return Trouble.TOO_LARGE if bad.reason == "too_many" else Trouble.NOT_A_CALENDAR
    by_text: dict[str, list[Event]] = {}
    for event in events:
        by_text.setdefault(event.source or "", []).append(event)
    found = []
    for text, parts in by_text.items():
        meaning = [replace(part, uid="", source=None, sequence=0, modified="", shares_uid=False) for part in parts]
        found.append((parts[0].uid[:500], Version(sha256(repr(meaning).encode()).hexdigest(), text)))
    return found


def _addressed(found: list[tuple[str, Version]], known: Mapping[str, str | None]) -> dict[str, Version]:
    """An unchanged event keeps its address, since some feeds make up new UIDs each time or give all the same."""
    places = {etag: href for href, etag in known.items()}
    versions = {places[version.etag]: version for _, version in found if version.etag in places}
    for uid, version in {v.etag: (uid, v) for uid, v in found if v.etag not in places}.values():
        versions[f"{uid} {version.etag}" if uid in versions else uid] = version
    return versions
