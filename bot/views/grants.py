"""A chat's tokens: the list of them, and the one message that shows a new one."""

from markupsafe import Markup
from pydantic import BaseModel

from bot.views.messages import Message, bold, button, dotted, lines, paragraphs, quiet
from bot.views.translator import Translator
from storage import grants
from storage.database import Tx
from storage.tables import Chat, Grant


class NewToken(BaseModel):
    """What waits in the outbox, in place of the token."""

    grant_id: int
    address: str


def new_token(tx: Tx, say: Translator, chat: Chat, new: NewToken) -> Message:
    """Make the token while its message leaves, so that it is never stored. A message that is sent again has another."""
    grant, listed = grants.by_id(tx, chat, new.grant_id), listing(tx, say, chat)
    if not grant or grant.used_at:  # revoked meanwhile, or it did arrive
        return listed
    shown = lines(
        say("🔑 Your token {name}, shown only this once:", name=bold(grant.name)),
        Markup("<code>{}</code>").format(grants.new_token(grant)),
        rights(say, grant) + " " + say("Copy it, and then delete this message."),
    )
    addresses = say(
        "MCP: <code>{address}/mcp</code>\nOpenAPI: <code>{address}/openapi.json</code>", address=new.address
    )
    return Message(paragraphs([shown, addresses, listed.text]), listed.buttons)


def rights(say: Translator, grant: Grant) -> Markup:
    if grant.read_only:
        return say("Whoever has it can read this chat's agenda.")
    return say("Whoever has it can read and change this chat's agenda.")


def listing(tx: Tx, say: Translator, chat: Chat) -> Message:
    given = grants.of_chat(tx, chat)
    text = lines(
        say("<b>Programs that may use this chat</b>") if given else say("No program may use this chat."),
        *(_line(say, grant) for grant in given),
        quiet(say("/token NAME makes a token, and /token read-only NAME one that cannot change anything.")),
        quiet(say("/token list shows them, and /token revoke ends them all.")) if given else None,
    )
    return Message(text, [[button(say.label("Revoke {name}", name=g.name), "end-grant", g.id)] for g in given])


def source(say: Translator, name: str) -> Markup:
    """The line that says which program asked for something."""
    return quiet(say("🔌 From {name}", name=name))


def _line(say: Translator, grant: Grant) -> Markup:
    use = say("last used {when}", when=say.moment(grant.used_at)) if grant.used_at else say("never used")
    return dotted(f"• {grant.name}", say("read-only") if grant.read_only else None, use)
