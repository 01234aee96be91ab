"""From a tap to a turn of the model."""

from bot.chat.context import ChatContext
from bot.chat.progress import Dialogue, Progress
from storage import inbox
from storage.tables import InboxEntry


def queue(context: ChatContext, dialogue: Dialogue) -> None:
    """Queue the tap's meaning as a message: a tap may pass a turn at the model, and what it says must not."""
    chat, key = context.chat, f"{context.entry.key} said"
    said = context.incoming.model_copy(update={"key": key, "text": dialogue.said, "button": None, "message_id": None})
    entry = InboxEntry(
        chat_id=chat.id,
        platform=chat.platform,
        key=key,
        message_id=None,
        written_at=said.at,
        received_at=context.now,
        incoming=said.model_dump(mode="json", exclude_defaults=True),
        progress=Progress(dialogue=dialogue).model_dump(mode="json", exclude_defaults=True),
    )
    inbox.add(context.tx, entry)
