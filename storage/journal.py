"""The agenda's writes, by turn. Cards, Undo and edited messages rest on them."""

from sqlalchemy import Select, bindparam, func, or_, select
from sqlalchemy.orm import aliased

from storage.database import Tx
from storage.tables import Chat, JournalEntry

_OF_TURN = (
    select(JournalEntry).filter_by(chat_id=bindparam("chat"), turn_id=bindparam("turn")).order_by(JournalEntry.id)
)
_FIRST_OF_TURN = _OF_TURN.limit(bindparam("most"))


def _standing(chat: Chat) -> Select[JournalEntry]:
    return select(JournalEntry).filter_by(chat_id=chat.id, undone=False)


def of_turn(tx: Tx, chat: Chat, turn_id: int, most: int | None = None) -> list[JournalEntry]:
    query = _OF_TURN if most is None else _FIRST_OF_TURN
    return list(tx.scalars(query, {"chat": chat.id, "turn": turn_id, "most": most}))


def to_undo(tx: Tx, chat: Chat, turn_id: int, most: int) -> list[JournalEntry]:
    return list(tx.scalars(_standing(chat).filter_by(turn_id=turn_id).order_by(JournalEntry.id.desc()).limit(most)))


def last(tx: Tx, chat: Chat) -> JournalEntry | None:
    return tx.scalar(_standing(chat).order_by(JournalEntry.id.desc()).limit(1))


def turn_of_message(tx: Tx, chat: Chat, message_id: int, other_than: int) -> int | None:
    """The latest other turn in which that message wrote an item."""
    query = _standing(chat).where(JournalEntry.source_message == message_id, JournalEntry.turn_id != other_than)
    query = query.where(JournalEntry.item_id.is_not(None))
    return tx.scalar(query.with_only_columns(func.max(JournalEntry.turn_id)))


def overwritten(tx: Tx, chat: Chat, turn_id: int) -> JournalEntry | None:
    """An entry of the turn whose item, firing or setting another turn has changed since."""
    ours, later = JournalEntry, aliased(JournalEntry)
    newer = select(later.id).where(later.id > ours.id, later.turn_id != turn_id, ~later.undone)
    is_overwritten = or_(
        newer.where(later.item_id == ours.item_id).exists(),
        newer.where(later.firing_id == ours.firing_id).exists(),
        ours.setting.is_not(None) & newer.where(later.chat_id == chat.id, later.setting == ours.setting).exists(),
    )
    return tx.scalar(_standing(chat).filter_by(turn_id=turn_id).where(is_overwritten).limit(1))


def title_of(entry: JournalEntry) -> str:
    """The title of the item or the firing that was changed; empty for a setting."""
    item = entry.firing.reminder.item if entry.firing else entry.item
    return item.title if item else ""
