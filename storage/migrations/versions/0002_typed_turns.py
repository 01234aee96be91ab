"""Lanes in the inbox, answers and settings in the journal, and one shape for each kind of draft and for a turn."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

INTEGER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
OPEN = {"state": "open", "again_at": None, "insisted": 0, "done_at": None, "done_by": None}


def upgrade() -> None:
    op.add_column("inbox", sa.Column("lane", sa.Text(), nullable=False, server_default="in_order"))
    op.add_column("drafts", sa.Column("parent_id", INTEGER))
    with op.batch_alter_table("journal", table_kwargs={"sqlite_autoincrement": True}) as journal:
        journal.alter_column("item_id", nullable=True)
        journal.add_column(sa.Column("firing_id", INTEGER))
        journal.add_column(sa.Column("setting", sa.Text()))
        journal.create_foreign_key("fk_journal_firing_id", "occurrences", ["firing_id"], ["id"], ondelete="CASCADE")
        journal.create_index("ix_journal_firing_id", ["firing_id"])
    connection, tables = op.get_bind(), sa.MetaData()
    tables.reflect(connection)
    _reshape_drafts(connection, tables.tables["drafts"])
    _reshape_turns(connection, *(tables.tables[name] for name in ("inbox", "journal", "occurrences")))


def _reshape_drafts(connection: sa.Connection, drafts: sa.Table) -> None:
    """Two kinds carried data in their names, and a firing was called an occurrence."""
    for id, data in connection.execute(sa.select(drafts.c.id, drafts.c.data).where(drafts.c.kind == "snooze")).all():
        connection.execute(drafts.update().where(drafts.c.id == id).values(data=data | {"firing": data["occurrence"]}))
    for id, name in connection.execute(sa.select(drafts.c.id, drafts.c.kind).where(drafts.c.kind.contains(" "))).all():
        kind, *rest = name.split()
        values = {"parent_id": int(rest[0])} if kind == "events" else {"data": {"topic": rest[0], "day": rest[1]}}
        connection.execute(drafts.update().where(drafts.c.id == id).values(kind=kind, **values))


def _reshape_turns(connection: sa.Connection, inbox: sa.Table, journal: sa.Table, firings: sa.Table) -> None:
    """An answer to a reminder was noted on its turn. /undo takes back the latest write, so only later ones move."""
    last_writes = sa.select(journal.c.chat_id, sa.func.max(journal.c.turn_id)).group_by(journal.c.chat_id)
    written = dict(connection.execute(last_writes).all())
    for turn in connection.execute(sa.select(inbox).order_by(inbox.c.id)).all():
        old = turn.progress
        is_there = sa.select(firings.c.id).where(firings.c.id == old.get("answered"))
        if "answered" in old and turn.id > written.get(turn.chat_id, 0) and connection.scalar(is_there):
            entry = {"chat_id": turn.chat_id, "turn_id": turn.id, "at": turn.received_at, "firing_id": old["answered"]}
            connection.execute(journal.insert().values(**entry, before=OPEN, version=0, undone=False))
        if turn.state in ("waiting", "parked"):
            counts = {name: old[name] for name in ("batches", "seen", "new", "changed") if name in old}
            new = {"has_card": "has_card" in old, "card_items": old.get("has_card", []), "imported": counts}
            new["heard"] = old.get("text", old.get("heard"))
            connection.execute(inbox.update().where(inbox.c.id == turn.id).values(progress=old | new))
