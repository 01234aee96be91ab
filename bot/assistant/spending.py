"""The daily limit on model calls, and the count of what they used."""

from bot.assistant.failures import ModelFailure
from bot.assistant.transcript import Tokens
from bot.chat.features.owner import tell_owner
from bot.chat.scene import Scene
from storage import usage

OWNERS_TO_MEND = "wrong_key", "no_credit"


def check_limit(scene: Scene) -> None:
    used = usage.calls_by(scene.tx, scene.incoming.person_id, scene.now.date())
    if used >= scene.services.settings.model_calls_per_day:
        raise ModelFailure("daily_limit")


def count_call(scene: Scene, tokens: Tokens) -> None:
    counts = usage.of(scene.tx, scene.chat, scene.incoming.person_id, scene.now.date())
    counts.calls += 1
    counts.input_tokens += tokens.input
    counts.cached_tokens += tokens.cached
    counts.output_tokens += tokens.output
    so_far = scene.turn.progress.get("tokens", {})
    scene.save(tokens={name: so_far.get(name, 0) + count for name, count in tokens})
    scene.services.metrics.used_tokens(tokens.model_dump())


def report(scene: Scene, failure: ModelFailure) -> None:
    """Tell the owner of what only they can mend, once a day."""
    if failure.kind in OWNERS_TO_MEND:
        tell_owner(scene, failure.kind, lambda say: "⚠️ " + failure.sentence(say))
