from pathlib import Path

import typer

from bot.config import settings
from storage.backup import back_up
from storage.schema import opened


def backup(file: Path) -> None:
    """Write a consistent copy of the database, also while the bot runs."""
    with opened(settings.load().database_url, must_exist=True) as database:
        back_up(database, file)
    typer.echo(f"Saved {database.file or 'the PostgreSQL database'} to {file}.")
