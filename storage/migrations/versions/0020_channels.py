"""The Matrix device, messages that go on to a second channel, and the bot's signs of life."""

import sqlalchemy as sa
from alembic import op

revision = "0020"
down_revision = "0019"


def upgrade() -> None:
    op.create_table(
        "matrix_devices",
        sa.Column("user_id", sa.Text(), primary_key=True),
        sa.Column("holder", sa.Text(), nullable=False),
        sa.Column("login", sa.Text()),
        sa.Column("keys", sa.Text()),
        sa.Column("position", sa.JSON(), nullable=False),
        sa.Column("is_outdated", sa.Boolean(), nullable=False),
    )
    op.create_table(
        "lifesigns",
        sa.Column("platform", sa.Text(), primary_key=True),
        sa.Column("at", sa.DateTime(), nullable=False),
    )
    op.add_column("chats", sa.Column("fallback_minutes", sa.Integer(), nullable=False, server_default="10"))
    op.add_column("outbox", sa.Column("attempt", sa.Text()))
    op.add_column("outbox", sa.Column("pass_on_at", sa.DateTime()))
    op.add_column("outbox", sa.Column("is_urgent", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.create_index("ix_outbox_pass_on_at", "outbox", ["pass_on_at"])
