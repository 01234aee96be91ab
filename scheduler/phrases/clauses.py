"""Takes the clauses that a grammar rule knows out of a line, so that the rest can be read on its own."""

from dataclasses import dataclass

from scheduler.phrases.language import Text
from scheduler.phrases.meaning import Meaning
from scheduler.phrases.tokens import Spacing


@dataclass(frozen=True)
class Clause:
    span: range
    written: str
    meaning: Meaning


class Clauses:
    def __init__(self, words: Text) -> None:
        self.words = words
        self.taken: set[int] = set()

    def find(self, rule: str) -> list[Clause]:
        """The rule's longest matches among the words that are left, from left to right."""
        words, found = self.words, list[Clause]()
        for span in words.spans(rule):
            is_free = self.taken.isdisjoint(span) and not (found and span.start < found[-1].span.stop)
            if is_free and self._stands_alone(span):
                matches = words.language.rules[rule].match(words, span.start)
                features = next(features for end, features in matches if end == span.stop)
                found.append(Clause(span, words.written(span), Meaning(**features)))
        return found

    def take(self, rule: str, most: int | None = 1) -> list[Clause]:
        """Any further ones stay, and so are not understood."""
        found = self.find(rule)[:most]
        self.drop(found)
        return found

    def drop(self, clauses: list[Clause]) -> None:
        self.taken.update(at for clause in clauses for at in clause.span)

    def rest(self) -> str:
        """The line with spaces in place of what was taken, so that every other word keeps its position."""
        letters = list(self.words.source)
        for token in (self.words.tokens[at] for at in self.taken):
            letters[token.start : token.end] = " " * (token.end - token.start)
        return "".join(letters)

    def _stands_alone(self, span: range) -> bool:
        """The 12 of "B12", the 8 of "at 8 drops" and the 7 of "noch 7 Tage" belong to their neighbours."""
        words = self.words
        first, last, following = words.tokens[span.start], words.tokens[span.stop - 1], words.tokens[span.stop]
        is_hour = first.is_number and first.gap == Spacing.SPACE and words.follows("before_hour", span.start)
        counts = last.is_number and following.gap != Spacing.PAUSE and words.end_of("counted", span.stop)
        return not (first.gap == Spacing.NONE or (is_hour and int(first.text) <= 24) or counts)


def tidy(text: str) -> str:
    """Without the spaces and commas that taking clauses out has left over."""
    return ", ".join(filter(None, (" ".join(part.split()).strip(" :;") for part in text.split(", ")))).strip(" ,")
