"""One turn, as a row of transactions with the waiting in between.

A handler is a plain function of a scene. If it needs the network, it returns a job, which does the
waiting and ends with a handler of its own. Whatever a turn says commits together with its end.
"""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import TypeVar

from bot.chat.messages import Incoming, button, in_rows, short
from bot.chat.scene import NeedsZone, Scene, Services
from bot.chat.views import refusals
from bot.chat.views.items import zone_name
from storage import inbox, usage
from storage.database import Tx, announce

T = TypeVar("T")
Job = Callable[["Turn"], Awaitable[None]]
Handler = Callable[[Scene], Job | None]

TYPING_SECONDS = 4.5
COMMON_ZONES = {
    "de": ["Europe/Berlin", "Europe/Vienna", "Europe/Zurich"],
    "en": ["Europe/London", "Europe/Berlin", "America/New_York", "America/Chicago", "America/Los_Angeles"],
}


class TurnLost(Exception):
    """Another process has taken over, or the chat was erased."""


class Turn:
    incoming: Incoming  # known from the first step on

    def __init__(self, services: Services, turn_id: int, worker: int) -> None:
        self.services, self.id, self.worker = services, turn_id, worker

    async def step(self, work: Callable[[Scene], T]) -> T:
        def within(tx: Tx) -> T:
            if not (held := inbox.held(tx, self.id, self.worker)):
                raise TurnLost
            scene = Scene(self.services, tx, *held)
            self.incoming = scene.incoming
            result = work(scene)
            scene.update_card()
            return result

        return await self.services.database.run(within)

    async def conclude(self, handler: Handler) -> None:
        def handle(scene: Scene) -> Job | None:
            return handler(scene) or close(scene, "done")

        try:
            if job := await self.step(handle):
                await job(self)
        except refusals.REFUSALS as refusal:
            why = refusal
            await self.conclude(lambda scene: scene.reply(refusals.explain(scene.say, why)))
        except NeedsZone:
            await self.step(_park)

    @asynccontextmanager
    async def typing(self) -> AsyncIterator[None]:
        async def keep_showing() -> None:
            while True:
                await self.services.platform.show_typing(self.incoming.address, self.incoming.thread)
                await asyncio.sleep(TYPING_SECONDS)

        showing = asyncio.create_task(keep_showing())
        try:
            yield
        finally:
            showing.cancel()


def close(scene: Scene, state: str) -> None:
    if scene.turn not in scene.tx:  # erased with its chat
        return
    for item in scene.agenda.add_default_reminders() if scene.has_card else []:
        scene.extras.notes.append(
            scene.say("🔕 {title} is so soon that I set no reminder.", title=short(item.title, 60))
        )
    scene.turn.state = state
    if not (scene.incoming.button or scene.incoming.event):
        counts = usage.of(scene.tx, scene.chat, scene.incoming.person_id, scene.now.date())
        counts.requests += 1
        counts.model_requests += "tokens" in scene.turn.progress
    announce(scene.tx, "inbox")


def ask_for_zone(scene: Scene, opening: str) -> None:
    say = scene.say
    scene.ask("zone", {})
    cities = say.babel.time_zones
    choices = [
        button(cities.get(zone, {}).get("city") or zone_name(zone), "zone", zone) for zone in COMMON_ZONES[say.language]
    ]
    scene.reply(
        scene.question(say("{opening} Tap one, type your city, or share your location.", opening=opening)),
        in_rows(choices, 3),
    )


def _park(scene: Scene) -> None:
    ask_for_zone(scene, scene.say("Before I save that: which time zone are you in?"))
    scene.turn.state = "parked"
    announce(scene.tx, "inbox")
