"""Finds what is left in a request's text that could belong to its schedule.

Every word of the grammar's calendar and every number is a suspect, wherever it stands. It is cleared only if the
words around it make it text, so a wording that the grammar does not know is not confirmed.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from zoneinfo import ZoneInfo

from scheduler.phrases.days import elapsed
from scheduler.phrases.figures import loose_figures
from scheduler.phrases.language import Text
from scheduler.phrases.meaning import DAY_FIELDS, Meaning
from scheduler.phrases.repeats import is_repeat
from scheduler.phrases.search import Mention, ends_with_number, is_named
from scheduler.phrases.timing import Purpose, Timing, is_owned
from scheduler.phrases.tokens import Spacing

_LONGEST_ZONE_NAME = 3  # words
_ZONE_LETTERS = range(2, 6)


@dataclass
class Inspection:
    text: Text
    found: list[Mention]
    timing: Timing
    body: list[int]  # the tokens of the request's text
    first: int
    purpose: Purpose
    now: datetime

    def suspects(self) -> list[range]:
        """Runs of tokens, in the text or at the edge of a time, that may mean more than was read."""
        open_to_doubt = set(self.body) - self._cleared
        in_text = [
            *(mention.span for mention in self.found),
            *self._calendar_words(),
            *self._hints(),
            *loose_figures(self.text, open_to_doubt, self.timing, self.now),
        ]
        spans = [span for span in in_text if not open_to_doubt.isdisjoint(span)]
        for mention in self.timing.used:
            spans += [*self._at_edges(mention), *self._unknown_zone(mention)]
        if self._is_ambiguous():
            spans += [mention.span for mention in self.timing.used]
        return spans

    @cached_property
    def _repeats(self) -> bool:
        return is_repeat(self.timing.meaning)

    @cached_property
    def _cleared(self) -> set[int]:
        """The tokens that look like a time and are text."""
        text = self.text
        cleared = set(text.timeless)
        for mention in self.found:
            if self._adds_nothing(mention):
                cleared.update(mention.span)
        for span in text.spans("attribute"):
            if is_named(text, span.start) or self._describes_noun(span):
                cleared.update(span)
        return cleared

    def _adds_nothing(self, mention: Mention) -> bool:
        """Whether the text claims it and the schedule has no room for it: "tomorrow at 9, book a table for Friday"."""
        meaning = mention.meaning
        if self.timing.meaning.is_within_day or not self.timing.has_time or meaning.repeats:
            return False
        if meaning.said().keys() == {"lasting"}:  # "run for 30 minutes"
            return all(length.unit in ("second", "minute") for length in meaning.lasting) or (
                not self._repeats and 0 < elapsed(meaning.lasting).total_seconds() <= 4 * 3600
            )
        is_deadline = self.purpose == Purpose.REMINDER and self.text.end_of("deadline", mention.start)
        if not (is_deadline or (is_owned(self.text, mention, self.first) and not (meaning.lasting or meaning.since))):
            return False
        names_day = meaning.names(DAY_FIELDS) or meaning.end_day
        if self._repeats:
            return not (names_day or meaning.end_clock)
        return self.timing.has_day or not names_day

    def _describes_noun(self, span: range) -> bool:
        """As in "the 7:30 train", "my morning pills" and "Montags-Meeting", if the schedule has its own such part."""
        text = self.text
        is_time_of_day = text.end_of("time_attribute", span.start) == span.stop
        if not self.timing.has_time or not (self.timing.has_day or is_time_of_day):
            return False
        if text.keys[span.stop] == "-" and text.tokens[span.stop].gap == Spacing.NONE:
            return text.is_plain_word(span.stop + 1) and not text.end_of("calendar_word", span.stop + 1)
        is_adjective = text.end_of("adjective", span.start) and text.tokens[span.start].capital
        is_introduced = text.follows("determiner", span.start) or text.follows("article", span.start)
        is_introduced |= text.keys[span.start].endswith("'s")
        return bool(is_adjective or is_introduced) and text.is_noun(span.stop) and span.stop in self.body

    def _calendar_words(self) -> Iterator[range]:
        text = self.text
        for span in text.spans("calendar_word"):
            is_title_after_time = span.start not in self.body and text.tokens[span[-1]].capital  # "14:00 Second"
            if not is_title_after_time:
                yield span
        yield from (range(at, at + 1) for at in self.body if text.is_near_calendar_word(at) and not is_named(text, at))
        if self._repeats:
            yield from text.spans("repeat_word")
        if self.timing.meaning.is_within_day:
            yield from text.spans("window_word")
        if self._repeats or not self.timing.has_day:  # "sun" and "Christmas" are mostly no days
            for span in text.spans("day_name"):
                is_thing = text.follows("determiner", span.start) or text.is_noun(span.stop)
                if not (is_thing or is_named(text, span.start) or text.end_of("function_word", span.start)):
                    yield span

    def _hints(self) -> Iterator[range]:
        """Words such as "after lunch", which are text only beside a time that they cannot change."""
        text = self.text
        is_fixed = self.timing.has_time and not self.timing.meaning.is_within_day
        last = max((mention.start for mention in self.timing.used), default=0)
        for span in text.spans("vague_time"):
            is_another = text.follows("joiner", span.start)
            may_shift = span.start < last or self._repeats  # "before the call at 3", "daily at 9, after the operation"
            if not is_fixed or is_another or (may_shift and not text.end_of("routine", span.start)):
                yield span

    def _at_edges(self, mention: Mention) -> Iterator[range]:
        """Words that hang on a time which was read, and a number at its end that may be the text's."""
        text, start, end = self.text, mention.start, mention.end
        if start - 1 in self.body and text.tokens[start].gap != Spacing.PAUSE:
            is_topic = len(self.timing.used) > 1 and text.follows("topic_glue", start)
            if is_topic or text.follows("binder", start):
                yield range(start - 1, end)
        if end not in self.body:
            return
        if text.end_of("or", end) or (text.end_of("joiner", end) and end == self.body[0]):
            yield range(end, min(end + 2, text.size))
        if ends_with_number(text, end) and text.is_noun(end):
            is_spaced_minute = text.tokens[end - 1].gap == Spacing.SPACE and text.follows("before_minute", end - 1)
            is_full_date = mention.meaning.month and text.keys[end - 1] == "."
            if (is_spaced_minute and end - start > 2) or (self.body[0] < start and not is_full_date):
                yield range(end - 1 - (not text.end_of("count", end - 1)), end + 1)  # "at 5 Baker Street"

    def _unknown_zone(self, mention: Mention) -> Iterator[range]:
        """As in "3pm Narnia time" and "3pm XYT", unless that is all the text there is."""
        text, at, reading = self.text, mention.end, self.timing.reading
        if not (reading and mention.meaning.clocks and at in self.body):
            return
        ends = [end for each in range(at + 1, at + 1 + _LONGEST_ZONE_NAME) if (end := self._zone_word_end(each))]
        word = text.written(range(at, at + 1)).rstrip(".")
        if word.isupper() and len(word) in _ZONE_LETTERS and not text.is_plain_word(at + 1):
            ends.append(at + 1)
        for end, features in text.language.rules["place_with_zone"].match(text, at):
            is_elsewhere = reading.start.astimezone(ZoneInfo(features["zone"])).utcoffset() != reading.start.utcoffset()
            if is_elsewhere and not (self.purpose == Purpose.APPOINTMENT and text.end_of("in_place", at)):
                ends.append(end)
        if ends and len(self.body) > ends[0] - at:
            yield range(at, ends[0])

    def _zone_word_end(self, at: int) -> int:
        in_reach = at < self.text.size and not any(self.text.follows("glue", at - back) for back in range(3))
        return self.text.end_of("zone_word", at) if in_reach else 0

    def _is_ambiguous(self) -> bool:
        """Whether the time itself leaves open if it repeats: "on Monday and Friday", "starting Monday"."""
        meaning, reading = self.timing.meaning, self.timing.reading
        if not reading:
            return False
        if not meaning.repeats and (len(meaning.weekdays) == 2 or _lists_hours(meaning)):
            return True
        if meaning.is_within_day and meaning.part and not meaning.clocks:
            return True  # "hourly in the afternoon" names no end
        if self.purpose == Purpose.APPOINTMENT:
            return False
        if reading.rules:  # a reminder has no end, so "daily from 8 to 20" means more than 08:00
            return bool(reading.end and meaning.end_clock)
        return bool(meaning.since or (reading.end and reading.end.date() > reading.start.date()))


def _lists_hours(meaning: Meaning) -> bool:
    return len(meaning.clocks) > 1 and not meaning.weekdays and not all(clock.part for clock in meaning.clocks)
