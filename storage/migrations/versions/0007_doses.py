"""Medicines, and what a firing needs to be a dose."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.add_column("items", sa.Column("medicine", sa.JSON()))
    op.add_column("occurrences", sa.Column("note", sa.Text()))
    op.add_column("occurrences", sa.Column("units", sa.Float()))
    op.add_column("occurrences", sa.Column("unplanned", sa.Boolean(), nullable=False, server_default=sa.false()))
