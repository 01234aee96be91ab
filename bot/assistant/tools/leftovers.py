"""The times that the person named and that no write of the turn has taken yet."""

from datetime import timedelta

from bot.assistant.tools import toolbox
from bot.assistant.tools.desk import Desk, ToolError
from bot.assistant.tools.results import stamp
from bot.assistant.transcript import Json
from scheduler.phrases import Reading
from scheduler.readings import MINUTE

CREATING = "create_appointment", "set_reminder"


def unused_times(desk: Desk) -> list[Reading]:
    """The moments of this message that no write took."""
    evidence = desk.evidence
    whole = [one for one in evidence.times_now if one.has_day and one.has_time and not one.relative]
    return _untaken(desk, whole)


def left_out(desk: Desk) -> list[Reading]:
    """Of a message with several requests, the model may carry out one and confirm all."""
    evidence = desk.evidence
    done = [call for call in desk.dialogue.calls if call.name in toolbox.WRITES and "error" not in (call.result or {})]
    made = {call.result["at"] for call in done if call.result and call.name in CREATING}
    named = [one for one in evidence.times_now if (one.has_day and one.has_time) or one in evidence.reminder_times]
    if any(call.name not in CREATING for call in done):
        old = evidence.times_in(desk.dialogue.about_items)
        named = [one for one in named if one not in old] if desk.dialogue.about_items else []
    return _untaken(desk, named) if done and len(made) < len(named) else []


def instead_of_a_lead(desk: Desk, when: str | None, minutes_before: int | None) -> str | None:
    """The reminder's own time, where the person named no lead. Small models fill in minutes_before all the same."""
    evidence = desk.evidence
    if not minutes_before or evidence.leads:
        return None
    ahead = (one.start - desk.scene.written for one in evidence.times_now if one.relative)
    if not when and any(round(span / MINUTE) == minutes_before for span in ahead):
        return f"in {minutes_before} minutes"
    if evidence.may_name_a_lead:
        return None
    own = _untaken(desk, evidence.reminder_times)
    starts = [stamp(desk.scene, entry.start) for entry in evidence.in_view] + [one["at"] for one in _stored(desk)]
    if any(_is_at(desk, one, minutes_before * MINUTE, start) for one in own for start in starts):
        return None  # the model has worked the lead out
    if when:  # unless that is the appointment's time, and the lead its usual one
        return when if _untaken(desk, [one for one in evidence.times if one.has_time]) else None
    if len(own) == 1 and not own[0].has_day:
        raise ToolError(f"They named the hour {own[0].start:%H:%M}.", "Call set_reminder with when instead.")
    return f"{own[0].start.astimezone(desk.scene.agenda.zone):%F %H:%M}" if len(own) == 1 else None


def _untaken(desk: Desk, named: list[Reading]) -> list[Reading]:
    """Neither as a start nor as a reminder before one."""
    taken = [(lead * MINUTE, one["at"]) for one in _stored(desk) for lead in (0, *one.get("minutes_before", ()))]
    return [one for one in named if not any(_is_at(desk, one, lead, start) for lead, start in taken)]


def _is_at(desk: Desk, reading: Reading, lead: timedelta, start: str) -> bool:
    """Whether it lies that long before the start. An hour alone may be on any day."""
    own = (stamp(desk.scene, one.start + lead) for one in (reading, reading.other) if one)
    return any(start == at if reading.has_day else start.split()[-1] == at.split()[-1] for at in own)


def _stored(desk: Desk) -> list[Json]:
    return [result for result in desk.dialogue.results_of(*toolbox.WRITES) if "at" in result]
