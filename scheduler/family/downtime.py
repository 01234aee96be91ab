"""Tells a person and their watchers when the bot was down, if one of the person's doses fell due meanwhile."""

from collections.abc import Collection
from datetime import datetime, timedelta

from scheduler.family import notices
from scheduler.family.alerts import ON_TIME
from scheduler.family.notices import Downtime
from storage import lifesigns, suspensions, watches
from storage.database import Tx

LIFESIGN_SECONDS = 60
SHORTEST = timedelta(seconds=LIFESIGN_SECONDS) + 2 * ON_TIME  # A shorter gap is only a restart.


def note_running(tx: Tx, platforms: Collection[str], now: datetime) -> None:
    """Give a sign of life, and report the gap since the last one. What fell due in it must have been fired."""
    since = lifesigns.give(tx, platforms, now)
    if not since or now - since < SHORTEST:
        return
    held_up = {
        dose.chat_id
        for dose in lifesigns.doses_due(tx, platforms, since, now - ON_TIME)
        if not any(at and at <= dose.due_at + ON_TIME for at in (dose.sent_at, dose.done_at))
    }
    names: dict[int, list[str]] = {chat_id: [] for chat_id in held_up}
    for watch in watches.over(tx, held_up):
        if not suspensions.has_watch(tx, watch):
            names.setdefault(watch.watcher_id, []).append(watch.name)
    for chat_id, watched in names.items():
        notices.tell(tx, chat_id, Downtime(since=since, until=now, is_own=chat_id in held_up, names=watched), now)
