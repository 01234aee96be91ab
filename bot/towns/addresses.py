"""Which town a place lies in, as people and calendars write places.

A town's name must be a whole part of the address, so a street or a practice that is named after one is none.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from babel.core import get_global

from bot.towns.gazetteer import Town, areas_called, has_postcodes_like, key_of, towns_called, towns_in

MOST_PARTS = 8
# Many a word is a town somewhere. With nothing else to go by, one abroad must be this large.
CITY, OVERSEAS_CITY = 100_000, 500_000
SHORT_WORD = 4  # letters; among all languages' names for all cities, nearly any is found: Sala is Salé
# Alone, these mean a part of any town or house, though some town is so called.
EVERYDAY_WORDS = {"airport", "bar", "center", "centro", "college", "downtown", "kita", "saal", "university"}
LINK = re.compile(r"\S*(://|@|\w\.[a-z]{2,}/|www\.)\S*")
SEPARATOR = re.compile(r"[,;|·/()\n]|\s[-–]\s")
POSTCODE = re.compile(
    r"""(?<![\w-])(?:[A-Z]{1,2}-)?(
        \d{4}\ ?(?!ST\b)[A-Z]{2}(?=\ \w)  # 1012 AB
      | \d{4,6}(?:-\d{3,4})?              # 80331, 02139-4307
      | \d\d-\d{3} | \d{3}\ \d\d          # 00-950, 110 00
      | [A-Z]{1,2}\d[A-Z\d]?\ ?\d[A-Z][A-Z\d]  # SW1A 1AA, M5V 2T6
    )(?![\w-])""",
    re.VERBOSE,
)
BEFORE_A_TOWN = re.compile(r".*\b(?:in|à|en|em) |[гм]\. ?")


@dataclass(frozen=True)
class _AddressPart:
    """The words between two commas or postcodes."""

    words: str
    follows_postcode: bool


@dataclass(frozen=True)
class _Mention:
    """Words that may be a town's name."""

    name: str
    position: int
    follows_postcode: bool
    after: list[str]  # the rest of the address, where its region and country would stand
    is_double: bool = False  # spans two parts, as Frankfurt (Oder) does


@lru_cache(4096)
def town_of(place: str, zone: str | None, is_town: bool = False) -> Town | None:
    """The town, named as it was written. Of namesakes, one that is large or near `zone` wins.

    `is_town` says that a town was asked for, so that any size will do.
    """
    place = LINK.sub(",", place[:300])
    postcodes = POSTCODE.findall(place)
    ranked = []
    for mention in _mentions(_parts(place)):
        for town in towns_called(mention.name):
            support = _support(town, mention)
            fits = any(has_postcodes_like(town.country, postcode) for postcode in postcodes)
            is_addressed = fits and (mention.follows_postcode or any(re.match("[A-Z]", code) for code in postcodes))
            if support is None and not is_addressed:  # 20121 Milano MI is not in Michigan
                continue
            if _is_an_area(town, mention):
                continue
            if support or is_addressed or is_town or _is_likely(town, mention, zone):
                rank = (support or 0) + mention.is_double, mention.position, fits, _weight(town, mention, zone)
                ranked.append((rank, replace(town, name=_name(town, mention.name))))
    return max(ranked, key=lambda entry: entry[0])[1] if ranked else None


def zone_of_place(place: str, near: str | None) -> str | None:
    """The zone of a town, or of a country or region that has nearly all its towns in one."""
    zones = Counter(town.zone for area in areas_called(place) for town in towns_in(area))
    for zone, count in zones.most_common(1):
        if count >= 0.9 * zones.total():
            return zone
    town = town_of(place, near, is_town=True)
    return town.zone if town else None


def _parts(place: str) -> list[_AddressPart]:
    parts: list[_AddressPart] = []
    for piece in SEPARATOR.split(place):
        for number, words in enumerate(POSTCODE.split(piece)[::2]):
            if key_of(words):
                parts.append(_AddressPart(" ".join(words.split()).strip(" .!"), number > 0))
    return parts[-MOST_PARTS:]


def _mentions(parts: list[_AddressPart]) -> Iterator[_Mention]:
    for position, part in reversed(list(enumerate(parts))):
        after = [later.words for later in parts[position + 1 :]]
        whole = _Mention(part.words, position, part.follows_postcode, after)
        yield whole
        if after:
            yield replace(whole, name=f"{part.words} {after[0]}", after=after[1:], is_double=True)
        if not towns_called(part.words) and not areas_called(part.words):
            yield from _within(whole)
        if part.follows_postcode and not areas_called(part.words) and not re.search(r"\d", part.words):
            has_more = any(map(towns_called, after))  # then that was a house number: 1600 Main Street, Boston
            if not has_more:
                return  # this is the town, known or not, and what stands before it is a street or a house


def _within(whole: _Mention) -> Iterator[_Mention]:
    if before := BEFORE_A_TOWN.match(whole.name):  # Park in München
        yield replace(whole, name=whole.name[before.end() :])
    if whole.follows_postcode:  # 80802 München-Schwabing, 20121 Milano MI, 11000 Praha 1
        yield replace(whole, name=re.sub(r"-.*| [A-Z]{2}$| \d+$", "", whole.name))
    if abbreviated := re.fullmatch(r"(.+?) [ai]\. ?(d\. ?)?(.+)", whole.name):  # Frankfurt a. M., Frankfurt a. d. Oder
        yield replace(whole, name=abbreviated[1])
        yield replace(whole, name=f"{abbreviated[1]} {abbreviated[3]}", is_double=True)
    words = whole.name.split()
    for cut in range(max(1, len(words) - 2), len(words)):  # Cambridge MA
        if areas_called(area := " ".join(words[cut:])):
            yield replace(whole, name=" ".join(words[:cut]), after=[area, *whole.after])


def _support(town: Town, mention: _Mention) -> int | None:
    """How many of the areas named after it hold the town; None if they speak against it."""
    holding, others = 0, set()
    for words in mention.after:
        areas = areas_called(words)
        if areas & town.areas or words == town.country:
            holding += 1
        else:
            others |= areas
    in_another_region = any(area.startswith(f"{town.country}.") for area in others)
    return None if in_another_region or (others and not holding) else holding


def _is_an_area(town: Town, mention: _Mention) -> bool:
    """Mexico is not the town in Missouri, but Luxembourg and Washington are towns too."""
    areas = areas_called(mention.name)
    return bool(areas) and not areas & town.areas and not (town.population >= OVERSEAS_CITY and _is_own(town, mention))


def _is_own(town: Town, mention: _Mention) -> bool:
    return key_of(town.name) == key_of(mention.name)


def _is_likely(town: Town, mention: _Mention, zone: str | None) -> bool:
    if key_of(mention.name) in EVERYDAY_WORDS:
        return False
    if town.country == _country(zone):
        return True
    has_street = any(re.search(r"\d", words) for words in mention.after)  # Roma, Hauptstraße 5 is a restaurant
    if _shares_continent(town, zone):
        return not has_street and town.population >= CITY
    is_distinct = _is_own(town, mention) or len(mention.name) > SHORT_WORD
    return not has_street and is_distinct and town.population >= (OVERSEAS_CITY if zone else CITY)


def _weight(town: Town, mention: _Mention, zone: str | None) -> float:
    """From New York, Cambridge is the one in Massachusetts, but Paris is not the one in Texas."""
    nearness = 25 if town.country == _country(zone) else 4 if _shares_continent(town, zone) else 1
    return town.population * nearness * (2 if town.zone == zone else 1) * (5 if _is_own(town, mention) else 1)


def _country(zone: str | None) -> str | None:
    territory: str | None = get_global("zone_territories").get(get_global("zone_aliases").get(zone or "", zone))
    return territory


def _shares_continent(town: Town, zone: str | None) -> bool:
    return zone is not None and town.zone.partition("/")[0] == zone.partition("/")[0]


def _name(town: Town, written: str) -> str:
    """München stays München, but Frankfurt is spelled out, to show which one was taken."""
    if f"{key_of(town.name)} ".startswith(f"{key_of(written)} "):
        return town.name
    return written.title() if written.islower() or written.isupper() else written
