"""The row about the web app."""

import re
import time
from statistics import quantiles

import aiohttp

from bot.pages import assets
from tests.bench.large_chat import import_events
from tests.bench.rig import running
from tests.support.loopback import free_port

SAMPLES = 20
PATHS = [
    "today",
    "calendar",
    "calendar?view=month",
    "calendar?view=list",
    "calendar/search?q=event1",
    "items/new",
    "lists",
    "medicines",
    "medicines/record",
    "medicines/readings",
    "family",
    "settings",
]
FAMILY = [
    "/profile Dad",
    *(f"/for Dad med {name} 5 mg 1-0-1, 90 left" for name in ("Ramipril", "Metoprolol", "Metformin", "Torasemide")),
    *(f"/med {name} 10 mg every day at 9am, 60 left" for name in ("Cetirizine", "Zinc", "Omeprazole", "Iron")),
    "/book " + "\n".join(f"every {day} at {hour}:00 Club" for day in ("Mon", "Wed", "Fri", "Sat") for hour in (15, 18)),
    "/book " + "\n".join(f"in {days} days at 10:00 Visit" for days in range(2, 14)),
    "/todo " + "\n".join(f"Errand {letter}{letter}" for letter in "abcdefghijklmnopqrstuvwxyz"),
    "/measure bp 135/85",
]


async def _slowest_page(session, home):
    """Return the 95th percentile of the page for which that is highest."""
    worst = []
    for path in PATHS:
        seconds = []
        for _ in range(SAMPLES + 1):  # The first request compiles the template.
            began = time.perf_counter()
            async with session.get(f"{home}/{path}", raise_for_status=True) as response:
                await response.read()
            seconds.append(time.perf_counter() - began)
        worst.append((quantiles(seconds[1:], n=20, method="inclusive")[-1], path))
    seconds, path = max(worst)
    return f"{seconds * 1000:.0f} ms ({path})"


async def _first_visit(session, root, home):
    """Return the bytes on the wire of Today and of every file that the app has, since a visit may reach them all."""
    async with session.get(f"{home}/today") as response:
        static = re.search(r"/app/static/\w+", await response.text())[0]
    size = 0
    for url in f"{home}/today", *(f"{root}{static}/{name}" for name in assets.files()):
        async with session.get(url, auto_decompress=False) as response:
            size += len(await response.read())
    return size


async def pages(who, folder, _):
    """The web app's slowest page, 95th percentile: for a family; with 20,000 events. A first visit"""
    root = f"http://127.0.0.1:{(port := free_port())}"
    await who.seed(file := folder / "bot.db", ())
    settings = {"PORT": port, "PUBLIC_URL": root, "OPENAI_API_KEY": "", "OPENAI_BASE_URL": ""}
    async with (
        running(who, file, **settings) as rig,
        aiohttp.ClientSession(cookie_jar=aiohttp.CookieJar(unsafe=True)) as session,
    ):
        for line in FAMILY:
            await rig.answer_seconds(1, line)
        shown = await rig.shown({"message": rig.telegram.message(1, text="/app")}, root)
        async with session.post(re.search(r"http\S+", shown.text)[0]) as response:
            home = str(response.url).rpartition("/")[0]
        family, size = await _slowest_page(session, home), await _first_visit(session, root, home)
        await import_events(rig)
        return f"{family}; {await _slowest_page(session, home)}. {size / 1000:.0f} KB"
