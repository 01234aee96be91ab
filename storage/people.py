"""People, their accounts, and the links that let them in. Only a link's digest is kept."""

import secrets
from datetime import date, datetime

from sqlalchemy import Select, bindparam, delete, select, update
from sqlalchemy.exc import IntegrityError

from storage import suspensions
from storage.database import Tx
from storage.digests import digest
from storage.tables import Account, AccountId, Chat, Invitation, Item, JournalEntry, Member, Person

_WITH_ACCOUNT = (
    select(Person).join(Account).where(Account.platform == bindparam("platform"), Account.id == bindparam("id"))
)


def find(tx: Tx, person_id: int) -> Person | None:
    return tx.get(Person, person_id)


def with_account(tx: Tx, account: AccountId) -> Person | None:
    return tx.scalar(_WITH_ACCOUNT, account._asdict())


def find_or_add(tx: Tx, account: AccountId, today: date) -> Person:
    """Return the person who has this account, and note that they were seen. That alone lets nobody in."""
    person = with_account(tx, account) or _add(tx, account, today)
    person.seen_on = today
    return person


def _add(tx: Tx, account: AccountId, today: date) -> Person:
    """Add a person, or return the one that another process added this very moment."""
    person = Person(seen_on=today, accounts=[Account(platform=account.platform, id=account.id)])
    try:
        with tx.begin_nested():
            tx.add(person)
    except IntegrityError:
        return tx.scalars(_WITH_ACCOUNT, account._asdict()).one()
    return person


def invited(tx: Tx) -> list[Person]:
    return list(tx.scalars(select(Person).filter_by(is_invited=True).order_by(Person.name)))


def owner(tx: Tx) -> Person | None:
    return tx.scalar(select(Person).filter_by(is_owner=True))


def let_in(tx: Tx, person: Person) -> None:
    person.is_invited = True
    suspensions.lift_person(tx, person.id)


def revoke(tx: Tx, person_id: int) -> None:
    """End a person's invitation, and forget their name. The row stays, since their chats and items refer to it."""
    tx.execute(update(Person).filter_by(id=person_id).values(name="", is_invited=False, is_owner=False))
    suspensions.lift_person(tx, person_id)


def merge(tx: Tx, other: Person, person: Person) -> None:
    """Give the person the other's accounts, standing, groups and writings. The other's row is pruned in time."""
    person.name = person.name or other.name
    person.is_owner, person.is_invited = person.is_owner or other.is_owner, person.is_invited or other.is_invited
    person.is_guest = person.is_guest and other.is_guest
    other.name, other.is_owner, other.is_invited = "", False, False
    for item in tx.scalars(select(Item).where(Item.chat_id.in_(_groups_of(other)), Item.assignment.is_not(None))):
        if item.assignment:
            ids = [person.id if id == other.id else id for id in item.assignment["person_ids"]]
            item.assignment = item.assignment | {"person_ids": ids}
    tx.flush()
    tx.execute(delete(Member).filter_by(person_id=other.id).where(Member.chat_id.in_(_groups_of(person))))
    for column in Account.person_id, Member.person_id, Chat.admitted_by, Item.person_id, JournalEntry.person_id:
        tx.execute(update(column.class_).where(column == other.id).values({column: person.id}))
    tx.expire(person, ["accounts"])


def _groups_of(person: Person) -> Select[int]:
    return select(Member.chat_id).filter_by(person_id=person.id).correlate(None)


def detach(tx: Tx, person: Person, platform: str) -> None:
    """Take the person's account on this platform from them. It is a stranger's when it next writes."""
    if account := person.account_on(platform):
        tx.delete(account)
        person.accounts.remove(account)


def name_of(tx: Tx, person: Person) -> str | None:
    """Return a person's name. That of someone whom the settings allow is known only from what they have booked."""
    if person.name:
        return person.name
    booked = select(Item.person_name).join(Chat).where(Chat.person_id == person.id, Item.person_id == person.id)
    return tx.scalar(booked.limit(1))


def invite(tx: Tx, makes_owner: bool, expires_at: datetime) -> str:
    if makes_owner:  # older owner links may linger in logs
        tx.execute(delete(Invitation).filter_by(makes_owner=True))
    token = secrets.token_urlsafe(24)
    tx.add(Invitation(digest=digest(token), makes_owner=makes_owner, expires_at=expires_at))
    return token


def redeem(tx: Tx, token: str, account: AccountId, name: str, now: datetime) -> Person | None:
    """Use up an invitation, and return the person whom it is now for. Return None if it is not valid."""
    used = delete(Invitation).where(Invitation.digest == digest(token), Invitation.expires_at > now)
    makes_owner = tx.scalar(used.returning(Invitation.makes_owner))
    if makes_owner is None:
        return None
    if makes_owner:
        tx.execute(update(Person).filter_by(is_owner=True).values(is_owner=False))
    person = find_or_add(tx, account, now.date())
    person.name, person.is_owner = name, makes_owner or person.is_owner
    return person
