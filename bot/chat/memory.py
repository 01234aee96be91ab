"""What the assistant later recalls of turns that needed no model."""

from bot.chat.messages import short
from bot.chat.scene import Scene
from storage import conversation


def note(scene: Scene, outcome: str) -> None:
    said = "" if scene.incoming.button else short(scene.text, 300)
    conversation.remember(scene.tx, scene.chat, {"said": said, "outcome": outcome}, scene.now)
