"""A clock that the soak moves while the bot's processes read it."""

import mmap
from datetime import UTC, datetime, timedelta

from scheduler.time.clock import Clock

DOUBLE_BYTES = 8


class SharedClock(Clock):
    """The real time, plus the seconds that stand in a file."""

    def __init__(self, file):
        with file.open("a+b") as stream:
            stream.truncate(DOUBLE_BYTES)
            self._offset = memoryview(mmap.mmap(stream.fileno(), DOUBLE_BYTES)).cast("d")
        self._latest = self.now()

    def now(self):
        return datetime.now(UTC) + timedelta(seconds=self._offset[0])

    def latest(self):
        """What has fallen due stays due when the clock is set back."""
        self._latest = max(self._latest, self.now())
        return self._latest

    def jump(self, seconds):
        self.latest()
        self._offset[0] += seconds

    def start_at(self, moment):
        self.jump((moment - self.now()).total_seconds())
        self._latest = moment
