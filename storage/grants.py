"""Programs' access to chats. A token is returned once, by the function that makes it."""

import secrets
from datetime import datetime

from sqlalchemy import delete, or_, select, update

from storage.database import Tx
from storage.digests import digest
from storage.tables import Chat, Grant


def add(tx: Tx, grant: Grant) -> Grant:
    tx.add(grant)
    tx.flush()
    return grant


def of_chat(tx: Tx, chat: Chat) -> list[Grant]:
    return list(tx.scalars(select(Grant).filter_by(chat_id=chat.id).order_by(Grant.id)))


def by_id(tx: Tx, chat: Chat, grant_id: int) -> Grant | None:
    return tx.scalar(select(Grant).filter_by(chat_id=chat.id, id=grant_id).execution_options(populate_existing=True))


def with_token(tx: Tx, token: str, now: datetime) -> Grant | None:
    is_valid = or_(Grant.expires_at.is_(None), Grant.expires_at > now)
    return tx.scalar(select(Grant).filter_by(digest=digest(token)).where(is_valid))


def with_refresh_token(tx: Tx, token: str, lock: bool = False) -> Grant | None:
    query = select(Grant).filter_by(refresh_digest=digest(token))
    return tx.scalar(query.with_for_update() if lock else query)


def new_token(grant: Grant) -> str:
    """It takes the place of the grant's earlier one."""
    grant.digest = digest(token := _secret())
    return token


def new_refresh_token(grant: Grant) -> str:
    grant.refresh_digest = digest(token := _secret())
    return token


def note_use(tx: Tx, grant: Grant, now: datetime) -> None:
    tx.execute(update(Grant).filter_by(id=grant.id).values(used_at=now))


def revoke(tx: Tx, grant: Grant) -> None:
    tx.execute(delete(Grant).filter_by(id=grant.id))


def revoke_all(tx: Tx, chat: Chat) -> None:
    tx.execute(delete(Grant).filter_by(chat_id=chat.id))


def _secret() -> str:
    return f"tb_{secrets.token_hex(24)}"
