"""The record of doses as a calendar, and the two PDFs."""

import asyncio
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime, time
from functools import partial
from zoneinfo import ZoneInfo

from starlette.responses import Response

from bot.features.agenda.pages.rows import midnight
from bot.features.medicines.pages.doses import DoseRow
from bot.features.medicines.views import doses as views
from bot.features.medicines.views.plan_pdf import plan_pdf
from bot.features.medicines.views.report_pdf import report_pdf
from bot.pages import months, screens
from bot.pages.page import Page, download
from bot.pages.registry import Job, Proceed, page
from bot.pages.screens import Screen
from bot.views.paper import usual_paper
from bot.views.translator import N_
from scheduler.agenda.next_due import DAY
from scheduler.agenda.permissions import Permission
from scheduler.measurements import queries as measurements
from scheduler.medicines import queries
from scheduler.medicines.plan import plan_of
from scheduler.medicines.record import USUAL_DAYS, record_of
from scheduler.medicines.sheet import sheet_of
from storage import doses
from storage.enums import FiringState
from storage.tables import Firing

screens.add(Screen("medicines/record", N_("Record"), "calendar", Permission.OPEN_ITEM, position=1))


@dataclass(frozen=True)
class Tally:
    """How a day's planned doses went."""

    taken: int
    owed: int
    has_pause: bool
    to_come: int


@page("medicines/record", Permission.OPEN_ITEM)
def record(page: Page) -> Response:
    say, day = page.say, page.query.day("day") or page.say.now.date()
    days, by_day = months.month_of(say, day), defaultdict(list)
    for dose in doses.between(page.tx, page.chat, midnight(page, days[0] - DAY), midnight(page, days[-1] + 2 * DAY)):
        by_day[dose.starts_at.astimezone(ZoneInfo(dose.zone)).date()].append(dose)  # the day that it was there
    paused, to_come = _paused_days(page, days), len(queries.today(page.tx, page.chat, page.now).coming)
    earlier, later = months.months_around(day)
    return page.render(
        "medicines/record.html",
        day=day,
        month=months.name_of_months(say, day, day),
        earlier=earlier,
        later=later,
        tallies={each: _tally(by_day[each], each in paused, to_come if each == say.now.date() else 0) for each in days},
        rows=[
            DoseRow(dose.starts_at, dose.title, dose, outcome=views.outcome(say, page.chat, dose))
            for dose in by_day[day]
        ],
    )


@page("medicines/plan-pdf", Permission.OPEN_ITEM)
def plan_file(page: Page) -> Job:
    say, rows = page.say, sheet_of(page.tx, page.chat, page.now)
    name = say.label("plan-{day}.pdf", day=say.now.date().isoformat())
    return _drawing(name, partial(plan_pdf, say, usual_paper(say.zone), _patient(page), rows))


@page("medicines/report-pdf", Permission.OPEN_ITEM)
def report_file(page: Page) -> Job:
    say, found = page.say, record_of(page.tx, page.chat, page.now, USUAL_DAYS)
    readings = measurements.series(page.tx, page.chat, datetime.combine(found.first_day, time(), say.zone))
    name = say.label("report-{day}.pdf", day=found.last_day.isoformat())
    return _drawing(name, partial(report_pdf, say, usual_paper(say.zone), _patient(page), found, readings))


def _drawing(name: str, draw: Callable[[], bytes]) -> Job:
    async def job(_: Proceed) -> Response:
        return download(name, await asyncio.to_thread(draw), "application/pdf")

    return job


def _patient(page: Page) -> str:
    """In a group, the bot does not know whose the medicines are."""
    return page.visitor.session.person_name if page.is_home else page.shown.name if page.shown.watch else ""


def _tally(fired: list[Firing], has_pause: bool, to_come: int) -> Tally:
    planned = [dose for dose in fired if not dose.unplanned]
    taken = sum(dose.state == FiringState.DONE for dose in planned)
    missed = sum(dose.state != FiringState.DONE and not queries.is_paused(dose) for dose in planned)
    return Tally(taken, taken + missed + to_come, has_pause, to_come)


def _paused_days(page: Page, days: list[date]) -> set[date]:
    pauses = [pause for item in doses.medicines(page.tx, page.chat) for pause in plan_of(item).pauses]
    return {
        day
        for day in days
        if any(pause.since < midnight(page, day + DAY) and pause.lasts_beyond(midnight(page, day)) for pause in pauses)
    }
