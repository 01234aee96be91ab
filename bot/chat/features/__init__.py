"""One file per thing that people can do without a model. Importing a file registers its commands."""

from bot.chat.features import (
    cancelling,
    changes,
    corrections,
    exports,
    firings,
    imports,
    lists,
    owner,
    preferences,
    privacy,
    proposals,
    requests,
    welcome,
    zones,
)

__all__ = [
    "cancelling",
    "changes",
    "corrections",
    "exports",
    "firings",
    "imports",
    "lists",
    "owner",
    "preferences",
    "privacy",
    "proposals",
    "requests",
    "welcome",
    "zones",
]
