"""Cuts text into words, numbers and signs, each of which remembers where it stood. A quotation is one word."""

import re
import unicodedata
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

_LETTERS = r"(?:[^\W\d_][\u0300-\u036f]*)+"
_QUOTED = r"""(?<!\w)(?:["„“”][^"„“”\n]+["“”]|[«»][^«»\n]+[«»]|['‘‚][^'‘‚’\n]+['‘’](?!\w))"""
_ADDRESS = r"(?<![^\s(])(?:(?:https?://|www\.)\S+|[\w.+-]+@\w+\.[\w.]+|[@#][^\W\d]\w+)"
_TOKEN = re.compile(
    rf"(?P<literal>{_QUOTED}|{_ADDRESS})|"
    rf"(?P<word>{_LETTERS}(?:['’´`]{_LETTERS})?)\.?|(?P<other>[0-9]+|(?<=[0-9]),(?=[0-9])|[^\s,;()\[\]])"
)
_LITERAL = "literal\0"  # the text of a quotation or an address, which no rule matches
_PAUSE = re.compile(r"[,;()\[\]\n]")
_SIGNS = str.maketrans("’´`–—‑−", "'''----")


class Spacing(IntEnum):
    NONE = 0
    SPACE = 1
    PAUSE = 2  # a comma, a bracket or a new line


class Token(NamedTuple):
    text: str  # folded
    start: int
    end: int  # takes in the full stop after a word
    gap: Spacing  # before it
    capital: bool = False
    full_stop: bool = False

    @property
    def is_number(self) -> bool:
        return "0" <= self.text[0] <= "9"

    @property
    def is_sign(self) -> bool:
        return not self.text[0].isalnum()


@lru_cache(maxsize=4096)
def fold(word: str) -> str:
    """One spelling for "Übermorgen", "uebermorgen" and "ubermorgen"."""
    if not word.isascii():
        letters = unicodedata.normalize("NFD", word.translate(_SIGNS).casefold())
        word = "".join(letter for letter in letters if not unicodedata.combining(letter)) or word
    return word.lower().replace("ae", "a").replace("oe", "o").replace("ue", "u")


def tokenize(text: str) -> list[Token]:
    tokens: list[Token] = []
    previous = 0
    for match in _TOKEN.finditer(text):
        start, end = match.span()
        between = text[previous:start]
        if between == " " and tokens:
            gap = Spacing.SPACE
        elif not tokens or _PAUSE.search(between):
            gap = Spacing.PAUSE
        else:
            gap = Spacing.SPACE if between else Spacing.NONE
        if written := match["word"] or match["other"]:
            tokens.append(Token(fold(written), start, end, gap, written[0].isupper(), end - start > len(written)))
        else:
            tokens.append(Token(_LITERAL, start, end, gap))
        previous = end
    return tokens
