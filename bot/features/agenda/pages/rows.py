"""An agenda's entries as the pages show them."""

import heapq
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime, time
from functools import partial

from bot.features.agenda.pages.kinds import KIND_PAGES
from bot.pages.page import Page
from bot.pages.visitors import COLOURS
from bot.views import forecast
from bot.views.translator import Translator
from scheduler.agenda import assignments, overdue, overview
from scheduler.agenda.kinds import kind_of
from scheduler.agenda.next_due import TICK
from scheduler.agenda.overview import Entry
from storage.enums import Priority
from storage.tables import Item

LIKELY_RAIN = 30  # percent


@dataclass(frozen=True)
class Row:
    page: Page  # of the agenda that the entry is in
    entry: Entry
    colour: int
    reader: Translator  # of the page that shows it
    source: str | None  # the agenda or the calendar that the colour stands for, unless it is the one shown

    @property
    def item(self) -> Item:
        return self.entry.item

    @property
    def say(self) -> Translator:
        """Times are on the clock of the page that shows the entry. A whole day is the same day everywhere."""
        return self.page.say if self.entry.schedule.all_day else self.reader

    @property
    def icon(self) -> str:
        return KIND_PAGES[self.item.kind].icon

    @property
    def url(self) -> str:
        at = self.entry.start if self.item.repeats and not self.entry.snoozed else None
        return KIND_PAGES[self.item.kind].url(self.page, self.item, at=at, back=self.page.visit.address)

    @property
    def may_change(self) -> bool:
        return self.page.may(kind_of(self.item).permission)

    @property
    def is_important(self) -> bool:
        return (self.item.priority or Priority.NORMAL) < Priority.NORMAL

    @property
    def is_over(self) -> bool:
        return self.entry.end < self.page.now and not kind_of(self.item).can_be_done

    @property
    def is_late(self) -> bool:
        return self.entry.overdue or (kind_of(self.item).stays_until_done and self.entry.end < self.page.now)

    @property
    def hours(self) -> str:
        """The times of day at which it begins and ends, or nothing for a whole day."""
        entry, say = self.entry, self.say
        if entry.schedule.all_day:
            return ""
        if entry.end == entry.start:
            return say.clock(entry.start)
        if say.days_until(entry.start) == say.days_until(entry.end - TICK):
            return f"{say.clock(entry.start)}–{say.clock(entry.end)}"
        return f"{say.moment(entry.start)} – {say.moment(entry.end)}"

    @property
    def day(self) -> str:
        say, start = self.say, self.entry.start
        return say.day_distance(start) if abs(say.days_until(start)) < 2 else say.day(start)

    @property
    def days(self) -> tuple[date, date]:
        """The first and the last day that it touches."""
        entry, zone = self.entry, self.say.zone
        return entry.start.astimezone(zone).date(), max(entry.start, entry.end - TICK).astimezone(zone).date()

    @property
    def assignee(self) -> str | None:
        return assignments.named(self.entry, self.page.chat).assignee

    @property
    def can_be_dragged(self) -> bool:
        is_fixed = self.item.read_only or self.entry.snoozed or self.is_over or self.say.zone != self.page.say.zone
        return self.may_change and not is_fixed

    def due(self) -> datetime | None:
        """Return the date that a tick on this row marks as done. Of a series, only the first open date has one."""
        entry = self.entry
        start = overdue.next_start(self.page.tx, self.item) if self.may_change else None
        return start if start == entry.start or entry.snoozed or entry.overdue else None

    def weather(self) -> str | None:
        entry = self.entry
        return None if self.is_over else weather_at(self.page, entry.location, entry.start, entry.schedule.all_day)


def weather_at(page: Page, place: str | None, moment: datetime, whole_day: bool) -> str | None:
    """Return the forecast if it is at hand. If not, it is fetched after this response, for the next one."""
    if not place:
        return None
    page.visit.afterwards[place] = partial(page.services.weather.fetch_ahead, [(place, page.chat.zone)])
    if not (fetched := page.services.weather.fetched_ahead(place, page.chat.zone)):
        return None
    say, known = page.say, fetched[1]
    if not (found := known.on(moment.astimezone(say.zone).date()) if whole_day else known.at(max(moment, page.now))):
        return None
    units, (sign, words) = forecast.units_of(page.visitor.home.chat, say), forecast.sky(found.code)
    span = say.label(" to ").join(str(round(forecast.degrees(value, units))) for value in found.celsius)
    text = f"{sign} {span} °{units[0].upper()}, {say.label(words)}"
    if (chance := round(found.rain_chance or 0)) >= LIKELY_RAIN:
        text += ", " + say.label("{percent}% chance of rain", percent=chance)
    return text


def midnight(page: Page, day: date) -> datetime:
    return datetime.combine(day, time(), page.say.zone)


def included(page: Page, with_managed: bool = False) -> list[Page]:
    """Return the agendas that this page shows. A person's own agenda comes together with their groups'."""
    others = page.visitor.agendas[1:] if page.is_home else []
    return [page, *(page.of(agenda) for agenda in others if with_managed or agenda.chat.is_group)]


def rows_of(page: Page, source: Page, entries: Iterable[Entry]) -> list[Row]:
    """Return the rows for those of the source's entries that the visitor may see on this page."""
    names = {calendar.id: calendar.name for calendar in source.agenda.calendars if not calendar.is_target}
    colours = {id: COLOURS - 1 - number % (COLOURS - 1) for number, id in enumerate(names)}

    def row(entry: Entry) -> Row:
        if source is not page:
            return Row(source, entry, source.shown.colour, page.say, source.shown.name)
        if (calendar_id := entry.item.calendar_id) and calendar_id in names:
            return Row(source, entry, colours[calendar_id], page.say, names[calendar_id])
        return Row(source, entry, source.shown.colour, page.say, None)

    def is_shown(entry: Entry) -> bool:
        if entry.item.kind not in KIND_PAGES or source.agenda.hides(entry.item):
            return False
        start, person_id = entry.snoozed_from or entry.start, page.visitor.session.person_id
        return (
            source is page or not source.chat.is_group or assignments.is_for(entry.item, source.chat, start, person_id)
        )

    return [row(entry) for entry in entries if is_shown(entry)]


def between(
    page: Page, since: datetime, until: datetime, most: int, with_managed: bool = False
) -> tuple[list[Row], datetime | None]:
    """Return the rows of a span in order. If there are too many, also return from when on some are left out."""
    streams, cuts = [], []
    for source in included(page, with_managed):
        entries = overview.between(source.tx, source.chat, since, until, most + 1, with_doses=False)
        streams.append(rows_of(page, source, entries[:most]))
        cuts += [entry.start for entry in entries[most:]]
    return list(heapq.merge(*streams, key=lambda row: row.entry.start)), min(cuts, default=None)
