"""Threads for work that may compute for long beside a transaction."""

import sys
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from threading import Lock
from typing import ClassVar, ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")

USUAL_SECONDS, SHORT_SECONDS = sys.getswitchinterval(), 0.0002


class YieldingThreads(ThreadPoolExecutor):
    """While one of these has work, the interpreter switches between threads often.

    A transaction gives up the interpreter for each row, and beside a busy thread it would wait 5 ms to get it back.
    Switching so often all the time would cost a burst of reminders a fifth of its speed.
    """

    _busy: ClassVar[int] = 0
    _counting: ClassVar[Lock] = Lock()

    def submit(self, work: Callable[P, T], /, *arguments: P.args, **named: P.kwargs) -> Future[T]:
        future = super().submit(work, *arguments, **named)
        self._count(1)
        future.add_done_callback(lambda _: self._count(-1))
        return future

    @staticmethod
    def _count(change: int) -> None:
        with YieldingThreads._counting:
            YieldingThreads._busy += change
            sys.setswitchinterval(SHORT_SECONDS if YieldingThreads._busy else USUAL_SECONDS)
