"""Adding and changing a medicine, and finding it by name."""

from datetime import datetime, time, timedelta
from itertools import takewhile
from zoneinfo import ZoneInfo

from scheduler.agenda import limits, next_due, readings, series, texts
from scheduler.agenda.dosage import Dosage, Stage, dosage_of
from scheduler.agenda.limits import Refused
from scheduler.agenda.next_due import DAY, TICK, schedule_of
from scheduler.agenda.writes import Agenda, active_reminders
from scheduler.phrases import Prescription, Reading
from scheduler.time.recurrence import instant, occurrences, own_zone, wall_time
from scheduler.time.rules import parts
from scheduler.time.schedule import UNDATED, AfterDone, Schedule
from storage import doses, firings
from storage.database import Tx
from storage.enums import ItemKind
from storage.tables import Chat, Firing, Item

INSIST_MINUTES = 10
STILL_LISTED = timedelta(days=3)  # after its last dose, which may yet be answered
_WAITS = {
    "MINUTELY": ("minutes", 1),
    "HOURLY": ("minutes", 60),
    "DAILY": ("days", 1),
    "WEEKLY": ("days", 7),
    "MONTHLY": ("months", 1),
}


def current(tx: Tx, chat: Chat, now: datetime) -> list[Item]:
    """All but the courses that are over."""
    return [
        item for item in doses.medicines(tx, chat) if item.ends_at > now - STILL_LISTED or _goes_on(item, chat, now)
    ]


def holding_up(tx: Tx, chat: Chat, item: Item) -> Firing | None:
    """The unanswered dose that the next one will count from."""
    if not schedule_of(item).after_done:
        return None
    latest = doses.between(tx, chat, item.starts_at, item.starts_at + TICK, item)
    return next((dose for dose in latest if not dose.done_at), None)


def namesakes(agenda: Agenda, title: str) -> list[Item]:
    """The current medicines that differ from it at most in the amount."""
    return [item for item in current(agenda.tx, agenda.chat, agenda.now) if is_same_name(item.title, title)]


def is_same_name(title: str, other: str) -> bool:
    return _name(title) == _name(other)


def doubled_by(agenda: Agenda, given: Prescription) -> Item | None:
    """A namesake that is taken at the same time, so that one dose would be asked for twice."""
    start = given.when and readings.moment_of(given.when)
    for item in namesakes(agenda, given.title):
        is_alike = next_due.occurrence_at(schedule_of(item), agenda.zone, start) if start else dosage_of(item).as_needed
        if is_alike or (given.when and given.when.elapsed) or schedule_of(item).after_done:
            return item
    return None


def prescribe(agenda: Agenda, given: Prescription, item: Item | None = None) -> Item:
    """Add a medicine, or give one a new line. Its record stays, and so does its stock unless the line counts it."""
    schedule = schedule_for(agenda, given, given.when)
    agenda.check(schedule)
    if not item and len(current(agenda.tx, agenda.chat, agenda.now)) >= limits.MAX_MEDICINES:
        raise Refused("too_many_medicines")
    title, supplied = texts.required(given.title), dosage_of(item).supplied if item else None
    if given.left is not None:
        supplied = given.left + (doses.used(agenda.tx, agenda.chat, item) if item else 0)
    dosage = Dosage(
        units=given.units,
        stages=_stages(given, schedule, agenda.zone),
        as_needed=given.as_needed,
        gap_minutes=given.gap // readings.MINUTE if given.gap else None,
        daily_most=given.daily_most,
        supplied=supplied,
    )
    if item and schedule.repeats:
        schedule = not_again_today(agenda, item, schedule)
    item = item or agenda.new(ItemKind.MEDICINE, title, schedule)
    with agenda.writing(item, catch_up=True):
        item.kind, item.title, item.notes = ItemKind.MEDICINE, title, texts.optional(given.advice) or item.notes
        item.medicine = dosage.model_dump(mode="json", exclude_defaults=True)
        next_due.store_schedule(item, schedule, agenda.zone)
        reminder = next(iter(active_reminders(item)), None) or agenda.add_reminder(item, 0)
        reminder.insist_minutes = INSIST_MINUTES if given.insist else reminder.insist_minutes
    return item


def schedule_for(agenda: Agenda, given: Prescription, when: Reading | None) -> Schedule:
    if not when:  # as needed
        return UNDATED
    schedule = readings.for_reminder(when, agenda.zone)
    if given.from_last_dose:
        return _from_last_dose(schedule, agenda.zone)
    return _ending_with(_stages(given, schedule, agenda.zone), schedule, agenda.zone)


def retimed(agenda: Agenda, item: Item, schedule: Schedule) -> Schedule:
    """New times for a medicine, which keeps the end of its course, and goes on counting from the last dose."""
    dosage, was, zone = dosage_of(item), schedule_of(item), agenda.zone
    if dosage.as_needed or (dosage.stages and not schedule.repeats):
        raise Refused("needs_whole_line")
    if was.after_done and not schedule.repeats:
        moment = instant(schedule.start, own_zone(schedule, zone))
        return was.model_copy(update={"start": wall_time(moment, own_zone(was, zone))})
    if was.repeats and agenda.author.at < item.ends_at < next_due.FOREVER and _is_endless(schedule):
        last_day = datetime.combine(item.ends_at.astimezone(zone), time(), zone)
        schedule = series.ending(schedule, zone, last_day + DAY - TICK)
    return _ending_with(dosage.stages, not_again_today(agenda, item, schedule), zone)


def not_again_today(agenda: Agenda, item: Item, schedule: Schedule) -> Schedule:
    """A daily dose that is done does not come again at its new time."""
    now = agenda.author.at.astimezone(agenda.zone)
    midnight = datetime.combine(now, time(), agenda.zone)
    todays = list(takewhile(lambda found: found.start < midnight + DAY, occurrences(schedule, agenda.zone, midnight)))
    fired = firings.latest(agenda.tx, agenda.chat, midnight, 1, item.id)
    is_done = any(firing.done_at and firing.starts_at >= midnight for firing in fired)
    once_a_day = len(todays) == 1 and not schedule.elapsed
    return series.skipping(schedule, todays[0]) if is_done and once_a_day and todays[0].start > now else schedule


def adopt(agenda: Agenda, item: Item) -> None:
    """Turn a repeating reminder into a medicine. What it fired so far becomes its record."""
    if not can_be_adopted(item):
        raise Refused("gone")
    if len(current(agenda.tx, agenda.chat, agenda.now)) >= limits.MAX_MEDICINES:
        raise Refused("too_many_medicines")
    with agenda.writing(item):
        item.kind, item.medicine = ItemKind.MEDICINE, {}


def can_be_adopted(item: Item) -> bool:
    return item.kind == ItemKind.REMINDER and bool(item.repeats or schedule_of(item).after_done)


def _goes_on(item: Item, chat: Chat, now: datetime) -> bool:
    """Whether it waits for the answer that its next dose counts from."""
    schedule = schedule_of(item)
    wait = schedule.after_done
    return bool(wait and (not wait.until or instant(wait.until, own_zone(schedule, next_due.zone_of(chat))) > now))


def _is_endless(schedule: Schedule) -> bool:
    return any(not parts(rule).keys() & {"UNTIL", "COUNT"} for rule in schedule.rules)


def _name(title: str) -> list[str]:
    first, *others = title.casefold().split()
    return [first, *takewhile(lambda word: not word[0].isdigit(), others)]


def _stages(given: Prescription, schedule: Schedule, zone: ZoneInfo) -> tuple[Stage, ...]:
    """Whole days, unless the first has lost a dose: then a stage ends at the hour that it began."""
    if not given.steps:
        return ()
    own, midnight = own_zone(schedule, zone), datetime.combine(schedule.start, time())
    later = occurrences(schedule, zone, instant(midnight + DAY, own) - TICK)
    earliest = next((wall_time(found.start, own) for found in later), schedule.start)
    until = schedule.start if earliest.time() < schedule.start.time() else midnight
    stages = []
    for step in given.steps:
        until += (step.days or 0) * DAY
        stages.append(Stage(amount=step.amount, units=step.units, until=until if step.days else None))
    return tuple(stages)


def _ending_with(stages: tuple[Stage, ...], schedule: Schedule, zone: ZoneInfo) -> Schedule:
    if not (stages and (end := stages[-1].until)):
        return schedule
    return series.ending(schedule, zone, instant(end, own_zone(schedule, zone)) - TICK)


def _from_last_dose(schedule: Schedule, zone: ZoneInfo) -> Schedule:
    """A plain interval as a repeat after done."""
    rule = parts(schedule.rules[0]) if len(schedule.rules) == 1 else {}
    if rule.get("FREQ") not in _WAITS or rule.keys() & {"BYHOUR", "COUNT"} or "," in rule.get("BYDAY", ""):
        raise Refused("no_plain_interval")
    (unit, size), own = _WAITS[rule["FREQ"]], own_zone(schedule, zone)
    clock = ZoneInfo("UTC") if unit == "minutes" else own
    last = datetime.strptime(rule["UNTIL"][:15], "%Y%m%dT%H%M%S") if "UNTIL" in rule else None
    wait = {unit: size * int(rule.get("INTERVAL", 1)), "until": last and wall_time(instant(last, own), clock)}
    return Schedule(
        start=wall_time(instant(schedule.start, own), clock),
        zone="UTC" if unit == "minutes" else schedule.zone,
        after_done=AfterDone.model_validate(wait),
    )
