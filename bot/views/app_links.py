"""The message with a link that signs in to the web app."""

from markupsafe import Markup
from pydantic import BaseModel

from bot.views.messages import Button, Message, button, paragraphs
from bot.views.translator import Translator
from storage import sessions
from storage.database import Tx
from storage.tables import Chat


class NewLink(BaseModel):
    """What waits in the outbox, in place of the link."""

    session_id: int
    root: str
    is_local: bool  # whether the address works only on the bot's own machine


def address(root: str, code: str) -> str:
    return f"{root}/app/link/{code}"


def new_link(tx: Tx, say: Translator, chat: Chat, new: NewLink) -> Message:
    """Make the link while its message leaves, so that it is never stored and its ten minutes begin only then."""
    if not (session := sessions.unopened(tx, chat, new.session_id)):
        return Message(say("This link has expired or was already used. Send /app to the bot for a new one."))
    text = paragraphs(
        [
            say("Open your agenda in a browser. The link works once, within ten minutes. Do not pass it on."),
            Markup.escape(address(new.root, sessions.new_link(session, say.now))),
            say("It works only on the bot's own machine until its operator sets PUBLIC_URL.") if new.is_local else None,
        ]
    )
    return Message(text, [[button(say.label("Sign out everywhere"), "sign-out")]], page=page_button(say))


def page_button(say: Translator, address: str = "") -> Button:
    """Return a button for `Message.page` that leads to this address within the app."""
    return Button(label=say.label("📱 Open the app"), data=address)
