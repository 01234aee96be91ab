"""Brings a database to this release's schema."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, exc, func, select

from storage.database import Database, UnusableDatabase, passing_faults

MIGRATION_LOCK = 0x7465726D


def alembic_config(connection: Connection) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
    return config


def revision_of(connection: Connection) -> str | None:
    return MigrationContext.configure(connection).get_current_revision()


def is_set_up(database: Database) -> bool:
    with passing_faults(), database.reading.connect() as connection:
        return revision_of(connection) is not None


def migrate(database: Database) -> None:
    """Safe when several processes start at once: the second waits, and finds nothing to do."""
    try:
        with passing_faults():
            with database.reading.connect() as connection:  # a start with nothing to do needs no lock
                if _is_current(connection):
                    return
            with database.engine.begin() as connection:
                if not database.file:
                    connection.execute(select(func.pg_advisory_xact_lock(MIGRATION_LOCK)))
                if not _is_current(connection):
                    command.upgrade(alembic_config(connection), "head")
    except exc.DatabaseError as error:
        raise UnusableDatabase(str(error.orig)) from None


def _is_current(connection: Connection) -> bool:
    scripts, revision = ScriptDirectory.from_config(alembic_config(connection)), revision_of(connection)
    if revision and revision not in {script.revision for script in scripts.walk_revisions()}:
        raise UnusableDatabase("it was written by a newer release; upgrade Terminbot")
    return revision == scripts.get_current_head()
