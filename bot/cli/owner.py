import asyncio

import typer

from bot.chat import codes
from bot.chat.access import new_owner_token
from bot.config import logs, settings
from bot.platforms.telegram.platform import bot_name
from scheduler.time.clock import Clock
from storage.schema import opened


def owner() -> None:
    """Print a one-time link that makes whoever opens it the owner."""
    logs.configure(given := settings.load(), quiet=True)
    name = asyncio.run(bot_name(given)) if given.telegram_bot_token or not given.matrix_user else None
    with opened(given.database_url) as database:
        token = asyncio.run(database.run(lambda tx: new_owner_token(tx, Clock().now())))
    if name:
        typer.echo(f"https://t.me/{name}?start={token}")
    if given.matrix_user:
        typer.echo(codes.typed(codes.for_operator(), given.matrix_user, token))
