"""What ends a sync early."""

from storage.enums import Trouble


class SyncFailed(Exception):
    """It holds no address, since a feed's is a secret. A host is none."""

    def __init__(self, trouble: Trouble, host: str = "") -> None:
        super().__init__(trouble, host)
        self.trouble, self.host = trouble, host


class Lost(Exception):
    """The calendar was disconnected, or another process has taken it over."""
