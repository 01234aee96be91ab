"""The secrets with which others reach an agenda: programs' tokens, and the address of its calendar feed."""

import secrets
from itertools import count

from scheduler.agenda.limits import Refused
from scheduler.agenda.permissions import Permission
from scheduler.agenda.writes import Agenda
from storage import grants
from storage.tables import Grant

MOST_GRANTS, LONGEST_NAME = 20, 40


def require_room(agenda: Agenda) -> None:
    """Refuse unless the author may let one more program in."""
    agenda.require(Permission.SHARE)
    if len(grants.of_chat(agenda.tx, agenda.chat)) >= MOST_GRANTS:
        raise Refused("too_many_tokens", most=MOST_GRANTS)


def add_grant(agenda: Agenda, name: str, read_only: bool) -> Grant:
    """Let a program in. The grant has no token yet, so that one is made only when it is shown."""
    require_room(agenda)
    if agenda.chat.is_group or agenda.author.person_id is None:
        raise Refused("forbidden")
    taken = {grant.name for grant in grants.of_chat(agenda.tx, agenda.chat)}
    name = " ".join(name.split())[:LONGEST_NAME] or next(free for n in count(1) if (free := f"Token {n}") not in taken)
    person_id, chat_id = agenda.author.person_id, agenda.chat.id
    grant = Grant(chat_id=chat_id, person_id=person_id, name=name, read_only=read_only, created_at=agenda.now)
    return grants.add(agenda.tx, grant)


def revoke_grant(agenda: Agenda, grant_id: int) -> Grant:
    agenda.require(Permission.USE_AGENDA)
    if not (grant := grants.by_id(agenda.tx, agenda.chat, grant_id)):
        raise Refused("expired")
    grants.revoke(agenda.tx, grant)
    return grant


def set_feed(agenda: Agenda, is_on: bool) -> None:
    """Give the feed a new address, or none. The earlier one stops working."""
    agenda.require(Permission.SHARE)
    agenda.chat.feed_token = secrets.token_urlsafe(24) if is_on else None
