"""The clock that everything is handed, so that tests can move it."""

import time
from datetime import UTC, datetime


class Clock:
    def now(self) -> datetime:
        return datetime.now(UTC)

    def monotonic(self) -> float:
        """For pauses, which must not stretch when the wall clock jumps."""
        return time.monotonic()
