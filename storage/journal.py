"""The agenda's writes, by turn. Cards, Undo and edited messages rest on them."""

from sqlalchemy import Select, bindparam, func, select

from storage.database import Tx
from storage.tables import Chat, Item, Write

_OF_TURN = select(Write).filter_by(chat_id=bindparam("chat"), turn_id=bindparam("turn")).order_by(Write.id)
_FIRST_OF_TURN = _OF_TURN.limit(bindparam("most"))


def _standing(chat: Chat) -> Select[Write]:
    return select(Write).filter_by(chat_id=chat.id, undone=False)


def of_turn(tx: Tx, chat: Chat, turn_id: int, most: int | None = None) -> list[Write]:
    query = _OF_TURN if most is None else _FIRST_OF_TURN
    return list(tx.scalars(query, {"chat": chat.id, "turn": turn_id, "most": most}))


def to_undo(tx: Tx, chat: Chat, turn_id: int, most: int) -> list[Write]:
    return list(tx.scalars(_standing(chat).filter_by(turn_id=turn_id).order_by(Write.id.desc()).limit(most)))


def last(tx: Tx, chat: Chat) -> Write | None:
    return tx.scalar(_standing(chat).order_by(Write.id.desc()).limit(1))


def turn_of_message(tx: Tx, chat: Chat, message_id: int, other_than: int) -> int | None:
    query = _standing(chat).where(Write.source_message == message_id, Write.turn_id != other_than)
    return tx.scalar(query.with_only_columns(func.max(Write.turn_id)))


def changed_since(tx: Tx, chat: Chat, turn_id: int) -> Item | None:
    """An item that another turn has changed after this one wrote it."""
    ours = (
        _standing(chat)
        .filter_by(turn_id=turn_id)
        .with_only_columns(Write.item_id, func.max(Write.version).label("version"))
    )
    left = ours.group_by(Write.item_id).subquery()
    return tx.scalar(select(Item).join(left, left.c.item_id == Item.id).where(Item.version != left.c.version).limit(1))
