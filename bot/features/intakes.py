"""What people write about their medicines: /took, /refill, plain words, and replies to a dose."""

from contextlib import suppress
from datetime import datetime, timedelta
from typing import ClassVar

from bot.chat import questions
from bot.chat.context import ChatContext
from bot.chat.progress import Dialogue
from bot.chat.registry import NotAnAnswer, command, pressed
from bot.chat.replies import reply
from bot.chat.turn import Job
from bot.features import changes, corrections, doses, medicines, reports
from bot.features.short_replies import JUST_CAME, STILL_IN_MIND
from bot.tools.context import NeedsZone
from bot.views import doses as views
from bot.views.messages import button, in_rows, short
from bot.views.translator import later
from scheduler import phrases
from scheduler.agenda import answers, intake, plans, stock
from scheduler.agenda.limits import Refused
from scheduler.agenda.medicines import current
from scheduler.phrases import Deed, IntakeReport, Unreadable
from storage import firings
from storage.drafts import DraftData
from storage.enums import ItemKind
from storage.tables import Firing, Item


class WhichMedicine(DraftData):
    kind_name: ClassVar = "which-medicine"
    deed: Deed
    moments: tuple[datetime, ...] | None
    count: float | None
    note: str


@command("took", later("Log a dose"))
def took(context: ChatContext, argument: str) -> None:
    _commanded(context, argument, Deed.TAKEN)


@command("refill", later("Add to a medicine's stock"))
def refill(context: ChatContext, argument: str) -> None:
    _commanded(context, argument, Deed.REFILLED)


@pressed("took")
def took_chosen(context: ChatContext, item_id: int) -> None:
    context.pressed = None
    _apply(context, IntakeReport(Deed.TAKEN), [medicines.medicine(context, item_id)])


@pressed("which-medicine")
def medicine_chosen(context: ChatContext, draft_id: int, item_id: int) -> None:
    asked = questions.take(context, draft_id, WhichMedicine)
    said = IntakeReport(asked.deed, moments=asked.moments, count=asked.count, note=asked.note)
    _apply(context, said, [medicines.medicine(context, item_id)])


def take_words(context: ChatContext) -> Job | None:
    """A message that is understood whole as being about medicines, or any reply to a dose."""
    if phrases.announces_medicine(context.text, context.say.spoken) and medicines.add_if_plain(context):
        return None
    known, dose = current(context.tx, context.chat, context.now), _addressed(context)
    if not (known or dose) or "?" in context.text:
        raise NotAnAnswer
    said = _read(context, context.text, known)
    if context.replied_to and context.is_one_of("ok|okay|" + context.say.label("yes|yep|yeah|sure")):
        said = IntakeReport(Deed.TAKEN)
    if said.deed == Deed.LISTING and not said.unread:
        return medicines.show_list(context, 0)
    if said.deed == Deed.REPORT and not said.named:
        return reports.report_on(context, context, said.unread)
    is_answer = said.deed in (Deed.TAKEN, Deed.SKIPPED) and not said.unread
    if is_answer and not said.named and (meant := dose or _only_open(context)):
        return _answer(context, said, meant)
    if said.named and not said.unread and (is_answer or said.count is not None):
        return _with_medicines(context, said, known)
    if dose:
        return _reply_to(context, dose, said)
    raise NotAnAnswer


def take_note(context: ChatContext) -> None:
    """Without a model, words right under a dose that ask for nothing else are its note."""
    if not (dose := _addressed(context)) or "?" in context.text:
        raise NotAnAnswer
    request = phrases.split_request(context.text, context.written, context.say.spoken)
    if request.when or request.guess or request.omission:
        raise NotAnAnswer
    _note(context, [dose])


def _commanded(context: ChatContext, argument: str, deed: Deed) -> None:
    say, known = context.say, current(context.tx, context.chat, context.now)
    if not known:
        return medicines.show_list(context, 0)
    said = _read(context, argument, known, deed)
    if said.unread or said.deed not in (Deed.TAKEN, Deed.SKIPPED, Deed.REFILLED, Deed.COUNTED):
        words, example = short(said.unread or argument, 100), short(known[0].title, 40)
        return reply(
            context,
            say(
                "“{words}” is neither one of your medicines nor a time, so I saved nothing. Try “/took {example} at "
                "7:15” or “/refill {example} 30”.",
                words=words,
                example=example.split()[0],
            ),
        )
    return _with_medicines(context, said, known)


def _read(context: ChatContext, text: str, known: list[Item], usual: Deed | None = None) -> IntakeReport:
    titles = {item.id: item.title for item in known}
    return phrases.read_intake(text, titles, context.written, context.say.spoken, usual)


def _with_medicines(context: ChatContext, said: IntakeReport, known: list[Item]) -> None:
    """Go on with the medicines that were named. Of a name that fits several, it asks which."""
    by_id = {item.id: item for item in known}
    choices = [[by_id[item_id] for item_id in fitting] for fitting in said.named] or [known]
    if certain := [fitting[0] for fitting in choices if len(fitting) == 1]:
        _apply(context, said, certain)
    for fitting in choices:
        if len(fitting) > 1 and said.deed:
            asked = WhichMedicine(deed=said.deed, moments=said.moments, count=said.count, note=said.note)
            draft = questions.keep(context, asked)
            buttons = [button(f"{short(i.title, 24)} #{i.number}", "which-medicine", draft.id, i.id) for i in fitting]
            reply(context, context.say("Which medicine?"), in_rows(buttons, 2))


def _apply(context: ChatContext, said: IntakeReport, items: list[Item]) -> None:
    agenda = context.agenda
    corrections.replace_earlier(context)
    if said.deed == Deed.TAKEN:
        at = _moment(context, said)
        slots = [intake.slot_for(agenda, item, at or context.asked_at) for item in items]
        return doses.take(context, slots, at, said.note)
    if said.deed == Deed.SKIPPED:
        return doses.skip(context, [intake.due_dose(agenda, item) for item in items], said.note)
    if said.count is None:
        return medicines.ask_for_refill(context, items[0].id)
    for item in items:
        (stock.refill if said.deed == Deed.REFILLED else stock.recount)(agenda, item, said.count)
    return changes.say_if_unchanged(context)


def _answer(context: ChatContext, said: IntakeReport, dose: Firing) -> None:
    """To those of its message that are unanswered. If none is, it corrects the answer."""
    corrections.replace_earlier(context)
    group = views.group_of(context.tx, context.chat, dose)
    alike = [each for each in group if each.state == dose.state]
    meant = doses.unanswered_with(context, dose) or alike
    if said.deed == Deed.SKIPPED:
        return doses.skip(context, meant, said.note)
    return doses.take(context, list(map(doses.slot_of, meant)), _moment(context, said, dose.starts_at), said.note)


def _reply_to(context: ChatContext, dose: Firing, said: IntakeReport) -> None:
    """Later, a time, or else a note."""
    waiting, is_reply = doses.unanswered_with(context, dose), bool(context.replied_to)
    is_measurement = phrases.is_measurement(context.text)
    if waiting and said.deed == Deed.POSTPONED and not (said.unread or said.named):
        return doses.snooze(context, waiting, context.incoming.at + timedelta(minutes=views.DELAYS[0]), dose)
    with suppress(Unreadable):
        if not is_measurement and (reading := context.read(context.text)):
            if reading.rules or not waiting:
                raise NotAnAnswer
            return doses.snooze(context, waiting, plans.snooze_time(context.agenda, dose, reading), dose)
    group = views.group_of(context.tx, context.chat, dose)
    named = [each for each in group if any(each.reminder.item_id in fitting for fitting in said.named)]
    is_order = context.is_one_of("cancel|" + context.say.label("cancel|delete|remove"))
    if (is_reply and not is_order) or is_measurement:
        return _note(context, named or group)
    raise NotAnAnswer


def _note(context: ChatContext, meant: list[Firing]) -> None:
    corrections.replace_earlier(context)
    for dose in meant:
        answers.add_note(context.agenda, dose, context.text)
    doses.show_doses(context, meant)


def _moment(context: ChatContext, said: IntakeReport, due: datetime | None = None) -> datetime | None:
    """Of two halves of the day, the one that is nearer to the dose, or else the later."""
    if said.moments is None:
        return None
    if not context.chat.zone:
        raise NeedsZone
    if not said.moments:
        raise Refused("not_yet")
    return min(said.moments, key=lambda moment: abs(moment - (due or context.now)))


def _addressed(context: ChatContext) -> Firing | None:
    """The dose that is replied to, or that has just come with no talk with the model since."""
    if context.incoming.reply_to:
        link = context.replied_to
        found = firings.by_id(context.tx, context.chat, link.firing_id or 0) if link else None
    else:
        found = next(iter(context.situation.delivered(context.incoming.at - JUST_CAME)), None)
        exchanges = context.situation.exchanges
        if found and found.sent_at and any(e.at >= found.sent_at and Dialogue(**e.data).steps for e in exchanges):
            return None
    return found if found and found.reminder.item.kind == ItemKind.MEDICINE else None


def _only_open(context: ChatContext) -> Firing | None:
    """The dose that a bare "taken" means, if all that is unanswered came in one message."""
    recent = firings.latest(context.tx, context.chat, context.incoming.at - STILL_IN_MIND, 100)
    waiting = [firing for firing in recent if not firing.done_at and firing.reminder.item.kind != ItemKind.APPOINTMENT]
    latest = {firing.reminder_id: firing for firing in reversed(waiting)}.values()
    is_one_message = len({(firing.reminder.item.kind, firing.starts_at) for firing in latest}) == 1
    is_dose = is_one_message and waiting[0].reminder.item.kind == ItemKind.MEDICINE
    return waiting[0] if is_dose and not context.incoming.reply_to else None
