"""Changes to a chat's items, whichever caller asks for them.

Every write is checked, goes into the journal with what it replaces, and aims the item's reminders anew.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any
from uuid import uuid4
from zoneinfo import ZoneInfo

from scheduler.agenda import limits, next_due, permissions, sharing, texts
from scheduler.agenda.confirmation import Consent
from scheduler.agenda.kinds import is_open_to_managers, kind_of
from scheduler.agenda.limits import Refused
from scheduler.agenda.next_due import DAY, schedule_of, zone_of
from scheduler.agenda.permissions import Permission, Role
from scheduler.time.recurrence import occurrences
from scheduler.time.schedule import Schedule
from storage import calendars, firings, items, journal
from storage.database import Tx, announce
from storage.enums import ItemKind
from storage.tables import Calendar, Chat, Item, JournalEntry, Json, Reminder

GRACE = timedelta(minutes=1)  # "at 10:00", written at 10:00:20, means now
ITEM_FIELDS = (
    "kind",
    "title",
    "schedule",
    "location",
    "notes",
    "participants",
    "cancelled",
    "version",
    "busy",
    "source",
    "medicine",
    "watched",
    "list_name",
    "priority",
    "position",
    "done_by",
    "assignment",
    "first_year",
)
REMINDER_FIELDS = "minutes_before", "message", "insist_minutes", "cancelled"


@dataclass(frozen=True)
class Author:
    """The turn that writes. What is past is judged by `at`, so downtime refuses nothing."""

    turn_id: int
    at: datetime
    message_id: str | None = None
    thread: str | None = None
    person_id: int | None = None
    person_name: str | None = None
    role: Role = Role.SELF
    watch_id: int | None = None  # set if a manager writes for the chat


def active_reminders(item: Item) -> list[Reminder]:
    """Those that announce every occurrence."""
    return [reminder for reminder in item.reminders if not (reminder.cancelled or reminder.exceptional)]


class Agenda:
    def __init__(self, tx: Tx, chat: Chat, now: datetime, author: Author) -> None:
        self.tx, self.chat, self.now, self.author = tx, chat, now, author
        self.written: list[JournalEntry] = []  # what no message has confirmed yet
        self.consent = Consent()
        self.passed_on: set[str] = set()  # the author's words that have gone to their managers
        self.may_have_written = True  # whether the journal may hold anything of this turn
        self._unfired: set[int] = set()  # reminders that are known to have no firing

    @property
    def zone(self) -> ZoneInfo:
        return zone_of(self.chat)

    @cached_property
    def calendars(self) -> list[Calendar]:
        with self.tx.no_autoflush:  # they are asked for in the middle of a write
            return calendars.of_chat(self.tx, self.chat)

    def require(self, permission: Permission) -> None:
        permissions.require(self.author.role, permission)

    def hides(self, item: Item) -> bool:
        """Return whether the author may not see the item."""
        if permissions.allows(self.author.role, Permission.USE_AGENDA):
            return False
        is_in_reach = is_open_to_managers(item, self.chat)
        return not (is_in_reach and permissions.allows(self.author.role, Permission.OPEN_ITEM))

    def require_access(self, item: Item) -> None:
        """Refuse unless the author may change the item, or answer it."""
        self.require(kind_of(item).permission)
        if self.hides(item):
            raise Refused("gone")

    def require_version(self, item: Item, seen: int | None) -> None:
        """Refuse an edit that was made for another version of the item. None means whichever is stored.

        Call this before the edit's first write. The chat is locked, so the version holds until the transaction ends.
        """
        self.require_access(item)
        if seen not in (None, item.version):
            raise Refused("stale", title=item.title, version=item.version)

    def remind_before(
        self, item: Item, minutes: int, message: str | None = None, insist_minutes: int | None = None
    ) -> None:
        if abs(minutes) > limits.MAX_LEAD_MINUTES:
            raise Refused("lead_too_long")
        message = texts.optional(message) if texts.optional(message) != item.title else None
        with self.writing(item, catch_up=True):
            same_time = (r for r in active_reminders(item) if r.minutes_before == minutes)
            alike = (r for r in same_time if not message or r.message in (None, message))
            reminder = next(alike, None) or self.add_reminder(item, minutes)
            reminder.message = message or reminder.message
            reminder.insist_minutes = insist_minutes or reminder.insist_minutes
        if item.ends_at <= self.author.at - GRACE:
            raise Refused("past", moment=item.starts_at)

    def stop_reminding(self, item: Item, minutes: int | None = None) -> None:
        chosen = [r for r in item.reminders if not r.cancelled and minutes in (None, r.minutes_before)]
        if minutes is not None and not chosen:
            raise Refused("no_such_reminder")
        with self.writing(item):
            # A cancelled row is what keeps the default reminder away.
            for reminder in chosen if item.reminders else [self.add_reminder(item, 0)]:
                reminder.cancelled = True

    def set_leads(self, item: Item, wanted: Collection[int]) -> None:
        """Give the item a reminder so many minutes before it for each of these, and no others."""
        present = {reminder.minutes_before for reminder in active_reminders(item)}
        for minutes in present.difference(wanted):
            self.stop_reminding(item, minutes)
        for minutes in sorted(set(wanted) - present, reverse=True):
            self.remind_before(item, minutes)
        if not item.reminders:
            self.stop_reminding(item)

    def insist(self, item: Item, minutes: int | None) -> None:
        with self.writing(item):
            for reminder in active_reminders(item):
                reminder.insist_minutes = minutes

    def watch(self, item: Item, is_watched: bool) -> None:
        """Whether the chat's watchers hear of it when it stays unanswered. Of a medicine they always do."""
        with self.writing(item):
            item.watched = is_watched and not kind_of(item).is_always_watched

    def describe(
        self,
        item: Item,
        title: str | None = None,
        location: str | None = None,
        participants: Sequence[str] | None = None,
    ) -> None:
        """None leaves a field as it is; an empty location clears it."""
        if title is not None:
            kind_of(item).rename(self, item, title)
        with self.writing(item):
            item.location = item.location if location is None else texts.optional(location)
            item.participants = item.participants if participants is None else texts.names(participants)

    def reschedule(self, item: Item, schedule: Schedule) -> None:
        if schedule.repeats and not schedule.exclusions:
            schedule = schedule.leaving_out_as(next_due.schedule_of(item))
        self.check(schedule)
        kind_of(item).reschedule(self, item, schedule)

    def annotate(self, item: Item, notes: str) -> None:
        """Replace the item's notes. Empty notes clear them."""
        if len(notes) > max(limits.MAX_NOTES, len(item.notes or "")):
            raise Refused("notes_too_long")
        with self.writing(item):
            item.notes = texts.clean(notes) or None

    def add_note(self, item: Item, note: str) -> None:
        """Put a note below those that the item has."""
        self.annotate(item, "\n".join(filter(None, [item.notes, note])))

    def amend(self, item: Item, schedule: Schedule, catch_up: bool = False) -> None:
        """Replace the schedule by one that may have nothing ahead, as when a series ends."""
        with self.writing(item, catch_up):
            next_due.store_schedule(item, schedule, self.zone)

    def cancel(self, item: Item, is_confirmed: bool = False) -> None:
        """`is_confirmed` says that the person has just agreed to cancel this very item."""
        kind_of(item).cancel(self, item, is_confirmed)

    def check_ahead(self, moment: datetime) -> None:
        if moment <= self.author.at - GRACE:
            raise Refused("past", moment=moment)
        if moment.year > self.now.year + limits.MAX_YEARS_AHEAD:
            raise Refused("too_far")

    def check(self, schedule: Schedule) -> None:
        if schedule.is_undated:
            return
        if schedule.start.year > self.now.year + limits.MAX_YEARS_AHEAD:
            raise Refused("too_far")
        after = self.author.at - (DAY if schedule.all_day else GRACE) if schedule.repeats else None
        if not (first := next(occurrences(schedule, self.zone, after), None)):
            raise Refused("never")
        if schedule.all_day and first.end <= self.author.at:
            raise Refused("past", moment=first.start, all_day=True)
        if not schedule.all_day:
            self.check_ahead(first.start)

    def check_past(self, schedule: Schedule) -> None:
        """Refuse a schedule that has not begun yet."""
        if schedule.start.year < self.now.year - limits.MAX_YEARS_BACK:
            raise Refused("too_long_ago")
        if not (first := next(occurrences(schedule, self.zone), None)):
            raise Refused("never")
        if first.start > self.author.at:
            raise Refused("not_past")

    def new(self, kind: ItemKind, title: str, schedule: Schedule, is_past: bool = False) -> Item:
        """Return an item that is checked, and is stored by the first write to it."""
        title = texts.required(title)
        if is_past:
            self.check_past(schedule)
        else:
            self.check(schedule)
        most = limits.MAX_UPCOMING_ITEMS
        if self.chat.last_number >= most and items.count_unfinished(self.tx, self.chat, self.now) >= most:
            raise Refused("too_many_items")
        item = self.blank_item(kind, f"{uuid4()}@terminbot")
        item.title = title
        next_due.store_schedule(item, schedule, self.zone)
        return item

    def blank_item(self, kind: ItemKind, uid: str) -> Item:
        self.chat.last_number += 1
        author = self.author
        return Item(
            chat_id=self.chat.id,
            number=self.chat.last_number,
            uid=uid,
            kind=kind,
            title="",
            schedule="",
            thread=author.thread,
            person_id=author.person_id,
            person_name=author.person_name,
            reminders=[],
        )

    def made_already(self, kind: ItemKind, title: str, schedule: Schedule, place: str | None = None) -> Item | None:
        """The same item, if this turn has made it: a caller that repeats itself gets no second one."""
        wanted = kind, texts.required(title), schedule, place, False
        return next(
            (i for i in self.made() if (i.kind, i.title, schedule_of(i), i.location, i.cancelled) == wanted), None
        )

    def made(self) -> list[Item]:
        """The items that this turn has made."""
        entries = journal.of_turn(self.tx, self.chat, self.author.turn_id) if self.may_have_written else []
        return [entry.item for entry in entries if entry.item and not entry.before]

    def add_reminder(self, item: Item, minutes: int, exceptional: bool = False) -> Reminder:
        if not exceptional and len(active_reminders(item)) >= limits.MAX_REMINDERS:
            raise Refused("too_many_reminders")
        chat = self.chat
        reminder = Reminder(chat_id=chat.id, platform=chat.fired_by, minutes_before=minutes, exceptional=exceptional)
        item.reminders.append(reminder)
        return reminder

    def prepare(self, many: Iterable[Item]) -> None:
        """Before writes to many items: one query in place of one for each reminder."""
        ids = {reminder.id for item in many for reminder in item.reminders}
        self._unfired = ids - firings.reminders_among(self.tx, ids)

    @contextmanager
    def writing(self, item: Item, catch_up: bool = False, since: datetime | None = None) -> Iterator[None]:
        """Around every change to an item: it is checked and journalled, and the reminders are aimed anew."""
        self.require_access(item)
        before = image(item) if item.version else None
        yield
        if before == image(item):
            return
        self.share(item, before)
        item.version += 1
        self.aim(item, before, since or (self.author.at - GRACE if catch_up else self.author.at), catch_up)
        self.record(before, item=item, version=item.version)
        kind_of(item).written(self, item, before)

    def share(self, item: Item, before: Json | None) -> None:
        """Have a change sent to the item's calendar, unless it came from there."""
        if self.author.turn_id != journal.SYNC_TURN and kind_of(item).goes_to_calendars and self.calendars:
            sharing.note(self.tx, self.calendars, item, before, image(item), self.now)

    def record(self, before: Json | None, **subject: Any) -> None:
        """Put a change to an item, a firing, a record or a setting into the journal."""
        entry = JournalEntry(
            chat_id=self.chat.id,
            turn_id=self.author.turn_id,
            source_message=self.author.message_id,
            person_id=self.author.person_id,
            at=self.now,
            before=before,
            **subject,
        )
        self.tx.add(entry)
        self.written.append(entry)
        self.may_have_written = True

    def aim(self, item: Item, before: Json | None, since: datetime, catch_up: bool) -> None:
        """Aim the reminders whose time the write may have changed, and leave the others."""
        moved = not before or (before["schedule"], before["cancelled"]) != (item.schedule, item.cancelled)
        moved |= bool(before and before["done_at"]) != bool(item.done_at)
        were = [(r["minutes_before"], r["cancelled"]) for r in before["reminders"]] if before else []
        for position, reminder in enumerate(item.reminders):
            if moved or were[position : position + 1] != [(reminder.minutes_before, reminder.cancelled)]:
                lead = timedelta(minutes=max(reminder.minutes_before, 0))
                is_off = item.cancelled or reminder.cancelled
                may_have_fired = reminder.id and reminder.id not in self._unfired
                fired = (
                    firings.recent(self.tx, [reminder.id], since - lead - DAY) if may_have_fired and not is_off else []
                )
                # A firing that this write keeps from being sent must not stand in for an earlier new time.
                served = (o for o in fired if o.sent_at or next_due.still_stands(o))
                latest = max((min(o.scheduled_at, self.now) for o in served), default=since)
                next_due.arm(
                    reminder,
                    next_due.schedule_for(reminder, self.zone),
                    self.zone,
                    max(since, latest),
                    fired,
                    self.author.at if catch_up else None,
                )
                announce(self.tx, "schedule")


def image(item: Item) -> Json:
    """What the journal keeps of an item."""

    def fields(row: object, names: Sequence[str]) -> Json:
        return {name: getattr(row, name) for name in names}

    return fields(item, ITEM_FIELDS) | {
        "done_at": item.done_at and item.done_at.isoformat(),
        "reminders": [fields(r, REMINDER_FIELDS) for r in item.reminders],
    }
