"""Plain messages about what is stored: that it is done, a note on it, a look at a list, a search."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from enum import IntEnum

from rapidfuzz.distance import Prefix

from scheduler.phrases.language import Text, in_each_language
from scheduler.phrases.patterns import TooInvolved
from scheduler.phrases.todos import list_at, lists_after

_LONGEST_CLAIM = 200
_SHORTEST_STEM, _LONGEST_ENDING = 4, 3


class Fit(IntEnum):
    """How well some words name a title."""

    NONE = 0
    PARTLY = 1
    WELL = 2
    EXACTLY = 3


@dataclass(frozen=True)
class Naming:
    """The telling words of a message or a title, and the deeds that its verbs name."""

    stems: frozenset[str]
    deeds: frozenset[int]

    @classmethod
    def of_words(cls, words: Text, positions: Collection[int]) -> "Naming":
        idle = {at for span in words.spans("filler") for at in span}
        telling = [at for at in positions if at not in idle and not words.tokens[at].is_sign]
        deeds = {at: found[0][1]["value"] for at in telling if (found := words.language.rules["deed"].match(words, at))}
        stems = (_without_mark(words, words.tokens[at].text) for at in telling if at not in deeds)
        return cls(frozenset(stems), frozenset(deeds.values()))


@dataclass(frozen=True)
class TickOrder:
    """That something is done, or is to be taken off its list."""

    words: Text
    naming: Naming
    list_name: str | None = None
    removes: bool = False

    @property
    def names_nothing(self) -> bool:
        return not (self.naming.stems or self.naming.deeds)

    def fit(self, title: str) -> Fit:
        """To have paid Bob is not to have called him."""
        said, words = self.naming, Text(title[:_LONGEST_CLAIM], self.words.language, self.words.locale)
        named = Naming.of_words(words, range(words.size))
        shared = [stem for stem in said.stems if any(_is_form(stem, other) for other in named.stems)]
        if not shared:
            return Fit.NONE
        if len(shared) < len(said.stems) or (said.deeds and named.deeds and said.deeds.isdisjoint(named.deeds)):
            return Fit.PARTLY
        return Fit.EXACTLY if len(shared) >= len(named.stems) else Fit.WELL


@dataclass(frozen=True)
class ListQuery:
    name: str | None  # None: all lists


@dataclass(frozen=True)
class NoteOrder:
    subject: str  # empty: what the message replies to
    note: str


@dataclass(frozen=True)
class SearchQuery:
    words: str


TodoOrder = TickOrder | ListQuery | NoteOrder | SearchQuery


def todo_orders(text: str, locale: str, lists: Collection[str] = ()) -> list[TodoOrder]:
    """What each language makes of the message."""
    found = []
    with suppress(TooInvolved):
        for words in in_each_language(text, locale):
            start = words.past("opener", 0)
            order = _note(words, start) or _list_query(words, start, lists) or _search(words, start)
            found.append(order or _tick(words, start, lists))
    return [order for order in found if order]


def _note(words: Text, start: int) -> NoteOrder | None:
    if end := words.end_of("note", start):
        return NoteOrder("", words.source[words.tokens[end - 1].end :].strip())
    end = words.end_of("note_on", start)
    if end and ":" in words.keys[end + 1 :]:
        colon, first = words.keys.index(":", end + 1), words.past("filler", end)
        subject = words.written(range(first, colon)) if first < colon else ""
        return NoteOrder(subject, words.source[words.tokens[colon].end :].strip())
    return None


def _list_query(words: Text, start: int, lists: Collection[str]) -> ListQuery | None:
    if (end := words.end_of("whole_question", start)) and words.past("closer", end) == words.size:
        return ListQuery(None)
    found = list_at(words, words.past("list_question", start), lists)
    if not found or words.past("closer", found.span.stop) < words.size:
        return None
    return ListQuery(found.name) if found.name is None or found.name in lists or found.span.start > start else None


def _search(words: Text, start: int) -> SearchQuery | None:
    end = words.end_of("find", start)
    first = words.past("filler", end)
    return SearchQuery(words.written(range(first, words.size)).strip(" .?!")) if end and first < words.size else None


def _tick(words: Text, start: int, lists: Collection[str]) -> TickOrder | None:
    is_in_doubt = "?" in words.keys or any(words.has(rule) for rule in ("negation", "condition", "not_yet"))
    if is_in_doubt or len(words.source) > _LONGEST_CLAIM:
        return None
    source = next(lists_after(words, "off_list", lists), None)
    removal, verb = words.end_of("take_off", start) if source else 0, words.end_of("tick", start)
    has_particle = verb and (words.end_of("filler", words.size - 1) or words.has("ticked"))
    if not (removal or has_particle or _is_claim(words, start)):
        return None
    named = [at for at in range(removal or verb or start, words.size) if not (source and at in source.span)]
    return TickOrder(words, Naming.of_words(words, named), source.name if source else None, bool(removal))


def _is_claim(words: Text, start: int) -> bool:
    """Whether it tells of something as done: "I watered the plants", "rent is paid", "Miete erledigt"."""
    spoken = [at for at in range(start, words.size) if not words.tokens[at].is_sign]
    if not spoken or words.end_of("no_entry", start):
        return False
    after_doer = words.past("already", words.past("doer", start))
    verbs = {spoken[0], spoken[-1], after_doer, words.past("filler", start)} & set(spoken)
    has_doer = words.end_of("doer", start) or words.has("already")
    return any(words.end_of("past_form", at) or (has_doer and _is_past(words, at)) for at in verbs)


def _is_past(words: Text, at: int) -> bool:
    key, rules = words.keys[at], words.language.rules
    if words.end_of("function_word", at) or words.end_of("piece", at):
        return False
    endings = rules["past_ending"].index()[0] if "past_ending" in rules else ()
    return key.endswith(tuple(endings)) or (not words.tokens[at].capital and _without_mark(words, key) != key)


def _without_mark(words: Text, key: str) -> str:
    """German marks a participle, as in "geputzt" and "aufgeräumt"."""
    marks = words.language.rules.get("participle_mark")
    for mark in marks.index()[0] if marks else ():
        if mark in key[:-_SHORTEST_STEM]:
            return key.replace(mark, "", 1)
    return key


def _is_form(one: str, other: str) -> bool:
    """Whether they differ in a short ending at most."""
    stem = Prefix.similarity(one, other)
    ending = max(len(one), len(other)) - stem
    is_plural = ending == 1 and stem == min(len(one), len(other)) > 2
    return not ending or is_plural or (stem >= _SHORTEST_STEM and ending <= _LONGEST_ENDING)
