"""Gives each message a key that outlives a crash, for the platforms that drop a message whose key they have seen.

The key is stored on the message's rows before it is sent, together with each row's revision at that time. The next
try sends the same rows under the same key, and so makes no second message.
"""

from uuid import uuid4

from storage.enums import OutboxKind
from storage.tables import Outgoing

# Drawing one of these makes a new secret and ends the one before, so each try has to arrive.
DRAWN_ANEW = OutboxKind.TOKEN, OutboxKind.APP_LINK


def of_one_attempt(waiting: list[Outgoing]) -> list[Outgoing]:
    """Return the rows that were tried together with the first one, or the untried ones if it is untried."""
    return [row for row in waiting if _key(row) == _key(waiting[0])]


def begin(rows: list[Outgoing], candidates: list[Outgoing]) -> tuple[str, dict[int, int]]:
    """Return the key for a message of these rows, and the revision of each that counts as sent if it arrives."""
    key = (rows[0].kind not in DRAWN_ANEW and _key(rows[0])) or uuid4().hex
    for row in candidates:
        if row not in rows:  # Under the same key, the platform would drop it.
            row.attempt = None
        elif _key(row) != key:
            row.attempt = f"{key}:{row.revision}"
    revisions = {row.id: int((row.attempt or "").partition(":")[2]) for row in rows}
    # An alert that has other news by now is another message.
    return "-".join([key, *sorted({row.content["news"] for row in rows if row.kind == OutboxKind.ALERT})]), revisions


def _key(row: Outgoing) -> str:
    return (row.attempt or "").partition(":")[0]
