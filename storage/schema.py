"""Brings a database to this release's schema."""

import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from sqlalchemy import Connection, exc, func, inspect, select, text

from storage.database import Database, Locked, UnusableDatabase, passing_faults

MIGRATIONS = Path(__file__).with_name("migrations")
MIGRATION_LOCK = 0x7465726D
PATIENCE_SECONDS = 30
RETRY_SECONDS = 0.05


@contextmanager
def opened(url: str, must_exist: bool = False) -> Iterator[Database]:
    """The database at this release's schema, for a command that ends soon."""
    with closing(Database(url)) as database:
        if must_exist and not is_set_up(database):
            raise UnusableDatabase(f"no bot has run on {database.file or 'it'}. Is the running bot's another?")
        migrate(database)
        yield database


def is_set_up(database: Database) -> bool:
    with passing_faults(), database.reading.connect() as connection:
        return _revision(connection) is not None


def migrate(database: Database) -> None:
    """Safe when several processes start at once: the second waits, and finds nothing to do."""
    # SQLite's own wait is too short for a migration, and it does not wait at all to switch a new file to WAL.
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        try:
            return _try_to_migrate(database)
        except Locked:
            if time.monotonic() > deadline:
                raise
            time.sleep(RETRY_SECONDS)


def _try_to_migrate(database: Database) -> None:
    try:
        with passing_faults():
            with database.reading.connect() as connection:  # a start with nothing to do needs no lock
                if _is_current(connection):
                    return
            with database.engine.begin() as connection:
                if not database.file:
                    connection.execute(select(func.pg_advisory_xact_lock(MIGRATION_LOCK)))
                if not _is_current(connection):
                    _upgrade(connection)
    except exc.DatabaseError as error:
        raise UnusableDatabase(str(error.orig)) from None


def _revision(connection: Connection) -> str | None:
    has_one = inspect(connection).has_table("alembic_version")
    return connection.scalar(text("SELECT version_num FROM alembic_version")) if has_one else None


def _is_current(connection: Connection) -> bool:
    """Revisions are numbered, and each one's file begins with its number."""
    known = sorted(file.name.partition("_")[0] for file in MIGRATIONS.glob("versions/*.py"))
    if (revision := _revision(connection)) and revision not in known:
        raise UnusableDatabase("it was written by a newer release; upgrade Terminbot")
    return revision == known[-1]


def _upgrade(connection: Connection) -> None:
    from alembic import command, config  # 11 MB that most starts do not need

    settings = config.Config(attributes={"connection": connection})
    settings.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(settings, "head")
