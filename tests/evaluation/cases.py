"""The conversations of the TOML files here, and the rows that each should leave."""

import tomllib
from pathlib import Path

from pydantic import BaseModel

LANGUAGES = "de", "en"


class Given(BaseModel, extra="forbid"):
    """An item that is on the agenda beforehand. They are numbered from 1."""

    book: str | None = None
    remind: str | None = None
    when: str
    place: str | None = None


class Wanted(BaseModel, extra="forbid"):
    book: str | None = None  # a new appointment whose title matches this pattern,
    remind: str | None = None  # or a new reminder,
    id: int | None = None  # or a given item
    at: str | list[str] = []  # its only start, or the first starts of a series; a bare day is all-day
    place: str | None = None
    before: int | None = None  # minutes
    cancelled: bool = False


class Case(BaseModel, extra="forbid"):
    language: str
    kind: str
    number: int  # within its file and kind
    held_aside: bool  # from tuning
    given: list[Given]
    says: list[str] = []  # one after the other, whatever the replies are
    forwards: str | None = None  # in an extraction, the person then taps every Add
    written: str | None = None  # when the forwarded message was
    rows: list[Wanted] = []  # nothing else may change
    asks: bool = False  # the last reply must ask something,
    or_rows: list[Wanted] = []  # unless these are stored

    @property
    def name(self):
        return f"{'aside-' * self.held_aside}{self.language}-{self.kind}-{self.number}"

    @property
    def suits_baseline(self):
        """It cannot look up, change or repeat anything."""
        return self.kind not in ("changes", "repeats", "agenda") and not any(row.id for row in self.rows)


def load():
    cases = []
    for language in LANGUAGES:
        tuning, aside = _read(f"{language}.toml"), _read(f"{language}.aside.toml")
        given = tuning.pop("given")
        cases += [
            Case(language=language, kind=kind, number=number, held_aside=kinds is aside, given=given, **fields)
            for kinds in (tuning, aside)
            for kind, listed in kinds.items()
            for number, fields in enumerate(listed, 1)
        ]
    return cases


def _read(name):
    return tomllib.loads(Path(__file__).with_name(name).read_text("utf-8"))
