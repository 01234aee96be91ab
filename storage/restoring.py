"""Fills a database from a backup."""

import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import exc, text

from storage import archive, calendars, schema
from storage.archive import BackupError, Occasion
from storage.backup import save
from storage.copying import copy_rows
from storage.database import Damaged, Database, UnusableDatabase, passing_faults, patiently
from storage.presence import is_running

PARTS = "", "-wal"  # a bot's own database may have its latest writes beside it


def restore(file: Path, database: Database, overwrite: bool) -> Path | None:
    """Returns the copy of what was replaced, if anything was. A backup that is refused changes nothing."""
    with _checked(file) as source:
        set_aside = None
        if overwrite:
            _refuse_running(database)
            set_aside = _clear_if_unusable(database)
        elif schema.is_filled(database):  # before a migration changes it
            raise _holds_data()
        schema.migrate(database)
        return patiently(lambda: _replace(source, database, overwrite)) or set_aside


def _replace(source: Database, database: Database, overwrite: bool) -> Path | None:
    """One transaction, which holds back a bot that starts meanwhile."""
    with passing_faults(), database.engine.begin() as writing, source.engine.begin() as reading:
        if not database.file:  # every writer starts at a chat's row
            writing.execute(text("SET LOCAL idle_in_transaction_session_timeout = 0; LOCK chats IN EXCLUSIVE MODE"))
        kept = None
        if schema.has_data(writing):
            if not overwrite:
                raise _holds_data()
            _refuse_running(database)
            save(database, kept := _place_for_replaced(database))
        copy_rows(reading, writing)
        calendars.make_all_wary(writing)  # what was to be deleted then may be wanted by now
        return kept


def _holds_data() -> BackupError:
    return BackupError("The database holds data. To replace all of it, stop the bot and add --overwrite.")


def _refuse_running(database: Database) -> None:
    if is_running(database):
        raise BackupError(f"A bot is running on {database.name}. Stop it first, or what it confirms would be lost.")


def _place_for_replaced(database: Database) -> Path:
    now = datetime.now(UTC)
    return archive.place(database, Occasion.REPLACED, now.date(), f"{now:%H%M%S-%f}")


def _clear_if_unusable(database: Database) -> Path | None:
    """A SQLite file that is damaged, or of a newer release, is kept byte for byte and then emptied."""
    if not (database.file and database.file.exists()):
        return None
    if patiently(lambda: _is_usable(database)):
        return None
    database.engine.dispose()
    kept = _place_for_replaced(database)
    _copy_file(database.file, kept)
    for side in "-wal", "-shm":
        Path(f"{database.file}{side}").unlink(missing_ok=True)
    os.truncate(database.file, 0)  # it keeps its owner
    return kept


def _is_usable(database: Database) -> bool:
    try:
        with passing_faults(), database.reading.connect() as connection:
            schema.is_current(connection)
            return bool(connection.scalar(text("PRAGMA integrity_check")) == "ok")
    except (Damaged, UnusableDatabase):
        return False


def _copy_file(file: Path, target: Path) -> None:
    for part in PARTS:
        if Path(f"{file}{part}").exists():
            with archive.whole(Path(f"{target}{part}")) as copy:
                shutil.copyfile(f"{file}{part}", copy)


@contextmanager
def _checked(file: Path) -> Iterator[Database]:
    """The backup's rows in a fresh database of this release, which shows that every one of them can be taken over."""
    if not file.is_file():
        raise BackupError(f"There is no file {file}.")
    with TemporaryDirectory() as folder:
        _copy_file(file, taken := Path(folder, "taken.db"))
        _check_structure(file, taken)
        with closing(Database.at(taken)) as source, closing(Database.at(Path(folder, "fresh.db"))) as fresh:
            schema.migrate(fresh)
            try:
                with source.engine.begin() as reading, fresh.engine.begin() as writing:
                    schema.upgrade(reading)
                    copy_rows(reading, writing)
            except UnusableDatabase as error:
                raise BackupError(f"{file} cannot be restored: {error}.") from None
            except exc.OperationalError as error:
                raise BackupError(f"{file} cannot be restored: {error.orig}.") from None
            except (exc.StatementError, ValueError):
                raise BackupError(f"{file} is damaged: some of its rows cannot be taken over.") from None
            try:
                yield fresh
            except exc.StatementError:  # PostgreSQL is stricter about values
                raise BackupError(f"{file} has rows that this database does not take.") from None


def _check_structure(file: Path, taken: Path) -> None:
    try:
        with closing(sqlite3.connect(taken)) as connection:
            verdict = connection.execute("PRAGMA integrity_check").fetchone()[0]
            connection.execute("SELECT version_num FROM alembic_version, chats")
    except sqlite3.Error as error:
        verdict = str(error)
    if verdict != "ok":
        raise BackupError(f"{file} is damaged or no Terminbot backup ({verdict}).")
