"""One turn, as a row of transactions with the waiting in between.

A handler is a plain function of a `ChatContext`. If it needs the network, it returns a job, which does the
waiting and ends with a handler of its own. Whatever a turn says commits together with its end.
"""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import TypeVar

from bot.chat import card, questions
from bot.chat.context import ChatContext
from bot.chat.platform import Incoming, Platform
from bot.chat.replies import reply
from bot.chat.services import Services
from bot.tools.context import NeedsZone
from bot.views import refusals
from bot.views.messages import short
from scheduler.appointments import operations as appointments
from storage import inbox, message_ids, watches
from storage.database import Tx, announce
from storage.enums import InboxState

T = TypeVar("T")
Job = Callable[["Turn"], Awaitable[None]]
Handler = Callable[[ChatContext], Job | None]

TYPING_SECONDS = 4.5


class TurnLost(Exception):
    """Another process has taken over, the chat was erased, or the turn was undone."""


class Turn:
    # These two are known from the first step on.
    incoming: Incoming
    has_card: bool

    def __init__(self, services: Services, turn_id: int, worker: int) -> None:
        self.services, self.id, self.worker = services, turn_id, worker
        self._deferred: list[Callable[[ChatContext], None]] = []

    @property
    def platform(self) -> Platform:
        """The platform from which the turn's update came."""
        return self.services.platforms[self.incoming.platform]

    def defer(self, work: Callable[[ChatContext], None]) -> None:
        """Have `work` open the next step that commits. It may run twice, as a commit's answer can get lost."""
        self._deferred.append(work)

    async def step(self, work: Callable[[ChatContext], T]) -> T:
        """Run `work` in a transaction of its own."""

        def within(tx: Tx) -> tuple[T, str | None, str | None]:
            if not (held := inbox.held(tx, self.id, self.worker)):
                raise TurnLost
            context = ChatContext(self.services, tx, *held)
            self.incoming = context.incoming
            old_language = context.chat.language
            for earlier in self._deferred:
                earlier(context)
            result = work(context)
            _keep(context)
            self.has_card = context.has_card
            return result, old_language, context.chat.language if context.chat in tx else None

        result, old_language, language = await self.services.database.run(within)
        self._deferred.clear()
        if language != old_language:
            await self.platform.show_menu(self.incoming.address, language)
        return result

    async def conclude(self, handler: Handler) -> None:
        """Run the handler and its job, if it returns one; that ends the turn."""

        def handle(context: ChatContext) -> Job | None:
            return handler(context) or close(context, InboxState.DONE)

        try:
            if job := await self.step(handle):
                await job(self)
        except refusals.REFUSALS as refusal:
            why = refusal
            await self.conclude(lambda context: reply(context, refusals.explain(context.say, why)))
        except NeedsZone:
            await self.step(_park)

    @asynccontextmanager
    async def typing(self) -> AsyncIterator[None]:
        async def keep_showing() -> None:
            thread = message_ids.own_part(self.incoming.platform, self.incoming.thread)
            while True:
                await self.platform.show_typing(self.incoming.address, thread)
                await asyncio.sleep(TYPING_SECONDS)

        showing = asyncio.create_task(keep_showing())
        try:
            yield
        finally:
            showing.cancel()


def close(context: ChatContext, state: InboxState) -> None:
    """End the turn: add the default reminders, count the request, and let the chat's next turn begin."""
    if context.entry not in context.tx:  # erased with its chat
        return
    if context.has_card:
        add_default_reminders(context)
    if context.managed or context.progress.has_managed:
        for watch in watches.managed_by(context.tx, context.chat):
            with context.acting_for(watch.id) as theirs:
                add_default_reminders(theirs)
    card.send_to_managed(context)
    card.update(context)
    context.entry.state = state
    if not (context.incoming.button or context.incoming.event):
        context.used.update(requests=1, model_requests=int(context.progress.tokens is not None))
    announce(context.tx, "inbox")


def add_default_reminders(context: ChatContext) -> None:
    for item in appointments.add_default_reminders(context.agenda):
        context.extras.notes.append(
            context.say("🔕 {title} is so soon that I set no reminder.", title=short(item.title, 60))
        )


def _keep(context: ChatContext) -> None:
    card.update(context)
    context.entry.progress = context.progress.model_dump(mode="json", exclude_defaults=True)
    context.store_usage()


def _park(context: ChatContext) -> None:
    questions.ask_for_zone(context, context.say("Before I save that: which time zone are you in?"))
    context.entry.state = InboxState.PARKED
    announce(context.tx, "inbox")
