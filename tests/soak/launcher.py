"""Starts the bot once for each line of input, which is the Telegram address of that life.

It prints the process id, and later the exit status. Forking spares each start the imports; the
child opens its own database, locks and connections, as `terminbot run` does.
"""

import asyncio
import importlib.util
import os
import sys
import traceback
from pathlib import Path

from bot.app import run_bot, until_signalled
from bot.config import logs, settings
from scheduler import phrases
from tests.soak.clock import SharedClock

IMPORTED_ON_START = "bot.llm.models", "bot.platforms.telegram.intake", "openai.resources.chat", "httpcore", "psycopg"


def live(telegram_url, clock):
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    os.environ["TELEGRAM_API_URL"] = telegram_url
    logs.configure(given := settings.load())
    try:
        asyncio.run(until_signalled(run_bot(given, clock)))
    except BaseException:
        traceback.print_exc()
        os._exit(1)
    os._exit(0)


def main():
    clock = SharedClock(Path("clock"))
    for name in IMPORTED_ON_START:
        if importlib.util.find_spec(name):
            importlib.import_module(name)
    if os.environ.get("MATRIX_USER"):
        importlib.import_module("bot.platforms.matrix.intake")
    phrases.plain_request("Remind me in 1 minute to read the grammar", clock.now(), "en")
    for line in sys.stdin:
        if not (pid := os.fork()):
            live(line.strip(), clock)
        print(pid, flush=True)
        print(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]), flush=True)


if __name__ == "__main__":
    main()
