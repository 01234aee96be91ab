"""A turn's one card. It goes out with the first write, and later ones are edited in."""

from functools import reduce

from bot.chat.context import ChatContext
from bot.tools.context import ToolContext
from bot.views import cards, managed
from bot.views.cards import Extras
from bot.views.messages import Message
from bot.views.rendering import queue_message
from bot.views.translator import Translator
from storage import chats, journal, outbox, watches
from storage.enums import OutboxKind


def update(context: ChatContext) -> None:
    """Bring this transaction's writes and extras to the card."""
    if not context.sends_card:
        return
    tx, chat, progress, written = context.tx, context.home, context.progress, context.agenda.written
    added = reduce(Extras.joined_with, map(_taken_extras, (context, *context.managed)))
    is_written = bool(written or added.managed)
    if not (is_written or (progress.has_card and added != Extras())):
        return
    tx.flush()
    row = outbox.card_of(tx, chat, context.entry.id) if progress.has_card else None
    place = {"turn_id": context.entry.id, "thread": context.incoming.thread, "message_id": context.pressed}
    row = row or outbox.queue(tx, chat, OutboxKind.CARD, context.now, **place)
    content = Extras.model_validate(row.content).joined_with(added).model_dump()
    if not is_written and row.content == content:
        return
    row.content, progress.has_card = content, True
    progress.has_managed |= bool(added.managed)
    if items := [entry.item.id for entry in written if entry.item]:
        progress.card_items = sorted({*items, *progress.card_items})[:2]
        row.item_id = items[0] if len(progress.card_items) == 1 else None
        chat.focus_id = items[-1]
    elif added.managed:
        chat.focus_id = None
    written.clear()
    outbox.revise(tx, chat, row)


def send_to_managed(context: ChatContext) -> None:
    """At the turn's end, each chat that it changed for someone else gets the card too."""
    if not (context.managed or context.progress.has_managed):
        return
    tx, now, turn_id = context.tx, context.now, context.entry.id
    for watch in watches.managed_by(tx, context.chat):
        chat = chats.lock(tx, watch.chat_id)
        if chat and (entries := journal.of_turn(tx, chat, turn_id, cards.MOST_WRITES)):
            say, touched = Translator.of(chat, now), {entry.item_id for entry in entries}
            card = cards.card(tx, say, chat, turn_id, Extras())
            message = Message(managed.by_manager(say, watch, card.text), card.buttons)
            queue_message(tx, chat, message, now, item_id=touched.pop() if len(touched) == 1 else None)


def _taken_extras(context: ToolContext) -> Extras:
    """Of a managed chat's writes, the card keeps only whose they are."""
    extras, context.extras = context.extras, Extras()
    if watch := context.watch:
        [extras.buttons] = managed.acting(watch, [extras.buttons])
        extras.managed = [watch.id] if context.agenda.written else []
        context.agenda.written.clear()
    return extras
