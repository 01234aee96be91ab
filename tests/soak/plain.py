"""What the soaks of Matrix and of the second channel share: plain reminders, kills, and the count at the end."""

import argparse
import asyncio
import re
import shutil
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

TITLE = re.compile(r"errand[a-j]{5}")
STALLED_SECONDS = 180


def title_of(number):
    """Return a title without digits, which the bot could take for a time."""
    return "errand" + "".join(chr(ord("a") + int(digit)) for digit in f"{number:05}")


def count_titles(texts):
    return Counter(title for text in texts for title in set(TITLE.findall(text)))


def shares(reminders, kills):
    """Yield the numbers of the reminders that are booked before each kill, and after the last."""
    for turn in range(kills + 1):
        yield range(reminders * turn // (kills + 1), reminders * (turn + 1) // (kills + 1))


async def wait_for(condition):
    """Wait until the coroutine function returns something true. The limit only keeps a broken bot from hanging."""
    async with asyncio.timeout(STALLED_SECONDS):
        while not await condition():
            await asyncio.sleep(0.02)


async def restart(fleet):
    for life in fleet.alive:
        await fleet.kill(life)
    await fleet.fill()


def main(soak, description):
    """Run a soak, which returns what it has counted and the counts that must be 0."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--reminders", type=int, default=1000)
    parser.add_argument("--kills", type=int, default=40)
    parser.add_argument("--seed", type=int, default=1)
    given, began, folder = parser.parse_args(), time.monotonic(), Path(tempfile.mkdtemp(prefix="soak-"))
    counted, broken = asyncio.run(soak(given.reminders, given.kills, given.seed, folder))
    print(f"{given.reminders} reminders, seed {given.seed}, {time.monotonic() - began:.0f} s")
    for heading, counts in ("Counted", counted), ("Must be 0", broken):
        print(heading, *(f"  {name:<32}{count:>6}" for name, count in counts.items()), sep="\n")
    if any(broken.values()):
        sys.exit(f"The promise was broken. The bot's log is in {folder}.")
    shutil.rmtree(folder)
    print("The promise held.")
