"""A calendar file's lines and their nesting.

A property is parsed only when it is asked for. icalendar's own reader parses them all, which is several
times slower, and keeps a file's custom zones for the whole process, under names that other files reuse.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from sys import intern
from typing import NamedTuple

from icalendar import Parameters
from icalendar.parser import Contentline, unescape_backslash

from scheduler.ical.events import BadCalendar

_FOLD = re.compile(rb"[\r\n](?<![\r\n]{2})[\r\n]*+[ \t]")
_LINE = re.compile(r'(?<![^\r\n])([\w-]++)((?:;(?:[^":\r\n]++|"[^"\r\n]*+")*+)?):([^\r\n]*)')
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f]")
_ESCAPES = str.maketrans({"\\": "\\\\", ";": r"\;", ",": r"\,", "\n": r"\n"})
_MOST_LINES = 2_000_000  # bounds the memory that a file can take


class Property(NamedTuple):
    parameters: str
    value: str

    def parameter(self, name: str) -> str:
        found = _parameters(self.parameters).get(name, "")
        return _CONTROLS.sub("", found if isinstance(found, str) else ",".join(found))

    @property
    def text(self) -> str:
        return _CONTROLS.sub("", unescape_backslash(self.value)).strip()


@dataclass(slots=True)
class Component:
    name: str
    properties: dict[str, list[Property]] = field(default_factory=dict)
    children: list["Component"] = field(default_factory=list)

    def all(self, name: str) -> list[Property]:
        return self.properties.get(name, [])

    def first(self, name: str) -> Property | None:
        return next(iter(self.all(name)), None)

    def text(self, name: str) -> str:
        found = self.first(name)
        return found.text if found else ""

    def number(self, name: str) -> int:
        text = self.text(name)
        return int(text) if re.fullmatch(r"\d{1,18}", text) else 0


def calendars(data: bytes) -> list[Component]:
    """A file's VCALENDARs. Raises BadCalendar."""
    root = Component("")
    nest = [root]
    for number, (name, parameters, value) in enumerate(_lines(data)):
        if number == _MOST_LINES:
            raise BadCalendar("too_many", f"the file has more than {_MOST_LINES} lines")
        if name == "BEGIN":
            component = Component(value.strip().upper())
            nest[-1].children.append(component)
            nest.append(component)
        elif name == "END":
            if len(nest) == 1 or nest.pop().name != value.strip().upper():
                raise BadCalendar("broken", f"END:{value[:40]} does not close what was begun")
        elif value:
            nest[-1].properties.setdefault(name, []).append(Property(parameters, value))
    if len(nest) > 1:
        raise BadCalendar("broken", "the file ends in the middle")
    return [component for component in root.children if component.name == "VCALENDAR"]


def _lines(data: bytes) -> Iterator[tuple[str, str, str]]:
    if not re.search(rb"(?im)(^|\r|\A\xef\xbb\xbf)BEGIN:VCALENDAR", data):
        raise BadCalendar("not_a_calendar", "the file is not an iCalendar file in UTF-8")
    try:
        text = _FOLD.sub(b"", data).decode("utf-8-sig")  # some programs fold in the middle of a character
    except UnicodeDecodeError:
        raise BadCalendar("broken", "the file is not valid UTF-8") from None
    return ((intern(line[1].upper()), intern(line[2]), line[3]) for line in _LINE.finditer(text))


@lru_cache(maxsize=1024)
def _parameters(text: str) -> Parameters:
    try:
        return Contentline(f"X{text}:").parts()[1]  # type: ignore[no-untyped-call]
    except ValueError:
        return Parameters()


def text_line(name: str, text: str) -> str:
    """Escapes here, since icalendar takes a backslash before an N for a line break."""
    return f"{name}:{_CONTROLS.sub('', text).translate(_ESCAPES)}"


def folded(line: str) -> bytes:
    return bytes(Contentline(line).to_ical()) + b"\r\n"  # type: ignore[no-untyped-call]
