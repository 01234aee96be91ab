"""The signed data that Telegram gives a Mini App when it opens."""

import hmac
from datetime import datetime, timedelta
from urllib.parse import parse_qsl

from pydantic import BaseModel, Json, ValidationError

FRESH = timedelta(minutes=10)


class _User(BaseModel):
    id: int
    first_name: str = ""


class Launch(BaseModel):
    user: Json[_User]
    auth_date: datetime

    def is_fresh(self, now: datetime) -> bool:
        return abs(now - self.auth_date) <= FRESH


def verified(data: str, bot_token: str) -> Launch | None:
    """Return what the data says, if Telegram has signed it for this bot."""
    fields = dict(parse_qsl(data, keep_blank_values=True))
    given = fields.pop("hash", "")
    signed = "\n".join(f"{name}={value}" for name, value in sorted(fields.items()))
    key = hmac.digest(b"WebAppData", bot_token.encode(), "sha256")
    if not hmac.compare_digest(hmac.new(key, signed.encode(), "sha256").hexdigest().encode(), given.encode()):
        return None
    try:
        return Launch.model_validate(fields)
    except ValidationError:
        return None
