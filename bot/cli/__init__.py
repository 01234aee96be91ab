"""The command line. Each command is the function of that name in its own file, which is loaded only when called."""

import logging
import sys
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from bot.config import settings

COMMANDS = "run", "chat", "web", "mcp", "setup", "doctor", "owner", "when", "backup", "restore"


class Commands(TyperGroup):
    def list_commands(self, ctx: Any) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in COMMANDS:
            return None
        single = typer.Typer(add_completion=False, rich_markup_mode=None)
        single.command()(_function(cmd_name))
        return typer.main.get_command(single)


app = typer.Typer(cls=Commands, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)


@app.callback(invoke_without_command=True)
def default(
    context: typer.Context, version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False
) -> None:
    """Appointments, reminders, to-dos and medicines in Telegram and Matrix.

    Alone, it runs the bot if one of them is set up, and otherwise the terminal chat.
    """
    if version:
        typer.echo(f"terminbot {_version()}")
        raise typer.Exit
    if context.invoked_subcommand:
        return
    if settings.load().has_messenger:
        _function("run")()
    else:
        typer.echo("No Telegram token is set, so this is the terminal chat. To connect Telegram, run: terminbot setup")
        _function("chat")()


def _version() -> str:
    """A checkout may be run without being installed, as the Procfile does."""
    import tomllib
    from importlib.metadata import version

    project = Path(__file__).parents[2] / "pyproject.toml"
    return str(
        tomllib.loads(project.read_text("utf-8"))["project"]["version"] if project.exists() else version("terminbot")
    )


def _function(command: str) -> Any:
    return getattr(import_module(f"bot.cli.{command}"), command)


def main() -> None:
    try:
        app(prog_name="terminbot")
    except Exception as error:
        _fail(error)


def _fail(error: BaseException) -> None:
    from storage.archive import BackupError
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
