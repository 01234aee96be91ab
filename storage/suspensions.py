"""Access that a backup has brought back, and that waits for the owner because it may have been ended since."""

from sqlalchemy import ColumnElement, delete, exists, select, update

from storage.database import Tx
from storage.tables import AppSession, Chat, Grant, Invitation, Member, Person, SignIn, Watch, WatchLink
from storage.tables.installation import Suspension

Access = Person | Grant | Watch | Chat  # a chat stands for its feed


def suspend_all(tx: Tx) -> None:
    """Suspend all but the owner. Open links and sessions are deleted, since they may have been used or ended."""
    # A group's member may have left since the backup, and counts again once they write there.
    for links in Invitation, WatchLink, SignIn, AppSession, Member:
        tx.execute(delete(links))
    suspended = {access for _, access in waiting(tx)}
    for person in tx.scalars(select(Person).filter_by(is_invited=True, is_owner=False)).all():
        if person not in suspended:
            tx.add(Suspension(person_id=person.id))
    for grant in tx.scalars(select(Grant).where(Grant.digest.is_not(None))).all():
        if grant not in suspended:
            tx.add(Suspension(grant_id=grant.id))
    for watch in tx.scalars(select(Watch)).all():
        if watch not in suspended:
            tx.add(Suspension(watch_id=watch.id, manages=watch.manages))
            watch.manages = False
    for chat in tx.scalars(select(Chat).where(Chat.feed_token.is_not(None))).all():
        if chat not in suspended:
            tx.add(Suspension(feed_token=chat.feed_token))


def waiting(tx: Tx) -> list[tuple[Suspension, Access]]:
    """Return each suspension with what it suspends. What was ended meanwhile is left out."""
    query = (
        select(Suspension, Person, Grant, Watch, Chat)
        .select_from(Suspension)
        .outerjoin(Person, Person.id == Suspension.person_id)
        .outerjoin(Grant, Grant.id == Suspension.grant_id)
        .outerjoin(Watch, Watch.id == Suspension.watch_id)
        .outerjoin(Chat, Chat.feed_token == Suspension.feed_token)
    )
    rows = tx.execute(query.order_by(Suspension.id))
    found = ((suspension, person or grant or watch or chat) for suspension, person, grant, watch, chat in rows)
    return [(suspension, access) for suspension, access in found if access]


def lift_all(tx: Tx) -> None:
    managing = select(Suspension.watch_id).where(Suspension.manages)
    tx.execute(update(Watch).where(Watch.id.in_(managing)).values(manages=True))
    tx.execute(delete(Suspension))


def lift_person(tx: Tx, person_id: int) -> None:
    tx.execute(delete(Suspension).filter_by(person_id=person_id))


def has_person(tx: Tx, person_id: int) -> bool:
    return _has(tx, Suspension.person_id == person_id)


def has_grant(tx: Tx, grant: Grant) -> bool:
    return _has(tx, Suspension.grant_id == grant.id)


def has_watch(tx: Tx, watch: Watch) -> bool:
    return _has(tx, Suspension.watch_id == watch.id)


def has_feed(tx: Tx, token: str) -> bool:
    return _has(tx, Suspension.feed_token == token)


def _has(tx: Tx, condition: ColumnElement[bool]) -> bool:
    return bool(tx.scalar(select(exists().where(condition))))
