"""The person's part in OAuth: they bring a sign-in's link to their chat, see who asks, and answer."""

from enum import StrEnum, auto

from bot.chat.context import ChatContext
from bot.chat.registry import opened, pressed
from bot.chat.replies import reply, show
from bot.features.tokens import has_room
from bot.views.messages import bold, button, paragraphs
from scheduler.agenda.limits import Refused
from storage import sign_ins

LINK_PREFIX = "signin-"


class SignInAnswer(StrEnum):
    ALL = auto()
    READING = auto()
    NONE = auto()


@opened(LINK_PREFIX)
def ask(context: ChatContext, link: str) -> None:
    say, sign_in = context.say, sign_ins.with_link(context.tx, link, context.now)
    if context.chat.is_group:
        return reply(context, say("Tokens are given only in a private chat with me."))
    if not sign_in or sign_in.chat_id not in (None, context.chat.id) or sign_in.is_allowed is not None:
        return reply(context, say("That sign-in is over. Start it again in the program."))
    if not has_room(context):
        return None
    sign_in.chat_id, name = context.chat.id, bold(sign_in.client_name)
    choices = {SignInAnswer.ALL: say.label("✅ Allow"), SignInAnswer.READING: say.label("👁 Only reading")}
    if sign_in.read_only:
        wish = say("🔑 A program that calls itself {name} wants to read this chat's agenda.", name=name)
        choices = {SignInAnswer.READING: choices[SignInAnswer.ALL]}
    else:
        wish = say("🔑 A program that calls itself {name} wants to read and change this chat's agenda.", name=name)
    text = paragraphs(
        [
            wish,
            say("The sign-in returns to <code>{address}</code>", address=sign_in.returns_to),
            say("Allow it only if you have just started this yourself. If someone sent you the link, they get in."),
        ]
    )
    choices[SignInAnswer.NONE] = say.label("Refuse")
    return reply(context, text, [[button(label, "sign-in", link, consent) for consent, label in choices.items()]])


@pressed("sign-in")
def answer(context: ChatContext, link: str, consent: str) -> None:
    say, sign_in = context.say, sign_ins.with_link(context.tx, link, context.now)
    if not sign_in or sign_in.chat_id != context.chat.id or sign_in.is_allowed is not None:
        raise Refused("expired")
    sign_in.is_allowed = consent in (SignInAnswer.ALL, SignInAnswer.READING)
    sign_in.read_only |= consent == SignInAnswer.READING
    name = bold(sign_in.client_name)
    if sign_in.is_allowed:
        show(context, say("✅ {name} is allowed. Go back to your browser. /token list can revoke it.", name=name))
    else:
        show(context, say("{name} was refused.", name=name))
