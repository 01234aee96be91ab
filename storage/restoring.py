"""Fills a database from a backup, without bringing back access that was ended after it."""

import os
import secrets
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import Connection, exc, text

from storage import archive, calendars, lifesigns, lineage, matrix_devices, schema, suspensions
from storage.archive import BackupError, Occasion
from storage.backup import save
from storage.carrying import carry_over
from storage.copying import copy_rows, skip_ids
from storage.database import Damaged, Database, Tx, UnusableDatabase, passing_faults, patiently
from storage.lineage import Origin
from storage.presence import is_running
from storage.tables.installation import Restore, RestoreKind

PARTS = "", "-wal"  # a bot's own database may have its latest writes beside it
FRESH = timedelta(hours=1)  # so young a backup of SQLite that goes to an empty PostgreSQL is a move
IDS_PER_SECOND, IDS_AT_LEAST = 1000, 1_000_000  # more than a bot can have given out since a backup


@dataclass(frozen=True)
class Restored:
    kind: RestoreKind
    backup_at: datetime
    suspended: list[suspensions.Access]
    replaced: Path | None = None  # the copy of what was there


@dataclass(frozen=True)
class Backup:
    database: Database  # a scratch copy in the current format
    origin: Origin


def restore(
    file: Path, database: Database, overwrite: bool, is_move: bool = False, now: datetime | None = None
) -> Restored:
    """A backup that is refused changes nothing. `is_move` is the operator's word that no bot has run since it."""
    now = now or datetime.now(UTC)
    with _checked(file) as backup:
        set_aside = None
        if overwrite:
            _refuse_running(database)
            set_aside = _clear_if_unusable(database)
        elif schema.is_filled(database):  # before a migration changes it
            raise _holds_data()
        schema.migrate(database)
        restored = patiently(lambda: _replace(backup, database, overwrite, is_move, now))
        return replace(restored, replaced=restored.replaced or set_aside)


def _replace(backup: Backup, database: Database, overwrite: bool, is_move: bool, now: datetime) -> Restored:
    """One transaction, which holds back a bot that starts meanwhile. The one on the backup is never committed."""
    with passing_faults(), database.engine.begin() as writing, Tx(backup.database.engine) as scratch:
        if not database.file:  # every writer starts at a chat's row
            writing.execute(text("SET LOCAL idle_in_transaction_session_timeout = 0; LOCK chats IN EXCLUSIVE MODE"))
        origin, kept = backup.origin, None
        if schema.has_data(writing):
            if not overwrite:
                raise _holds_data()
            _refuse_running(database)
            save(database, kept := _place_for_replaced(database), now)
        elif origin.engine == "sqlite" and not database.file and now - origin.made_at < FRESH:
            is_move = True
        if kept and _could_carry_over(writing, scratch, origin):
            kind = RestoreKind.INFORMED
        elif is_move:
            kind = RestoreKind.MOVE
        else:
            kind = RestoreKind.BLIND
            suspensions.suspend_all(scratch)
            matrix_devices.outdate(scratch)
            lifesigns.forget(scratch)  # The bot may have run long after the backup.
        scratch.add(Restore(id=secrets.token_hex(8), kind=kind, backup_at=origin.made_at, restored_at=now))
        scratch.flush()
        copy_rows(scratch.connection(), writing)
        if kind is not RestoreKind.INFORMED:  # buttons that were sent after the backup must hit nothing new
            skip_ids(writing, IDS_AT_LEAST + IDS_PER_SECOND * max(int((now - origin.made_at).total_seconds()), 0))
        calendars.make_all_wary(writing)  # what was to be deleted then may be wanted by now
        return Restored(kind, origin.made_at, [access for _, access in suspensions.waiting(scratch)], kept)


def _could_carry_over(replaced: Connection, scratch: Tx, origin: Origin) -> bool:
    """Carry over from the replaced database, unless it is no later state of the backup or has unreadable rows."""
    with suppress(exc.StatementError, ValueError), scratch.begin_nested():
        if lineage.continues(replaced, scratch.connection(), origin):
            has_all_calendars = not lineage.restores_behind(replaced, scratch.connection(), origin)
            carry_over(replaced, scratch, has_all_calendars)
            return True
    return False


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
def _checked(file: Path) -> Iterator[Backup]:
    """The backup's rows in a fresh database of this release, which shows that every one of them can be taken over."""
    if not file.is_file():
        raise BackupError(f"There is no file {file}.")
    with TemporaryDirectory() as folder:
        _copy_file(file, taken := Path(folder, "taken.db"))
        _check_structure(file, taken)
        with closing(Database.at(taken)) as source, closing(Database.at(Path(folder, "fresh.db"))) as fresh:
            schema.migrate(fresh)
            try:
                with schema.migrating(source) as reading, fresh.engine.begin() as writing:
                    schema.upgrade(reading)
                    copy_rows(reading, writing)
                    origin = lineage.origin_of(reading)
            except UnusableDatabase as error:
                raise BackupError(f"{file} cannot be restored: {error}.") from None
            except exc.OperationalError as error:
                raise BackupError(f"{file} cannot be restored: {error.orig}.") from None
            except (exc.StatementError, ValueError):
                raise BackupError(f"{file} is damaged: some of its rows cannot be taken over.") from None
            try:
                yield Backup(fresh, origin)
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
