"""Ways to make life hard for the bot."""

import asyncio
import math
import sqlite3
from contextlib import asynccontextmanager, closing, contextmanager, suppress
from itertools import count

from sqlalchemy import make_url

from bot.app import run_bot
from scheduler.time.clock import Clock
from tests.support.telegram import BOT, ApiError
from tests.support.world import OnlyGivenSettings

BAD_GATEWAY = ApiError(502, "Bad Gateway")
BLOCKED = ApiError(403, "Forbidden: bot was blocked by the user")


def refuse(world, fault, method="sendMessage", times=math.inf, only=lambda given: True):
    """Until `recover`. A fault that is a class is made anew for each call. Returns the calls that met it."""
    refused = []

    async def before(called, given):
        if method in (called, None) and len(refused) < times and only(given):
            refused.append(given)
            raise fault

    world.telegram.before = before
    return refused


def recover(world):
    world.telegram.before = None


def to(chat):
    return lambda given: int(given["chat_id"]) == chat


def hold_sends(world):
    """Sends stay on their way until the event is set. Returns them, and the event."""
    held, release = [], asyncio.Event()

    async def before(method, given):
        if method == "sendMessage":
            held.append(given)
            await release.wait()

    world.telegram.before = before
    return held, release


def membership(person, old, new):
    """Telegram's notice that the person has blocked, removed or let back the bot."""
    telegram = person.world.telegram
    statuses = {"old_chat_member": old, "new_chat_member": new}
    change = {name: {"status": status, "user": BOT, "until_date": 0} for name, status in statuses.items()}
    telegram.deliver(telegram.update(my_chat_member=telegram.message(person.id, person.chat) | change))


@contextmanager
def locked(world):
    """Another program writes to the SQLite file. Yields its connection."""
    with closing(sqlite3.connect(make_url(world.settings["DATABASE_URL"]).database, timeout=60)) as other:
        other.execute("BEGIN IMMEDIATE")
        yield other


def shown(world, words):
    return [message for message in world.telegram.messages if words in message]


class _RealPauses(Clock):
    def __init__(self, world):
        self.now = world.clock.now


@asynccontextmanager
async def running(world, clock=None, **settings):
    """The bot with all its tasks, in this process. The wall clock is the world's. Yields the task."""
    await world.stop()
    world.telegram.per_second = None
    given = OnlyGivenSettings(**{name.lower(): value for name, value in (world.settings | settings).items()})
    task = asyncio.create_task(run_bot(given, clock or _RealPauses(world)))
    try:
        yield task
    finally:
        if task.cancel():
            with suppress(asyncio.CancelledError):
                await task


class Wire:
    """A cable to a port on loopback. It can be pulled, or go dead without either end being told."""

    def __init__(self, own_port, far_port):
        self.port, self._far_port, self._ends, self.is_dead = own_port, far_port, [], False
        self._server = None

    async def __aenter__(self):
        return self

    async def __aexit__(self, *_):
        self.pull()

    async def plug_in(self):
        self._server = await asyncio.start_server(self._connect, "127.0.0.1", self.port)

    def pull(self):
        if self._server:
            self._server.close()
        for end in self._ends:
            end.transport.abort()

    async def _connect(self, near_reader, near_writer):
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", self._far_port)
        self._ends += near_writer, far_writer
        with suppress(asyncio.CancelledError):  # Python 3.11 logs a cancelled handler as an error
            await asyncio.gather(self._carry(near_reader, far_writer), self._carry(far_reader, near_writer))

    async def _carry(self, reader, writer):
        with suppress(ConnectionError):
            while data := await reader.read(2**16):
                if not self.is_dead:
                    writer.write(data)
        if not self.is_dead:
            writer.close()


def strike(database, number, fault, after_commit):
    """Raises `fault` at the transaction with this number. Returns a list that is filled when it has."""
    struck, numbers, run = [], count(), database.run

    async def unlucky(work):
        if next(numbers) != number:
            return await run(work)
        if after_commit:
            await run(work)
        struck.append(number)
        raise fault

    database.run = unlucky
    return struck
