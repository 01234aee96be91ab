"""The record of doses as a picture: for each medicine, a column a day with a mark for each dose.

Longer periods get a column a week, and where marks would pile up, a bar. Marks differ in shape as well as in colour.
"""

from collections import Counter
from datetime import timedelta

from bot.views import drawing, report
from bot.views.drawing import Canvas, Font, Point
from bot.views.translator import Translator
from scheduler.agenda.record import Course, Dose, Outcome, Record

WIDTH, MARGIN, HEADER, FOOTER = 1080, 40, 150, 80
CAPTION, AXIS, ROW, BAR = 100, 62, 36, 110  # heights within a medicine's block
MOST_DAY_COLUMNS, MOST_MARKS, MOST_DATES = 35, 6, 5
TITLE, NAME, TEXT, SMALL = Font(48, bold=True), Font(40, bold=True), Font(34), Font(28)
COLOURS = {Outcome.TAKEN: drawing.GREEN, Outcome.SKIPPED: drawing.AMBER, Outcome.UNANSWERED: drawing.RED}


def chart(say: Translator, record: Record, courses: list[Course]) -> bytes:
    blocks = [_Block(say, record, course) for course in courses]
    canvas = Canvas(WIDTH, HEADER + sum(block.height for block in blocks) + FOOTER)
    canvas.text((MARGIN, 55), say.label("Doses"), TITLE)
    scale = "" if blocks[0].step == 1 else " · " + say.label("a bar a week")
    canvas.text((MARGIN, 108), report.period(say, record) + scale, TEXT, drawing.FAINT_INK)
    top = HEADER
    for block in blocks:
        block.draw(canvas, top)
        top += block.height
    left: float = MARGIN
    for outcome, words in report.OUTCOMES.items():
        _mark(canvas, (left + 14, top + 32), 14, outcome)
        canvas.text((left + 40, top + 32), say.label(words), TEXT)
        left += TEXT.width(say.label(words)) + 90
    return canvas.png()


class _Block:
    def __init__(self, say: Translator, record: Record, course: Course) -> None:
        self.say, self.course, self.first_day = say, course, record.first_day
        days = (record.last_day - record.first_day).days + 1
        self.step = 1 if days <= MOST_DAY_COLUMNS else 7
        self.columns: list[list[Dose]] = [[] for _ in range(0, days, self.step)]
        for dose in course.doses:
            self.columns[(dose.at.date() - record.first_day).days // self.step].append(dose)
        self.most = max(map(len, self.columns))
        self.has_marks = self.step == 1 and self.most <= MOST_MARKS
        self.plot = self.most * ROW + 12 if self.has_marks else BAR
        self.height = CAPTION + self.plot + AXIS
        self.column = (WIDTH - 2 * MARGIN) / len(self.columns)

    def draw(self, canvas: Canvas, top: int) -> None:
        room = WIDTH - 2 * MARGIN
        canvas.text((MARGIN, top + 26), NAME.fit(drawing.printable(self.course.title), room), NAME)
        canvas.text((MARGIN, top + 70), TEXT.fit(report.tally(self.say, self.course), room), TEXT)
        top += CAPTION
        canvas.box((MARGIN, top, WIDTH - MARGIN, top + self.plot), drawing.SHADE, 8)
        for number, doses in enumerate(self.columns):
            left = MARGIN + number * self.column
            if self.has_marks:
                for row, dose in enumerate(doses):
                    centre = left + self.column / 2, top + 6 + (row + 0.5) * ROW
                    _mark(canvas, centre, min(14, self.column * 0.42), dose.outcome)
            else:
                self._bar(canvas, left, top + self.plot, doses)
        self._dates(canvas, top)

    def _bar(self, canvas: Canvas, left: float, bottom: float, doses: list[Dose]) -> None:
        counts, inset = Counter(dose.outcome for dose in doses), self.column * 0.12
        for outcome in filter(counts.get, Outcome):
            top = bottom - self.plot * counts[outcome] / self.most
            is_hollow = outcome == Outcome.UNANSWERED
            fill = drawing.PAPER if is_hollow else COLOURS[outcome]
            canvas.box((left + inset, top, left + self.column - inset, bottom), fill, outline=COLOURS[outcome])
            bottom = top

    def _dates(self, canvas: Canvas, top: float) -> None:
        count = len(self.columns)
        every = 7 if self.step == 1 and count > 7 else -(-count // MOST_DATES)
        for number in range(0, count, every):
            left = MARGIN + number * self.column
            label = self.say.date(self.first_day + timedelta(number * self.step), "MMMd")
            canvas.line((left, top + 8 * (not number)), (left, top + self.plot + 36), drawing.RULE, 2)
            if left + 8 + SMALL.width(label) < WIDTH:
                canvas.text((left + 8, top + self.plot + 22), label, SMALL, drawing.FAINT_INK)


def _mark(canvas: Canvas, centre: Point, radius: float, outcome: Outcome) -> None:
    (x, y), colour = centre, COLOURS[outcome]
    if outcome == Outcome.SKIPPED:
        canvas.box((x - radius, y - radius / 3, x + radius, y + radius / 3), colour, 2)
    else:
        canvas.dot(centre, radius, colour if outcome == Outcome.TAKEN else drawing.PAPER, colour)
