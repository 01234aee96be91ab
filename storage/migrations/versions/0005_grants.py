"""Other programs' access to a chat: grants, and OAuth's clients and sign-ins."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

INTEGER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "clients",
        sa.Column("id", sa.Text(), primary_key=True),
        sa.Column("registration", sa.JSON(), nullable=False),
        sa.Column("expires_at", sa.DateTime()),
    )
    op.create_table(
        "grants",
        sa.Column("id", INTEGER, primary_key=True),
        sa.Column("chat_id", INTEGER, sa.ForeignKey("chats.id", ondelete="CASCADE"), nullable=False, index=True),
        sa.Column("person_id", INTEGER, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("read_only", sa.Boolean(), nullable=False),
        sa.Column("digest", sa.Text(), unique=True),
        sa.Column("used_at", sa.DateTime()),
        sa.Column("recent", sa.JSON(), nullable=False),
        sa.Column("client_id", sa.Text(), sa.ForeignKey("clients.id", ondelete="CASCADE")),
        sa.Column("refresh_digest", sa.Text(), unique=True),
        sa.Column("expires_at", sa.DateTime()),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "sign_ins",
        sa.Column("page_digest", sa.Text(), primary_key=True),
        sa.Column("link", sa.Text(), nullable=False, unique=True),
        sa.Column("client_id", sa.Text(), sa.ForeignKey("clients.id", ondelete="CASCADE"), nullable=False),
        sa.Column("client_name", sa.Text(), nullable=False),
        sa.Column("returns_to", sa.Text(), nullable=False),
        sa.Column("request", sa.JSON(), nullable=False),
        sa.Column("read_only", sa.Boolean(), nullable=False),
        sa.Column("expires_at", sa.DateTime(), nullable=False),
        sa.Column("chat_id", INTEGER, sa.ForeignKey("chats.id", ondelete="CASCADE")),
        sa.Column("is_allowed", sa.Boolean()),
        sa.Column("code_digest", sa.Text(), unique=True),
    )
