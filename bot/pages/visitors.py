"""Who is signed in, and which agendas they may open in which role. It is worked out anew for each request."""

from dataclasses import dataclass
from datetime import datetime

from bot.chat import access
from bot.config.settings import Settings
from bot.views.translator import Translator
from scheduler.agenda.permissions import Permission, Role, allows
from scheduler.household.queries import title_of
from storage import chats, members, sessions, suspensions, watches
from storage.database import Tx
from storage.tables import AppSession, Chat, Watch

COLOURS = 8  # as many as the style sheet has


@dataclass(frozen=True)
class OpenAgenda:
    """An agenda that the visitor may open: their own, a group's, or that of someone whom they manage."""

    chat: Chat
    name: str
    role: Role
    colour: int
    watch: Watch | None = None

    @property
    def id(self) -> int:
        return self.chat.id

    def allows(self, permission: Permission) -> bool:
        return allows(self.role, permission)


@dataclass(frozen=True)
class Visitor:
    session: AppSession
    agendas: list[OpenAgenda]  # their own comes first

    @property
    def home(self) -> OpenAgenda:
        return self.agendas[0]

    def agenda(self, chat_id: int) -> OpenAgenda | None:
        return next((agenda for agenda in self.agendas if agenda.id == chat_id), None)


def may_sign_in(tx: Tx, settings: Settings, chat: Chat, now: datetime) -> bool:
    """Return whether the bot would answer this person in their own chat."""
    return access.is_admitted(tx, settings, chat) or access.may_watch(tx, chat, now)


def with_secret(tx: Tx, settings: Settings, secret: str, now: datetime) -> Visitor | None:
    """Return the visitor whose cookie holds this secret, if they may still use the bot."""
    session = sessions.with_secret(tx, secret, now)
    own = chats.peek(tx, session.chat_id) if session else None
    if not (session and own and may_sign_in(tx, settings, own, now)):
        return None
    role = access.role_of(tx, settings, own, session.person_id)
    agendas = [OpenAgenda(own, Translator.of(own, now).label("My agenda"), role, colour=0)]
    for watch in watches.managed_by(tx, own):
        if not suspensions.has_watch(tx, watch) and (theirs := chats.peek(tx, watch.chat_id)):
            agendas.append(OpenAgenda(theirs, watch.name, Role.MANAGER, len(agendas) % COLOURS, watch))
    for group in members.groups_of(tx, own) if allows(role, Permission.REACH_GROUPS) else ():
        if access.is_admitted(tx, settings, group):
            in_group = access.role_of(tx, settings, group, session.person_id)
            agendas.append(OpenAgenda(group, title_of(group), in_group, len(agendas) % COLOURS))
    return Visitor(session, agendas)
