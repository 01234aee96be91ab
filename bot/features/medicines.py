"""/med: adding a medicine, the list of them, and a medicine's own buttons."""

from typing import ClassVar

from bot.chat import memory, questions
from bot.chat.context import ChatContext
from bot.chat.questions import Question
from bot.chat.registry import NotAnAnswer, answer, command, pressed
from bot.chat.replies import reply, show
from bot.features import changes, corrections
from bot.tools.medicines import store
from bot.views import medicines as views
from bot.views import refusals
from bot.views.messages import bold, button, short
from bot.views.translator import later
from scheduler import phrases
from scheduler.agenda import medicines, stock
from scheduler.agenda.limits import Refused
from scheduler.phrases import Deed, Prescription
from storage.enums import ItemKind
from storage.tables import Item

MOST_LINES = 15


class LineQuestion(Question):
    """For the whole line of a new medicine, or of the one that `item` names."""

    kind_name: ClassVar = "medicine-line"


class HoursQuestion(Question):
    kind_name: ClassVar = "medicine-hours"
    words: str
    hours: str = ""


class RefillQuestion(Question):
    kind_name: ClassVar = "refill"


@command("med", later("Medicines: list them, or add one"))
def med(context: ChatContext, argument: str) -> None:
    if not argument.strip():
        return show_list(context, 0)
    for line in lines_of(context, argument):
        add(context, line)
    return None


@pressed("medicines")
def show_list(context: ChatContext, page: int) -> None:
    listing = views.listing(context.tx, context.say, context.chat, page)
    show(context, listing.text, listing.buttons)


def add_if_plain(context: ChatContext) -> bool:
    """A free message that sets up a medicine. A model gets one that is not understood whole."""
    given = _read(context, context.text)
    if context.services.models and (given.unread or not given.name):
        return False
    add(context, context.text)
    return True


def lines_of(context: ChatContext, text: str) -> list[str]:
    """One medicine a line, if each line is one. Otherwise the lines describe a single one."""
    each = [line for line in text.splitlines() if line.strip()]
    readings = (_read(context, line) for line in each)
    are_whole = 1 < len(each) <= MOST_LINES and all(one.name and (one.amount or one.when) for one in readings)
    return each if are_whole else [", ".join(each)]


def add(context: ChatContext, words: str, hours: str = "", item: Item | None = None, is_sure: bool = False) -> None:
    """Store the line if it is whole; otherwise say what is unclear, or ask for what it lacks."""
    say, given = context.say, _read(context, words, hours)
    if given.refusal:
        return reply(context, refusals.explain(say, given.refusal))
    if given.unread or not given.name:
        return reply(context, views.not_understood(say, given))
    if not (given.when or given.as_needed):
        return _ask_for_hours(context, given, HoursQuestion(words=words, item=item.id if item else 0))
    is_new = not (item or is_sure or context.progress.corrects)
    if is_new and (twin := medicines.doubled_by(context.agenda, given)):
        draft = questions.keep(context, HoursQuestion(words=words, hours=hours, item=twin.id))
        choices = {"replace": say.label("✏️ Change that one"), "add": say.label("➕ Add as well")}
        asking = say("You already have {title} then. Nothing is saved yet.", title=bold(short(twin.title, 100)))
        return reply(context, asking, [[button(label, "twin", draft.id, how) for how, label in choices.items()]])
    corrections.replace_earlier(context)
    return memory.note(context, f"stored as medicine {store(context, given, item).number}")


@pressed("twin")
def twin_settled(context: ChatContext, draft_id: int, how: str) -> None:
    asked = questions.take(context, draft_id, HoursQuestion)
    add(context, asked.words, asked.hours, medicine(context, asked.item) if how == "replace" else None, is_sure=True)


@answer(HoursQuestion)
def hours_given(context: ChatContext, question: HoursQuestion) -> None:
    given = _read(context, question.words, context.text.strip())
    if given.unread or not (given.when or given.as_needed or given.refusal):
        raise NotAnAnswer
    questions.take(context, question.id, HoursQuestion)
    add(context, question.words, context.text.strip(), medicine(context, question.item) if question.item else None)


@pressed("rewrite")
def ask_for_line(context: ChatContext, item_id: int) -> None:
    say, item = context.say, medicine(context, item_id)
    questions.ask(context, LineQuestion(item=item.id))
    asking = say(
        "Write the whole line for {title} anew, with its name, amount and times. Its record and stock stay.",
        title=bold(short(item.title, 100)),
    )
    reply(context, questions.worded(context, asking), about=item)


@answer(LineQuestion)
def line_given(context: ChatContext, question: LineQuestion) -> None:
    given = _read(context, context.text)
    if not (given.amount or given.steps or given.when or given.as_needed):
        raise NotAnAnswer
    if given.unread or given.refusal or not given.name:
        context.chat.question_id = question.id  # so that the person may try again
    add(context, context.text, item=medicine(context, question.item))


@pressed("adopt")
def adopt(context: ChatContext, item_id: int) -> None:
    medicines.adopt(context.agenda, context.item(item_id))


@pressed("refill")
def ask_for_refill(context: ChatContext, item_id: int) -> None:
    say, item = context.say, medicine(context, item_id)
    questions.ask(context, RefillQuestion(item=item.id))
    asking = say(
        "How many have you added to {title}? Write “30”, or “30 left” if you have counted them all.",
        title=bold(short(item.title, 100)),
    )
    reply(context, questions.worded(context, asking), about=item)


@answer(RefillQuestion)
def refill_given(context: ChatContext, question: RefillQuestion) -> None:
    said = phrases.read_intake(context.text, {}, context.written, context.say.spoken, Deed.REFILLED)
    if said.unread or said.count is None:
        raise NotAnAnswer
    change = stock.recount if said.deed == Deed.COUNTED else stock.refill
    change(context.agenda, medicine(context, question.item), said.count)
    changes.say_if_unchanged(context)


def medicine(context: ChatContext, item_id: int) -> Item:
    if (item := context.item(item_id)).kind != ItemKind.MEDICINE:
        raise Refused("gone")
    return item


def _read(context: ChatContext, words: str, hours: str = "") -> Prescription:
    return phrases.read_prescription(words, context.written, context.say.spoken, hours)


def _ask_for_hours(context: ChatContext, given: Prescription, question: HoursQuestion) -> None:
    """There is no usual hour for a medicine, so none is offered."""
    say = context.say
    questions.ask(context, question)
    asking = say(
        "At what times do you take {title}? Write, say, “8 and 20”, or “as needed”. Nothing is saved yet.",
        title=bold(short(given.title, 100)),
    )
    reply(context, questions.worded(context, asking))
