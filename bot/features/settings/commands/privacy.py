"""/forget."""

from typing import ClassVar

from markupsafe import Markup

from bot.chat import questions
from bot.chat.context import ChatContext
from bot.chat.registry import command, pressed
from bot.chat.replies import reply
from bot.views.messages import Message, button, lines
from bot.views.rendering import queue_message
from bot.views.translator import N_
from scheduler.agenda.permissions import Permission
from scheduler.family import operations as family
from storage import chats, erasure, watches
from storage.drafts import DraftData
from storage.tables import Channel, Chat


class Erasure(DraftData):
    kind_name: ClassVar = "forget"


@command("forget", N_("Erase all of this chat's data"), Permission.ERASE)
def forget(context: ChatContext, _: str) -> None:
    say, draft = context.say, questions.keep(context, Erasure())
    buttons = [
        button(say.label("🗑 Erase everything"), "forget", draft.id),
        button(say.label("Keep it"), "dismiss", draft.id),
    ]
    reply(context, warning(context), [buttons])


def warning(context: ChatContext) -> Markup:
    """Return the question that comes before an erasure."""
    say = context.say
    asking = say(
        "Erase all appointments, reminders, to-dos, medicines, settings and history of this chat? That cannot "
        "be undone. To keep a copy: /export has the agenda without medicines, and /report has the doses."
    )
    kept = watches.kept_by(context.tx, context.chat)
    if names := [watch.name for watch in kept if family.is_last_of_profile(context.tx, watch)]:
        return lines(asking, say("⚠️ This also erases everything of {names}.", names=say.listed(names)))
    return asking


@pressed("forget", Permission.ERASE)
def erase(context: ChatContext, draft_id: int) -> None:
    questions.kept(context, draft_id, Erasure)
    erase_chat(context)


def erase_chat(context: ChatContext) -> None:
    """Erase all that the chat has, and tell it so."""
    context.agenda.require(Permission.ERASE)
    old, farewell = context.chat, Message(context.say("Everything of this chat is erased."))
    family.dissolve_all(context.tx, old, context.now)
    kept = [each for each in old.channels if not each.is_receive_only]
    channels = [Channel(platform=each.platform, address=each.address, position=each.position) for each in kept]
    chats.erase(context.tx, old)
    erasure.request(context.tx)
    context.tx.expunge(context.entry)
    # An empty chat carries the last message, and keeps a group open to its members.
    zone = context.services.settings.default_timezone
    fresh = Chat(
        person_id=old.person_id,
        channels=channels,
        created_at=context.now,
        is_group=old.is_group,
        admitted_by=old.admitted_by,
        zone=zone,
    )
    queue_message(context.tx, chats.add(context.tx, fresh), farewell, context.now, message_id=context.pressed)
