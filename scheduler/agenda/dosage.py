"""What a medicine has beside its title and its schedule."""

from datetime import datetime, timedelta

from pydantic import BaseModel

from storage.enums import ItemKind
from storage.tables import Item, Reminder


class Stage(BaseModel, frozen=True):
    amount: str
    units: float = 1
    until: datetime | None = None  # on the schedule's wall clock; the next stage begins then


class Dosage(BaseModel, frozen=True):
    units: float = 1  # what a dose takes from the stock
    stages: tuple[Stage, ...] = ()  # without them, the amount is part of the title
    as_needed: bool = False
    gap_minutes: int | None = None
    daily_most: int | None = None  # doses in any 24 hours
    supplied: float | None = None  # what is left and all that was ever taken, so that the stock follows from the doses

    @property
    def gap(self) -> timedelta:
        return timedelta(minutes=self.gap_minutes or 0)

    def stage_at(self, local: datetime) -> Stage | None:
        return next((stage for stage in self.stages if not stage.until or local < stage.until), self.last_stage)

    def units_at(self, local: datetime) -> float:
        return (self.stage_at(local) or self).units

    @property
    def last_stage(self) -> Stage | None:
        return self.stages[-1] if self.stages else None


def dosage_of(item: Item) -> Dosage:
    return Dosage.model_validate(item.medicine or {})


def is_medicine(reminder: Reminder) -> bool:
    """Whether its firings are doses."""
    return reminder.item.kind == ItemKind.MEDICINE
