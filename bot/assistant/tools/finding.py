"""Tools that read the agenda."""

from contextlib import suppress
from datetime import datetime, time, timedelta
from itertools import islice

from pydantic import Field

from bot.assistant.schemas import Arguments
from bot.assistant.tools.booking import in_range
from bot.assistant.tools.desk import ToolError, dialogue_of
from bot.assistant.tools.results import describe, describe_firing, stamp
from bot.assistant.tools.toolbox import lookup
from bot.assistant.transcript import Json
from bot.chat.scene import Scene
from bot.chat.turn import Turn
from scheduler import overview, phrases
from scheduler.arming import DAY, FOREVER
from scheduler.phrases import Unreadable
from storage import occurrences

MOST = 25
MOST_FREE_DAYS = 31


class Search(Arguments):
    words: str | None = None
    first_day: str | None = Field(None, description="words or YYYY-MM-DD; may be past")
    last_day: str | None = None


class Gap(Arguments):
    first_day: str
    last_day: str | None = None
    minutes: int | None = None


@lookup
async def find_items(turn: Turn, search: Search) -> Json:
    """Look up appointments and reminders, and whether sent reminders were done."""
    return await turn.step(lambda scene: _find(scene, search))


@lookup
async def find_free_time(turn: Turn, gap: Gap) -> Json:
    """Free spans between 08:00 and 20:00."""

    def find(scene: Scene) -> Json:
        since, until = _span(scene, gap.first_day, gap.last_day)
        if until - since > MOST_FREE_DAYS * DAY:
            raise ToolError(f"Ask for at most {MOST_FREE_DAYS} days.")
        length, zone = timedelta(minutes=in_range("minutes", gap.minutes) or 30), scene.agenda.zone
        spans = islice(overview.free_time(scene.tx, scene.chat, max(since, scene.now), until, length), MOST)
        return {
            "free": [
                {
                    "day": stamp(scene, a, True),
                    "from": f"{a.astimezone(zone):%H:%M}",
                    "until": f"{b.astimezone(zone):%H:%M}",
                }
                for a, b in spans
            ]
        }

    return await turn.step(find)


def _find(scene: Scene, search: Search) -> Json:
    tx, chat, zone = scene.tx, scene.chat, scene.agenda.zone
    if search.words and not search.first_day and _is_a_day(scene, search.words):
        search = Search(first_day=search.words, last_day=search.last_day)
    first = search.first_day or (search.last_day and f"{scene.written:%F}")
    since, until = _span(scene, first, search.last_day) if first else (scene.now - 7 * DAY, FOREVER)
    sent = [f for f in occurrences.latest(tx, chat, since, 200) if f.scheduled_at < until]
    if search.words:
        found = overview.search(tx, chat, search.words, since, 200) or overview.search(
            tx, chat, search.words, since - 3650 * DAY, 200
        )
        sent = [firing for firing in sent if firing.reminder.item in found]
        within = (
            [e for item in found for e in islice(overview.entries_of(item, zone, since), MOST) if e.start < until]
            if first
            else []
        )
        entries = sorted(
            within or (overview.nearest(item, zone, scene.now) for item in found),
            key=lambda e: (e.end < scene.now, abs(e.start - scene.now)),
        )
    else:
        entries = (
            overview.between(tx, chat, since, until, MOST + 1)
            if first
            else overview.upcoming(tx, chat, scene.now, MOST + 1)
        )
    if len(entries) == 1:
        chat.focus_id = entries[0].item.id
    result: Json = {"items": [describe(scene, entry) for entry in entries[:MOST]]}
    result |= {"more": "There are more; narrow the search."} if entries[MOST:] else {}
    if not entries and (dialogue := dialogue_of(scene)).wants_write and phrases.may_be_new_entry(dialogue.said):
        result["status"] = "If they tell of something new, call create_appointment or set_reminder now."
    return result | ({"sent": [describe_firing(scene, firing) for firing in sent[:10]]} if sent else {})


def _is_a_day(scene: Scene, words: str) -> bool:
    """And no title, as "Frau Freitag" is."""
    with suppress(Unreadable):
        is_day = phrases.read(words, scene.written, scene.say.locale).has_day
        return is_day and not overview.search(scene.tx, scene.chat, words, scene.now, 1)
    return False


def _span(scene: Scene, first: str, last: str | None) -> tuple[datetime, datetime]:
    midnight = scene.written.replace(hour=0, minute=0, second=0, microsecond=0)
    opening, closing = (phrases.read(words, midnight, scene.say.locale) for words in (first, last or first))
    days = opening.start, closing.end or closing.start
    if not all(1900 < day.year < 2400 for day in days) or days[1].date() < days[0].date():
        raise ToolError("last_day must not be before first_day, and both must be real dates.")
    since, until = (datetime.combine(day, time(), scene.agenda.zone) for day in days)
    return since, until + DAY
