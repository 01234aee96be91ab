"""What a handler has at hand: a tool's context, and the message that began the turn."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from dataclasses import replace
from datetime import datetime
from typing import Self

from bot.chat import access, codes
from bot.chat.platform import Incoming, Platform
from bot.chat.progress import Progress
from bot.chat.services import Services
from bot.chat.situation import Situation
from bot.chat.terms import Terms
from bot.tools.context import ToolContext
from bot.views.cards import Extras
from scheduler.agenda.limits import Refused
from scheduler.agenda.next_due import DAY
from scheduler.agenda.permissions import Permission, Role
from scheduler.agenda.writes import Agenda, Author
from storage import chats, members, outbox, usage
from storage.database import Tx
from storage.tables import Chat, InboxEntry, Link


class ChatContext(ToolContext):
    """One transaction of one turn."""

    sends_card = True

    def __init__(self, services: Services, tx: Tx, chat: Chat, entry: InboxEntry, role: Role | None = None) -> None:
        """A program states its role. A person's follows from who has let them in."""
        self.services = replace(services, models=None, transcriber=None) if access.is_guest(chat) else services
        self.entry = entry
        self.terms = Terms()
        self._reworded: str | None = None
        self.incoming = incoming = Incoming.model_validate(entry.incoming)
        outbox.answer_on(tx, chat, incoming.platform)
        self.progress = Progress.model_validate(entry.progress)
        self.pressed = incoming.message_id if incoming.button else None  # the message that the answer replaces
        role = role or access.role_of(tx, services.settings, chat, incoming.person_id)
        author = Author(
            entry.id, incoming.at, entry.message_id, incoming.thread, incoming.person_id, incoming.person_name, role
        )
        super().__init__(tx, chat, services.clock.now(), author)
        self.agenda.may_have_written = self.progress.has_card
        self.situation = Situation(tx, chat, self._day_before)
        self.used: Counter[str] = Counter()  # requests, model calls and tokens, by their columns
        if self.progress.corrects:
            self.count_from_first_version()

    @property
    def platform(self) -> Platform:
        """The platform from which the turn's update came."""
        return self.services.platforms[self.incoming.platform]

    def ways_to_send(self, code: str) -> str:
        """Return how the person who is invited can send the bot this code, whichever platform they are on."""
        return codes.ways_to_send(self.say, self.services.platforms.values(), code)

    def store_usage(self) -> None:
        if self.used:
            usage.add(self.tx, self.chat, self.incoming.person_id, self.now.date(), self.used)

    def count_from_first_version(self) -> None:
        """An edit that corrects a request means its times as of when it was first written."""
        self.asked_at = self.incoming.first_written_at or self.incoming.at

    @contextmanager
    def acting_for(self, watch_id: int) -> Iterator[Self]:
        with super().acting_for(watch_id) as theirs:
            theirs.pressed = None  # a message's id means nothing in another chat
            theirs.incoming = self.incoming.model_copy(update={"reply_to": None})
            theirs.situation = Situation(self.tx, theirs.chat, self._day_before)
            yield theirs

    def in_group(self, group_id: int) -> Self:
        """Return this context, but writing to a group that the person is in. The caller confirms what it writes."""
        self.agenda.require(Permission.REACH_GROUPS)
        is_member = any(group.id == group_id for group in members.groups_of(self.tx, self.chat))
        if not (is_member and (group := chats.lock(self.tx, group_id))):
            raise Refused("expired")
        theirs = copy(self)
        author = replace(self.agenda.author, message_id=None, thread=None, role=Role.MEMBER)
        theirs.chat, theirs.agenda, theirs.extras = group, Agenda(self.tx, group, self.now, author), Extras()
        return theirs

    @property
    def _day_before(self) -> datetime:
        return min(self.now, self.incoming.at) - DAY

    def reword(self, words: str) -> None:
        """Go on as if the person had written these."""
        self._reworded = words

    @property
    def command(self) -> tuple[str, str] | None:
        """Its name and its argument, if the message is one."""
        found = re.fullmatch(r"/(\w+)\s*(.*)", self.text.strip(), re.DOTALL)
        return (found[1].lower(), found[2]) if found else None

    @property
    def text(self) -> str:
        """What the person wrote, or was heard to say."""
        is_own_voice = self.progress.heard and not self.incoming.foreign_at
        return self._reworded or (str(self.progress.heard) if is_own_voice else self.incoming.text)

    @property
    def replied_to(self) -> Link | None:
        return outbox.link_of(self.tx, self.chat, self.incoming.reply_to) if self.incoming.reply_to else None

    @property
    def has_card(self) -> bool:
        return any(each.agenda.written for each in (self, *self.managed)) or self.progress.has_card

    def is_one_of(self, words: str) -> bool:
        """Whether the whole message is one of these, which have "|" between them."""
        return self.text.strip(" .!¡¿").lower() in words.split("|")
