"""Transactions, and the bells that tell waiting tasks of new rows.

A transaction is a plain function that runs in a thread, so no network call can be awaited inside one.
"""

import asyncio
import sqlite3
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Any, Literal, Self, TypeVar, get_args
from urllib.parse import quote
from weakref import WeakValueDictionary

from sqlalchemy import URL, Connection, Engine, create_engine, event, exc, func, make_url, select
from sqlalchemy.orm import Session

from storage.long_reads import Answer, Call, ReadFirst, RowId, begin_writing
from storage.threads import YieldingThreads

T = TypeVar("T")
Tx = Session
Topic = Literal["outbox", "inbox", "schedule", "erasure", "sync"]  # rung in this order, since someone awaits an answer

CHANNEL = "terminbot"
BUSY_SECONDS = 2
PATIENCE_SECONDS, RETRY_SECONDS = 30, 0.05
POSTGRES_THREADS, READER_THREADS = 5, 4
LONG_READ_THREADS = 2  # they share the interpreter with the writers, so more of them would only slow those down
ABANDONED_SECONDS = 10  # a machine that vanishes within a transaction holds its chats' locks for this long

_IS_URGENT = ContextVar("is_urgent", default=False)


class StorageError(Exception):
    """The database is locked, full, damaged or away. Trying again later may work."""


class Locked(StorageError):
    """Another process is writing to the SQLite file."""


class Damaged(StorageError):
    """The SQLite file is none, or parts of it are broken."""


class UnusableDatabase(Exception):
    """A fault that the operator has to mend."""


class Bell:
    """Wakes one task. A ring while the task is busy is kept for its next wait."""

    def __init__(self) -> None:
        self._rung = asyncio.Event()

    def ring(self) -> None:
        self._rung.set()

    async def wait(self, at_most: float) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(at_most):
                await self._rung.wait()
        self._rung.clear()


def announce(tx: Tx, topic: Topic) -> None:
    """Ring the topic's bells, in every process, once this transaction commits."""
    tx.info.setdefault("topics", set()).add(topic)


@contextmanager
def urgently() -> Iterator[None]:
    """Let the transactions of this block, and of the tasks that it starts, pass those that wait for a writer."""
    token = _IS_URGENT.set(True)
    try:
        yield
    finally:
        _IS_URGENT.reset(token)


def is_postgres(tx: Tx) -> bool:
    return tx.get_bind().dialect.name == "postgresql"


class Database:
    def __init__(self, url: str) -> None:
        self.engine = _engine(url)
        self.file = Path(self.engine.url.database or "") if self.engine.name == "sqlite" else None
        self.name = str(self.file or "the PostgreSQL database")
        # On PostgreSQL a reader holds no transaction open, so it may take longer than ABANDONED_SECONDS.
        reading: dict[str, Any] = {"only_reads": True} if self.file else {"isolation_level": "AUTOCOMMIT"}
        self.reading = self.engine.execution_options(**reading)
        # SQLite has one writer; a queue for it is fairer and quicker than its busy handler.
        writers = 1 if self.file else POSTGRES_THREADS
        self._writers = ThreadPoolExecutor(writers, "database")
        # Ordinary transactions queue here, so an urgent one finds a writer free, or only one transaction before it.
        self._ordinary = asyncio.Semaphore(max(writers - 1, 1))
        self._readers = YieldingThreads(READER_THREADS, "database-reader")
        self._long_readers = YieldingThreads(LONG_READ_THREADS, "database-long-reader")
        self._long_read_locks: WeakValueDictionary[RowId, asyncio.Lock] = WeakValueDictionary()
        self._bells: defaultdict[str, list[Bell]] = defaultdict(list)

    @classmethod
    def at(cls, file: Path) -> Self:
        return cls(f"sqlite:///{quote(str(file))}")

    def bell(self, topic: Topic) -> Bell:
        self._bells[topic].append(bell := Bell())
        return bell

    def ring(self, topic: str) -> None:
        for bell in self._bells[topic]:
            bell.ring()

    async def run(self, work: Callable[[Tx], T]) -> T:
        """Run `work` in one transaction, and return once that is committed.

        If a `long_read` in it takes long, the transaction is rolled back, and runs again once that has been read.
        """
        loop = asyncio.get_running_loop()
        answers: list[Answer] = []
        while True:
            try:
                async with nullcontext() if _IS_URGENT.get() else self._ordinary:
                    result, topics = await loop.run_in_executor(self._writers, self._commit, work, answers)
            except ReadFirst as wanted:
                answers.append(await self.answer(wanted.call))
            else:
                for topic in sorted(topics, key=get_args(Topic).index):
                    self.ring(topic)
                return result

    async def answer(self, call: Call) -> Answer:
        """Make a long read beside the writers. A chat makes one at a time, which leaves a thread for the others."""
        async with self._long_read_locks.setdefault(call.chat, asyncio.Lock()):
            return await asyncio.get_running_loop().run_in_executor(self._long_readers, self._look, call.answer)

    async def read(self, work: Callable[[Tx], T]) -> T:
        """Run `work` beside the writers, so that a long read delays no reminder."""
        return await asyncio.get_running_loop().run_in_executor(self._readers, self._look, work)

    def close(self) -> None:
        for threads in self._writers, self._readers, self._long_readers:
            threads.shutdown(cancel_futures=True)
        self.engine.dispose()

    def _commit(self, work: Callable[[Tx], T], answers: list[Answer]) -> tuple[T, set[str]]:
        with passing_faults(), Session(self.engine, expire_on_commit=False) as tx, tx.begin():
            begin_writing(tx, answers)
            result = work(tx)
            topics = tx.info.get("topics", set())
            if topics and not self.file:
                tx.execute(select(*(func.pg_notify(CHANNEL, topic) for topic in topics)))
            return result, topics

    def _look(self, work: Callable[[Tx], T]) -> T:
        with passing_faults(), Session(self.reading) as tx:
            return work(tx)


# What a handler of "any other exception" inside a transaction must let through.
DATABASE_FAULTS = (exc.OperationalError, exc.InterfaceError, exc.InternalError, exc.TimeoutError)
_SQLITE_FAULTS = {sqlite3.SQLITE_BUSY: Locked, sqlite3.SQLITE_CORRUPT: Damaged, sqlite3.SQLITE_NOTADB: Damaged}


@contextmanager
def passing_faults() -> Iterator[None]:
    try:
        yield
    except (*DATABASE_FAULTS, exc.DatabaseError) as fault:
        if not isinstance(fault, DATABASE_FAULTS) and type(fault) is not exc.DatabaseError:  # bare: a damaged file
            raise
        cause = getattr(fault, "orig", fault)
        kind = _SQLITE_FAULTS.get(getattr(cause, "sqlite_errorcode", 0) & 0xFF, StorageError)
        raise kind(str(cause).strip().partition("\n")[0]) from None


def patiently(work: Callable[[], T]) -> T:
    """SQLite's own wait is too short for a migration, and it does not wait at all to switch a new file to WAL."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        try:
            return work()
        except Locked:
            if time.monotonic() > deadline:
                raise
            time.sleep(RETRY_SECONDS)


def _engine(address: str) -> Engine:
    try:
        url = make_url(address)
    except (exc.ArgumentError, ValueError):
        raise UnusableDatabase("not a database address; use sqlite:///FILE or postgresql://...") from None
    if url.get_backend_name() in ("postgres", "postgresql"):
        try:
            return _postgres_engine(url)
        except ImportError:
            raise UnusableDatabase('PostgreSQL needs an extra: pip install "psycopg[binary]"') from None
    if url.get_backend_name() != "sqlite" or url.database in (None, "", ":memory:"):
        raise UnusableDatabase("only a SQLite file or PostgreSQL will do")
    return _sqlite_engine(Path(url.database or "").expanduser().absolute())


def _postgres_engine(url: URL) -> Engine:
    engine = create_engine(
        url.set(drivername="postgresql+psycopg"),
        hide_parameters=True,
        connect_args={"connect_timeout": 5, "tcp_user_timeout": 10_000},
    )

    @event.listens_for(engine, "connect")
    def configure(connection: Any, _: object) -> None:
        connection.execute(f"SET idle_in_transaction_session_timeout = '{ABANDONED_SECONDS}s'")
        connection.commit()

    return engine


def _sqlite_engine(file: Path) -> Engine:
    engine = create_engine(
        make_url("sqlite://").set(database=str(file)),
        hide_parameters=True,
        connect_args={"timeout": BUSY_SECONDS, "isolation_level": None},
    )

    @event.listens_for(engine, "do_connect")
    def create(*_: object) -> None:
        try:
            file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not file.exists():
                file.touch(mode=0o600)  # SQLite gives its side files the same mode
        except OSError as error:
            raise UnusableDatabase(f"cannot create {file}: {error.strerror}") from None

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: object) -> None:
        # FULL: a confirmed write survives a power cut. secure_delete: /forget leaves no words behind.
        for pragma in "journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON", "secure_delete=ON":
            connection.execute(f"PRAGMA {pragma}")

    @event.listens_for(engine, "begin")
    def begin(connection: Connection) -> None:
        options = connection.get_execution_options()
        if not options.get("no_transaction"):
            connection.exec_driver_sql("BEGIN" if options.get("only_reads") else "BEGIN IMMEDIATE")

    return engine
