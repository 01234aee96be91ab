"""The base of the servers that stand in for Telegram, the model and the weather."""

import socket

from aiohttp import web


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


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
