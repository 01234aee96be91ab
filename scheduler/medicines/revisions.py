"""The one way in which a plan is written. It keeps the past as it was, and requires a tap for every change."""

from collections.abc import Sequence
from datetime import datetime
from typing import ClassVar

from pydantic import BaseModel

from scheduler.agenda import answers, next_due, texts
from scheduler.agenda.limits import Refused
from scheduler.agenda.next_due import FOREVER, TICK
from scheduler.agenda.writes import Agenda, image
from scheduler.medicines import editing, stock, timeline, waiting
from scheduler.medicines.changes import PlanChange, change_between, present_of
from scheduler.medicines.plan import Medicine, Plan, Quantity, medicine_of, plan_of
from storage import doses, items
from storage.digests import digest
from storage.drafts import DraftData
from storage.enums import FiringState, ItemKind
from storage.tables import Item

INSIST_MINUTES = 10


class Particulars(BaseModel, frozen=True):
    """What a line can say beside the plan. Whatever it leaves out stays as it is."""

    instructions: str = ""
    purpose: str = ""
    count: Quantity | None = None
    insists: bool = False


NO_PARTICULARS = Particulars()


class Revision(BaseModel):
    """The plan that someone wants in place of the one that they saw."""

    item_id: int
    seen: str  # the digest of that plan
    made_at: datetime
    plan: Plan
    particulars: Particulars
    cancels: bool = False

    @classmethod
    def of(
        cls, agenda: Agenda, item: Item, plan: Plan, particulars: Particulars = NO_PARTICULARS, cancels: bool = False
    ) -> "Revision":
        seen = _digest(item)
        return cls(item_id=item.id, seen=seen, made_at=agenda.now, plan=plan, particulars=particulars, cancels=cancels)


class Revisions(DraftData):
    """Revisions that one tap confirms together."""

    kind_name: ClassVar = "revisions"
    revisions: list[Revision]


def revise(agenda: Agenda, revisions: Sequence[Revision], is_confirmed: bool = False) -> None:
    """Store the revisions. Raises NeedsConfirmation unless the person has agreed to what they change."""
    changes: list[PlanChange] = []
    for revision in revisions:
        item = items.by_id(agenda.tx, agenda.chat, revision.item_id)
        if not item or item.cancelled or item.kind != ItemKind.MEDICINE:
            raise Refused("gone")
        if _digest(item) != revision.seen:
            raise Refused("plan_changed", title=item.title)
        before = image(item)
        with agenda.writing(item):
            plan = caught_up(agenda, item, plan_of(item), revision.plan, revision.made_at)
            item.cancelled = revision.cancels
            put(agenda, item, medicine_of(item).model_copy(update={"plan": plan}))
            put_particulars(agenda, item, revision.particulars)
        _silence_if_stopped(agenda, item, Medicine.model_validate(before["medicine"]).plan)
        if (change := change_between(agenda.tx, item, before, image(item), agenda.now)) and change.touches_plan:
            changes.append(change)
    if changes and not is_confirmed:
        agenda.consent.require(Revisions(revisions=list(revisions)), changes)


def preview(agenda: Agenda, revisions: Sequence[Revision]) -> list[PlanChange]:
    """Return what these fresh revisions of plans would change, without storing them."""
    changes = []
    for revision in revisions:
        if item := items.by_id(agenda.tx, agenda.chat, revision.item_id):
            after = image(item) | {"medicine": medicine_of(item).model_copy(update={"plan": revision.plan}).stored()}
            changes.append(change_between(agenda.tx, item, image(item), after, agenda.now))
    return [change for change in changes if change]


def caught_up(agenda: Agenda, item: Item, stored: Plan, wanted: Plan, since: datetime) -> Plan:
    """Return the plan that was wanted at `since` as it can be stored now, with a next dose that will really come."""
    tx, now = agenda.tx, agenda.now
    has_logged = since < now and doses.has_answers_since(tx, item, since)
    plan = editing.caught_up(stored, wanted, since, has_logged, present_of(tx, item, now))
    return waiting.restarted_if_stalled(tx, item, plan, now + TICK)


def put(agenda: Agenda, item: Item, medicine: Medicine) -> None:
    """Set the item's columns from the medicine. A cancelled one has no plan from now on."""
    plan = editing.ended(medicine.plan, agenda.now + TICK) if item.cancelled else medicine.plan
    item.medicine = medicine.model_copy(update={"plan": plan}).stored()
    item.title = texts.required(plan.title(agenda.now + TICK))
    next_due.store_schedule(item, timeline.schedule_for(plan, agenda.now + TICK), agenda.zone)
    if plan.periods:  # a medicine lasts through its pauses, and while it waits for an answer
        item.ends_at = plan.periods[-1].until or FOREVER


def put_particulars(agenda: Agenda, item: Item, given: Particulars) -> None:
    medicine = medicine_of(item)
    counted = stock.counted(agenda, item, given.count) if given.count else medicine.stock
    purpose = texts.optional(given.purpose) or medicine.purpose
    item.medicine = medicine.model_copy(update={"purpose": purpose, "stock": counted}).stored()
    item.notes = texts.optional(given.instructions) or item.notes
    if given.insists:
        item.reminders[0].insist_minutes = INSIST_MINUTES


def _silence_if_stopped(agenda: Agenda, item: Item, former: Plan) -> None:
    """Keep an unanswered dose from ringing again, if its medicine has just been ended or paused. It stays open."""

    def is_running(plan: Plan) -> bool:
        return bool(plan.period_at(agenda.now + TICK)) and not plan.pause_at(agenda.now + TICK)

    dose = doses.latest_planned(agenda.tx, item, agenda.now)
    if dose and dose.again_at and not item.cancelled and is_running(former) and not is_running(plan_of(item)):
        answers.amend(agenda, dose, state=FiringState.OPEN, again_at=None)


def _digest(item: Item) -> str:
    return digest(plan_of(item).model_dump_json())
