"""Connected calendars, and what was last seen in them."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"

INTEGER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
FLAGS = "takes_events", "takes_todos", "mails_guests", "is_target", "reminds", "is_wary", "is_told"


def upgrade() -> None:
    op.create_table(
        "calendars",
        sa.Column("id", INTEGER, primary_key=True),
        sa.Column("chat_id", INTEGER, sa.ForeignKey("chats.id", ondelete="CASCADE"), nullable=False),
        *(sa.Column(name, sa.Text(), nullable=False) for name in ("kind", "name", "host", "digest", "login")),
        sa.Column("due_at", sa.DateTime(), nullable=False),
        *(sa.Column(name, sa.Boolean(), nullable=False) for name in FLAGS),
        sa.Column("tag", sa.Text()),
        sa.Column("worker", INTEGER),
        sa.Column("synced_at", sa.DateTime()),
        sa.Column("trouble", sa.Text()),
        sa.Column("failures", INTEGER, nullable=False),
        sa.UniqueConstraint("chat_id", "digest"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "resources",
        sa.Column("id", INTEGER, primary_key=True),
        sa.Column("calendar_id", INTEGER, sa.ForeignKey("calendars.id", ondelete="CASCADE"), nullable=False),
        sa.Column("href", sa.Text(), nullable=False),
        *(sa.Column(name, sa.Text()) for name in ("etag", "text", "sent", "hold")),
        sa.Column("lead_minutes", INTEGER),
        sa.UniqueConstraint("calendar_id", "href"),
        sqlite_autoincrement=True,
    )
    for name in "calendar_id", "resource_id":
        op.add_column("items", sa.Column(name, INTEGER))
        op.create_index(f"ix_items_{name}", "items", [name])
    for name in "unsent", "read_only":
        op.add_column("items", sa.Column(name, sa.Boolean(), nullable=False, server_default=sa.false()))
