"""Items, their reminders and firings, and the journal of changes to them."""

from datetime import datetime

from sqlalchemy import (
    Float,
    ForeignKey,
    Index,
    UniqueConstraint,
    false,
)
from sqlalchemy.orm import Mapped, mapped_column, relationship

from storage.enums import (
    FiringState,
    ItemKind,
    Setting,
)
from storage.tables.base import NEVER_REUSE_IDS, Base, ChatId, Json
from storage.tables.measurements import Measurement, MeasurementLimit
from storage.tables.people import Person

RecordRow = Measurement | MeasurementLimit  # journalled, though they are no items


class Item(Base):
    """An appointment, a stand-alone reminder, a medicine, a to-do, or the chat's morning briefing."""

    __tablename__ = "items"
    __table_args__ = (
        UniqueConstraint("chat_id", "uid"),  # a second import updates
        UniqueConstraint("chat_id", "number"),
        Index(None, "chat_id", "cancelled", "ends_at", "starts_at"),
        NEVER_REUSE_IDS,
    )

    id: Mapped[int] = mapped_column(primary_key=True, init=False)
    chat_id: Mapped[ChatId]
    number: Mapped[int]  # what people and the model call it
    uid: Mapped[str]
    kind: Mapped[ItemKind]
    title: Mapped[str]
    schedule: Mapped[str]
    # These three follow from the schedule, so that queries need not read it.
    repeats: Mapped[bool] = mapped_column(init=False)
    starts_at: Mapped[datetime] = mapped_column(init=False)
    ends_at: Mapped[datetime] = mapped_column(init=False)
    location: Mapped[str | None] = mapped_column(default=None)
    notes: Mapped[str | None] = mapped_column(default=None)
    participants: Mapped[list[str]] = mapped_column(default_factory=list)
    foreign: Mapped[bool] = mapped_column("is_foreign", default=False)  # from a file or a forward
    busy: Mapped[bool | None] = mapped_column(default=None)  # whether it takes up time; None if its calendar is silent
    source: Mapped[str | None] = mapped_column(default=None)  # its own text, as its calendar last had it
    medicine: Mapped[Json | None] = mapped_column(default=None)  # its plan and its stock
    list_name: Mapped[str | None] = mapped_column(default=None)  # of a to-do; None is the chat's main list
    priority: Mapped[int | None] = mapped_column(default=None)
    position: Mapped[float | None] = mapped_column(Float, default=None)  # on its list; None: its id counts
    done_at: Mapped[datetime | None] = mapped_column(default=None)  # when a to-do was ticked off for good
    done_by: Mapped[str | None] = mapped_column(default=None)
    watched: Mapped[bool] = mapped_column(default=False, server_default=false())  # medicines are always watched
    thread: Mapped[str | None] = mapped_column(default=None)
    person_id: Mapped[int | None] = mapped_column(default=None)
    person: Mapped[Person | None] = relationship(
        primaryjoin="foreign(Item.person_id) == Person.id", init=False, viewonly=True
    )
    person_name: Mapped[str | None] = mapped_column(default=None)
    assignment: Mapped[Json | None] = mapped_column(default=None)  # whom it is for, in a group
    first_year: Mapped[int | None] = mapped_column(default=None)  # of a birthday or an anniversary
    cancelled: Mapped[bool] = mapped_column(default=False)
    version: Mapped[int] = mapped_column(default=0)
    # These four are for sync, and Undo leaves them alone.
    calendar_id: Mapped[int | None] = mapped_column(default=None, index=True)
    resource_id: Mapped[int | None] = mapped_column(default=None, index=True)
    unsent: Mapped[bool] = mapped_column(default=False, server_default=false())  # written since its last sync
    read_only: Mapped[bool] = mapped_column(default=False, server_default=false())  # but for its reminders
    reminders: Mapped[list["Reminder"]] = relationship(
        back_populates="item", default_factory=list, order_by="Reminder.id", passive_deletes=True
    )


class Reminder(Base):
    __tablename__ = "reminders"
    __table_args__ = (Index(None, "platform", "next_due"), NEVER_REUSE_IDS)

    id: Mapped[int] = mapped_column(primary_key=True, init=False)
    item_id: Mapped[int] = mapped_column(ForeignKey("items.id", ondelete="CASCADE"), index=True, init=False)
    chat_id: Mapped[int]
    platform: Mapped[str]  # See `Chat.fired_by`.
    minutes_before: Mapped[int] = mapped_column(default=0)
    message: Mapped[str | None] = mapped_column(default=None)  # None: the item's title says it all
    insist_minutes: Mapped[int | None] = mapped_column(default=None)
    exceptional: Mapped[bool] = mapped_column(default=False, server_default=false())  # an alarm of single occurrences
    cancelled: Mapped[bool] = mapped_column(default=False)
    next_start: Mapped[datetime | None] = mapped_column(default=None)  # the start that it announces next
    next_due: Mapped[datetime | None] = mapped_column(default=None)
    item: Mapped[Item] = relationship(back_populates="reminders", init=False)


class Firing(Base):
    """One firing of a reminder. Snooze, insisting and Done work on it, never on the series."""

    __tablename__ = "occurrences"
    __table_args__ = (
        UniqueConstraint("reminder_id", "scheduled_at", "starts_at", "zone"),  # nothing fires twice
        Index(None, "platform", "again_at"),
        Index(None, "platform", "alert_at"),
        Index(None, "chat_id", "due_at"),
        Index(None, "reminder_id", "done_at"),
        NEVER_REUSE_IDS,
    )

    id: Mapped[int] = mapped_column(primary_key=True, init=False)
    reminder_id: Mapped[int] = mapped_column(ForeignKey("reminders.id", ondelete="CASCADE"), init=False)
    reminder: Mapped[Reminder] = relationship()
    chat_id: Mapped[int]
    platform: Mapped[str]  # See `Chat.fired_by`.
    scheduled_at: Mapped[datetime] = mapped_column(index=True)
    starts_at: Mapped[datetime]
    zone: Mapped[str]  # the chat's at that time
    title: Mapped[str] = mapped_column(server_default="")  # as it was then, with the reminder's own message
    due_at: Mapped[datetime]  # of its latest message
    missed: Mapped[int] = mapped_column(default=0)  # earlier repeats that it stands for
    state: Mapped[FiringState] = mapped_column(default=FiringState.OPEN)
    again_at: Mapped[datetime | None] = mapped_column(default=None)
    sent_at: Mapped[datetime | None] = mapped_column(default=None)
    insisted: Mapped[int] = mapped_column(default=0)
    message_id: Mapped[str | None] = mapped_column(default=None)  # the message that has its buttons
    done_at: Mapped[datetime | None] = mapped_column(default=None)  # when it was really done, or was skipped
    done_by: Mapped[str | None] = mapped_column(default=None)
    note: Mapped[str | None] = mapped_column(default=None)
    dosage: Mapped[Json | None] = mapped_column(default=None)  # of a dose, as it was planned then
    own_dosage: Mapped[Json | None] = mapped_column(default=None)  # what was taken in its place
    units: Mapped[float | None] = mapped_column(Float, default=None)  # what a dose takes from the stock
    unplanned: Mapped[bool] = mapped_column(default=False, server_default=false())  # a dose that was only logged
    lapsed: Mapped[bool] = mapped_column(default=False, server_default=false())  # too old to count as overdue
    waiting_since: Mapped[datetime | None] = mapped_column(default=None)  # each watcher's minutes count from here
    alert_at: Mapped[datetime | None] = mapped_column(default=None)  # when the next of them hears of it
    attended_by: Mapped[str | None] = mapped_column(default=None)  # the manager who has said "I'm on it"


class JournalEntry(Base):
    """One change to an item, a firing, a record or a setting, with what was there before."""

    __tablename__ = "journal"
    __table_args__ = (Index(None, "chat_id", "turn_id"), NEVER_REUSE_IDS)

    id: Mapped[int] = mapped_column(primary_key=True, init=False)
    chat_id: Mapped[ChatId]
    turn_id: Mapped[int]
    source_message: Mapped[str | None]
    at: Mapped[datetime] = mapped_column(index=True)
    before: Mapped[Json | None]  # None: the write made the item
    item_id: Mapped[int | None] = mapped_column(ForeignKey("items.id", ondelete="CASCADE"), index=True, init=False)
    item: Mapped[Item | None] = relationship(lazy="joined", default=None)
    version: Mapped[int] = mapped_column(default=0)  # of the item, afterwards
    firing_id: Mapped[int | None] = mapped_column(
        ForeignKey("occurrences.id", ondelete="CASCADE"), index=True, init=False
    )
    firing: Mapped[Firing | None] = relationship(default=None)
    measurement_id: Mapped[int | None] = mapped_column(init=False)
    measurement: Mapped[Measurement | None] = relationship(
        primaryjoin="foreign(JournalEntry.measurement_id) == Measurement.id", default=None
    )
    limit_id: Mapped[int | None] = mapped_column(init=False)
    limit: Mapped[MeasurementLimit | None] = relationship(
        primaryjoin="foreign(JournalEntry.limit_id) == MeasurementLimit.id", default=None
    )
    setting: Mapped[Setting | None] = mapped_column(default=None)
    undone: Mapped[bool] = mapped_column(default=False)
    person_id: Mapped[int | None] = mapped_column(default=None)  # who wrote

    @property
    def record(self) -> RecordRow | None:
        return self.measurement or self.limit
