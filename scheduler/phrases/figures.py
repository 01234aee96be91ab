"""Tells the numbers in a request's text that count or name something from those that may be a time."""

import re
from collections.abc import Iterator
from datetime import datetime

from scheduler.phrases.language import Text
from scheduler.phrases.search import is_named
from scheduler.phrases.timing import Timing
from scheduler.phrases.tokens import Spacing

_SIGNS = frozenset(".,:/-+")
_LAST_DAY, _LAST_HOUR = 31, 23
_YEARS_AHEAD = 5
_PACKED_TIME = re.compile(r"([01]?\d|2[0-3])[0-5]\d")
_OFFSET = re.compile(r"[+-][01]\d:?[0-5]\d|[+-]1?\d")


def loose_figures(text: Text, body: set[int], timing: Timing, now: datetime) -> Iterator[range]:
    """The numbers among the tokens of `body` that could be an hour, a date, a range or an offset."""
    end = 0
    for at in sorted(body):
        if at >= end and (text.tokens[at].is_number or text.end_of("spelled_number", at)):
            figure = _figure_at(text, at, body)
            end = figure.stop
            if not (_is_part_of_name(text, at) or _is_text(text, figure, body, timing, now)):
                yield figure


def _figure_at(text: Text, at: int, body: set[int]) -> range:
    """All of "+05:30", "1-0-1", "30th" or a telephone number."""
    tokens = text.tokens
    start = at - (text.keys[at - 1] in ("+", "-") and tokens[at].gap == Spacing.NONE != tokens[at - 1].gap)
    end = at + 1
    while end in body and tokens[at].is_number:
        if tokens[end].is_number and tokens[end].gap != Spacing.PAUSE:
            end += 1
        elif text.keys[end] in _SIGNS and tokens[end + 1].is_number and end + 1 in body:
            end += 2
        else:
            break
    return range(start, max(end, text.end_of("ordinal", end - 1)))


def _is_part_of_name(text: Text, at: int) -> bool:
    """As in "B12", "Covid-19" and "room 12"."""
    clings = text.tokens[at].gap == Spacing.NONE
    word = at - 1 - (text.keys[at - 1] == "-" and text.tokens[at - 1].gap == Spacing.NONE)
    leads_to_time = text.keys[word] in _SIGNS | {"~"} or text.end_of("time_preposition", word)
    return is_named(text, at) or (clings and not leads_to_time and not text.tokens[word].is_number)


def _is_text(text: Text, figure: range, body: set[int], timing: Timing, now: datetime) -> bool:
    start, end = figure.start, figure.stop
    numbers = [text.tokens[at].text for at in figure if text.tokens[at].is_number]
    is_introduced = text.follows("time_preposition", start)
    is_whole_title = timing.has_time and len(body) == 1
    is_share = text.end_of("fraction", start) == end and text.end_of("part_of", end)  # "3/4 of a pill"
    if is_whole_title or (end in body and (is_share or text.end_of("measure", end))):
        return True
    if _OFFSET.fullmatch(text.written(figure)) and text.tokens[start].gap != Spacing.PAUSE:
        return False
    if any(len(number) > 4 or int(number) > _LAST_DAY for number in numbers[:1] + numbers[2:]):
        is_year = numbers[0] in map(str, range(now.year, now.year + _YEARS_AHEAD)) and not text.is_noun(end)
        looks_like_clock = len(numbers) <= 2 and all(map(_PACKED_TIME.fullmatch, numbers))
        has_room = is_introduced or len(numbers) > 1 or text.follows("joiner", start) or not timing.has_time
        return not is_year and (not (looks_like_clock and has_room) or (end in body and text.is_plural(end)))
    if is_introduced:
        return False
    is_amount = text.end_of("plain_amount", start) == end
    if end in body and (text.is_plain_word(end) or text.keys[end] == "-"):
        return _counts(text, figure, timing) if is_amount or text.end_of("ordinal", start) == end else False
    names_product = start - 1 in body and text.tokens[start].gap == Spacing.SPACE and text.tokens[start - 1].capital
    return timing.has_time and timing.has_day and is_amount and names_product  # "Omega 3"


def _counts(text: Text, figure: range, timing: Timing) -> bool:
    """Whether the word after a number is what it counts: "2 loaves", but not "tomorrow 9 standup"."""
    start, end = figure.start, figure.stop
    if len(figure) > 1:  # "3rd", "1/2" and "1.5" may be days
        return text.is_noun(end) or (timing.has_time and timing.has_day and not text.end_of("ordinal", start))
    number = int(text.tokens[start].text) if text.tokens[start].is_number else 2
    if timing.has_time or not 1 < number <= _LAST_HOUR:
        return True
    follows_day = any(text.follows(rule, start) for rule in ("near_day", "any_weekday", "date"))
    if number >= text.language.first_waking_hour and (follows_day or start == 0):
        return False
    return text.is_plural(end) or (text.is_plain_word(end + 1) and text.is_plural(end + 1))
