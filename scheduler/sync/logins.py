"""What opens a calendar, and how that is kept secret."""

import hashlib
from base64 import urlsafe_b64encode
from functools import cached_property
from typing import TYPE_CHECKING

from pydantic import BaseModel, Field

from scheduler.sync.failures import SyncFailed
from storage.enums import CalendarKind, Trouble

if TYPE_CHECKING:
    from cryptography.fernet import Fernet


class Login(BaseModel, frozen=True):
    url: str = Field(repr=False)
    user: str = ""
    password: str = Field("", repr=False)


class OfferedCalendar(BaseModel):
    """A calendar that could be connected. The fields are those of its row."""

    kind: CalendarKind
    name: str
    host: str
    digest: str
    login: str
    takes_events: bool = False
    takes_todos: bool = False
    mails_guests: bool = False


class Vault:
    def __init__(self, key: str) -> None:
        self._key = key

    def seal(self, text: str) -> str:
        return self._cipher.encrypt(text.encode(errors="replace")).decode()

    def open(self, sealed: str) -> str:
        from cryptography.fernet import InvalidToken

        try:
            return self._cipher.decrypt(sealed).decode()
        except InvalidToken:
            raise SyncFailed(Trouble.KEY) from None

    @cached_property
    def _cipher(self) -> "Fernet":
        from cryptography.fernet import Fernet

        # Stretched, since an operator may choose a short key.
        key = hashlib.scrypt(self._key.encode(), salt=b"terminbot calendars", n=2**14, r=8, p=1, dklen=32)
        return Fernet(urlsafe_b64encode(key))
