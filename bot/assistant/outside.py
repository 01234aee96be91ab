"""Tools that are not the bot's own: which of them a turn is offered, and how a call to one is held or made."""

import json
import re
from hashlib import sha256
from typing import TYPE_CHECKING

from pydantic import TypeAdapter

from bot.assistant import spending
from bot.chat import access
from bot.chat.context import ChatContext
from bot.chat.turn import Turn
from bot.llm import hosted
from bot.llm.failures import ModelFailure
from bot.llm.transcript import Call, Consent, Outside, Step, outside_result
from bot.tools.context import ToolError
from bot.tools.harm import HeldCall
from bot.views import findings
from storage.tables import Json

if TYPE_CHECKING:  # a bot without outside servers never loads mcp
    from bot.outside.servers import OutsideTool

CALL_SECONDS = 30
MAX_TOOLS = 80  # with the bot's own, providers take 128
MAX_SHOWN = 3000  # UTF-16 units of arguments; nobody can allow what they do not see whole
MAY_HAVE_RUN = "No answer came. It may have run all the same, so do not repeat it."

_OBJECT = TypeAdapter(Json)


class Offer:
    """What the person who speaks may use in this chat."""

    def __init__(self, context: ChatContext) -> None:
        services, chat = context.services, context.chat
        is_owner = bool(services.servers) and access.is_owner(context.tx, services.settings, context.incoming.person_id)
        is_owners_own = is_owner and not chat.is_group
        self.servers = {name: one for name, one in services.servers.items() if is_owners_own or one.entry.shared}
        self.hosted = [
            *hosted.built_in(services.settings, chat.zone, chat.home),
            *(hosted.server(name, one.entry) for name, one in self.servers.items() if one.entry.hosted),
        ]
        self._tools: dict[str, tuple[str, OutsideTool]] = {}

    async def gather(self) -> None:
        """Take the servers' lists of tools, which then stay the same for the turn."""
        for server in self.servers.values():
            await server.started()
        listed = [(name, tool) for name, server in self.servers.items() for tool in server.tools]
        self._tools = {_model_name(server, tool.name): (server, tool) for server, tool in listed[:MAX_TOOLS]}

    @property
    def declarations(self) -> list[Json]:
        return [
            {"name": name, "description": tool.description, "parameters": tool.parameters}
            for name, (_, tool) in self._tools.items()
        ]

    def mark_calls(self, step: Step) -> None:
        """Note on each call where it goes, so that a restart or a new list of tools changes nothing about it."""
        for call in step.calls:
            if call.name in self._tools and not call.outside:
                server, tool = self._tools[call.name]
                consent = Consent.NOT_NEEDED if tool.is_read_only else Consent.NEEDED
                call.outside = Outside(server=server, tool=tool.name, consent=consent)


def held(call: Call, outside: Outside) -> HeldCall:
    preview = findings.call_preview(outside.label, _OBJECT.validate_json(call.arguments))
    if len(preview.striptags().encode("utf-16-le")) > 2 * MAX_SHOWN or len(preview) > 2 * MAX_SHOWN:
        raise ToolError(f"The arguments are too long for the person to check: at most {MAX_SHOWN} characters.")
    return HeldCall(name=call.name, arguments=call.arguments, preview=preview, versions={}, outside=outside)


async def make(turn: Turn, offer: Offer, call: Call, outside: Outside, seconds: float) -> Json:
    """The call's result. It leaves the model half of the turn's time to say what happened."""
    server, seconds = offer.servers.get(outside.server), min(seconds / 2, CALL_SECONDS)
    if outside.consent == Consent.USED:  # before a crash
        return {"error": MAY_HAVE_RUN}
    if not server or server.entry.hosted != bool(outside.request):
        return {"error": "That server is no longer on offer."}
    arguments = _OBJECT.validate_json(call.arguments)
    if not outside.request:
        answer = await server.call(outside.tool, arguments, seconds)
        return outside_result(*answer) if answer else {"error": MAY_HAVE_RUN}
    assert turn.services.models
    try:
        declared = hosted.server(outside.server, server.entry)
        step = await turn.services.models.first.approve(outside.request, declared, seconds)
    except ModelFailure:
        return {"error": MAY_HAVE_RUN}
    await turn.step(lambda context: spending.count_step(context, step))
    return outside_result(*hosted.outcome(step.raw))


def _model_name(server: str, tool: str) -> str:
    """A name that every provider takes. One that had to be changed gets a digest, so that no two are the same."""
    name = f"{server}__{tool}"
    if re.fullmatch(r"[A-Za-z][A-Za-z0-9_-]{0,63}", name) and name.count("__") == 1:
        return name
    digest = sha256(json.dumps([server, tool]).encode()).hexdigest()[:6]
    return f"x{digest}_" + re.sub(r"[^A-Za-z0-9_-]", "_", name)[-56:]
