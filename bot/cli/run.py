import asyncio
import gc
import logging

from bot.config import logs, settings, spelling


def run() -> None:
    """Run the bot on Telegram, on Matrix, or on both. Telegram is polled, unless WEBHOOK_URL is set."""
    given = settings.load()
    given.check_for_running()
    logs.configure(given)
    for complaint in spelling.complaints():
        logging.getLogger(__name__).warning(complaint)
    gc.set_threshold(1_000_000)  # until the bot is up: imports leave no garbage, and looking for some slows them
    from bot.app import run_bot, until_signalled

    asyncio.run(until_signalled(run_bot(given)))
