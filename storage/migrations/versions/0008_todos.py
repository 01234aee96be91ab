"""To-dos, and which of the reminders that were left open do not count as overdue."""

from datetime import UTC, datetime, timedelta

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.add_column("items", sa.Column("list_name", sa.Text()))
    op.add_column("items", sa.Column("priority", sa.BigInteger().with_variant(sa.Integer(), "sqlite")))
    op.add_column("items", sa.Column("done_at", sa.DateTime()))
    op.add_column("items", sa.Column("done_by", sa.Text()))
    op.add_column("occurrences", sa.Column("lapsed", sa.Boolean(), nullable=False, server_default=sa.false()))

    # Nobody had a reason to tap Done on these, so they would all come back at once.
    firings = sa.table("occurrences", sa.column("lapsed"), sa.column("again_at"), sa.column("sent_at", sa.DateTime()))
    week_ago = datetime.now(UTC).replace(tzinfo=None) - timedelta(days=7)
    is_old = (firings.c.sent_at < week_ago) & firings.c.again_at.is_(None)
    op.execute(firings.update().where(is_old).values(lapsed=sa.true()))
