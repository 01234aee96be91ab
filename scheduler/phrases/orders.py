"""Plain messages that ask for something other than a new entry. Each is read whole, or not at all."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from scheduler.phrases.days import duration
from scheduler.phrases.language import Text, in_each_language
from scheduler.phrases.meaning import Meaning
from scheduler.phrases.omissions import omission
from scheduler.phrases.patterns import TooInvolved
from scheduler.phrases.reading import Reading, Unreadable
from scheduler.phrases.resolve import first_reading
from scheduler.phrases.search import find_times

_LONGEST_ORDER = 200
_SATURDAY = 5


@dataclass(frozen=True)
class AgendaQuery:
    first: date
    last: date


@dataclass(frozen=True)
class WeatherQuery:
    place: str | None
    when: str | None  # in the person's words


@dataclass(frozen=True)
class Subject:
    """How an order names what it is about."""

    words: str  # of its title; may be empty
    at: Reading | None  # its day or time


@dataclass(frozen=True)
class CancelOrder:
    subject: Subject


@dataclass(frozen=True)
class MoveOrder:
    subject: Subject
    target: Reading | timedelta


Order = AgendaQuery | WeatherQuery | CancelOrder | MoveOrder


def plain_order(text: str, now: datetime, locale: str) -> Order | None:
    if len(text) > _LONGEST_ORDER:
        return None
    with suppress(TooInvolved):
        for words in in_each_language(text, locale):
            span = _trimmed(words, range(words.past("opener", 0), words.size), "closer")
            if not span or any(words.has(rule) for rule in ("condition", "negation")):
                continue
            for read_as in (_cancel_order, _move_order, _weather_query, _agenda_query):
                if order := read_as(words, span, now):
                    return order
    return None


def split_weather_query(text: str, locale: str) -> WeatherQuery:
    """For the argument of a command: a place, a time, or both in either order."""
    with suppress(TooInvolved):
        queries = [_place_and_time(words, range(words.size)) for words in in_each_language(text, locale)]
        return min(queries, key=lambda query: len(query.place or ""))
    return WeatherQuery(text, None)


def _agenda_query(words: Text, span: range, now: datetime) -> AgendaQuery | None:
    """All but the day must be words of such a question: "what's on tomorrow?", "was steht Freitag an?"."""
    if not words.end_of("agenda_question", span.start):
        return None
    today = now.date()
    if not (rest := _trimmed(words, span, "agenda_word")):
        return AgendaQuery(today, today)
    starts = range(max(span.start, rest.start - 2), rest.start + 1)  # with the "on the" of "on the weekend"
    meanings = [meaning for start in starts for meaning in _meanings(words, range(start, rest.stop))]
    try:
        reading = first_reading(meanings, now, words.language)[1]
    except Unreadable:
        week = meanings and omission(meanings[0], "", now)
        return AgendaQuery(week.days[0], week.days[-1]) if week and week.days else None
    first = reading.start.date()
    if reading.rules:
        return None
    if words.has("weekend") and first.weekday() == _SATURDAY:
        is_under_way = today.weekday() >= _SATURDAY and meanings[0].which is None
        first -= timedelta(weeks=is_under_way and first > today)
        return AgendaQuery(max(first, today), first + timedelta(1))
    if meanings[0].said() == {"weekdays": (today.weekday(),)}:
        first = today  # on a Friday, "what's on Friday?" asks about today
    return AgendaQuery(first, reading.end.date() if reading.end else first)


def _weather_query(words: Text, span: range, _: datetime) -> WeatherQuery | None:
    if not words.end_of("weather_question", span.start):
        return None
    query = _place_and_time(words, span)
    is_place = not query.place or words.has("weather_place") or query.place[0].isupper() or len(span) == 2
    return query if is_place else None


def _place_and_time(words: Text, span: range) -> WeatherQuery:
    span = _trimmed(words, span, "weather_word")
    cuts = [(span[cut:], span[:cut]) for cut in range(len(span))] + [
        (span[:cut], span[cut:]) for cut in range(len(span))
    ]
    timed = [(when, place) for when, place in cuts if _names_day_or_time(words, when)]
    when, place = max(timed, key=lambda cut: len(cut[0]), default=(range(0), span))
    place = _trimmed(words, place, "weather_word")
    return WeatherQuery(words.written(place).rstrip(".") if place else None, words.written(when) if when else None)


def _names_day_or_time(words: Text, span: range) -> bool:
    """A bare number is a postcode, and the "Sun" of "Sun Valley" or a zone's name is a place."""
    is_number = len(span) == 1 and words.tokens[span.start].is_number
    opens_name = bool(span) and words.end_of("day_name", span.start) == span.stop and words.tokens[span.stop].capital
    return not (is_number or opens_name) and any(not meaning.zone for meaning in _meanings(words, span))


def _cancel_order(words: Text, span: range, now: datetime) -> CancelOrder | None:
    subject = _subject(words, _without_verb(words, span, "remove"), now)
    return CancelOrder(subject) if subject else None


def _move_order(words: Text, span: range, now: datetime) -> MoveOrder | None:
    span = _without_verb(words, span, "move")
    for at in span[1:]:
        target: Reading | timedelta | None = _shift(words, range(at, span.stop))
        if words.end_of("target", at):
            with suppress(Unreadable):
                target = first_reading(_meanings(words, range(at + 1, span.stop)), now, words.language)[1]
        if target and (subject := _subject(words, range(span.start, at), now)):
            return MoveOrder(subject, target)
    return None


def _shift(words: Text, span: range) -> timedelta | None:
    for end, features in words.language.rules["shift"].match(words, span.start):
        meaning = Meaning(**features)
        if end == span.stop and (length := duration(meaning.later or meaning.earlier)):
            return length if meaning.later else -length
    return None


def _without_verb(words: Text, span: range, verb: str) -> range:
    """Empty unless the verb opens the order or, as German allows, ends it or stands around it."""
    for opening, closing in ((verb, None), (f"{verb}_opening", f"{verb}_particle"), (None, f"{verb}_closing")):
        if not {opening, closing} <= {None, *words.language.rules}:
            continue
        start = words.end_of(opening, span.start) if opening else span.start
        stop = next((at for at in span if words.end_of(closing, at) == span.stop), 0) if closing else span.stop
        if stop and (start or not opening):
            return range(start, stop)
    return range(0)


def _subject(words: Text, span: range, now: datetime) -> Subject | None:
    outside = set(range(words.size)) - set(span)
    times = [
        each for each in find_times(words, now, span.start, outside, presumed=_days(words)) if each.end <= span.stop
    ]
    if len(times) > 1 or any(not each.reading or each.reading.rules for each in times):
        return None
    stock = {at for match in words.spans("stock_word") for at in match}
    named = [at for at in span if at not in stock and not any(at in each.span for each in times)]
    title = " ".join(words.written(range(at, at + 1)).rstrip(".") for at in named if not words.tokens[at].is_sign)
    return Subject(title, times[0].reading if times else None) if title or times else None


def _days(words: Text) -> set[int]:
    return {at for span in words.spans("subject_day") for at in span}


def _meanings(words: Text, span: range) -> list[Meaning]:
    ends = (span.stop, words.end_of("full_stop", span.stop))
    return [meaning for end, meaning in words.phrases(span.start) if end in ends] if span else []


def _trimmed(words: Text, span: range, rule: str) -> range:
    """Without the signs and the rule's words at either end. The stop of "am 15." stays."""
    start, stop = min(words.past(rule, span.start), span.stop), span.stop
    while stop > start:
        is_sign = words.tokens[stop - 1].is_sign and not words.follows("ordinal", stop)
        last = next((at for at in range(start, stop) if words.end_of(rule, at) == stop), stop - is_sign)
        if last == stop:
            break
        stop = last
    return range(start, stop)
