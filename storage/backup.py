"""Backups. One is a SQLite database with the bot's own schema, whichever database it came from."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote

from sqlalchemy import Connection, Table, delete, exc, insert, select, text

from storage.database import Database, UnusableDatabase, passing_faults
from storage.schema import migrate
from storage.tables import Base, Chat, Person

BATCH = 2000


class BackupError(Exception):
    pass


def back_up(database: Database, file: Path) -> None:
    """Reads one snapshot, and gives the file its name only when it is whole."""
    if file.exists():
        raise BackupError(f"{file} exists already; choose another name.")
    if not file.parent.is_dir():
        raise BackupError(f"There is no folder {file.parent}.")
    with TemporaryDirectory(dir=file.parent) as folder:
        with closing(_opened(Path(folder, "backup.db"))) as copy:
            migrate(copy)
            _copy(database, copy)
        Path(folder, "backup.db").rename(file)


def restore(file: Path, database: Database, overwrite: bool) -> None:
    """One transaction: whatever goes wrong, the database stays as it was."""
    with TemporaryDirectory() as folder:
        checked = Path(folder, "backup.db")
        _take_checked(file, checked)
        with closing(_opened(checked)) as source:
            try:
                migrate(source)
                _check_columns(file, source)
                _copy(source, database, overwrite)
            except UnusableDatabase as error:
                raise BackupError(f"{file} cannot be restored: {error}.") from None
            except (exc.StatementError, ValueError):
                raise BackupError(f"{file} is damaged: some of its rows cannot be taken over.") from None


def _opened(file: Path) -> Database:
    return Database(f"sqlite:///{quote(str(file))}")


def _take_checked(file: Path, target: Path) -> None:
    if not file.is_file():
        raise BackupError(f"There is no file {file}.")
    for suffix in "", "-wal":  # a bot's own database may have its latest writes beside it
        if Path(f"{file}{suffix}").exists():
            shutil.copyfile(f"{file}{suffix}", f"{target}{suffix}")
    try:
        with closing(sqlite3.connect(target)) as connection:
            verdict = connection.execute("PRAGMA integrity_check").fetchone()[0]
            connection.execute("SELECT version_num FROM alembic_version, chats")
    except sqlite3.Error as error:
        verdict = str(error)
    if verdict != "ok":
        raise BackupError(f"{file} is damaged or no Terminbot backup ({verdict}).")


def _check_columns(file: Path, source: Database) -> None:
    """Later on, a missing one would look like a fault of the database that is being filled."""
    with source.engine.connect() as connection:
        try:
            for table in Base.metadata.sorted_tables:
                connection.execute(select(table).limit(0))
        except exc.OperationalError as error:
            raise BackupError(f"{file} is damaged ({error.orig}).") from None


def _copy(source: Database, target: Database, overwrite: bool = False) -> None:
    snapshot = {"only_reads": True} if source.file else {"isolation_level": "REPEATABLE READ"}
    with (
        passing_faults(),
        source.engine.execution_options(**snapshot).begin() as reading,
        target.engine.begin() as writing,
    ):
        if not target.file:  # every writer starts at a chat's row, so this holds a running bot back
            writing.execute(text("LOCK TABLE chats IN EXCLUSIVE MODE"))
        if not overwrite and any(writing.scalar(select(table.id).limit(1)) for table in (Chat, Person)):
            raise BackupError("The database holds data. To replace all of it, add --overwrite.")
        for table in reversed(Base.metadata.sorted_tables):
            writing.execute(delete(table))
        for table in Base.metadata.sorted_tables:
            for rows in reading.execute(select(table).execution_options(yield_per=BATCH)).mappings().partitions():
                writing.execute(insert(table), [dict(row) for row in rows])
            if table.kwargs.get("sqlite_autoincrement"):
                _count_on_from(writing, table, max(_last_id(reading, table), _last_id(writing, table)))


def _last_id(connection: Connection, table: Table) -> int:
    """The highest id ever given out, though its row may be gone."""
    if connection.dialect.name == "sqlite":
        query = "SELECT seq FROM sqlite_sequence WHERE name = :table"
    else:
        query = "SELECT pg_sequence_last_value(pg_get_serial_sequence(:table, 'id'))"
    return connection.scalar(text(query), {"table": table.name}) or 0


def _count_on_from(connection: Connection, table: Table, last: int) -> None:
    values = {"table": table.name, "last": last}
    if connection.dialect.name == "sqlite":
        connection.execute(text("DELETE FROM sqlite_sequence WHERE name = :table"), values)
        connection.execute(text("INSERT INTO sqlite_sequence VALUES (:table, :last)"), values)
    elif last:
        connection.execute(text("SELECT setval(pg_get_serial_sequence(:table, 'id'), :last)"), values)
