"""A medicine's own buttons."""

from typing import ClassVar

from bot.chat import questions
from bot.chat.context import ChatContext
from bot.chat.questions import Question
from bot.chat.registry import NotAnAnswer, answer, pressed
from bot.chat.replies import reply, show
from bot.features.medicines.commands.plans import medicine, say_if_unchanged
from bot.features.medicines.views import plans as views
from bot.views.messages import Button, bold, button, dotted, in_rows, lines, short
from scheduler.agenda.confirmation import PendingWrite
from scheduler.agenda.permissions import Permission
from scheduler.medicines import operations, queries, revisions, stock
from scheduler.medicines.phrases.intakes import Deed, read_intake
from scheduler.medicines.plan import plan_of
from storage.tables import Item


class RefillQuestion(Question):
    kind_name: ClassVar = "refill"


def open_menu(context: ChatContext, item: Item) -> None:
    say = context.say
    heading = dotted("💊 " + bold(short(item.title, 300)), f"#{item.number}")
    text = lines(heading, views.details(context.tx, say, context.chat, item))
    reply(context, text, in_rows(_buttons(context, item), 2), item)


def adoption(context: ChatContext, item: Item) -> list[Button]:
    """Return the button that turns a repeating reminder into a medicine, if the item is one."""
    return [button(context.say.label("💊 It's a medicine"), "adopt", item.id)] if queries.can_be_adopted(item) else []


@pressed("adopt", Permission.CHANGE_MEDICINES)
def adopt(context: ChatContext, item_id: int) -> None:
    operations.adopt(context.agenda, context.item(item_id))


@pressed("merge", Permission.CHANGE_MEDICINES)
def merge(context: ChatContext, item_id: int, other_id: int) -> None:
    operations.merge(context.agenda, medicine(context, item_id), medicine(context, other_id))


@pressed("local-time", Permission.CHANGE_MEDICINES)
def move_to_local_time(context: ChatContext) -> None:
    revisions.revise(context.agenda, operations.moved_to_local_time(context.agenda))
    say_if_unchanged(context)


@pressed("keep-times")
def keep_times(context: ChatContext, draft_id: int) -> None:
    questions.consume(context, draft_id, PendingWrite)
    show(context, context.say("The new setting is saved, and the medicines keep their old times. /med shows them."))


@pressed("refill", Permission.CHANGE_MEDICINES)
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
    said = read_intake(context.text, {}, context.written, context.say.spoken, Deed.REFILLED)
    if said.unread or not said.count:
        raise NotAnAnswer
    change = stock.recount if said.deed == Deed.COUNTED else stock.refill
    change(context.agenda, medicine(context, question.item), said.count)
    say_if_unchanged(context)


def _buttons(context: ChatContext, item: Item) -> list[Button]:
    say, plan, reminder = context.say, plan_of(item), item.reminders[0]
    period = plan.period_near(context.now)
    buttons = [
        button(say.label("✅ Taken now"), "took", item.id),
        button(say.label("📦 Refill"), "refill", item.id),
        button(say.label("💊 Amount and plan"), "rewrite", item.id),
        button(say.label("✏️ Rename"), "edit", item.id, "title"),
    ]
    if period and period.slots:
        if not period.counts_from_last_dose:
            buttons.append(button(say.label("🕒 Move all"), "edit", item.id, "time"))
            buttons.append(button(say.label("⏭ Skip next"), "apply", item.id, "skip"))
        insisting = (
            (say.label("🔔 Don't insist"), "relent")
            if reminder.insist_minutes
            else (say.label("🔔 Insist until done"), "insist")
        )
        buttons += [
            button(say.label("➡️ Move next"), "edit", item.id, "next"),
            button(say.label("⏸ Pause"), "medicine-pause", item.id),
            button(insisting[0], "apply", item.id, insisting[1]),
            button(say.label("⏹ End series"), "apply", item.id, "end"),
        ]
    if any(pause.lasts_beyond(context.now) for pause in plan.pauses):
        buttons.append(button(say.label("▶️ Resume"), "apply", item.id, "resume"))
    for other in queries.namesakes(context.tx, context.chat, plan.name, context.now):
        if other is not item:
            buttons.append(
                button(say.label("🔗 Merge with #{number}", number=other.number), "merge", item.id, other.id)
            )
    return [*buttons, button(say.label("📝 Note"), "notes", item.id), button(say.label("🗑 Cancel"), "cancel", item.id)]
