"""The fields of a medicine's plan: from a stored plan to the form, and from the form to a prescription."""

from dataclasses import replace
from itertools import combinations
from typing import get_args

from bot.features.medicines.tools import clock_of
from bot.features.medicines.typed_plan import TypedDose, TypedPlan, prescription_from
from bot.features.medicines.views import plans
from bot.pages.fields import Fields, InvalidField, required
from bot.pages.outcomes import Problem
from bot.pages.page import Form, Page
from bot.tools.context import NeedsZone, ToolError
from bot.tools.times import DayName
from bot.views import markup
from bot.views.messages import lines, short
from scheduler.agenda import preferences
from scheduler.agenda.next_due import TICK
from scheduler.medicines.phrases.dosages import read_amount
from scheduler.medicines.phrases.prescriptions import read_prescription
from scheduler.medicines.plan import Limits, Period, Plan
from scheduler.medicines.prescription import Prescription
from scheduler.medicines.sheet import weekly_dosings

AT_TIMES, AS_NEEDED, IN_WORDS = "times", "needed", "words"
ROWS = 8
EVERY_DAY = list(range(7))
GAP_HOURS = 1, 2, 3, 4, 6, 8, 12, 24
MOST_A_DAY = 1000


def blank(page: Page) -> dict[str, object]:
    return {"mode": AT_TIMES, "first_day": page.say.now.date(), **{f"days{row}": EVERY_DAY for row in range(ROWS)}}


def values_of(page: Page, plan: Plan) -> Fields:
    """Fill in the grid only if it can hold the whole plan. Any other plan has to be written anew."""
    words = markup.plain(lines(*plans.coming(page.say, plan))).replace("▫️ ", "")
    values = blank(page) | {"name": plan.name, "mode": IN_WORDS, "plan": words}
    if not (period := _only_period(page, plan)):
        return Fields.of(values)
    dosings = weekly_dosings(period, page.say.zone)
    if dosings is None or len(dosings) > ROWS or len({dosage.strength for dosage in period.dosages}) > 1:
        return Fields.of(values)
    for row, dosing in enumerate(dosings):
        values |= {
            f"at{row}": dosing.at,
            f"amount{row}": dosing.dosage.amount,
            f"days{row}": sorted(dosing.weekdays) or EVERY_DAY,
        }
    more = {
        "mode": AS_NEEDED if period.as_needed else AT_TIMES,
        "strength": period.dosages[0].strength,
        "amount": period.as_needed and period.as_needed.amount,
        "first_day": max(page.now, period.since).astimezone(page.say.zone).date(),
        "last_day": period.until and (period.until - TICK).astimezone(page.say.zone).date(),
        "gap": period.limits.gap_minutes,
        "most": period.limits.daily_maximum,
    }
    return Fields.of(values | more)


def gaps(page: Page, values: Fields) -> dict[object, str]:
    choices = sorted({*(hours * 60 for hours in GAP_HOURS), *values.numbers("gap")})
    return {"": "–", **{minutes: page.say.length(minutes) for minutes in choices}}


def prescription_in(form: Form, old: Plan | None = None) -> Prescription:
    if not form.chat.zone:
        raise NeedsZone
    fields, name = form.fields, required("name", form.fields.text)
    if fields.text("mode") == IN_WORDS:
        return _from_words(form, name)
    period = _only_period(form, old) if old else None
    typed = TypedPlan(name=name, strength=fields.text("strength"))
    if fields.text("mode") == AS_NEEDED:
        typed.as_needed, typed.amount = True, _amount(form, "amount")
    else:
        typed.repeat, typed.doses = "FREQ=DAILY", _doses(form, period)
        typed.first_day, typed.last_day = _days(form)
    try:
        return replace(prescription_from(form.context, typed), limits=_limits(form, period))
    except ToolError:
        raise InvalidField("") from None


def _only_period(page: Page, plan: Plan) -> Period | None:
    coming = list(plan.periods_from(page.now + TICK))
    return coming[0] if len(coming) == 1 else None


def _from_words(form: Form, name: str) -> Prescription:
    say = form.say
    line = read_prescription(required("line", form.fields.text), clock_of(form.context), say.spoken, name=name)
    if line.refusal:
        raise line.refusal
    if line.times_a_day:
        raise Problem(plans.times_differ(say, line), "line")
    if line.unread:
        words = say.listed([say.label("“{text}”", text=short(each, 60)) for each in line.unread[:3]])
        raise Problem(say("I did not understand {words}, so I saved nothing.", words=words), "line")
    if not line.is_whole:
        raise Problem(say("I need both the days and the times of day, such as “every day at 8:00 and 20:00”."), "line")
    return line.prescription


def _doses(form: Form, old: Period | None) -> list[TypedDose]:
    """A time that came from a part of the day stays one, as long as it is not changed."""
    say, fields, times = form.say, form.fields, preferences.day_parts(form.chat)
    parts = {times[slot.part]: slot.part for slot in (old.slots if old else ()) if slot.part}
    doses: list[TypedDose] = []
    for row in range(ROWS):
        at, chosen = fields.clock(f"at{row}"), fields.numbers(f"days{row}")
        days = [name for number, name in enumerate(get_args(DayName)) if number in chosen]
        if at is None and (f"amount{row}" in fields or (row == ROWS - 1 and not doses)):
            raise Problem(say("Please choose a time."), f"at{row}" if f"amount{row}" in fields else "at0")
        if at is not None and not days:
            raise Problem(say("Please choose at least one day for each time."), f"at{row}")
        if at is not None:
            doses.append(
                TypedDose(time=parts.get(at, f"{at:%H:%M}"), amount=_amount(form, f"amount{row}"), weekdays=days)
            )
    for one, other in combinations(doses, 2):
        if one.time == other.time and {*(one.weekdays or ())} & {*(other.weekdays or ())}:
            raise Problem(say("Two doses have the same time on the same day."))
    return [
        dose if len(dose.weekdays or ()) < len(EVERY_DAY) else dose.model_copy(update={"weekdays": None})
        for dose in doses
    ]


def _amount(form: Form, name: str) -> str | None:
    if (words := form.fields.text(name)) and not read_amount(words, form.say.spoken):
        raise Problem(form.say("Write an amount such as “1”, “1/2” or “10 ml”."), name)
    return words or None


def _days(form: Form) -> tuple[str | None, str | None]:
    """A change for today begins now, since the doses that have been due stay as they were."""
    today, first, last = form.say.now.date(), required("first_day", form.fields.day), form.fields.day("last_day")
    if first < today:
        raise Problem(form.say("A plan cannot begin in the past."), "first_day")
    if last and last < first:
        raise Problem(form.say("The end is before the start."), "last_day")
    return first.isoformat() if first > today else None, last.isoformat() if last else None


def _limits(form: Form, old: Period | None) -> Limits:
    gap, most = form.fields.number("gap"), form.fields.number("most")
    if gap is not None and not 0 < gap <= 1_000_000:
        raise InvalidField("gap")
    if most is not None and not 0 < most <= MOST_A_DAY:
        raise InvalidField("most")
    counts_amounts = bool(old and old.limits.counts_amounts and most)
    return Limits(gap_minutes=gap, daily_maximum=most, counts_amounts=counts_amounts)
