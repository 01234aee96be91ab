"""The web app's sessions, a chat's start page, and the order of a list's to-dos."""

import sqlalchemy as sa
from alembic import op

revision = "0019"
down_revision = "0018"

INTEGER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "sessions",
        sa.Column("id", INTEGER, primary_key=True),
        sa.Column("person_id", INTEGER, sa.ForeignKey("people.id", ondelete="CASCADE"), nullable=False, index=True),
        sa.Column("chat_id", INTEGER, sa.ForeignKey("chats.id", ondelete="CASCADE"), nullable=False, index=True),
        sa.Column("person_name", sa.Text(), nullable=False),
        sa.Column("used_at", sa.DateTime(), nullable=False),
        sa.Column("expires_at", sa.DateTime(), nullable=False),
        sa.Column("link_digest", sa.Text(), unique=True),
        sa.Column("digest", sa.Text(), unique=True),
        sa.Column("device", sa.Text(), nullable=False),
        sa.Column("in_telegram", sa.Boolean(), nullable=False),
        sqlite_autoincrement=True,
    )
    op.add_column("chats", sa.Column("starts_simple", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("items", sa.Column("position", sa.Float()))
