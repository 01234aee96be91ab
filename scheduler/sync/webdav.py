"""WebDAV's XML: asking for properties, and reading the answer."""

import asyncio
from dataclasses import dataclass
from urllib.parse import quote, unquote_to_bytes, urljoin, urlsplit
from xml.etree.ElementTree import Element, ParseError

import httpx
from defusedxml.ElementTree import fromstring

from scheduler.sync.failures import SyncFailed
from scheduler.sync.session import Reply, Session
from storage.enums import Trouble

NAMESPACES = 'xmlns:d="DAV:" xmlns:c="urn:ietf:params:xml:ns:caldav" xmlns:s="http://calendarserver.org/ns/"'


class Forbidden(SyncFailed):
    """The person may not see this address, though they may see another."""


@dataclass(frozen=True)
class Member:
    """What an answer says of one address. Properties go by their names without a namespace."""

    href: str  # as the server wrote it
    path: str  # in one spelling, since servers escape in different ways
    properties: dict[str, Element]

    def text(self, name: str) -> str:
        return "".join(self.properties[name].itertext()).strip() if name in self.properties else ""

    def within(self, name: str, tag: str) -> list[Element]:
        return self.properties[name].findall(f".//{{*}}{tag}") if name in self.properties else []

    @property
    def is_calendar(self) -> bool:
        return bool(self.within("resourcetype", "calendar"))


def path_of(url: httpx.URL, href: str = "") -> str:
    steps = urlsplit(urljoin(str(url), href)).path.split("/")
    return "/".join(quote(unquote_to_bytes(step), safe="@") for step in steps)


async def propfind(session: Session, url: httpx.URL, depth: int, *names: str) -> tuple[Reply, list[Member]]:
    wanted = "".join(f"<{name}/>" for name in names)
    return await ask(
        session, "PROPFIND", url, depth, f"<d:propfind {NAMESPACES}><d:prop>{wanted}</d:prop></d:propfind>"
    )


async def ask(session: Session, method: str, url: httpx.URL, depth: int, xml: str) -> tuple[Reply, list[Member]]:
    headers = {"Depth": str(depth), "Content-Type": "application/xml; charset=utf-8"}
    reply = await session.request(method, url, headers, f'<?xml version="1.0" encoding="utf-8"?>{xml}')
    if reply.status == 403:
        raise Forbidden(Trouble.PASSWORD, url.host)
    if reply.status != 207:
        raise SyncFailed(Trouble.NOT_A_CALENDAR, url.host)
    try:
        return reply, await asyncio.to_thread(_members, reply)
    except (ParseError, ValueError, LookupError):  # the last: an unknown encoding
        raise SyncFailed(Trouble.NOT_A_CALENDAR, url.host) from None


def _members(reply: Reply) -> list[Member]:
    members = []
    for response in fromstring(reply.body.lstrip(), forbid_dtd=True).iterfind("{DAV:}response"):
        status = response.findtext("{DAV:}status", "")
        if " 507" in status:  # the answer is cut short, and what it lacks would seem deleted
            raise SyncFailed(Trouble.TOO_LARGE)
        if " 404" not in status:
            found = (part for part in response.iterfind("{DAV:}propstat") if " 200" in part.findtext("{*}status", ""))
            properties = {one.tag.rpartition("}")[2]: one for part in found for one in part.iterfind("{DAV:}prop/*")}
            href = response.findtext("{DAV:}href", "").strip()
            members.append(Member(href, path_of(reply.url, href), properties))
    return members
