"""/med: the list of medicines, and the line that adds one or gives one a new plan."""

from dataclasses import replace
from typing import ClassVar

from bot.chat import memory, questions
from bot.chat.context import ChatContext
from bot.chat.questions import Question
from bot.chat.registry import NotAnAnswer, answer, command, confirmed, pressed
from bot.chat.replies import reply, show
from bot.features.agenda.commands import corrections
from bot.features.medicines import tools
from bot.features.medicines.views import plans as views
from bot.tools.context import NeedsZone, ToolContext
from bot.views import refusals
from bot.views.messages import Button, bold, button, in_rows, lines, short
from bot.views.translator import N_
from scheduler.agenda.limits import Refused
from scheduler.agenda.permissions import Permission
from scheduler.agenda.readings import moment_of
from scheduler.medicines import operations, queries, revisions
from scheduler.medicines.phrases.prescriptions import Answers, Frequency, Lack, Line, read_prescription
from scheduler.medicines.plan import plan_of
from scheduler.medicines.prescription import Prescription
from scheduler.medicines.revisions import Revisions
from storage import doses
from storage.enums import ItemKind
from storage.tables import Item

MOST_LINES = 15


class LineQuestion(Question):
    """Asks for the whole line of a new medicine, or of the one that `item` names."""

    kind_name: ClassVar = "medicine-line"


class OpenLine(Question):
    """A line that waits for its times, for how often it is taken, or for what to do about a medicine of its name."""

    kind_name: ClassVar = "medicine-hours"
    words: str
    hours: str = ""
    frequency: Frequency | None = None
    weekday: int | None = None
    corrects: int | None = None

    @property
    def answers(self) -> Answers:
        return Answers(hours=self.hours, frequency=self.frequency, weekday=self.weekday)


@command("med", N_("Medicines: list them, or add one"), Permission.CHANGE_MEDICINES)
def med(context: ChatContext, argument: str) -> None:
    if not argument.strip():
        return show_list(context, 0)
    each = _lines_of(context, argument)
    for words in each:
        store_line(context, OpenLine(words=words))
    if each[1:]:  # on a card for several, "21:00 instead" would not say which medicine it moves
        context.extras.buttons.clear()
    return None


@pressed("medicines", Permission.OPEN_ITEM)
def show_list(context: ChatContext, page: int) -> None:
    listing = views.listing(context.tx, context.say, context.chat, page)
    show(context, listing.text, listing.buttons)


@confirmed(Revisions)
def store_revisions(context: ChatContext, request: Revisions) -> None:
    revisions.revise(context.agenda, request.revisions)
    say_if_unchanged(context)


def add_if_plain(context: ChatContext) -> bool:
    """Take a free message that sets up a medicine. A model gets one that is not understood whole."""
    line = _read(context, OpenLine(words=context.text))
    if context.services.models and (line.unread or not line.prescription.name):
        return False
    store_line(context, OpenLine(words=context.text))
    return True


def store_line(context: ChatContext, given: OpenLine) -> None:
    """Store the line if it is whole. Otherwise say what is unclear, or ask for what it lacks."""
    say, line = context.say, _read(context, given)
    if line.times_a_day:
        return reply(context, views.times_differ(say, line))
    if line.refusal:
        return reply(context, refusals.explain(say, line.refusal))
    if line.unread or not line.prescription.name:
        return reply(context, views.not_understood(say, line))
    if line.lacks:
        return _ask_for_more(context, line, given.model_copy(update={"corrects": context.progress.corrects}))
    if not context.chat.zone:
        raise NeedsZone
    if given.item:
        operations.replace_plan(context.agenda, medicine(context, given.item), line.prescription)
        return say_if_unchanged(context)
    corrections.replace_earlier(context)
    if namesakes := queries.namesakes(context.tx, context.chat, line.prescription.name, context.now):
        return ask_about_namesakes(context, line.prescription, namesakes, "twin", questions.keep(context, given).id)
    return _add(context, given, line.prescription)


def ask_about_namesakes(
    context: ChatContext, given: Prescription, known: list[Item], action: str, draft_id: int
) -> None:
    say, rows = context.say, []
    for item in known:
        which = f" #{item.number}" if known[1:] else ""
        row = [button(say.label("✏️ Replace the plan") + which, f"{action}-of", draft_id, "replace", item.id)]
        if operations.can_add_to_plan(context.agenda, item, given):
            row.append(button(say.label("➕ Add to it") + which, f"{action}-of", draft_id, "join", item.id))
        rows.append(row)
    asking = lines(
        say("You already have {title}:", title=bold(short(given.name, 100))),
        *(views.line(say, item) for item in known),
        say("What should happen with the new line? Nothing is saved yet."),
    )
    reply(context, asking, [*rows, [button(say.label("It is a separate medicine"), action, draft_id, "add")]])


@pressed("twin", Permission.CHANGE_MEDICINES)
def namesake_settled(context: ChatContext, draft_id: int, how: str) -> None:
    given = questions.kept(context, draft_id, OpenLine)
    if how == "replace":  # the draft names the medicine
        return namesake_chosen(context, draft_id, how, given.item)
    questions.consume(context, draft_id, OpenLine)
    return _add(context, given, _whole(context, given))


@pressed("twin-of", Permission.CHANGE_MEDICINES)
def namesake_chosen(context: ChatContext, draft_id: int, how: str, item_id: int) -> None:
    change_namesake(context, _whole(context, questions.consume(context, draft_id, OpenLine)), how, item_id)


def change_namesake(context: ChatContext, given: Prescription, how: str, item_id: int) -> None:
    change = operations.replace_plan if how == "replace" else operations.add_to_plan
    change(context.agenda, medicine(context, item_id), given)
    say_if_unchanged(context)


@answer(OpenLine)
def more_given(context: ChatContext, question: OpenLine) -> None:
    words = context.text.strip()
    is_about_hours = _read(context, question).lacks == Lack.HOURS
    completed = question.model_copy(
        update={"hours": words} if is_about_hours else {"words": f"{question.words}, {words}"}
    )
    line = _read(context, completed)
    if line.times_a_day:
        context.chat.question_id = question.id  # so that the person may try again
        return reply(context, views.times_differ(context.say, line))
    if line.unread or (line.lacks and line.lacks == _read(context, question).lacks and not line.refusal):
        raise NotAnAnswer
    return _go_on(context, completed)


@pressed("how-often", Permission.CHANGE_MEDICINES)
def frequency_chosen(context: ChatContext, draft_id: int, frequency: str, weekday: int) -> None:
    if frequency not in list(Frequency) or not -1 <= weekday < 7:
        raise Refused("expired")
    chosen = {"frequency": Frequency(frequency), "weekday": weekday if weekday >= 0 else None}
    _go_on(context, questions.kept(context, draft_id, OpenLine).model_copy(update=chosen))


@pressed("other-time", Permission.CHANGE_MEDICINES)
def other_time_chosen(context: ChatContext, draft_id: int) -> None:
    """While no dose is on record, this only mends how the line was read."""
    given = questions.consume(context, draft_id, OpenLine)
    item, read = medicine(context, given.item), _whole(context, given)
    other = replace(read, when=read.when and read.when.other)
    if not other.when:
        raise Refused("expired")
    is_unused = item.version == 1 and not doses.has_any(context.tx, item)
    operations.replace_plan(context.agenda, item, other, is_confirmed=is_unused)


@pressed("rewrite", Permission.CHANGE_MEDICINES)
def ask_for_line(context: ChatContext, item_id: int) -> None:
    say, item = context.say, medicine(context, item_id)
    questions.ask(context, LineQuestion(item=item.id))
    asking = say(
        "Write the new plan for {title}, such as “2.5 mg at 8 and 20” or “1-0-1 from 12 March”. Until it begins, the "
        "present plan goes on. The record and the stock stay.",
        title=bold(short(item.title, 100)),
    )
    reply(context, questions.worded(context, asking), about=item)


@answer(LineQuestion)
def line_given(context: ChatContext, question: LineQuestion) -> None:
    given = OpenLine(words=context.text, item=question.item)
    line = _read(context, given)
    if not (line.has_dosage or line.prescription.when or line.is_whole):
        raise NotAnAnswer
    if line.unread or line.refusal or line.times_a_day:
        context.chat.question_id = question.id  # so that the person may try again
    store_line(context, given)


def medicine(context: ToolContext, item_id: int) -> Item:
    if (item := context.item(item_id)).kind != ItemKind.MEDICINE:
        raise Refused("gone")
    return item


def say_if_unchanged(context: ChatContext) -> None:
    if not context.has_card:
        reply(context, context.say("That is how it is already."))


def _lines_of(context: ChatContext, text: str) -> list[str]:
    """Return one medicine a line, if each line is one. Otherwise the lines describe a single one."""
    each = [line for line in text.splitlines() if line.strip()]
    read = (_read(context, OpenLine(words=line)) for line in each)
    is_several = 1 < len(each) <= MOST_LINES
    are_whole = is_several and all(one.prescription.name and (one.has_dosage or one.prescription.when) for one in read)
    return each if are_whole else [", ".join(each)]


def _read(context: ChatContext, given: OpenLine) -> Line:
    name = plan_of(medicine(context, given.item)).name if given.item else ""
    return read_prescription(given.words, tools.clock_of(context), context.say.spoken, given.answers, name)


def _whole(context: ChatContext, given: OpenLine) -> Prescription:
    """Read a line again that was whole when it was asked about. Its first day may have passed since."""
    if not (line := _read(context, given)).is_whole:
        raise Refused("expired")
    return line.prescription


def _go_on(context: ChatContext, given: OpenLine) -> None:
    questions.consume(context, given.id, OpenLine)
    context.progress.corrects = given.corrects
    store_line(context, given)


def _add(context: ChatContext, given: OpenLine, prescription: Prescription) -> None:
    """The card offers the other half of the day, where "at 8" may have meant that."""
    item, when = operations.add_medicine(context.agenda, prescription), prescription.when
    context.chat.focus_id = item.id
    memory.note(context, f"stored as medicine {item.number}")
    if when and when.other and all(each.at is None for stage in prescription.stages for each in stage.dosings):
        draft = questions.keep(context, given.model_copy(update={"item": item.id}))
        label = context.say.label("{when} instead", when=context.say.clock(moment_of(when.other)))
        context.extras.buttons.append(button(label, "other-time", draft.id))


def _ask_for_more(context: ChatContext, line: Line, given: OpenLine) -> None:
    """There is no usual hour for a medicine, so none is offered."""
    say, title, draft = context.say, bold(short(line.prescription.title, 100)), questions.ask(context, given)
    choices: list[list[Button]] = []
    if line.lacks == Lack.HOURS:
        asking = say(
            "At what times do you take {title}? For example, write “8 and 20”, or “as needed”. Nothing is saved yet.",
            title=title,
        )
    else:
        asking = say(
            "How often do you take {title}? Tap, or write it, such as “every other day”. Nothing is saved yet.",
            title=title,
        )
        choices = _frequencies(context, line, draft.id)
    reply(context, questions.worded(context, asking), choices)


def _frequencies(context: ChatContext, line: Line, draft_id: int) -> list[list[Button]]:
    say, when = context.say, line.prescription.when
    daily = button(say.label("Every day"), "how-often", draft_id, Frequency.DAILY, -1)
    if when and line.lacks == Lack.REPETITION:
        once = button(say.label("Only {day}", day=say.day(when.start)), "how-often", draft_id, Frequency.ONCE, -1)
        return [[once], [button(say.label("Every week"), "how-often", draft_id, Frequency.WEEKLY, -1), daily]]
    names = say.babel.days["stand-alone"]["abbreviated"]
    weekly = [
        button(say.label("Weekly, {weekday}", weekday=names[day]), "how-often", draft_id, Frequency.WEEKLY, day)
        for day in range(7)
    ]
    return [[daily], *in_rows(weekly, 2)]
