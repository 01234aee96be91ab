"""Drains the outbox: render, send, then mark. A crash between the last two repeats a message, and loses none."""

import asyncio
import logging
from collections.abc import Coroutine
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial
from typing import Generic

from scheduler.agenda.kinds import kind_of
from scheduler.delivery import attempts, fallback
from scheduler.delivery.bundling import next_bundle
from scheduler.delivery.courier import (
    ChatGone,
    ChatLocked,
    ChatMoved,
    Content,
    Courier,
    Deposed,
    Destination,
    Postponed,
    TryLater,
    Undeliverable,
)
from scheduler.delivery.news import Backlog, without_premature
from scheduler.delivery.pacing import Pacer
from scheduler.delivery.suspects import Suspects
from scheduler.time.clock import Clock
from storage import channels, chats, firings, message_ids, outbox
from storage.database import DATABASE_FAULTS, Database, Locked, StorageError, Tx, announce
from storage.enums import FiringState, OutboxKind, OutboxState
from storage.long_reads import Answer, Call, ReadFirst, add_answers
from storage.presence import Presence
from storage.tables import Channel, Chat, Firing, Outgoing
from storage.time_limit import time_limit

log = logging.getLogger(__name__)

IN_FLIGHT = 32  # enough for the full rate at a second a request; also the most that a crash repeats
TRIES = 3
SWEEP_SECONDS = 5
DRAIN_SECONDS = 6
RENDER_SECONDS = 1  # of processor time, not counting the long reads that are made beside the writers
# No update says that a group's lock was lifted, so what was postponed is tried every minute, and after a day hourly.
RETRY_SECONDS, RETRY_OLD_SECONDS, OLD = 60, 3600, timedelta(days=1)


@dataclass
class _Parcel(Generic[Content]):
    chat_id: int
    destination: Destination
    revisions: dict[int, int]  # by row
    message: Content
    due_at: datetime | None
    outcome: str | Exception | None = None  # the message's id, or what went wrong


class Delivery(Generic[Content]):
    """The sender of one platform. It has its own pace and its own sends in flight, so no other can hold it up."""

    def __init__(self, database: Database, clock: Clock, courier: Courier[Content], backlog: Backlog) -> None:
        self._database, self._clock, self._courier, self._backlog = database, clock, courier, backlog
        self._platform = courier.platform
        self._pacer = Pacer(clock, courier.limits)
        self._suspects = Suspects()
        self._bell = database.bell("outbox")
        self._unsettled: dict[int, _Parcel[Content]] = {}  # one per chat, which keeps its order
        self._retry_at = self._retry_old_at = clock.monotonic()
        self.presence = Presence()
        # A message that needs a long read waits for it, by chat, while those of other chats go on.
        self._wanted: dict[int, Call] = {}
        self._reading: set[int] = set()
        self._answers: dict[int, list[Answer]] = {}
        self.flights: set[asyncio.Task[None]] = set()

    async def run(self, presence: Presence) -> None:
        self.presence = presence
        try:
            while True:
                try:
                    pause = await self.step()
                except StorageError as fault:
                    log.warning("Messages wait for the database: %s", fault)
                    await asyncio.sleep(pause := 0.5)
                await self._bell.wait(min(pause, SWEEP_SECONDS))
        finally:
            await self._drain()

    async def step(self, take: bool = True) -> float:
        """Mark what has landed and start what may go, in one transaction; returns how long to rest."""
        if take and self._clock.monotonic() >= self._retry_at:
            await self._retry_postponed()
        landed = [parcel for parcel in self._unsettled.values() if parcel.outcome is not None]
        flying = self._unsettled.keys() - {parcel.chat_id for parcel in landed}
        room = min(IN_FLIGHT - len(flying), self._pacer.allowance()) if take else 0
        busy = flying | self._pacer.resting() | self._reading
        parcels: list[_Parcel[Content]] = []
        more = not room
        if landed or room:
            try:
                parcels, more = await self._database.run(lambda tx: self._settle_and_take(tx, landed, busy, room))
            except (Locked, Deposed):
                raise
            except Exception:
                parcels, more = await self._pack_one_by_one(landed, busy, room), True
        for parcel in landed:
            del self._unsettled[parcel.chat_id]
        for parcel in parcels:
            self._unsettled[parcel.chat_id] = parcel
            self._pacer.spend(parcel.chat_id, parcel.destination.is_group)
            self._answers.pop(parcel.chat_id, None)
            self._launch(self._fly(parcel))
        while self._wanted:
            chat_id, call = self._wanted.popitem()
            self._reading.add(chat_id)
            self._launch(self._read_for(chat_id, call))
        if len(self._unsettled) >= IN_FLIGHT:
            return SWEEP_SECONDS  # the next landing rings
        return max(self._pacer.until_allowed(), 0 if more or not room else self._pacer.until_a_chat_wakes())

    def _launch(self, work: Coroutine[None, None, None]) -> None:
        self.flights.add(flight := asyncio.create_task(work))
        flight.add_done_callback(self.flights.discard)

    async def _read_for(self, chat_id: int, call: Call) -> None:
        try:
            answer = await self._database.answer(call)
        except Exception as fault:  # rendering raises it again, where it counts as a failure of that message
            answer = Answer(call, fault=fault)
        finally:
            self._reading.discard(chat_id)
        self._answers.setdefault(chat_id, []).append(answer)
        self._bell.ring()

    async def _pack_one_by_one(
        self, landed: list[_Parcel[Content]], busy: set[int], room: int
    ) -> list[_Parcel[Content]]:
        """Find the message that spoils its batch, which may look like a fault of the database.

        If the database itself is in trouble, the first transaction here fails too, and no message is blamed.
        """

        def settle(tx: Tx) -> list[int]:
            self._settle_all(tx, landed)
            return outbox.ready_chats(tx, self._platform, busy, room)

        parcels: list[_Parcel[Content]] = []
        for chat_id in dict.fromkeys(await self._database.run(settle)):
            try:
                taken = await self._database.run(partial(self._pack_all, chat_ids=[chat_id], wait=False))
                parcels += filter(None, taken.values())
            except (Locked, Deposed):
                raise
            except Exception as fault:
                await self._database.run(partial(self._blame_next, chat_id, fault))
                self._pacer.hold(chat_id)
        return parcels

    def _blame_next(self, chat_id: int, fault: Exception, tx: Tx) -> None:
        if (chat := chats.lock(tx, chat_id)) and (row := outbox.next_of(tx, self._platform, chat)):
            self._count_failure(tx, chat, [row], fault, self._clock.now())

    async def _retry_postponed(self) -> None:
        elapsed = self._clock.monotonic()
        since = None if elapsed >= self._retry_old_at else self._clock.now() - OLD

        def queue_again(tx: Tx) -> None:
            if postponing := outbox.postponing_chats(tx, self._platform, since):
                for row in outbox.postponed_in(tx, self._platform, list(chats.lock_all(tx, postponing, wait=False))):
                    if not since or row.queued_at >= since:
                        row.state = OutboxState.WAITING

        await self._database.run(queue_again)
        self._retry_at = elapsed + RETRY_SECONDS
        if not since:
            self._retry_old_at = elapsed + RETRY_OLD_SECONDS
            self._suspects.forget()

    async def _drain(self) -> None:
        """Mark each send as it lands. The rest is forgotten, since another process may now send it."""
        give_up = asyncio.get_running_loop().time() + DRAIN_SECONDS
        while self._unsettled and asyncio.get_running_loop().time() < give_up:
            await asyncio.sleep(0.05)
            with suppress(StorageError):
                await self.step(take=False)
        for flight in self.flights:
            flight.cancel()
        self._unsettled.clear()
        self._reading.clear()
        self._answers.clear()

    async def _fly(self, parcel: _Parcel[Content]) -> None:
        if not self.presence.has_lease:  # frozen since the parcel was taken, so a successor may have sent it
            parcel.outcome = TryLater()
            self._pacer.hold(parcel.chat_id)
            self._bell.ring()
            return
        try:
            own_id = await self._courier.send(parcel.destination, parcel.message)
            parcel.outcome = message_ids.qualified(self._platform, own_id) or ""
            self._pacer.succeeded(parcel.chat_id)
            self._suspects.arrived(min(parcel.revisions))
            lateness = (self._clock.now() - parcel.due_at).total_seconds() if parcel.due_at else None
            self._courier.observe("sent", lateness)
        except Exception as fault:
            parcel.outcome = fault
            if isinstance(fault, TryLater) and fault.retry_after:
                self._pacer.flooded(parcel.chat_id, fault.retry_after)
            elif isinstance(fault, TryLater) and self._suspects.failed(min(parcel.revisions)):
                parcel.outcome = Postponed()  # not given up, since the trouble may yet be the platform's
            elif not isinstance(fault, Postponed | ChatGone | ChatMoved | Undeliverable):
                self._pacer.failed(parcel.chat_id)
            self._courier.observe(type(fault).__name__, None)
        self._bell.ring()

    def _settle_and_take(
        self, tx: Tx, landed: list[_Parcel[Content]], busy: set[int], room: int
    ) -> tuple[list[_Parcel[Content]], bool]:
        self._settle_all(tx, landed)
        ready = outbox.ready_chats(tx, self._platform, busy, room) if room else []
        if not ready:
            return [], False
        taken = self._pack_all(tx, ready, wait=not landed)
        more = len(ready) == room or None in taken.values() or len(taken) < len({*ready})
        return [parcel for parcel in taken.values() if parcel], more

    def _settle_all(self, tx: Tx, landed: list[_Parcel[Content]]) -> None:
        now = self._clock.now()
        if landed:
            moved_to = [parcel.outcome.address for parcel in landed if isinstance(parcel.outcome, ChatMoved)]
            merging = channels.chat_ids_at(tx, self._platform, moved_to)
            locked = chats.lock_all(tx, [*merging, *(parcel.chat_id for parcel in landed)])
            rows = outbox.unsettled(tx, [row_id for parcel in landed for row_id in parcel.revisions])
            fired = firings.with_ids(tx, [row.firing_id for row in rows.values() if row.firing_id])
            for parcel in landed:
                # The chat may have been erased meanwhile, or its channel removed.
                if (chat := locked.get(parcel.chat_id)) and chat.has_channel_on(self._platform):
                    self._settle(tx, chat, parcel, [rows[id] for id in parcel.revisions if id in rows], fired, now)

    def _pack_all(self, tx: Tx, chat_ids: list[int], wait: bool) -> dict[int, _Parcel[Content] | None]:
        """Take the next message of each of these chats that can be locked."""
        if not self.presence.still_leads(tx):
            raise Deposed("another process has taken over the sending")
        now, locked = self._clock.now(), chats.lock_all(tx, chat_ids, wait=wait)
        waiting = outbox.waiting_in(tx, self._platform, list(locked))
        # After a failure a row is taken alone, so that it is clear which one is at fault.
        waiting |= {id: queue[:1] for id, queue in waiting.items() if queue[0].failures}
        fired = firings.with_ids(tx, [row.firing_id for queue in waiting.values() for row in queue if row.firing_id])
        return {
            id: self._pack(tx, locked[id], waiting[id], fired, now) for id in dict.fromkeys(chat_ids) if id in locked
        }

    def _pack(
        self, tx: Tx, chat: Chat, waiting: list[Outgoing], fired: dict[int, Firing], now: datetime
    ) -> _Parcel[Content] | None:
        if not chat.has_channel_on(self._platform):  # These were queued while the channel was being removed.
            outbox.reroute(tx, chat, waiting)
            return None
        channel = chat.channel_on(self._platform)
        if channel.paused:  # Another chat's transaction queued this while the channel was being paused.
            channels.set_paused(tx, channel, True)
            return None
        if waiting and not (waiting := without_premature(tx, waiting, fired, self._backlog)):
            self._pacer.hold(chat.id)
            return None
        if self._courier.drops_repeats:
            waiting = attempts.of_one_attempt(waiting)
        rows = waiting[:1]
        add_answers(tx, self._answers.get(chat.id, []))
        try:
            if not (rows := next_bundle(tx, rows if rows and rows[0].failures else waiting, fired, now)):
                self._answers.pop(chat.id, None)
                return None
            bundled = [fired[row.firing_id] for row in rows if row.firing_id in fired]
            with time_limit(RENDER_SECONDS):
                message = self._courier.render(tx, chat, rows[0], bundled, now)
        except ReadFirst as wanted:
            self._wanted[chat.id] = wanted.call
            return None
        except DATABASE_FAULTS:
            raise
        except Exception as fault:
            self._count_failure(tx, chat, rows, fault, now)
            return None
        thread, edited = (message_ids.own_part(self._platform, id) for id in (rows[0].thread, rows[0].message_id))
        key, revisions = f"{chat.id}-{rows[0].id}", {row.id: row.revision for row in rows}
        if self._courier.drops_repeats:
            key, revisions = attempts.begin(rows, waiting)
        destination = Destination(channel.address, thread, edited, key, chat.is_group)
        due_at = bundled[0].due_at if rows[0].kind == OutboxKind.REMINDER else None
        return _Parcel(chat.id, destination, revisions, message, due_at)

    def _settle(
        self,
        tx: Tx,
        chat: Chat,
        parcel: _Parcel[Content],
        rows: list[Outgoing],
        fired: dict[int, Firing],
        now: datetime,
    ) -> None:
        channel = chat.channel_on(self._platform)
        match parcel.outcome:
            case str(message_id) if rows:
                first = fired.get(rows[0].firing_id or 0) if rows[0].kind == OutboxKind.REMINDER else None
                is_shared = first and kind_of(first).shares_messages
                if is_shared or len({row.item_id for row in rows}) == 1:
                    outbox.link(tx, rows[-1], message_id)
                for row in rows:
                    row.message_id, row.attempt = message_id, None
                    fallback.await_answer(tx, chat, row, fired.get(row.firing_id or 0), now)
                    if row.revision == parcel.revisions[row.id]:
                        row.state = OutboxState.SENT
                    if row.kind == OutboxKind.REMINDER and (firing := fired.get(row.firing_id or 0)):
                        with_buttons = message_id if is_shared or len(rows) == 1 else None
                        _note_arrival(tx, chat, firing, self._platform, with_buttons, now)
                if channel.unreachable_since and not parcel.destination.message_id:  # a locked group allows edits
                    _note_reached(tx, channel, rows[0].thread)
            case ChatMoved(address=address):
                chats.move(tx, chat, self._platform, address)
            case ChatGone():
                channels.set_paused(tx, channel, True)
                self._courier.unreachable(tx, chat, channel, now)
            case Postponed() if not channel.paused:
                for row in rows:
                    row.state = OutboxState.POSTPONED
                if isinstance(parcel.outcome, ChatLocked):
                    self._courier.unreachable(tx, chat, channel, now)
            case Exception() as fault if not isinstance(fault, TryLater | Postponed):
                self._count_failure(tx, chat, rows, fault, now)

    def _count_failure(self, tx: Tx, chat: Chat, rows: list[Outgoing], fault: Exception, now: datetime) -> None:
        log.error("A message to chat %d failed", chat.id, exc_info=fault)
        self._answers.pop(chat.id, None)
        for row in rows:
            row.failures, row.attempt = row.failures + 1, None
            if row.failures >= TRIES or (isinstance(fault, Undeliverable) and len(rows) == 1):
                row.state = OutboxState.FAILED
                row.reason = str(fault) if isinstance(fault, Undeliverable) else type(fault).__name__
                fallback.give_up(tx, row, now)
                self._courier.gave_up(tx, chat, row, now)


def _note_reached(tx: Tx, channel: Channel, thread: str | None) -> None:
    """What waits for the same topic follows at once. Another topic may still be closed."""
    postponed = outbox.postponed_in(tx, channel.platform, [channel.chat_id])
    for row in postponed:
        if row.thread == thread:
            row.state = OutboxState.WAITING
    if all(row.thread == thread for row in postponed):
        channel.unreachable_since = None


def _note_arrival(tx: Tx, chat: Chat, firing: Firing, platform: str, message_id: str | None, now: datetime) -> None:
    """Only the latest message keeps the buttons, but a copy on another channel takes none from it."""
    firing.sent_at = now
    if not firing.message_id or message_ids.platform_of(firing.message_id) == platform:
        outbox.unbutton(tx, chat, firing, now)
        firing.message_id = message_id
    if firing.state == FiringState.OPEN and (again_at := kind_of(firing).ring_again_at(firing, now)):
        firing.again_at = again_at
        announce(tx, "schedule")
