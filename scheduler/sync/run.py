"""One sync of one calendar: short transactions, with the waiting for the server between them."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterator
from contextlib import aclosing
from functools import partial
from typing import Protocol, TypeVar

from scheduler.ical.exchange import BATCH
from scheduler.sync import pulling, pushing
from scheduler.sync.caldav import CalDav, Outdated, Rejected
from scheduler.sync.context import SyncContext
from scheduler.sync.decision import Action, decide, is_wiped
from scheduler.sync.failures import Lost, SyncFailed
from scheduler.sync.feeds import Feed
from scheduler.sync.guard import Guard
from scheduler.sync.logins import Login
from scheduler.sync.pulling import FetchedResource
from scheduler.sync.remote import Remote
from scheduler.sync.session import Session
from scheduler.sync.versions import Lens
from storage import calendars
from storage.calendars import Standing
from storage.database import StorageError
from storage.enums import CalendarKind, Hold
from storage.tables import Calendar

log = logging.getLogger(__name__)

T = TypeVar("T")
OnProgress = Callable[[int, int], Awaitable[None]]

FETCHED_AT_ONCE = 250
ROUNDS = 3  # if the server's events keep changing under our writes
MOST_REJECTIONS = 20
OUTGOING = Action.UPLOAD, Action.PUSH, Action.DELETE_THERE


class Transact(Protocol):
    async def __call__(self, work: Callable[[SyncContext], T], only_reads: bool = False) -> T: ...


async def sync(step: Transact, guard: Guard, login: Login, is_thorough: bool, on_progress: OnProgress | None) -> None:
    """Raises SyncFailed. What was done until then stays done."""
    calendar, lens = await step(lambda context: (context.calendar, context.lens), only_reads=True)
    async with aclosing(Session(guard, login)) as session:
        remote = Feed(session, lens.zone) if calendar.kind == CalendarKind.FEED else CalDav(session)
        for rounds_left in reversed(range(ROUNDS)):
            if await _Round(step, calendar, lens, remote, on_progress, is_last=not rounds_left).play(is_thorough):
                return


def _batches(many: list[T], size: int = BATCH) -> Iterator[list[T]]:
    return (many[start : start + size] for start in range(0, len(many), size))


class _Round:
    def __init__(
        self,
        step: Transact,
        calendar: Calendar,
        lens: Lens,
        remote: Remote,
        on_progress: OnProgress | None,
        is_last: bool,
    ) -> None:
        self._step, self._calendar, self._lens, self._remote = step, calendar, lens, remote
        self._on_progress, self._is_last = on_progress, is_last
        self._etags: dict[str, str] = {}  # the server's
        self._is_whole = True  # nothing was left undone that another look at the server would settle

    async def play(self, is_thorough: bool) -> bool:
        """Returns whether the two sides are as equal as they can get."""
        seen, has_new = await self._step(_survey, only_reads=True)
        has_work = has_new or any(one.is_unsent or one.hold == Hold.ALLOWED or self._is_stale(one) for one in seen)
        trusts_tag = not (has_work or (is_thorough and isinstance(self._remote, CalDav)) or self._calendar.is_wary)
        known = {one.href: one.etag for one in seen}
        if not (listing := await self._remote.listing(self._calendar.tag if trusts_tag else None, known)):
            return True
        self._etags = listing.etags
        await self._pull({one.href: one for one in seen})
        await self._drop()
        if isinstance(self._remote, CalDav):
            await self._push(self._remote)
        self._calendar.tag = tag = listing.tag if self._is_whole else None
        await self._step(lambda context: setattr(context.calendar, "tag", tag))
        return self._is_whole

    def _is_stale(self, one: Standing) -> bool:
        return one.etag is not None and not one.is_unsent and one.lead_minutes != self._lens.lead_minutes

    def _sorted(self, seen: list[Standing]) -> defaultdict[Action, list[Standing]]:
        actions = defaultdict(list)
        for one in seen:
            actions[decide(one, self._etags.get(one.href))].append(one)
        return actions

    async def _pull(self, seen: dict[str, Standing]) -> None:
        actions = {href: decide(seen.get(href), etag) for href, etag in self._etags.items()}
        wanted, done = [href for href, action in actions.items() if action in (Action.PULL, Action.MERGE)], 0
        for hrefs in _batches(wanted, FETCHED_AT_ONCE):
            fetched = await self._fetch(hrefs)
            for batch in _batches(list(fetched)):
                await self._take({href: fetched[href] for href in batch})
                if self._on_progress and (done := done + len(batch)) < len(wanted):
                    await self._on_progress(done, len(wanted))
        # One that has come back unchanged needs no answer any more.
        same = [seen[href] for href, action in actions.items() if action == Action.NOTHING]
        again = [one.href for one in same if self._is_stale(one) or one.hold]
        for batch in _batches(again):
            await self._step(partial(pulling.read_again, hrefs=batch))

    async def _take(self, fetched: dict[str, FetchedResource]) -> None:
        """An event that cannot be stored keeps none of the others out."""
        try:
            await self._step(partial(pulling.take, fetched=fetched, listed=self._etags))
        except (SyncFailed, StorageError, Lost):
            raise
        except Exception:
            if len(fetched) == 1:
                return log.exception("An event of calendar %d is left out", self._calendar.id)
            for href, one in fetched.items():
                await self._take({href: one})
        return None

    async def _fetch(self, hrefs: list[str], is_echo: bool = False) -> dict[str, FetchedResource]:
        found = await self._remote.fetch(hrefs)
        self._etags.update({href: version.etag for href, version in found.items()})
        self._is_whole &= len(found) == len(hrefs)
        return await asyncio.to_thread(
            lambda: {
                href: FetchedResource(version, self._lens.read(version.text), is_echo)
                for href, version in found.items()
            }
        )

    async def _drop(self) -> None:
        """What has gone from the server. If that is nearly all, the person decides."""
        actions = self._sorted((await self._step(_survey, only_reads=True))[0])
        missing = [one for one in actions[Action.DELETE_HERE] if not one.hold]
        if is_wiped(len(missing), len(self._etags), self._calendar.kind == CalendarKind.FEED):
            await self._step(partial(pushing.hold, why=Hold.VANISHED, ids=[one.id for one in missing]))
            missing = []
        # A feed that has events again has said its word on the others.
        is_final = self._calendar.kind == CalendarKind.FEED and bool(self._etags)
        allowed = [one for one in actions[Action.DELETE_HERE] if one.hold == Hold.ALLOWED or (one.hold and is_final)]
        for batch in _batches([one.href for one in missing + allowed + actions[Action.FORGET]]):
            await self._step(partial(pulling.delete_here, hrefs=batch))

    async def _push(self, server: CalDav) -> None:
        while await self._step(partial(pushing.place, server=server, most=BATCH)):
            pass
        writes, with_guests, rejections = await self._step(self._outgoing), [], 0
        for done, (one, action) in enumerate(writes):
            if self._on_progress and len(writes) > BATCH:
                await self._on_progress(done, len(writes))
            match await self._step(partial(pushing.begin, href=one.href, action=action)):
                case Hold.GUESTS:
                    with_guests.append(one.id)
                case pushing.Write() as write if not await self._send(server, one.href, write):
                    await self._step(partial(pushing.rejected, href=one.href))
                    if (rejections := rejections + 1) == MOST_REJECTIONS:
                        break
        if with_guests:
            await self._step(partial(pushing.hold, why=Hold.GUESTS, ids=with_guests))

    def _outgoing(self, context: SyncContext) -> list[tuple[Standing, Action]]:
        actions = self._sorted(calendars.standings(context.tx, context.calendar))
        held = pushing.hold_deletions(context, actions[Action.DELETE_THERE])
        writes = [(one, action) for action in OUTGOING for one in actions[action] if one.id not in held]
        free = [(one, action) for one, action in writes if one.hold in (None, *pushing.CLEARED)]
        return sorted(free, key=lambda write: write[0].hold == Hold.REJECTED)

    async def _send(self, server: CalDav, href: str, write: pushing.Write) -> bool:
        """Returns False if the server rejects it."""
        try:
            if write.text is None:
                await server.delete(href, write.etag or "")
                await self._step(partial(pushing.deleted, href=href))
            else:
                await server.put(href, write.text, write.etag)
                await self._take(await self._fetch([href], is_echo=True))  # servers rewrite what they are given
        except Outdated:
            self._is_whole = False
            return not self._is_last
        except Rejected:
            return False
        return True


def _survey(context: SyncContext) -> tuple[list[Standing], bool]:
    """The known resources, and whether the chat has items that are none yet."""
    return calendars.standings(context.tx, context.calendar), bool(calendars.unplaced(context.tx, context.calendar, 1))
