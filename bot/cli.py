"""The command line. Each command imports what it needs, so that the small ones start at once."""

import asyncio
import logging
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot import logs, settings

if TYPE_CHECKING:
    from storage.database import Database

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)


@app.callback(invoke_without_command=True)
def default(context: typer.Context) -> None:
    """Appointments and reminders in Telegram. Alone, it runs the bot if a token is set, and else the terminal chat."""
    if context.invoked_subcommand:
        return
    if settings.load().telegram_bot_token:
        run()
    else:
        typer.echo("No Telegram token is set, so this is the terminal chat. To connect Telegram, run: terminbot setup")
        chat()


@app.command()
def run() -> None:
    """Run the bot: long polling, or a webhook if WEBHOOK_URL is set."""
    given = settings.load()
    given.check_for_running()
    logs.configure(given)
    from bot.app import run_telegram, until_signalled

    asyncio.run(until_signalled(run_telegram(given)))


@app.command()
def chat() -> None:
    """Talk to the same assistant in the terminal. quit, exit, beenden or Ctrl-D ends it."""
    given = _with_local_zone(settings.load())
    logs.configure(given, quiet=True)
    from bot.app import run_terminal, until_signalled

    asyncio.run(until_signalled(run_terminal(given)))


@app.command()
def setup() -> None:
    """Ask for the token, model and zone, check them, and write .env."""
    from bot.setup import interview

    interview()


@app.command()
def doctor() -> None:
    """Check the settings, the database, Telegram, the model and the weather."""
    from bot.doctor import examine

    logs.configure(given := settings.load(), quiet=True)
    raise typer.Exit(0 if asyncio.run(examine(given)) else 1)


@app.command()
def owner() -> None:
    """Print a one-time link that makes whoever opens it the owner."""
    from bot.chat.access import new_owner_token
    from bot.telegram.platform import bot_name
    from scheduler.clock import Clock

    logs.configure(given := settings.load(), quiet=True)
    name = asyncio.run(bot_name(given))
    with _database() as database:
        token = asyncio.run(database.run(lambda tx: new_owner_token(tx, Clock().now())))
    typer.echo(f"https://t.me/{name}?start={token}")


@app.command()
def when(
    text: Annotated[list[str] | None, typer.Argument(help="A time phrase, such as: morgen um halb drei")] = None,
    json: Annotated[
        bool, typer.Option("--json", help='Read lines of {"text", "now", "locale"} from the input.')
    ] = False,
) -> None:
    """Show how a time phrase is read."""
    from bot.when_json import json_answer

    if json:
        for number, line in enumerate(sys.stdin.buffer, 1):
            try:
                typer.echo(json_answer(line.decode("utf-8-sig")) if line.strip() else "", nl=bool(line.strip()))
            except ValueError as error:
                sys.exit(f"Line {number}: {error}")
    elif text:
        from bot.when import reading_of

        typer.echo(reading_of(" ".join(text), _with_local_zone(settings.load())))
    else:
        sys.exit("Give a phrase, such as: terminbot when tomorrow at 9")


@app.command()
def backup(file: Path) -> None:
    """Write a consistent copy of the database, also while the bot runs."""
    from storage.backup import back_up

    with _database(must_exist=True) as database:
        back_up(database, file)
    typer.echo(f"Saved {database.file or 'the PostgreSQL database'} to {file}.")


@app.command()
def restore(
    file: Path,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace what the database holds.")] = False,
) -> None:
    """Fill the database from a backup. This is also the way from SQLite to PostgreSQL."""
    from storage import backup

    with _database() as database:
        backup.restore(file, database, overwrite)
    typer.echo(f"Restored from {file}.")


@contextmanager
def _database(must_exist: bool = False) -> Iterator["Database"]:
    from storage.database import Database, UnusableDatabase
    from storage.schema import is_set_up, migrate

    with closing(Database(settings.load().database_url)) as database:
        if must_exist and not is_set_up(database):
            raise UnusableDatabase(f"no bot has run on {database.file or 'it'}. Is the running bot's another?")
        migrate(database)
        yield database


def _with_local_zone(given: settings.Settings) -> settings.Settings:
    """The person at the terminal is where the machine is."""
    from tzlocal import get_localzone_name

    return given.model_copy(update={"default_timezone": given.default_timezone or get_localzone_name() or "UTC"})


def main() -> None:
    try:
        app(prog_name="terminbot")
    except Exception as error:
        _fail(error)


def _fail(error: BaseException) -> None:
    from storage.backup import BackupError
    from storage.database import StorageError, UnusableDatabase
    from storage.presence import AlreadyRunning

    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error, UnusableDatabase | StorageError):
        sys.exit(f"DATABASE_URL cannot be used: {error}")
    if isinstance(error, settings.SettingsError | BackupError | AlreadyRunning | OSError):
        sys.exit(str(error))
    logging.getLogger(__name__).critical("Terminbot stops after a fault of its own", exc_info=error)
    sys.exit(1)
