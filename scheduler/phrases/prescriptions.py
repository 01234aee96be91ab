"""Reads the line that describes a medicine: understood whole, or with the words that were not."""

from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import pairwise, zip_longest

from scheduler.phrases.clauses import Clause, Clauses, tidy
from scheduler.phrases.days import duration
from scheduler.phrases.language import Text, in_each_language
from scheduler.phrases.meaning import Meaning
from scheduler.phrases.patterns import TooInvolved
from scheduler.phrases.reader import read_answer
from scheduler.phrases.reading import Reading, Unreadable
from scheduler.phrases.requests import Request, split_request
from scheduler.phrases.tokens import Spacing

LONGEST_LINE = 400
_DAY, _MOST_DAYS = timedelta(days=1), 3660


@dataclass(frozen=True)
class DoseStep:
    """One stage of a medicine whose amount changes."""

    amount: str
    units: float
    days: int | None  # None: from then on


@dataclass(frozen=True)
class Prescription:
    name: str
    amount: str = ""  # as written
    units: float = 1  # what a dose takes from the stock
    steps: tuple[DoseStep, ...] = ()
    when: Reading | None = None  # only with a time of day
    as_needed: bool = False
    from_last_dose: bool = False
    gap: timedelta | None = None
    daily_most: int | None = None  # in doses
    left: float | None = None
    advice: str = ""  # "with food"
    insist: bool = False
    refusal: Unreadable | None = None
    unread: tuple[str, ...] = ()

    @property
    def title(self) -> str:
        return f"{self.name} {self.amount}".strip()


def read_prescription(text: str, now: datetime, locale: str, hours: str = "") -> Prescription:
    """`hours` is the answer to the question at what times it is taken."""
    with suppress(TooInvolved):
        if len(text) <= LONGEST_LINE:
            lines = [_Line(words) for words in in_each_language(text, locale)]
            found = [(line.prescription(now, hours), line) for line in lines]
            best = min(found, key=lambda each: (bool(each[0].unread), -len(each[1].clauses.taken)))[0]
            return read_prescription(f"{text}, {hours}", now, locale) if hours and best.unread else best
    return Prescription("", unread=(text,))


def announces_medicine(text: str, locale: str) -> bool:
    """Whether a free message plainly sets one up. "I take" needs an amount, or it could be the bus."""
    with suppress(TooInvolved):
        for words in in_each_language(text[:LONGEST_LINE], locale):
            first, has_amount = words.past("opener", 0), words.has("strength") or words.has("pieces")
            if words.end_of("new_medicine", first) or (words.end_of("i_take", first) and has_amount):
                return "?" not in text
    return False


class _Line:
    """The line as one language sees it. The order matters: "at most 3 tablets a day" holds no dose."""

    def __init__(self, words: Text) -> None:
        self.words, self.clauses = words, Clauses(words)
        take = self.clauses.take
        self.clauses.drop([each for each in self.clauses.find("medicine_opening") if each.span.start == 0])
        self.insist, self.as_needed, self.from_last = take("insist"), take("as_needed"), take("from_last_dose")
        self.most, self.stock, self.advice = take("daily_most"), take("stock"), take("advice", None)
        self.gap = take("least_gap") or (take("gap_as_needed") if self.as_needed else [])
        self.steps = self._steps()
        self.strength = [] if self.steps else take("strength") or self._bare_strength()
        self.pieces = [] if self.steps else take("pieces")

    def prescription(self, now: datetime, hours: str) -> Prescription:
        request = self._request(now, hours)
        name, beside = self._name(request.text)
        purposes = [words for words in beside if self._is_purpose(words)]
        when = request.when if request.when and request.when.has_time else None
        is_unscheduled = not (request.when or request.omission or request.refusal or self.from_last or self.steps)
        gap = duration(self.gap[0].meaning.lasting) if self.gap else None
        most = self._doses_in(self.most[0]) if self.most else None
        unfit = [
            *(self.gap if not gap else []),
            *(self.most if not most else []),
            *(self.as_needed if not is_unscheduled else []),
            *(self.from_last if self.steps else []),
            *(self.clauses.find("past_start") if self.steps else []),
        ]
        unread = request.unread or [each for each in beside if each not in purposes] + [c.written for c in unfit]
        amounts = sorted(self.strength + self.pieces, key=lambda clause: clause.span.start)
        return Prescription(
            name=name,
            amount=", ".join(_amount(clause) for clause in amounts),
            units=self._units([*self.pieces, *self.strength]),
            steps=self.steps,
            when=when,
            as_needed=is_unscheduled and bool(self.as_needed or gap or most),
            from_last_dose=bool(self.from_last),
            gap=gap,
            daily_most=most,
            left=self.stock[0].meaning.amount if self.stock else None,
            advice=", ".join(purposes + [clause.written.rstrip(".") for clause in self.advice]),
            insist=bool(self.insist),
            refusal=request.refusal,
            unread=tuple(unread),
        )

    def _request(self, now: datetime, hours: str) -> Request:
        """The name and the schedule. Times of day with no day are every day's."""
        language, locale, rest = self.words.language, self.words.locale, self.clauses.rest()
        for clause in self.clauses.find("lasting") if self.from_last else []:
            if clause.span.stop == self.from_last[0].span.start and not self.words.follows(
                "interval_word", clause.span.start
            ):
                at = self.words.extent(clause.span).start  # "8 hours after the last dose"
                rest = f"{rest[:at]}{language.every} {rest[at:]}"
        request = split_request(rest := tidy(rest), now, locale)
        if hours and request.omission:
            with suppress(Unreadable):
                return replace(request, when=read_answer(request.omission.words, hours, now, locale), omission=None)
        elif hours:
            glue = f"{language.at} " if hours[0].isdigit() else ""
            request = split_request(rest := f"{rest} {glue}{hours}", now, locale)
        when = request.when
        guess = None if request.unread else request.guess  # a time alone, in a locale without a grammar
        if guess and not (hours or self.strength) and " " in guess.text:
            return replace(request, unread=(guess.text,))  # no amount ends the name, which may hide a weekday
        if request.unread or guess or (when and not when.rules and (self.steps or when.end or not when.has_day)):
            daily = split_request(f"{rest}, {language.daily}", now, locale)
            if daily.when and daily.when.rules and daily.when.has_time:
                return daily
        if self.steps and when and not when.rules:
            return replace(request, when=replace(when, rules=("FREQ=DAILY",), other=None, doubt=None))
        return request

    def _name(self, left_over: str) -> tuple[str, list[str]]:
        """The first words that stood together, and the others, which nobody has understood."""
        words = left_over.split()
        size = next(
            (n for n in range(len(words), 0, -1) if " ".join(words[:n]) in " ".join(self.words.source.split())), 1
        )
        name, *others = " ".join(words[:size]).split(", ")
        place = self.words.source.find(name)
        terms = [c.written for c in self.clauses.find("medicine_word") if self.words.extent(c.span).start != place]
        return name.strip(",:"), [each for each in [*others, " ".join(words[size:])] if each] or terms

    def _is_purpose(self, written: str) -> bool:
        words = Text(written, self.words.language, self.words.locale)
        return bool(words.end_of("purpose", 0)) and not (words.has("medicine_word") or words.has("count"))

    def _steps(self) -> tuple[DoseStep, ...]:
        """Amounts that take turns with lengths of days, as in "3 Tage 40 mg, dann 3 Tage 20 mg"."""
        clauses = self.clauses
        amounts = max(clauses.find("strength"), clauses.find("pieces"), key=len)
        lengths = [
            each for each in clauses.find("stage_length") if not self.words.follows("interval_word", each.span.start)
        ]
        if len(amounts) < 2 or len(amounts) - len(lengths) not in (0, 1):
            return ()
        pairs = list(zip_longest(amounts, lengths))
        places = [[clause.span.start for clause in pair if clause] for pair in pairs]
        days = [_days(each.meaning.lasting) for each in lengths]
        if any(max(one) > min(other) for one, other in pairwise(places)) or not all(days):
            return ()
        clauses.drop(amounts + lengths)
        clauses.take("next_stage", None)
        return tuple(DoseStep(_amount(each), self._units([each]), n) for each, n in zip_longest(amounts, days))

    def _bare_strength(self) -> list[Clause]:
        """The 400 of "Ibuprofen 400", which stands between a word of no grammar and the schedule."""
        words = self.words
        found = [
            clause
            for clause in self.clauses.find("bare_strength")
            if words.tokens[at := clause.span.start].gap == Spacing.SPACE
            and not words.language.knows(words.keys[at - 1])
            and words.end_of("after_strength", clause.span.stop)
        ]
        self.clauses.drop(found[:1])
        return found[:1]

    def _units(self, amounts: list[Clause]) -> float:
        """The amount in what the stock is counted in. That is pieces, unless it names a measure."""
        measure = self._measure(self.stock[0]) if self.stock else None
        return next((each.meaning.amount for each in amounts if self._measure(each) == measure), 0) or 1

    def _doses_in(self, most: Clause) -> int | None:
        """None unless it is a whole number of doses. Of "500 mg, 2 tablets" nobody knows the milligrams."""
        if most.meaning.times:
            return most.meaning.times
        each = self.pieces[0].meaning.amount if self.pieces else 1
        if measure := self._measure(most):
            is_known = each == 1 and self.strength and self._measure(self.strength[0]) == measure
            each = self.strength[0].meaning.amount if is_known else 0
        doses = most.meaning.amount / each if each else 0
        return None if doses % 1 else int(doses)

    def _measure(self, clause: Clause) -> str | None:
        return next((self.words.keys[at] for at in clause.span if self.words.end_of("drug_measure", at)), None)


def _days(lengths: tuple[Meaning, ...]) -> int:
    """0 unless they are whole days, and no more than anyone plans."""
    length = duration(lengths) or timedelta()
    return 0 if length % _DAY or length.days > _MOST_DAYS else length.days


def _amount(clause: Clause) -> str:
    written = clause.written
    return written if "." in written[-4:-1] and not written[-2].isdigit() else written.removesuffix(".")
