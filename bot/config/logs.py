"""Logging that holds no secret at any level, and nobody's words above DEBUG."""

import logging
import re
import traceback
from types import TracebackType

from bot.config.settings import Settings

# At DEBUG, telegram would log each update whole, and so the password in a /connect.
CHATTY = (
    "telegram",
    "httpx",
    "httpx2",
    "httpcore",
    "httpcore2",
    "apscheduler",
    "alembic",
    "faster_whisper",
    "uvicorn",
    "mcp",
    "nio",
    "peewee",
)
BEARER_TOKEN = re.compile(r"tb_[0-9a-f]{16,}")


class Discreet(logging.Formatter):
    def __init__(self, secrets: list[str], with_words: bool) -> None:
        super().__init__("%(asctime)s %(levelname)s %(name)s: %(message)s")
        self._secrets, self._with_words = secrets, with_words

    def format(self, record: logging.LogRecord) -> str:
        line = super().format(record)
        for secret in self._secrets:
            line = line.replace(secret, "[secret]")
        return BEARER_TOKEN.sub("[secret]", line)

    def formatException(
        self, ei: tuple[type[BaseException], BaseException, TracebackType | None] | tuple[None, None, None]
    ) -> str:
        """An exception's message may quote what someone wrote; its kind and place do not."""
        error = ei[1]
        if self._with_words or not error:
            return super().formatException(ei)
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        return "".join(traceback.format_tb(error.__traceback__)) + type(error).__name__


def configure(settings: Settings, quiet: bool = False) -> None:
    debugging = settings.log_level == "DEBUG"
    handler = logging.StreamHandler()
    handler.setFormatter(Discreet(settings.secrets, with_words=debugging))
    logging.basicConfig(
        level="ERROR" if quiet and not debugging else settings.log_level, handlers=[handler], force=True
    )
    for name in CHATTY:
        logging.getLogger(name).setLevel(max(logging.WARNING, logging.root.level))
