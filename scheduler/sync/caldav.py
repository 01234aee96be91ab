"""One calendar on a CalDAV server. Every write names the version that it replaces."""

from collections.abc import Collection, Mapping
from hashlib import sha256
from xml.sax.saxutils import escape

from scheduler.ical.reading import MAX_EVENTS
from scheduler.sync.failures import SyncFailed
from scheduler.sync.remote import Listing, Version
from scheduler.sync.session import Session
from scheduler.sync.webdav import NAMESPACES, ask, path_of, propfind
from storage.enums import Trouble


class Outdated(Exception):
    """The event has changed on the server since it was listed."""


class Rejected(Exception):
    """The server does not take this one change."""


class CalDav:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._spellings: dict[str, str] = {}  # some servers know an address only as they wrote it

    def address_for(self, uid: str) -> str:
        """It follows from the UID, so an upload that is repeated meets its first try."""
        return f"{path_of(self._session.url)}{sha256(uid.encode()).hexdigest()[:32]}.ics"

    async def listing(self, unless_tag: str | None, known: Mapping[str, str | None]) -> Listing | None:
        """All ETags are compared, since some servers' sync tokens skip changes or report wrong deletions."""
        _, members = await propfind(self._session, self._session.url, 0, "d:resourcetype", "s:getctag")
        if not any(member.is_calendar for member in members):
            raise SyncFailed(Trouble.NOT_A_CALENDAR)
        tag = members[0].text("getctag") or None
        if tag and tag == unless_tag:
            return None
        reply, members = await propfind(self._session, self._session.url, 1, "d:getetag")
        own = path_of(reply.url).rstrip("/")
        events = [member for member in members if member.path != own and not member.path.endswith("/")]
        if len(events) > MAX_EVENTS:
            raise SyncFailed(Trouble.TOO_LARGE)
        self._spellings = {member.path: member.href for member in events}
        return Listing(tag, {member.path: member.text("getetag") for member in events})

    async def fetch(self, hrefs: Collection[str]) -> dict[str, Version]:
        wanted = "".join(f"<d:href>{escape(self._spellings.get(href, href))}</d:href>" for href in hrefs)
        query = f"<c:calendar-multiget {NAMESPACES}><d:prop><d:getetag/><c:calendar-data/></d:prop>{wanted}"
        try:
            _, members = await ask(self._session, "REPORT", self._session.url, 1, f"{query}</c:calendar-multiget>")
        except SyncFailed as failure:
            if failure.trouble not in (Trouble.NOT_A_CALENDAR, Trouble.TOO_LARGE):
                raise
            # One event with a control character or a large attachment spoils the whole answer.
            return {href: version for href in hrefs if (version := await self._get(href))}
        versions = {member.path: Version(member.text("getetag"), member.text("calendar-data")) for member in members}
        return {href: version for href, version in versions.items() if href in hrefs and version.text}

    async def put(self, href: str, text: str, etag: str | None) -> None:
        condition = {"If-None-Match": "*"} if etag is None else {"If-Match": etag}
        await self._write("PUT", href, condition | {"Content-Type": "text/calendar; charset=utf-8"}, text)

    async def delete(self, href: str, etag: str) -> None:
        await self._write("DELETE", href, {"If-Match": etag})

    async def _get(self, href: str) -> Version | None:
        reply = await self._session.request("GET", self._session.url.copy_with(raw_path=href.encode()))
        text = reply.body.decode(errors="replace").replace("\0", "")
        return Version(reply.headers.get("ETag", ""), text) if reply.status == 200 else None

    async def _write(self, method: str, href: str, headers: dict[str, str], body: str = "") -> None:
        url = self._session.url.copy_with(raw_path=href.encode())
        status = (await self._session.request(method, url, headers, body)).status
        if status == 412 or (status == 404 and method == "DELETE"):
            raise Outdated
        if status >= 300:
            raise Rejected
