"""The command menu: one for each language of a phone, and one for a chat that chose its language."""

import asyncio
from collections.abc import AsyncIterator

from telegram import Bot

from bot.features.help.commands.guide import menu
from bot.views.languages import TRANSLATED, compiled

PAUSE_SECONDS = 2  # lets a start answer what is waiting before any catalogue is compiled
APP_PATH = "/app/telegram"

MenuEntries = list[tuple[str, str]]


async def commands_in(locale: str) -> MenuEntries:
    """The catalogue is not kept, since nobody may ever speak its language here."""
    translations = await asyncio.to_thread(compiled, locale)
    return [(name, translations.gettext(description)) for name, description in menu().items()]


async def by_language() -> AsyncIterator[tuple[str | None, MenuEntries]]:
    """English, which is everyone else's, and then the translations. Telegram has no menus for regions."""
    yield None, list(menu().items())
    await asyncio.sleep(PAUSE_SECONDS)
    for language in TRANSLATED:
        if "-" not in language:
            yield language, await commands_in(language)


async def set_app_button(bot: Bot, app_url: str | None) -> None:
    """Have the menu button open the web app, or else list the commands, also if it has opened the app before."""
    button = {"type": "web_app", "text": "App", "web_app": {"url": app_url}} if app_url else {"type": "default"}
    await bot.do_api_request("setChatMenuButton", {"menu_button": button})
