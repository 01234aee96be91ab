"""Who is in which group, as far as the bot has seen."""

from sqlalchemy import bindparam, delete, select

from storage.database import Tx
from storage.tables import Channel, Chat, Member

_JOINED = select(Member.chat_id).filter_by(person_id=bindparam("person"))
_GROUPS = select(Chat).where(Chat.id.in_(_JOINED), Chat.channels.any(~Channel.paused)).order_by(Chat.id)


def note(tx: Tx, group: Chat, person_id: int, name: str, handle: str | None) -> None:
    tx.merge(Member(chat_id=group.id, person_id=person_id, name=name, handle=handle))


def remove(tx: Tx, group: Chat, person_id: int) -> None:
    tx.execute(delete(Member).filter_by(chat_id=group.id, person_id=person_id))


def groups_of(tx: Tx, own: Chat) -> list[Chat]:
    """Return the groups that this chat's person is in. One that the bot has lost tells it of nobody's leaving."""
    if own.person_id is None:
        return []
    return list(tx.scalars(_GROUPS, {"person": own.person_id}))


def remove_all(tx: Tx, group: Chat) -> None:
    tx.execute(delete(Member).filter_by(chat_id=group.id))
