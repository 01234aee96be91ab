"""`terminbot web` as a process of its own."""

import asyncio
import os
import sys
from contextlib import asynccontextmanager

from tests.support.loopback import free_port
from tests.support.process import PROJECT


@asynccontextmanager
async def local_app(folder, *options, **settings):
    """Yield the link that it prints."""
    nowhere = f"http://127.0.0.1:{free_port()}"
    given = {"PORT": str(free_port()), "WEATHER_API_URL": nowhere, "GEOCODING_API_URL": nowhere, "LANG": "en_GB"}
    given |= {"DATABASE_URL": f"sqlite:///{folder}/own.db", "PYTHONPATH": str(PROJECT), "PATH": os.environ["PATH"]}
    command = sys.executable, "-m", "bot", "web", *options
    process = await asyncio.create_subprocess_exec(
        *command, cwd=folder, env=given | settings, stdout=asyncio.subprocess.PIPE
    )
    try:
        await process.stdout.readline()
        yield (await process.stdout.readline()).decode().strip()
    finally:
        process.terminate()
        await process.wait()
