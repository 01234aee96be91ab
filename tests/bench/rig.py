"""What every measure stands on: servers on loopback, and a contestant's real process between them."""

import asyncio
import time
from collections import defaultdict
from contextlib import asynccontextmanager
from dataclasses import dataclass
from itertools import count

import psutil

from scheduler.delivery.sender import IN_FLIGHT
from tests.support.model import Model, calls, tool
from tests.support.process import launch
from tests.support.telegram import Telegram
from tests.support.weather import OpenMeteo
from tests.support.world import loopback_settings

MODEL_SECONDS = 1
UNLIMITED = 1_000_000  # messages a second
_titles = count(1)
_message_ids = count(1)  # across runs, or a database that is used again would take new messages for repeats


@dataclass
class Rig:
    telegram: Telegram
    model: Model
    process: psutil.Process
    start_seconds: float  # from the launch to the first request to Telegram for updates

    def __post_init__(self):
        self._waiting = defaultdict(asyncio.Queue)
        self.telegram.on_message = lambda message, is_edit: is_edit or self._waiting[message.chat].put_nowait(message)

    async def answer_seconds(self, chat, text):
        """From Telegram having the message to Telegram having the answer."""
        began = time.time()
        self.telegram.deliver(self.telegram.update(message=self.telegram.message(chat, text=text)))
        async with asyncio.timeout(120):
            return (await self._waiting[chat].get()).at - began

    async def messages(self, how_many, silence=120):
        """Fewer, if none has come for `silence` seconds."""
        seen, last_news = 0, time.time()
        while seen < how_many and time.time() - last_news < silence:
            await asyncio.sleep(0.25)
            if len(self.telegram.messages) > seen:
                seen, last_news = len(self.telegram.messages), time.time()
        return self.telegram.messages


def _booking(request):
    if request.results:
        return "Booked."
    return calls(tool("create_appointment", title=f"Dentist {next(_titles)}", date="tomorrow", time="10:00"))


@asynccontextmanager
async def running(program, database, per_second=30, latency=0, **more):
    """`program` is what follows `python`; `database` is a SQLite file."""
    limit = None if per_second == UNLIMITED else per_second
    async with Telegram(time.time, time.monotonic, limit) as telegram, Model() as model, OpenMeteo(time.time) as sky:
        telegram.latency, model.seconds, model.otherwise = latency, MODEL_SECONDS, _booking
        telegram.message_ids = _message_ids
        settings = loopback_settings(telegram, model, sky) | {
            "ALLOWED_USERS": "1,*",
            "DATABASE_URL": f"sqlite:///{database}",
            "TELEGRAM_MESSAGES_PER_SECOND": per_second,
            "IN_FLIGHT": IN_FLIGHT,  # for the yardsticks
            "LOG_LEVEL": "WARNING",
        }
        began = time.time()
        streams = {"stdout": None, "stderr": None}
        process = await launch(settings=settings | more, folder=database.parent, program=program, **streams)
        try:
            await asyncio.wait_for(telegram.polled.wait(), 120)
            yield Rig(telegram, model, psutil.Process(process.pid), time.time() - began)
        finally:
            if process.returncode is None:
                process.kill()
            await process.wait()
