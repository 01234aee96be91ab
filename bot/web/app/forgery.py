"""Telling the app's own forms from those that another site makes a browser send."""

import hmac
import secrets
from urllib.parse import urlsplit

from starlette.requests import Request

from bot.config.settings import Settings


def new_key(secret: str) -> str:
    """Return a key for one page's forms. Only the session's cookie can sign it, and no two pages have the same."""
    return _signed(secret, secrets.token_hex(8))


def is_own_key(secret: str, key: str) -> bool:
    return hmac.compare_digest(_signed(secret, key.partition(".")[0]).encode(), key.encode())


def is_cross_site(request: Request, settings: Settings) -> bool:
    """Browsers name the site that a request comes from. Over plain HTTP they name only its origin."""
    if site := request.headers.get("Sec-Fetch-Site"):
        return site not in ("same-origin", "none")
    own = request.headers.get("Host"), urlsplit(settings.public_root or "").netloc or None
    return "Origin" in request.headers and request.headers["Origin"].partition("://")[2] not in own


def _signed(secret: str, nonce: str) -> str:
    return f"{nonce}.{hmac.new(secret.encode(), nonce.encode(), 'sha256').hexdigest()[:32]}"
