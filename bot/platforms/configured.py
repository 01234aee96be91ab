"""The platforms that the settings name. A platform's libraries are loaded only if it is among them."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial
from importlib.util import find_spec
from typing import Any, cast

from bot.chat.access import MATRIX, TELEGRAM
from bot.chat.platform import Platform, Receive
from bot.chat.services import Services
from bot.config.settings import Settings, SettingsError
from bot.dispatch import admission
from scheduler.delivery.news import Backlog
from storage.tables.chats import MAIL, NTFY

Webhook = Callable[[dict[str, Any]], Awaitable[None]]


def require_matrix_extra() -> None:
    if not find_spec("nio"):
        raise SettingsError("MATRIX_USER needs an extra: pip install 'matrix-nio[e2e]'")


@asynccontextmanager
async def platforms(settings: Settings) -> AsyncIterator[list[Platform]]:
    served: list[Platform] = []
    async with AsyncExitStack() as stack:
        if settings.telegram_bot_token:
            from bot.platforms.telegram.platform import Telegram

            served.append(telegram := Telegram(settings))
            stack.push_async_callback(telegram.close)
        if settings.matrix_user:
            require_matrix_extra()
            from bot.platforms.matrix.platform import Matrix

            served.append(matrix := Matrix(settings))
            stack.push_async_callback(matrix.close)
        if settings.ntfy_url:
            from bot.platforms.ntfy import Ntfy

            served.append(ntfy := Ntfy(settings))
            stack.push_async_callback(ntfy.close)
        if settings.smtp_host:
            from bot.platforms.mail import Mail

            served.append(Mail(settings))
        yield served


def intakes(services: Services, backlog: Backlog) -> tuple[dict[str, Receive], Webhook | None]:
    """Return what the leading process does for each platform besides sending, and what takes Telegram's webhook."""
    found: dict[str, Receive] = {}
    webhook = None
    if telegram := services.platforms.get(TELEGRAM):
        from bot.platforms.telegram.intake import Intake as TelegramIntake
        from bot.platforms.telegram.platform import Telegram

        intake = TelegramIntake(services, cast(Telegram, telegram), backlog)
        found[TELEGRAM], webhook = intake.run, intake.accept
    if matrix := services.platforms.get(MATRIX):
        from bot.platforms.matrix.intake import Intake as MatrixIntake
        from bot.platforms.matrix.platform import Matrix

        found[MATRIX] = MatrixIntake(services, cast(Matrix, matrix), backlog).run
    if ntfy := services.platforms.get(NTFY):
        from bot.platforms.beacon import Beacon
        from bot.platforms.ntfy import Ntfy

        found[NTFY] = Beacon(services, cast(Ntfy, ntfy)).run
    if MAIL in services.platforms:
        found[MAIL] = partial(admission.resume_admitted, services, MAIL)
    return found, webhook
