"""Messages on their way out, and what the sent ones are about."""

from collections import defaultdict
from collections.abc import Collection
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import bindparam, delete, func, select, text

from storage import message_ids
from storage.database import Tx, announce
from storage.enums import OutboxKind, OutboxState
from storage.tables import Channel, Chat, Firing, Link, Outgoing

# Someone is waiting for a reply, so replies pass a burst of reminders. Tidying up comes last.
RANKS = {
    OutboxKind.REMINDER: 1,
    OutboxKind.ALERT: 1,
    OutboxKind.NEWS: 1,
    OutboxKind.RECORD_NEWS: 1,
    OutboxKind.UNBUTTON: 2,
}
GIVES_WAY = 3  # the only rank that is also passed within its chat
REFUSAL = 4  # to a stranger
# These go on to an agenda's next channel if the first has not taken them in time.
PASSED_ON, PATIENCE = (OutboxKind.REMINDER, OutboxKind.ALERT), timedelta(minutes=2)

_READY_CHATS = (
    select(Outgoing.chat_id)
    .where(Outgoing.state == OutboxState.WAITING, Outgoing.platform == bindparam("platform"))
    .where(Outgoing.chat_id.not_in(bindparam("busy", expanding=True)))
    .order_by(Outgoing.rank, Outgoing.id)
    .limit(bindparam("most"))
)
# The state is filtered so that SQLite cannot prefer its index to the chats'.
_WAITING = select(Outgoing).where(
    Outgoing.chat_id.in_(bindparam("chats")), Outgoing.state.in_([OutboxState.WAITING, OutboxState.PAUSED])
)
_IN_LINE = Outgoing.state == OutboxState.WAITING, Outgoing.platform == bindparam("platform")
_COUNT_REFUSALS = select(func.count()).where(*_IN_LINE, Outgoing.rank == REFUSAL)
_SENT_REFUSALS = (
    select(Outgoing.queued_at)
    .filter_by(state=OutboxState.SENT, platform=bindparam("platform"), rank=REFUSAL)
    .order_by(Outgoing.id.desc())
    .limit(bindparam("most"))
)
_FIRST_IN_LINE = (
    select(Outgoing.id).where(*_IN_LINE, Outgoing.rank < REFUSAL).order_by(Outgoing.rank, Outgoing.id).limit(1)
)
_WITH_IDS = select(Outgoing).where(Outgoing.id.in_(bindparam("ids")))
_CARD = select(Outgoing).filter_by(chat_id=bindparam("chat"), turn_id=bindparam("turn"))
_UPSERT_LINK = text(
    "INSERT INTO links (chat_id, message_id, item_id, occurrence_id) "
    "VALUES (:chat_id, :message_id, :item_id, :occurrence_id) ON CONFLICT (chat_id, message_id) "
    "DO UPDATE SET item_id = excluded.item_id, occurrence_id = excluded.occurrence_id"
)


def queue(
    tx: Tx, chat: Chat, kind: OutboxKind, now: datetime, via: Channel | None = None, /, **fields: Any
) -> Outgoing:
    """Queue a message on the agenda's fitting channel. A profile has none, so its messages are dropped at once."""
    channel = via or _channel_for(tx, chat, kind, fields.get("message_id"))
    if channel and channel.is_receive_only and kind == OutboxKind.MESSAGE and not via:
        channel, fields["message_id"] = chat.channel, None  # A notification cannot show what came of its action.
    platform, state = (channel.platform, _unsent(channel)) if channel else ("", OutboxState.DROPPED)
    rank = tx.info.get("rank") or RANKS.get(kind, 0)
    row = Outgoing(chat_id=chat.id, platform=platform, kind=kind, rank=rank, state=state, queued_at=now, **fields)
    if kind in PASSED_ON and channel in chat.outlets[:-1]:
        row.pass_on_at = now + PATIENCE
        announce(tx, "schedule")
    tx.add(row)
    announce(tx, "outbox")
    return row


def _channel_for(tx: Tx, chat: Chat, kind: OutboxKind, edited: str | None) -> Channel | None:
    """An edit goes where its message is, an answer where the question came from, and the rest to the first channel."""
    platform = message_ids.platform_of(edited) if edited else tx.info.get(("asked on", chat.id), "")
    if chat.has_channel_on(platform):
        return chat.channel_on(platform)
    return _first_channel(chat, kind) if chat.channels else None


def _first_channel(chat: Chat, kind: OutboxKind) -> Channel:
    outlets = chat.outlets if kind in PASSED_ON else []
    return next((channel for channel in outlets if not channel.paused), chat.channel)


def answer_on(tx: Tx, chat: Chat, platform: str) -> None:
    """Send what this transaction queues for the agenda through its channel on this platform."""
    tx.info["asked on", chat.id] = platform


def reroute(tx: Tx, chat: Chat, rows: Collection[Outgoing], channel: Channel | None = None) -> None:
    """Move unsent messages to the given channel or the agenda's first. An edit cannot move, and is dropped."""
    for row in rows:
        if row.message_id or not chat.channels:
            row.state = OutboxState.DROPPED
        else:
            target = channel or _first_channel(chat, row.kind)
            row.platform, row.state = target.platform, _unsent(target)
    announce(tx, "outbox")


def unsent_on(tx: Tx, channel: Channel) -> list[Outgoing]:
    query = select(Outgoing).filter_by(chat_id=channel.chat_id, platform=channel.platform)
    unsent = Outgoing.state.in_([OutboxState.WAITING, OutboxState.PAUSED, OutboxState.POSTPONED])
    return list(tx.scalars(query.where(unsent).order_by(Outgoing.id)))


def give_way(tx: Tx) -> None:
    """Let replies and reminders pass what this transaction queues, of which a program can cause a great deal."""
    tx.info["rank"] = GIVES_WAY


def go_last(row: Outgoing) -> None:
    """Let every message of the people who use the bot pass this refusal."""
    row.rank = REFUSAL


def count_refusals(tx: Tx, platform: str, since: datetime, most: int) -> int:
    """Count the refusals that wait, and up to `most` sent ones that were queued since then."""
    waiting = tx.scalar(_COUNT_REFUSALS, {"platform": platform}) or 0
    return waiting + sum(at >= since for at in tx.scalars(_SENT_REFUSALS, {"platform": platform, "most": most}))


def unbutton(tx: Tx, chat: Chat, firing: Firing, now: datetime) -> None:
    """Take the buttons off the firing's message, if one has them."""
    if firing.message_id:
        about = {"item_id": firing.reminder.item_id, "firing_id": firing.id}
        queue(tx, chat, OutboxKind.UNBUTTON, now, message_id=firing.message_id, **about)
        firing.message_id = None


def revise(tx: Tx, chat: Chat, row: Outgoing) -> None:
    """Have the row rendered again, even if it is in flight just now."""
    row.revision += 1
    if row.state == OutboxState.SENT:  # nobody waits for an edit as for a first card
        row.rank = RANKS[OutboxKind.REMINDER]
    row.state = _unsent(chat.channel_on(row.platform)) if chat.has_channel_on(row.platform) else OutboxState.DROPPED
    announce(tx, "outbox")


def card_of(tx: Tx, chat: Chat, turn_id: int) -> Outgoing | None:
    return tx.scalar(_CARD, {"chat": chat.id, "turn": turn_id})


def reminders_about(tx: Tx, firing: Firing) -> list[Outgoing]:
    query = select(Outgoing).filter_by(chat_id=firing.chat_id, firing_id=firing.id, kind=OutboxKind.REMINDER)
    return list(tx.scalars(query.order_by(Outgoing.id)))


def chats_passing_on(tx: Tx, now: datetime, most: int) -> list[int]:
    return list(tx.scalars(select(Outgoing.chat_id).where(Outgoing.pass_on_at <= now).limit(most)))


def to_pass_on(tx: Tx, chat_ids: Collection[int], now: datetime) -> list[Outgoing]:
    query = select(Outgoing).where(Outgoing.chat_id.in_(chat_ids), Outgoing.pass_on_at <= now)
    return list(tx.scalars(query.order_by(Outgoing.id)))


def by_id(tx: Tx, row_id: int) -> Outgoing | None:
    return tx.get(Outgoing, row_id)


def alerts_about(tx: Tx, chat_id: int, firing_id: int) -> list[Outgoing]:
    query = select(Outgoing).filter_by(chat_id=chat_id, firing_id=firing_id, kind=OutboxKind.ALERT)
    return list(tx.scalars(query.order_by(Outgoing.id)))


def alerts_in(tx: Tx, chat_id: int, message_id: str | None) -> list[Outgoing]:
    """Return the alerts that went out together as this message."""
    query = select(Outgoing).filter_by(chat_id=chat_id, kind=OutboxKind.ALERT, message_id=message_id)
    return list(tx.scalars(query.order_by(Outgoing.id))) if message_id else []


def alerts_since(tx: Tx, chat_id: int, since: datetime) -> list[Outgoing]:
    query = select(Outgoing).filter_by(chat_id=chat_id, kind=OutboxKind.ALERT, state=OutboxState.SENT)
    return list(tx.scalars(query.where(Outgoing.queued_at >= since).order_by(Outgoing.id)))


def last(tx: Tx, chat: Chat) -> Outgoing | None:
    return tx.scalar(select(Outgoing).filter_by(chat_id=chat.id).order_by(Outgoing.id.desc()).limit(1))


def ready_chats(tx: Tx, platform: str, busy: Collection[int], most: int) -> list[int]:
    """The chat of each of the next `most` rows."""
    return list(tx.scalars(_READY_CHATS, {"platform": platform, "busy": list(busy), "most": most}))


def first_in_line(tx: Tx, platform: str) -> int | None:
    """Return the id of the row that is to leave next, unless that is only a refusal."""
    return tx.scalar(_FIRST_IN_LINE, {"platform": platform})


def is_waiting(tx: Tx, row_id: int) -> bool:
    return tx.scalar(select(Outgoing.state).filter_by(id=row_id)) == OutboxState.WAITING


def next_of(tx: Tx, platform: str, chat: Chat) -> Outgoing | None:
    """Return the chat's row that is to leave next."""
    return next(iter(waiting_in(tx, platform, [chat.id])[chat.id]), None)


def waiting_in(tx: Tx, platform: str, chat_ids: Collection[int]) -> dict[int, list[Outgoing]]:
    rows = defaultdict(list)
    for row in sorted(tx.scalars(_WAITING, {"chats": list(chat_ids)}), key=lambda row: (row.rank == GIVES_WAY, row.id)):
        if row.platform == platform:
            rows[row.chat_id].append(row)
    return rows


def postponing_chats(tx: Tx, platform: str, since: datetime | None) -> list[int]:
    query = select(Outgoing.chat_id).filter_by(state=OutboxState.POSTPONED, platform=platform).distinct()
    return list(tx.scalars(query.where(Outgoing.queued_at >= since) if since else query))


def postponed_in(tx: Tx, platform: str, chat_ids: Collection[int]) -> list[Outgoing]:
    query = select(Outgoing).filter_by(state=OutboxState.POSTPONED, platform=platform)
    return list(tx.scalars(query.where(Outgoing.chat_id.in_(chat_ids))))


def unsettled(tx: Tx, ids: Collection[int]) -> dict[int, Outgoing]:
    """Leaves out what is marked already, as after a commit whose answer was not heard."""
    rows = tx.scalars(_WITH_IDS, {"ids": list(ids)})
    return {row.id: row for row in rows if row.state in (OutboxState.WAITING, OutboxState.PAUSED)}


def count(tx: Tx, platforms: Collection[str], *states: OutboxState) -> int:
    return tx.scalar(select(func.count()).where(Outgoing.state.in_(states), Outgoing.platform.in_(platforms))) or 0


def has_waiting_since(tx: Tx, platforms: Collection[str], since: datetime) -> bool:
    """Return whether a message that was queued since then is still to be sent."""
    waiting = select(Outgoing.id).filter_by(state=OutboxState.WAITING).where(Outgoing.platform.in_(platforms))
    return tx.scalar(waiting.where(Outgoing.queued_at >= since).limit(1)) is not None


def failed(tx: Tx, most: int) -> list[Outgoing]:
    return list(
        tx.scalars(select(Outgoing).filter_by(state=OutboxState.FAILED).order_by(Outgoing.id.desc()).limit(most))
    )


def link(tx: Tx, row: Outgoing, message_id: str) -> None:
    """An edit may have made the message about something else, or about nothing."""
    message = {"chat_id": row.chat_id, "message_id": message_id}
    if row.item_id:
        about = {"item_id": row.item_id, "occurrence_id": row.firing_id}
        tx.connection().execute(_UPSERT_LINK, message | about)
    elif row.message_id:
        tx.execute(delete(Link).filter_by(**message))


def link_of(tx: Tx, chat: Chat, message_id: str) -> Link | None:
    return tx.get(Link, (chat.id, message_id))


def _unsent(channel: Channel) -> OutboxState:
    return OutboxState.PAUSED if channel.paused else OutboxState.WAITING
