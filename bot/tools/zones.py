"""Time zones by their names, or by their cities' in any of the bot's languages."""

from functools import cache
from zoneinfo import available_timezones

from babel import Locale

from bot.views.items import zone_name
from bot.views.translator import LANGUAGES


@cache
def _zones_by_name() -> dict[str, str]:
    known = sorted(available_timezones(), key=lambda zone: (not zone.startswith("Etc/"), zone.count("/") == 1, zone))
    names = {zone_name(zone): zone for zone in known if "/" in zone and not zone.startswith(("Etc/", "US/"))}
    for locale in LANGUAGES:
        local = Locale.parse(locale, sep="-").time_zones
        names |= {local[zone]["city"]: zone for zone in known if "city" in local.get(zone, {})}
    return {name.casefold(): zone for name, zone in (names | {zone: zone for zone in known}).items()}


def zone_called(words: str) -> str | None:
    name = " ".join(words.strip(" .!").split()).casefold()
    return _zones_by_name().get(name) or _zones_by_name().get(name.replace(" ", "_"))
