"""Which address a service is reached at, and which key may go there."""

from dataclasses import dataclass, field

from bot.config.settings import OPENAI_URL, Settings


@dataclass(frozen=True)
class Endpoint:
    url: str
    key: str | None = field(repr=False)


def endpoint(settings: Settings, url: str | None = None, key: str | None = None) -> Endpoint:
    """Without an address of its own, a service is at the first model's provider, whose key goes to no other."""
    first = (settings.openai_base_url or OPENAI_URL).rstrip("/")
    own = (url or first).rstrip("/")
    return Endpoint(own, key or (settings.openai_api_key if own == first else None))
