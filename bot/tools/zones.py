"""Time zones by their names, or by their cities' in any of the bot's languages."""

from functools import cache
from zoneinfo import available_timezones

from bot.views.items import zone_name
from bot.views.languages import LOCALES, cldr


@cache
def _zones() -> list[str]:
    return sorted(available_timezones(), key=lambda zone: (not zone.startswith("Etc/"), zone.count("/") == 1, zone))


@cache
def _by_own_name() -> dict[str, str]:
    cities = {zone_name(zone): zone for zone in _zones() if "/" in zone and not zone.startswith(("Etc/", "US/"))}
    return {name.casefold(): zone for name, zone in (cities | {zone: zone for zone in _zones()}).items()}


@cache
def _by_translated_name() -> dict[str, str]:
    """Loads every language's data, so it is asked last."""
    translations = [cldr(locale).time_zones for locale in LOCALES]
    return {
        names[zone]["city"].casefold(): zone
        for names in translations
        for zone in _zones()
        if "city" in names.get(zone, {})
    }


def zone_called(words: str) -> str | None:
    name = " ".join(words.strip(" .!").split()).casefold()
    return _by_own_name().get(name) or _by_own_name().get(name.replace(" ", "_")) or _by_translated_name().get(name)
