"""The file of towns and areas, and looking a name up in it.

Its first line is an `Areas` as JSON. Each further line is a town: its keys between bars, its own name's first, and then
its fields after tabs. Kept as bytes and searched as such, it takes a fraction of the memory that objects would.
"""

import json
import lzma
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TypedDict

FILE = Path(__file__).with_name("towns.xz")
PLAIN_LETTERS = str.maketrans({"ł": "l", "ø": "o", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "'": "", "’": "", "ʼ": ""})


class Areas(TypedDict):
    names: dict[str, str]  # by key, the codes of the countries and regions so called: "GE US.GA"
    postcodes: dict[str, str]  # by country, a pattern


@dataclass(frozen=True)
class Town:
    name: str
    latitude: float
    longitude: float
    population: int
    country: str
    region: str
    zone: str

    @property
    def areas(self) -> set[str]:
        return {self.country, f"{self.country}.{self.region}"}


def key_of(name: str) -> str:
    """A name without its case, accents and punctuation."""
    letters = (c for c in unicodedata.normalize("NFKD", name.casefold()) if not unicodedata.combining(c))
    words = re.findall(r"[^\W_]+", "".join(letters).translate(PLAIN_LETTERS))
    return " ".join("st" if word in ("saint", "sankt") else word for word in words)


def towns_called(name: str) -> list[Town]:
    return list(_towns_with(f"|{key_of(name)}|"))


def towns_in(area: str) -> list[Town]:
    country, _, region = area.partition(".")
    return [town for town in _towns_with(f"\t{country}\t{region}") if area in town.areas]


def areas_called(name: str) -> set[str]:
    return set(_load()[0]["names"].get(key_of(name), "").split())


def has_postcodes_like(country: str, postcode: str) -> bool:
    pattern = _load()[0]["postcodes"].get(country)
    return bool(pattern and re.fullmatch(pattern, postcode))


def _towns_with(text: str) -> Iterator[Town]:
    lines, wanted, end = _load()[1], text.encode(), 0
    while (found := lines.find(wanted, end)) >= 0:
        start, end = lines.rfind(b"\n", 0, found) + 1, lines.index(b"\n", found)
        _, name, latitude, longitude, thousands, country, region, zone = lines[start:end].decode().split("\t")
        yield Town(name, int(latitude) / 100, int(longitude) / 100, int(thousands) * 1000, country, region, zone)


@cache
def _load() -> tuple[Areas, bytes]:
    with lzma.open(FILE) as file:
        return json.loads(file.readline()), file.read()
