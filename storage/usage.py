"""Counts of requests, model calls and tokens."""

from collections import Counter
from datetime import date

from sqlalchemy import Date, bindparam, func, select, text

from storage.database import Tx
from storage.tables import Chat, Usage

COUNTS = "requests", "model_requests", "calls", "input_tokens", "cached_tokens", "output_tokens"
HOSTED = "web_search_calls", "file_search_calls", "code_interpreter_calls", "mcp_calls"

_NAMES = *COUNTS, *HOSTED
_CALLS = select(func.sum(Usage.calls)).where(Usage.day == bindparam("day"), Usage.person_id == bindparam("person"))
_ADD = text(
    f"INSERT INTO usage (day, person_id, chat_id, {', '.join(_NAMES)}) "
    f"VALUES (:day, :person, :chat, :{', :'.join(_NAMES)}) ON CONFLICT (day, person_id, chat_id) "
    f"DO UPDATE SET {', '.join(f'{name} = usage.{name} + excluded.{name}' for name in _NAMES)}"
).bindparams(bindparam("day", type_=Date))


def add(tx: Tx, chat: Chat, person_id: int, day: date, counts: Counter[str]) -> None:
    given = {name: counts[name] for name in _NAMES}
    tx.connection().execute(_ADD, given | {"day": day, "person": person_id, "chat": chat.id})


def calls_by(tx: Tx, person_id: int, day: date) -> int:
    return int(tx.scalar(_CALLS, {"day": day, "person": person_id}) or 0)


def totals(tx: Tx, since: date) -> dict[str, int]:
    sums = tx.execute(select(*(func.sum(getattr(Usage, name)) for name in _NAMES)).where(Usage.day >= since)).one()
    return {name: int(value or 0) for name, value in zip(_NAMES, sums, strict=True)}
