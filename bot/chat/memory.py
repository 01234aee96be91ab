"""What the assistant later recalls of a turn."""

from bot.chat.context import ChatContext
from bot.chat.progress import Dialogue
from bot.views.messages import short
from storage import conversation


def remember(context: ChatContext, dialogue: Dialogue) -> None:
    conversation.remember(
        context.tx, context.home, dialogue.model_dump(mode="json", exclude_defaults=True), context.now
    )


def note(context: ChatContext, outcome: str) -> None:
    """Remember a turn that needed no model."""
    outcome += f", for {context.watch.name}" if context.watch else ""
    remember(context, Dialogue(said="" if context.incoming.button else short(context.text, 300), outcome=outcome))
