"""Hypothesis drives the agenda, the alarm and delivery in any order, and a simple model says what must arrive."""

import asyncio
import sys
from contextlib import closing
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path
from shutil import copyfile
from tempfile import TemporaryDirectory

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, precondition, rule, run_state_machine_as_test

from scheduler.agenda import answers, undo
from scheduler.agenda.writes import Agenda, Author
from scheduler.alarm import Alarm
from scheduler.appointments import operations as appointments
from scheduler.delivery.courier import ChatGone, ChatLocked, Courier, TryLater
from scheduler.delivery.news import Backlog
from scheduler.delivery.pacing import Limits
from scheduler.delivery.sender import Delivery
from scheduler.reminders import operations as reminders
from scheduler.time.schedule import Schedule
from storage import chats, firings, items
from storage.database import Database
from storage.schema import migrate
from tests.support.chats import add_chat
from tests.support.world import MovedClock

QUICK = settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=20,
    stateful_step_count=30,
    suppress_health_check=list(HealthCheck),
)
HOUR, DAY = timedelta(hours=1), timedelta(days=1)
# Few values, so that times often coincide.
hours_ahead, positions = st.integers(1, 4), st.integers(0, 9)


@dataclass
class Plan:
    """The model of one item. An announcement is a start and a lead time."""

    id: int
    start: datetime
    leads: set
    is_daily: bool
    is_cancelled: bool = False
    owed: dict = field(default_factory=dict)  # announcement: when it is due
    arrived: dict = field(default_factory=dict)  # announcement: its occurrence's id
    snoozed_starts: set = field(default_factory=set)

    def aim(self, start, now):
        """What has been announced is not announced again, and a lead time that has passed comes at once."""
        self.start = start
        wanted = {(start, lead) for lead in self.leads} - self.arrived.keys()
        self.owed = {(start, lead): max(start - lead * HOUR, now) for start, lead in wanted}

    def pay(self, now):
        """What is due, each with the number of earlier days that it stands for."""
        if self.is_daily and self.owed and self.start <= now:
            missed = (now - self.start) // DAY
            latest = self.start + missed * DAY
            self.aim(latest + DAY, now)
            return [(self.id, latest, 0, missed)]
        due = [announcement for announcement, at in self.owed.items() if at <= now]
        self.owed = {announcement: at for announcement, at in self.owed.items() if at > now}
        return [(self.id, *announcement, 0) for announcement in due]


class OneChat(RuleBasedStateMachine):
    def __init__(self, empty_database):
        super().__init__()
        self.folder, self.runner, self.clock = TemporaryDirectory(), asyncio.Runner(), MovedClock()
        self.database = Database(f"sqlite:///{copyfile(empty_database, Path(self.folder.name, 'bot.db'))}")
        self.chat_id = self.commit(lambda tx: add_chat(tx, "test", 1, self.clock.wall, zone="UTC").id)
        self.plans, self.received, self.refusal, self.turns = {}, [], None, 0
        self.restart()

    def teardown(self):
        with self.folder, self.runner, closing(self.database):
            if not sys.exception():
                self.time_passes(5, alarm_rings=False)
                self.all_that_is_due_arrives_once_and_nothing_else()

    def commit(self, work):
        return self.runner.run(self.database.run(work))

    def write(self, change, written_at=None):
        self.turns += 1
        now, author = self.clock.wall, Author(self.turns, written_at or self.clock.wall)
        return self.commit(lambda tx: change(Agenda(tx, chats.lock(tx, self.chat_id), now, author)))

    def change(self, plan, how, written_at=None):
        self.write(lambda agenda: how(agenda, items.by_id(agenda.tx, agenda.chat, plan.id)), written_at)

    def standing(self):
        return [plan for plan in self.plans.values() if not plan.is_cancelled]

    def single(self):
        return [plan for plan in self.standing() if not plan.is_daily]

    def snoozable(self):
        return [(plan, said) for plan in self.single() for said in plan.arrived if said[0] == plan.start]

    @initialize(hours=hours_ahead, leads=st.sets(st.integers(0, 3), min_size=1))
    def begin(self, hours, leads):
        self.book(hours, leads)

    @rule(hours=hours_ahead, leads=st.sets(st.integers(0, 3), min_size=1))
    def book(self, hours, leads):
        def booking(agenda):
            item = appointments.book(agenda, "Appointment", _at(start))
            for lead in leads:
                agenda.remind_before(item, lead * 60)
            return item

        start = self.clock.wall + hours * HOUR
        self.add(Plan(self.write(booking).id, start, leads, is_daily=False))

    @rule(hours=hours_ahead, is_daily=st.booleans())
    def remind(self, hours, is_daily):
        start = self.clock.wall + hours * HOUR
        item = self.write(
            lambda agenda: reminders.remind(agenda, "Reminder", _at(start, rules=("FREQ=DAILY",) * is_daily))
        )
        self.add(Plan(item.id, start, {0}, is_daily))

    def add(self, plan):
        self.plans[plan.id] = plan
        plan.aim(plan.start, self.clock.wall)

    @precondition(single)
    @rule(position=positions, hours=hours_ahead, hours_unread=st.sampled_from([0, 0, 1, 5]))
    def move(self, position, hours, hours_unread):
        plan, written_at = _pick(self.single(), position), self.clock.wall
        start = written_at + hours * HOUR
        # Back to a time that was announced and then snoozed, the snooze may or may not have survived.
        if start != plan.start and start not in plan.snoozed_starts:
            self.time_passes(hours_unread, alarm_rings=True)
            self.change(plan, lambda agenda, item: agenda.reschedule(item, _at(start)), written_at)
            plan.aim(start, written_at)

    @precondition(standing)
    @rule(position=positions, and_undo=st.booleans())
    def cancel(self, position, and_undo):
        self.change(plan := _pick(self.standing(), position), Agenda.cancel)
        if and_undo and all(at > self.clock.wall for at in plan.owed.values()):
            cancelling_turn = self.turns
            self.write(lambda agenda: undo.take_back(agenda, cancelling_turn, 10))
        else:
            plan.is_cancelled, plan.owed = True, {}

    @precondition(snoozable)
    @rule(position=positions, hours=st.none() | hours_ahead)
    def snooze_or_mark_done(self, position, hours):
        plan, announcement = _pick(self.snoozable(), position)
        until = hours and self.clock.wall + hours * HOUR

        def answer(agenda):
            firing = firings.by_id(agenda.tx, agenda.chat, plan.arrived[announcement])
            return answers.snooze(agenda, firing, until) if until else answers.mark_done(agenda, firing)

        self.write(answer)
        plan.owed.pop(announcement, None)
        if until:
            plan.owed[announcement] = until
            plan.snoozed_starts.add(plan.start)

    @rule(hours=st.sampled_from([1, 1, 2, 3, 50]), alarm_rings=st.booleans())
    def time_passes(self, hours, alarm_rings):
        self.clock.wall += hours * HOUR
        if alarm_rings:
            self.runner.run(self.alarm.fire_due())

    @rule()
    def restart(self):
        courier = Courier("test", Limits(1000), _render, self.send, _gave_up, lambda *_: None, lambda *_: None)
        self.alarm, self.delivery = (
            Alarm(self.database, self.clock, ["test"]),
            Delivery(self.database, self.clock, courier, Backlog(self.clock)),
        )

    @rule(refusal=st.sampled_from([TryLater(), TryLater(5), ChatGone(), ChatLocked()]))
    def sending_fails(self, refusal):
        self.refusal = refusal
        self.runner.run(self.work())
        self.refusal = None

    @rule()
    def all_that_is_due_arrives_once_and_nothing_else(self):
        self.commit(lambda tx: chats.set_paused(tx, chats.lock(tx, self.chat_id), False))
        self.runner.run(self.work())
        received, self.received = self.received, []
        for (item_id, start, lead, _), firing_id in received:
            self.plans[item_id].arrived[start, lead] = firing_id
        due = [entry for plan in self.plans.values() for entry in plan.pay(self.clock.wall)]
        assert sorted(entry for entry, _ in received) == sorted(due)

    async def work(self):
        await self.alarm.fire_due()
        self.clock.elapsed += 3600
        while await self.delivery.step() < 0.1 or self.delivery.flights:
            await asyncio.gather(*self.delivery.flights)
            self.clock.elapsed += 0.001

    async def send(self, _, message):
        if self.refusal:
            raise self.refusal
        self.received += message
        return len(self.received) + 1


def _render(tx, chat, row, firings, now):
    return [
        ((f.reminder.item_id, f.starts_at, f.reminder.minutes_before // 60, f.missed), f.id)
        for f in firings
        if row.kind == "reminder"
    ]


def _gave_up(tx, chat, row, now):
    raise AssertionError(row.reason)


def _at(start, **more):
    return Schedule(start=start.replace(tzinfo=None), zone="UTC", **more)


def _pick(choices, position):
    return choices[position % len(choices)]


def test_what_arrives_is_what_the_model_owes(tmp_path):
    with closing(Database(f"sqlite:///{tmp_path}/empty.db")) as database:
        migrate(database)
    run_state_machine_as_test(lambda: OneChat(tmp_path / "empty.db"), settings=QUICK)
