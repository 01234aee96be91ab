"""What a calendar has, whether it is on a CalDAV server or in a feed."""

from collections.abc import Collection, Mapping
from typing import NamedTuple, Protocol


class Version(NamedTuple):
    etag: str
    text: str


class Listing(NamedTuple):
    tag: str | None  # changes whenever anything in the calendar does
    etags: dict[str, str]  # by address


class Remote(Protocol):
    async def listing(self, unless_tag: str | None, known: Mapping[str, str | None]) -> Listing | None:
        """All that is there, or None if the calendar still has that tag. `known` are the ETags last seen."""

    async def fetch(self, hrefs: Collection[str]) -> dict[str, Version]:
        """Leaves out what has gone since the listing."""
