"""Finds the time phrases in the middle of other words."""

from collections.abc import Collection, Container, Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import groupby

from scheduler.phrases.language import Text
from scheduler.phrases.meaning import Loose, Meaning
from scheduler.phrases.reading import Reading, Unreadable
from scheduler.phrases.resolve import first_reading
from scheduler.phrases.tokens import Spacing

_LOOK_AHEAD = 6
_RESOLVING = 40  # steps of the text's allowance, for each meaning that is tried


@dataclass(frozen=True)
class Mention:
    start: int  # in tokens
    end: int
    meaning: Meaning
    reading: Reading | None = None
    refusal: Unreadable | None = None

    @property
    def span(self) -> range:
        return range(self.start, self.end)

    @property
    def is_fragment(self) -> bool:
        """Whether it names no time by itself, as "until June" and "except Sunday" do not."""
        return not (self.reading or self.refusal)


def find_times(
    text: Text, now: datetime, first: int = 0, taken: Container[int] = (), presumed: Collection[int] = ()
) -> Iterator[Mention]:
    """From left to right, each as long as it can be.

    The words of a request begin at `first`. Tokens at `presumed` count as a time wherever they can be read as one.
    """
    openers = text.language.rules["piece"].index()[0]
    at = 0
    while at < text.size:
        mention = None
        if text.keys[at] in openers and at not in taken and _may_begin(text, at, first):
            mention = _mention_at(text, at, now, first, presumed)
        if mention:
            yield mention
        at = mention.end if mention else at + 1


def is_named(text: Text, at: int) -> bool:
    """Whether the word before makes a name of this one, as in "Frau Freitag", "room 12" and "Kim's 30th"."""
    if at == 0 or text.end_of("never_a_name", at):
        return False
    if text.end_of("ordinal", at) and (text.keys[at - 1].endswith("'s") or text.follows("possessive", at)):
        return True
    return text.follows("label" if text.tokens[at].is_number else "honorific", at)


def ends_with_number(text: Text, end: int) -> bool:
    numbers = (("count", end - 1), ("ordinal", end - 1), ("ordinal", max(0, end - 2)))
    return any(text.end_of(rule, at) >= end for rule, at in numbers)


def _may_begin(text: Text, at: int, first: int) -> bool:
    if not text.language.may_open_time(text.keys[at : at + _LOOK_AHEAD]) or at in text.timeless:
        return False
    if at in (0, first) or text.tokens[at].gap == Spacing.PAUSE:
        return True
    if text.tokens[at].gap == Spacing.NONE:  # only a dash or the like may cling to it
        before = text.tokens[at - 1]
        clings = before.gap == Spacing.NONE and text.tokens[at - 2].is_number == text.tokens[at].is_number
        if not before.is_sign or clings:
            return False
    describes = text.follows("determiner", at) and not text.end_of("never_a_name", at)  # "the 7:30 train"
    return not (describes or is_named(text, at))


def _mention_at(text: Text, at: int, now: datetime, first: int, presumed: Collection[int]) -> Mention | None:
    """The longest phrase that names a time, or else the longest fragment."""
    limit_end = text.end_of("limit", at)
    fragment = None
    for end, group in groupby(text.phrases(at), key=lambda phrase: phrase[0]):
        if not _may_end(text, end):
            continue
        is_presumed = any(position in presumed for position in range(at, end))
        meanings = [
            meaning
            for _, meaning in group
            if (is_presumed and meaning.loose < Loose.WHOLE) or _stands_out(text, at, end, meaning, first)
        ]
        if not meanings or (limit_end and end > limit_end and not any(each.repeats for each in meanings)):
            continue  # in "run for 30 minutes at 6", the length may be the text's
        if end == limit_end:
            del meanings[1:]  # the others take it apart, as "bis zum 12.3." into "bis zum 12." and "3."
        try:
            text.spend(_RESOLVING * len(meanings))
            return Mention(at, end, *first_reading(meanings, now, text.language))
        except Unreadable as error:
            if error.reason != "unknown":
                return Mention(at, end, meanings[0], refusal=error)
            fragment = fragment or Mention(at, end, meanings[0])
            if end == limit_end or meanings[0].skipped:
                break
    return fragment


def _may_end(text: Text, end: int) -> bool:
    """Not inside "Montags-Meeting" or "10:30:99", nor before the "euros" of "at 5 euros"."""
    token = text.tokens[end]
    if end - 1 in text.timeless:
        return False
    if token.gap != Spacing.PAUSE and text.end_of("counted", end) and ends_with_number(text, end):
        return False
    if token.gap != Spacing.NONE:
        return True
    if not token.is_sign:
        return text.tokens[end - 1].is_sign and not token.is_number
    following = text.tokens[end + 1]
    return following.gap != Spacing.NONE or following.is_sign or token.text not in "-:./,'"


def _stands_out(text: Text, start: int, end: int, meaning: Meaning, first: int) -> bool:
    opens = start in (0, first)
    is_set_off = opens or text.tokens[start].gap == Spacing.PAUSE
    if meaning.day and not meaning.month and not is_set_off and text.end_of("ordinal", start):
        return False  # "a gift for Kims 30th at 5"
    if meaning.loose in (Loose.NOTHING, Loose.WHOLE):
        return meaning.loose == Loose.NOTHING
    closes = _is_boundary(text, end)
    company = _has_company(meaning)
    if not closes and text.end_of("adjective", end - 1) and end - start > 1:
        # "tomorrow at 9 weekly report"
        return not (text.tokens[end - 1].capital or meaning.day or meaning.days_ahead is not None)
    if meaning.loose == Loose.NO_NOUN:
        return company or opens or closes or not text.is_noun(end)
    if meaning.loose == Loose.COMPANY:
        if not closes and any(text.end_of("day_name", at) == end for at in range(start, end)):
            return False  # "7pm Christmas party", "8pm do the dishes"
        return company or (opens and (closes or not meaning.day))
    if meaning.later and not company:  # "20 min", with no "in"
        return opens and (closes or not ends_with_number(text, end))
    begins_with_number = text.end_of("count", start) > 0
    clear_before = is_set_off or not begins_with_number or bool(meaning.end_clock and meaning.every)
    clear_after = closes or not ends_with_number(text, end)
    return clear_before and clear_after and (company or opens or not begins_with_number)


def _has_company(meaning: Meaning) -> bool:
    time = meaning.clocks or meaning.part or meaning.same_time
    day = meaning.day or meaning.days_ahead is not None or meaning.easter is not None
    kinds = (time, day, meaning.weekdays, meaning.every, meaning.year, meaning.months_ahead is not None)
    has_full_bound = any(bound and bound.month and bound.year for bound in (meaning.since, meaning.end_day))
    return sum(map(bool, kinds)) > 1 or has_full_bound


def _is_boundary(text: Text, at: int) -> bool:
    token = text.tokens[at]
    ends_sentence = text.tokens[at - 1].full_stop and ends_with_number(text, at)  # elsewhere it may abbreviate
    return token.gap == Spacing.PAUSE or token.is_sign or ends_sentence or text.end_of("boundary", at) > 0
