import asyncio

from bot.app import run_telegram, until_signalled
from bot.config import logs, settings


def run() -> None:
    """Run the bot: long polling, or a webhook if WEBHOOK_URL is set."""
    given = settings.load()
    given.check_for_running()
    logs.configure(given)
    asyncio.run(until_signalled(run_telegram(given)))
