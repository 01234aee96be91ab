"""Takes turns from the inbox: one at a time per chat, many chats at once."""

import asyncio
import logging

from bot.chat.routing import route
from bot.chat.scene import Scene, Services
from bot.chat.turn import Turn, TurnLost, close
from storage import inbox
from storage.database import StorageError

log = logging.getLogger(__name__)

AT_ONCE = 100
TRIES = 3
SWEEP_SECONDS = 3  # how soon a dead process's turns are noticed
RETRY_SECONDS = 0.5


class Turns:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._bell = services.database.bell("inbox")
        self._running = 0

    async def run(self, worker: int) -> None:
        async with asyncio.TaskGroup() as tasks:
            while True:
                try:
                    for turn in await self.claim(worker):
                        self._running += 1
                        tasks.create_task(self.take(turn)).add_done_callback(self._make_room)
                except StorageError as fault:
                    log.warning("Turns wait for the database: %s", fault)
                await self._bell.wait(SWEEP_SECONDS)

    async def claim(self, worker: int) -> list[Turn]:
        services, room = self._services, AT_ONCE - self._running
        ids = await services.database.run(lambda tx: inbox.claim(tx, services.platform.name, worker, room))
        return [Turn(services, turn_id, worker) for turn_id in ids]

    async def take(self, turn: Turn) -> None:
        began, failures = self._services.clock.monotonic(), 0
        while True:
            try:
                await (turn.conclude(route) if failures < TRIES else turn.step(_set_aside))
            except TurnLost:
                pass
            except StorageError as fault:
                log.warning("Turn %d waits for the database: %s", turn.id, fault)
                await asyncio.sleep(RETRY_SECONDS)
                continue
            except Exception:
                if failures >= TRIES:
                    raise
                log.exception("Turn %d failed", turn.id)
                failures += 1
                continue
            self._services.metrics.turn_took(self._services.clock.monotonic() - began)
            return

    def _make_room(self, _: object) -> None:
        self._running -= 1
        if self._running == AT_ONCE - 1:
            self._bell.ring()


def _set_aside(scene: Scene) -> None:
    say = scene.say
    stored = say("What the card shows is saved.") if scene.has_card else say("Nothing was saved.")
    scene.reply(say("⚠️ Something went wrong on my side, and I have set that message aside. {stored}", stored=stored))
    close(scene, "failed")
