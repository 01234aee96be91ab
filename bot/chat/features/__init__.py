"""One file per thing that people can do without a model. Importing a file registers its commands."""

from bot.chat.features import (
    calendars,
    changes,
    corrections,
    firings,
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
    "calendars",
    "changes",
    "corrections",
    "firings",
    "lists",
    "owner",
    "preferences",
    "privacy",
    "proposals",
    "requests",
    "welcome",
    "zones",
]
