"""Caring together: profiles, further carers, and the evening summary."""

from datetime import time

from bot.chat import questions
from bot.chat.context import ChatContext
from bot.chat.registry import command, pressed
from bot.chat.replies import reply, show
from bot.features.family.commands.watching import give_link, is_admitted, show_standing, watch_with_id
from bot.features.family.views import watches as views
from bot.tools.context import NeedsZone
from bot.views.messages import bold, button
from bot.views.translator import N_
from scheduler.agenda.limits import Refused
from scheduler.agenda.permissions import Permission
from scheduler.family import carers, profiles, summaries
from storage.tables import Watch

SUMMARY_HOURS = 19, 21, 23
NO_SUMMARY = -1


@command("profile", N_("Look after a child, a pet or someone without a phone"))
def add_profile(context: ChatContext, name: str) -> None:
    say = context.say
    if not name.strip():
        return reply(context, say("What is their name? For example, write <code>/profile Mia</code>."))
    watch = profiles.add(context.agenda, name)
    if not context.chat.zone:  # the profile starts with it
        raise NeedsZone
    shown = views.new_profile(say, watch)
    return reply(context, shown.text, shown.buttons)


def invite(context: ChatContext, watch: Watch) -> None:
    code, say = carers.invite(context.agenda, watch), context.say
    opening = say("Send this link to the person who is to look after {name} with you.", name=bold(watch.name))
    if not watch.is_of_profile:
        opening += " " + say("{name} is asked before they see anything.", name=bold(watch.name))
    give_link(context, opening, code, with_watches=False)


def hand_over(context: ChatContext, watch: Watch) -> None:
    opening = context.say(
        "Send {name} this link. After a tap on Accept, the profile moves into their own chat with its whole record. "
        "They then get the reminders themselves, and you go on as their manager.",
        name=bold(watch.name),
    )
    give_link(context, opening, carers.offer_profile(context.agenda, watch), with_watches=False)


@pressed("carer", Permission.CONFIDE)
def answer_about_carer(context: ChatContext, link_id: int, agrees: int) -> None:
    if watch := carers.answer(context.agenda, link_id, bool(agrees), is_admitted(context)):
        return show_standing(context, watch)
    return show(context, context.say("All right, nothing was changed."))


@pressed("summaries", Permission.WATCH)
def offer_times(context: ChatContext, watch_id: int) -> None:
    say, watch = context.say, watch_with_id(context, watch_id)
    choices = [button(say.clock(time(hour)), "summary", watch.id, hour) for hour in SUMMARY_HOURS]
    asking = say("When shall I tell you each evening which doses {name} has taken?", name=bold(watch.name))
    off = button(say.label("No summary"), "summary", watch.id, NO_SUMMARY)
    reply(context, questions.worded(context, asking), [choices, [off]])


@pressed("summary", Permission.WATCH)
def time_chosen(context: ChatContext, watch_id: int, hour: int) -> None:
    if hour not in (*SUMMARY_HOURS, NO_SUMMARY):
        raise Refused("expired")
    set_summary(context, watch_with_id(context, watch_id), None if hour == NO_SUMMARY else time(hour))


def set_summary(context: ChatContext, watch: Watch, at: time | None) -> None:
    summaries.choose_time(context.agenda, watch, at)
    show(context, views.summary_setting(context.say, watch))
