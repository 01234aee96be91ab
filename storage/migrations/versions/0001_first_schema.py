"""The first schema."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

INTEGER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "chats",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("platform", sa.Text(), nullable=False),
        sa.Column("address", INTEGER, nullable=False),
        sa.Column("former_address", INTEGER, nullable=True),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("is_group", sa.Boolean(), nullable=False),
        sa.Column("admitted_by", INTEGER, nullable=True),
        sa.Column("paused", sa.Boolean(), nullable=False),
        sa.Column("heard_language", sa.Text(), nullable=False),
        sa.Column("language", sa.Text(), nullable=True),
        sa.Column("zone", sa.Text(), nullable=True),
        sa.Column("twelve_hours", sa.Boolean(), nullable=True),
        sa.Column("units", sa.Text(), nullable=True),
        sa.Column("home", sa.Text(), nullable=True),
        sa.Column("lead_minutes", INTEGER, nullable=True),
        sa.Column("quiet_from", sa.Time(), nullable=True),
        sa.Column("quiet_until", sa.Time(), nullable=True),
        sa.Column("feed_token", sa.Text(), nullable=True),
        sa.Column("last_number", INTEGER, nullable=False),
        sa.Column("focus_id", INTEGER, nullable=True),
        sa.Column("question_id", INTEGER, nullable=True),
        sa.PrimaryKeyConstraint("id", name="pk_chats"),
        sa.UniqueConstraint("feed_token", name="uq_chats_feed_token"),
        sa.UniqueConstraint("platform", "address", name="uq_chats_platform_address"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_chats_platform_former_address", "chats", ["platform", "former_address"])

    op.create_table(
        "invitations",
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("makes_owner", sa.Boolean(), nullable=False),
        sa.Column("expires_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("digest", name="pk_invitations"),
    )
    op.create_table(
        "people",
        sa.Column("id", INTEGER, autoincrement=False, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("is_owner", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_people"),
    )
    op.create_table(
        "usage",
        sa.Column("day", sa.Date(), nullable=False),
        sa.Column("person_id", INTEGER, nullable=False),
        sa.Column("chat_id", INTEGER, nullable=False),
        sa.Column("requests", INTEGER, nullable=False),
        sa.Column("model_requests", INTEGER, nullable=False),
        sa.Column("calls", INTEGER, nullable=False),
        sa.Column("input_tokens", INTEGER, nullable=False),
        sa.Column("cached_tokens", INTEGER, nullable=False),
        sa.Column("output_tokens", INTEGER, nullable=False),
        sa.PrimaryKeyConstraint("day", "person_id", "chat_id", name="pk_usage"),
    )
    op.create_table(
        "conversation",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("chat_id", INTEGER, nullable=False),
        sa.Column("at", sa.DateTime(), nullable=False),
        sa.Column("data", sa.JSON(none_as_null=True), nullable=False),
        sa.ForeignKeyConstraint(["chat_id"], ["chats.id"], name="fk_conversation_chat_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="pk_conversation"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_conversation_at", "conversation", ["at"])
    op.create_index("ix_conversation_chat_id_id", "conversation", ["chat_id", "id"])

    op.create_table(
        "drafts",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("chat_id", INTEGER, nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("data", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["chat_id"], ["chats.id"], name="fk_drafts_chat_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="pk_drafts"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_drafts_at", "drafts", ["at"])
    op.create_index("ix_drafts_chat_id_kind", "drafts", ["chat_id", "kind"])

    op.create_table(
        "inbox",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("chat_id", INTEGER, nullable=False),
        sa.Column("platform", sa.Text(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("message_id", INTEGER, nullable=True),
        sa.Column("written_at", sa.DateTime(), nullable=False),
        sa.Column("received_at", sa.DateTime(), nullable=False),
        sa.Column("incoming", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("worker", INTEGER, nullable=True),
        sa.Column("progress", sa.JSON(none_as_null=True), nullable=False),
        sa.ForeignKeyConstraint(["chat_id"], ["chats.id"], name="fk_inbox_chat_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="pk_inbox"),
        sa.UniqueConstraint("chat_id", "key", name="uq_inbox_chat_id_key"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_inbox_chat_id_state", "inbox", ["chat_id", "state"])
    op.create_index("ix_inbox_chat_id_written_at", "inbox", ["chat_id", "written_at"])
    op.create_index("ix_inbox_received_at", "inbox", ["received_at"])
    op.create_index("ix_inbox_state_platform_id", "inbox", ["state", "platform", "id"])

    op.create_table(
        "items",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("chat_id", INTEGER, nullable=False),
        sa.Column("number", INTEGER, nullable=False),
        sa.Column("uid", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("schedule", sa.Text(), nullable=False),
        sa.Column("repeats", sa.Boolean(), nullable=False),
        sa.Column("starts_at", sa.DateTime(), nullable=False),
        sa.Column("ends_at", sa.DateTime(), nullable=False),
        sa.Column("location", sa.Text(), nullable=True),
        sa.Column("notes", sa.Text(), nullable=True),
        sa.Column("participants", sa.JSON(), nullable=False),
        sa.Column("is_foreign", sa.Boolean(), nullable=False),
        sa.Column("thread", INTEGER, nullable=True),
        sa.Column("person_id", INTEGER, nullable=True),
        sa.Column("person_name", sa.Text(), nullable=True),
        sa.Column("cancelled", sa.Boolean(), nullable=False),
        sa.Column("version", INTEGER, nullable=False),
        sa.ForeignKeyConstraint(["chat_id"], ["chats.id"], name="fk_items_chat_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="pk_items"),
        sa.UniqueConstraint("chat_id", "number", name="uq_items_chat_id_number"),
        sa.UniqueConstraint("chat_id", "uid", name="uq_items_chat_id_uid"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_items_chat_id_cancelled_ends_at", "items", ["chat_id", "cancelled", "ends_at"])

    op.create_table(
        "links",
        sa.Column("chat_id", INTEGER, nullable=False),
        sa.Column("message_id", INTEGER, nullable=False),
        sa.Column("item_id", INTEGER, nullable=False),
        sa.Column("occurrence_id", INTEGER, nullable=True),
        sa.ForeignKeyConstraint(["chat_id"], ["chats.id"], name="fk_links_chat_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("chat_id", "message_id", name="pk_links"),
    )
    op.create_table(
        "outbox",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("chat_id", INTEGER, nullable=False),
        sa.Column("platform", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("rank", INTEGER, nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("queued_at", sa.DateTime(), nullable=False),
        sa.Column("content", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("thread", INTEGER, nullable=True),
        sa.Column("turn_id", INTEGER, nullable=True),
        sa.Column("item_id", INTEGER, nullable=True),
        sa.Column("occurrence_id", INTEGER, nullable=True),
        sa.Column("message_id", INTEGER, nullable=True),
        sa.Column("revision", INTEGER, nullable=False),
        sa.Column("failures", INTEGER, nullable=False),
        sa.Column("reason", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(["chat_id"], ["chats.id"], name="fk_outbox_chat_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="pk_outbox"),
        sa.UniqueConstraint("turn_id", name="uq_outbox_turn_id"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_outbox_chat_id_state", "outbox", ["chat_id", "state"])
    op.create_index("ix_outbox_queued_at", "outbox", ["queued_at"])
    op.create_index("ix_outbox_state_platform_rank_id", "outbox", ["state", "platform", "rank", "id"])

    op.create_table(
        "journal",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("chat_id", INTEGER, nullable=False),
        sa.Column("turn_id", INTEGER, nullable=False),
        sa.Column("source_message", INTEGER, nullable=True),
        sa.Column("at", sa.DateTime(), nullable=False),
        sa.Column("item_id", INTEGER, nullable=False),
        sa.Column("before", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("version", INTEGER, nullable=False),
        sa.Column("undone", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["chat_id"], ["chats.id"], name="fk_journal_chat_id", ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["item_id"], ["items.id"], name="fk_journal_item_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="pk_journal"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_journal_at", "journal", ["at"])
    op.create_index("ix_journal_chat_id_turn_id", "journal", ["chat_id", "turn_id"])
    op.create_index("ix_journal_item_id", "journal", ["item_id"])

    op.create_table(
        "reminders",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("item_id", INTEGER, nullable=False),
        sa.Column("chat_id", INTEGER, nullable=False),
        sa.Column("platform", sa.Text(), nullable=False),
        sa.Column("minutes_before", INTEGER, nullable=False),
        sa.Column("message", sa.Text(), nullable=True),
        sa.Column("insist_minutes", INTEGER, nullable=True),
        sa.Column("cancelled", sa.Boolean(), nullable=False),
        sa.Column("next_start", sa.DateTime(), nullable=True),
        sa.Column("next_due", sa.DateTime(), nullable=True),
        sa.ForeignKeyConstraint(["item_id"], ["items.id"], name="fk_reminders_item_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="pk_reminders"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_reminders_item_id", "reminders", ["item_id"])
    op.create_index("ix_reminders_platform_next_due", "reminders", ["platform", "next_due"])

    op.create_table(
        "occurrences",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("reminder_id", INTEGER, nullable=False),
        sa.Column("chat_id", INTEGER, nullable=False),
        sa.Column("platform", sa.Text(), nullable=False),
        sa.Column("scheduled_at", sa.DateTime(), nullable=False),
        sa.Column("starts_at", sa.DateTime(), nullable=False),
        sa.Column("zone", sa.Text(), nullable=False),
        sa.Column("due_at", sa.DateTime(), nullable=False),
        sa.Column("missed", INTEGER, nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("again_at", sa.DateTime(), nullable=True),
        sa.Column("sent_at", sa.DateTime(), nullable=True),
        sa.Column("insisted", INTEGER, nullable=False),
        sa.Column("message_id", INTEGER, nullable=True),
        sa.Column("done_at", sa.DateTime(), nullable=True),
        sa.Column("done_by", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(
            ["reminder_id"], ["reminders.id"], name="fk_occurrences_reminder_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_occurrences"),
        sa.UniqueConstraint(
            "reminder_id",
            "scheduled_at",
            "starts_at",
            "zone",
            name="uq_occurrences_reminder_id_scheduled_at_starts_at_zone",
        ),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_occurrences_chat_id_due_at", "occurrences", ["chat_id", "due_at"])
    op.create_index("ix_occurrences_platform_again_at", "occurrences", ["platform", "again_at"])
    op.create_index("ix_occurrences_scheduled_at", "occurrences", ["scheduled_at"])
