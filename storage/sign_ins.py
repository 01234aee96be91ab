"""OAuth's clients, and their requests for a grant."""

from datetime import datetime

from sqlalchemy import Select, delete, select

from storage.database import Tx
from storage.digests import digest
from storage.tables import Client, SignIn


def client(tx: Tx, client_id: str) -> Client | None:
    return tx.get(Client, client_id)


def add_client(tx: Tx, new: Client, most_unused: int) -> None:
    """Anyone can register, so the oldest clients that nobody has let in make room."""
    unused = select(Client.id).where(Client.expires_at.is_not(None)).order_by(Client.expires_at.desc())
    tx.execute(delete(Client).where(Client.id.in_(unused.offset(most_unused - 1))))
    tx.add(new)


def at_page(tx: Tx, page: str, now: datetime) -> SignIn | None:
    return tx.scalar(_open(now).filter_by(page_digest=digest(page)))


def with_link(tx: Tx, link: str, now: datetime) -> SignIn | None:
    return tx.scalar(_open(now).filter_by(link=link))


def with_code(tx: Tx, code: str, now: datetime) -> SignIn | None:
    return tx.scalar(_open(now).filter_by(code_digest=digest(code)))


def chat_of_code(tx: Tx, code: str) -> int | None:
    """The chat to lock before the sign-in."""
    return tx.scalar(select(SignIn.chat_id).filter_by(code_digest=digest(code)))


def finish(tx: Tx, sign_in: SignIn) -> None:
    """Use the sign-in up, and keep its client for good."""
    tx.get_one(Client, sign_in.client_id).expires_at = None
    tx.delete(sign_in)


def _open(now: datetime) -> Select[SignIn]:
    return select(SignIn).where(SignIn.expires_at > now).with_for_update()
