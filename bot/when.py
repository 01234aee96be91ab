"""`terminbot when TEXT`: a phrase's reading, for people."""

import sys
from itertools import islice
from zoneinfo import ZoneInfo

from bot.chat.markup import plain
from bot.chat.phrasebook import Phrasebook, locale_for
from bot.chat.views import items, refusals, rules
from bot.settings import Settings
from bot.terminal import language
from scheduler import phrases, readings
from scheduler.clock import Clock
from scheduler.phrases import Reading
from scheduler.recurrence import instances


def reading_of(text: str, settings: Settings) -> str:
    zone = ZoneInfo(settings.default_timezone or "UTC")
    say = Phrasebook(locale_for(language(), zone.key), zone, Clock().now())
    try:
        reading = phrases.read(text, say.now, say.locale)
        other = [say.label("It could also mean: {other}", other=_lines(say, reading.other)[0])] if reading.other else []
        return "\n".join(_lines(say, reading) + other)
    except refusals.REFUSALS as why:
        sys.exit(plain(refusals.explain(say, why)))


def _lines(say: Phrasebook, reading: Reading) -> list[str]:
    schedule = readings.for_appointment(reading, say.zone)
    dates = [items.when(say, schedule, found.start, found.end) for found in islice(instances(schedule, say.zone), 3)]
    return [plain(rules.in_words(say, schedule)), *(f"• {date}" for date in dates)] if schedule.repeats else dates
