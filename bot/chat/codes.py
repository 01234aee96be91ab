"""The ways in which someone can send the bot an invitation's code, on every platform that it serves."""

from collections.abc import Iterable
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from bot.chat.platform import Platform
from bot.views.translator import Translator


def ways_to_send(say: Translator, platforms: Iterable[Platform], code: str) -> str:
    """Return a line of plain text for each way. It is empty if no messenger is served."""
    ways = (typed(say, at, code) if (at := each.abilities.contact) else each.link(code) for each in platforms)
    return "\n".join(filter(None, ways))


def typed(say: Translator, contact: str, code: str) -> str:
    return say.label("On Matrix, start a chat with {bot} and send: {line}", bot=contact, line="!start " + code)


def for_operator() -> Translator:
    return Translator("en", ZoneInfo("UTC"), datetime.now(UTC))
