"""/help and the command menu, both by topic."""

from markupsafe import Markup

from bot.chat import access
from bot.chat.context import ChatContext
from bot.chat.registry import COMMANDS, NotAnAnswer, command, pressed
from bot.chat.replies import show
from bot.views.messages import bold, button, in_rows, lines, paragraphs
from bot.views.translator import N_
from scheduler import phrases
from scheduler.agenda.limits import Refused
from scheduler.family.words import pass_on

EVERYDAY = "remind", "book", "list", "today", "week", "cancel", "undo"
# A button names a topic by its first command. The last one also takes the commands that none names.
TOPICS = {
    N_("☑️ To-dos and search"): ("todo", "note", "find", "history"),
    N_("💊 Medicines"): ("med", "took", "refill", "pause", "resume", "measure", "plan", "report"),
    N_("👀 Family"): ("watch", "manage", "profile", "for", "watchers", "assign", "birthday", "except"),
    N_("🔄 Calendars"): ("connect", "calendars", "sync", "disconnect", "export", "feed"),
    N_("🔌 Other programs"): ("token",),
    N_("⚙️ Settings and more"): ("settings", "timezone", "notify", "link"),
}
_PLACED = *EVERYDAY, *(name for names in TOPICS.values() for name in names)


def menu(for_owner: bool = False) -> dict[str, str]:
    """The commands with their descriptions, which are not yet translated."""
    commands = {name: COMMANDS[name] for name in (*_PLACED, *COMMANDS)}
    return {name: c.description for name, c in commands.items() if c.description and (for_owner or not c.for_owner)}


@command("help", N_("What I can do"))
def show_help(context: ChatContext, _: str) -> None:
    overview(context)


@pressed("help")
def overview(context: ChatContext) -> None:
    say, topics = context.say, _topics(context)
    tips = lines(
        *_how_to_write(context),
        say(
            "To move something, reply to its confirmation with a new time. To snooze a reminder, reply to it with a "
            "time."
        ),
        say("Send a calendar file (.ics) to import it."),
    )
    others = (f"{say.label(title)} · /{' /'.join(names)}" for title, names in topics.items())
    buttons = [button(say.label(title), "help-on", names[0]) for title, names in topics.items()]
    show(context, paragraphs([tips, _described(context, EVERYDAY), lines(*others)]), in_rows(buttons, 2))


@pressed("help-on")
def topic(context: ChatContext, first: str) -> None:
    say = context.say
    for title, names in _topics(context).items():
        if first in names:
            back = button(say.label("‹ Back"), "help")
            return show(context, lines(bold(say.label(title)), _described(context, names)), [[back]])
    raise Refused("expired")


def _topics(context: ChatContext) -> dict[str, tuple[str, ...]]:
    person, last = context.incoming.person_id, [*TOPICS][-1]
    is_owner = not context.chat.is_group and access.is_owner(context.tx, context.services.settings, person)
    return TOPICS | {last: (*TOPICS[last], *(name for name in menu(is_owner) if name not in _PLACED))}


def _described(context: ChatContext, names: tuple[str, ...]) -> Markup:
    described = menu(for_owner=True)
    return lines(*(f"/{name} – {context.say.label(described[name])}" for name in names))


def _how_to_write(context: ChatContext) -> list[Markup]:
    say = context.say
    freely = say("Write what you want to be reminded of, and when.")
    if context.services.models:
        more = say(
            "You can also book and move appointments in your own words, ask about the weather, or forward me an "
            "invitation."
        )
    elif phrases.has_grammar(say.locale):
        more = say(
            "You can also write “what's on tomorrow?”, “cancel the dentist” or “move the dentist to Friday at 3”."
        )
    else:
        more = say(
            "Everyday words for days, times and repeats work, as in <code>/remind tomorrow at 9am Call Mum</code> or "
            "<code>/book every Friday 10:00-11:00 Yoga</code>. Without a time, I offer buttons."
        )
    return [freely, more]


def try_call_for_help(context: ChatContext) -> None:
    if not context.is_one_of("?|help|help?|" + context.say.label("help me|what can you do|what can you do?")):
        raise NotAnAnswer
    if not context.text.strip().endswith("?"):  # It may be a call for help of the other kind.
        pass_on(context.agenda, context.text)
    overview(context)
