"""The bot's processes. Each start is a life with a number, by which Telegram tells its calls apart."""

import asyncio
import os
import signal
from contextlib import suppress
from dataclasses import dataclass
from itertools import count

from tests.support.process import launch


@dataclass
class _Life:
    launcher: asyncio.subprocess.Process
    pid: int
    ended: asyncio.Task


class Fleet:
    def __init__(self, size, settings, folder):
        self._size, self._settings, self._folder = size, settings, folder
        self._launchers, self._idle, self._lives, self._numbers = [], [], {}, count(1)
        self.deaths = 0  # that were none of our doing

    async def __aenter__(self):
        with (self._folder / "bot.log").open("ab") as log:
            for _ in range(self._size):
                program = "-m", "tests.soak.launcher"
                self._launchers += [
                    await launch(settings=self._settings, folder=self._folder, program=program, stderr=log)
                ]
        self._idle += self._launchers
        return self

    async def __aexit__(self, *_):
        for number in self.alive:
            await self.kill(number)
        for launcher in self._launchers:
            launcher.stdin.close()
            await launcher.wait()

    @property
    def alive(self):
        return list(self._lives)

    async def fill(self):
        """Start as many as are missing."""
        for number in [number for number, life in self._lives.items() if life.ended.done()]:
            self.deaths += 1
            self._idle.append(self._lives.pop(number).launcher)
        while self._idle:
            launcher, number = self._idle.pop(), next(self._numbers)
            launcher.stdin.write(f"{self._settings['TELEGRAM_API_URL']}/{number}\n".encode())
            pid = int(await launcher.stdout.readline())
            self._lives[number] = _Life(launcher, pid, asyncio.create_task(launcher.stdout.readline()))

    async def kill(self, number):
        life = self._lives.pop(number)
        if not life.ended.done():
            with suppress(ProcessLookupError):
                os.kill(life.pid, signal.SIGKILL)
        self.deaths += int(await life.ended) != -signal.SIGKILL
        self._idle.append(life.launcher)
