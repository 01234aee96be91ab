"""The rows about calendar sync, against a real Radicale."""

import asyncio
import time
from contextlib import asynccontextmanager
from datetime import datetime, timedelta

from tests.bench.rig import running
from tests.support.caldav import Account, alarm, calendar, event, radicale
from tests.support.process import until

EVENTS = 5000
REMINDERS_PER_SECOND, REMINDER_SECONDS, LEAD_SECONDS = 4, 300, 20


@asynccontextmanager
async def _filled(folder, count):
    first = datetime.now().replace(second=0, microsecond=0) + timedelta(days=3)
    events = [event(f"Event{n}", str(first + timedelta(hours=3 * n)), *alarm(15)) for n in range(count)]
    with radicale(folder) as url:
        async with Account(url) as account:
            await account.send("PUT", account.path, calendar(*events))
            yield account


async def _say(rig, text, answer):
    await rig.shown({"message": rig.telegram.message(1, text=text)}, answer)


async def first_sync(who, folder, times):
    """A first sync of 5,000 events, and the latest of four reminders a second in other chats meanwhile"""
    async with _filled(folder, EVENTS * times) as account:
        first, count = int(time.time()) + LEAD_SECONDS, REMINDERS_PER_SECOND * REMINDER_SECONDS
        await who.seed(folder / "bot.db", ((n + 2, first + n // REMINDERS_PER_SECOND) for n in range(count)))
        async with running(who, folder / "bot.db", ALLOWED_PRIVATE_HOSTS="127.0.0.1") as rig:
            await asyncio.sleep(first + 1 - time.time())
            began, spent = time.time(), sum(rig.process.cpu_times()[:4])
            await _say(rig, account.command(), f"{EVENTS * times} entries")
            seconds, spent = time.time() - began, sum(rig.process.cpu_times()[:4]) - spent
    assert any("Syncing" in given.get("text", "") for _, given in rig.telegram.calls)
    return f"{seconds:.0f} s with {spent:.0f} s of CPU; {max(rig.lateness(began)) * 1000:.0f} ms late"


async def idle_sync(who, folder, times):
    """Requests of a sync that finds nothing changed: by itself, and after `/sync`"""
    settings = {"ALLOWED_PRIVATE_HOSTS": "127.0.0.1", "SYNC_SECONDS": 20}
    async with _filled(folder, 100 * times) as account, running(who, folder / "bot.db", **settings) as rig:
        await _say(rig, account.command(), "Connected")
        account.requests.clear()
        await until(lambda: account.requests)
        await asyncio.sleep(3)
        unasked = len(account.requests)
        await _say(rig, "/sync", "Synced")
        return f"{unasked} and {len(account.requests) - unasked}"
