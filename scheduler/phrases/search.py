"""Finds the time phrases in the middle of other words."""

from collections.abc import Container, Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import groupby

from scheduler.phrases.language import Text
from scheduler.phrases.meaning import Loose, Meaning
from scheduler.phrases.reading import Reading, Unreadable
from scheduler.phrases.resolve import first_reading
from scheduler.phrases.tokens import Spacing

_LOOK_AHEAD = 6


@dataclass(frozen=True)
class Mention:
    start: int  # in tokens
    end: int
    meaning: Meaning
    reading: Reading | None = None  # None for a mere limit, such as "until June", and for a refusal
    refusal: Unreadable | None = None


def extent(text: Text, mention: Mention) -> tuple[int, int]:
    """Where it stands, in characters."""
    return text.tokens[mention.start].start, text.tokens[mention.end - 1].end


def find_times(text: Text, now: datetime, first: int = 0, taken: Container[int] = ()) -> Iterator[Mention]:
    """From left to right, each as long as it can be. The words of a request begin at `first`."""
    openers = text.language.rules["piece"].index()[0]
    at = 0
    while at < text.size:
        mention = None
        if text.keys[at] in openers and at not in taken and _may_begin(text, at, first):
            mention = _mention_at(text, at, now, first)
        if mention:
            yield mention
        at = mention.end if mention else at + 1


def is_named(text: Text, at: int) -> bool:
    """As in "Frau Freitag", "room 12" and "the 7:30 train"."""
    return at > 0 and text.end_of("namer", at - 1) == at and not text.end_of("never_a_name", at)


def _may_begin(text: Text, at: int, first: int) -> bool:
    if not text.language.may_open_time(text.keys[at : at + _LOOK_AHEAD]):
        return False
    if at in (0, first) or text.tokens[at].gap == Spacing.PAUSE:
        return True
    if text.tokens[at].gap == Spacing.NONE:  # only a quotation mark or the like may cling to it
        before = text.tokens[at - 1]
        clings = before.gap == Spacing.NONE and text.tokens[at - 2].is_number == text.tokens[at].is_number
        if not before.is_sign or clings:
            return False
    return not is_named(text, at)


def _mention_at(text: Text, at: int, now: datetime, first: int) -> Mention | None:
    limit_end = text.end_of("limit", at)
    for end, group in groupby(text.phrases(at), key=lambda phrase: phrase[0]):
        if not _may_end(text, end):
            continue
        meanings = [meaning for _, meaning in group if _stands_out(text, at, end, meaning, first)]
        if not meanings or (limit_end and end > limit_end and not any(each.repeats for each in meanings)):
            continue
        try:
            text.spend(40 * len(meanings))
            return Mention(at, end, *first_reading(meanings, now, text.language))
        except Unreadable as error:
            if error.reason != "unknown":
                return Mention(at, end, meanings[0], refusal=error)
            if end == limit_end:
                return Mention(at, end, meanings[0])
    return None


def _may_end(text: Text, end: int) -> bool:
    """Not inside "Montags-Meeting" or "10:30:99", nor before the "euros" of "at 5 euros"."""
    token = text.tokens[end]
    if token.gap != Spacing.PAUSE and text.end_of("counted", end) and _ends_with_number(text, end):
        return False
    if token.gap != Spacing.NONE:
        return True
    if not token.is_sign:
        return text.tokens[end - 1].is_sign
    following = text.tokens[end + 1]
    return following.gap != Spacing.NONE or following.is_sign or token.text not in "-:./,'"


def _stands_out(text: Text, start: int, end: int, meaning: Meaning, first: int) -> bool:
    if meaning.loose in (Loose.NOTHING, Loose.WHOLE):
        return meaning.loose == Loose.NOTHING
    opens = start in (0, first)
    closes = _is_boundary(text, end)
    company = _has_company(meaning)
    if not closes and text.end_of("adjective", end - 1) and end - start > 1:
        # "tomorrow at 9 weekly report"
        return not (text.tokens[end - 1].capital or meaning.day or meaning.days_ahead is not None)
    if meaning.loose == Loose.NO_NOUN:
        return company or opens or closes
    if meaning.loose == Loose.COMPANY:
        if not closes and any(text.end_of("title_word", at) == end for at in range(start, end)):
            return False  # "7pm Christmas party", "8pm do the dishes"
        return company or (opens and (closes or not meaning.day))
    if meaning.later and not company:  # "20 min", with no "in"
        return opens and (closes or not _ends_with_number(text, end))
    begins_with_number = text.end_of("count", start) > 0
    clear_before = opens or not begins_with_number or text.tokens[start].gap == Spacing.PAUSE
    clear_after = closes or not _ends_with_number(text, end)
    return clear_before and clear_after and (company or opens or not begins_with_number)


def _has_company(meaning: Meaning) -> bool:
    time = meaning.clocks or meaning.part or meaning.same_time
    day = meaning.day or meaning.days_ahead is not None or meaning.easter is not None
    kinds = (time, day, meaning.weekdays, meaning.every, meaning.year, meaning.months_ahead is not None)
    return sum(map(bool, kinds)) > 1


def _ends_with_number(text: Text, end: int) -> bool:
    numbers = (("count", end - 1), ("ordinal", end - 1), ("ordinal", max(0, end - 2)))
    return any(text.end_of(rule, at) >= end for rule, at in numbers)


def _is_boundary(text: Text, at: int) -> bool:
    token = text.tokens[at]
    ends_sentence = text.tokens[at - 1].full_stop and _ends_with_number(text, at)  # elsewhere it may abbreviate
    return token.gap == Spacing.PAUSE or token.is_sign or ends_sentence or text.end_of("boundary", at) > 0
