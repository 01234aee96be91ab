"""Tells from a person's words whether they asked for anything to be written down."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from itertools import pairwise
from typing import Literal

from scheduler.phrases.cues import directed_shift, lead_times
from scheduler.phrases.language import Text, in_each_language
from scheduler.phrases.patterns import TooInvolved
from scheduler.phrases.search import find_times
from scheduler.phrases.tokens import Gap

_ANY_MOMENT = datetime(2028, 1, 1, tzinfo=UTC)  # only whether the words name a time matters


def asks_for_write(text: str) -> bool:
    """Whether the person asks to keep, book, change or cancel something."""
    views = list(in_each_language(text))
    try:
        questions = [question for words in views for question in _questions(text, words)]
        orders = (words.tokens[at].start for words in views for at in _orders(words))
        if any(all(position not in question for question in questions) for position in orders):
            return True
        if questions or any(words.has("small_talk") for words in views):
            return False
        if "?" in text:
            return any(_asks_a_favour(text, words) for words in views)
        return any(words.has("write_hint") or _states_a_time(words) for words in views) or _names_a_distance(text)
    except TooInvolved:
        return False


def asks_for_information(text: str) -> bool:
    """As "when is it" and "did you move it?" do, and "can you get that in?" does not."""
    with suppress(TooInvolved):
        return any(any(_questions(text, words)) for words in in_each_language(text))
    return False


def may_be_new_entry(text: str) -> bool:
    """False for a question, small talk, and an order to change or correct what is there."""
    try:
        return (
            "?" not in text
            and text == without_correcting_words(text)
            and not any(
                any(_questions(text, words))
                or words.has("small_talk")
                or words.end_of("alter", words.past("opener", 0))
                for words in in_each_language(text)
            )
        )
    except TooInvolved:
        return False


def sole_order(text: str) -> Literal["amend", "remove"] | None:
    """Where the message is one clause, which orders nothing but that."""
    with suppress(TooInvolved):
        views = list(in_each_language(text))
        if all(_is_one_clause(text, words) for words in views):
            orders = [(words, at) for words in views for at in _orders(words)]
            for kind in ("amend", "remove"):
                if orders and all(words.end_of(kind, at) for words, at in orders):
                    return kind
    return None


def is_small_talk(text: str) -> bool:
    try:
        return any(words.has("small_talk") for words in in_each_language(text))
    except TooInvolved:
        return False


def without_correcting_words(text: str) -> str:
    """The "11" of "no, make it 11 instead". The stop of "am 18." belongs to it."""
    rests = [text]
    with suppress(TooInvolved):
        for words in in_each_language(text):
            first = words.past("correcting", 0)
            last = next(at for at in range(first, words.size + 1) if words.past("correcting", at) == words.size)
            if first < last and (first or words.end_of("correcting", words.past("full_stop", last))):
                has_stop = last - first > 1 and words.tokens[last - 1].is_number and words.end_of("full_stop", last)
                rests.append(text[words.tokens[first].start : words.tokens[last if has_stop else last - 1].end])
    return min(rests, key=len)  # "sorry" is in both languages


def _questions(text: str, words: Text) -> Iterator[range]:
    """The sentences that only ask for information, in characters."""
    first = 0
    for at, token in enumerate(words.tokens[: words.size]):
        if at == words.size - 1 or (text[token.end - 1] in "?!." and token.text != "."):
            if first <= at and words.end_of("inquiry", words.past("opener", first)):
                yield range(words.tokens[first].start, token.end)
            first = at + 1


def _orders(words: Text) -> Iterator[int]:
    """Where a verb such as "book" stands. "A book" is none."""
    for at, _ in words.find("write"):
        if at == 0 or not words.end_of("article", at - 1):
            yield at


def _asks_a_favour(text: str, words: Text) -> bool:
    """As "could you make it 4pm?" does, and "could you check Friday?" does not."""
    if words.has("reminding") and lead_times(text):
        return True
    favours = [at for at, _ in words.find("favour")]
    if not favours or any(at > favours[0] for at, _ in words.find("looking")):
        return False
    return _states_a_time(words) or _names_a_distance(text)


def _names_a_distance(text: str) -> bool:
    return bool(lead_times(text) or directed_shift(text))


def _is_one_clause(text: str, words: Text) -> bool:
    return not words.has("and") and not any(
        second.gap == Gap.PAUSE or (text[first.end - 1] in "?!." and first.text != ".")
        for first, second in pairwise(words.tokens[: words.size])
    )


def _states_a_time(words: Text) -> bool:
    """A bare "dentist tomorrow at 10" is meant to be kept; "today is a good day" is not."""
    return any(
        not mention.reading or mention.reading.has_time or mention.meaning.days_ahead not in (0, -1)
        for mention in find_times(words, _ANY_MOMENT)
        if mention.reading or mention.refusal
    )
