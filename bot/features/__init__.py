"""One file per thing that people can do without a model. Importing a file registers its commands."""

from bot.features import (
    approvals,
    cancelling,
    changes,
    corrections,
    exports,
    imports,
    lists,
    owner,
    preferences,
    privacy,
    proposals,
    reminders,
    requests,
    welcome,
    zones,
)

__all__ = [
    "approvals",
    "cancelling",
    "changes",
    "corrections",
    "exports",
    "imports",
    "lists",
    "owner",
    "preferences",
    "privacy",
    "proposals",
    "reminders",
    "requests",
    "welcome",
    "zones",
]
