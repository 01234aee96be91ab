"""Where a model's reply says that something was stored."""

import re
from collections.abc import Callable
from contextlib import suppress

from scheduler.phrases.cues import speaks_of
from scheduler.phrases.language import Text, in_each_language
from scheduler.phrases.patterns import TooInvolved
from scheduler.phrases.tokens import Gap

_SENTENCE = re.compile(r"(?s).+?(?:(?:(?<!\d)\.|[!?])\s+|(?<=:\d\d)\.\s+|\n\s*|$)")  # "5. März" ends none


def without_claims(reply: str) -> str:
    """A model's reply, less each sentence that says something was or will be stored."""
    return without_sentences(reply, _claims)


def without_deeds(reply: str) -> str:
    """Less only the claims that cannot be about what was there before: "I moved it", but not "it is booked"."""
    return without_sentences(reply, lambda sentence: _claims(sentence) and speaks_of("doing", sentence))


def without_sentences(reply: str, is_unwanted: Callable[[str], object]) -> str:
    return "".join(sentence for sentence in _SENTENCE.findall(reply) if not is_unwanted(sentence)).strip()


def _claims(sentence: str) -> bool:
    with suppress(TooInvolved):
        views = list(in_each_language(sentence))
        return "?" not in sentence and any(words.has("claiming") and not _denies(words) for words in views)
    return False


def _denies(words: Text) -> bool:
    """Only within the claim's clause: "It does not repeat, so I moved it" still claims."""
    at, _ = next(words.find("claiming"))
    first = max(n for n in range(at + 1) if words.tokens[n].gap == Gap.PAUSE)
    return any(words.end_of("denial", n) or words.end_of("unable", n) for n in range(first, min(at + 4, words.size)))
