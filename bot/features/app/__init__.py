"""Getting into the web app, and out of it. Importing this package registers its commands."""

from bot.features.app import commands

__all__ = ["commands"]
