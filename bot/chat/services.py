"""The parts that live as long as the process."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from bot.chat.platform import Platform
from bot.config.metrics import Metrics
from bot.config.settings import Settings
from bot.llm.speech import Transcriber
from bot.weather import Weather
from scheduler.time.clock import Clock
from storage.database import Database

if TYPE_CHECKING:  # a bot without a model never loads openai
    from bot.llm.models import Models


@dataclass(frozen=True)
class Services:
    settings: Settings
    database: Database
    clock: Clock
    platform: Platform
    weather: Weather
    metrics: Metrics
    models: "Models | None"
    transcriber: Transcriber | None
