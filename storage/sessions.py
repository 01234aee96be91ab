"""Sessions of the web app. A secret is returned once, by the function that makes it."""

import secrets
from datetime import datetime, timedelta

from sqlalchemy import delete, select, update

from storage.database import Tx
from storage.digests import digest
from storage.tables import AppSession, Chat

LINK_LIFE = timedelta(minutes=10)
# Both count from the last use. Telegram signs the person in again at each launch.
BROWSER_LIFE, TELEGRAM_LIFE = timedelta(days=90), timedelta(days=1)
MOST_PER_PERSON = 20


def add(tx: Tx, chat: Chat, person_id: int, person_name: str, now: datetime) -> AppSession:
    """Add a session that nobody can use yet. Beyond the limit, the one that was not used for longest ends."""
    own = select(AppSession.id).filter_by(person_id=person_id)
    latest = own.order_by(AppSession.used_at.desc()).limit(MOST_PER_PERSON - 1)
    tx.execute(delete(AppSession).filter_by(person_id=person_id).where(AppSession.id.not_in(latest)))
    session = AppSession(
        person_id=person_id, chat_id=chat.id, person_name=person_name, used_at=now, expires_at=now + LINK_LIFE
    )
    tx.add(session)
    tx.flush()
    return session


def unopened(tx: Tx, chat: Chat, session_id: int) -> AppSession | None:
    return tx.scalar(select(AppSession).filter_by(chat_id=chat.id, id=session_id, digest=None))


def new_link(session: AppSession, now: datetime) -> str:
    """Return the code of a link that opens the session. It takes the place of any earlier one."""
    code = secrets.token_urlsafe(24)
    session.link_digest, session.expires_at = digest(code), now + LINK_LIFE
    return code


def with_link(tx: Tx, code: str, now: datetime, lock: bool = False) -> AppSession | None:
    query = select(AppSession).filter_by(link_digest=digest(code)).where(AppSession.expires_at > now)
    return tx.scalar(query.with_for_update() if lock else query)


def begin(session: AppSession, device: str, now: datetime) -> str:
    """Use up the session's link, and return the secret for its cookie."""
    secret = secrets.token_urlsafe(32)
    session.link_digest, session.digest, session.device = None, digest(secret), device
    session.used_at, session.expires_at = now, now + _life(session)
    return secret


def with_secret(tx: Tx, secret: str, now: datetime) -> AppSession | None:
    return tx.scalar(select(AppSession).filter_by(digest=digest(secret)).where(AppSession.expires_at > now))


def note_use(tx: Tx, session_id: int, now: datetime) -> None:
    if session := tx.get(AppSession, session_id):
        tx.execute(update(AppSession).filter_by(id=session_id).values(used_at=now, expires_at=now + _life(session)))


def of_person(tx: Tx, person_id: int, now: datetime) -> list[AppSession]:
    """Return the sessions that are open in a browser, the most recently used first."""
    query = select(AppSession).filter_by(person_id=person_id, link_digest=None).where(AppSession.digest.is_not(None))
    return list(tx.scalars(query.where(AppSession.expires_at > now).order_by(AppSession.used_at.desc())))


def end(tx: Tx, person_id: int, session_id: int) -> None:
    tx.execute(delete(AppSession).filter_by(person_id=person_id, id=session_id))


def end_all(tx: Tx, person_id: int) -> None:
    tx.execute(delete(AppSession).filter_by(person_id=person_id))


def _life(session: AppSession) -> timedelta:
    return TELEGRAM_LIFE if session.in_telegram else BROWSER_LIFE
