"""/token: letting another program use this chat, and ending that."""

import re

from bot.chat import access
from bot.chat.context import ChatContext
from bot.chat.registry import command, pressed
from bot.chat.replies import reply, show
from bot.views import refusals
from bot.views.grants import NewToken, listing
from bot.views.messages import paragraphs
from bot.views.translator import N_
from scheduler.agenda import access_keys
from scheduler.agenda.limits import Refused
from scheduler.agenda.permissions import Forbidden
from storage import grants, outbox
from storage.enums import OutboxKind

LIST, REVOKE = N_("list|help"), N_("revoke|delete|remove")
READ_ONLY = N_("read-only|read only|readonly|read")


@command("token", N_("Let another program use this agenda"))
def token(context: ChatContext, argument: str) -> None:
    say = context.say
    if context.chat.is_group:
        return reply(context, say("Tokens are given only in a private chat with me."))
    if context.incoming.sender == access.OPERATOR:
        return reply(context, say("This agenda needs no token. <code>terminbot mcp</code> serves it."))
    if (name := _beside(context, REVOKE, argument)) is not None:
        return _revoke(context, name)
    if _beside(context, LIST, argument) == "":
        return _list(context)
    if (name := _beside(context, READ_ONLY, argument)) is not None:
        return _give(context, name, read_only=True)
    return _give(context, argument, read_only=False)


@pressed("end-grant")
def end_grant(context: ChatContext, grant_id: int) -> None:
    _end(context, [grant_id])


def has_room(context: ChatContext) -> bool:
    """Whether the chat can have another grant. Tells the person if not."""
    try:
        access_keys.require_room(context.agenda)
    except Forbidden:
        raise
    except Refused as refusal:
        _list(context, refusals.explain(context.say, refusal))
        return False
    return True


def _beside(context: ChatContext, keywords: str, argument: str) -> str | None:
    """The argument's other words, if it has one of the keywords, in English or in the chat's language."""
    known = f"{keywords}|{context.say.label(keywords)}"
    rest, found = re.subn(rf"(?i)(?<!\S)-*(?:{known})(?!\S)", "", argument, count=1)
    return rest.strip() if found else None


def _give(context: ChatContext, name: str, read_only: bool) -> None:
    tx, chat, settings = context.tx, context.chat, context.services.settings
    if not settings.port:
        return reply(context, context.say("No program can reach this bot. Its operator would have to set PORT."))
    if not has_room(context):
        return None
    grant = access_keys.add_grant(context.agenda, name, read_only)
    new = NewToken(grant_id=grant.id, address=settings.root)
    outbox.queue(tx, chat, OutboxKind.TOKEN, context.now, content=new.model_dump(), thread=context.incoming.thread)
    return None


def _revoke(context: ChatContext, name: str) -> None:
    given = grants.of_chat(context.tx, context.chat)
    is_all = name.lower() in ("", "all", context.say.label("all"))
    if chosen := [grant.id for grant in given if is_all or grant.name.casefold() == name.casefold()]:
        _end(context, chosen)
    else:
        _list(context, None if is_all else context.say("No token has that name, so none was revoked."))


def _end(context: ChatContext, grant_ids: list[int]) -> None:
    chosen = [access_keys.revoke_grant(context.agenda, grant_id) for grant_id in grant_ids]
    _list(context, context.say("Revoked: {names}", names=", ".join(grant.name for grant in chosen)))


def _list(context: ChatContext, opening: str | None = None) -> None:
    listed = listing(context.tx, context.say, context.chat)
    show(context, paragraphs([opening, listed.text]), listed.buttons)
