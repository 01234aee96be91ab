"""Decides whether the times found in a request add up to one certain time."""

from dataclasses import dataclass
from datetime import datetime
from functools import cache

from scheduler.phrases.days import elapsed
from scheduler.phrases.language import Language, Text
from scheduler.phrases.meaning import DAY_FIELDS, RANKING, Features, Meaning
from scheduler.phrases.reading import Reading, Unreadable
from scheduler.phrases.resolve import resolve
from scheduler.phrases.search import Mention, is_named
from scheduler.phrases.tokens import Spacing

_SHORTEST_TYPO = 5
_WAKING_HOURS = frozenset(str(hour) for hour in range(7, 24))
_QUOTES = frozenset('"„“”«»')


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
    if any(mention.meaning.repeats for mention in used):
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
    if not meaning.repeats and (len(meaning.clocks) > 1 or len(meaning.weekdays) == 2):
        raise Uncertain  # "on Monday and Friday": once each, or every week?
    try:
        reading = used[0].reading if len(used) == 1 else resolve(meaning, now, text.language)
    except Unreadable as error:
        if error.reason == "unknown":
            raise Uncertain from error
        return Timing(used, refusal=error)
    assert reading
    if _leaves_time_unread(text, found, used, reading):
        raise Uncertain
    return Timing(used, reading)


def outside(text: Text, rule: str, found: list[Mention]) -> list[tuple[int, int]]:
    """The rule's matches that reach beyond the time phrases."""
    covered = {at for mention in found for at in range(mention.start, mention.end)}
    return [(start, end) for start, end in text.find(rule) if not covered.issuperset(range(start, end))]


def _belongs_to_text(text: Text, mention: Mention, first: int) -> bool:
    """As in "book a table for Friday" and "the train from 8:15"."""
    at = mention.start
    if _is_quoted(text, mention):
        return True
    if at <= first or text.tokens[at].gap == Spacing.PAUSE or not (mention.reading or mention.refusal):
        return False
    if text.end_of("owner", at):
        return not (mention.meaning.end_clock or mention.meaning.end_day or mention.meaning.repeats)
    return text.end_of("owner", at - 1) == at


def _is_quoted(text: Text, mention: Mention) -> bool:
    before, after = text.keys[: mention.start], text.keys[mention.end :]
    return sum(key in _QUOTES for key in before) % 2 == 1 and not _QUOTES.isdisjoint(after)


def _joined(meanings: list[Meaning]) -> Meaning:
    """A day here and a time there make one; two days or two times compete."""
    if sum(bool(meaning.names(DAY_FIELDS) or meaning.repeats) for meaning in meanings) > 1:
        raise Uncertain
    features: Features = {}
    for meaning in meanings:
        said = {name: value for name, value in meaning.features().items() if name not in RANKING}
        if said.keys() & features.keys():
            raise Uncertain
        features |= said
    return Meaning(**features)


def _leaves_time_unread(text: Text, found: list[Mention], used: list[Mention], reading: Reading) -> bool:
    """Words that could not be read as a time may still be meant as one."""
    last = used[-1]
    edges = {mention.end for mention in used} | {mention.start - 1 for mention in used}
    by_weekday = any(mention.meaning.weekdays for mention in used)
    broken = [start for start, _ in outside(text, "broken_time", found)]
    vague_times = [start for start, _ in outside(text, "vague_time", found)]
    vague_days = [{start, end - 1} for start, end in outside(text, "vague_day", found)]
    covered = {at for mention in found for at in range(mention.start, mention.end)}
    suspects = (edges if reading.has_day else set(range(text.size))) - covered
    return (
        any(not text.tokens[end - 1].capital for _, end in outside(text, "lead_time", found))
        or any(not (reading.has_time and is_named(text, at)) for at in broken)
        or any(not reading.has_time or at < last.start for at in vague_times)
        or any(not reading.has_day or (by_weekday and ends & edges) for ends in vague_days)
        or any(_is_mistyped_time(text.keys[at], text.language) for at in suspects)
        or (not reading.has_time and any(_may_be_hour(text, mention.end) for mention in used))
        or (not reading.relative and _is_unknown_zone(text, last))
        or (len(used) > 1 and any(text.end_of("topic_glue", each.start - 1) for each in used if each.start))
    )


def _may_be_hour(text: Text, at: int) -> bool:
    """ "Tomorrow 10 eggs" or "tomorrow 10 standup"?"""
    token = text.tokens[at]
    return token.gap == Spacing.SPACE and token.text in _WAKING_HOURS and not text.end_of("counted", at + 1)


def _is_unknown_zone(text: Text, mention: Mention) -> bool:
    """As in "3pm Narnia time", unless those two words are all the text there is."""
    place = text.tokens[mention.end]
    if not place.capital or (mention.start == 0 and mention.end + 2 == text.size):
        return False
    return place.gap == Spacing.SPACE and text.end_of("zone_word", mention.end + 1) > 0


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
