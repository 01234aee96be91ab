"""People who came in by a link, and the links. Only a link's digest is kept."""

import secrets
from datetime import datetime
from hashlib import sha256

from sqlalchemy import delete, select, update

from storage.database import Tx
from storage.tables import Invitation, Person


def find(tx: Tx, person_id: int) -> Person | None:
    return tx.get(Person, person_id)


def everyone(tx: Tx) -> list[Person]:
    return list(tx.scalars(select(Person).order_by(Person.name)))


def owner(tx: Tx) -> Person | None:
    return tx.scalar(select(Person).filter_by(is_owner=True))


def invite(tx: Tx, makes_owner: bool, expires_at: datetime) -> str:
    if makes_owner:  # older owner links may linger in logs
        tx.execute(delete(Invitation).filter_by(makes_owner=True))
    token = secrets.token_urlsafe(24)
    tx.add(Invitation(digest=_digest(token), makes_owner=makes_owner, expires_at=expires_at))
    return token


def redeem(tx: Tx, token: str, person_id: int, name: str, now: datetime) -> bool:
    used = delete(Invitation).where(Invitation.digest == _digest(token), Invitation.expires_at > now)
    makes_owner = tx.scalar(used.returning(Invitation.makes_owner))
    if makes_owner is None:
        return False
    if makes_owner:
        tx.execute(update(Person).values(is_owner=False))
    known = find(tx, person_id)
    tx.merge(Person(id=person_id, name=name, is_owner=makes_owner or bool(known and known.is_owner)))
    return True


def _digest(token: str) -> str:
    return sha256(token.encode()).hexdigest()
