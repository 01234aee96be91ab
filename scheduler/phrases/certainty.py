"""Decides whether the times found in a request add up to one certain time."""

from dataclasses import dataclass
from datetime import datetime
from functools import cache

from scheduler.phrases.days import elapsed
from scheduler.phrases.language import Language, Text
from scheduler.phrases.meaning import DAY_FIELDS, RANKING, Features, Meaning
from scheduler.phrases.reading import Reading, Unreadable
from scheduler.phrases.resolve import resolve
from scheduler.phrases.search import Mention
from scheduler.phrases.tokens import Gap

_SHORTEST_TYPO = 5


class Uncertain(Exception):
    """There is a time in the request, but taking it would be a guess."""


@dataclass(frozen=True)
class Timing:
    used: list[Mention]
    reading: Reading | None = None
    refusal: Unreadable | None = None


def settle(text: Text, found: list[Mention], now: datetime, first: int) -> Timing:
    own = [mention for mention in found if not _belongs_to_text(text, mention, first)]
    used = [mention for mention in own if mention.reading or mention.refusal]
    if any(mention.meaning.every for mention in used):
        limits = [mention for mention in own if mention not in used and not elapsed(mention.meaning.lasting)]
        if any(limit.meaning.times for limit in limits):
            raise Uncertain  # "do push-ups 10 times"
        used = sorted(used + limits, key=lambda mention: mention.start)
    if refusal := next((mention.refusal for mention in used if mention.refusal), None):
        return Timing(used, refusal=refusal)
    if not used:
        if found:
            raise Uncertain
        return Timing([])
    meaning = _joined([mention.meaning for mention in used])
    if not meaning.every and (len(meaning.clocks) > 1 or len(meaning.weekdays) == 2):
        raise Uncertain  # "on Monday and Friday": once each, or every week?
    try:
        reading = used[0].reading if len(used) == 1 else resolve(meaning, now, text.language)
    except Unreadable as error:
        if error.reason == "unknown":
            raise Uncertain from error
        return Timing(used, refusal=error)
    assert reading
    _check_the_rest(text, found, used, reading, first)
    return Timing(used, reading)


def outside(text: Text, rule: str, found: list[Mention]) -> list[tuple[int, int]]:
    """The rule's matches that reach beyond the time phrases."""
    covered = {at for mention in found for at in range(mention.start, mention.end)}
    return [(start, end) for start, end in text.find(rule) if not covered.issuperset(range(start, end))]


def _belongs_to_text(text: Text, mention: Mention, first: int) -> bool:
    """As in "book a table for Friday" and "the train from 8:15"."""
    at = mention.start
    if at <= first or text.tokens[at].gap == Gap.PAUSE or not (mention.reading or mention.refusal):
        return False
    if text.end_of("owner", at):
        return not (mention.meaning.end_clock or mention.meaning.end_day or mention.meaning.every)
    return text.end_of("owner", at - 1) == at


def _joined(meanings: list[Meaning]) -> Meaning:
    """A day here and a time there make one; two days or two times compete."""
    if sum(bool(meaning.names(DAY_FIELDS) or meaning.every) for meaning in meanings) > 1:
        raise Uncertain
    features: Features = {}
    for meaning in meanings:
        said = {name: value for name, value in meaning.features().items() if name not in RANKING}
        if said.keys() & features.keys():
            raise Uncertain
        features |= said
    return Meaning(**features)


def _check_the_rest(
    text: Text, found: list[Mention], used: list[Mention], reading: Reading, first: int
) -> None:
    """Words that could not be read as a time may still be meant as one."""
    if outside(text, "lead_time", found) or outside(text, "broken_time", found):
        raise Uncertain
    edges = {first} | {mention.end for mention in used}
    for start, end in outside(text, "vague_time", found):
        touches = start in edges or any(end == mention.start for mention in used)
        settled = reading.has_time and start > used[-1].start
        needs_day = not reading.has_day and not text.end_of("sequence_word", start)
        if start >= first and (touches or needs_day or not settled):
            raise Uncertain
    covered = {at for mention in found for at in range(mention.start, mention.end)}
    for at in {mention.start - 1 for mention in used} | edges if reading.has_day else range(text.size):
        if at >= first and at not in covered and _is_mistyped_time(text.keys[at], text.language):
            raise Uncertain


def _is_mistyped_time(word: str, language: Language) -> bool:
    if len(word) < _SHORTEST_TYPO or word in language.known_words:
        return False
    return not _slips(word).isdisjoint(_slips_of_day_words(language))


@cache
def _slips_of_day_words(language: Language) -> set[str]:
    return {slip for word in language.rules["day_word"].openers() for slip in _slips(word)}


def _slips(word: str) -> set[str]:
    """Two words one slip of the finger apart have one of these in common. The first letter is trusted."""
    return {word} | {word[:at] + word[at + 1 :] for at in range(1, len(word))}
