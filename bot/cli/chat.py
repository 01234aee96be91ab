import asyncio

from bot.app import run_terminal, until_signalled
from bot.config import logs, settings


def chat() -> None:
    """Talk to the same assistant in the terminal. quit, exit, beenden or Ctrl-D ends it."""
    logs.configure(given := settings.load().with_local_zone(), quiet=True)
    asyncio.run(until_signalled(run_terminal(given)))
