"""Backups. One is a SQLite database with the bot's own schema, whichever database it came from."""

from contextlib import closing
from datetime import date
from pathlib import Path

from storage import archive, schema
from storage.archive import BackupError, Occasion
from storage.copying import copy_rows
from storage.database import Database, passing_faults
from storage.presence import is_running


def back_up(database: Database, file: Path) -> None:
    """For the operator. An empty database is the wrong one, unless a bot is seen running on it."""
    if file.exists():
        raise BackupError(f"{file} exists already; choose another name.")
    if not file.parent.is_dir():
        raise BackupError(f"There is no folder {file.parent}.")
    schema.require_set_up(database)
    if not (schema.is_filled(database) or is_running(database)):
        raise BackupError(
            f"{database.name} is empty, so there is nothing to back up. Is the bot's DATABASE_URL another?"
        )
    save(database, file)


def back_up_daily(database: Database, today: date) -> None:
    """Old copies go only once there is a new one, so a database that was emptied or damaged costs none of them."""
    if schema.is_filled(database):
        if not (file := archive.place(database, Occasion.DAILY, today)).exists():
            save(database, file)
        archive.rotate(database, today)


def save(database: Database, file: Path) -> None:
    """Writes one moment of the database, and leaves it in the format that it has."""
    if database.file:
        archive.snapshot(database, file)
    else:
        _save_from_postgres(database, file)


def _save_from_postgres(database: Database, file: Path) -> None:
    with archive.whole(file) as part, closing(Database.at(part)) as copy:
        schema.migrate(copy)
        with (
            passing_faults(),
            database.engine.execution_options(isolation_level="REPEATABLE READ").connect() as reading,
            copy.engine.begin() as writing,
        ):
            reading.begin()  # never committed: an earlier release may still be running here
            schema.upgrade(reading)
            copy_rows(reading, writing)
