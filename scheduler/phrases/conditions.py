"""Reads what a request demands of the weather."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Literal

from scheduler.phrases.language import Text, in_each_language
from scheduler.phrases.patterns import TooInvolved
from scheduler.phrases.tokens import Gap

Demand = Literal["dry", "rain", "other"]


def weather_demand(text: str) -> Demand | None:
    """None without such a condition, and "other" for one that is not plainly about rain or its absence."""
    with suppress(TooInvolved):
        for words in in_each_language(text):
            if words.has("weather") and (clauses := list(_conditional_clauses(text, words))):
                return "other" if clauses[1:] or _is_qualified(words, clauses[0]) else _demand(words, clauses[0])
    return None


def _conditional_clauses(text: str, words: Text) -> Iterator[range]:
    """Each runs from its "if" to the next comma, full stop, order or "if". An "if so" stands for all before it."""
    taken = {at for first, end in words.find("regardless") for at in range(first, end)}
    for first, end in words.find("conditional"):
        if first not in taken:
            if_so_end = words.end_of("if_so", first)
            earliest = end if if_so_end else end + 1
            last = next((at for at in range(earliest, words.size) if _ends_clause(text, words, at)), words.size)
            taken.update(range(first, last))
            yield range(first) if if_so_end == last else range(first, last)


def _ends_clause(text: str, words: Text, at: int) -> bool:
    before = words.tokens[at - 1]
    if words.tokens[at].gap == Gap.PAUSE or (text[before.end - 1] in "?!." and before.text != "."):
        return True
    return bool(words.end_of("write", at) or words.end_of("conditional", at))


def _is_qualified(words: Text, clause: range) -> bool:
    """By "otherwise" or "heavily", by a second order that may hold anyway, or by a "not" that belongs to the order."""
    verbs = {at: end for at, end in words.find("write") if not words.end_of("reminding", at)}
    orders = [at for at, end in verbs.items() if end not in verbs]  # "Zaun streichen eintragen" is one
    return len(orders) > 1 or words.has("hedge") or any(at not in clause for at, _ in words.find("denial"))


def _demand(words: Text, clause: range) -> Demand:
    excepted = words.end_of("unless", clause.start)
    denials = bool(excepted) + _count(words, "denial", range(excepted or clause.start, clause.stop))
    is_wet, is_fair = (_count(words, rule, clause) > 0 for rule in ("wet", "fair"))
    if is_wet and denials == 1 and not is_fair:
        return "dry"
    if denials or is_wet == is_fair:  # "not sunny" need not be wet
        return "other"
    return "rain" if is_wet else "dry"


def _count(words: Text, rule: str, clause: range) -> int:
    return sum(at in clause for at, _ in words.find(rule))
