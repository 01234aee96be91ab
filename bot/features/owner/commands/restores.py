"""After a restore: each chat hears of it, and the owner confirms or ends the access that came back with the backup."""

from datetime import datetime
from functools import partial
from typing import ClassVar

from markupsafe import Markup

from bot.chat import access, questions
from bot.chat.context import ChatContext
from bot.chat.notices import chat_name, person_name
from bot.chat.registry import pressed
from bot.chat.replies import show
from bot.chat.turn import Job, Turn
from bot.config.settings import Settings
from bot.views import restores as views
from bot.views.messages import Message, button, in_rows, lines, paragraphs, short
from bot.views.rendering import queue_message
from bot.views.translator import N_, Translator
from scheduler.agenda.limits import Refused
from scheduler.family import operations as family
from storage import chats, drafts, grants, outbox, restores, suspensions, watches
from storage.database import Database, Tx
from storage.drafts import DraftData
from storage.suspensions import Access
from storage.tables import Chat, Grant, Person, Watch

MOST_LISTED = 24  # as many as fit into one message


class Confirmation(DraftData):
    """Ties the owner's buttons to this database, so that those of an earlier restore confirm nothing."""

    kind_name: ClassVar = "restore"


async def announce_at_start(database: Database, settings: Settings, platform: str, now: datetime) -> None:
    """It looks first, so that an ordinary start waits for no writer."""
    if await database.read(lambda tx: restores.is_untold(restores.latest(tx), platform)):
        await database.run(partial(_announce, settings, platform, now))


def _announce(settings: Settings, platform: str, now: datetime, tx: Tx) -> None:
    """At the first start after a restore, tell each chat the backup's time, and ask the owner."""
    if not (restore := restores.take_untold(tx, platform)):
        return
    outbox.give_way(tx)
    affected, owners = _affected_chat_ids(tx), access.owners_chat(tx, settings, [platform])
    for chat in sorted(restores.chats_on(tx, platform), key=lambda chat: chat is not owners):
        if chat.admitted_by is None and not watches.kept_by(tx, chat):  # a stranger
            continue
        outbox.answer_on(tx, chat, platform)
        say = Translator.of(chat, now)
        is_suspended = chat.admitted_by is not None and not access.is_admitted(tx, settings, chat)
        waiting = _waiting(say, is_suspended) if chat.id in affected else None
        text = paragraphs([views.notice(say, restore), waiting])
        queue_message(tx, chat, Message(text), now)
        if chat is owners and (asked := question(tx, say, chat)):
            queue_message(tx, chat, asked, now)


def question(tx: Tx, say: Translator, owners: Chat) -> Message | None:
    """The list of what waits for the owner, if anything does."""
    if not (waiting := suspensions.waiting(tx)):
        return None
    draft, listed = drafts.add(tx, owners, Confirmation(), say.now), list(enumerate(waiting[:MOST_LISTED], 1))
    text = lines(
        say(
            "⏸ <b>The backup has brought back this access, and it does not work until you confirm it.</b> First end "
            "whatever was revoked after the backup. /users shows this list again."
        ),
        *(f"{number}. {short(_describe(tx, say, suspended), 130)}" for number, (_, suspended) in listed),
        say("More, which are not shown: {count}", count=len(waiting) - len(listed)) if waiting[MOST_LISTED:] else None,
    )
    ends = [button(say.label("End {number}", number=n), "restore-end", draft.id, row.id) for n, (row, _) in listed]
    return Message(text, [*in_rows(ends, 4), [button(say.label("✅ Confirm all"), "restore-confirm", draft.id)]])


@pressed("restore-end")
def end(context: ChatContext, draft_id: int, suspension_id: int) -> Job:
    _require_owner(context, draft_id)

    def end_access(tx: Tx) -> None:
        for suspension, suspended in suspensions.waiting(tx):
            if suspension.id == suspension_id:
                _end(tx, suspended, context.now)

    async def job(turn: Turn) -> None:
        await turn.services.database.run(end_access)  # apart from the turn, since it locks other chats
        await turn.conclude(_show_rest)

    return job


@pressed("restore-confirm")
def confirm(context: ChatContext, draft_id: int) -> Job:
    _require_owner(context, draft_id)
    owners_id, now = context.chat.id, context.now

    def confirm_access(tx: Tx) -> None:
        affected = chats.lock_all(tx, _affected_chat_ids(tx) - {owners_id})
        suspensions.lift_all(tx)
        for chat in affected.values():
            words = Translator.of(chat, now)(N_("▶️ The bot's owner has confirmed your access after the restore."))
            queue_message(tx, chat, Message(words), now)

    async def job(turn: Turn) -> None:
        await turn.services.database.run(confirm_access)
        await turn.conclude(_show_rest)

    return job


def _waiting(say: Translator, is_suspended: bool) -> Markup:
    return lines(
        say(
            "⏸ Invitations, tokens, feeds and watches do not work until the bot's owner has confirmed them. No "
            "watcher is alerted until then. Your own reminders still come."
        ),
        say("Until then, I cannot take your messages or taps. I will tell you when I can.") if is_suspended else None,
    )


def _require_owner(context: ChatContext, draft_id: int) -> None:
    questions.kept(context, draft_id, Confirmation)
    if not access.is_owner(context.tx, context.services.settings, context.incoming.person_id):
        raise Refused("expired")


def _show_rest(context: ChatContext) -> None:
    if rest := question(context.tx, context.say, context.chat):
        show(context, rest.text, rest.buttons)
    else:
        show(context, context.say("✅ Nothing waits for your confirmation any more."))


def _end(tx: Tx, suspended: Access, now: datetime) -> None:
    match suspended:
        case Person():
            access.shut_out(tx, suspended.id, now)
        case Grant():
            grants.revoke(tx, suspended)
        case Watch():
            for side in chats.lock_all(tx, [suspended.chat_id, suspended.watcher_id]).values():
                family.dissolve(tx, side, suspended, now)  # each call tells the other side
        case Chat():
            suspended.feed_token = None


def _affected_chat_ids(tx: Tx) -> set[int]:
    ids: set[int] = set()
    for _, suspended in suspensions.waiting(tx):
        match suspended:
            case Person():
                ids.update(chats.ids_admitted_by(tx, suspended.id))
            case Grant():
                ids.add(suspended.chat_id)
            case Watch():
                ids.update((suspended.chat_id, suspended.watcher_id))
            case Chat():
                ids.add(suspended.id)
    return ids


def _describe(tx: Tx, say: Translator, suspended: Access) -> str:
    match suspended:
        case Person():
            return say.label("{name} may use the bot", name=person_name(tx, suspended.id))
        case Grant():
            who = person_name(tx, suspended.person_id)
            return say.label("The token “{token}” of {name}", token=suspended.name, name=who)
        case Watch():
            return say.label("{watcher} watches over {name}", watcher=suspended.watcher_name, name=suspended.name)
        case Chat():
            return say.label("The calendar feed of {name}", name=chat_name(tx, say, suspended))
