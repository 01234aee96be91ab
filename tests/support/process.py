"""The real `terminbot` process, with nothing of the developer's environment."""

import asyncio
import os
import sys
from contextlib import asynccontextmanager
from pathlib import Path

PROJECT = Path(__file__).parents[2]


async def launch(*arguments, settings, folder, program=("-m", "bot"), **streams):
    environment = {"PATH": os.environ["PATH"], "HOME": str(folder), "LANG": "C.UTF-8", "TZ": "Asia/Tokyo"}
    environment |= {"PYTHONPATH": str(PROJECT)} | {name: str(value) for name, value in settings.items()}
    streams = {"stdin": asyncio.subprocess.PIPE, "stdout": asyncio.subprocess.PIPE} | streams
    streams.setdefault("stderr", asyncio.subprocess.STDOUT)
    return await asyncio.create_subprocess_exec(
        sys.executable, *program, *arguments, cwd=folder, env=environment, **streams
    )


async def terminbot(*arguments, settings, folder, typed=""):
    """Run a command to its end; returns its status and output."""
    process = await launch(*arguments, settings=settings, folder=folder)
    try:
        output, _ = await asyncio.wait_for(process.communicate(typed.encode()), 120)
    finally:
        if process.returncode is None:
            process.kill()
    return process.returncode, output.decode()


async def until(condition, seconds=60):
    """Wait for something that another process does. The limit only keeps a failure from hanging."""
    async with asyncio.timeout(seconds):
        while not (result := condition()):
            await asyncio.sleep(0.01)
    return result


@asynccontextmanager
async def bot_process(settings, folder, log):
    """`terminbot run` for as long as the block lasts."""
    with log.open("wb") as file:
        process = await launch("run", settings=settings, folder=folder, stdout=file)
    try:
        yield process
    finally:
        if process.returncode is None:
            process.kill()
        await process.wait()
