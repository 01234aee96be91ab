from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from bot.config import settings
from storage import restoring
from storage.database import Database


def restore(
    file: Path,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace a stopped bot's data, and keep a copy of it.")
    ] = False,
) -> None:
    """Fill the database from a backup. This is also the way from SQLite to PostgreSQL."""
    with closing(Database(settings.load().database_url)) as database:
        kept = restoring.restore(file, database, overwrite)
    typer.echo(f"Restored from {file}." + (f" What it replaced is in {kept}." if kept else ""))
