"""A model's day, time, repeat and zone, held against the phrases that the person wrote."""

import json
import re
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from typing import NoReturn

from bot.assistant.tools import toolbox
from bot.assistant.tools.desk import Desk, ToolError
from bot.assistant.tools.evidence import spelt_out
from bot.assistant.tools.leftovers import unused_times
from bot.chat.features.zones import zone_called
from scheduler import phrases, rules
from scheduler.arming import DAY
from scheduler.phrases import Reading, Unreadable
from scheduler.readings import MINUTE


def checked_time(
    desk: Desk, day: str | None, time: str | None, repeat: str | None, zone: str | None, had: datetime | None = None
) -> Reading:
    """`had` is where a moved item is now."""
    scene, evidence, repeat = desk.scene, desk.evidence, named_repeat(desk, repeat)
    is_quoted = all(evidence.quotes(words) for words in (day, time, repeat) if words)
    try:
        reading = desk.read(day, time, repeat, _named_zone(desk, zone))
    except Unreadable as why:
        if why.reason == "unknown" and (meant := _sole_moment(desk, day, time, None)):
            return meant
        if why.reason == "unknown" and time and evidence.is_readable and _names_only_days(desk):
            _ask_for_the_hour(desk)
        if evidence.is_all_there_is and evidence.times and not is_quoted:
            return (why.reason in ("unknown", "weekday_mismatch") and _by_its_hour(desk, time)) or _send_back(desk)
        raise
    if reading.end and evidence.is_all_there_is and not (evidence.speaks_of_length or len(evidence.times) > 1):
        reading = replace(reading, end=None)
    if had and any(wish.to == spelt_out([reading]) for wish in desk.dialogue.open_wishes):
        return reading
    if meant := _mended(desk, reading, had):
        return meant
    if is_quoted and reading.has_day and reading.has_time:  # "evening" is in "evening at eight" too
        if not _time_fits(desk, reading, had):
            return _sole_moment(desk, day, time, reading) or reading
        is_named = any(one.has_day and one.start.date() == reading.start.date() for one in evidence.readings)
        return reading if is_named else _miscopied(desk, reading, day) or reading
    if had and _is_shifted(desk, reading, had):
        return reading
    time_fits = evidence.quotes(time) or _time_fits(desk, reading, had)
    if not time_fits and _names_only_days(desk):
        _ask_for_the_hour(desk)
    if evidence.is_all_there_is and not (time_fits and _day_fits(desk, reading, day, had)):
        return _miscopied(desk, reading, day) or _sole_moment(desk, day, time, reading) or _send_back(desk, had)
    if not time_fits and scene.chat.zone:
        clock = scene.say.clock(reading.start)
        scene.extras.notes.append(scene.say("ℹ️ You did not name the time {time}; please check it.", time=clock))
    return reading


def completed(desk: Desk, reading: Reading) -> Reading:
    """The person's phrase for that moment knows what ISO drops: its repeat, its end and its second reading."""
    same = (one for one in desk.evidence.times_now if one.has_time and one.start == reading.start)
    says_more = reading.end or reading.zone or reading.relative or not reading.has_time
    fitting = [one for one in same if {*reading.rules} <= {*one.rules} and not says_more]
    return min(fitting, key=lambda one: len(one.rules), default=reading)


def named_repeat(desk: Desk, repeat: str | None) -> str | None:
    invented = (
        repeat
        and desk.evidence.is_all_there_is
        and not (desk.evidence.speaks_of_repeating or desk.evidence.quotes(repeat))
    )
    return None if invented else repeat


def check_names_any(desk: Desk, words: str | None) -> None:
    evidence = desk.evidence
    if evidence.is_all_there_is and not (evidence.times or evidence.quotes(words)):
        _send_back(desk)


def _names_only_days(desk: Desk) -> bool:
    return bool(desk.evidence.times_now) and not any(one.has_time for one in desk.evidence.times_now)


def _ask_for_the_hour(desk: Desk) -> NoReturn:
    desk.dialogue.lacks_time = True
    raise ToolError("The person named a day but no time. Ask for the time, or leave it out for the whole day.")


def _named_zone(desk: Desk, zone: str | None) -> str | None:
    known = zone and zone_called(zone)
    if not (zone and known and desk.evidence.is_all_there_is) or known == desk.scene.chat.zone:
        return zone
    is_named = desk.evidence.names(zone) or any(reading.zone for reading in desk.evidence.times)
    return zone if is_named else desk.leave_out(zone)


def _sole_moment(desk: Desk, day: str | None, time: str | None, reading: Reading | None) -> Reading | None:
    """The request's only time phrase, where the model has a part of it, or where it answers "when?"."""
    evidence = desk.evidence
    if not (meant := evidence.sole_moment) or desk.scene.has_card:
        return None
    if reading and meant.start - reading.start in phrases.lead_times(desk.dialogue.said):
        return None  # it may have worked out the reminder's own time
    shares_a_part = reading and (
        reading.start.date() == meant.start.date() or reading.start.time() == meant.start.time()
    )
    return meant if shares_a_part or evidence.quotes(day) or evidence.quotes(time) or evidence.open_request else None


def _mended(desk: Desk, reading: Reading, had: datetime | None) -> Reading | None:
    """Where the model broke its rule, or gave it another request's day."""
    evidence = desk.evidence
    if not (meant := _with_that_hour(desk, reading, evidence.times_now)):
        return None
    if reading.rules:
        return meant if meant.rules and _has_broken_rule(desk, reading) else None
    that_day = [one for one in evidence.times_now if one.has_day and one.start.date() == reading.start.date()]
    is_crossed = reading.has_day and that_day and all(one.has_time and one != meant for one in that_day)
    if not (is_crossed and evidence.is_all_there_is) or any(
        one.start == reading.start for one in evidence.readings if one.has_day
    ):
        return None
    has_other_request = evidence.speaks_of_reminding or evidence.speaks_of_booking
    return meant if meant.has_day or (had and has_other_request) else None


def _has_broken_rule(desk: Desk, reading: Reading) -> bool:
    try:
        for rule in reading.rules:
            rules.checked(rule, reading.start.replace(tzinfo=None), desk.scene.agenda.zone)
    except rules.BadRule:
        return True
    return False


def _miscopied(desk: Desk, reading: Reading, day: str | None) -> Reading | None:
    """Where the model put another word for its day: "Monday" for "morgen"."""
    meant = _with_that_hour(desk, reading, unused_times(desk)) if day and not re.search(r"\d", day) else None
    return meant if meant and bool(meant.rules) == bool(reading.rules) else None


def _by_its_hour(desk: Desk, time: str | None) -> Reading | None:
    """Where the model garbled its day or repeat."""
    with suppress(Unreadable):
        return _with_that_hour(desk, desk.read(None, time, None), unused_times(desk))
    return None


def _with_that_hour(desk: Desk, reading: Reading, named: list[Reading]) -> Reading | None:
    """The person's one phrase with the model's hour."""
    alike = [one for one in named if one.has_time and reading.has_time and one.start.time() == reading.start.time()]
    return alike[0] if len(alike) == 1 and not desk.evidence.counts_days_back else None


def _send_back(desk: Desk, had: datetime | None = None) -> NoReturn:
    if had and (moves := [wish.call for wish in desk.dialogue.open_wishes if wish.to]):
        raise ToolError("Wrong day or time.", f"If that is what they want, call {' '.join(moves)}")
    if named := desk.evidence.times:
        raise ToolError(f"Wrong day or time. The person named: {spelt_out(named)}.", "Call it again with that.")
    desk.dialogue.lacks_time = True
    raise ToolError("The person named no day and no time. Ask them when, or find_items if it follows from an item.")


def _is_shifted(desk: Desk, reading: Reading, had: datetime) -> bool:
    """By the length that the person named: "an hour later"."""
    is_named = any(
        one.has_day and not one.relative and one.start.date() == reading.start.date() for one in desk.evidence.times_now
    )
    if is_named and reading.has_time and (shift := phrases.directed_shift(desk.dialogue.said)) and abs(shift) < DAY:
        return (had + shift).time() == reading.start.time()  # "on Friday, an hour later"
    day, clock = (reading.start if reading.has_day else had), (reading.start if reading.has_time else had)
    distance = datetime.combine(day, clock.time()) - had.replace(tzinfo=None)
    leads = {minutes * MINUTE for minutes in desk.evidence.reminder_leads}
    return abs(distance) in phrases.shifts(desk.dialogue.said) - leads


def _time_fits(desk: Desk, reading: Reading, had: datetime | None) -> bool:
    named = [moment for one in desk.evidence.readings if one.has_time for moment in (one.start, one.end)]
    known, clock = [f"{moment:%H:%M}" for moment in (*named, had) if moment], f"{reading.start:%H:%M}"
    hour = reading.start.hour  # "move it to 4" and "in the morning, say 10" are no phrases to the grammar
    may_be_bare = had or any(one.vague for one in desk.evidence.times)
    is_bare = may_be_bare and not reading.start.minute and any(desk.evidence.quotes(str(n)) for n in (hour, hour % 12))
    return not reading.has_time or clock in known or bool(is_bare) or _was_offered(desk, clock)


def _day_fits(desk: Desk, reading: Reading, words: str | None, had: datetime | None) -> bool:
    evidence, day = desk.evidence, reading.start.date()
    if on_that_day := [one for one in evidence.readings if one.has_day and one.start.date() == day]:
        return reading.has_time or not all(one.has_time for one in on_that_day)  # or else their time was dropped
    if evidence.quotes(words) and not reading.rules:
        return True
    if had:
        stays = not reading.has_day or day == had.date() or reading.rules
        return bool(stays) and not any(one.has_day and not one.rules for one in evidence.times_now)
    has_loose_day = any(one.has_day and not one.has_time for one in evidence.times_now)
    return not has_loose_day and any(not one.has_day and one.start == reading.start for one in evidence.readings)


def _was_offered(desk: Desk, clock: str) -> bool:
    """By a lookup of this turn: as a time that it shows, or within a free span."""
    by_chance = "find_items" if desk.evidence.is_all_there_is else None  # another item's hour offers nothing
    results = desk.dialogue.results_of(*(name for name in toolbox.LOOKUPS if name != by_chance))
    spans = [span for result in results for span in result.get("free", [])]
    return clock in json.dumps(results) or any(span["from"] <= clock < span["until"] for span in spans)
