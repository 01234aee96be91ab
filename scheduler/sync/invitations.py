"""Events with guests: who the calendar's owner is in them, and whom a change would reach (RFC 6638)."""

import re
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from urllib.parse import unquote

from scheduler.ical.events import ENTRIES
from scheduler.ical.syntax import Component, Property, calendars
from scheduler.sync.logins import Login

# The server's addresses for the owner begin with "mailto:" or are paths. Our guesses are "anna@example.org" or "anna@".
Addresses = Sequence[str]


class Role(Enum):
    NONE = auto()  # it has no organiser, or the owner has no part in it
    ORGANISER = auto()
    GUEST = auto()


def guessed_addresses(login: Login, calendar_name: str) -> list[str]:
    """For a server that names no mail address. Google's feeds have their owner's in the address and the name."""
    words = [login.user, calendar_name, *unquote(login.url).split("/")[3:]]
    found = [word.lower() for word in words if re.fullmatch(r"[\w.+-]+@[\w.-]+", word)]
    return list(dict.fromkeys(found)) or ([f"{login.user.lower()}@"] if login.user else [])


def are_certain(addresses: Addresses) -> bool:
    return any(address.startswith("mailto:") for address in addresses)


def role(text: str | None, addresses: Addresses) -> Role:
    """Where the owner's addresses are not known for certain, they may well be the organiser."""
    parts = _entries(text)
    organisers = [line for part in parts for line in part.all("ORGANIZER")]
    if not organisers:
        return Role.NONE
    if any(_is_own(line, addresses) for line in organisers):
        return Role.ORGANISER
    if any(_is_own(line, addresses) for part in parts for line in part.all("ATTENDEE")):
        return Role.GUEST
    return Role.NONE if are_certain(addresses) else Role.ORGANISER


def is_by_others(text: str | None, addresses: Addresses) -> bool:
    """Whether someone else may replace it with an update."""
    return any(not _is_own(line, addresses) for part in _entries(text) for line in part.all("ORGANIZER"))


def guests(text: str | None) -> set[str]:
    return {line.text.lower() for part in _entries(text) for line in part.all("ATTENDEE")}


def mails_guests(text: str | None, addresses: Addresses) -> bool:
    """Whether a server that sends invitations would mail guests about a change to this event."""
    others = (line for line in _lines(text, "ATTENDEE") if not _is_own(line, addresses))
    return role(text, addresses) == Role.ORGANISER and any(map(_gets_mail, others))


def mails_organiser(old: str | None, new: str | None, addresses: Addresses) -> bool:
    """Whether it would send a refusal: for a guest's deletion, or for a date that the guest leaves out."""
    if role(old, addresses) != Role.GUEST or not any(map(_gets_mail, _lines(old, "ORGANIZER"))):
        return False
    return new is None or _skipped_dates(new) > _skipped_dates(old)


def without_declined(text: str, addresses: Addresses) -> str:
    """The event as its owner attends it, in which whatever they have declined is cancelled."""
    if "DECLINED" not in text.upper():
        return text
    calendar = calendars(text)[0]
    parts = [part for part in calendar.children if part.name in ENTRIES]
    declined = [part for part in parts if _has_declined(part, addresses)]
    for part in declined:
        part.properties["STATUS"] = [Property("", "CANCELLED")]
    if any(not part.first("RECURRENCE-ID") for part in declined) and len(declined) < len(parts):
        # Of a declined series, the dates that were accepted by themselves remain.
        calendar.children = [part for part in calendar.children if part not in declined]
    return "\n".join(calendar.lines()) if declined else text


def without_organiser(text: str) -> str:
    """Return the event as one about which no server sends mail."""
    calendar = calendars(text)[0]
    for part in calendar.children:
        part.properties.pop("ORGANIZER", None)
    return "\n".join(calendar.lines())


def _has_declined(part: Component, addresses: Addresses) -> bool:
    # A guessed address also fits a guest of the same name, whose refusal must not silence the owner's own event.
    if not are_certain(addresses) and any(_is_own(line, addresses) for line in part.all("ORGANIZER")):
        return False
    own = [line for line in part.all("ATTENDEE") if _is_own(line, addresses)]
    return bool(own) and all(line.parameter("PARTSTAT").upper() == "DECLINED" for line in own)


def _entries(text: str | None) -> list[Component]:
    return [part for part in calendars(text)[0].children if part.name in ENTRIES] if text else []


def _lines(text: str | None, name: str) -> Iterator[Property]:
    return (line for part in _entries(text) for line in part.all(name))


def _skipped_dates(text: str | None) -> int:
    return sum(len(line.value.split(",")) for line in _lines(text, "EXDATE"))


def _is_own(person: Property, addresses: Addresses) -> bool:
    for name in filter(None, (person.text.lower(), person.parameter("EMAIL").lower())):
        mail = name.removeprefix("mailto:")
        if not {name, mail, f"mailto:{mail}", f"{mail.partition('@')[0]}@"}.isdisjoint(addresses):
            return True
    return False


def _gets_mail(person: Property) -> bool:
    is_reachable = re.match("(?i)mailto:|urn:|/", person.text)
    return bool(is_reachable) and person.parameter("SCHEDULE-AGENT").upper() in ("", "SERVER")
