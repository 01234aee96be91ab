"""What a message speaks of, apart from its times."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta
from functools import lru_cache
from typing import Literal

from scheduler.phrases.language import Language, Text, in_each_language
from scheduler.phrases.patterns import TooInvolved
from scheduler.phrases.reader import duration_between
from scheduler.phrases.tokens import Gap

Cue = Literal[
    "beforehand",
    "reminding",
    "of_reminders",
    "repeating",
    "insisting",
    "relating",
    "setting",
    "alter",
    "amend",
    "booking",
    "trigger",
    "doing",
    "moving",
    "changing",
    "dropping",
    "for_good",
    "unsettled",
    "remind_me",
    "to_alter",
    "vague_day",
    "day_as_name",
    "that_day",
    "in_place",
    "renaming",
    "unable",
    "denial",
    "conditional",
    "an_event",
    "an_entry",
    "write",
]

_LONGEST_LEAD = 8  # tokens
_MOST_LEADS = 10


def speaks_of(cue: Cue, text: str) -> bool:
    with suppress(TooInvolved):
        return any(words.has(cue) for words in in_each_language(text))
    return False


def is_prose(text: str) -> bool:
    """Whether it is plainly in a language that has a grammar, so that what the grammar misses is not there."""
    return bool(prose_languages(text))


def prose_languages(text: str) -> set[Language]:
    with suppress(TooInvolved):
        views = in_each_language(text)
        return {words.language for words in views if len({words.keys[at] for at, _ in words.find("prose")}) > 1}
    return set()


def speaks_of_all(text: str) -> bool:
    """As "cancel them all" does, and "all day" does not."""
    with suppress(TooInvolved):
        return any(
            not words.end_of("not_everything", at)
            for words in in_each_language(text)
            for at, _ in words.find("everything")
        )
    return False


def speaks_of_length(text: str) -> bool:
    """As "for 2 hours" and "until five" do, and "2 hours before" does not."""
    with suppress(TooInvolved):
        return any(
            not any(words.end_of(rule, end) for rule in ("beforehand", "notice", "sooner", "later_on"))
            for words in in_each_language(text)
            for _, end in (*words.find("how_long"), *words.find("length"))
        )
    return False


@lru_cache(maxsize=4096)
def is_filler(word: str) -> bool:
    """It says nothing of which item is meant."""
    return any(words.end_of("filler", 0) == words.size for words in in_each_language(word))


def is_bare(text: str) -> bool:
    """As "please cancel that appointment" is, and "cancel my yoga" is not."""
    with suppress(TooInvolved):
        return any(words.past("stock_word", 0) == words.size for words in in_each_language(text))
    return False


def companions(text: str) -> list[str]:
    """The "Tom" of "lunch with Tom"."""
    with suppress(TooInvolved):
        views = in_each_language(text)
        after = (words.tokens[words.past("filler", end)] for words in views for _, end in words.find("together"))
        return [text[token.start : token.end] for token in after if token.capital]
    return []


def calls_off(clause: str) -> bool:
    """Also with a verb in two parts: "sag den Zahnarzt ab"."""
    with suppress(TooInvolved):
        return any(
            words.has("calling_off")
            or (
                words.has("parted_verb")
                and any(words.past("closer", end) == words.size for _, end in words.find("particle"))
            )
            for words in in_each_language(clause)
        )
    return False


def lead_times(text: str) -> set[timedelta]:
    """The length before each "before". None at all if they are a list: "10 and 30 minutes before"."""
    leads: set[timedelta] = set()
    with suppress(TooInvolved):
        for words in in_each_language(text):
            for at, _ in [*words.find("beforehand"), *words.find("notice")][:_MOST_LEADS]:
                lengths = _lengths_up_to(words, at)
                if lengths and _goes_on_a_list(words, min(lengths)):
                    return set()
                leads.update(list(lengths.values())[:1])
    return leads


def shifts(text: str) -> set[timedelta]:
    """Each length that it names, as in "an hour later" and "by two days". "Half an hour" names no hour."""
    with suppress(TooInvolved):
        return {length for words in in_each_language(text) for length in _lengths(words)}
    return set()


def directed_shift(text: str) -> timedelta | None:
    """The one length that has a direction: "a week earlier", "push it back by an hour"."""
    found: set[timedelta] = set()
    with suppress(TooInvolved):
        for words in in_each_language(text):
            for rule, sign in ("sooner", -1), ("later_on", 1):
                for at, _ in list(words.find(rule))[:_MOST_LEADS]:
                    found.update(sign * length for length in list(_lengths_up_to(words, at).values())[:1])
            for rule, sign in ("advancing", -1), ("postponing", 1):
                if words.has(rule) and (length := next(_lengths(words), None)):
                    found.add(sign * length)
    return found.pop() if len(found) == 1 else None


def _lengths(words: Text) -> Iterator[timedelta]:
    """With a unit: "1:30" is a clock time."""
    taken = 0
    for first, end in words.find("whole_duration"):
        if first >= taken and words.end_of("length", first) and (length := duration_between(words, first, end)):
            taken = end
            yield length


def _goes_on_a_list(words: Text, at: int) -> bool:
    """After "10 and", but not after "book it and", "at 7:30 and" or "trag es ein und"."""
    if at < 2 or not words.end_of("and", at - 1):
        return False
    if words.end_of("ends_verb", at - 2) and any(first < at for first, _ in words.find("booking")):
        return False
    is_clock = words.tokens[at - 2].gap == Gap.NONE or (at > 2 and words.end_of("at", at - 3))
    return not is_clock and bool(words.end_of("amount", at - 2) or _lengths_up_to(words, at - 1))


def _lengths_up_to(words: Text, end: int) -> dict[int, timedelta]:
    """By where they begin, the longest phrase first."""
    found = {first: duration_between(words, first, end) for first in range(max(0, end - _LONGEST_LEAD), end)}
    return {first: length for first, length in found.items() if length is not None}
