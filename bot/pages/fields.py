"""The values of a form or of a query string, read as what they stand for."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import UTC, date, datetime, time
from typing import Self, TypeVar
from urllib.parse import parse_qsl, urlencode

T = TypeVar("T")

MOST_FIELDS = 2000
YEARS = range(1900, 2400)


class InvalidField(Exception):
    """A field is missing, or holds something other than it should."""

    def __init__(self, name: str) -> None:
        self.name = name


class Fields:
    """Each name has a list of texts. An empty text counts as no value."""

    def __init__(self, pairs: Iterable[tuple[str, str]] = ()) -> None:
        self._values: dict[str, list[str]] = {}
        for name, value in pairs:
            if text := value.replace("\r\n", "\n").replace("\0", "").strip():
                self._values.setdefault(name, []).append(text)

    @classmethod
    def parse(cls, encoded: str) -> Self:
        try:
            return cls(parse_qsl(encoded, max_num_fields=MOST_FIELDS))
        except ValueError:
            raise InvalidField("") from None

    @classmethod
    def of(cls, values: Mapping[str, object]) -> Self:
        """Return the fields that a browser would send for these values. A list gives several, and a bool a checkbox."""
        lists = {name: value if isinstance(value, list) else [value] for name, value in values.items()}
        return cls((name, _as_text(each)) for name, listed in lists.items() for each in listed)

    def __iter__(self) -> Iterator[tuple[str, str]]:
        return ((name, value) for name, values in self._values.items() for value in values)

    def __contains__(self, name: str) -> bool:
        return name in self._values

    def encoded(self) -> str:
        return urlencode(list(self))

    def replacing(self, values: Mapping[str, object]) -> "Fields":
        """Return a copy with these values. None removes a field."""
        return Fields([*((name, value) for name, value in self if name not in values), *Fields.of(values)])

    def texts(self, name: str) -> list[str]:
        return self._values.get(name, [])

    def text(self, name: str) -> str:
        return self._values.get(name, [""])[-1]

    def number(self, name: str) -> int | None:
        return self._read(name, _whole_number)

    def numbers(self, name: str) -> list[int]:
        return [_converted(name, text, _whole_number) for text in self.texts(name)]

    def day(self, name: str) -> date | None:
        return self._read(name, lambda text: _within_years(date.fromisoformat(text)))

    def clock(self, name: str) -> time | None:
        return self._read(name, lambda text: datetime.strptime(text[:5], "%H:%M").time())

    def moment(self, name: str) -> datetime | None:
        """Read an instant that a page has written into a link or a hidden field."""
        return self._read(name, lambda text: datetime.fromtimestamp(_whole_number(text), UTC))

    def _read(self, name: str, convert: Callable[[str], T]) -> T | None:
        return _converted(name, self.text(name), convert) if name in self else None


def required(name: str, read: Callable[[str], T | None]) -> T:
    """Read a field that must have a value, as in `required("date", fields.day)`."""
    if (value := read(name)) is None or value == "":
        raise InvalidField(name)
    return value


def _converted(name: str, text: str, convert: Callable[[str], T]) -> T:
    try:
        return convert(text)
    except (ValueError, OverflowError, OSError):
        raise InvalidField(name) from None


def _whole_number(text: str) -> int:
    if not re.fullmatch(r"-?[0-9]{1,15}", text):
        raise ValueError(text)
    return int(text)


def _within_years(day: date) -> date:
    if day.year not in YEARS:
        raise ValueError(day)
    return day


def _as_text(value: object) -> str:
    match value:
        case None | False:
            return ""
        case True:
            return "on"
        case datetime():
            return str(int(value.timestamp()))
        case time():
            return f"{value:%H:%M}"
    return str(value)
