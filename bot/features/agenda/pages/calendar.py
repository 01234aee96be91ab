"""The calendar: a week, a month, a list, and the search."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from math import ceil, floor

from starlette.responses import Response

from bot.features.agenda.commands.history import EVER, LONGEST_SEARCH
from bot.features.agenda.pages import rows
from bot.features.agenda.pages.rows import Row
from bot.features.agenda.views.week_layout import hour_of
from bot.pages import months, screens
from bot.pages.page import Page
from bot.pages.registry import page
from bot.pages.screens import Screen
from bot.views.translator import N_
from scheduler.agenda import overview
from scheduler.agenda.next_due import DAY
from scheduler.agenda.permissions import Permission
from scheduler.time.recurrence import wall_time

VIEWS = {"week": N_("Week"), "month": N_("Month"), "list": N_("List")}
MOST_ROWS, MOST_FOUND = 1000, 100
LISTED_DAYS, USUAL_HOURS = 14, (7, 21)
QUARTERS, SHORTEST_BLOCK, MOST_LANES = 4, 3, 6  # The week's grid counts quarters of an hour.

screens.add(Screen("calendar", N_("Calendar"), "calendar", Permission.OPEN_ITEM, position=2))


@dataclass
class Block:
    """An entry in the column of one day."""

    row: Row
    start: int
    end: int
    lane: int = 0
    lanes: int = 1


@page("calendar", Permission.OPEN_ITEM)
def calendar(page: Page) -> Response:
    say, day = page.say, page.query.day("day") or page.say.now.date()
    view = page.query.text("view") if page.query.text("view") in VIEWS else "week"
    if view == "month":
        days, (earlier, later) = months.month_of(say, day), months.months_around(day)
    else:
        days = months.week_of(say, day) if view == "week" else [day + number * DAY for number in range(LISTED_DAYS)]
        earlier, later = day - timedelta(len(days)), day + timedelta(len(days))
    span = rows.midnight(page, days[0]), rows.midnight(page, days[-1] + DAY)
    found, cut = rows.between(page, *span, MOST_ROWS, with_managed=True)
    by_day = _by_day(found, days)
    columns = {each: _blocks(listed, each) for each, listed in by_day.items()} if view == "week" else {}
    return page.render(
        f"agenda/calendar_{view}.html",
        view=view,
        views=VIEWS,
        day=day,
        month=months.name_of_months(say, *([day, day] if view == "month" else [days[0], days[-1]])),
        earlier=earlier,
        later=later,
        by_day=by_day,
        columns=columns,
        hours=_hours([block for column in columns.values() for block in column]),
        legend={row.source: row.colour for row in found if row.source},
        cut=cut,
    )


@page("calendar/search", Permission.OPEN_ITEM)
def search(page: Page) -> Response:
    words, found = page.query.text("q")[:LONGEST_SEARCH], []
    for source in rows.included(page, with_managed=True) if words else ():
        items = overview.search(page.tx, source.chat, words, page.now - EVER, MOST_FOUND, with_notes=True)
        found += rows.rows_of(page, source, (overview.nearest(item, source.say.zone, page.now) for item in items))
    found.sort(key=lambda row: abs(row.entry.start - page.now))
    past = [row for row in found if row.is_over or row.item.done_at]
    coming = [row for row in found if not (row.is_over or row.item.done_at)]
    return page.render("agenda/search.html", words=words, coming=coming[:MOST_FOUND], past=past[:MOST_FOUND])


def _by_day(found: Sequence[Row], days: Sequence[date]) -> dict[date, list[Row]]:
    listed: dict[date, list[Row]] = {day: [] for day in days}
    for row in found:
        first, last = max(row.days[0], days[0]), min(row.days[1], days[-1])
        for number in range((last - first).days + 1):
            listed[first + timedelta(number)].append(row)
    return listed


def _blocks(listed: Sequence[Row], day: date) -> list[Block]:
    """Lay out a day's timed entries, side by side where they overlap. What finds no lane is left to the list."""
    blocks: list[Block] = []
    cluster: list[Block] = []
    for row in (row for row in listed if not row.entry.schedule.all_day):
        first, last = (hour_of(wall_time(at, row.say.zone), day) * QUARTERS for at in (row.entry.start, row.entry.end))
        start = min(max(floor(first), 0), 24 * QUARTERS - SHORTEST_BLOCK)
        block = Block(row, start, min(max(ceil(last), start + SHORTEST_BLOCK), 24 * QUARTERS))
        taken = {other.lane for other in cluster if other.end > start}
        if len(taken) < MOST_LANES:
            block.lane, cluster = min(set(range(MOST_LANES)) - taken), [*cluster, block] if taken else [block]
            for each in cluster:
                each.lanes = max(other.lane for other in cluster) + 1
            blocks.append(block)
    return blocks


def _hours(blocks: Sequence[Block]) -> range:
    first = min([USUAL_HOURS[0], *(block.start // QUARTERS for block in blocks)])
    return range(first, max([USUAL_HOURS[1], *(ceil(block.end / QUARTERS) for block in blocks)]))
