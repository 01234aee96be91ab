"""Another program's call to a tool. A write is a turn of its own, which begins and ends in one transaction."""

import asyncio
import logging
from datetime import timedelta
from enum import StrEnum, auto
from functools import partial
from uuid import uuid4

from pydantic import BaseModel

from bot.chat import access, card
from bot.chat.context import ChatContext
from bot.chat.platform import Incoming
from bot.chat.replies import reply
from bot.chat.services import Services
from bot.chat.turn import close
from bot.dispatch.recent import Recent
from bot.features.agenda.commands import approvals
from bot.features.appointments.tools.booking import NewAppointment
from bot.features.reminders.tools import NewReminder
from bot.tools import harm
from bot.tools.context import NeedsZone, NetworkContext
from bot.tools.errors import CALLERS_FAULTS, error_of, no_such_tool
from bot.tools.registry import TOOLS, Arguments, Effect, Result, Tool, tools_for
from bot.tools.results import ItemFacts, update_reminders
from bot.views.grants import source
from bot.views.translator import Translator
from scheduler.agenda.permissions import Forbidden, Permission, Role
from storage import chats, grants, inbox, outbox
from storage.database import StorageError, Tx
from storage.digests import digest
from storage.enums import InboxState, Lane
from storage.tables import Chat, Grant, Json

log = logging.getLogger(__name__)

WRITES_PER_MINUTE = 60  # per chat; each sends a message
MAX_ARGUMENTS = 100_000  # bytes
NETWORK_SECONDS = 20
NOT_YET = (
    "Not done yet. The person has been asked to confirm it with a tap in their Terminbot chat. Do not call again. "
    "get_call_status tells you what came of it."
)
IS_HARMFUL = "It changes a medicine's plan, ends a whole series, or is one of several cancellations."
FOLLOWS_OUTSIDE_TEXT = "Within the last hour, this token has read notes that someone else wrote."
ONLY_READS = "This token may only read. It cannot change anything, or draw in the chat with show."
NOT_FOR_PROGRAMS = "No program may do that. Ask the person to do it in their chat."
NO_ZONE = "The chat has no time zone yet. Ask the person for it, and pass it to change_setting."


class CallStatus(StrEnum):
    DONE = auto()
    HELD = auto()  # until the person's tap
    INVALID = auto()
    UNKNOWN_TOOL = auto()
    REVOKED = auto()
    FORBIDDEN = auto()
    NOT_READY = auto()
    TOO_LARGE = auto()
    TOO_MANY = auto()
    UNAVAILABLE = auto()


class CallReply(BaseModel):
    status: CallStatus
    body: Json


class FinishedCall(BaseModel):
    """What a call's turn keeps, for when its idempotency key comes again."""

    fingerprint: str
    reply: CallReply


class CallRefused(Exception):
    """Nothing of the call's transaction is kept."""

    def __init__(self, status: CallStatus, words: str) -> None:
        self.reply = CallReply(status=status, body={"error": words})


def role_of(grant: Grant) -> Role:
    return Role.READER if grant.read_only else Role.PROGRAM


def tools_of(grant: Grant) -> list[Tool]:
    return tools_for(role_of(grant))


async def call(services: Services, grant: Grant, name: str, arguments: bytes, key: str | None = None) -> CallReply:
    """Run a tool with these JSON arguments. Once this returns, what it wrote is stored and its card is queued."""
    try:
        if not (tool := TOOLS.get(name)):
            raise CallRefused(CallStatus.UNKNOWN_TOOL, no_such_tool(name, TOOLS))
        if not tool.is_open_to(role_of(grant)):
            return _forbidden(grant)
        if len(arguments) > MAX_ARGUMENTS:
            raise CallRefused(CallStatus.TOO_LARGE, f"The arguments can have at most {MAX_ARGUMENTS} bytes.")
        if tool.needs_network:
            return await _fetch(services, grant, tool, arguments)
        return await services.database.run(partial(_run_as_turn, services, grant, tool, arguments, key))
    except CallRefused as refusal:
        return refusal.reply
    except StorageError as fault:
        log.warning("A call failed for the database: %s", fault)
        return CallReply(status=CallStatus.UNAVAILABLE, body={"error": "The database does not answer. Try again."})


def terminals_grant(services: Services, language: str, tx: Tx) -> Grant:
    """The grant of a program that the operator has started on this machine. It has no token."""
    now = services.clock.now()
    chat = access.operators_chat(tx, services.settings, language, now)
    assert chat.person_id
    first = Grant(chat_id=chat.id, person_id=chat.person_id, name="terminbot mcp", created_at=now)
    return next(iter(grants.of_chat(tx, chat)), None) or grants.add(tx, first)


def _locked(tx: Tx, seen: Grant) -> tuple[Chat, Grant]:
    chat = chats.lock_with_managed(tx, seen.chat_id)
    if not (chat and (grant := grants.by_id(tx, chat, seen.id))):
        raise CallRefused(CallStatus.REVOKED, "This token was revoked.")
    return chat, grant


async def _fetch(services: Services, grant: Grant, tool: Tool, arguments: bytes) -> CallReply:
    chat, _ = await services.database.run(lambda tx: _locked(tx, grant))
    say = Translator.of(chat, now := services.clock.now())
    try:
        async with asyncio.timeout(NETWORK_SECONDS):
            context = NetworkContext(chat, say, now, services.weather)
            result: Result = await tool.run(context, tool.parse(arguments))
    except TimeoutError:
        raise CallRefused(CallStatus.UNAVAILABLE, "That took too long.") from None
    except CALLERS_FAULTS as fault:
        return _failed(fault, say)
    return CallReply(status=CallStatus.DONE, body=result.as_json())


def _run_as_turn(services: Services, seen: Grant, tool: Tool, arguments: bytes, key: str | None, tx: Tx) -> CallReply:
    chat, grant = _locked(tx, seen)
    now, writes = services.clock.now(), tool.effect is not Effect.READS
    recent, key = Recent.of(grant, now), f"call {digest(key) if key and writes else uuid4()}"
    try:
        given = tool.parse(arguments)
        fingerprint = digest(tool.name + given.model_dump_json(exclude_none=True))
        if earlier := inbox.with_key(tx, chat, key):
            return _once_more(FinishedCall.model_validate(earlier.progress), fingerprint)
        with tx.begin_nested() as turn:
            context = _begin(services, tx, chat, grant, key)
            try:
                answer = _done(context, recent, given, _run(context, recent, tool, arguments.decode()))
            except harm.NeedsTap as tap:
                answer = _held(context, tap.held)
            if writes or context.drawings:
                _keep(context, FinishedCall(fingerprint=fingerprint, reply=answer))
            else:
                turn.rollback()  # a reading leaves no turn behind
    except Forbidden:
        answer = _forbidden(grant)
    except (NeedsZone, *CALLERS_FAULTS) as fault:
        answer = _failed(fault, Translator.of(chat, now))
        if tool.arguments is NewAppointment:  # its reminder must not go to an older one
            recent.focus_id = None
    grant.recent = recent.model_dump(mode="json", exclude_defaults=True)
    return answer


def _once_more(earlier: FinishedCall, fingerprint: str) -> CallReply:
    if earlier.fingerprint != fingerprint:
        raise CallRefused(CallStatus.INVALID, "That Idempotency-Key was used for another call.")
    return earlier.reply


def _forbidden(grant: Grant) -> CallReply:
    return CallReply(status=CallStatus.FORBIDDEN, body={"error": ONLY_READS if grant.read_only else NOT_FOR_PROGRAMS})


def _failed(fault: Exception, say: Translator) -> CallReply:
    if isinstance(fault, NeedsZone):
        return CallReply(status=CallStatus.NOT_READY, body={"error": NO_ZONE})
    return CallReply(status=CallStatus.INVALID, body=error_of(fault, say))


def _begin(services: Services, tx: Tx, chat: Chat, grant: Grant, key: str) -> ChatContext:
    now = services.clock.now()
    incoming = Incoming(
        platform=chat.channel.platform,
        key=key,
        address=chat.channel.address,
        account="",
        at=now,
        person_id=grant.person_id,
        person_name=grant.name,
    )
    entry = incoming.as_entry(chat, now, lane=Lane.CALL, state=InboxState.DONE)
    tx.add(entry)
    tx.flush()
    outbox.give_way(tx)
    return ChatContext(services, tx, chat, entry, role_of(grant))


def _run(context: ChatContext, recent: Recent, tool: Tool, arguments: str) -> Result:
    """Run the call as the next of the grant's recent ones."""
    chat, cancels = context.chat, tool.effect is Effect.CANCELS
    persons_focus, chat.focus_id = chat.focus_id, recent.focus_id
    try:
        cancellations = len(recent.cancellations) + cancels
        result = harm.run_unless_harmful(context, tool, arguments, cancellations, bool(recent.outside_text_at))
        recent.focus_id = chat.focus_id
    finally:
        chat.focus_id = persons_focus
    if cancels and context.has_card:
        recent.cancellations.append(context.now)
    if result.has_outside_text:
        recent.outside_text_at = context.now
    return result


def _done(context: ChatContext, recent: Recent, given: Arguments, result: Result) -> CallReply:
    close(context, InboxState.DONE)
    recent.note_defaults(context)
    if isinstance(result, ItemFacts) and result.appointment_id:
        item = context.numbered(result.appointment_id)
        if isinstance(given, NewReminder):
            recent.replace_default(context, item, given)
        update_reminders(context, result, item)
    body = result.as_json()
    if context.has_card:
        context.extras.notes.append(source(context.say, context.incoming.person_name))
        body["change_id"] = context.entry.id
    return CallReply(status=CallStatus.DONE, body=body)


def _held(context: ChatContext, held: harm.HeldCall) -> CallReply:
    approval = approvals.waiting_for(context, held) or approvals.ask(context, [held], context.incoming.person_name)
    reason = FOLLOWS_OUTSIDE_TEXT if held.follows_outside_text else IS_HARMFUL
    return CallReply(status=CallStatus.HELD, body={"status": NOT_YET, "reason": reason, "call_id": approval.id})


def _keep(context: ChatContext, finished: FinishedCall) -> None:
    tx, chat, now = context.tx, context.chat, context.now
    context.agenda.require(Permission.POST)
    if chat.paused:
        raise CallRefused(CallStatus.NOT_READY, "The person has blocked the bot, so no reminder would arrive.")
    if inbox.count_calls(tx, chat, now - timedelta(minutes=1)) > WRITES_PER_MINUTE:
        raise CallRefused(CallStatus.TOO_MANY, f"A chat takes at most {WRITES_PER_MINUTE} changes a minute.")
    card.update(context)
    for drawing in context.drawings:
        reply(context, drawing.text, drawing.buttons, file=drawing.file, photo=drawing.photo)
    context.entry.progress = finished.model_dump(mode="json")
    context.store_usage()
