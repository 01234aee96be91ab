"""/start, /help, the greeting in a group, and the answers to hello and thanks."""

from markupsafe import Markup

from bot.chat import access
from bot.chat.context import ChatContext
from bot.chat.registry import COMMANDS, LINKS, NotAnAnswer, command
from bot.chat.replies import reply
from bot.chat.turn import Job
from bot.views.messages import lines, paragraphs
from bot.views.translator import later
from scheduler import phrases

FIRST_IN_MENU = "remind", "book", "list", "today", "week", "cancel", "undo", "history", "settings", "timezone"


def menu(for_owner: bool = False) -> dict[str, str]:
    """The commands with their descriptions, which are not yet translated."""
    commands = {name: COMMANDS[name] for name in (*FIRST_IN_MENU, *COMMANDS)}
    return {name: c.description for name, c in commands.items() if c.description and (for_owner or not c.for_owner)}


@command("start", None)
def start(context: ChatContext, code: str) -> Job | None:
    for prefix, follow in LINKS.items():
        if code.startswith(prefix):
            return follow(context, code)
    return _greet(context)


def _greet(context: ChatContext) -> None:
    say = context.say
    booking = (
        say("Dentist on Friday at 10, remind me an hour before")
        if context.services.models
        else say("/book Friday at 10 Dentist")
    )
    examples = (
        say("Remind me in 1 minute to stretch"),
        say("Remind me every weekday at 7:30 to take my tablets"),
        booking,
    )
    opening = say("Hello! I keep your appointments and remind you on time. Try one of these:")
    reply(
        context,
        paragraphs(
            [
                opening,
                lines(*(say("• <code>{example}</code>", example=e) for e in examples)),
                say("/help shows what else I can do."),
            ]
        ),
    )


@command("help", later("What I can do"))
def show_help(context: ChatContext, _: str) -> None:
    say, services = context.say, context.services
    is_owner = not context.chat.is_group and access.is_owner(context.tx, services.settings, context.incoming.person_id)
    tips = lines(
        *_how_to_write(context),
        say("Reply to a card with a new time to move it, or to a reminder to snooze it."),
        say("Send a calendar file (.ics) to import it."),
    )
    commands = (f"/{name} – {say.label(text)}" for name, text in menu(is_owner).items())
    reply(context, paragraphs([tips, lines(*commands)]))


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
        in_figures = say(
            "Write a command with the time in figures, day first: <code>/remind 24/12 18:00 Call Mum</code> or "
            "<code>/book 15/06 10:00-11:00 Dentist</code>. Without a time, I offer buttons."
        )
        return [in_figures, say("Repeats need English or German words: <code>/remind daily 08:00 Tablets</code>.")]
    return [freely, more]


def take_call_for_help(context: ChatContext) -> None:
    if not context.is_one_of("?|help|help?|" + context.say.label("help me|what can you do|what can you do?")):
        raise NotAnAnswer
    show_help(context, "")


def take_courtesy(context: ChatContext) -> None:
    say = context.say
    if context.is_one_of(
        "thanks|thx|🙏|" + say.label("thank you|thanks a lot|many thanks|ok thanks|great, thanks|cheers")
    ):
        reply(context, say("You're welcome."))
    elif context.is_one_of("hi|hey|" + say.label("hello|hi there|good morning|good evening")):
        start(context, "")
    else:
        raise NotAnAnswer


def greet_group(context: ChatContext) -> None:
    say = context.say
    opening = say("Hello! This group has its own agenda, and every member can use it. Nothing private shows here.")
    how = say(
        "Only commands and replies to my messages are sure to reach me, so use those. I keep nothing else "
        "that is written here."
    )
    reply(
        context, paragraphs([opening, how, say("Try <code>/remind tomorrow at 7 Put the bins out</code>, or /help.")])
    )
