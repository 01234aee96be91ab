"""Reads what people say of measurements: "BP 150/90, pulse 70", "Zucker 7,2 nüchtern", "limit sugar above 10"."""

import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from scheduler import phrases
from scheduler.agenda.limits import Refused
from scheduler.measurements import words
from scheduler.measurements.values import Bounds, Quantity, Value
from scheduler.measurements.words import ANY_NAME, is_whole, quantity_called
from scheduler.medicines.phrases.intakes import read_past
from scheduler.phrases import Unreadable

LONGEST = 500  # characters
MOST_NAME_WORDS = 3
JUST_BEEN = timedelta(hours=3)

_NUMBER = r"-?\d{1,7}(?:[.,]\d{1,3})?"
_OVER = r"\s*/\s*|\s+(?:over|zu|на)\s+"
_NUMBERS = rf"{_NUMBER}(?:(?:{_OVER}){_NUMBER}){{0,2}}(?![.,:]?\d)"
_LEAD = r"(?:(?:my|mein|meine|i|ich|habe?|have)\s+){0,2}"
_LINK = r"(?:\s+(?:is|was|ist|war))?\s*[:=]?\s+|\s*[:=]\s*"
_STATEMENT = re.compile(rf"{_LEAD}(?P<name>[^\W\d].*?)(?:{_LINK})(?P<numbers>{_NUMBERS})(?P<rest>.*)", re.I | re.S)
_NEXT_STATEMENT = re.compile(rf"[\s,;]+(?:(?:and|und)\s+)?(?=(?:{ANY_NAME})(?:{_LINK})\d)|\s*\n\s*(?=.*\d)", re.I)
_OWN_UNIT = r"(?:[^\W\d]|[%°/])[^\s,;]{0,14}"
_LIMITS = re.compile(r"(?:limits?|grenzen?|grenzwerte?)\s+(?:(?:for|für)\s+)?(?P<rest>.+)", re.I | re.S)
_HIGH, _LOW = "above|over|higher than|max|über|höher als|>", "below|under|lower than|min|unter|niedriger als|<"
_SIDE = rf"(?:(?P<high>{_HIGH})|{_LOW})\s*(?P<numbers>{_NUMBERS})"
_RANGE = rf"(?:from|von)?\s*(?P<low>{_NUMBERS})\s*(?:to|bis|[-–])\s*(?P<high>{_NUMBERS})"


@dataclass(frozen=True)
class Measured:
    quantity: str
    value: Value
    at: datetime | None = None  # None: just now
    has_time: bool = True
    note: str = ""


@dataclass(frozen=True)
class Statement:
    measured: list[Measured]
    has_loose_words: bool = False  # they were kept as a note, though no comma set them apart


@dataclass(frozen=True)
class LimitOrder:
    quantity: str
    bounds: Bounds | None  # None takes the limits off


def read_statement(text: str, now: datetime, locale: str, own_names: Collection[str] | None = None) -> Statement | None:
    """Read one or more measurements. Without `own_names`, any name is taken, as it is after a command.

    A time that is named holds for all of them. Raises Refused if that is still to come.
    """
    if len(text) > LONGEST:
        return None
    parts = [_statement(part, now, locale, own_names) for part in _split(text.strip().rstrip(".!"))]
    if not all(parts):
        return None
    measured = [each for part in parts if part for each in part.measured]
    timed = [each for each in measured if each.at]
    if len({each.at for each in timed}) == 1:
        measured = [replace(each, at=timed[0].at, has_time=timed[0].has_time) for each in measured]
    return Statement(measured, any(part and part.has_loose_words for part in parts))


def read_value(text: str, locale: str) -> tuple[float, ...] | None:
    """Read "7,2" or "150/90", with nothing beside it."""
    return _numbers(text.strip(), locale) if is_whole(_NUMBERS, text) else None


def read_when(text: str, now: datetime, locale: str) -> tuple[datetime, bool]:
    """Return when something was measured, and whether that is exact. Raises Unreadable, or Refused for the future."""
    past = read_past(text, now, locale)
    if past.moments:
        # "At 7:30" may be either half of the day. It is the one that has just been, or else today's, or the usual one.
        usual = phrases.read_recent(text, now, locale, timedelta(days=1)).start.time()
        return min(
            past.moments, key=lambda at: (now - at > JUST_BEEN, at.date() != now.date(), at.time() != usual)
        ), True
    if not past.span or past.span[0] > now:
        raise Refused("not_measured_yet")
    first, last = past.span
    return min(first + (last - first) / 2, now), False


def is_blood_pressure(text: str) -> bool:
    """Return whether the words begin with two numbers such as "150/90", which can be neither a date nor a time."""
    found = re.match(rf"\s*(\d{{2,3}})(?:{_OVER})(\d{{2,3}})(?!\d)", text)
    return bool(found and int(found[1]) > int(found[2]) > 31)


def asked_for(title: str, own_names: Collection[str]) -> set[str]:
    """Return what a reminder asks to be measured. "Take the blood pressure pills" asks for nothing."""
    names = "|".join([*map(re.escape, own_names), ANY_NAME])
    pieces = re.split(rf"(?<!\w)({names})(?!\w)", title[:LONGEST], flags=re.I)
    if not all(is_whole(words.MEASURING, word) for piece in pieces[::2] for word in re.findall(r"\w+", piece)):
        return set()
    return {quantity for name in pieces[1::2] if (quantity := quantity_named(name, own_names))}


def quantity_named(name: str, own_names: Collection[str] | None) -> str | None:
    """Return the quantity of that name. Without `own_names`, a few words can name a new one."""
    if known := quantity_called(name := " ".join(name.split())):
        return known
    if own_names is not None:
        return next((own for own in own_names if own.casefold() == name.casefold()), None)
    has_time = any(is_whole(rf"{words.TIME_WORDS}|\d+", word) for word in name.split())
    return name if 0 < len(name.split()) <= MOST_NAME_WORDS and not has_time else None


def is_about_limits(text: str) -> bool:
    return bool(_LIMITS.fullmatch(text.strip()))


def read_limits(text: str, locale: str, own_names: Collection[str] | None = None) -> LimitOrder | None:
    """Read "limit bp above 160/100", "limits sugar 4 to 10 mmol/l" or "limit weight off"."""
    given = _LIMITS.fullmatch(text.strip().rstrip(".!")) if len(text) <= LONGEST else None
    start = rf"\s+(?:(?:is|goes|ist)\s+)?(?=(?:{_HIGH}|{_LOW}|from|von)\s*-?\d|-?\d|(?:off|none|aus|keine)$)"
    name, *rest = re.split(start, given["rest"], maxsplit=1, flags=re.I) if given else [""]
    if not (rest and (quantity := quantity_named(name, own_names))):
        return None
    if is_whole("off|none|aus|keine", rest[0]):
        return LimitOrder(quantity, None)
    if span := re.match(_RANGE, rest[0], re.I):
        sides, left = [("low", span["low"]), ("high", span["high"])], rest[0][span.end() :]
    else:
        sides = [("high" if side["high"] else "low", side["numbers"]) for side in re.finditer(_SIDE, rest[0], re.I)]
        left = re.sub(rf"{_SIDE}|\b(?:or|and|oder|und|ist|liegt|steigt|fällt)\b|,", " ", rest[0], flags=re.I)
    units = set(left.split())
    is_unit = len(units) <= 1 and all(is_whole(_unit_pattern(quantity), unit) for unit in units)
    if not (sides and is_unit and len(dict(sides)) == len(sides)):
        return None
    numbers = {side: _numbers(figures, locale) for side, figures in sides}
    return LimitOrder(quantity, Bounds(low=numbers.get("low", ()), high=numbers.get("high", ()), unit="".join(units)))


def _split(text: str) -> list[str]:
    """Cut before each name that follows a value. The "sugar" of "blood sugar" follows none."""
    parts, start = [], 0
    for gap in _NEXT_STATEMENT.finditer(text):
        if _STATEMENT.fullmatch(text[start : gap.start()]):
            parts.append(text[start : gap.start()])
            start = gap.end()
    return [*parts, text[start:]]


def _statement(text: str, now: datetime, locale: str, own_names: Collection[str] | None) -> Statement | None:
    if not ((found := _STATEMENT.fullmatch(text)) and (quantity := quantity_named(found["name"], own_names))):
        return None
    numbers, rest = _numbers(found["numbers"], locale), found["rest"]
    if quantity == Quantity.BLOOD_PRESSURE and (pulse := re.match(r",?\s+(\d{2,3})\s*(?=,\D|$)", rest)):
        numbers, rest = (*numbers, float(pulse[1])), rest[pulse.end() :]
    if len(numbers) not in ((2, 3) if quantity == Quantity.BLOOD_PRESSURE else (1,)):
        return None
    unit = re.match(rf"\s*({_unit_pattern(quantity)})(?![^\s,;])", rest, re.I)
    if unit and not (quantity not in words.UNITS and _is_circumstance_or_time(rest, now, locale)):
        value, rest = Value(numbers=numbers[:2], unit=unit[1]), rest[unit.end() :]
    elif re.match(rf"[^\s,;]|\s*(?:{words.GROCERY_UNITS})\b", rest, re.I):
        return None
    else:
        value = Value(numbers=numbers[:2])
    if not (said := _with_remarks(Measured(quantity, value), rest, now, locale)):
        return None
    pulses = [replace(said.measured[0], quantity=Quantity.PULSE, value=Value(numbers=numbers[2:]), note="")]
    return replace(said, measured=said.measured + pulses) if numbers[2:] else said


def _with_remarks(measured: Measured, rest: str, now: datetime, locale: str) -> Statement | None:
    """Add the time and the note that follow a value. Return None if a time or a number there is not understood."""
    circumstances = re.findall(rf"(?<!\w)(?:{words.CIRCUMSTANCES})(?!\w)", head := _first_clause(rest), re.I)
    note = rest[len(head) :].strip(" ,;")
    when = " ".join(re.sub(rf"(?<!\w)(?:{words.CIRCUMSTANCES})(?!\w)", " ", head, flags=re.I).split())
    clause = _first_clause(note)
    if not when and clause and not is_whole(words.CIRCUMSTANCES, clause) and _is_time(clause, now, locale):
        when, note = clause, note[len(clause) :].strip(" ,;")
    if re.search(rf"(?<!\w)(?:{words.VAGUELY_EARLIER})(?!\w)", when or clause, re.I) and not _is_time(
        when, now, locale
    ):
        return None
    if when and not _is_time(when, now, locale):
        request = phrases.split_request(when, now, locale)
        if request.when or request.guess or request.omission or request.refusal or re.search(r"\d", when):
            return None
        return Statement([replace(measured, note=rest.strip())], has_loose_words=True)
    at, has_time = read_when(when, now, locale) if when else (None, True)
    note = ", ".join(filter(None, [*circumstances, note]))
    return Statement([replace(measured, at=at, has_time=has_time, note=note)])


def _first_clause(text: str) -> str:
    return re.split(r"[,;](?!\d)", text, maxsplit=1)[0]


def _is_circumstance_or_time(rest: str, now: datetime, locale: str) -> bool:
    return is_whole(words.CIRCUMSTANCES, head := _first_clause(rest)) or _is_time(head, now, locale)


def _is_time(text: str, now: datetime, locale: str) -> bool:
    with suppress(Unreadable):
        return bool(read_past(text.strip(), now, locale))
    return False


def _unit_pattern(quantity: str) -> str:
    known = quantity_called(quantity)
    return words.UNITS[known] if known else _OWN_UNIT


def _numbers(figures: str, locale: str) -> tuple[float, ...]:
    """Either mark is decimal, except in "8,000", where the language groups thousands with that mark."""
    grouping = "," if locale.startswith("en") else "."
    numbers = re.split(_OVER, figures, flags=re.I)
    plain = (n.replace(grouping, "") if is_whole(rf"[1-9]\d{{0,2}}[{grouping}]\d{{3}}", n) else n for n in numbers)
    return tuple(float(number.replace(",", ".")) for number in plain)
