"""A person's other accounts and their second channels. Importing this package registers its commands."""

from bot.features.channels import linking, mail, notify

__all__ = ["linking", "mail", "notify"]
