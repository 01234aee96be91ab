"""Reads what people say of their medicines: "um 8 genommen", "skipped Ramipril", "refilled Ramipril, 30"."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum

from rapidfuzz.distance import OSA

from scheduler.phrases.clauses import Clauses, tidy
from scheduler.phrases.days import length
from scheduler.phrases.language import Text, in_each_language
from scheduler.phrases.patterns import TooInvolved
from scheduler.phrases.prescriptions import LONGEST_LINE
from scheduler.phrases.reader import read
from scheduler.phrases.reading import Unreadable
from scheduler.phrases.tokens import Spacing, tokenize

_DAY, _GRACE = timedelta(days=1), timedelta(minutes=1)
_LAST_NIGHT = timedelta(hours=18)  # a time of day that is further back is rather a slip for one that is to come
_SHORTEST_START, _SHORTEST_TYPO = 3, 6
_MEASUREMENT = re.compile(r"(?!\d\d?\.(00|15|30|45)$)\d+([.,/ -]+\d+)*")


class Deed(StrEnum):
    """The values name rules of the grammar. Their order lets "not taken yet" win over "not taken" and "taken"."""

    POSTPONED = "dose_postponed"
    SKIPPED = "dose_skipped"
    TAKEN = "dose_taken"
    REFILLED = "refilled"
    COUNTED = "stock"
    LISTING = "medicine_list"
    REPORT = "medicine_report"


@dataclass(frozen=True)
class IntakeReport:
    deed: Deed | None
    named: tuple[tuple[int, ...], ...] = ()  # for each name that was said, the medicines that it fits
    moments: tuple[datetime, ...] | None = None  # what its time may mean, latest first; empty if that is to come
    count: float | None = None  # of a stock
    note: str = ""  # what follows a comma
    unread: str = ""


def read_intake(
    text: str, titles: Mapping[int, str], now: datetime, locale: str, usual: Deed | None = None
) -> IntakeReport:
    """`usual` is what a command has said already."""
    with suppress(TooInvolved):
        if len(text) <= LONGEST_LINE:
            found = [_intake(words, titles, now, usual) for words in in_each_language(text, locale)]
            return min(found, key=lambda intake: (not intake.deed, len(intake.unread), len(intake.note)))
    return IntakeReport(None, unread=text)


def is_measurement(text: str) -> bool:
    """Under a reminder, "6.5", "72" and "135/85" are what was measured. "18.30" and "6.5." are a time and a date."""
    return bool(_MEASUREMENT.fullmatch(text.strip()))


def past_moments(text: str, now: datetime, locale: str) -> tuple[datetime, ...]:
    """The moments up to now that a time of day can mean, the latest first."""
    reading = read(text, now, locale)
    if reading.rules or not reading.has_time:
        raise Unreadable
    starts = [each.start for each in (reading, reading.other) if each]
    if not (reading.has_day or reading.relative):
        on_both_days = (datetime.combine(now - back * _DAY, start.timetz()) for start in starts for back in (0, 1))
        starts = [start for start in on_both_days if start > now - _LAST_NIGHT or start.date() == now.date()]
    return tuple(sorted((start for start in starts if start <= now + _GRACE), reverse=True))


def read_days(text: str, now: datetime, locale: str) -> int:
    """The days in "the last 3 months". A bare number counts days."""
    if text.strip().isdecimal():
        return int(text.strip()[:9])
    with suppress(TooInvolved, OverflowError, ValueError):
        for words in in_each_language(text[:LONGEST_LINE], locale):
            for clause in Clauses(words).find("report_period"):
                if len(clause.span) == words.size:
                    return (now - (now - length(clause.meaning.lasting))).days
    raise Unreadable


def _intake(words: Text, titles: Mapping[int, str], now: datetime, usual: Deed | None) -> IntakeReport:
    clauses = Clauses(words)
    named = _take_names(clauses, titles)
    deed, said = next(((deed, found) for deed in Deed if (found := clauses.take(deed))), (usual, []))
    count = said[0].meaning.amount if deed == Deed.COUNTED and said else None
    if deed in (Deed.REFILLED, Deed.COUNTED) and count is None:
        count = next((clause.meaning.amount for clause in clauses.take("stock_amount")), None)
    clauses.take("dose_filler", None)
    rest = clauses.rest().rstrip(" .!")
    spoken = words.extent(said[0].span).stop if said else 0
    head, comma, _ = rest[spoken:].partition(", ")
    note = tidy(words.source[spoken + len(head) + 2 :]) if comma and tidy(rest[spoken + len(head) :]) else ""
    for time, kept in (tidy(rest), ""), (tidy(rest[:spoken] + head), note):
        if not time:
            return IntakeReport(deed, named, count=count, note=kept)
        with suppress(Unreadable):
            if deed == Deed.TAKEN and not time.isdigit() and "/" not in time:  # the 2 of "took 2" is no hour
                return IntakeReport(deed, named, past_moments(time, now, words.locale), note=kept)
    return IntakeReport(deed, named, count=count, unread=tidy(rest))


def _take_names(clauses: Clauses, titles: Mapping[int, str]) -> tuple[tuple[int, ...], ...]:
    """A name begins at a word of a title, and goes on while further words of the same title follow."""
    words = clauses.words
    parts = {key: [token.text for token in tokenize(title)] for key, title in titles.items()}
    named: list[tuple[int, ...]] = []
    for at, token in enumerate(words.tokens[: words.size]):
        fits = tuple(key for key, own in parts.items() if any(_is_alike(words, at, word) for word in own))
        goes_on = at - 1 in clauses.taken and token.gap != Spacing.PAUSE and not words.end_of("counted", at + 1)
        if goes_on and (both := tuple(key for key in named[-1] if key in fits)) and not _begins_time(words, at):
            named[-1] = both
        elif first := tuple(key for key in fits if _may_begin(words, at, parts[key])):
            named.append(first)
        else:
            continue
        clauses.taken.add(at)
    return tuple(dict.fromkeys(named))


def _may_begin(words: Text, at: int, title: list[str]) -> bool:
    key = words.keys[at]
    is_own_word = not words.language.knows(key) and len(key) >= _SHORTEST_START
    return is_own_word or (words.tokens[at].text == title[0] and not words.end_of("dose_taken", at))


def _begins_time(words: Text, at: int) -> bool:
    return bool(words.end_of("colon_time", at) or words.end_of("before_hour", at))


def _is_alike(words: Text, at: int, word: str) -> bool:
    said = words.tokens[at].text
    if said == word or words.language.knows(words.keys[at]):
        return said == word
    is_start = len(said) >= _SHORTEST_START and word.startswith(said)
    return is_start or (len(said) >= _SHORTEST_TYPO and OSA.distance(said, word, score_cutoff=1) == 1)
