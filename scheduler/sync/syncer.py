"""Syncs each calendar when it is due or asked for, in one process at a time."""

import asyncio
import logging
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property, partial
from typing import TYPE_CHECKING, TypeVar

from scheduler.household import exclusions
from scheduler.sync.failures import Lost, SyncFailed
from scheduler.sync.logins import Login, Vault
from scheduler.sync.news import Troubled, Voice
from scheduler.sync.remote import OfferedCalendar
from scheduler.sync.shares import Shares
from scheduler.time.clock import Clock
from storage import calendars, chats, presence
from storage.database import Database, StorageError, Tx, announce
from storage.enums import CalendarKind, Trouble
from storage.tables import Calendar, Chat

if TYPE_CHECKING:  # a bot without calendars loads none of these
    from scheduler.sync.context import SyncContext
    from scheduler.sync.guard import Guard
    from scheduler.sync.run import OnProgress

log = logging.getLogger(__name__)

T = TypeVar("T")

SWEEP_SECONDS, BUSY_SECONDS, FIRST_RETRY_SECONDS = 60, 0.25, 5
PATIENCE = timedelta(seconds=20)  # for a chat's turn to end, so that a change goes out whole


@dataclass(frozen=True)
class SyncSettings:
    seconds: float
    allowed_hosts: Collection[str]
    key: str
    former_keys: Sequence[str] = ()


class Syncer:
    def __init__(
        self, database: Database, clock: Clock, platforms: Collection[str], settings: SyncSettings, voice: Voice
    ) -> None:
        self._database, self._clock, self._platforms = database, clock, platforms
        self._settings, self._voice = settings, voice
        self.vault = Vault(settings.key, settings.former_keys)
        self._bell = database.bell("sync")
        self._running: set[int] = set()
        self._shares = Shares()
        self._writing = asyncio.Lock()  # so that a reminder waits for one of all syncs' transactions at most

    @cached_property
    def _guard(self) -> "Guard":
        from scheduler.sync.guard import Guard

        return Guard(self._settings.allowed_hosts)

    def open(self, sealed: str) -> str:
        return self.vault.open(sealed)

    async def discover(self, login: Login) -> list[OfferedCalendar]:
        from scheduler.sync.discovery import discover

        return await discover(self._guard, self.vault, login)

    async def run(self, worker: int) -> None:
        async with asyncio.TaskGroup() as tasks:
            while True:
                pause: float = FIRST_RETRY_SECONDS
                with suppress(StorageError):
                    due, pause = await self.due()
                    for calendar_id in due:
                        tasks.create_task(self.sync_unasked(calendar_id, worker))
                await self._bell.wait(pause)

    async def due(self) -> tuple[list[int], float]:
        """The calendars to sync now, and the seconds until it is time to look again."""
        found, now = await self._database.read(lambda tx: calendars.due(tx, self._platforms)), self._clock.now()
        due, pauses = [], [float(SWEEP_SECONDS)]
        for one in (one for one in found if one.id not in self._running):
            if one.at > now and not one.is_begun:
                pauses.append((one.at - now).total_seconds())
            elif one.is_chat_busy and now - one.at < PATIENCE:
                pauses.append(BUSY_SECONDS)
            else:
                due.append(one)
                pauses.append(FIRST_RETRY_SECONDS)
        running = [one for one in found if one.id in self._running]
        return self._shares.choose(due, running, self._clock.monotonic()), min(pauses)

    async def sync_unasked(self, calendar_id: int, worker: int) -> None:
        with suppress(StorageError, Lost):
            await self._try(calendar_id, worker, is_asked=False)

    async def sync(self, calendar_id: int, worker: int, on_progress: "OnProgress | None" = None) -> None:
        """For someone who waits, and will be told how it went. A sync that is under way ends first."""
        with suppress(Lost):
            while not await self._try(calendar_id, worker, True, on_progress):
                await asyncio.sleep(BUSY_SECONDS)

    async def _try(
        self,
        calendar_id: int,
        worker: int,
        is_asked: bool,
        on_progress: "OnProgress | None" = None,
    ) -> bool:
        if calendar_id in self._running:
            return False
        self._running.add(calendar_id)
        try:
            async with self._writing:
                sealed = await self._database.run(partial(self._claim, calendar_id, worker))
            if not sealed:
                return False
            step, trouble = partial(self._step, calendar_id, worker), None
            try:
                from scheduler.sync.run import Task, sync

                login = await asyncio.to_thread(self._login, sealed)
                await sync(
                    Task(step, login, is_asked, partial(self._sync_others, calendar_id, worker), on_progress),
                    self._guard,
                )
            except SyncFailed as failure:
                trouble = failure.trouble
            except (StorageError, Lost):
                raise
            except Exception:  # whatever a server has sent, reminders go on
                log.exception("Calendar %d could not be synced", calendar_id)
                trouble = Trouble.NOT_A_CALENDAR
            await step(partial(self._release, trouble, is_asked))
            self._bell.ring()
            return True
        finally:
            self._running.discard(calendar_id)

    def _login(self, sealed: str) -> Login:
        return Login.model_validate_json(self.open(sealed))

    async def _sync_others(self, calendar_id: int, worker: int) -> bool:
        """Sync the chat's other CalDAV calendars that work. Returns False if one of them is being synced already."""
        connected = await self._step(calendar_id, worker, lambda context: context.agenda.calendars, only_reads=True)
        others = [one for one in connected if one.kind == CalendarKind.CALDAV and one.id != calendar_id]
        others = [one for one in others if not one.trouble]
        if any(one.id in self._running for one in others):
            return False
        for other in others:
            with suppress(Lost):
                if not await self._try(other.id, worker, is_asked=False):
                    return False
        return True

    def _stop_all_with_its_login(self, context: "SyncContext") -> None:
        """Servers lock an account or an address after a few failed logins, so its other calendars do not try."""

        def account(calendar: Calendar) -> tuple[str, str, str] | int:
            with suppress(SyncFailed):
                if (login := self._login(calendar.login)).user:
                    return calendar.host, login.user, login.password
            return calendar.id

        for other in context.agenda.calendars:
            if other is not context.calendar and account(other) == account(context.calendar):
                other.trouble, other.is_told = Trouble.PASSWORD, False

    def _claim(self, calendar_id: int, worker: int, tx: Tx) -> str | None:
        """Returns its login, unless a live process has it. A change in the chat from now on makes it due again."""
        _, calendar = _held(tx, calendar_id)
        if calendar.worker in presence.other_workers(tx, worker):
            return None
        calendar.worker, calendar.due_at = worker, self._clock.now() + timedelta(seconds=self._settings.seconds)
        return calendar.login

    def _release(self, trouble: Trouble | None, is_asked: bool, context: "SyncContext") -> None:
        calendar = context.calendar
        calendar.is_told &= trouble == calendar.trouble
        calendar.worker, calendar.trouble = None, trouble
        calendar.failures = calendar.failures + 1 if trouble else 0
        announce(context.tx, "sync")
        if not trouble:
            calendar.synced_at = context.now
            exclusions.renew(context.tx, context.chat, context.now)
            return
        if trouble == Trouble.PASSWORD:
            self._stop_all_with_its_login(context)
        if trouble == Trouble.UNREACHABLE:
            pause = timedelta(seconds=FIRST_RETRY_SECONDS * 2 ** min(calendar.failures - 1, 10))
            calendar.due_at = min(calendar.due_at, context.now + pause)
        is_hiccup = trouble == Trouble.UNREACHABLE and calendar.failures == 1
        connected = calendars.of_chat(context.tx, context.chat)
        is_known = any(one.is_told and (one.host, one.trouble) == (calendar.host, trouble) for one in connected)
        if not (is_asked or is_hiccup or is_known):
            context.news.append(Troubled())
        calendar.is_told |= is_asked or not is_hiccup

    async def _step(
        self, calendar_id: int, worker: int, work: Callable[["SyncContext"], T], only_reads: bool = False
    ) -> T:
        from scheduler.sync.context import SyncContext

        def within(tx: Tx) -> T:
            (chat, calendar), now = _held(tx, calendar_id, lock=not only_reads), self._clock.now()
            if calendar.worker != worker:
                raise Lost
            context = SyncContext(tx, chat, calendar, now, self._voice.untitled(chat, now))
            result = work(context)
            if context.news:
                tx.flush()
                self._voice.tell(tx, chat, calendar, context.news, now)
            return result

        if only_reads:
            return await self._database.read(within)
        async with self._writing:
            return await self._database.run(within)


def _held(tx: Tx, calendar_id: int, lock: bool = True) -> tuple[Chat, Calendar]:
    chat_id = calendars.chat_id_of(tx, calendar_id) or 0
    chat = chats.lock(tx, chat_id) if lock else tx.get(Chat, chat_id)
    if not (chat and (calendar := calendars.by_id(tx, chat, calendar_id))):
        raise Lost
    return chat, calendar
