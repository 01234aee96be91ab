"""A turn's one card. It goes out with the first write, and later ones are edited in."""

from bot.chat.context import ChatContext
from bot.views.cards import Extras
from storage import outbox
from storage.enums import OutboxKind


def update(context: ChatContext) -> None:
    """Bring this transaction's writes and extras to the card."""
    tx, chat, progress, written = context.tx, context.chat, context.progress, context.agenda.written
    added, context.extras = context.extras, Extras()
    if not (written or (progress.has_card and added != Extras())):
        return
    tx.flush()
    row = outbox.card_of(tx, chat, context.entry.id) if progress.has_card else None
    place = {"turn_id": context.entry.id, "thread": context.incoming.thread, "message_id": context.pressed}
    row = row or outbox.queue(tx, chat, OutboxKind.CARD, context.now, **place)
    content = Extras.model_validate(row.content).joined_with(added).model_dump()
    if not written and row.content == content:
        return
    row.content, progress.has_card = content, True
    if items := [entry.item.id for entry in written if entry.item]:
        progress.card_items = sorted({*items, *progress.card_items})[:2]
        row.item_id = items[0] if len(progress.card_items) == 1 else None
        chat.focus_id = items[-1]
    written.clear()
    outbox.revise(tx, chat, row)
