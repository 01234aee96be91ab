"""From a tap to a turn of the model."""

from bot.chat.context import ChatContext
from bot.chat.progress import Dialogue, Progress
from storage import inbox


def queue(context: ChatContext, dialogue: Dialogue) -> None:
    """Queue the tap's meaning as a message: a tap may pass a turn at the model, and what it says must not."""
    key = f"{context.entry.key} said"
    said = context.incoming.model_copy(update={"key": key, "text": dialogue.said, "button": None, "message_id": None})
    progress = Progress(dialogue=dialogue).model_dump(mode="json", exclude_defaults=True)
    inbox.add(context.tx, said.as_entry(context.chat, context.now, progress=progress))
