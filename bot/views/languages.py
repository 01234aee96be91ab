"""The languages of the cards. Each is a catalogue in `bot/locales/`, and English is their source."""

import gettext
import io
from functools import cache
from pathlib import Path

from babel import Locale
from babel.core import get_global
from babel.messages import mofile, pofile

CATALOGUES = Path(__file__).parents[1] / "locales"
TRANSLATED = sorted(file.stem for file in CATALOGUES.glob("*.po"))
LOCALES = tuple(sorted([*TRANSLATED, "en-GB", "en-US"]))


def compiled(locale: str) -> gettext.NullTranslations:
    """Compile the locale's catalogue from its source, so that no built file can go stale."""
    if locale not in TRANSLATED:
        return gettext.NullTranslations()
    with (CATALOGUES / f"{locale}.po").open("rb") as file:
        mofile.write_mo(binary := io.BytesIO(), pofile.read_po(file))
    return gettext.GNUTranslations(io.BytesIO(binary.getvalue()))


catalogue = cache(compiled)


@cache
def cldr(locale: str) -> Locale:
    return Locale.parse(locale, sep="-")


def locale_for(language: str, zone: str | None) -> str:
    """The locale for a language tag, or else English. Telegram rarely says which English, so the zone decides."""
    return _tagged(language) or ("en-US" if get_global("zone_territories").get(zone or "") == "US" else "en-GB")


def name_of(locale: str) -> str:
    """What its own speakers call it."""
    name = cldr(locale).get_display_name() or locale
    return name[0].upper() + name[1:]


def language_called(words: str, reader: str) -> str | None:
    """The tag of one of our languages, given by its tag, or by its name in itself, in English or in `reader`."""
    if known := _tagged(words):
        return known
    for locale in LOCALES:
        language = cldr(locale).language
        names = [language, *(cldr(speaker).languages[language] for speaker in (locale, "en-GB", reader))]
        if words.casefold() == name_of(locale).casefold():
            return locale
        if words.casefold() in map(str.casefold, names):
            return language
    return None


def _tagged(language: str) -> str | None:
    """The locale of this very tag, or else of its language: "pt-br" is "pt"."""
    tag, known = language.replace("_", "-").lower(), {locale.lower(): locale for locale in LOCALES}
    return known.get(tag) or known.get(tag.partition("-")[0])
