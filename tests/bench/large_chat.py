"""The row about one chat that has imported a very full calendar."""

import asyncio
import time
from datetime import datetime, timedelta
from statistics import median

from tests.bench.rig import BOOKING, MODEL_SECONDS, running
from tests.support.caldav import alarm, calendar, event

EVENTS, SERIES, YEARS = 20_000, 200, 5
SAMPLES, PAUSE_SECONDS = 10, 2.5  # slow enough for a chat's own limit
REMINDERS_PER_SECOND, REMINDER_SECONDS = 4, 400


def _file():
    """All of it is still to come. The series are weekly, and have no end."""
    first, gap = datetime.now().replace(second=0, microsecond=0) + timedelta(hours=3), timedelta(365 * YEARS) / EVENTS
    weekly = ["RRULE:FREQ=WEEKLY"]
    return calendar(
        *(event(f"Event{n}", str(first + gap * n), *alarm(15), *weekly * (n < SERIES)) for n in range(EVENTS))
    )


async def import_events(rig):
    telegram = rig.telegram
    telegram.files["all"] = data = _file()
    document = {"file_id": "all", "file_unique_id": "all", "file_size": len(data), "file_name": "all.ics"}
    preview = await rig.shown({"message": telegram.message(1, document=document)}, "Event0")
    await rig.shown({"callback_query": telegram.press(1, preview, next(iter(preview.buttons.values())))}, "Imported")


async def _median_seconds(rig, text):
    seconds = []
    for _ in range(SAMPLES):
        await asyncio.sleep(PAUSE_SECONDS)
        seconds.append(await rig.answer_seconds(1, text))
    return median(seconds)


async def large_chat(who, folder, _):
    """A chat with 20,000 events: `/today`; a booking, in model calls; the latest reminder of another chat meanwhile"""
    first, count = int(time.time()) + 15, REMINDERS_PER_SECOND * REMINDER_SECONDS
    await who.seed(file := folder / "bot.db", ((n + 2, first + n // REMINDERS_PER_SECOND) for n in range(count)))
    async with running(who, file) as rig:
        await import_events(rig)
        rig.forget_answers(1)
        began = time.time()
        today, booking = await _median_seconds(rig, "/today"), await _median_seconds(rig, BOOKING)
    return f"{today * 1000:.0f} ms; {booking / MODEL_SECONDS:.2f}; {max(rig.lateness(began)) * 1000:.0f} ms"
