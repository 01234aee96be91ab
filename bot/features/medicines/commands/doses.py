"""Answering a dose by a tap, and the questions that logging one may raise."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime, timedelta
from typing import ClassVar

from markupsafe import Markup

from bot.chat import memory, questions
from bot.chat.context import ChatContext
from bot.chat.registry import pressed
from bot.chat.replies import confirm, reply, show
from bot.features.medicines.views import doses as views
from bot.views.messages import Button, bold, button, first_few, lines, paragraphs, short
from scheduler.agenda.limits import Refused
from scheduler.agenda.permissions import Permission
from scheduler.medicines import doses, queries
from scheduler.medicines.doses import Intake, WhichDose
from scheduler.medicines.objections import Objection
from scheduler.medicines.plan import Dosage
from storage.drafts import DraftData
from storage.enums import FiringState
from storage.tables import Firing, Item


class DoubtedDose(DraftData):
    kind_name: ClassVar = "doubted-dose"
    item: int
    firing: int | None  # None: whichever is nearest
    other: int | None  # the dose that is on record
    at: datetime
    note: str = ""
    amount: Dosage | None = None
    objection: str | None = None


class AmbiguousAnswer(DraftData):
    """An answer to doses that later ones have followed."""

    kind_name: ClassVar = "which-dose"
    older: list[int]
    latest: list[int]
    skips: bool
    at: datetime
    amount: Dosage | None = None
    note: str = ""


@pressed("take", Permission.CHANGE_MEDICINES)
def taken(context: ChatContext, firing_id: int) -> None:
    take(context, [context.firing(firing_id)])


@pressed("take-all", Permission.CHANGE_MEDICINES)
def all_taken(context: ChatContext, firing_id: int) -> None:
    dose = context.firing(firing_id)
    take(context, unanswered_with(context, dose), shown=dose)


@pressed("skip-dose", Permission.CHANGE_MEDICINES)
def skipped(context: ChatContext, firing_id: int) -> None:
    skip(context, [context.firing(firing_id)])


@pressed("doses-later", Permission.CHANGE_MEDICINES)
def later_chosen(context: ChatContext, firing_id: int, minutes: int) -> None:
    if minutes not in views.DELAYS:
        raise Refused("expired")
    dose = context.firing(firing_id)
    snooze(context, unanswered_with(context, dose), context.incoming.at + timedelta(minutes=minutes), dose)


@pressed("doubted", Permission.CHANGE_MEDICINES)
def doubt_settled(context: ChatContext, draft_id: int, choice: str) -> None:
    doubted = questions.consume(context, draft_id, DoubtedDose)
    if choice == "no":
        return show(context, context.say("All right, nothing was changed."))
    meant = doubted.other if choice == "same" else doubted.firing
    intake = Intake(doubted.at, doubted.amount, doubted.note, overrules=doubted.objection)
    return take(context, [context.firing(meant) if meant else context.item(doubted.item)], intake)


@pressed("which-dose", Permission.CHANGE_MEDICINES)
def dose_chosen(context: ChatContext, draft_id: int, choice: str) -> None:
    asked = questions.consume(context, draft_id, AmbiguousAnswer)
    meant = [context.firing(id) for id in (asked.older if choice == "older" else asked.latest)]
    if asked.skips:
        return skip(context, meant, asked.note, is_meant=True)
    if choice == "older":
        return take_as_planned(context, meant, asked.amount, asked.note)
    # If the later one is taken too, this is a further dose.
    subjects = [dose.reminder.item if dose.state == FiringState.DONE else dose for dose in meant]
    return take(context, subjects, Intake(asked.at, asked.amount, asked.note))


def unanswered_with(context: ChatContext, dose: Firing) -> list[Firing]:
    return [each for each in queries.in_one_message(context.tx, context.chat, dose) if not each.done_at]


def take(
    context: ChatContext, subjects: Sequence[Firing | Item], intake: Intake | None = None, shown: Firing | None = None
) -> None:
    """Log these doses, or for a medicine its nearest one."""
    _log_all(context, [(subject, intake or Intake()) for subject in subjects], shown)


def take_as_planned(context: ChatContext, meant: Sequence[Firing], amount: Dosage | None, note: str) -> None:
    """Log doses of which the person says that they took them when they were due."""
    _log_all(context, [(dose, doses.as_planned(dose, amount, note)) for dose in meant])


def skip(context: ChatContext, meant: Sequence[Firing], note: str = "", is_meant: bool = False) -> None:
    done, ambiguous = [], []
    for dose in meant:
        try:
            with _answering_here(context, dose):
                done.append(doses.skip(context.agenda, dose, note, is_meant))
        except WhichDose as doubt:
            ambiguous.append(doubt)
    if done:
        show_doses(context, done)
    if ambiguous:
        _ask_which(context, ambiguous, Intake(note=note), skips=True)


def snooze(context: ChatContext, meant: list[Firing], until: datetime, shown: Firing) -> None:
    for dose in meant:
        with _answering_here(context, dose):
            doses.snooze(context.agenda, dose, until)
    show_doses(context, [shown])


def show_doses(context: ChatContext, shown: Sequence[Firing], remark: Markup | None = None) -> None:
    """Say how they stand now, together with those that share their message."""
    tx, say, chat = context.tx, context.say, context.chat
    tx.flush()
    groups = list({group[0]: group for group in (queries.in_one_message(tx, chat, dose) for dose in shown)}.values())
    everyone = [dose for group in groups for dose in group]
    buttons: list[Sequence[Button]] = [row for group in groups for row in views.buttons(tx, say, group)]
    buttons += views.refill_buttons(tx, say, [dose for dose in everyone if dose.done_at])
    if context.agenda.written:
        buttons.append([button(say.label("↩️ Undo"), "undo", context.entry.id)])
        memory.note(context, "noted for the doses of " + ", ".join(str(dose.reminder.item.number) for dose in shown))
    text = paragraphs([*(views.text(tx, say, chat, group) for group in groups), remark])
    confirm(context, text, buttons, shown[-1].reminder.item, shown[-1].id)
    for dose in everyone if context.pressed else []:
        if dose.message_id in (None, context.pressed):
            dose.message_id = None if dose.done_at else context.pressed


def _log_all(context: ChatContext, wanted: Sequence[tuple[Firing | Item, Intake]], shown: Firing | None = None) -> None:
    """Log all that nothing speaks against, and ask about the others."""
    logged, objected, ambiguous = [shown] if shown else [], [], []
    for subject, intake in wanted:
        try:
            if isinstance(subject, Firing):
                with _answering_here(context, subject):
                    logged.append(doses.take(context.agenda, subject, intake))
            else:
                logged.append(doses.log(context.agenda, subject, intake))
        except Objection as objection:
            objected.append((subject, intake, objection))
        except WhichDose as doubt:
            ambiguous.append(doubt)
    if logged:
        show_doses(context, logged)
    for subject, intake, why in objected:
        _ask_whether_another(context, subject, intake, why)
    if ambiguous:
        _ask_which(context, ambiguous, wanted[0][1], skips=False)


def _ask_whether_another(context: ChatContext, subject: Firing | Item, intake: Intake, why: Objection) -> None:
    say, at = context.say, intake.at or context.asked_at
    meant, item = (subject.id, subject.reminder.item) if isinstance(subject, Firing) else (None, subject)
    doubted = DoubtedDose(
        item=item.id,
        firing=meant,
        other=why.other and why.other.id,
        at=at,
        note=intake.note,
        amount=intake.amount,
        objection=why.key,
    )
    draft = questions.keep(context, doubted)
    question, yes = views.overruling(say, why)
    choices = {"more": yes}
    if why.other and not meant and (at < context.incoming.at or intake.amount):
        choices["same"] = say.label("Same dose, at {time}", time=say.near(at))
    choices["no"] = say.label("No")
    buttons = [[button(label, "doubted", draft.id, choice)] for choice, label in choices.items()]
    reply(context, lines(views.objection(say, context.chat, why), question), buttons, item)


def _ask_which(context: ChatContext, doubts: list[WhichDose], intake: Intake, skips: bool) -> None:
    say = context.say
    asked = AmbiguousAnswer(
        older=[doubt.older.id for doubt in doubts],
        latest=[doubt.latest.id for doubt in doubts],
        skips=skips,
        at=context.asked_at,
        amount=intake.amount,
        note=intake.note,
    )
    draft = questions.keep(context, asked)
    older, latest = say.moment(doubts[0].older.starts_at), say.moment(max(each.latest.starts_at for each in doubts))
    if skips:
        labels = say.label("⏭ That of {when}", when=latest), say.label("⏭ That of {when}", when=older)
    else:
        labels = say.label("Just now, for {when}", when=latest), say.label("Back then, on {when}", when=older)
    titles = bold(first_few([short(doubt.older.title, 40) for doubt in doubts]))
    asking = say(
        "That message was for {older}, and the dose of {latest} has come since. Which dose of {titles} do you mean? "
        "Nothing is marked yet.",
        older=older,
        latest=latest,
        titles=titles,
    )
    choices = [
        [button(label, "which-dose", draft.id, how)] for label, how in zip(labels, ("latest", "older"), strict=True)
    ]
    reply(context, asking, [*choices, [button(say.label("Neither"), "dismiss", draft.id)]])


@contextmanager
def _answering_here(context: ChatContext, dose: Firing) -> Iterator[None]:
    """An answer replaces the pressed message, so that needs no edit of its own. A question leaves it as it is."""
    message_id = dose.message_id
    dose.message_id = None if message_id == context.pressed else message_id
    try:
        yield
    except Refused:
        dose.message_id = message_id
        raise
