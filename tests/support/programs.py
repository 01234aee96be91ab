"""Other programs at the port of a world's bot. They are answered at once; the chat hears of it at the next `settle`."""

import re
from contextlib import AsyncExitStack, asynccontextmanager

import httpx

from bot.web.site import Site
from tests.support.loopback import free_port

DENTIST = {"title": "Dentist", "date": "2027-03-05", "time": "10:00"}


class Program:
    def __init__(self, port, token):
        self.port, self.token = port, token
        self.headers = {"Authorization": f"Bearer {token}"}

    async def post(self, tool, arguments=None, key=None):
        headers = self.headers | ({"Idempotency-Key": key} if key else {})
        body = {"content": arguments} if isinstance(arguments, bytes) else {"json": arguments or {}}
        return await self.port.http.post(f"/api/tools/{tool}", headers=headers, **body)

    async def call(self, tool, /, **arguments):
        """A call that must succeed; returns its result."""
        response = await self.post(tool, arguments)
        assert response.status_code == 200, response.text
        return response.json()

    async def book(self, **changes):
        return (await self.call("create_appointment", **DENTIST | changes))["appointment_id"]

    async def is_let_in(self):
        status = (await self.post("list_agenda")).status_code
        assert status in (200, 401)
        return status == 200


class Port:
    def __init__(self, world, http, root):
        self.world, self.http, self.root = world, http, root
        self.listening = AsyncExitStack()

    def holding(self, token):
        return Program(self, token)

    async def program(self, argument="Claude", of=None):
        """One with a fresh token from the chat."""
        shown = await (of or self.world.me).says(f"/token {argument}")
        return self.holding(re.search(r"tb_\w+", shown.text)[0])

    async def restart(self, **settings):
        await self.listening.aclose()
        await self.world.stop()
        self.world.configure(**settings)
        await self.world.start()
        app = self.world.app
        await self.listening.enter_async_context(Site(app.services, self.world.intake.accept, app.is_healthy).serving())
        await self.world.settle()


@asynccontextmanager
async def port_of(world):
    root = f"http://127.0.0.1:{(number := free_port())}"
    async with httpx.AsyncClient(base_url=root, trust_env=False, timeout=60) as http:
        port = Port(world, http, root)
        await port.restart(PORT=number, PUBLIC_URL=root)
        async with port.listening:
            yield port
