"""The record of doses in words, and as a table for a spreadsheet."""

import csv
import io
import re

from markupsafe import Markup

from bot.views.messages import bold, lines, short
from bot.views.translator import Translator, later
from scheduler.agenda.record import Course, Outcome, Record

OUTCOMES = {Outcome.TAKEN: later("taken"), Outcome.SKIPPED: later("skipped"), Outcome.UNANSWERED: later("unanswered")}
COLUMNS = later("Date|Planned|Medicine|Outcome|Taken at|Time zone|Logged by|Note")
FORMULA_SIGNS = tuple("=+-@＝＋－＠")


def period(say: Translator, record: Record) -> str:
    return f"{say.date(record.first_day, 'yMMMd')} – {say.date(record.last_day, 'yMMMd')}"


def tally(say: Translator, course: Course) -> str:
    """Such as "26 of 28 taken, 2 skipped"."""
    planned, extra = course.count(), course.count(is_planned=False)
    if not planned:
        return say.label("{count} taken", count=extra)
    others = {
        later("{count} skipped"): course.count(Outcome.SKIPPED),
        later("{count} unanswered"): course.count(Outcome.UNANSWERED),
        later("{count} beside the plan"): extra,
    }
    taken = say.label("{taken} of {planned} taken", taken=course.count(Outcome.TAKEN), planned=planned)
    return ", ".join([taken, *(say.label(words, count=count) for words, count in others.items() if count)])


def summary(say: Translator, record: Record, courses: list[Course]) -> Markup:
    return lines(
        say("📊 <b>Doses, {period}</b>", period=period(say, record)),
        *(bold(short(course.title, 50)) + ": " + tally(say, course) for course in courses),
    )


def table(say: Translator, record: Record) -> bytes:
    """With the byte order mark that Excel needs for UTF-8, and the separator that it expects in the chat's language."""
    separator = ";" if "," in say.number(0.5) else ","
    writer = csv.writer(file := io.StringIO(), delimiter=separator)
    writer.writerow(say.label(COLUMNS).split("|"))
    for dose in sorted((dose for course in record.courses for dose in course.doses), key=lambda dose: dose.at):
        cells = [
            f"{dose.at:%F}",
            f"{dose.at:%H:%M}" if dose.is_planned else "",
            dose.title,
            say.label(OUTCOMES[dose.outcome]),
            f"{dose.taken_at:%F %H:%M}" if dose.taken_at else "",
            str(dose.at.tzinfo),
            dose.said_by or "",
            dose.note or "",
        ]
        writer.writerow(map(_as_text, cells))
    return file.getvalue().encode("utf-8-sig")


def _as_text(cell: str) -> str:
    """An apostrophe keeps a spreadsheet from running it, also where another separator or a new line cuts it up."""
    pieces = re.split(r"(?<=[;,\t\n\r])", cell)
    return "".join(f"'{piece}" if piece.lstrip(' "').startswith(FORMULA_SIGNS) else piece for piece in pieces)
