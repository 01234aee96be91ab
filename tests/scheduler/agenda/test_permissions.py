"""Every operation, run as every role. It is Tuesday, 2 March 2027, 09:00 in Berlin."""

from datetime import timedelta
from types import SimpleNamespace

from sqlalchemy import select
from sqlalchemy.orm import Session

from scheduler import phrases
from scheduler.agenda import access_keys, answers, overdue, plans, preferences, readings, scopes, undo
from scheduler.agenda.limits import Refused
from scheduler.agenda.permissions import Role
from scheduler.agenda.writes import Agenda, Author
from scheduler.appointments import operations as appointments
from scheduler.appointments import timetable
from scheduler.family import links, profiles
from scheduler.household import exclusions
from scheduler.household import operations as household
from scheduler.measurements import operations as measurements
from scheduler.measurements.phrases import Measured
from scheduler.measurements.values import Bounds, Value
from scheduler.medicines import doses, stock
from scheduler.medicines import operations as medicines
from scheduler.medicines.phrases.prescriptions import read_prescription
from scheduler.medicines.phrases.slots import Clock
from scheduler.medicines.plan import Quantity
from scheduler.reminders import operations as reminders
from scheduler.time.schedule import Exclusion
from scheduler.todos import operations as todos
from storage.enums import Setting
from storage.tables import Chat, Firing, Item, JournalEntry
from tests.support.family import link_up
from tests.support.world import BERLIN, instant

NOW = instant("2027-03-02 09:00")
MONDAY = instant("2027-03-08 10:00")
DAY = timedelta(days=1)
ITEMS = {
    "meeting": "/book every Monday at 10 Meeting",
    "plants": "/remind every day at 8:30am to water the plants",
    "milk": "/todo Milk",
    "bread": "/todo Bread",
    "ramipril": "/med Ramipril 5 mg at 8:30am, 30 left",
}

INSIDERS = {Role.SELF, Role.MEMBER, Role.DEPENDANT, Role.PROGRAM}
CARERS = {*INSIDERS, Role.MANAGER}


def said(words):
    return phrases.read(words, NOW.astimezone(BERLIN), "en-GB")


def on(words):
    return readings.for_appointment(said(words), BERLIN)


def line(words, agenda):
    clock = Clock(NOW.astimezone(BERLIN), preferences.day_parts(agenda.chat))
    return read_prescription(words, clock, "en-GB").prescription


# Each row holds an operation, the roles that may use it, and its arguments after the agenda.
OPERATIONS = [
    (appointments.book, CARERS, lambda it: ["Dentist", on("Friday at 10")]),
    (timetable.book_all, CARERS, lambda it: [[timetable.TimetableLine("Maths", on("Friday at 10"), None)]]),
    (Agenda.describe, INSIDERS, lambda it: [it.meeting, "Stand-up"]),
    (Agenda.annotate, INSIDERS, lambda it: [it.meeting, "Room 4"]),
    (Agenda.remind_before, INSIDERS, lambda it: [it.meeting, 60]),
    (Agenda.stop_reminding, INSIDERS, lambda it: [it.meeting]),
    (Agenda.reschedule, INSIDERS, lambda it: [it.meeting, on("Friday at 10")]),
    (Agenda.cancel, INSIDERS, lambda it: [it.meeting]),
    (plans.skip, INSIDERS, lambda it: [it.meeting, None]),
    (Agenda.set_leads, INSIDERS, lambda it: [it.meeting, [5]]),
    (scopes.skip_one, INSIDERS, lambda it: [it.meeting, MONDAY]),
    (scopes.describe_one, INSIDERS, lambda it: [it.meeting, MONDAY, {"title": "Review"}]),
    (scopes.move_one, INSIDERS, lambda it: [it.meeting, MONDAY, MONDAY + DAY, None]),
    (scopes.cancel_from, INSIDERS, lambda it: [it.meeting, MONDAY + 7 * DAY]),
    (scopes.replace_following, INSIDERS, lambda it: [it.meeting, MONDAY + 7 * DAY, on("20 March at 10")]),
    (medicines.set_purpose, CARERS, lambda it: [it.ramipril, "Blood pressure"]),
    (access_keys.add_grant, {Role.SELF}, lambda it: ["Desk", False]),
    (reminders.remind, CARERS, lambda it: ["Call the doctor", on("Friday at 10")]),
    (Agenda.insist, CARERS, lambda it: [it.plants, 10]),
    (Agenda.watch, CARERS, lambda it: [it.plants, True]),
    (Agenda.cancel, CARERS, lambda it: [it.plants]),
    (plans.pause, CARERS, lambda it: [it.plants, said("20 March")]),
    (plans.end, CARERS, lambda it: [it.plants, said("20 March")]),
    (answers.mark_done, CARERS, lambda it: [it.rung]),
    (answers.snooze, CARERS, lambda it: [it.rung, NOW + DAY / 4]),
    (answers.skip, CARERS, lambda it: [it.rung]),
    (answers.add_note, CARERS, lambda it: [it.rung, "They are still wet"]),
    (todos.add, CARERS, lambda it: ["Butter"]),
    # A manager reaches only the to-dos that they have added.
    (todos.put_on_list, INSIDERS, lambda it: [it.milk, "Shopping"]),
    (todos.prioritise, INSIDERS, lambda it: [it.milk, 1]),
    (todos.tick_off, INSIDERS, lambda it: [it.milk, NOW]),
    (todos.reopen, INSIDERS, lambda it: [it.bread]),
    (overdue.finish, INSIDERS, lambda it: [it.milk]),
    (medicines.add_medicine, CARERS, lambda it: [line("Aspirin 100 mg at 8pm", it.agenda)]),
    (medicines.replace_plan, CARERS, lambda it: [it.ramipril, line("Ramipril 10 mg at 8:30am", it.agenda)]),
    (medicines.add_to_plan, CARERS, lambda it: [it.ramipril, line("Ramipril 5 mg at 8pm", it.agenda)]),
    (medicines.rename, CARERS, lambda it: [it.ramipril, "Delix 5 mg"]),
    (medicines.retime, CARERS, lambda it: [it.ramipril, said("every day at 10am")]),
    (medicines.move_dose, CARERS, lambda it: [it.ramipril, instant("2027-03-03 08:30"), NOW + DAY]),
    (medicines.leave_out, CARERS, lambda it: [it.ramipril, [instant("2027-03-03 08:30")]]),
    (medicines.pause, CARERS, lambda it: [[it.ramipril], NOW, None]),
    (medicines.end, CARERS, lambda it: [it.ramipril, NOW + DAY]),
    (medicines.cancel, CARERS, lambda it: [it.ramipril, True]),
    (medicines.adopt, CARERS, lambda it: [it.plants]),
    (doses.take, CARERS, lambda it: [it.dose, doses.Intake()]),
    (doses.log, CARERS, lambda it: [it.ramipril, doses.Intake()]),
    (doses.skip, CARERS, lambda it: [it.dose]),
    (doses.snooze, CARERS, lambda it: [it.dose, NOW + DAY / 24]),
    (stock.recount, CARERS, lambda it: [it.ramipril, Quantity(number=20)]),
    (stock.refill, CARERS, lambda it: [it.ramipril, Quantity(number=20)]),
    (measurements.record, CARERS, lambda it: [[Measured("weight", Value(numbers=(80,)))]]),
    (measurements.set_limits, CARERS, lambda it: ["weight", Bounds(high=(90,))]),
    (household.add_anniversary, CARERS, lambda it: ["Leo's birthday", 5, 21, 2019]),
    (exclusions.leave_out, CARERS, lambda it: [it.plants, [Exclusion(name="DE")]]),
    (exclusions.leave_out, INSIDERS, lambda it: [it.meeting, [Exclusion(name="DE")]]),
    (profiles.add, {Role.SELF}, lambda it: ["Mia"]),
    (links.invite_watcher, {Role.SELF, Role.DEPENDANT}, lambda it: []),
    (preferences.change, INSIDERS, lambda it: [Setting.LEAD, preferences.Preferences(lead_minutes=5)]),
    (undo.take_back, INSIDERS, lambda it: [it.meeting_turn, 100]),
]


def things_in(agenda):
    tx = agenda.tx
    it = SimpleNamespace(agenda=agenda, **dict(zip(ITEMS, tx.scalars(select(Item).order_by(Item.id)), strict=True)))
    firings = {firing.reminder.item: firing for firing in tx.scalars(select(Firing))}
    it.rung, it.dose = firings[it.plants], firings[it.ramipril]
    it.bread.done_at = NOW
    it.meeting_turn = tx.scalars(select(JournalEntry.turn_id).filter_by(item=it.meeting)).first()
    return it


def succeeds(database, operation, arguments, role):
    """Run the operation as the chat's person, or as someone who has made none of the items, and roll it back."""
    with Session(database.engine) as tx:
        chat = tx.scalars(select(Chat).order_by(Chat.id)).first()
        person_id = chat.person_id if role == Role.SELF else 1000
        agenda = Agenda(tx, chat, NOW, Author(turn_id=1000, at=NOW, person_id=person_id, role=role))
        try:
            with agenda.consent.collecting():
                result = operation(agenda, *arguments(things_in(agenda)))
        except Refused:
            return False
        assert agenda.written or result, f"{operation.__name__} did nothing"
        return True


async def test_each_operation_works_for_its_roles_and_for_no_other(world, me):
    world.without_model()
    for command in ITEMS.values():
        await me.says(command)
    await world.at("2027-03-02 09:00")

    wrong = {}
    for operation, roles, arguments in OPERATIONS:
        found = {role for role in Role if succeeds(world.database, operation, arguments, role)}
        if found != roles:
            wrong[operation.__module__, operation.__name__] = found ^ roles
    assert wrong == {}


# What each of these people can get at is tried from their own chat, since no role is given to them elsewhere.
ATTEMPTS = {
    "/for {name}": "Amoxicillin",
    "/for {name} measure": "38.5",
    "/for {name} took Amoxicillin": "✅",
    "/for {name} invite": "start=",
}


async def reach_of(person, name):
    return {words for words, mark in ATTEMPTS.items() if mark in await person.says(words.format(name=name))}


async def fill(me, name):
    await me.says(f"/for {name} med Amoxicillin 250 mg as needed")
    await me.says(f"/for {name} measure temperature 38.5")


async def test_a_profile_is_open_to_its_carers_alone_and_closes_when_one_of_them_leaves(world, me):
    world.without_model()
    await me.says("/profile Mia")
    await fill(me, "Mia")
    assert await reach_of(world.friend, "Mia") == set()
    await link_up(me, world.friend, "/for Mia invite")
    assert await reach_of(world.friend, "Mia") == set(ATTEMPTS)
    old_list = (await world.friend.says("/for Mia")).only
    await world.friend.says("/watchers")
    await world.friend.presses("End")
    assert await reach_of(world.friend, "Mia") == set()
    for data in old_list.buttons.values():
        assert "Amoxicillin" not in await world.friend.sends_button(data, old_list)


async def test_a_second_carer_reaches_nothing_until_the_person_has_agreed(world, me):
    world.without_model()
    await link_up(me, dad := world.person(32), "/manage Dad")
    await fill(me, "Dad")
    await dad.says("/book Friday 10:00 Notary")
    await link_up(me, world.friend, "/for Dad invite")
    assert await reach_of(world.friend, "Dad") == set()
    await dad.presses("Accept")
    assert await reach_of(world.friend, "Dad") == set(ATTEMPTS)
    assert "Notary" not in await world.friend.says("/for Dad")


async def test_a_former_member_reaches_nothing_of_the_group(world, me):
    world.without_model()
    group = world.person(me.id, chat=-100)
    await group.says("/book today 12:00 Lunch")
    await world.person(world.friend.id, chat=-100).says("/today")
    assert "Lunch" in await world.friend.says("/today")
    await group.says(left_chat_member={"id": world.friend.id, "is_bot": False, "first_name": "Gone"})
    for command in "/today", "/week", "/list", "/find Lu", "/export":
        assert "Lunch" not in await world.friend.says(command)
    assert "Person12" not in str((await group.says("/assign 1")).only.buttons)
