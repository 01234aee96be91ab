"""The base of the servers that stand in for Telegram, the model and the weather."""

import os
import socket
from contextlib import suppress
from itertools import cycle, islice
from random import sample

from aiohttp import web

# Below the ports that the system hands out by itself, and apart for each of pytest's workers.
_FIRST = 12_000 + int(os.environ.get("PYTEST_XDIST_WORKER", "gw0")[2:]) % 32 * 600
_PORTS = cycle(sample(range(_FIRST, _FIRST + 600), 600))


def free_port():
    """One that nothing else takes before its server listens, or while that restarts."""
    for port in islice(_PORTS, 600):
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port
    raise AssertionError("no port is free")


class Loopback:
    """`async with` serves `self.handle` at `self.url`."""

    async def __aenter__(self):
        app = web.Application(client_max_size=2**27)
        app.router.add_route("*", "/{path:.*}", self.handle)
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.01)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0, backlog=1024).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        return self

    @property
    def connections(self):
        return self._runner.server.connections

    async def __aexit__(self, *_):
        await self._runner.cleanup()
