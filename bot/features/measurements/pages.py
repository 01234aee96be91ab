"""Readings in the web app: a chart for each quantity, and a form for a new one."""

from dataclasses import dataclass
from datetime import datetime, time, timedelta

from starlette.responses import Response

from bot.features.measurements import views
from bot.features.measurements.charts import Chart, chart_of
from bot.pages import screens
from bot.pages.fields import required
from bot.pages.outcomes import Done, Problem
from bot.pages.page import Form, Page
from bot.pages.registry import action, page
from bot.pages.screens import Screen
from bot.views.messages import bold, short
from bot.views.translator import N_
from scheduler.agenda.permissions import Permission
from scheduler.measurements import operations, queries
from scheduler.measurements.phrases import read_statement
from scheduler.measurements.queries import Point, Series

SPANS = 28, 91, 364  # days
MOST_POINTS = 800  # of a quantity

screens.add(Screen("medicines/readings", N_("Readings"), "chart", Permission.OPEN_ITEM, position=2))


@dataclass(frozen=True)
class Panel:
    chart: Chart
    points: list[Point]  # the newest first


@page("medicines/readings", Permission.OPEN_ITEM)
def readings(page: Page) -> Response:
    say, asked = page.say, page.query.number("days")
    days = asked if asked and asked in SPANS else SPANS[0]
    first_day = say.now.date() - timedelta(days - 1)
    found = queries.series(page.tx, page.chat, datetime.combine(first_day, time(), say.zone), MOST_POINTS)
    parts: list[Series] = [part for series in found for part in series.by_unit()]
    names = dict.fromkeys([*views.NAMES, *(series.quantity for series in found)])
    return page.render(
        "measurements/readings.html",
        panels=[Panel(chart_of(say, part, first_day, say.now.date()), part.points) for part in parts],
        quantities={name: views.name(say, name) for name in names},
        spans={span: say.length(span * 24 * 60) for span in SPANS},
        days=days,
        views=views,
    )


@action("medicines/readings", Permission.CHANGE_MEASUREMENTS)
def record(form: Form) -> Done:
    """The value is read as it is in the chat, so it may bring a unit, a time or a note."""
    say, words = form.say, f"{required('quantity', form.fields.text)} {required('value', form.fields.text)}"
    if not (said := read_statement(words, form.context.written, say.spoken)):
        raise Problem(say("Write a value such as “72.5 kg”, or “135/85” for a blood pressure."), "value")
    points = [Point.of(row) for row in operations.record(form.agenda, said.measured)]
    for point in points:
        [series] = queries.series(form.tx, form.chat, most=1, only=point.quantity)
        for note in filter(None, [views.verdict(say, point.value, series.bounds)]):
            form.note(note)
    return Done(say("Saved: {title}", title=bold(short(", ".join(views.title(say, each) for each in points), 100))))


@action("medicines/readings/{reading_id}/remove", Permission.CHANGE_MEASUREMENTS)
def remove(form: Form, reading_id: int) -> Done:
    operations.remove(form.agenda, reading_id)
    return Done(form.say("The reading is removed."))
