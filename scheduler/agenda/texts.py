"""People's words, made fit to store."""

from collections.abc import Sequence

from scheduler.agenda import limits
from scheduler.agenda.limits import Refused


def clean(text: str) -> str:
    """Neither database can hold a NUL or half a surrogate pair."""
    return text.replace("\0", "").encode(errors="replace").decode().strip()


def cut(text: str | None) -> str | None:
    return clean(text or "")[: limits.MAX_TEXT] or None


def optional(text: str | None) -> str | None:
    if len(text or "") > limits.MAX_TEXT:
        raise Refused("text_too_long")
    return cut(text)


def required(text: str) -> str:
    if not (title := optional(text)):
        raise Refused("no_text")
    return title


def names(given: Sequence[str]) -> list[str]:
    if len(given) > limits.MAX_PARTICIPANTS:
        raise Refused("too_many_participants")
    return [name for name in map(optional, given) if name]
