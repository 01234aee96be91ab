"""The patterns that a grammar is made of. Each finds every way in which it matches at a position."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, field

from scheduler.phrases.meaning import LISTS, RANKING, Features, Meaning, unite
from scheduler.phrases.tokens import Spacing, Token

Match = tuple[int, Features]  # where it ends, and what it says
NUMBER = "0"  # stands for any digits among the tokens that a pattern can begin with
_END = Token("\0", 0, 0, Spacing.PAUSE)
_LONGEST_LIST = 12


class TooInvolved(Exception):
    """The text has used up its allowance of work, as a page of bare numbers does."""


class Input:
    """Tokens, and what is already known about them."""

    def __init__(self, tokens: list[Token], allowance: int) -> None:
        self.tokens = [*tokens, _END]
        self.keys = [NUMBER if token.is_number else token.text for token in self.tokens]
        self.known: dict[tuple[Pattern, int], list[Match]] = {}
        self.allowance = allowance

    def spend(self, work: int) -> None:
        self.allowance -= work
        if self.allowance < 0:
            raise TooInvolved


class Pattern(ABC):
    @abstractmethod
    def match(self, text: Input, at: int) -> list[Match]: ...

    def openers(self) -> Iterable[str]:
        """The tokens that it can begin with."""
        return ()

    def may_be_empty(self) -> bool:
        return False

    def children(self) -> Iterable["Pattern"]:
        return ()


@dataclass(eq=False)
class Words(Pattern):
    meanings: dict[str, Features]

    def match(self, text: Input, at: int) -> list[Match]:
        features = self.meanings.get(text.keys[at])
        return [] if features is None else [(at + 1, features)]

    def openers(self) -> Iterable[str]:
        return self.meanings


@dataclass(eq=False)
class Digits(Pattern):
    values: range
    widths: range
    fields: list[str]  # all but the first take two digits each
    decimals: bool = False

    def match(self, text: Input, at: int) -> list[Match]:
        digits = text.tokens[at].text
        if len(digits) not in self.widths or not text.tokens[at].is_number or int(digits) not in self.values:
            return []
        features: Features = {}
        value = int(digits)
        for name in self.fields[:0:-1]:
            value, features[name] = divmod(value, 100)
        for name in self.fields[:1]:
            features[name] = _held(name, value / 10 ** len(digits) if self.decimals else value)
        return [(at + 1, features)]

    def openers(self) -> Iterable[str]:
        return (NUMBER,)


@dataclass(eq=False)
class Mark(Pattern):
    """Takes no token: adds features, or demands something of the next token."""

    features: Features = field(default_factory=dict)
    gap: Spacing | None = None
    capital: bool = False

    def match(self, text: Input, at: int) -> list[Match]:
        token = text.tokens[at]
        fits = (self.gap is None or self.gap == token.gap) and (token.capital or not self.capital)
        return [(at, self.features)] if fits else []

    def may_be_empty(self) -> bool:
        return True


@dataclass(eq=False)
class Sequence(Pattern):
    parts: list[Pattern]

    def match(self, text: Input, at: int) -> list[Match]:
        matches = self.parts[0].match(text, at)
        for part in self.parts[1:]:
            if not matches:
                break
            matches = _follow(matches, part, text)
        return matches

    def openers(self) -> Iterable[str]:
        for part in self.parts:
            yield from part.openers()
            if not part.may_be_empty():
                return

    def may_be_empty(self) -> bool:
        return all(part.may_be_empty() for part in self.parts)

    def children(self) -> Iterable[Pattern]:
        return self.parts


@dataclass(eq=False)
class Alternatives(Pattern):
    """A rule, or a group in brackets. Only the options that can begin with the next token are tried."""

    options: list[Pattern] = field(default_factory=list)
    _index: tuple[dict[str, list[Pattern]], list[Pattern]] | None = None

    def match(self, text: Input, at: int) -> list[Match]:
        by_opener, empty = self._index or self.index()
        options = by_opener.get(text.keys[at], empty)
        if not options:
            return []
        matches = text.known.get((self, at))
        if matches is None:
            text.spend(len(options))
            matches = text.known[self, at] = [match for option in options for match in option.match(text, at)]
        return matches

    def index(self) -> tuple[dict[str, list[Pattern]], list[Pattern]]:
        if self._index is None:
            empty = [option for option in self.options if option.may_be_empty()]
            by_opener: dict[str, list[Pattern]] = {}
            for option in self.options:
                for opener in set(option.openers()):
                    options = by_opener.setdefault(opener, empty.copy())
                    if option not in empty:
                        options.append(option)
            self._index = by_opener, empty
        return self._index

    def openers(self) -> Iterable[str]:
        return self.index()[0]

    def may_be_empty(self) -> bool:
        return bool(self.index()[1])

    def children(self) -> Iterable[Pattern]:
        return self.options


@dataclass(eq=False)
class _Wrapper(Pattern):
    inner: Pattern

    def openers(self) -> Iterable[str]:
        return self.inner.openers()

    def may_be_empty(self) -> bool:
        return self.inner.may_be_empty()

    def children(self) -> Iterable[Pattern]:
        return (self.inner,)


class Optional(_Wrapper):
    def match(self, text: Input, at: int) -> list[Match]:
        return [(at, {}), *self.inner.match(text, at)]

    def may_be_empty(self) -> bool:
        return True


class Repeated(_Wrapper):
    def match(self, text: Input, at: int) -> list[Match]:
        matches: list[Match] = []
        longest = self.inner.match(text, at)
        for _ in range(_LONGEST_LIST):
            if not longest:
                break
            matches += longest
            longest = _follow(longest, self.inner, text)
        return matches


@dataclass(eq=False)
class Capture(_Wrapper):
    """Puts what the inner pattern says, a plain value or a Meaning of its own, into a field."""

    name: str

    def match(self, text: Input, at: int) -> list[Match]:
        matches = []
        for end, inner in self.inner.match(text, at):
            if "value" in inner:
                outer = inner.copy()
                value = outer.pop("value")
            else:
                outer = {name: inner[name] for name in RANKING if name in inner}
                value = Meaning(**inner)
            outer[self.name] = _held(self.name, value)
            matches.append((end, outer))
        return matches


def _follow(matches: list[Match], pattern: Pattern, text: Input) -> list[Match]:
    text.spend(len(matches))
    return [
        (end, united)
        for middle, first in matches
        for end, second in pattern.match(text, middle)
        if (united := unite(first, second)) is not None
    ]


def _held(name: str, value: object) -> object:
    return (value,) if name in LISTS else value
