"""/app."""

from bot.chat import access
from bot.chat.context import ChatContext
from bot.chat.registry import command, pressed
from bot.chat.replies import reply, show
from bot.views.app_links import NewLink
from bot.views.translator import N_
from scheduler.agenda.permissions import Permission
from storage import outbox, sessions
from storage.enums import OutboxKind


@command("app", N_("Open the app: calendar, lists and more"), Permission.USE_APP)
def app(context: ChatContext, _: str) -> None:
    say, settings, incoming = context.say, context.services.settings, context.incoming
    if context.chat.is_group:
        return reply(context, say("The link is personal, so please send /app in a private chat with me."))
    if incoming.sender == access.OPERATOR:
        return reply(context, say("Run <code>terminbot web</code> to open this agenda in a browser."))
    if not settings.port:
        return reply(context, say("The app is not turned on. The bot's operator has to set PORT and PUBLIC_URL."))
    session = sessions.add(context.tx, context.chat, incoming.person_id, incoming.person_name, context.now)
    new = NewLink(session_id=session.id, root=settings.root, is_local=not settings.public_root)
    outbox.queue(context.tx, context.chat, OutboxKind.APP_LINK, context.now, content=new.model_dump())
    return None


@pressed("sign-out", Permission.USE_APP)
def sign_out_everywhere(context: ChatContext) -> None:
    sessions.end_all(context.tx, context.incoming.person_id)
    show(context, context.say("You are signed out of the app on all devices."))
