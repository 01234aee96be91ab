"""/watch, /manage and /watchers: how a watch begins, changes and ends."""

import re
from functools import partial
from typing import ClassVar

from markupsafe import Markup

from bot.chat import access, questions
from bot.chat.context import ChatContext
from bot.chat.questions import Question
from bot.chat.registry import NotAnAnswer, answer, command, opened, pressed
from bot.chat.replies import reply, show
from bot.features.agenda.commands import changes
from bot.features.family.views import watches as views
from bot.tools.context import NeedsZone
from bot.views.items import zone_name
from bot.views.messages import Message, bold, button, lines, paragraphs
from bot.views.translator import N_
from scheduler.agenda.permissions import Permission
from scheduler.family import carers, links, operations, queries
from scheduler.family.carers import Joining
from scheduler.family.links import DEFAULT_MINUTES, LINK_LIFE, IsAdmitted
from storage import watches
from storage.tables import Item, Watch, WatchLink

_MINUTES = r"(?:(?P<minutes>[0-9]{1,9})(?: ?min\w*)?)?"


class NameQuestion(Question):
    kind_name: ClassVar = "watch-name"
    watch: int


@command("watch", N_("Let someone hear when I miss a dose"))
def watch_me(context: ChatContext, argument: str) -> None:
    say = context.say
    if argument.startswith("#"):
        return mark(context, context.item_numbered(argument), True)
    if not argument and (link := context.replied_to):
        return mark(context, context.item(link.item_id), True)
    if not (given := re.fullmatch(_MINUTES, argument, re.IGNORECASE)):
        return reply(
            context,
            say(
                "<code>/watch 20</code> gives you a link for someone you trust. I tell them if you do not answer a "
                "dose within 20 minutes. With <code>/watch #3</code>, I also tell them if you miss reminder 3."
            ),
        )
    return _invite_watcher(context, int(given["minutes"] or DEFAULT_MINUTES))


@command("manage", N_("Look after someone's medicines and reminders"))
def manage(context: ChatContext, argument: str) -> None:
    given = re.fullmatch(rf"(?P<name>[^\W\d].*?)(?:\s+|$){_MINUTES}", argument, re.IGNORECASE)
    if not given:
        return reply(
            context,
            context.say(
                "What do you call this person? For example, write <code>/manage Dad</code>, and I give you a link "
                "for them."
            ),
        )
    say, name, minutes = context.say, operations.short_name(given["name"]), int(given["minutes"] or DEFAULT_MINUTES)
    code = links.offer_to_manage(context.agenda, name, minutes)
    if not context.chat.zone:  # the other person starts with it
        raise NeedsZone
    opening = say(
        "Send {name} this link. After a tap on Accept, you can set up their medicines and reminders from here, "
        "and you hear when a dose is skipped or has no answer after {length}.",
        name=bold(name),
        length=say.length(minutes),
    )
    return give_link(context, opening, code)


@command("watchers", N_("Who watches over whom"))
def show_watches(context: ChatContext, _: str) -> None:
    list_watches(context)


@pressed("watchers", Permission.WATCH)
def list_watches(context: ChatContext) -> None:
    nobody = context.say(
        "Nobody watches over you, and you do not watch over anyone. You can set that up with /watch or /manage."
    )
    shown = views.overview(context.tx, context.say, context.chat) or Message(nobody)
    show(context, shown.text, shown.buttons)


@opened(watches.LINK_PREFIX)
def ask_for_consent(context: ChatContext, code: str) -> None:
    say, link = context.say, watches.link_with(context.tx, code, context.now)
    if link and link.chat_id == context.chat.id:
        return reply(context, say("That is your own link. Send it on to the person whom it is for."))
    if not link or link.opened_by != context.chat.id:
        return reply(context, say("That link was used already, or is too old. Ask for a new one."))
    asking = views.consent(context.tx, say, link)
    return reply(context, asking.text, asking.buttons)


@pressed("watch-yes", Permission.WATCH)
def accept(context: ChatContext, link_id: int) -> None:
    link = watches.opened_link(context.tx, context.chat, link_id, context.now)
    if link and link.cared_for_id:
        return _join_carers(context, link)
    accepted = links.accept(context.agenda, link_id, is_admitted(context))
    place = zone_name(context.agenda.zone.key)
    zone = context.say("Your times are those of {place}. /timezone changes that.", place=place)
    shown = _standing(context, accepted.watch)
    return show(context, lines(shown.text, zone if accepted.has_new_zone else None), shown.buttons)


def _join_carers(context: ChatContext, link: WatchLink) -> None:
    say, name = context.say, bold(link.managed_name or "")
    match carers.accept(context.agenda, link, is_admitted(context)):
        case Joining.AWAITS_PERSON:
            show(context, say("I have asked {name}. You hear from me once they have answered.", name=name))
        case Joining.OWNS:
            moved = say("The medicines and reminders of {name} are now in this chat. /med shows them.", name=name)
            known = views.overview(context.tx, say, context.chat) or Message(Markup())
            show(context, paragraphs([moved, known.text]), known.buttons)
        case Joining.MANAGES if watch := watches.between(context.tx, link.cared_for_id or 0, context.chat.id):
            show_standing(context, watch)


@pressed("watch-no", Permission.WATCH)
def decline(context: ChatContext, link_id: int) -> None:
    links.decline(context.agenda, link_id, is_admitted(context))
    show(context, context.say("All right, nothing was changed."))


@pressed("watch-manage")
def let_manage(context: ChatContext, watch_id: int, may: int) -> None:
    watch = watch_with_id(context, watch_id)
    operations.let_manage(context.agenda, watch, bool(may))
    if may and not context.chat.zone:
        raise NeedsZone
    show_standing(context, watch)


@pressed("watch-end", Permission.WATCH)
def end(context: ChatContext, watch_id: int) -> None:
    say, side = context.say, queries.side_of(context.tx, context.chat, watch_with_id(context, watch_id))
    if operations.is_last_of_profile(context.tx, side.watch):
        asking = views.erasure_of_profile(say, side.name)
        erasing = button(say.label("🗑 Erase everything"), "profile-erase", watch_id)
        return reply(context, asking, [[erasing, button(say.label("Keep it"), "watchers")]])
    operations.end(context.agenda, side.watch)
    return show(context, views.ended(say, side.name, side.is_watched))


@pressed("profile-erase", Permission.WATCH)
def erase_profile(context: ChatContext, watch_id: int) -> None:
    watch = watch_with_id(context, watch_id)
    ended = views.ended(context.say, watch.name, was_watched=False)
    operations.end(context.agenda, watch, erases_profile=True)
    show(context, ended)


@pressed("watch-name", Permission.WATCH)
def ask_for_name(context: ChatContext, watch_id: int) -> None:
    watch = watch_with_id(context, watch_id)
    operations.require_watcher(context.agenda, watch)
    questions.ask(context, NameQuestion(watch=watch.id))
    reply(context, context.say("What do you call {name}?", name=bold(watch.name)))


@answer(NameQuestion)
def name_given(context: ChatContext, question: NameQuestion) -> None:
    if len(context.text.strip()) > operations.LONGEST_NAME:
        raise NotAnAnswer
    watch = watch_with_id(context, question.watch)
    operations.rename(context.agenda, watch, context.text)
    shown = _standing(context, watch)
    reply(context, shown.text, shown.buttons)


@pressed("watched", Permission.OPEN_ITEM)
def mark_chosen(context: ChatContext, item_id: int, is_watched: int) -> None:
    mark(context, context.item(item_id), bool(is_watched))


def mark(context: ChatContext, item: Item, is_watched: bool) -> None:
    context.agenda.watch(item, is_watched)
    if is_watched and not watches.over(context.tx, [context.chat.id]):
        context.extras.notes.append(context.say("Nobody watches over you yet. You can invite someone with /watch."))
    changes.say_if_unchanged(context)


def try_wish(context: ChatContext) -> None:
    """The plain words for all of this."""
    say, link = context.say, context.replied_to
    wants = context.is_one_of(say.label("watch this|watch it|watch that|tell my watcher if i miss it"))
    if wants or context.is_one_of(say.label("stop watching this|stop watching it|don't watch this|don't watch it")):
        if not (item_id := link.item_id if link else context.chat.focus_id):
            raise NotAnAnswer
        return mark(context, context.item(item_id), wants)
    if context.is_one_of(say.label("add a watcher|i want a watcher|tell someone if i miss a dose")):
        return _invite_watcher(context, DEFAULT_MINUTES)
    if context.is_one_of(
        say.label("who watches me|who watches me?|who is watching me|who is watching me?|my watchers")
    ):
        return list_watches(context)
    raise NotAnAnswer


def give_link(context: ChatContext, opening: Markup, code: str, with_watches: bool = True) -> None:
    say = context.say
    if not (address := context.ways_to_send(code)):
        return reply(context, say("Invitations need a messenger, such as Telegram or Matrix."))
    life = say("It works once, within {days} days:\n{link}", days=LINK_LIFE.days, link=address)
    known = views.overview(context.tx, say, context.chat) if with_watches else None
    return reply(context, paragraphs([opening, life, known.text if known else None]), known.buttons if known else ())


def _invite_watcher(context: ChatContext, minutes: int) -> None:
    code = links.invite_watcher(context.agenda, minutes)
    opening = context.say(
        "Send this link to the person who should hear when a dose is skipped or has no answer after {length}. "
        "They see its name and time, and nothing else.",
        length=context.say.length(minutes),
    )
    return give_link(context, opening, code)


def is_admitted(context: ChatContext) -> IsAdmitted:
    return partial(access.is_admitted, context.tx, context.services.settings)


def watch_with_id(context: ChatContext, watch_id: int) -> Watch:
    return queries.watch_with_id(context.tx, context.chat, watch_id)


def show_standing(context: ChatContext, watch: Watch) -> None:
    shown = _standing(context, watch)
    show(context, shown.text, shown.buttons)


def _standing(context: ChatContext, watch: Watch) -> Message:
    return views.standing(context.say, queries.side_of(context.tx, context.chat, watch))
