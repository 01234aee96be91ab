"""Today's doses, and the taps that answer them."""

from dataclasses import dataclass, replace
from datetime import datetime
from itertools import groupby

from markupsafe import Markup

from bot.features.agenda.pages.kinds import TODAY_SECTIONS
from bot.features.medicines.commands.plans import medicine
from bot.features.medicines.views import doses as views
from bot.pages.fields import InvalidField, required
from bot.pages.outcomes import Choice, Done, Problem, Question
from bot.pages.page import Form, Page
from bot.pages.registry import action
from bot.views.messages import bold, first_few, short
from scheduler.agenda.limits import Refused
from scheduler.agenda.permissions import Permission
from scheduler.medicines import doses, queries
from scheduler.medicines.doses import Intake, WhichDose
from scheduler.medicines.objections import Objection
from scheduler.time.recurrence import instant
from storage.enums import FiringState
from storage.tables import Firing, Item


@dataclass(frozen=True)
class DoseRow:
    at: datetime
    title: str
    dose: Firing | None = None  # None: it has not rung yet
    early: Item | None = None  # its medicine, if it has not rung and is close enough to be taken now
    outcome: Markup | None = None
    warning: Markup | None = None

    @property
    def is_open(self) -> bool:
        return self.dose is not None and not self.dose.done_at

    @property
    def is_taken(self) -> bool:
        return self.dose is not None and self.dose.state == FiringState.DONE


def rows_of_today(page: Page) -> list[DoseRow]:
    """Return the day's doses in order, with those that are still to come."""
    tx, now, day = page.tx, page.now, queries.today(page.tx, page.chat, page.now)
    close = (
        i for i in queries.current(tx, page.chat, now) if (at := i.reminders[0].next_start) and at <= now + doses.EARLY
    )
    early = {(dose.at, dose.title): item for item in close if (dose := queries.next_dose(item))}
    recorded = [row_of(page, dose) for dose in dict.fromkeys([*queries.unanswered(tx, page.chat, now), *day.recorded])]
    coming = [DoseRow(dose.at, dose.title, early=early.get((dose.at, dose.title))) for dose in day.coming]
    return sorted([*recorded, *coming], key=lambda row: row.at)


def row_of(page: Page, dose: Firing) -> DoseRow:
    say, chat = page.say, page.chat
    return DoseRow(
        dose.starts_at, dose.title, dose, None, views.outcome(say, chat, dose), views.too_soon(page.tx, say, chat, dose)
    )


def _section(page: Page) -> Markup | None:
    groups = [list(group) for _, group in groupby(rows_of_today(page), lambda row: row.at)]
    return page.fragment("medicines/today.html", groups=groups) if groups else None


TODAY_SECTIONS.append(_section)


@action("doses/take", Permission.CHANGE_MEDICINES)
def take(form: Form) -> Done:
    if not (meant := [_dose(form, number) for number in form.fields.numbers("dose")]):
        raise InvalidField("dose")
    return _taken(form, [_take_one(form, dose) for dose in meant])


@action("doses/take-early", Permission.CHANGE_MEDICINES)
def take_early(form: Form) -> Done:
    item = medicine(form.context, required("item", form.fields.number))
    if item.reminders[0].next_start != form.fields.moment("at"):  # It has rung or was answered meanwhile.
        raise Problem(form.say("This was changed meanwhile, so I did nothing. Please look at it again."))
    return _taken(form, [_logged(form, item, Intake())])


@action("medicines/{item_id}/take", Permission.CHANGE_MEDICINES)
def take_now(form: Form, item_id: int) -> Done:
    say, dose = form.say, _logged(form, medicine(form.context, item_id), Intake())
    if dose.starts_at > form.now + doses.EARLY:
        early = say("This counts as the dose of {time}, which will then not ring.", time=say.near(dose.starts_at))
        form.confirm(dose.title, early, say.label("Taken now"))
    return _taken(form, [dose])


@action("doses/{dose_id}/correct", Permission.CHANGE_MEDICINES)
def correct(form: Form, dose_id: int) -> Done:
    """Say when a dose of the record was taken."""
    day, at = required("date", form.fields.day), required("time", form.fields.clock)
    intake = Intake(instant(datetime.combine(day, at), form.say.zone), note=form.fields.text("note"))
    return _taken(form, [_logged(form, _dose(form, dose_id), intake)])


@action("doses/{dose_id}/skip", Permission.CHANGE_MEDICINES)
def skip(form: Form, dose_id: int) -> Done:
    dose = _dose(form, dose_id)
    if dose.state == FiringState.DONE:  # Someone else may have logged it since the page was drawn.
        say = form.say
        form.confirm(
            say.label("It is logged as taken"),
            views.answered(say, form.chat, dose),
            say.label("Mark it as skipped"),
            "danger",
        )
    doses.skip(form.agenda, dose, is_meant=True)
    return Done(form.say("Skipped: {title}", title=bold(short(dose.title, 60))))


def _dose(form: Form, dose_id: int) -> Firing:
    if not (dose := form.context.firing(dose_id)).reminder.item.medicine:
        raise Refused("gone")
    return dose


def _taken(form: Form, logged: list[Firing]) -> Done:
    return Done(form.say("Taken: {title}", title=bold(first_few([short(dose.title, 40) for dose in logged], 3))))


def _take_one(form: Form, dose: Firing) -> Firing:
    say, which = form.say, form.fields.text("which")
    item = dose.reminder.item
    try:
        return _logged(form, dose, Intake())
    except WhichDose as doubt:
        if which == "older":
            return _logged(form, dose, doses.as_planned(dose))
        if which == "latest":
            return _logged(form, item if doubt.latest.state == FiringState.DONE else doubt.latest, Intake())
        choices = [
            Choice(say.label("Just now, for {when}", when=say.moment(doubt.latest.starts_at)), {"which": "latest"}),
            Choice(say.label("Back then, on {when}", when=say.moment(dose.starts_at)), {"which": "older"}),
        ]
        raise Question(say.label("When was it taken?"), bold(dose.title), choices) from None


def _logged(form: Form, subject: Firing | Item, intake: Intake) -> Firing:
    """Log a dose, or for a medicine its nearest one. If something speaks against it, the person is asked."""
    try:
        return (
            doses.take(form.agenda, subject, intake)
            if isinstance(subject, Firing)
            else doses.log(form.agenda, subject, intake)
        )
    except Objection as why:
        question, yes = views.overruling(form.say, why)
        form.confirm(question, views.objection(form.say, form.chat, why), yes, "danger")
        return _logged(form, subject, replace(intake, overrules=why.key))
