"""Watchers: who watches whom, the links that lead there, and when a firing is reported."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"

INTEGER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.add_column("items", sa.Column("watched", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("occurrences", sa.Column("waiting_since", sa.DateTime()))
    op.add_column("occurrences", sa.Column("alert_at", sa.DateTime()))
    op.create_index("ix_occurrences_platform_alert_at", "occurrences", ["platform", "alert_at"])
    op.create_table(
        "watches",
        sa.Column("id", INTEGER, primary_key=True),
        sa.Column("chat_id", INTEGER, sa.ForeignKey("chats.id", ondelete="CASCADE"), nullable=False),
        sa.Column("watcher_id", INTEGER, sa.ForeignKey("chats.id", ondelete="CASCADE"), nullable=False, index=True),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("watcher_name", sa.Text(), nullable=False),
        sa.Column("minutes", INTEGER, nullable=False),
        sa.Column("manages", sa.Boolean(), nullable=False),
        sa.UniqueConstraint("chat_id", "watcher_id"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "watch_links",
        sa.Column("id", INTEGER, primary_key=True),
        sa.Column("digest", sa.Text(), nullable=False, unique=True),
        sa.Column("chat_id", INTEGER, sa.ForeignKey("chats.id", ondelete="CASCADE"), nullable=False, index=True),
        sa.Column("maker_name", sa.Text(), nullable=False),
        sa.Column("minutes", INTEGER, nullable=False),
        sa.Column("managed_name", sa.Text()),
        sa.Column("expires_at", sa.DateTime(), nullable=False),
        sa.Column("opened_by", INTEGER, sa.ForeignKey("chats.id", ondelete="CASCADE"), index=True),
        sqlite_autoincrement=True,
    )
