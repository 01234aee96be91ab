"""The model's tools. Importing a file adds its tools to the toolbox."""

from bot.assistant.tools import booking, changing, finding, weather

__all__ = ["booking", "changing", "finding", "weather"]
