"""Answering a dose by a tap, and logging one. Where the person's own limits object, it asks first."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import ClassVar

from bot.chat import memory, questions
from bot.chat.context import ChatContext
from bot.chat.registry import pressed
from bot.chat.replies import confirm, reply, show
from bot.views import doses as views
from bot.views.messages import Button, button, lines, paragraphs
from scheduler.agenda import answers, intake
from scheduler.agenda.intake import DoseSlot, Objection
from scheduler.agenda.limits import Refused
from storage.drafts import DraftData
from storage.enums import FiringState
from storage.tables import Firing


class DoubtedDose(DraftData):
    kind_name: ClassVar = "doubted-dose"
    item: int
    firing: int | None  # None: whichever is nearest
    other: int  # the dose that is on record
    at: datetime
    note: str = ""


@pressed("take")
def taken(context: ChatContext, firing_id: int) -> None:
    take(context, [slot_of(context.firing(firing_id))])


@pressed("take-all")
def all_taken(context: ChatContext, firing_id: int) -> None:
    dose = context.firing(firing_id)
    take(context, [slot_of(each) for each in unanswered_with(context, dose) or [dose] if not each.done_at], shown=dose)


@pressed("skip-dose")
def skipped(context: ChatContext, firing_id: int) -> None:
    skip(context, [context.firing(firing_id)])


@pressed("doses-later")
def later_chosen(context: ChatContext, firing_id: int, minutes: int) -> None:
    if minutes not in views.DELAYS:
        raise Refused("expired")
    dose = context.firing(firing_id)
    snooze(context, unanswered_with(context, dose), context.incoming.at + timedelta(minutes=minutes), dose)


@pressed("doubted")
def doubt_settled(context: ChatContext, draft_id: int, choice: str) -> None:
    doubted, agenda = questions.take(context, draft_id, DoubtedDose), context.agenda
    if choice == "no":
        return show(context, context.say("All right, nothing was changed."))
    if meant := doubted.other if choice == "same" else doubted.firing:
        slot = slot_of(context.firing(meant))
    else:
        slot = intake.slot_for(agenda, context.item(doubted.item), doubted.at)
    return show_doses(context, [_log(context, slot, doubted.at, doubted.note)])


def slot_of(dose: Firing) -> DoseSlot:
    return DoseSlot(dose.reminder.item, dose)


def unanswered_with(context: ChatContext, dose: Firing) -> list[Firing]:
    return [each for each in views.group_of(context.tx, context.chat, dose) if not each.done_at]


def take(
    context: ChatContext, slots: list[DoseSlot], at: datetime | None = None, note: str = "", shown: Firing | None = None
) -> None:
    """Without a time, a dose that is taken already stays as it is, so a double tap counts once."""
    logged, doubted, moment = [shown] if shown else [], [], at or context.asked_at
    for slot in slots:
        if slot.firing and slot.firing.state == FiringState.DONE and not at:
            logged.append(_noted(context, slot.firing, note))
        elif objection := intake.objection_to(context.agenda, slot, moment):
            doubted.append((slot, objection))
        else:
            logged.append(_log(context, slot, moment, note))
    if logged:
        show_doses(context, logged)
    for slot, objection in doubted:
        _ask(context, slot, objection, moment, note)


def skip(context: ChatContext, doses: list[Firing], note: str = "") -> None:
    for dose in doses:
        answers.skip(context.agenda, _about_to_show(context, dose))
        _noted(context, dose, note)
    show_doses(context, doses)


def snooze(context: ChatContext, doses: list[Firing], until: datetime, shown: Firing) -> None:
    for dose in doses:
        answers.snooze(context.agenda, _about_to_show(context, dose), until)
    show_doses(context, [shown])


def show_doses(context: ChatContext, doses: Sequence[Firing]) -> None:
    """Say how they stand now, together with those that share their message."""
    tx, say, chat = context.tx, context.say, context.chat
    tx.flush()
    groups = list({group[0]: group for group in (views.group_of(tx, chat, dose) for dose in doses)}.values())
    everyone = [dose for group in groups for dose in group]
    buttons: list[Sequence[Button]] = [row for group in groups for row in views.buttons(say, group)]
    buttons += views.refill_buttons(tx, say, chat, [dose for dose in everyone if dose.done_at])
    if context.agenda.written:
        buttons.append([button(say.label("↩️ Undo"), "undo", context.entry.id)])
        memory.note(context, "noted for the doses of " + ", ".join(str(d.reminder.item.number) for d in doses))
    text = paragraphs(views.text(tx, say, chat, group) for group in groups)
    confirm(context, text, buttons, doses[-1].reminder.item, doses[-1].id)
    for dose in everyone if context.pressed else []:
        if dose.message_id in (None, context.pressed):
            dose.message_id = None if dose.done_at else context.pressed


def _log(context: ChatContext, slot: DoseSlot, at: datetime, note: str) -> Firing:
    if slot.firing:
        _about_to_show(context, slot.firing)
    return _noted(context, intake.take(context.agenda, slot, at), note)


def _noted(context: ChatContext, dose: Firing, note: str) -> Firing:
    if note:
        answers.add_note(context.agenda, dose, note)
    return dose


def _ask(context: ChatContext, slot: DoseSlot, objection: Objection, at: datetime, note: str) -> None:
    say, other = context.say, objection.other
    meant = slot.firing.id if slot.firing else None
    draft = questions.keep(context, DoubtedDose(item=slot.item.id, firing=meant, other=other.id, at=at, note=note))
    choices = {
        "more": say.label("Yes, log another"),
        "same": at < context.incoming.at and not meant and say.label("Same dose, at {time}", time=say.near(at)),
        "no": say.label("No"),
    }
    buttons = [
        [button(label, "doubted", draft.id, choice)] for choice, label in choices.items() if isinstance(label, str)
    ]
    text = lines(views.objection(say, context.chat, slot.item, objection), say("Did you take another one?"))
    reply(context, text, buttons, slot.item)


def _about_to_show(context: ChatContext, dose: Firing) -> Firing:
    """The pressed message is replaced anyway, so its buttons need not be taken off."""
    if dose.message_id == context.pressed:
        dose.message_id = None
    return dose
