"""Keeping and removing measurements, and setting their limits. Each write is journalled, and told to managers."""

from collections.abc import Sequence
from datetime import timedelta

from scheduler.agenda import answers, texts
from scheduler.agenda.limits import Refused
from scheduler.agenda.permissions import Permission
from scheduler.agenda.records import RECORD_KINDS, RecordKind
from scheduler.agenda.writes import GRACE, Agenda
from scheduler.measurements import news, queries
from scheduler.measurements.phrases import Measured
from scheduler.measurements.values import Bounds, Quantity, bounds_of, units_agree
from scheduler.measurements.words import quantity_called
from storage import measurements
from storage.tables import Json, Measurement, MeasurementLimit

MAX_AT_ONCE = 10
MAX_QUANTITIES = 20  # per chat; their latest values must fit into one message
MAX_MEASUREMENTS = 50_000
MAX_NAME, MAX_UNIT, MAX_NOTE = 30, 15, 300
MAX_NUMBER = 9_999_999
MAX_AGE = timedelta(days=20 * 366)
# In any unit. Such a value is a typing mistake, as in a temperature of 375.
IMPOSSIBLE_ABOVE: dict[str, float] = {Quantity.TEMPERATURE: 120, Quantity.PULSE: 400}


def record(agenda: Agenda, measured: Sequence[Measured]) -> list[Measurement]:
    """Keep the measurements, and mark the reminders as done that asked for them."""
    agenda.require(Permission.CHANGE_MEASUREMENTS)
    if len(measured) > MAX_AT_ONCE or measurements.count(agenda.tx, agenda.chat) + len(measured) > MAX_MEASUREMENTS:
        raise Refused("too_many_measurements", at_once=MAX_AT_ONCE, most=MAX_MEASUREMENTS)
    rows = [_add(agenda, each) for each in measured]
    for firing, asked in queries.waiting_reminders(agenda.tx, agenda.chat, agenda.now):
        since = firing.scheduled_at - queries.AHEAD_OF_REMINDER
        is_answered = all(measurements.newest(agenda.tx, agenda.chat, 1, quantity, since) for quantity in asked)
        if is_answered and any(row.quantity in asked and row.at >= since for row in rows):
            answers.mark_done(agenda, firing)
    return rows


def remove(agenda: Agenda, measurement_id: int) -> None:
    agenda.require(Permission.CHANGE_MEASUREMENTS)
    if not (row := measurements.by_id(agenda.tx, agenda.chat, measurement_id)) or row.removed:
        raise Refused("gone")
    agenda.record({"removed": False}, measurement=row)
    row.removed = True
    news.tell_of_measurement(agenda, row)


def set_limits(agenda: Agenda, name: str, bounds: Bounds | None) -> None:
    """Set one limit or both. The other one stays, if it is in the same unit. None takes both off."""
    agenda.require(Permission.CHANGE_MEASUREMENTS)
    quantity = _quantity(agenda, name)
    row = measurements.limits(agenda.tx, agenda.chat).get(quantity)
    row = row or MeasurementLimit(chat_id=agenda.chat.id, quantity=quantity)
    if bounds and (old := bounds_of(row)) and units_agree(old.unit, bounds.unit):
        bounds = Bounds(low=bounds.low or old.low, high=bounds.high or old.high, unit=bounds.unit or old.unit)
    stored = _checked(quantity, bounds).model_dump(mode="json") if bounds else None
    if stored != row.bounds:
        agenda.tx.add(row)
        agenda.record({"bounds": row.bounds}, limit=row)
        row.bounds = stored
        news.tell_of_limits(agenda, row)


def _add(agenda: Agenda, measured: Measured) -> Measurement:
    quantity, numbers, at = (
        _quantity(agenda, measured.quantity),
        measured.value.numbers,
        measured.at or agenda.author.at,
    )
    if len(numbers) != _size(quantity) or not all(abs(number) <= MAX_NUMBER for number in numbers):
        raise Refused("bad_measurement")
    if numbers[1:] and numbers[0] <= numbers[1]:  # The two values of a blood pressure were swapped.
        raise Refused("bad_measurement")
    if numbers[0] > IMPOSSIBLE_ABOVE.get(quantity, MAX_NUMBER):
        raise Refused("bad_measurement")
    if at > agenda.now + GRACE:
        raise Refused("not_measured_yet")
    if at < agenda.now - MAX_AGE:
        raise Refused("bad_measurement")
    row = Measurement(
        chat_id=agenda.chat.id,
        quantity=quantity,
        value=numbers[0],
        second_value=numbers[1] if numbers[1:] else None,
        unit=_text(measured.value.unit, MAX_UNIT),
        at=at,
        has_time=measured.has_time,
        zone=agenda.zone.key,
        note=_text(measured.note, MAX_NOTE),
        said_by=agenda.author.person_name,
    )
    agenda.tx.add(row)
    agenda.record(None, measurement=row)
    agenda.tx.flush()
    news.tell_of_measurement(agenda, row)
    return row


def _quantity(agenda: Agenda, name: str) -> str:
    """Return the name under which it is kept: ours, or the spelling that this chat first used."""
    if not (name := _text(name, MAX_NAME)):
        raise Refused("bad_measurement")
    known = queries.quantities(agenda.tx, agenda.chat)
    if found := quantity_called(name) or next((each for each in known if each.casefold() == name.casefold()), None):
        return str(found)
    if len(known) >= MAX_QUANTITIES:
        raise Refused("too_many_quantities", most=MAX_QUANTITIES)
    return name


def _checked(quantity: str, bounds: Bounds) -> Bounds:
    numbers = *bounds.low, *bounds.high
    fits = max(len(bounds.low), len(bounds.high)) <= _size(quantity) and all(abs(n) <= MAX_NUMBER for n in numbers)
    if not (numbers and fits and all(low < high for low, high in zip(bounds.low, bounds.high, strict=False))):
        raise Refused("bad_limits")
    return bounds.model_copy(update={"unit": _text(bounds.unit, MAX_UNIT)})


def _size(quantity: str) -> int:
    return 2 if quantity == Quantity.BLOOD_PRESSURE else 1


def _text(text: str, most: int) -> str:
    if len(text := " ".join(texts.clean(text).split())) > most:
        raise Refused("reason_too_long", most=most)
    return text


class _Measurements(RecordKind[Measurement]):
    permission = Permission.CHANGE_MEASUREMENTS

    def restore(self, agenda: Agenda, row: Measurement, before: Json | None) -> None:
        row.removed = before is None
        news.tell_of_measurement(agenda, row)


class _Limits(RecordKind[MeasurementLimit]):
    permission = Permission.CHANGE_MEASUREMENTS

    def restore(self, agenda: Agenda, row: MeasurementLimit, before: Json | None) -> None:
        row.bounds = before and before["bounds"]
        news.tell_of_limits(agenda, row)


RECORD_KINDS.update({Measurement: _Measurements(), MeasurementLimit: _Limits()})
