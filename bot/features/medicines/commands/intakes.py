"""What people write about their medicines: /took, /refill, plain words, and replies to a dose."""

from contextlib import suppress
from datetime import datetime, timedelta
from typing import ClassVar

from bot.chat import questions
from bot.chat.context import ChatContext
from bot.chat.registry import NotAnAnswer, command, pressed
from bot.chat.replies import reply
from bot.chat.turn import Job
from bot.features.agenda.commands import corrections, short_replies
from bot.features.medicines.commands import doses, menu, plans, reports
from bot.features.medicines.views import doses as views
from bot.features.medicines.views import plans as plan_views
from bot.tools.context import NeedsZone
from bot.views.messages import button, in_rows, paragraphs, short
from bot.views.translator import N_
from scheduler import phrases
from scheduler.agenda import answers
from scheduler.agenda.kinds import kind_of
from scheduler.agenda.limits import MAX_TEXT, Refused
from scheduler.agenda.permissions import Permission
from scheduler.agenda.plans import snooze_time
from scheduler.family.words import pass_on
from scheduler.medicines import doses as operations
from scheduler.medicines import queries, stock
from scheduler.medicines.doses import Intake
from scheduler.medicines.operations import end
from scheduler.medicines.phrases.intakes import (
    Deed,
    IntakeReport,
    Past,
    has_bare_number,
    is_measurement,
    read_intake,
    read_question,
)
from scheduler.medicines.phrases.prescriptions import announces_medicine
from scheduler.medicines.plan import Dosage, Quantity
from scheduler.phrases import Unreadable
from storage import firings
from storage.drafts import DraftData
from storage.enums import ItemKind
from storage.tables import Firing, Item

STILL_IN_MIND = timedelta(hours=12)  # a dose of this age may be what "taken" means


class WhichMedicine(DraftData):
    kind_name: ClassVar = "which-medicine"
    deed: Deed
    moments: tuple[datetime, ...] | None
    count: float | None
    note: str
    span: tuple[datetime, datetime] | None = None
    amount: Dosage | None = None
    unit: str | None = None
    word: str = ""

    @classmethod
    def of_report(cls, deed: Deed, said: IntakeReport) -> "WhichMedicine":
        count = (
            said.count.model_dump(exclude={"number"}) | {"count": said.count.number} if said.count else {"count": None}
        )
        when = said.when.model_dump() if said.when else {"moments": None}
        return cls(deed=deed, note=said.note, amount=said.amount, **count, **when)

    def as_report(self) -> IntakeReport:
        when = None if self.moments is None else Past(moments=self.moments, span=self.span)
        count = None if self.count is None else Quantity(number=self.count, unit=self.unit, word=self.word)
        return IntakeReport(deed=self.deed, when=when, amount=self.amount, count=count, note=self.note)


@command("took", N_("Log a dose"), Permission.CHANGE_MEDICINES)
def took(context: ChatContext, argument: str) -> None:
    _commanded(context, argument, Deed.TAKEN)


@command("refill", N_("Add to a medicine's stock"), Permission.CHANGE_MEDICINES)
def refill(context: ChatContext, argument: str) -> None:
    _commanded(context, argument, Deed.REFILLED)


@pressed("took", Permission.CHANGE_MEDICINES)
def took_chosen(context: ChatContext, item_id: int) -> None:
    context.pressed = None
    doses.take(context, [plans.medicine(context, item_id)])


@pressed("which-medicine", Permission.CHANGE_MEDICINES)
def medicine_chosen(context: ChatContext, draft_id: int, item_id: int) -> None:
    _apply(context, questions.consume(context, draft_id, WhichMedicine).as_report(), [plans.medicine(context, item_id)])


def try_words(context: ChatContext) -> Job | None:
    """Take a message that is understood whole as being about medicines, or any reply to a dose."""
    if announces_medicine(context.text, context.say.spoken) and plans.add_if_plain(context):
        return None
    known, dose = queries.current(context.tx, context.chat, context.now), _addressed(context)
    if known and (asked_about := read_question(context.text, _titles(known), context.say.spoken)) is not None:
        return _answer_question(context, [item for item in known if item.id in asked_about])
    if not (known or dose) or "?" in context.text:
        raise NotAnAnswer
    said = _read(context, context.text, known)
    if context.replied_to and context.is_one_of("ok|okay|" + context.say.label("yes|yep|yeah|sure")):
        said = IntakeReport(deed=Deed.TAKEN)
    if said.deed == Deed.LISTING and not said.unread:
        return plans.show_list(context, 0)
    if said.deed == Deed.REPORT and not said.named:
        return reports.report_on(context, said.unread)
    is_answer = said.deed in (Deed.TAKEN, Deed.SKIPPED) and not said.unread
    if is_answer and not said.named and (meant := dose or _only_open(context)):
        return _answer(context, said, meant)
    is_stop = said.deed == Deed.STOPPED and len(said.named) == 1 and not said.note
    if said.named and not said.unread and (is_answer or is_stop or said.count):
        return _with_medicines(context, said, known)
    if is_answer and said.amount:
        return _with_medicines(context, said, known, asks=True)
    if dose:
        return _reply_to(context, dose, said)
    raise NotAnAnswer


def try_note(context: ChatContext) -> None:
    """Without a model, keep words about a dose that are not understood. They must never become a reminder."""
    known, dose = queries.current(context.tx, context.chat, context.now), _addressed(context)
    if not (known or dose) or "?" in context.text:
        raise NotAnAnswer
    said = _read(context, context.text, known)
    is_about_dose = said.deed in (Deed.TAKEN, Deed.SKIPPED) and bool(dose or said.named or said.amount)
    if not is_about_dose:
        request = phrases.split_request(context.text, context.written, context.say.spoken)
        if not dose or request.when or request.guess or request.omission:
            raise NotAnAnswer
    named = [item for item in known if any(item.id in fitting for fitting in said.named)]
    group = queries.in_one_message(context.tx, context.chat, dose) if dose else []
    if group and (not named or any(each.reminder.item in named for each in group)):
        return _note(context, group)
    latest = [found for item in named or known if (found := operations.latest_of(context.agenda, item))]
    recent = [each for each in latest if (each.done_at or each.starts_at) > context.now - STILL_IN_MIND]
    if not recent:
        pass_on(context.agenda, context.text)
        return _say_not_understood(context, said.unread, known)
    last = max(recent, key=lambda each: each.done_at or each.starts_at)
    return _note(context, recent if named else queries.in_one_message(context.tx, context.chat, last))


def answer_for_other(context: ChatContext, dose: Firing, is_reply: bool) -> bool:
    """Take a manager's words about an alert, and return whether they were understood."""
    known = queries.current(context.tx, context.chat, context.now)
    said = _read(context, context.text, known)
    if "?" in context.text or said.deed not in (Deed.TAKEN, Deed.SKIPPED) or said.unread:
        return False
    if not said.named:
        _answer(context, said, dose)
    elif is_reply:  # Without a reply, a name may be that of one of the manager's own medicines.
        _with_medicines(context, said, known)
    return is_reply or not said.named


def _answer_question(context: ChatContext, named: list[Item]) -> None:
    """Answer "did I take my pills?" with the day's doses, or with the medicines that it names."""
    tx, say = context.tx, context.say
    if asked := named[: plan_views.PAGE]:
        standings = (queries.standing_of(tx, item, context.now) for item in asked)
        return reply(context, paragraphs(plan_views.summary(say, standing) for standing in standings))
    shown = plan_views.today(tx, say, context.chat) or plan_views.listing(tx, say, context.chat)
    return reply(context, shown.text, shown.buttons)


def _commanded(context: ChatContext, argument: str, deed: Deed) -> None:
    if not (known := queries.current(context.tx, context.chat, context.now)):
        return plans.show_list(context, 0)
    said = _read(context, argument, known, deed)
    if said.unread or said.deed not in (Deed.TAKEN, Deed.SKIPPED, Deed.REFILLED, Deed.COUNTED):
        return _say_not_understood(context, said.unread or argument, known)
    return _with_medicines(context, said, known)


def _say_not_understood(context: ChatContext, words: str, known: list[Item]) -> None:
    reply(
        context,
        context.say(
            "“{words}” is neither one of your medicines nor a time, so I saved nothing. Try “/took {example} at "
            "7:15” or “/refill {example} 30”.",
            words=short(words, 100),
            example=short(known[0].title, 40).split()[0],
        ),
    )


def _read(context: ChatContext, text: str, known: list[Item], usual: Deed | None = None) -> IntakeReport:
    return read_intake(text, _titles(known), context.written, context.say.spoken, usual)


def _titles(known: list[Item]) -> dict[int, str]:
    return {item.id: item.title for item in known}


def _with_medicines(context: ChatContext, said: IntakeReport, known: list[Item], asks: bool = False) -> None:
    """Go on with the medicines that were named. Of a name that fits several, ask which."""
    by_id = {item.id: item for item in known}
    choices = [[by_id[item_id] for item_id in fitting] for fitting in said.named] or [known]
    if (said.amount or said.count) and choices[1:]:
        return reply(context, context.say("I saved nothing. With an amount, please name one medicine at a time."))
    if certain := [fitting[0] for fitting in choices if len(fitting) == 1 and not asks]:
        _apply(context, said, certain)
    for fitting in choices:
        if (fitting[1:] or asks) and said.deed:
            draft = questions.keep(context, WhichMedicine.of_report(said.deed, said))
            buttons = [button(f"{short(i.title, 24)} #{i.number}", "which-medicine", draft.id, i.id) for i in fitting]
            reply(context, context.say("Which medicine?"), in_rows(buttons, 2))
    return None


def _apply(context: ChatContext, said: IntakeReport, items: list[Item]) -> None:
    agenda, span = context.agenda, said.when.span if said.when else None
    corrections.replace_earlier(context)
    if span and said.deed in (Deed.TAKEN, Deed.SKIPPED):  # "yesterday" names a dose, and no time
        meant = [operations.planned_within(agenda, item, *span) for item in items]
        if said.deed == Deed.SKIPPED:
            return doses.skip(context, meant, said.note, is_meant=True)
        return doses.take_as_planned(context, meant, said.amount, said.note)
    if said.deed == Deed.TAKEN:
        return doses.take(context, items, Intake(_moment(context, said) or context.asked_at, said.amount, said.note))
    if said.deed == Deed.SKIPPED:
        return doses.show_doses(
            context, [operations.skip_due(agenda, i, said.note, _moment(context, said)) for i in items]
        )
    if said.deed == Deed.STOPPED:
        end(agenda, items[0], context.now)
    elif not said.count:
        return menu.ask_for_refill(context, items[0].id)
    else:
        (stock.refill if said.deed == Deed.REFILLED else stock.recount)(agenda, items[0], said.count)
    return plans.say_if_unchanged(context)


def _answer(context: ChatContext, said: IntakeReport, dose: Firing) -> None:
    """Answer the unanswered doses of that message. If there is none, correct the answer."""
    group = queries.in_one_message(context.tx, context.chat, dose)
    meant = doses.unanswered_with(context, dose) or [each for each in group if each.state == dose.state]
    if said.amount and group[1:]:  # "took two" may be two of them, or two of one
        return _note(context, group)
    if said.when and said.when.span:
        return _apply(context, said, [each.reminder.item for each in meant])
    corrections.replace_earlier(context)
    if said.deed == Deed.SKIPPED:
        return doses.skip(context, meant, said.note)
    return doses.take(context, meant, Intake(_moment(context, said, dose.starts_at), said.amount, said.note))


def _reply_to(context: ChatContext, dose: Firing, said: IntakeReport) -> None:
    """Take "later", a time, or else a note."""
    waiting, is_reply = doses.unanswered_with(context, dose), bool(context.replied_to)
    if waiting and said.deed == Deed.POSTPONED and not (said.unread or said.named):
        return doses.snooze(context, waiting, context.incoming.at + timedelta(minutes=views.DELAYS[0]), dose)
    is_number = is_measurement(context.text)
    with suppress(Unreadable):
        reading = None if is_number else context.read(context.text)
        is_number = is_number or bool(
            reading and not reading.relative and has_bare_number(context.text, context.say.spoken)
        )
        if reading and not is_number:
            if reading.rules or not waiting:
                raise NotAnAnswer
            return doses.snooze(context, waiting, snooze_time(context.agenda, dose, reading), dose)
    is_order = context.is_one_of("cancel|" + context.say.label("cancel|delete|remove"))
    if (is_reply and not is_order) or is_number:
        return _note(context, queries.in_one_message(context.tx, context.chat, dose))
    raise NotAnAnswer


def _note(context: ChatContext, meant: list[Firing]) -> None:
    """Keep the words as a note on that message, and say that they answered nothing."""
    say = context.say
    corrections.replace_earlier(context)
    is_too_long = any(len(f"{dose.note or ''}; {context.text}") > MAX_TEXT for dose in meant)
    if is_too_long and pass_on(context.agenda, context.text):  # It must reach them, though no note can hold it.
        return
    for dose in meant:
        answers.add_note(context.agenda, dose, context.text)
    if any(not dose.done_at for dose in meant):
        remark = say("I kept your words as a note. <b>The dose is still open</b>, so please tap Taken or Skip.")
    else:
        remark = say("I kept your words as a note, and changed nothing else.")
    doses.show_doses(context, meant, remark)


def _moment(context: ChatContext, said: IntakeReport, due: datetime | None = None) -> datetime | None:
    """Of two halves of the day, return the one that is nearer to the dose, or else the later."""
    if not said.when:
        return None
    if not context.chat.zone:
        raise NeedsZone
    if not said.when.moments:
        raise Refused("not_yet")
    return min(said.when.moments, key=lambda moment: abs(moment - (due or context.now)))


def _addressed(context: ChatContext) -> Firing | None:
    found = short_replies.addressed(context)
    return found if found and found.reminder.item.kind == ItemKind.MEDICINE else None


def _only_open(context: ChatContext) -> Firing | None:
    """Return the dose that a bare "taken" means, if all that is unanswered came in one message."""
    recent = firings.latest(context.tx, context.chat, context.incoming.at - STILL_IN_MIND, 100)
    waiting = [firing for firing in recent if not firing.done_at and not kind_of(firing).takes_time]
    latest = {firing.reminder_id: firing for firing in reversed(waiting)}.values()
    is_one_message = len({(firing.reminder.item.kind, firing.starts_at) for firing in latest}) == 1
    is_dose = is_one_message and waiting[0].reminder.item.kind == ItemKind.MEDICINE
    return waiting[0] if is_dose and not context.incoming.reply_to else None
