import asyncio
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from bot.app import run_web, until_signalled
from bot.cli import sample_data
from bot.config import logs, settings

USUAL_PORT = 8765


def web(demo: Annotated[bool, typer.Option("--demo", help="Use sample data, and keep nothing.")] = False) -> None:
    """Open the terminal's agenda in a browser on this machine. It needs no account."""
    given = settings.load().with_local_zone()
    local = {"host": "127.0.0.1", "port": given.port or USUAL_PORT, "public_url": None, "webhook_url": None}
    # The heartbeat must not vouch for a bot that is down, and no page asks a model.
    given = given.model_copy(update=local | dict.fromkeys(["heartbeat_url", "openai_api_key", "openai_base_url"]))
    logs.configure(given, quiet=True)
    if not demo:
        return asyncio.run(until_signalled(run_web(given)))
    with TemporaryDirectory(prefix="terminbot-demo-") as folder:
        given.database_url = f"sqlite:///{Path(folder) / 'demo.db'}"
        return asyncio.run(until_signalled(run_web(given, sample_data.fill)))
