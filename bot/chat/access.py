"""Who may use the bot. Closed, unless the operator or the owner has let someone in."""

from datetime import datetime, timedelta

from bot.chat.platform import Incoming
from bot.config.settings import Settings
from storage import chats, people
from storage.database import Tx
from storage.tables import Chat

OPERATOR = 0  # whoever sits at the terminal
OWNER_LINK_LIFE, INVITATION_LIFE = timedelta(days=1), timedelta(days=7)


def is_allowed(tx: Tx, settings: Settings, person_id: int) -> bool:
    listed = settings.allowed_users
    return person_id == OPERATOR or "*" in listed or person_id in listed or people.find(tx, person_id) is not None


def admitter(tx: Tx, settings: Settings, chat: Chat | None, incoming: Incoming) -> int | None:
    """On whose word this person may speak here. A group's members may, in that group alone."""
    if chat and chat.is_group and chat.admitted_by is not None and is_allowed(tx, settings, chat.admitted_by):
        return chat.admitted_by
    return incoming.person_id if is_allowed(tx, settings, incoming.person_id) else None


def owner_id(tx: Tx, settings: Settings) -> int | None:
    if claimed := people.owner(tx):
        return claimed.id
    return next((entry for entry in settings.allowed_users if isinstance(entry, int)), None)


def is_owner(tx: Tx, settings: Settings, person_id: int) -> bool:
    return person_id in (OPERATOR, owner_id(tx, settings))


def owners_chat(tx: Tx, settings: Settings, platform: str) -> Chat | None:
    owner = owner_id(tx, settings)
    return chats.find(tx, platform, owner) if owner else None


def new_owner_token(tx: Tx, now: datetime) -> str:
    return people.invite(tx, True, now + OWNER_LINK_LIFE)
