"""The outbox's sender."""
