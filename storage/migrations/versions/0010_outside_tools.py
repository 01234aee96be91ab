"""Counts of the provider's own tools, and the responses that it keeps."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"

INTEGER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    for name in "web_search_calls", "file_search_calls", "code_interpreter_calls", "mcp_calls":
        op.add_column("usage", sa.Column(name, INTEGER, nullable=False, server_default="0"))
    op.create_table(
        "responses",
        sa.Column("id", sa.Text(), primary_key=True),
        sa.Column("chat_id", INTEGER, sa.ForeignKey("chats.id", ondelete="SET NULL"), index=True),
        sa.Column("at", sa.DateTime(), nullable=False),
    )
