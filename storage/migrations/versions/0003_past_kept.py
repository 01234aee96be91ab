"""A firing keeps the title that it had, and a pause has a beginning. The journal knows both for what is stored."""

import json
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any, cast
from zoneinfo import ZoneInfo

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

TITLES = """
UPDATE occurrences SET title = (
    SELECT items.title || COALESCE(': ' || reminders.message, '')
    FROM reminders JOIN items ON items.id = reminders.item_id WHERE reminders.id = occurrences.reminder_id
)"""


def upgrade() -> None:
    op.add_column("occurrences", sa.Column("title", sa.Text(), nullable=False, server_default=""))
    op.execute(TITLES)
    connection, tables = op.get_bind(), sa.MetaData()
    tables.reflect(connection)
    items, journal = tables.tables["items"], tables.tables["journal"]
    changed = sa.select(journal.c.item_id).where(journal.c.before.is_not(None))
    for item in connection.execute(
        items.select().where(items.c.id.in_(changed) | items.c.schedule.contains("paused_until"))
    ).all():
        entries = journal.select().where(journal.c.item_id == item.id, journal.c.before.is_not(None))
        history = connection.execute(entries.order_by(journal.c.id.desc())).all()
        _restore_titles(connection, tables, item, [entry for entry in history if not entry.undone])
        _date_pauses(connection, tables, item, history)


def _restore_titles(connection: sa.Connection, tables: sa.MetaData, item: Any, newest_first: Sequence[Any]) -> None:
    reminders, firings = tables.tables["reminders"], tables.tables["occurrences"]
    ids = connection.scalars(sa.select(reminders.c.id).where(reminders.c.item_id == item.id).order_by("id")).all()
    for entry in newest_first:
        for id, reminder in zip(ids, entry.before["reminders"], strict=False):
            title = ": ".join(filter(None, [entry.before["title"], reminder["message"]]))
            earlier = firings.update().where(firings.c.reminder_id == id, firings.c.due_at <= entry.at)
            connection.execute(earlier.values(title=title))


def _date_pauses(connection: sa.Connection, tables: sa.MetaData, item: Any, newest_first: Sequence[Any]) -> None:
    chats, items, journal, reminders, firings = (
        tables.tables[name] for name in ("chats", "items", "journal", "reminders", "occurrences")
    )

    def began(until: str, zone: ZoneInfo) -> datetime | None:
        """When the pause was set; if the journal has let that go, just after the last firing before its end."""
        after = item.schedule
        for entry in newest_first:
            if until in after and until not in entry.before["schedule"]:
                return cast(datetime, entry.at)
            after = entry.before["schedule"]
        own = firings.c.reminder_id.in_(sa.select(reminders.c.id).where(reminders.c.item_id == item.id))
        last = sa.select(sa.func.max(firings.c.starts_at)).where(own, firings.c.starts_at < _in_utc(until, zone))
        start: datetime | None = connection.scalar(last)
        return start and start.replace(microsecond=1)

    def converted(text: str) -> str:
        schedule = json.loads(text)
        if not (until := schedule.pop("paused_until", None)):
            return text
        chat_zone = connection.scalar(sa.select(chats.c.zone).where(chats.c.id == item.chat_id))
        zone = ZoneInfo(schedule.get("zone") or chat_zone or "UTC")
        since = began(until, zone)
        local = since.replace(tzinfo=UTC).astimezone(zone).replace(tzinfo=None).isoformat() if since else None
        return json.dumps(
            schedule | {"pauses": [{"since": local or schedule["start"], "until": until}]}, separators=(",", ":")
        )

    connection.execute(items.update().where(items.c.id == item.id).values(schedule=converted(item.schedule)))
    for entry in newest_first:
        before = entry.before | {"schedule": converted(entry.before["schedule"])}
        connection.execute(journal.update().where(journal.c.id == entry.id).values(before=before))


def _in_utc(local: str, zone: ZoneInfo) -> datetime:
    return datetime.fromisoformat(local).replace(tzinfo=zone).astimezone(UTC).replace(tzinfo=None)
