"""Small models invent times, places and repeats, and take the wrong item.

What contradicts a request goes back as an error, and an invented extra is left out. A model that has looked
at the agenda may know more than the person said, and so may one that understood a message in which the bot
sees no request. Then the write stands, and the card points out what was never named.
"""

import json
import re
from datetime import datetime
from typing import NoReturn

from bot.assistant.tools import toolbox
from bot.assistant.tools.desk import Desk, NotAskedFor, ToolError, numbered
from bot.assistant.tools.evidence import spelt_out
from bot.assistant.tools.results import stamp
from bot.assistant.transcript import Json
from bot.chat.features.zones import zone_called
from bot.chat.messages import short
from scheduler import overview
from scheduler.arming import DAY
from scheduler.phrases import Reading, Unreadable
from scheduler.readings import MINUTE
from storage import occurrences
from storage.tables import Item

AGENDA_LOOKUPS = "find_items", "find_free_time"
CREATING = "create_appointment", "set_reminder"
NEXT_ITEMS = 6


def check_request(desk: Desk) -> None:
    """A mere question orders nothing, though a title in view may try to; and a condition comes first."""
    dialogue = desk.dialogue
    if dialogue.said.rstrip().endswith("?") and not dialogue.wants_write:
        raise NotAskedFor("Not run: the person only asked a question. Answer it, or ask whether they want this.")
    if desk.evidence.depends_on_weather and not _results(desk, "get_weather"):
        raise NotAskedFor("Not run: it depends on the weather. Call get_weather first.")


def to_change(desk: Desk, number: int) -> Item:
    check_request(desk)
    check_item(desk, item := numbered(desk.scene, number))
    return item


def checked_time(
    desk: Desk, day: str | None, time: str | None, repeat: str | None, zone: str | None, had: datetime | None = None
) -> Reading:
    """`had` is where a moved item is now."""
    scene, evidence, repeat = desk.scene, desk.evidence, named_repeat(desk, repeat)
    is_quoted = all(evidence.quotes(words) for words in (day, time, repeat) if words)
    try:
        reading = desk.read(day, time, repeat, _named_zone(desk, zone))
    except Unreadable:
        if _is_strict(desk) and evidence.times and not is_quoted:
            _send_back(desk)
        raise
    if is_quoted and reading.has_day and reading.has_time:
        return reading
    time_fits = evidence.quotes(time) or _time_fits(desk, reading, had)
    if not time_fits and evidence.times_now and not any(one.has_time for one in evidence.times_now):
        desk.dialogue.lacks_time = True
        raise ToolError("The person named a day but no time. Ask for the time, or leave it out for the whole day.")
    if _is_strict(desk) and not (time_fits and _day_fits(desk, reading, day, had)):
        return _miscopied(desk, reading, day) or _send_back(desk)
    if not time_fits and scene.chat.zone:
        clock = scene.say.clock(reading.start)
        scene.extras.notes.append(scene.say("ℹ️ You did not name the time {time}; please check it.", time=clock))
    return reading


def completed(desk: Desk, reading: Reading) -> Reading:
    """The person's phrase for that moment knows what ISO drops: its repeat, its end and its second reading."""
    same = (one for one in desk.evidence.times_now if one.has_time and one.start == reading.start)
    says_more = reading.end or reading.zone or reading.relative or not reading.has_time
    return reading if says_more else next((one for one in same if {*reading.rules} <= {*one.rules}), reading)


def unused_times(desk: Desk) -> list[Reading]:
    """The moments of this message that no write took, as a start or as a reminder before one."""
    stored = [result for result in _results(desk, *toolbox.WRITES) if "at" in result]
    whole = [one for one in desk.evidence.times_now if one.has_day and one.has_time and not one.relative]
    return [
        one
        for one in whole
        if not any(
            stamp(desk.scene, option.start + minutes * MINUTE) == result["at"]
            for result in stored
            for minutes in (0, *result.get("minutes_before", ()))
            for option in filter(None, (one, one.other))
        )
    ]


def point_out_what_is_left(desk: Desk) -> None:
    """Of a message with several new things, the model may store one and confirm all."""
    say, calls = desk.scene.say, [call for call in desk.dialogue.calls if "error" not in (call.result or {})]
    only_new = all(call.name in (*CREATING, *toolbox.LOOKUPS) for call in calls)
    made = {call.result["at"] for call in calls if call.result and call.name in CREATING}
    if only_new and 0 < len(made) < sum(one.has_day and one.has_time for one in desk.evidence.times_now):
        notes = [say("ℹ️ Nothing is saved for {when}.", when=say.moment(one.start)) for one in unused_times(desk)]
        desk.scene.extras.notes += notes[:3]


def named_place(desk: Desk, place: str | None) -> str | None:
    scene = desk.scene
    if not place or desk.evidence.names(place) or (place == scene.chat.home and not _is_strict(desk)):
        return place
    if _is_strict(desk):
        return _left_out(desk, place)
    note = scene.say("ℹ️ You did not name the place “{place}”; please check it.", place=short(place, 60))
    scene.extras.notes.append(note)
    return place


def named_repeat(desk: Desk, repeat: str | None) -> str | None:
    invented = repeat and _is_strict(desk) and not (desk.evidence.speaks_of_repeating or desk.evidence.quotes(repeat))
    return None if invented else repeat


def _named_zone(desk: Desk, zone: str | None) -> str | None:
    known = zone and zone_called(zone)
    if not (zone and known and _is_strict(desk)) or known == desk.scene.chat.zone:
        return zone
    is_named = desk.evidence.names(zone) or any(reading.zone for reading in desk.evidence.times)
    return zone if is_named else _left_out(desk, zone)


def check_lead(desk: Desk, minutes: int) -> None:
    leads = desk.evidence.leads
    if not _is_strict(desk) or minutes in leads:
        return
    if not desk.evidence.speaks_of_reminding:
        raise NotAskedFor("Not run: the person asked for no reminder. Go on without it, or reply in words.")
    if leads and minutes:
        raise ToolError(f"The person named minutes_before {' and '.join(map(str, sorted(leads)))}. Call it with that.")


def check_title(desk: Desk, title: str) -> None:
    """A title that the person did not say, and that stands in the context, was copied from there."""
    scene = desk.scene
    if _is_strict(desk) and not desk.evidence.names(title):
        for entry in overview.upcoming(scene.tx, scene.chat, scene.now, NEXT_ITEMS):
            if entry.title == title and entry.item not in scene.agenda.written:
                change = f"To change that one, call update_{entry.item.kind}. Else take the title from their message."
                raise ToolError(f"That title belongs to item {entry.item.number}. {change}")


def check_item(desk: Desk, item: Item) -> None:
    """It must be named, by title, number or time, or be what the chat is about."""
    scene, evidence = desk.scene, desk.evidence
    if not _is_strict(desk) or evidence.names(item.title) or evidence.speaks_of_all:
        return
    link, at = scene.replied_to, overview.nearest(item, scene.agenda.zone, scene.now).start
    sent = [firing.reminder.item.id for firing in occurrences.latest(scene.tx, scene.chat, scene.now - DAY, 3)]
    is_at_hand = item.id in (scene.chat.focus_id, link and link.item_id, *sent)
    if not (is_at_hand or evidence.numbers(item.number) or any(one.start == at for one in evidence.readings)):
        title = short(item.title, 60)
        raise ToolError(f"Item {item.number} is “{title}”, which the person did not name. find_items gives the ids.")


def _is_strict(desk: Desk) -> bool:
    """Whether the person's words are all that the model has to go on."""
    found = (result.get("items") or result.get("free") for result in _results(desk, *AGENDA_LOOKUPS))
    return desk.dialogue.wants_write and not any(found)


def _miscopied(desk: Desk, reading: Reading, day: str | None) -> Reading | None:
    """The person's one phrase with that hour, where the model put another word for its day: "Monday" for "morgen"."""
    if not (day and reading.has_time) or re.search(r"\d", day) or desk.evidence.counts_days_back:
        return None
    alike = [one for one in unused_times(desk) if one.start.time() == reading.start.time()]
    return alike[0] if len(alike) == 1 and bool(alike[0].rules) == bool(reading.rules) else None


def _send_back(desk: Desk) -> NoReturn:
    if named := desk.evidence.times:
        raise ToolError(f"Wrong day or time. The person named: {spelt_out(named)}. Call it again with that.")
    desk.dialogue.lacks_time = True
    raise ToolError("The person named no day and no time. Ask them when, or find_items if it follows from an item.")


def _time_fits(desk: Desk, reading: Reading, had: datetime | None) -> bool:
    named = [moment for one in desk.evidence.readings if one.has_time for moment in (one.start, one.end)]
    known = [moment.time() for moment in (*named, had) if moment]
    return not reading.has_time or reading.start.time() in known or _was_offered(desk, f"{reading.start:%H:%M}")


def _day_fits(desk: Desk, reading: Reading, words: str | None, had: datetime | None) -> bool:
    evidence, day = desk.evidence, reading.start.date()
    if on_that_day := [one for one in evidence.readings if one.has_day and one.start.date() == day]:
        return reading.has_time or not all(one.has_time for one in on_that_day)  # or else their time was dropped
    if evidence.quotes(words) and not reading.rules:
        return True
    if had:
        stays = not reading.has_day or day == had.date() or reading.rules
        return bool(stays) and not any(one.has_day and not one.rules for one in evidence.times_now)
    return any(not one.has_day and one.start == reading.start for one in evidence.readings)


def _left_out(desk: Desk, words: str) -> None:
    desk.scene.extras.notes.append(
        desk.scene.say("ℹ️ You did not name “{words}”, so I left it out.", words=short(words, 60))
    )


def _was_offered(desk: Desk, clock: str) -> bool:
    """By a lookup of this turn: as a time that it shows, or within a free span."""
    results = _results(desk, *toolbox.LOOKUPS)
    spans = [span for result in results for span in result.get("free", [])]
    return clock in json.dumps(results) or any(span["from"] <= clock < span["until"] for span in spans)


def _results(desk: Desk, *tools: str) -> list[Json]:
    return [call.result or {} for call in desk.dialogue.calls if call.name in tools]
