"""/report: the record of doses as pictures and a table, and with the readings as a PDF."""

import asyncio
from datetime import datetime, time

from bot.chat.context import ChatContext
from bot.chat.registry import command, pressed
from bot.chat.replies import reply
from bot.chat.turn import Job, Turn
from bot.features.medicines.commands.sheets import patient_name
from bot.features.medicines.views import report
from bot.views.paper import Paper, split_paper
from bot.views.translator import N_, Translator
from scheduler.agenda.permissions import Permission
from scheduler.measurements import queries as measurements
from scheduler.measurements.queries import Series
from scheduler.medicines.phrases.intakes import read_days
from scheduler.medicines.record import MOST_DAYS, USUAL_DAYS, Course, Record, record_of
from scheduler.phrases import Unreadable

CAPTION, MESSAGE = 1000, 3800  # characters
PER_PICTURE = 5  # medicines; a taller picture is unreadable on a phone


@command("report", N_("The record of doses, for the doctor"), Permission.OPEN_ITEM)
def show_report(context: ChatContext, period: str) -> Job | None:
    return report_on(context, period)


@pressed("report", Permission.OPEN_ITEM)
def report_chosen(context: ChatContext) -> Job | None:
    return report_on(context, "")


def report_on(context: ChatContext, period: str) -> Job | None:
    """Send the record of the last days, as many as the words say. They may name the paper too."""
    say = context.say
    paper, period = split_paper(period, say.zone)
    try:
        days = read_days(period, context.written, say.spoken) if period.strip() else USUAL_DAYS
    except Unreadable:
        days = 0
    if not 0 < days <= MOST_DAYS:
        return reply(context, say("A report covers a day to a year. Try “/report 2 weeks” or “/report 3 months”."))
    record = record_of(context.tx, context.chat, context.now, days)
    readings = measurements.series(context.tx, context.chat, datetime.combine(record.first_day, time(), say.zone))
    if not (record.courses or any(series.points for series in readings)):
        return reply(context, say("No dose was due or logged in that time. /med lists and adds medicines."))
    patient = patient_name(context)
    pages = [record.courses[first:][:PER_PICTURE] for first in range(0, len(record.courses), PER_PICTURE)]

    async def draw_and_send(turn: Turn) -> None:
        shows_photos = turn.platform.abilities.photos
        pictures = [await asyncio.to_thread(_draw, say, record, page) if shows_photos else None for page in pages]
        table = await asyncio.to_thread(report.table, say, record)
        pdf = await asyncio.to_thread(_write_pdf, say, paper, patient, record, readings)

        def send(context: ChatContext) -> None:
            for page, picture in zip(pages, pictures, strict=True):
                caption, *more = report.in_messages(report.summary(say, record, page), CAPTION, MESSAGE)
                reply(context, caption, photo=picture)
                for text in more:
                    reply(context, text)
            day = record.last_day.isoformat()
            about_pdf = say("The report to print for the doctor: doses, changes, pauses and readings.")
            reply(context, about_pdf, file=(say.label("report-{day}.pdf", day=day), pdf))
            if record.courses:
                about_table = say("This table lists every dose, with what was logged for it here.")
                reply(context, about_table, file=(say.label("doses-{day}.csv", day=day), table))

        await turn.conclude(send)

    return draw_and_send


def _draw(say: Translator, record: Record, courses: list[Course]) -> bytes:
    from bot.features.medicines.views.report_chart import chart

    return chart(say, record, courses)


def _write_pdf(say: Translator, paper: Paper, name: str, record: Record, readings: list[Series]) -> bytes:
    from bot.features.medicines.views.report_pdf import report_pdf

    return report_pdf(say, paper, name, record, readings)
