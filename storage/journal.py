"""The agenda's writes, by turn. Cards, Undo and edited messages rest on them."""

from collections.abc import Collection
from datetime import datetime

from sqlalchemy import Select, bindparam, func, or_, select
from sqlalchemy.orm import aliased, joinedload

from storage.database import Tx
from storage.enums import ItemKind
from storage.tables import Chat, Firing, Item, JournalEntry, Reminder

SYNC_TURN = 0  # what came from a calendar, which is not the chat's to take back

_OF_TURN = (
    select(JournalEntry).filter_by(chat_id=bindparam("chat"), turn_id=bindparam("turn")).order_by(JournalEntry.id)
)
_FIRST_OF_TURN = _OF_TURN.limit(bindparam("most"))
_ALL_OF_TURN = _OF_TURN.options(joinedload(JournalEntry.item).joinedload(Item.reminders))  # it may have hundreds


def _standing(chat: Chat) -> Select[JournalEntry]:
    return select(JournalEntry).filter_by(chat_id=chat.id, undone=False).where(JournalEntry.turn_id != SYNC_TURN)


def of_turn(tx: Tx, chat: Chat, turn_id: int, most: int | None = None) -> list[JournalEntry]:
    query = _ALL_OF_TURN if most is None else _FIRST_OF_TURN
    return list(tx.scalars(query, {"chat": chat.id, "turn": turn_id, "most": most}).unique())


def to_undo(tx: Tx, chat: Chat, turn_id: int, most: int, below: int | None = None) -> list[JournalEntry]:
    """The turn's last writes that still stand, or those before the entry `below`, with all that Undo needs."""
    query = _standing(chat).filter_by(turn_id=turn_id).order_by(JournalEntry.id.desc()).limit(most)
    if below:
        query = query.where(JournalEntry.id < below)
    return list(tx.scalars(query.options(joinedload(JournalEntry.item).selectinload(Item.reminders))))


def standing_of_kinds(tx: Tx, chat: Chat, turn_id: int, kinds: Collection[ItemKind]) -> list[JournalEntry]:
    """Return the turn's standing writes to items of these kinds and to their firings, in order."""
    of_kind = Item.kind.in_(kinds)
    is_about = JournalEntry.item.has(of_kind) | JournalEntry.firing.has(Firing.reminder.has(Reminder.item.has(of_kind)))
    return list(tx.scalars(_standing(chat).filter_by(turn_id=turn_id).where(is_about).order_by(JournalEntry.id)))


def count_items(tx: Tx, chat: Chat, turn_id: int) -> int:
    query = select(func.count(JournalEntry.item_id.distinct())).filter_by(chat_id=chat.id, turn_id=turn_id)
    return tx.scalar(query) or 0


def count_to_undo(tx: Tx, chat: Chat, turn_id: int) -> int:
    return tx.scalar(_standing(chat).filter_by(turn_id=turn_id).with_only_columns(func.count(JournalEntry.id))) or 0


def last(tx: Tx, chat: Chat) -> JournalEntry | None:
    return tx.scalar(_standing(chat).order_by(JournalEntry.id.desc()).limit(1))


def firings_written_since(tx: Tx, chat: Chat, since: datetime) -> list[Firing]:
    """Return the firings that were answered, snoozed or given a note since then."""
    entries = tx.scalars(_standing(chat).where(JournalEntry.at >= since, JournalEntry.firing_id.is_not(None)))
    return [entry.firing for entry in entries if entry.firing]


def latest_writing(tx: Tx, chat_ids: Collection[int], turn_ids: Collection[int]) -> int | None:
    """Return the latest of these turns that has a write in one of these chats which was not taken back."""
    written = JournalEntry.chat_id.in_(chat_ids), JournalEntry.turn_id.in_(turn_ids), ~JournalEntry.undone
    return tx.scalar(select(func.max(JournalEntry.turn_id)).where(*written))


def turn_of_message(tx: Tx, chat: Chat, message_id: str, other_than: int) -> int | None:
    """Return the latest other turn in which that message wrote an item, a dose or a record."""
    query = _standing(chat).where(JournalEntry.source_message == message_id, JournalEntry.turn_id != other_than)
    is_dose = JournalEntry.firing.has(Firing.reminder.has(Reminder.item.has(kind=ItemKind.MEDICINE)))
    is_record = JournalEntry.measurement_id.is_not(None) | JournalEntry.limit_id.is_not(None)
    query = query.where(JournalEntry.item_id.is_not(None) | is_dose | is_record)
    return tx.scalar(query.with_only_columns(func.max(JournalEntry.turn_id)))


def overwritten(tx: Tx, chat: Chat, turn_id: int, among: Collection[int] | None = None) -> JournalEntry | None:
    """An entry of the turn, or one of those ids, whose subject another turn has changed since."""
    ours, later = JournalEntry, aliased(JournalEntry)
    newer = select(later.id).where(later.id > ours.id, later.turn_id != turn_id, ~later.undone)
    in_chat = newer.where(later.chat_id == chat.id)
    is_overwritten = or_(
        newer.where(later.item_id == ours.item_id).exists(),
        newer.where(later.firing_id == ours.firing_id).exists(),
        ours.measurement_id.is_not(None) & in_chat.where(later.measurement_id == ours.measurement_id).exists(),
        ours.limit_id.is_not(None) & in_chat.where(later.limit_id == ours.limit_id).exists(),
        ours.setting.is_not(None) & in_chat.where(later.setting == ours.setting).exists(),
    )
    query = _standing(chat).filter_by(turn_id=turn_id).where(is_overwritten).limit(1)
    return tx.scalar(query if among is None else query.where(ours.id.in_(among)))


def title_of(entry: JournalEntry) -> str:
    """The title of the item or the firing that was changed, or a record's quantity; empty for a setting."""
    if entry.record:
        return entry.record.quantity
    item = entry.firing.reminder.item if entry.firing else entry.item
    return item.title if item else ""
