"""Reads the line that describes a medicine: understood whole, or with what is missing or was not understood."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import time, timedelta
from enum import StrEnum, auto
from itertools import pairwise, zip_longest

from pydantic import BaseModel

from scheduler.medicines.phrases import dosages, slots
from scheduler.medicines.phrases.dosages import Scheme
from scheduler.medicines.phrases.slots import Clock
from scheduler.medicines.plan import PIECE, Dosage, Limits
from scheduler.medicines.prescription import Dosing, Prescription, Stage
from scheduler.medicines.revisions import Particulars
from scheduler.phrases import Reading, Request, Unreadable, read_answer, split_request
from scheduler.phrases.clauses import Clause, Clauses, tidy
from scheduler.phrases.days import duration
from scheduler.phrases.language import Text, in_each_language
from scheduler.phrases.meaning import Meaning
from scheduler.phrases.patterns import TooInvolved
from scheduler.phrases.timing import in_fitting_half
from scheduler.phrases.tokens import Spacing
from scheduler.time.rules import WEEKDAYS
from storage.enums import DayPart

EVENING_ENDS, NIGHT_ENDS = time(2), time(4)

LONGEST_LINE = 400
_DAY, _MINUTE, _MOST_DAYS = timedelta(days=1), timedelta(minutes=1), 3660
_SPACED_SCRIPTS = "\u0530"  # Latin, Greek and Cyrillic lie below. In other scripts one "word" may be a whole sentence


class Lack(StrEnum):
    """What the person must still be asked."""

    HOURS = auto()
    FREQUENCY = auto()  # some word may say how often, and nobody knows it
    REPETITION = auto()  # it names one day, and not whether it goes on from there


class Frequency(StrEnum):
    ONCE = auto()
    DAILY = auto()
    WEEKLY = auto()


class Answers(BaseModel, frozen=True):
    """What the person has answered so far."""

    hours: str = ""
    frequency: Frequency | None = None
    weekday: int | None = None  # of a weekly one


@dataclass(frozen=True)
class Line:
    """What a line was read as. The prescription can be stored only if nothing else is set."""

    prescription: Prescription
    lacks: Lack | None = None
    refusal: Unreadable | None = None
    unread: tuple[str, ...] = ()
    times_a_day: int | None = None  # set if the line says so many, and names another number of times

    @property
    def is_whole(self) -> bool:
        return bool(self.prescription.name) and not (self.lacks or self.refusal or self.unread or self.times_a_day)

    @property
    def has_dosage(self) -> bool:
        return any(dosing.dosage != Dosage() for stage in self.prescription.stages for dosing in stage.dosings)


def read_prescription(text: str, clock: Clock, locale: str, answers: Answers | None = None, name: str = "") -> Line:
    """`name` is that of the medicine which the line is for, if it may leave the name out."""
    answers = answers or Answers()
    with suppress(TooInvolved, Unreadable):
        if len(text) <= LONGEST_LINE:
            readers = [_Reader(words, clock, answers) for words in in_each_language(text, locale)]
            found = [(reader.line(name), reader) for reader in readers]
            best = min(found, key=lambda each: (bool(each[0].unread), -len(each[1].clauses.taken)))[0]
            if answers.hours and not best.times_a_day and (best.unread or best.lacks == Lack.HOURS):
                # The answer may be more than times, such as "as needed" or "1-0-1".
                without_hours = answers.model_copy(update={"hours": ""})
                return read_prescription(f"{text}, {answers.hours}", clock, locale, without_hours, name)
            return best
    return Line(Prescription("", (), None), unread=(text,))


def announces_medicine(text: str, locale: str) -> bool:
    """Return whether a free message plainly sets one up. "I take" needs an amount, or it could be the bus."""
    with suppress(TooInvolved):
        for words in in_each_language(text[:LONGEST_LINE], locale):
            first = words.past("opener", 0)
            has_amount = words.has("strength") or words.has("pieces") or dosages.find_schemes(Clauses(words))
            if words.end_of("new_medicine", first) or (words.end_of("i_take", first) and has_amount):
                return "?" not in text
    return False


class _Reader:
    """The line as one language sees it. The order matters: "at most 3 tablets a day" holds no dose."""

    def __init__(self, words: Text, clock: Clock, answers: Answers) -> None:
        self.words, self.clock, self.answers, self.clauses = words, clock, answers, Clauses(words)
        take = self.clauses.take
        self.clauses.drop([each for each in self.clauses.find("medicine_opening") if each.span.start == 0])
        self.remark = self._take_remark()
        self.insist, self.as_needed, self.from_last = take("insist"), take("as_needed"), take("from_last_dose")
        self.most, self.stock, self.advice = take("daily_most"), take("stock"), self._take_advice()
        self.gap_range = take("gap_range") if self.as_needed else []
        self.gap = take("least_gap") or self.gap_range or (take("gap_as_needed") if self.as_needed else [])
        self.says_frequency = False  # in words that have been taken out
        self.stages = self._take_stages() or (Stage(tuple(self._take_dosings())),)

    def line(self, known_name: str) -> Line:
        rest = self._rest()
        request, lacks = self._schedule(rest)
        name, beside = self._name(request.text)
        purposes = [words for words in beside if self._is_purpose(words)]
        when = request.when if request.when and request.when.has_time else None
        is_unscheduled = not (request.when or request.omission or request.refusal or self.from_last or self.stages[1:])
        when = when and self._fitted_to_advice(when)
        limits = self._limits()
        is_as_needed = is_unscheduled and bool(self.as_needed or self.gap or self.most)
        unfit = [
            *(self.gap if not limits.gap_minutes else []),
            *(self.most if not limits.daily_maximum else []),
            *(self.as_needed if not is_unscheduled or self.stages[0].dosings[1:] else []),
            *(self.from_last if self.stages[1:] else []),
            *(self.clauses.find("past_start") if self.stages[1:] else []),
        ]
        unread = list(request.unread) or [each for each in beside if each not in purposes] + [c.written for c in unfit]
        if not (when or is_as_needed):
            lacks = Lack.HOURS
        elif when and not lacks and not self._is_frequency_known(rest, name, purposes):
            lacks = Lack.FREQUENCY
        advice = sorted(self.advice + self.gap_range, key=lambda clause: clause.span.start)
        particulars = Particulars(
            instructions=", ".join(filter(None, [*(clause.written.rstrip(".") for clause in advice), self.remark])),
            purpose=", ".join(purposes),
            count=dosages.quantity_from(self.words, self.stock[0]) if self.stock else None,
            insists=bool(self.insist),
        )
        prescription = Prescription(name or known_name, self.stages, when, bool(self.from_last), limits, particulars)
        unread = unread or self._stray_words(rest, name, when)
        return Line(prescription, lacks, request.refusal, tuple(unread), self._unmet_times_a_day(request))

    # Amounts

    def _take_remark(self) -> str:
        """All that follows "note:" is kept as it is."""
        if not (found := self.clauses.find("remark")):
            return ""
        self.clauses.taken.update(range(found[0].span.start, self.words.size))
        return self.words.source[self.words.extent(found[0].span).stop :].strip()

    def _take_advice(self) -> list[Clause]:
        """The hours of "every 8 hours after food" belong to the schedule."""
        found = self.clauses.find("timed_advice")
        timed = [each for each in found if not self.words.follows("interval_word", each.span.start)]
        self.clauses.drop(timed)
        return timed + self.clauses.take("advice", None)

    def _take_stages(self) -> tuple[Stage, ...]:
        """Take amounts that take turns with lengths of days, as in "3 Tage 40 mg, dann 3 Tage 20 mg"."""
        clauses, words = self.clauses, self.words
        schemes = {scheme.clause.span: scheme for scheme in dosages.find_schemes(clauses)}
        strengths, pieces = clauses.find("strength"), dosages.find_pieces(clauses)
        amounts = max([scheme.clause for scheme in schemes.values()], strengths, pieces, key=len)
        lengths = [each for each in clauses.find("stage_length") if not words.follows("interval_word", each.span.start)]
        if len(amounts) < 2 or len(amounts) - len(lengths) not in (0, 1):
            return ()
        places = [[clause.span.start for clause in pair if clause] for pair in zip_longest(amounts, lengths)]
        days = [_days(each.meaning.lasting) for each in lengths]
        if any(max(one) > min(other) for one, other in pairwise(places)) or not all(days):
            return ()
        if len(lengths) < len(amounts) and not clauses.find("next_stage"):  # "5 mg at 8 and 10 mg at 20 for 7 days"
            return ()
        clauses.drop(amounts + lengths)
        clauses.take("next_stage", None)
        if amounts[0].span in schemes:
            strength = self._take_strength()
            dosings = [self._by_scheme(schemes[each.span], strength) for each in amounts]
        else:
            found, times = self._dosages_of(amounts, amounts is strengths), self._take_parts()
            dosings = [[Dosing(dosage, at, part=part) for at, part in times] or [Dosing(dosage)] for dosage in found]
        return tuple(Stage(tuple(each), length) for each, length in zip_longest(dosings, days))

    def _take_dosings(self) -> list[Dosing]:
        clauses = self.clauses
        if schemes := dosages.find_schemes(clauses):
            clauses.drop([schemes[0].clause])
            dosings = self._by_scheme(schemes[0], self._take_strength())
            before, times = set(clauses.taken), slots.take_times(clauses, self.clock)
            if len(times) == len(dosings):  # "1-0-1 at 7 and 19"
                day_begins = NIGHT_ENDS if dosings[-1].part == DayPart.NIGHT else EVENING_ENDS
                times.sort(key=lambda each: each[0] < day_begins)  # The last dose of a day may come after midnight.
                return [Dosing(each.dosage, at, part=part) for each, (at, part) in zip(dosings, times, strict=True)]
            clauses.taken = before
            return dosings
        strengths = clauses.find("strength")
        pieces = sorted(dosages.find_pieces(clauses) + self._bare_counts(), key=lambda clause: clause.span.start)
        if strengths[1:] and all(dosages.is_amount_of(self.words, strengths[0], each) for each in strengths[1:]):
            strengths, pieces = strengths[:1], strengths[1:]
        if len(amounts := max(pieces, strengths, key=len)) > 1:
            before = set(clauses.taken)
            paired = list(zip(amounts, self._dosages_of(amounts, amounts is strengths), strict=True))
            if varying := slots.take_varying(clauses, paired, self.clock):
                self.says_frequency |= any(dosing.weekdays for dosing in varying)
                return varying
            clauses.taken = before
        strength, amount = self._strength_clause(), next(iter(pieces), None)
        clauses.drop([amount] if amount else [])
        dosage = dosages.dosage_from(self.words, strength, amount)
        return [Dosing(dosage, at, part=part) for at, part in self._take_parts()] or [Dosing(dosage)]

    def _dosages_of(self, amounts: list[Clause], are_strengths: bool) -> list[Dosage]:
        """Return a dosage for each of several amounts. What the line says only once holds for all of them."""
        if are_strengths:
            return [dosages.dosage_from(self.words, each, None) for each in amounts]
        strength = self._strength_clause()
        return [dosages.dosage_from(self.words, strength, each) for each in amounts]

    def _by_scheme(self, scheme: Scheme, strength: Dosage) -> list[Dosing]:
        parts = scheme.dosages(strength)
        return [Dosing(dosage, self.clock.day_parts[part], part=part) for part, dosage in parts.items()]

    def _take_strength(self) -> Dosage:
        return dosages.dosage_from(self.words, self._strength_clause(), None)

    def _strength_clause(self) -> Clause | None:
        """Take the strength. The 400 of "Ibuprofen 400" is one if it stands between the name and the schedule."""
        words = self.words
        found = self.clauses.find("strength") or [
            clause
            for clause in self.clauses.find("bare_strength")
            if words.tokens[at := clause.span.start].gap == Spacing.SPACE
            and not words.language.knows(words.keys[at - 1])
            and (words.end_of("after_strength", clause.span.stop) or clause.span.stop in self.clauses.taken)
            and clause.span not in [count.span for count in self._bare_counts()]
        ]
        self.clauses.drop(found[:1])
        return next(iter(found), None)

    def _bare_counts(self) -> list[Clause]:
        """Return the small numbers that count tablets, as in "1 in the morning" and "1 tablet at 8, 2 at 20"."""
        words, clauses = self.words, self.clauses
        pieces = dosages.find_pieces(clauses)
        spoken_for = {
            at for rule in ("time_or_date", "strength", "pieces") for span in words.spans(rule) for at in span
        }

        def counts(span: range) -> bool:
            if words.follows("dose_part", span.start) or words.end_of("dose_part", span.stop):
                return bool(pieces) or not words.has("dose_times") or words.has("part_noon")
            selectors = "marked_time", "dose_days", "other_days"
            is_followed = any(words.end_of(rule, span.stop) for rule in selectors)
            return bool(pieces) and (is_followed or any(words.follows(rule, span.start) for rule in selectors[1:]))

        return [each for each in clauses.find("bare_count") if spoken_for.isdisjoint(each.span) and counts(each.span)]

    def _take_parts(self) -> list[slots.TimeOfDay]:
        """Take the times of day if some are parts of the day. Beside a clock time, "before bed" is an instruction."""
        words, clauses = self.words, self.clauses
        named = slots.lone_parts(clauses)
        positions = {at for each in named for at in each.span}
        is_timed = self.answers.hours or any(positions.isdisjoint(each.span) for each in clauses.find("marked_time"))
        apart = [c for c in named if not (words.follows("and", c.span.start) or words.end_of("and", c.span.stop))]
        if self.as_needed or (is_timed and apart):
            bedtimes = clauses.find("bedtime") or (named if self.as_needed else [])
            clauses.drop(bedtimes)
            self.advice += bedtimes
            return []
        self.says_frequency |= any(words.end_of("daily_part", at) for at in positions)
        return slots.take_times(clauses, self.clock) if named else []

    def _limits(self) -> Limits:
        """A maximum must come to a whole number of doses. Of "500 mg, 2 tablets" nobody knows the milligrams."""
        gap = duration(self.gap[0].meaning.lasting) if self.gap else None
        limits = Limits(gap_minutes=gap // _MINUTE if gap else None)
        if not self.most or self.most[0].meaning.times:
            return limits.model_copy(update={"daily_maximum": self.most[0].meaning.times if self.most else None})
        unit = dosages.unit_in(self.words, self.most[0].span) or PIECE
        each = {dosing.dosage.quantities.get(unit, 0) for stage in self.stages for dosing in stage.dosings}
        doses = self.most[0].meaning.amount / max(each) if len(each) == 1 and all(each) else 0
        return limits.model_copy(update={"daily_maximum": None if doses % 1 else int(doses), "counts_amounts": True})

    # The schedule

    def _rest(self) -> str:
        """Return the name and the schedule, with the times of day that were taken out put back as clock times."""
        language, rest = self.words.language, self.clauses.rest()
        for clause in self.clauses.find("lasting") if self.from_last else []:
            is_wait = clause.span.stop == self.from_last[0].span.start
            if is_wait and not self.words.follows("interval_word", clause.span.start):
                at = self.words.extent(clause.span).start  # "8 hours after the last dose"
                rest = f"{rest[:at]}{language.every} {rest[at:]}"
        own = sorted({dosing.at for stage in self.stages for dosing in stage.dosings if dosing.at is not None})
        *first, last = [f"{at:%T}" for at in own] or [""]
        times = last and f"{language.at} {', '.join(first)}{' & ' if first else ''}{last}"
        return tidy(f"{rest}, {times}")

    def _schedule(self, rest: str) -> tuple[Request, Lack | None]:
        language, now, locale, hours = self.words.language, self.clock.now, self.words.locale, self.answers.hours
        request = split_request(rest, now, locale)
        hours = hours if hours[:1].isdigit() else ""  # words such as "morning" are read as part of the line
        if hours and request.omission:
            with suppress(Unreadable):
                answered = read_answer(request.omission.words, hours, now, locale)
                return replace(request, when=answered, omission=None), None
        elif hours:
            request = split_request(rest := f"{rest} {language.at} {hours}", now, locale)
        when = request.when
        if when and when.has_time and when.has_day and not (when.rules or when.end):
            if frequency := Frequency.DAILY if self.stages[1:] else self.answers.frequency:
                return replace(request, when=_repeated(when, frequency)), None
            return request, Lack.REPETITION
        if request.unread or request.guess or (when and not when.rules):
            daily = split_request(f"{rest}, {language.daily}", now, locale)
            request = daily if daily.when and daily.when.rules else request
        if self.answers.weekday is not None and request.when:
            chosen = frozenset([self.answers.weekday])
            self.stages = tuple(
                replace(stage, dosings=tuple(replace(dosing, weekdays=chosen) for dosing in stage.dosings))
                for stage in self.stages
            )
        return request, None

    def _fitted_to_advice(self, when: Reading) -> Reading:
        """Read "at 10, at bedtime" as 22:00, and "at 6, on an empty stomach" as 06:00."""
        advised = {at for clause in self.advice for at in clause.span}
        return in_fitting_half(self.words, when, set(range(self.words.size)) - advised)

    def _unmet_times_a_day(self, request: Request) -> int | None:
        """Return the 3 of "3 times a day" if the times that were given are more or fewer."""
        said = next((each.meaning.times for each in self.clauses.find("times_a_day")), None)
        if request.when and request.when.has_time and not request.when.elapsed:
            return said if said != len(slots.times_of(request.when)) else None
        return said if request.refusal and request.refusal.reason == "bad_repeat" else None

    def _is_frequency_known(self, rest: str, name: str, purposes: list[str]) -> bool:
        """Return whether the line says how often, or has no word that could mean anything but "daily"."""
        language, locale = self.words.language, self.words.locale
        if self.says_frequency or self.answers.frequency or Text(rest, language, locale).has("repeat"):
            return True
        clauses = Clauses(Text(name, language, locale))
        clauses.drop(clauses.find("name_word"))
        unknown = re.findall(r"[^\W_]+", clauses.rest() if clauses.taken else name)
        is_known_name = any(clauses.words.keys[at] == "vitamin" for at in clauses.taken)
        is_one_word = len(unknown) <= (0 if is_known_name else 1) and max(name, default="") < _SPACED_SCRIPTS
        return is_one_word and not (purposes or self.remark)

    def _stray_words(self, rest: str, name: str, when: Reading | None) -> list[str]:
        """Return what the schedule has swallowed: a number that is not marked as a time, or a length of hours."""
        words = Text(rest.replace(name, " ", 1), self.words.language, self.words.locale)
        if when and when.end:
            return [words.written(span) for span in words.spans("lasting")] or [tidy(words.source)]
        has_own_times = any(dosing.at is not None for stage in self.stages for dosing in stage.dosings)
        if has_own_times and (others := self.clauses.find("dose_times") + self.clauses.find("dose_part")):
            return [clause.written for clause in others]
        if doubtful := dosages.doubtful_schemes(words):
            return doubtful
        explained = {at for span in words.spans("explained_number") for at in span}
        numbers = (at for at in range(words.size) if words.tokens[at].is_number or words.end_of("number", at))
        return [words.written(range(at, at + 1)) for at in numbers if at not in explained]

    # The name

    def _name(self, left_over: str) -> tuple[str, list[str]]:
        """Return the first words that stood together, and the others, which nobody has understood."""
        words, source = left_over.split(), " ".join(self.words.source.split())
        size = next((n for n in range(len(words), 0, -1) if " ".join(words[:n]) in source), 1)
        name, *others = " ".join(words[:size]).split(", ")
        if f"{name})" in source and name.count("(") > name.count(")"):  # the bracket has moved to the end
            name, words[-1] = f"{name})", words[-1].removesuffix(")")
        place = self.words.source.find(name)
        inside = range(place + 1, place + len(name))
        terms = [c.written for c in self.clauses.find("medicine_word") if self.words.extent(c.span).start in inside]
        return name.strip(",:"), [each for each in [*others, " ".join(words[size:])] if each] or terms

    def _is_purpose(self, written: str) -> bool:
        words = Text(written, self.words.language, self.words.locale)
        return bool(words.end_of("purpose", 0)) and not (words.has("medicine_word") or words.has("count"))


def _repeated(once: Reading, frequency: Frequency) -> Reading:
    if frequency == Frequency.ONCE:
        return once
    rule = "FREQ=DAILY" if frequency == Frequency.DAILY else f"FREQ=WEEKLY;BYDAY={WEEKDAYS[once.start.weekday()]}"
    return replace(once, rules=(rule,), other=None, doubt=None, first_day=once.start.date())


def _days(lengths: tuple[Meaning, ...]) -> int:
    """Return 0 unless they are whole days, and no more than anyone plans."""
    length = duration(lengths) or timedelta()
    return 0 if length % _DAY or length.days > _MOST_DAYS else length.days
