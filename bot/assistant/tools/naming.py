"""Whether a text names a title, a place or a person, as loosely as people do."""

import re

from rapidfuzz import fuzz, utils

from scheduler import phrases
from storage.tables import Item

ALIKE = 85
SHORTEST_STEM = 4


def stands_in(text: str, name: str) -> bool:
    """Whether a word of the name is in the text, perhaps bent or as part of a longer one."""
    return any(_words_found(text, name))


def names_item(text: str, item: Item) -> bool:
    """ "Lunch" names "Lunch with Priya", and "lunch with Tom" does not."""
    found = _words_found(text, item.title)
    if all(found) or not any(found):
        return any(found)
    known = " ".join([item.title, item.location or "", *item.participants])
    companions = phrases.companions(text)
    return not companions or any(stands_in(known, companion) for companion in companions)


def names_wholly(text: str, item: Item) -> bool:
    return all(_words_found(text, item.title))


def without_title(text: str, item: Item) -> str:
    return re.sub(r"\w+", lambda word: "" if stands_in(word[0], item.title) else word[0], text)


def plain(text: str) -> str:
    return " ".join(utils.default_process(text).split())


def _words_found(text: str, name: str) -> list[bool]:
    words, text = plain(name).split(), plain(text)
    return [_has_word(text, word) for word in [word for word in words if not phrases.is_filler(word)] or words]


def _has_word(text: str, word: str) -> bool:
    if len(word) < SHORTEST_STEM:
        return word in text.split()
    stem = re.sub(r"(e?[sn]|e)$", "", word)
    if word in text or (len(stem) >= SHORTEST_STEM and stem in text.split()):
        return True
    starts = (match.start() for match in re.finditer(r"\S+", text))  # "orthodontist" is no misspelt "dentist"
    return any(fuzz.ratio(word, text[start : start + len(word)]) >= ALIKE for start in starts)
