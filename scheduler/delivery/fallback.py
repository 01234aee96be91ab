"""Passes a reminder or an alert on to an agenda's next channel, and lets an answer settle it on all of them.

The moment is kept on the message's row, so it survives a restart. The next channel gets a row of its own, and the
first one goes on trying.
"""

from datetime import datetime, timedelta

from scheduler.agenda import answers
from scheduler.agenda.kinds import kind_of
from scheduler.agenda.writes import Agenda
from scheduler.family.alerts import AlertNews
from storage import chats, firings, outbox
from storage.database import Tx, announce
from storage.enums import FiringState, OutboxKind, OutboxState
from storage.tables import Chat, Firing, Outgoing

BATCH = 200


def pass_on_due(tx: Tx, now: datetime) -> None:
    if not (chat_ids := outbox.chats_passing_on(tx, now, BATCH)):
        return
    locked = chats.lock_all(tx, chat_ids)
    rows = outbox.to_pass_on(tx, locked, now)
    fired = firings.with_ids(tx, [row.firing_id for row in rows if row.firing_id])
    for row in rows:
        row.pass_on_at, chat = None, locked[row.chat_id]
        if row.state == OutboxState.DROPPED or not (firing := fired.get(row.firing_id or 0)):
            continue
        if row.state == OutboxState.SENT and firings.has_later(tx, firing):  # Asking for both invites taking both.
            continue
        platforms = [channel.platform for channel in chat.outlets]
        later = chat.outlets[platforms.index(row.platform) + 1 :] if row.platform in platforms else []
        if channel := next((channel for channel in later if not channel.paused), None):
            # Its sender drops the copy if there is an answer by then.
            about = {"item_id": row.item_id, "firing_id": row.firing_id}
            outbox.queue(tx, chat, row.kind, now, channel, is_urgent=row.state == OutboxState.SENT, **about)


def needs_answer(firing: Firing) -> bool:
    """Return whether this is an open dose, or an open reminder that insists."""
    is_pressing = kind_of(firing).is_always_watched or firing.reminder.insist_minutes
    return firing.state == FiringState.OPEN and bool(is_pressing)


def await_answer(tx: Tx, chat: Chat, row: Outgoing, firing: Firing | None, now: datetime) -> None:
    """After its arrival, give a dose or a reminder that insists the person's minutes. Nothing else goes on."""
    if not row.pass_on_at:
        return
    asks = row.kind == OutboxKind.REMINDER or row.content.get("news") == AlertNews.DUE
    waits = asks and firing and not firing.insisted and needs_answer(firing)
    row.pass_on_at = now + timedelta(minutes=chat.fallback_minutes) if waits else None
    announce(tx, "schedule")


def give_up(tx: Tx, row: Outgoing, now: datetime) -> None:
    """Have a row that its own channel will never take passed on at once."""
    if row.pass_on_at:
        row.pass_on_at = now
        announce(tx, "schedule")


def settle_copies(agenda: Agenda, firing: Firing) -> None:
    """After an answer, pass nothing on any more, and take the buttons off the latest message on each other channel."""
    if firing.state == FiringState.OPEN or len(agenda.chat.channels) < 2:
        return
    rows = outbox.reminders_about(agenda.tx, firing)
    for row in rows:
        row.pass_on_at = None
    latest = {
        row.platform: row.message_id for row in rows if row.message_id and agenda.chat.has_channel_on(row.platform)
    }
    for message_id in set(latest.values()) - {firing.message_id}:
        about = {"item_id": firing.reminder.item_id, "firing_id": firing.id}
        outbox.queue(agenda.tx, agenda.chat, OutboxKind.UNBUTTON, agenda.now, message_id=message_id, **about)


answers.LISTENERS.append(settle_copies)
