"""An imported event's own text, whether it takes up time, and the alarms of single occurrences."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column("items", sa.Column("busy", sa.Boolean()))
    op.add_column("items", sa.Column("source", sa.Text()))
    op.add_column("reminders", sa.Column("exceptional", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.drop_index("ix_items_chat_id_cancelled_ends_at", "items")
    op.create_index(
        "ix_items_chat_id_cancelled_ends_at_starts_at", "items", ["chat_id", "cancelled", "ends_at", "starts_at"]
    )
