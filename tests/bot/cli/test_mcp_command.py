"""`terminbot mcp`."""

import asyncio
import sys

import pytest
from mcp import Client, StdioServerParameters

from tests.support.process import PROJECT, launch, terminbot


@pytest.mark.both_databases
async def test_over_stdio_it_serves_the_terminals_agenda_beside_a_running_chat(world, tmp_path):
    world.without_model()
    settings = {name: value for name, value in world.settings.items() if name != "TELEGRAM_BOT_TOKEN"}
    server = StdioServerParameters(
        command=sys.executable, args=["-m", "bot", "mcp"], env=settings | {"PYTHONPATH": str(PROJECT)}, cwd=tmp_path
    )

    async def shown(*texts):
        """In any order, since a reminder may pass its card."""
        output = ""
        async with asyncio.timeout(90):
            while not all(text in output for text in texts):
                output += (line := (await chat.stdout.readline()).decode())
                assert line, output

    async with Client(server) as client:
        await client.call_tool("set_reminder", {"message": "Early bird", "when": "in 1 second"})
        chat = await launch("chat", settings=settings, folder=tmp_path)
        try:
            await shown("From terminbot mcp", "⏰ Early bird")
            await client.call_tool("set_reminder", {"message": "Stretch", "when": "in 1 second"})
            await shown("Reminder set: Stretch", "⏰ Stretch")
        finally:
            await chat.communicate(b"quit\n")


async def test_stdio_ends_with_its_input_and_prints_nothing_of_its_own(world, tmp_path):
    assert await terminbot("mcp", settings=world.settings, folder=tmp_path) == (0, "")
