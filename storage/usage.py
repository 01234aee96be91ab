"""Counts of requests, model calls and tokens."""

from datetime import date

from sqlalchemy import bindparam, func, select

from storage.database import Tx
from storage.tables import Chat, Usage

COUNTS = "requests", "model_requests", "calls", "input_tokens", "cached_tokens", "output_tokens"
HOSTED = "web_search_calls", "file_search_calls", "code_interpreter_calls", "mcp_calls"

_OF_PERSON = select(Usage).filter_by(day=bindparam("day"), person_id=bindparam("person"))
_IN_CHAT = _OF_PERSON.filter_by(chat_id=bindparam("chat"))
_CALLS = _OF_PERSON.with_only_columns(func.sum(Usage.calls))


def of(tx: Tx, chat: Chat, person_id: int, day: date) -> Usage:
    """The row to count in. The chat's lock guards it."""
    if not (row := tx.scalar(_IN_CHAT, {"day": day, "person": person_id, "chat": chat.id})):
        tx.add(row := Usage(day=day, person_id=person_id, chat_id=chat.id))
    return row


def calls_by(tx: Tx, person_id: int, day: date) -> int:
    return int(tx.scalar(_CALLS, {"day": day, "person": person_id}) or 0)


def totals(tx: Tx, since: date) -> dict[str, int]:
    names = *COUNTS, *HOSTED
    sums = tx.execute(select(*(func.sum(getattr(Usage, name)) for name in names)).where(Usage.day >= since)).one()
    return {name: int(value or 0) for name, value in zip(names, sums, strict=True)}
