"""The place that a message names."""

from contextlib import suppress
from itertools import takewhile

from scheduler.phrases.language import Text, languages
from scheduler.phrases.patterns import TooInvolved
from scheduler.phrases.tokens import Gap, Token, tokenize


def sole_place(text: str, locale: str) -> str | None:
    """The capitalised name after its only "in" or "at" that has one. The text must be without its times."""
    with suppress(TooInvolved):
        words = Text(tokenize(text), next(languages(locale)), locale)
        names = [
            _name_at(text, words, first) for _, first in words.find("in_place") if not words.end_of("booking", first)
        ]
        places = {text[name[0].start : name[-1].end].rstrip("."): name for name in names if name}
        if len(places) == 1:
            place, name = places.popitem()
            has_two_words = any(token.capital and token.gap == Gap.SPACE for token in name[1:])
            return None if has_two_words and words.language.capitalises_nouns else place  # "in Berlin Minigolf"
    return None


def _name_at(text: str, words: Text, first: int) -> list[Token]:
    def belongs(at: int) -> bool:
        token = words.tokens[at]
        if token.gap == Gap.PAUSE or text[words.tokens[at - 1].end - 1] == "." or token.text == "i":
            return False
        return token.capital or (at > first and (token.is_number or (token.text == "-" and token.gap == Gap.NONE)))

    return [words.tokens[at] for at in takewhile(belongs, range(first, words.size))]
