"""One function per row of the table. Each takes a contestant, a folder of its own and how many times the size."""

import asyncio
import time
from statistics import median, quantiles

from tests.bench.calendars import large_calendars
from tests.bench.contestants import Terminbot
from tests.bench.large_chat import large_chat
from tests.bench.loads import under_load
from tests.bench.long_record import long_record
from tests.bench.pages import pages
from tests.bench.rig import BOOKING, MODEL_SECONDS, UNLIMITED, running
from tests.bench.syncing import first_sync, idle_sync
from tests.support.loopback import free_port

PLAIN = "/remind in 3 hours Tea", "Remind me tomorrow at 9 to call the garage", "/list", "/today"
CHATS, PER_CHAT = 20, 10
YEAR = 365 * 86400
BURST, LATENCY = 3000, 0.05
STEADY, STEADY_PER_SECOND = 200, 4
IDLE_SECONDS = 70  # long enough to hold every chore


def percentile(values, which):
    return quantiles(values, n=100, method="inclusive")[which - 1]


def milliseconds(seconds):
    return f"{seconds * 1000:.0f} ms"


def pending(count, per_chat=PER_CHAT):
    """Spread over a year that begins the day after tomorrow."""
    soonest = int(time.time()) + 2 * 86400
    return ((n // per_chat + 1, soonest + n * 1_000_003 % YEAR) for n in range(count))


async def with_pending(who, folder, count):
    """Big databases take long to make, so they are kept for the next measure."""
    kept = folder.parent / f"{who.name} {count}.db"
    if not kept.exists():
        await who.seed(kept, pending(count))
    return kept


async def card(who, folder, times):
    """From a message to its card, in model calls at the median; each chat has 10 items"""
    await who.seed(file := folder / "bot.db", pending(CHATS * PER_CHAT * times, PER_CHAT * times))
    async with running(who, file) as rig:
        seconds = []
        for chat in range(1, CHATS + 1):
            seconds.append(await rig.answer_seconds(chat, BOOKING))
            await asyncio.sleep(0.3)
    return f"{median(seconds) / MODEL_SECONDS:.2f}"


async def crowd(who, folder, times):
    """20 chats book in the same second: the last card, in model calls"""
    return await _all_book(who, folder, CHATS * times)


async def throng(who, folder, times):
    """200 chats do"""
    return await _all_book(who, folder, 10 * CHATS * times)


async def _all_book(who, folder, chats):
    async with running(who, folder / "bot.db") as rig:
        await rig.answer_seconds(10**6, BOOKING)
        await asyncio.sleep(2 * MODEL_SECONDS)
        seconds = await asyncio.gather(*(rig.answer_seconds(chat + 1, BOOKING) for chat in range(chats)))
    return f"{max(seconds) / MODEL_SECONDS:.2f}"


async def plain(who, folder, times):
    """A plain request or a command, 95th percentile; each chat has 10 items"""
    await who.seed(file := folder / "bot.db", pending(50 * PER_CHAT * times, PER_CHAT * times))
    texts = PLAIN if isinstance(who, Terminbot) else PLAIN[:1]
    async with running(who, file) as rig:
        seconds = []
        for n in range(200):
            seconds.append(await rig.answer_seconds(n // 4 + 1, texts[n % len(texts)]))
            await asyncio.sleep(0.1)
        assert not rig.model.requests
    return milliseconds(percentile(seconds, 95))


async def lateness(who, folder, times):
    """Lateness with a million pending, 99th percentile"""
    file, first = await with_pending(who, folder, 10**6 * times), int(time.time()) + 10
    await who.seed(file, ((n + 1, first + n // STEADY_PER_SECOND) for n in range(STEADY)))
    async with running(who, file) as rig:
        arrived = await rig.messages(STEADY)
        await asyncio.sleep(1)  # until the last is marked
    assert len(arrived) == STEADY
    return milliseconds(percentile(rig.lateness(), 99))


async def footprint(who, folder, times):
    """Start-up, memory and `/list`: with a hundred pending → with a million"""
    files = [await with_pending(who, folder, count) for count in (100, 10**6 * times)]
    starts, memories, lists = ([], []), ([], []), ([], [])
    for _ in range(5):
        for size, file in enumerate(files):
            async with running(who, file) as rig:
                starts[size].append(rig.start_seconds)
                for chat in range(1, 11) if isinstance(who, Terminbot) else ():
                    lists[size].append(await rig.answer_seconds(chat, "/list"))
                    await asyncio.sleep(0.1)
                memories[size].append(rig.process.memory_info().rss)
    figures = (
        (starts, 1, "{:.2f} → {:.2f} s"),
        (memories, 1e-6, "{:.0f} → {:.0f} MB"),
        (lists, 1e3, "{:.1f} → {:.1f} ms"),
    )
    return ", ".join(form.format(*(median(v) * unit for v in both)) for both, unit, form in figures if both[0])


async def serving(who, folder, times):
    """Start-up and memory without a model: without a port → with one"""
    file, figures = await with_pending(who, folder, 100), []
    for port in ({}, {"PORT": free_port()}):
        starts, memories = [], []
        for _ in range(5):
            async with running(who, file, OPENAI_API_KEY="", OPENAI_BASE_URL="", **port) as rig:
                starts.append(rig.start_seconds)
                memories.append(rig.process.memory_info().rss)
        figures.append(f"{median(starts):.2f} s, {median(memories) / 1e6:.0f} MB")
    return " → ".join(figures)


async def _burst(who, folder, times, **limits):
    count = BURST * times
    due = int(time.time()) + 15 + count // 5000
    await who.seed(folder / "bot.db", ((chat + 1, due) for chat in range(count)))
    async with running(who, folder / "bot.db", MESSAGES=count, DUE=due, **limits) as rig:
        arrived = await rig.messages(count)
    floods = sum(status == 429 for _, status, _ in rig.telegram.errors)
    rate = len(arrived) / (arrived[-1].at - due)
    return f"{rate:.1f}/s, {count - len({sent.chat for sent in arrived})} lost, {floods} × 429"


async def paced(who, folder, times):
    """3,000 due in the same second, against a limit of 30 a second"""
    return await _burst(who, folder, times, per_second=30)


async def unpaced(who, folder, times):
    """The same with the limits lifted and 50 ms a request"""
    return await _burst(who, folder, times, per_second=UNLIMITED, latency=LATENCY)


async def idle(who, folder, times):
    """Idle with a million pending, share of a core"""
    async with running(who, await with_pending(who, folder, 10**6 * times)) as rig:
        await asyncio.sleep(3)
        rig.process.cpu_percent()
        await asyncio.sleep(IDLE_SECONDS)
        return f"{rig.process.cpu_percent():.1f}%"


MEASURES = {
    measure.__name__: measure
    for measure in (
        card,
        crowd,
        throng,
        plain,
        lateness,
        footprint,
        serving,
        paced,
        unpaced,
        idle,
        large_chat,
        pages,
        long_record,
        under_load,
        first_sync,
        idle_sync,
        large_calendars,
    )
}
