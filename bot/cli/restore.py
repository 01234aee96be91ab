from pathlib import Path
from typing import Annotated

import typer

from bot.config import settings
from storage import backup
from storage.schema import opened


def restore(
    file: Path,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace what the database holds.")] = False,
) -> None:
    """Fill the database from a backup. This is also the way from SQLite to PostgreSQL."""
    with opened(settings.load().database_url) as database:
        backup.restore(file, database, overwrite)
    typer.echo(f"Restored from {file}.")
