"""Which of a chat's waiting rows make up its next message."""

from datetime import datetime, timedelta

from scheduler.arming import still_stands
from storage.database import Tx
from storage.tables import Occurrence, Outgoing

LATE = timedelta(minutes=1)
DIGEST_FROM, DIGEST_MOST, DIGEST_CHARACTERS = 6, 20, 2000


def is_late(occurrence: Occurrence, now: datetime) -> bool:
    return now - occurrence.due_at > LATE


def subject(occurrence: Occurrence) -> tuple[int, datetime]:
    """Firings with the same subject announce the same start of the same item."""
    return occurrence.reminder.item_id, occurrence.starts_at


def next_bundle(tx: Tx, rows: list[Outgoing], firings: dict[int, Occurrence], now: datetime) -> list[Outgoing]:
    """Drops what was cancelled, moved or done meanwhile, and merges what piled up."""
    rows = [row for row in rows if row.kind != "reminder" or _recheck(tx, row, firings)]
    if not rows or rows[0].kind != "reminder":
        return rows[:1]
    pending = [
        (row, firings[row.occurrence_id])
        for row in rows
        if row.kind == "reminder" and row.occurrence_id and row.thread == rows[0].thread
    ]
    # After a failure a row goes alone, so that it takes no other down with it.
    if rows[0].failures:
        return rows[:1]
    late = [(row, firing) for row, firing in pending if is_late(firing, now)]
    if late[:1] == pending[:1] and len({subject(firing) for _, firing in late}) >= DIGEST_FROM:
        return _as_many_as_fit(late)
    return _as_many_as_fit([(row, firing) for row, firing in pending if subject(firing) == subject(pending[0][1])])


def _recheck(tx: Tx, row: Outgoing, firings: dict[int, Occurrence]) -> bool:
    firing = firings.get(row.occurrence_id or 0)
    if firing and firing.state == "open":
        if still_stands(firing):
            return True
        if not firing.sent_at:  # so that it can fire after all, should its item move back
            tx.delete(firing)
    row.state = "dropped"
    return False


def _as_many_as_fit(pending: list[tuple[Outgoing, Occurrence]]) -> list[Outgoing]:
    rows: list[Outgoing] = []
    characters = 0
    for row, firing in pending[:DIGEST_MOST]:
        characters += len(firing.reminder.item.title) + len(firing.reminder.message or "")
        if rows and characters > DIGEST_CHARACTERS:
            break
        rows.append(row)
    return rows
