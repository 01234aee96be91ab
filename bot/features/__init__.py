"""One folder for each capability, each with its commands, tools and views. Importing a folder registers them."""

from bot.features import (
    agenda,
    app,
    appointments,
    calendars,
    channels,
    family,
    help,
    household,
    measurements,
    medicines,
    owner,
    programs,
    reminders,
    settings,
    todos,
    weather,
)

__all__ = [
    "agenda",
    "app",
    "appointments",
    "calendars",
    "channels",
    "family",
    "help",
    "household",
    "measurements",
    "medicines",
    "owner",
    "programs",
    "reminders",
    "settings",
    "todos",
    "weather",
]
