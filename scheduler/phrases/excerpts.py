"""A message cut down or reworded, so that the times in what remains are the ones that matter."""

import re
from contextlib import suppress

from scheduler.phrases.cues import speaks_of
from scheduler.phrases.language import in_each_language
from scheduler.phrases.patterns import TooInvolved


def before_reminding(text: str) -> str:
    """The "Vet at 10," of "Vet at 10, remind me an hour before"."""
    return _before("reminding", text)


def before_target(text: str) -> str:
    """The "move Monday's entry" of "move Monday's entry to Friday"."""
    return _before("target", text) if speaks_of("changing", text) else text


def before_source(text: str) -> str:
    """The "remove Priya" of "remove Priya from lunch"."""
    return _before("out_of", text)


def with_days_apart(text: str) -> str:
    """Set off by brackets, so that the day of "Thursday's lunch" or "my Friday slot" is read as one."""
    text = re.sub(r"['’]s\b", ")", text)
    with suppress(TooInvolved):
        days = [words.tokens[at + 1] for words in in_each_language(text) for at, _ in words.find("day_as_name")]
        for start, end in sorted(((day.start, day.end) for day in days), reverse=True):
            text = f"{text[:start]}({text[start:end]}){text[end:]}"
    return text


def as_a_move(text: str) -> str:
    """There "same time" is the item's and not the clock's, and "until Friday" is no limit."""
    rules = ["as_it_is"] + ["put_off_until"] * speaks_of("moving", text)
    with suppress(TooInvolved):
        for words in list(in_each_language(text)):
            for at, end in (span for rule in rules for span in words.find(rule)):
                start, stop = words.tokens[at].start, words.tokens[end - 1].end
                text = text[:start] + " " * (stop - start) + text[stop:]
    return text


def _before(rule: str, text: str) -> str:
    with suppress(TooInvolved):
        starts = (words.tokens[at].start for words in in_each_language(text) for at, _ in words.find(rule))
        return text[: min(starts, default=None)]
    return text
