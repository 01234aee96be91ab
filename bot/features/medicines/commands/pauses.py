"""/pause and /resume, for all medicines or for those that are named."""

from typing import ClassVar

from bot.chat import questions
from bot.chat.context import ChatContext
from bot.chat.questions import Question
from bot.chat.registry import NotAnAnswer, answer, command, pressed
from bot.chat.replies import reply
from bot.features.medicines.commands.plans import medicine, say_if_unchanged, show_list
from bot.views.messages import bold, short
from bot.views.translator import N_
from scheduler.agenda.next_due import TICK
from scheduler.agenda.permissions import Permission
from scheduler.medicines import operations, queries
from scheduler.medicines.phrases.pauses import PauseWords, read_pause
from scheduler.phrases import Unreadable
from storage.tables import Item


class PauseQuestion(Question):
    kind_name: ClassVar = "medicine-pause"


@command("pause", N_("Pause medicines, such as for a stay in hospital"), Permission.CHANGE_MEDICINES)
def pause(context: ChatContext, argument: str) -> None:
    if not (known := queries.current(context.tx, context.chat, context.now)):
        return show_list(context, 0)
    try:
        said = _read(context, argument, known)
    except Unreadable:
        return _explain(context)
    operations.pause(context.agenda, _meant(said, known), said.since or context.now + TICK, said.until, said.reason)
    return say_if_unchanged(context)


@command("resume", N_("End the pause of medicines"), Permission.CHANGE_MEDICINES)
def resume(context: ChatContext, argument: str) -> None:
    known = queries.current(context.tx, context.chat, context.now)
    try:
        said = _read(context, argument, known)
    except Unreadable:
        return _explain(context)
    if (said.until and not said.is_one_day) or said.reason:
        return _explain(context)
    operations.resume(context.agenda, _meant(said, known), said.since)
    return say_if_unchanged(context)


@pressed("medicine-pause", Permission.CHANGE_MEDICINES)
def ask_for_days(context: ChatContext, item_id: int) -> None:
    say, item = context.say, medicine(context, item_id)
    questions.ask(context, PauseQuestion(item=item.id))
    asking = say(
        "On which day should {title} start again? You can also write the days of the pause and its reason, such as "
        "“10 to 20 March, hospital” or “since yesterday”.",
        title=bold(short(item.title, 100)),
    )
    reply(context, questions.worded(context, asking), about=item)


@answer(PauseQuestion)
def days_given(context: ChatContext, question: PauseQuestion) -> None:
    item = medicine(context, question.item)
    try:
        said = _read(context, context.text, [item])
    except Unreadable:
        raise NotAnAnswer from None
    since, until = said.since, said.until
    if said.is_one_day and since and since > context.now:  # the day on which it starts again
        since, until = None, since
    operations.pause(context.agenda, [item], since or context.now + TICK, until, said.reason)
    say_if_unchanged(context)


def _read(context: ChatContext, words: str, known: list[Item]) -> PauseWords:
    return read_pause(words, {item.id: item.title for item in known}, context.written, context.say.spoken)


def _meant(said: PauseWords, known: list[Item]) -> list[Item]:
    """The question that follows lists them, so a name that fits several needs none of its own."""
    return [item for item in known if not said.named or any(item.id in fitting for fitting in said.named)]


def _explain(context: ChatContext) -> None:
    reply(
        context,
        context.say(
            "I did not understand that, and have changed nothing. Try “/pause 13 to 15 January, hospital”, “/pause "
            "Ramipril since yesterday” or “/resume”. Put a comma before the reason."
        ),
    )
