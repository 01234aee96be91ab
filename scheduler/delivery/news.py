"""Which of a watcher's waiting alerts are still news. An alert never comes after the answer, and none comes twice."""

from datetime import datetime

from pydantic import BaseModel

from scheduler.agenda.kinds import subject
from scheduler.family.alerts import AlertNews, news_for
from scheduler.time.clock import Clock
from storage import inbox, outbox, suspensions, watches
from storage.database import Tx
from storage.enums import OutboxKind, OutboxState
from storage.tables import Firing, Outgoing
from storage.tables.chats import ANY_PLATFORM

MOST = 15  # in one message
PATIENCE_SECONDS = 15


class SentNews(BaseModel):
    """What an alert's row keeps from the moment that it is handed to the platform."""

    news: AlertNews
    rung_at: datetime | None = None  # Each time that a profile's reminder rings is news.


class Backlog:
    """The updates that piled up at each platform while the bot was down. An answer may be among them."""

    def __init__(self, clock: Clock) -> None:
        self._now = clock.monotonic
        self._until: dict[str, float] = {}

    def expect(self, platform: str) -> None:
        """Hold back the alerts about the platform's chats for a while. Trouble with receiving cannot prolong that."""
        self._until[platform] = self._now() + PATIENCE_SECONDS

    def clear(self, platform: str) -> None:
        self._until.pop(platform, None)

    def is_unread(self, platform: str) -> bool:
        """Return whether an answer to a firing of this platform may still wait there."""
        return any(self._now() < until for name, until in self._until.items() if platform in (name, ANY_PLATFORM))


def without_premature(tx: Tx, rows: list[Outgoing], firings: dict[int, Firing], backlog: Backlog) -> list[Outgoing]:
    """Leave out the alerts about chats whose latest messages have not been read yet."""
    about = {row: firings[row.firing_id] for row in rows if row.kind == OutboxKind.ALERT and row.firing_id in firings}
    watched = {firing.chat_id: firing.platform for firing in about.values()}
    unread = {
        chat_id
        for chat_id, platform in watched.items()
        if backlog.is_unread(platform) or inbox.has_waiting(tx, chat_id)
    }
    return [row for row in rows if row not in about or about[row].chat_id not in unread]


def next_bundle(tx: Tx, rows: list[Outgoing], firings: dict[int, Firing]) -> list[Outgoing]:
    """The first alerts that are about one chat. Those that are no news are dropped."""
    bundle: dict[Firing, Outgoing] = {}
    for row in (row for row in rows if row.kind == OutboxKind.ALERT):
        firing, first = firings.get(row.firing_id or 0), next(iter(bundle), None)
        if firing and first and not _goes_with(firing, bundle):
            continue
        if firing and firing not in bundle and (news := _news(tx, row, firing)):
            row.content = news.model_dump(mode="json")
            bundle[firing] = row
        else:
            row.state = OutboxState.DROPPED
    return list(bundle.values())


def _goes_with(firing: Firing, bundle: dict[Firing, Outgoing]) -> bool:
    """A profile's reminders are grouped as they would be in a chat of its own."""
    first, row = next(iter(bundle.items()))
    if firing.chat_id != first.chat_id:
        return False
    return subject(firing) == subject(first) if row.content["news"] == AlertNews.DUE else len(bundle) < MOST


def _news(tx: Tx, row: Outgoing, firing: Firing) -> SentNews | None:
    if not (watch := watches.between(tx, firing.chat_id, row.chat_id)):
        return None
    # A profile's reminders count as its first manager's own, and those come even while access is suspended.
    if suspensions.has_watch(tx, watch) and not (watch.is_of_profile and watch is watches.over(tx, [watch.chat_id])[0]):
        return None
    tx.refresh(firing)  # its chat is not locked
    if not (kind := news_for(firing, watch)):
        return None
    news = SentNews(news=kind, rung_at=firing.due_at if kind == AlertNews.DUE else None)
    tried = [earlier for earlier in outbox.alerts_about(tx, row.chat_id, firing.id) if earlier.content]
    if not tried:
        return None if kind == AlertNews.DONE else news
    # Of a try that is not marked as sent, nobody knows whether it arrived.
    is_known = tried[-1].state == OutboxState.SENT and SentNews.model_validate(tried[-1].content) == news
    return None if is_known and not row.is_urgent else news
