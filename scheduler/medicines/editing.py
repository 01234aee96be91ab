"""Changes to a plan, each giving the plan that results. None of them touches what lies before `Present.now`."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time
from itertools import islice, pairwise, takewhile
from zoneinfo import ZoneInfo

from scheduler.agenda.limits import Refused
from scheduler.agenda.next_due import DAY, FOREVER, TICK
from scheduler.medicines.plan import Limits, Pause, Period, Plan, Slot
from scheduler.medicines.timeline import doses_after
from scheduler.time import rules
from scheduler.time.recurrence import instant, wall_time
from scheduler.time.schedule import Schedule
from storage.enums import DayPart

COMPARED_DOSES = 200  # two plans are searched this far for doses at the same moment


@dataclass(frozen=True)
class Present:
    """Where a medicine stands when it is changed."""

    now: datetime  # the first moment that a change may touch
    answered_ahead: frozenset[datetime] = frozenset()  # coming doses that were taken or skipped already


def continued(plan: Plan, periods: Sequence[Period], present: Present) -> Plan:
    """Return the plan with these periods in place of all that it had from their beginning on."""
    if not (periods := _from(periods, present.now)):
        return ended(plan, present.now)
    kept = _up_to(plan.periods, periods[0].since)
    first = _without_doses_given(plan, periods[0], present)
    if untouched := _untouched_dose_left_out(plan, first, present):  # The old plan then finishes that day.
        zone = ZoneInfo(first.zone)
        next_day = instant(datetime.combine(untouched.astimezone(zone).date() + DAY, time()), zone)
        if later := _from(periods, next_day):
            return continued(plan, later, present)
    return plan.model_copy(update={"periods": _joined([*kept, first, *periods[1:]])})


def rewritten(plan: Plan, change: Callable[[Period], Period], present: Present) -> Plan:
    """Return the plan with the change applied to every period from now on."""
    return continued(plan, [change(period) for period in _from(plan.periods, present.now)], present)


def ended(plan: Plan, at: datetime) -> Plan:
    return plan.model_copy(update={"periods": tuple(_up_to(plan.periods, at))})


def paused(plan: Plan, pause: Pause) -> Plan:
    """Return the plan with this pause. One that it overlaps gives way to it from its beginning on."""
    later = [each for each in plan.pauses if pause.until and each.since >= pause.until]
    if pause.until and (around := plan.pause_at(pause.until)) and around.since < pause.until:
        later.insert(0, around.model_copy(update={"since": pause.until}))
    return plan.model_copy(update={"pauses": (*resumed(plan, pause.since).pauses, pause, *later)})


def resumed(plan: Plan, at: datetime) -> Plan:
    """Return the plan in which no pause lasts beyond that moment."""
    begun = (pause for pause in plan.pauses if pause.since < at)
    kept = (pause.model_copy(update={"until": at}) if pause.lasts_beyond(at) else pause for pause in begun)
    return plan.model_copy(update={"pauses": tuple(kept)})


def combined(plan: Plan, added: Sequence[Period], present: Present) -> Plan:
    """Return the plan with the slots of these periods beside its own."""
    own, added = _from(plan.periods, present.now), _from(added, present.now)
    if any(period.as_needed or period.counts_from_last_dose for period in (*own, *added)):
        raise Refused("cannot_be_combined")
    sides = [Plan(name="", periods=tuple(periods)) for periods in (own, added)]
    first, second = ({dose.at for dose in islice(doses_after(side, present.now), COMPARED_DOSES)} for side in sides)
    if not first.isdisjoint(second):
        raise Refused("same_time")
    bounds = {moment for period in (*own, *added) for moment in (period.opens_at, period.until or FOREVER)}
    periods = []
    for since, until in pairwise(sorted({present.now, *bounds})):
        running = [period for side in sides if (period := side.period_at(since)) and period.opens_at <= since]
        if running:
            periods.append(_together(running, since, None if until == FOREVER else until))
    return plan.model_copy(update={"periods": _joined([*_up_to(plan.periods, present.now), *periods])})


def in_the_rhythm_of(plan: Plan, period: Period, counts_from_now: bool) -> Period:
    """Return the period with the old plan's rhythm wherever a slot repeats as before.

    Otherwise a new strength would restart a cycle, or turn "every other day" into two days in a row.
    """
    old = plan.period_at(period.since)
    if not old or old.zone != period.zone:
        return period

    def keep_rhythm(slot: Slot) -> Slot:
        for earlier in old.slots:
            if schedule := _keeping_rhythm(earlier.schedule, slot.schedule, counts_from_now):
                return slot.model_copy(update={"schedule": schedule})
        return slot

    return period.model_copy(update={"slots": tuple(map(keep_rhythm, period.slots))})


def in_zone(plan: Plan, zone: ZoneInfo, present: Present) -> Plan:
    """Return the plan with its times of day, and its coming changes and pauses, on the clock of another zone."""
    if not (current := plan.period_near(present.now)) or not keeps_other_time(plan, zone, present.now):
        return plan

    def shifted(moment: datetime, home: str) -> datetime:
        there = instant(wall_time(moment, ZoneInfo(home)), zone)
        return moment if moment <= present.now else max(there, present.now)

    def moved(period: Period) -> Period:
        bounds = {
            "since": shifted(period.since, period.zone),
            "until": period.until and shifted(period.until, period.zone),
        }
        return period.model_copy(update=bounds | {"zone": zone.key, "doses_from": None})

    pauses = [
        Pause(
            since=shifted(each.since, current.zone),
            until=each.until and shifted(each.until, current.zone),
            reason=each.reason,
        )
        for each in plan.pauses
    ]
    periods = [moved(period) for period in _from(plan.periods, present.now)]
    return continued(plan, periods, present).model_copy(update={"pauses": tuple(pauses)})


def keeps_other_time(plan: Plan, zone: ZoneInfo, now: datetime) -> bool:
    """Return whether some of its coming times of day are those of a zone whose clocks differ from this one's."""
    seasons = [now + 30 * month * DAY for month in range(12)]
    return any(
        wall_time(moment, ZoneInfo(period.zone)) != wall_time(moment, zone)
        for period in plan.periods_from(now)
        if any(slot.schedule.zone is None for slot in period.slots)
        for moment in seasons
    )


def at_day_parts(plan: Plan, times: Mapping[DayPart, time], present: Present) -> Plan:
    """Return the plan with each slot that names a part of the day at the time given for that part."""

    def moved(slot: Slot) -> Slot:
        if not slot.part or slot.schedule.start.time() == times[slot.part]:
            return slot
        schedule = Schedule(start=datetime.combine(slot.schedule.start, times[slot.part]), rules=slot.schedule.rules)
        return slot.model_copy(update={"schedule": schedule})

    return rewritten(plan, lambda period: period.model_copy(update={"slots": tuple(map(moved, period.slots))}), present)


def caught_up(stored: Plan, wanted: Plan, since: datetime, has_logged_doses: bool, present: Present) -> Plan:
    """Return the plan that was wanted at `since`, leaving alone what has happened under the stored one meanwhile.

    This is how a late tap and an Undo keep the past as it was.
    """
    next_doses = (next(doses_after(plan, since), None) for plan in (stored, wanted))
    if not has_logged_doses and all(not dose or dose.at >= present.now for dose in next_doses):
        return wanted
    coming = _from(wanted.periods, present.now)
    coming[:1] = [_without_doses_given(stored, first, present) for first in coming[:1]]
    plan = wanted.model_copy(update={"periods": _joined([*_up_to(stored.periods, present.now), *coming])})
    for pause in stored.pauses:  # the doses that it kept from ringing meanwhile were never owed
        if pause.since < present.now and pause.lasts_beyond(since) and pause not in wanted.pauses:
            until = min(pause.until or present.now, present.now)
            plan = paused(plan, Pause(since=max(pause.since, since), until=until, reason=pause.reason))
    return plan


def _from(periods: Iterable[Period], moment: datetime) -> list[Period]:
    """Return the periods that last beyond a moment, the first cut to begin there."""
    return [
        period.model_copy(update={"since": max(period.since, moment)})
        for period in periods
        if period.lasts_beyond(max(period.since, moment))
    ]


def _up_to(periods: Iterable[Period], moment: datetime) -> list[Period]:
    """Return the periods that begin before a moment, the last cut to end there."""
    begun = (period for period in periods if period.since < moment)
    return [each.model_copy(update={"until": moment}) if each.lasts_beyond(moment) else each for each in begun]


def _joined(periods: Iterable[Period]) -> tuple[Period, ...]:
    """Join each period that only continues the one before it."""
    joined: list[Period] = []
    for period in periods:
        last = joined[-1] if joined else None
        is_seamless = last and last.until == period.since and period.opens_at == max(last.opens_at, period.since)
        if last and is_seamless and _regimen(last) == _regimen(period):
            joined[-1] = last.model_copy(update={"until": period.until})
        else:
            joined.append(period)
    return tuple(joined)


def _regimen(period: Period) -> tuple[object, ...]:
    return period.zone, period.slots, period.as_needed, period.limits


def _without_doses_given(old: Plan, period: Period, present: Present) -> Period:
    """Return the new period without the doses of its first day that the old plan has given already.

    That day keeps as many doses as the old plan still had, or as many as make up the new plan's daily number.
    """
    before = old.period_at(period.since - TICK)
    if not (before and _follows_the_calendar(period)):
        return period
    new, zone = Plan(name="", periods=(period,)), ZoneInfo(period.zone)
    if not (first := next(doses_after(new, period.since - TICK), None)):
        return period
    day = first.at.astimezone(zone).date()
    olds = _doses_on(old, day, ZoneInfo(before.zone))
    given = sum(at < period.since or at in present.answered_ahead for at in olds)
    left = _doses_on(new, day, zone)
    kept = max(len(olds) - given, _daily_number(period, day) - given)
    if len(left) <= kept:
        return period
    return period.model_copy(update={"doses_from": left[-kept - 1] + TICK})


def _untouched_dose_left_out(old: Plan, period: Period, present: Present) -> datetime | None:
    """Return a dose that both plans have alike, and that the period's late opening would leave out."""
    new = Plan(name=old.name, periods=(period.model_copy(update={"doses_from": None}),))
    olds, news = (
        set(takewhile(lambda dose: dose.at < period.opens_at, doses_after(plan, period.since - TICK)))
        for plan in (old, new)
    )
    return min((dose.at for dose in olds & news if dose.at not in present.answered_ahead), default=None)


def _follows_the_calendar(period: Period) -> bool:
    return bool(period.slots) and all(slot.schedule.rules and not slot.schedule.elapsed for slot in period.slots)


def _doses_on(plan: Plan, day: date, zone: ZoneInfo) -> list[datetime]:
    since, until = (instant(datetime.combine(each, time()), zone) for each in (day, day + DAY))
    return [dose.at for dose in takewhile(lambda dose: dose.at < until, doses_after(plan, since - TICK))]


def _daily_number(period: Period, day: date) -> int:
    """Return how many doses that day would have had if the period had held since its midnight."""
    midnight, number = datetime.combine(day, time()), 0
    for slot in period.slots:
        for rule in map(rules.parts, slot.schedule.rules):
            start = datetime.combine(day, time() if "BYHOUR" in rule else slot.schedule.start.time())
            # Only a plain rule may be started anew. One with a rhythm keeps its own start.
            own = rules.parsed(rules.joined(rule), slot.schedule.start if _has_rhythm(rule) else start)
            number += sum(1 for _ in takewhile(lambda at: at < midnight + DAY, own.times(midnight)))
    return number


def _has_rhythm(rule: Mapping[str, str]) -> bool:
    """Return whether the rule's days depend on the day of its start."""
    names_days = rule["FREQ"] == "DAILY" or rule.keys() & {"BYDAY", "BYMONTHDAY"}
    return not names_days or bool(rule.keys() & {"INTERVAL", "X-CYCLE"})


def _keeping_rhythm(old: Schedule, new: Schedule, counts_from_now: bool) -> Schedule | None:
    """Return the new schedule in the old one's rhythm, or None if the two do not repeat alike."""
    if (old.zone, old.elapsed, old.after_done) != (new.zone, new.elapsed, new.after_done):
        return None
    olds, news = ([_without(rule, "UNTIL", "COUNT") for rule in schedule.rules] for schedule in (old, new))
    if not (news or new.after_done):
        return None
    is_same_time = old.start.time() == new.start.time() or any("BYHOUR" in rule for rule in news)
    if olds == news and (counts_from_now or (is_same_time and not (new.elapsed or new.after_done))):
        return old.model_copy(update={"rules": new.rules})
    if new.elapsed or not (olds and news and _has_rhythm(rules.parts(news[0]))):
        return None
    if _without(olds[0], "BYHOUR", "BYMINUTE") != _without(news[0], "BYHOUR", "BYMINUTE"):
        return None
    start = datetime.combine(old.start, time() if "BYHOUR" in news[0] else new.start.time())
    return new.model_copy(update={"start": start})


def _without(rule: str, *names: str) -> str:
    return rules.joined({name: value for name, value in rules.parts(rule).items() if name not in names})


def _together(periods: Sequence[Period], since: datetime, until: datetime | None) -> Period:
    """Return one period with the slots of them all, and the limits that were given last."""
    zone = periods[0].zone

    def pinned(period: Period, slot: Slot) -> Slot:
        own = slot.schedule.zone or (period.zone if period.zone != zone else None)
        return slot.model_copy(update={"schedule": slot.schedule.model_copy(update={"zone": own})})

    slots = [pinned(period, slot) for period in periods for slot in period.slots]
    limits = next((period.limits for period in reversed(periods) if period.limits != Limits()), Limits())
    return Period(since=since, until=until, zone=zone, slots=tuple(slots), limits=limits)
