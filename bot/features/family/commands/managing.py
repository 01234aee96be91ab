"""/for: a manager's commands, buttons and plain words for someone else's medicines and reminders."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from bot.chat import managing
from bot.chat.context import ChatContext
from bot.chat.managing import PassedQuestion, run_for
from bot.chat.registry import ANSWERS, COMMANDS, NotAnAnswer, answer, command, press, pressed, run_command
from bot.chat.replies import reply
from bot.chat.turn import Job
from bot.features.agenda.commands import requests
from bot.features.family.commands import alerts, carers
from bot.features.family.views import days
from bot.features.measurements import commands as measurements
from bot.features.medicines.commands import intakes, sheets
from bot.features.settings.tools import read_time
from bot.views.kinds import view_of
from bot.views.messages import button, in_rows, lines, paragraphs, short
from bot.views.translator import N_
from scheduler import phrases
from scheduler.agenda.permissions import Permission, Role, allows
from scheduler.family import queries
from scheduler.family.phrases import addressed, leading_name, manager_order
from storage import drafts, watches
from storage.enums import ItemKind
from storage.tables import Watch

PAGE = 16
PERSONAL = "notify", "link", "timezone", "settings"  # These must not be taken for the text of a reminder.


@command("for", N_("Act for someone whom I look after"), Permission.WATCH)
def act_for(context: ChatContext, argument: str) -> Job | None:
    say, everyone = context.say, watches.managed_by(context.tx, context.chat)
    if not everyone:
        return reply(context, say("You manage nobody yet. <code>/manage Dad</code> gives a link for that."))
    if not (named := leading_name(argument, [watch.name for watch in everyone])):
        if not (argument or everyone[1:]):
            return show_items(context, everyone[0].id, 0)
        choices = [button(watch.name, "managed", watch.id, 0) for watch in everyone]
        asking = say("For whom? Write the name first, as in <code>/for {name} report</code>.", name=everyone[0].name)
        return reply(context, asking, in_rows(choices, 2))
    watch, rest = _called(everyone, named.name), named.rest
    given = re.fullmatch(r"(?P<slash>/?)(?P<name>\w*)\s*(?P<argument>.*)", rest, re.DOTALL)
    name = given["name"].lower() if given else ""
    if given and (own := OWN_ORDERS.get(name)):
        return own(context, watch, given["argument"])
    if given and name in COMMANDS and allows(Role.MANAGER, COMMANDS[name].needs):
        return run_for(watch.id, lambda theirs: run_command(theirs, name, given["argument"]), context)
    if name in PERSONAL:
        only_they = say(
            "Only {name} can do that, by sending /{command} in their own chat.", name=watch.name, command=name
        )
        return reply(context, only_they)
    if not rest or (given and (given["slash"] or name in ("list", "cancel"))):
        return show_items(context, watch.id, 0)
    return run_for(watch.id, partial(_as_words_or_reminder, rest), context)


@pressed("managed", Permission.DISMISS)
def show_items(context: ChatContext, watch_id: int, page: int) -> Job | None:
    def show(theirs: ChatContext) -> None:
        say, first = theirs.say, max(page, 0) * PAGE
        entries = queries.in_reach(theirs.agenda)
        shown = entries[first:][:PAGE]
        how = say(
            "<code>/for {name} remind every day at 8 …</code> adds a reminder. These work the same way: today, med, "
            "took, refill, pause, measure, book, plan, report and invite.",
            name=theirs.watch.name if theirs.watch else "",
        )
        listed = lines(*(view_of(entry.item).line(say, entry.item) for entry in shown))
        opening = [button(f"#{e.item.number} {short(e.item.title, 18)}", "open", e.item.id) for e in shown]
        more = [button(say.label("More ›"), "managed", watch_id, page + 1)] if len(entries) > first + PAGE else []
        today = button(say.label("Today"), "managed-day")
        buttons = [*in_rows(opening, 2), [today, button(say.label("📊 Report"), "report"), *more]]
        reply(theirs, paragraphs([listed or say("Nothing is coming up."), how]), buttons)

    return run_for(watch_id, show, context)


@pressed("managed-day", Permission.OPEN_ITEM)
def show_day(theirs: ChatContext) -> None:
    shown = days.day(theirs.tx, theirs.say, theirs.chat)
    reply(theirs, shown.text, shown.buttons)


def _summary(context: ChatContext, watch: Watch, words: str) -> None:
    if not words:
        return carers.offer_times(context, watch.id)
    is_off = words.lower() in ("off", context.say.label("off"))
    return carers.set_summary(context, watch, None if is_off else read_time(context, words))


# What only a manager can ask for after /for NAME. Any other word there is a usual command.
OWN_ORDERS: dict[str, Callable[[ChatContext, Watch, str], Job | None]] = {
    "today": lambda context, watch, _: run_for(watch.id, show_day, context),
    "invite": lambda context, watch, _: carers.invite(context, watch),
    "handover": lambda context, watch, _: carers.hand_over(context, watch),
    "summary": _summary,
}


@pressed("for", Permission.WATCH)
def button_passed(context: ChatContext, watch_id: int, data: str) -> Job | None:
    action, *given = data.split("/")
    if action == "managed":
        return press(context, action, *given)
    if action == "undo" and re.fullmatch("[0-9]{1,15}", turn := "".join(given)):
        return run_for(watch_id, partial(managing.undo, int(turn)), context)
    return run_for(watch_id, lambda theirs: press(theirs, action, *given), context)


@answer(PassedQuestion)
def answer_passed(context: ChatContext, passed: PassedQuestion) -> Job | None:
    def take(theirs: ChatContext) -> Job | None:
        if not (row := drafts.row_of(theirs.tx, theirs.chat, passed.question)):
            raise NotAnAnswer
        kind, handle = ANSWERS[row.kind]
        return handle(theirs, kind.of(row))

    if passed.watch not in [watch.id for watch in watches.managed_by(context.tx, context.chat)]:
        raise NotAnAnswer
    return run_for(passed.watch, take, context)


def try_words(context: ChatContext) -> Job | None:
    """Take a message that is plainly meant for someone whom this chat manages, or that answers an alert."""
    everyone = [] if context.chat.is_group else context.situation.managed
    names = [watch.name for watch in everyone]
    if order := manager_order(context.text, names):
        if order.name is None:
            return carers.add_profile(context, order.argument)
        return act_for(context, f"{order.name} {order.command} {order.argument}".strip())
    if not (said := addressed(context.text, names)):
        return alerts.try_answer(context)
    context.chat.question_id = None
    return run_for(_called(everyone, said.name).id, partial(_as_own_words, said.rest), context)


def _as_own_words(words: str, theirs: ChatContext) -> Job | None:
    """Handle the words as if the person had written them. A model gets what is not understood whole."""
    theirs.reword(words)
    if not (plain := requests.plain_requests(theirs)):
        for attempt in measurements.try_words, sheets.try_words:
            with suppress(NotAnAnswer):
                return attempt(theirs)
        return intakes.try_words(theirs)
    if theirs.services.models and not all(request.is_understood for request in plain):
        raise NotAnAnswer
    return requests.store_or_ask_all(theirs, ItemKind.REMINDER, plain)


def _as_words_or_reminder(words: str, theirs: ChatContext) -> Job | None:
    if not phrases.plain_request(words, theirs.written, theirs.say.spoken):
        with suppress(NotAnAnswer):
            return _as_own_words(words, theirs)
    theirs.reword(words)
    return run_command(theirs, "remind", words)


def _called(everyone: list[Watch], name: str) -> Watch:
    return next(watch for watch in everyone if watch.name == name)
