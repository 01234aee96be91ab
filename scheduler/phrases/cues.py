"""What a message speaks of, apart from its times."""

from contextlib import suppress
from datetime import timedelta
from typing import Literal

from scheduler.phrases.language import Text, in_each_language
from scheduler.phrases.patterns import TooInvolved
from scheduler.phrases.reader import duration_between

Cue = Literal[
    "beforehand",
    "reminding",
    "repeating",
    "insisting",
    "relating",
    "setting",
    "alter",
    "booking",
    "trigger",
    "doing",
    "moving",
    "dropping",
    "an_event",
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
    with suppress(TooInvolved):
        return any(len({words.keys[at] for at, _ in words.find("prose")}) > 1 for words in in_each_language(text))
    return False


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
            not words.end_of("beforehand", end)
            for words in in_each_language(text)
            for _, end in (*words.find("how_long"), *words.find("length"))
        )
    return False


def is_filler(word: str) -> bool:
    """It says nothing of which item is meant."""
    return any(words.end_of("filler", 0) == words.size for words in in_each_language(word))


def before_reminding(text: str) -> str:
    """The "Vet at 10," of "Vet at 10, remind me an hour before"."""
    with suppress(TooInvolved):
        starts = (words.tokens[at].start for words in in_each_language(text) for at, _ in words.find("reminding"))
        return text[: min(starts, default=None)]
    return text


def lead_times(text: str) -> set[timedelta]:
    """The length before each "before". None at all if they are a list: "10 and 30 minutes before"."""
    leads: set[timedelta] = set()
    with suppress(TooInvolved):
        for words in in_each_language(text):
            for at, _ in list(words.find("beforehand"))[:_MOST_LEADS]:
                lengths = _lengths_up_to(words, at)
                if any(first and words.end_of("and", first - 1) for first in lengths):
                    return set()
                leads.update(list(lengths.values())[:1])
    return leads


def shifts(text: str) -> set[timedelta]:
    """Each length that it names, as in "an hour later" and "by two days"."""
    with suppress(TooInvolved):
        return {
            length
            for words in in_each_language(text)
            for first, end in words.find("whole_duration")
            if (length := duration_between(words, first, end))
        }
    return set()


def directed_shift(text: str) -> timedelta | None:
    """The one length that has a direction: "a week earlier", "an hour later"."""
    found: set[timedelta] = set()
    with suppress(TooInvolved):
        for words in in_each_language(text):
            for rule, sign in ("sooner", -1), ("later_on", 1):
                for at, _ in list(words.find(rule))[:_MOST_LEADS]:
                    found.update(sign * length for length in list(_lengths_up_to(words, at).values())[:1])
    return found.pop() if len(found) == 1 else None


def _lengths_up_to(words: Text, end: int) -> dict[int, timedelta]:
    """By where they begin, the longest phrase first."""
    found = {first: duration_between(words, first, end) for first in range(max(0, end - _LONGEST_LEAD), end)}
    return {first: length for first, length in found.items() if length is not None}
