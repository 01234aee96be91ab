"""From an address that a person gives to the calendars there."""

import re
from contextlib import aclosing

import httpx

from scheduler.agenda import texts
from scheduler.ical.syntax import Property, decoded
from scheduler.sync import feeds
from scheduler.sync.failures import SyncFailed
from scheduler.sync.guard import Guard
from scheduler.sync.logins import Login, OfferedCalendar, Vault
from scheduler.sync.session import Session
from scheduler.sync.webdav import Forbidden, Member, path_of, propfind
from storage.digests import digest
from storage.enums import CalendarKind, Trouble

LONGEST_NAME = 60
# After the given address and the standard one: where Nextcloud and Baïkal are, if their host does not redirect.
_STARTS = "{given}", "/.well-known/caldav", "{folder}/remote.php/dav/", "{folder}/dav.php/"
_DESCRIPTION = "d:resourcetype", "d:displayname", "d:current-user-privilege-set", "c:supported-calendar-component-set"
_POINTERS = "d:current-user-principal", "c:calendar-home-set"
_WRITING = "all", "write", "write-content"


async def discover(guard: Guard, vault: Vault, given: Login) -> list[OfferedCalendar]:
    """Never empty. Without a user, the address is a feed's."""
    url = guard.url(given.url)
    login = Login(
        url=str(url.copy_with(userinfo=b"")), user=given.user or url.username, password=given.password or url.password
    )

    def offer(kind: CalendarKind, at: httpx.URL, name: str, **abilities: bool) -> OfferedCalendar:
        sealed = vault.seal(login.model_copy(update={"url": str(at)}).model_dump_json())
        name = " ".join(texts.clean(name).split())[:LONGEST_NAME] or at.host
        place = f"{kind} {at.netloc.decode()}{path_of(at).rstrip('/')}?{at.query.decode()}"
        return OfferedCalendar(kind=kind, name=name, host=at.host, digest=digest(place), login=sealed, **abilities)

    async with aclosing(Session(guard, login)) as session:
        is_file = session.url.path.endswith(".ics") or session.url.query
        if not (found := await _calendars(session) if login.user and not is_file else []):
            text, _ = decoded(feeds.content(await session.request("GET", session.url))[:10_000])
            line = re.search(r"(?m)^(?:X-WR-CALNAME|NAME)(?:;[^:\n]*)?:(.*)", text)
            return [offer(CalendarKind.FEED, session.url, Property("", line[1]).text if line else "")]
        features = (await session.request("OPTIONS", found[0][0])).headers.get("DAV")
    offers = []
    for at, member in found:
        parts = {part.get("name") for part in member.within("supported-calendar-component-set", "comp")}
        rights = "current-user-privilege-set"
        may_write = not member.within(rights, "privilege") or any(member.within(rights, name) for name in _WRITING)
        abilities = {
            "takes_events": may_write and (not parts or "VEVENT" in parts),
            "takes_todos": may_write and (not parts or "VTODO" in parts),
            "mails_guests": features is None or "calendar-auto-schedule" in features,
        }
        name = member.text("displayname") or at.path.rstrip("/").rpartition("/")[2]
        offers.append(offer(CalendarKind.CALDAV, at, name, **abilities))
    return offers


async def _calendars(session: Session) -> list[tuple[httpx.URL, Member]]:
    given, refusal = path_of(session.url), None
    for start in _STARTS:
        try:
            url = session.url.copy_with(raw_path=start.format(given=given or "/", folder=given.rstrip("/")).encode())
            if found := await _calendars_from(session, url):
                return found
        except SyncFailed as failure:
            if isinstance(failure, Forbidden) or failure.trouble == Trouble.FOREIGN:
                refusal = refusal or failure
            elif failure.trouble != Trouble.NOT_A_CALENDAR:
                raise
    if refusal:
        raise refusal
    return []


async def _calendars_from(session: Session, url: httpx.URL) -> list[tuple[httpx.URL, Member]]:
    """The calendar at the address, or those in the home that it leads to by way of the person's principal."""
    reply, members = await propfind(session, url, 0, *_DESCRIPTION, *_POINTERS)
    if not any(member.is_calendar for member in members):
        if principal := _pointer(reply.url, members, "current-user-principal"):
            reply, members = await propfind(session, principal, 0, *_POINTERS)
        home = _pointer(reply.url, members, "calendar-home-set") or reply.url
        reply, members = await propfind(session, home, 1, *_DESCRIPTION)
    # Only the path counts, so that no answer can name another host for the password.
    found = (member for member in members if member.is_calendar)
    return [(reply.url.copy_with(raw_path=f"/{member.path.strip('/')}/".encode()), member) for member in found]


def _pointer(url: httpx.URL, members: list[Member], name: str) -> httpx.URL | None:
    hrefs = (href.text.strip() for member in members for href in member.within(name, "href") if href.text)
    return next((_joined(url, href) for href in hrefs), None)


def _joined(url: httpx.URL, href: str) -> httpx.URL:
    try:
        return url.join(href)
    except (httpx.InvalidURL, ValueError):
        raise SyncFailed(Trouble.NOT_A_CALENDAR, url.host) from None
