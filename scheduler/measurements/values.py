"""What can be measured, a value with its unit, and the limits for it."""

from enum import StrEnum, auto

from pydantic import BaseModel

from storage.tables import Measurement, MeasurementLimit


class Quantity(StrEnum):
    """Those that have a name in every language. Anything else is kept under the person's own name for it."""

    BLOOD_PRESSURE = "blood pressure"
    PULSE = "pulse"
    BLOOD_SUGAR = "blood sugar"
    WEIGHT = "weight"
    TEMPERATURE = "temperature"


class Value(BaseModel, frozen=True):
    numbers: tuple[float, ...]  # two for a blood pressure, and else one
    unit: str = ""


class Verdict(StrEnum):
    """How a value stands to the limits that people have set."""

    WITHIN = auto()
    ABOVE = auto()
    BELOW = auto()
    OTHER_UNIT = auto()


class Bounds(BaseModel, frozen=True):
    """A side without numbers has no limit. For a blood pressure, one number is a limit for the systolic value."""

    low: tuple[float, ...] = ()
    high: tuple[float, ...] = ()
    unit: str = ""

    def judge(self, value: Value) -> Verdict:
        """A value that equals a limit is within it. One without a unit is compared as it stands."""
        if not units_agree(self.unit, value.unit):
            return Verdict.OTHER_UNIT
        if any(number > most for number, most in zip(value.numbers, self.high, strict=False)):
            return Verdict.ABOVE
        if any(number < least for number, least in zip(value.numbers, self.low, strict=False)):
            return Verdict.BELOW
        return Verdict.WITHIN


_SPELLINGS = {"lbs": "lb", "pounds": "lb", "kilo": "kg", "kilos": "kg", "кг": "kg", "degrees": "", "grad": ""}
_SPELLINGS |= dict.fromkeys(["mmol", "ммоль", "ммоль/л"], "mmol/l") | {"мг/дл": "mg/dl"}


def unit_key(unit: str) -> str:
    """Return what the spellings of one unit have in common, as "°C" and "c" do. "Degrees" alone names none."""
    key = unit.casefold().replace("°", "").replace(" ", "")
    return _SPELLINGS.get(key, key)


def units_agree(one: str, other: str) -> bool:
    return len({unit_key(one), unit_key(other)} - {""}) <= 1


def value_of(row: Measurement) -> Value:
    return Value(numbers=(row.value,) if row.second_value is None else (row.value, row.second_value), unit=row.unit)


def bounds_of(row: MeasurementLimit | None) -> Bounds | None:
    return Bounds.model_validate(row.bounds) if row and row.bounds else None
