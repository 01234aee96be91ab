"""When a reminder is due next, given its item's schedule."""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, time, timedelta
from zoneinfo import ZoneInfo

from scheduler.recurrence import Instance, instances, instant, last_end, own_zone, wall_time
from scheduler.schedule import Schedule
from storage.tables import Chat, Item, Occurrence, Reminder

DAY_ANCHOR = time(9)  # where a day has no time
FOREVER = datetime(9000, 1, 1, tzinfo=UTC)
TICK = timedelta(microseconds=1)
DAY = timedelta(days=1)


def zone_of(chat: Chat) -> ZoneInfo:
    return ZoneInfo(chat.zone or "UTC")


def schedule_of(item: Item) -> Schedule:
    return Schedule.model_validate_json(item.schedule)


def store_schedule(item: Item, schedule: Schedule, zone: ZoneInfo) -> None:
    first = next(instances(schedule, zone), None)
    item.schedule = schedule.model_dump_json(exclude_defaults=True)
    item.repeats = schedule.repeats
    item.starts_at = first.start if first else instant(schedule.start, own_zone(schedule, zone))
    item.ends_at = (last_end(schedule, zone) or FOREVER) if first else item.starts_at


def instance_at(schedule: Schedule, zone: ZoneInfo, start: datetime) -> Instance | None:
    found = next(instances(schedule, zone, start - TICK), None)
    return found if found and found.start == start else None


def due_for(instance: Instance, minutes_before: int, schedule: Schedule, zone: ZoneInfo) -> datetime:
    lead = timedelta(minutes=minutes_before)
    if not schedule.all_day:
        return instance.start - lead
    zone = own_zone(schedule, zone)
    return instant(datetime.combine(wall_time(instance.start, zone), DAY_ANCHOR) - lead, zone)


def unfired(schedule: Schedule, zone: ZoneInfo, after: datetime, fired: Iterable[Occurrence]) -> Iterator[Instance]:
    """A schedule that follows the chat knows a fired occurrence by its wall time, also after a flight."""

    def mark(start: datetime, then: ZoneInfo) -> datetime:
        return start if schedule.zone else wall_time(start, then)

    seen = {mark(occurrence.starts_at, ZoneInfo(occurrence.zone)) for occurrence in fired}
    return (found for found in instances(schedule, zone, after) if mark(found.start, zone) not in seen)


def arm(
    reminder: Reminder,
    schedule: Schedule,
    zone: ZoneInfo,
    since: datetime,
    fired: list[Occurrence],
    catch_up_at: datetime | None,
) -> None:
    """Aim at the first firing after `since`. A lead time that has passed comes at `catch_up_at`, if at all."""
    if reminder.next_due:  # what is due and not fired yet must survive an edit
        since = min(since, reminder.next_due - TICK)
    reminder.next_start = reminder.next_due = None
    if reminder.cancelled or reminder.item.cancelled:
        return
    lead = timedelta(minutes=reminder.minutes_before)
    earliest = min(since, since + lead) if catch_up_at else since + lead
    for instance in unfired(schedule, zone, earliest - DAY * schedule.all_day, fired):
        due = due_for(instance, reminder.minutes_before, schedule, zone)
        still_ahead = (instance.end if schedule.all_day else instance.start) > since
        if due > since or (catch_up_at and still_ahead):
            reminder.next_start, reminder.next_due = instance.start, due if due > since else catch_up_at
            return


def follow_zone(reminder: Reminder, schedule: Schedule, old: ZoneInfo, new: ZoneInfo) -> None:
    """Keep aiming at the same wall time: one that is jumped over comes late, and none comes twice."""
    if reminder.next_start and (aimed := instance_at(schedule, old, reminder.next_start)):
        local = (aimed.change and aimed.change.start) or aimed.key
        if found := next(instances(schedule, new, instant(local, new) - TICK), None):
            reminder.next_start = found.start
            reminder.next_due = due_for(found, reminder.minutes_before, schedule, new)


def still_stands(occurrence: Occurrence) -> bool:
    """Whether what this firing speaks of was neither cancelled nor moved since."""
    reminder = occurrence.reminder
    if reminder.cancelled or reminder.item.cancelled:
        return False
    schedule, zone = schedule_of(reminder.item), ZoneInfo(occurrence.zone)
    if instance_at(schedule, zone, occurrence.starts_at):
        return True
    # Giving a daily reminder a new time of day leaves today's snooze alone.
    untouched = wall_time(occurrence.starts_at, own_zone(schedule, zone)) not in schedule.exceptions
    snoozed_before = occurrence.sent_at is not None and not occurrence.insisted
    series = schedule.repeats and not schedule.paused_until and reminder.item.kind == "reminder"
    return snoozed_before and series and untouched
