"""A made-up household for `terminbot web --demo`. It is written by the same operations as anyone's."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import datetime, time, timedelta
from random import Random

from bot.chat import access
from bot.chat.services import Services
from scheduler import phrases
from scheduler.agenda import preferences, readings
from scheduler.agenda.writes import Agenda, Author
from scheduler.appointments import operations as appointments
from scheduler.family import profiles
from scheduler.household import operations as household
from scheduler.measurements import operations as measurements
from scheduler.measurements.phrases import Measured
from scheduler.measurements.values import Quantity, Value
from scheduler.medicines import doses
from scheduler.medicines import operations as medicines
from scheduler.medicines.doses import Intake
from scheduler.medicines.phrases.prescriptions import read_prescription
from scheduler.medicines.phrases.slots import Clock
from scheduler.reminders import operations as reminders
from scheduler.todos import operations as todos
from storage import chats, journal, members, outbox, people
from storage.database import Tx
from storage.enums import OutboxState, Priority
from storage.tables import AccountId, Channel, Chat

LOCALE, PAST_DAYS, SKIPPED_SHARE = "en-GB", 20, 0.04
OWN_APPOINTMENTS = {
    "Team meeting": ("every Monday and Thursday from 9:30 to 10:30", None),
    "Yoga": ("every Wednesday from 18:00 to 19:15", None),
    "Lunch with Sam": ("{0} from 12:30 to 13:30", "Café Aurora"),
    "Dentist": ("{1} from 15:00 to 16:00", "Hamburg"),
    "Car inspection": ("{5} from 8:00 to 9:30", None),
    "Train to the coast": ("{11} from 10:00 to 13:00", None),
}
SHARED_APPOINTMENTS = {
    "Swimming lesson": ("every Tuesday from 16:00 to 17:00", None),
    "Dinner with friends": ("{0} from 19:00 to 21:00", None),
    "Market": ("every Saturday from 10:00 to 11:30", None),
}
OWN_MEDICINES = ["Vitamin D 1000 IU every day at 8am, 60 left"]
DADS_MEDICINES = [
    "Metoprolol 47.5 mg 1-0-1/2, 90 left",
    "Ramipril 5 mg every day at 8am, 24 left",
    "Warfarin 5 mg at 6pm, 1 tablet on Mon, Wed and Fri, half a tablet on other days",
    "Ibuprofen 400 mg as needed, at least 6 hours apart",
]


def fill(services: Services, tx: Tx) -> None:
    now = services.clock.now().replace(microsecond=0)
    own = access.operators_chat(tx, services.settings, LOCALE, now)
    author = Author(journal.SYNC_TURN, now - timedelta(days=PAST_DAYS), person_id=own.person_id)
    mine = Agenda(tx, own, author.at, author)
    dads = Agenda(tx, tx.get_one(Chat, profiles.add(mine, "Dad").chat_id), author.at, author)
    shared = Agenda(tx, _group(tx, own, now), author.at, author)
    _book(mine, OWN_APPOINTMENTS, now)
    _book(shared, SHARED_APPOINTMENTS, now)
    _book(dads, {"Cardiologist": ("{2} from 11:00 to 12:00", None)}, now)
    _add_lists(mine, shared, now)
    chance = Random(1)
    _add_medicines(mine, OWN_MEDICINES, now, chance)
    _add_medicines(dads, DADS_MEDICINES, now, chance)
    _add_readings(_at(dads, now), chance)
    tx.flush()
    for row in outbox.unsent_on(tx, own.channel):  # The past is no news.
        row.state = OutboxState.DROPPED


def _group(tx: Tx, own: Chat, now: datetime) -> Chat:
    platform = access.OPERATOR.platform
    channel = Channel(platform=platform, address="home")
    group = Chat(
        created_at=now, is_group=True, admitted_by=own.person_id, title="Home", zone=own.zone, channels=[channel]
    )
    chats.add(tx, group)
    for name, account in {"You": access.OPERATOR, "Sam": AccountId(platform, "sam")}.items():
        members.note(tx, group, people.find_or_add(tx, account, now.date()).id, name, None)
    return group


def _at(agenda: Agenda, moment: datetime) -> Agenda:
    return Agenda(agenda.tx, agenda.chat, moment, replace(agenda.author, at=moment))


def _read(agenda: Agenda, words: str, now: datetime) -> phrases.Reading:
    """In the words, "{2}" is the day after tomorrow."""
    days = [(now.astimezone(agenda.zone) + timedelta(days=number)).date() for number in range(PAST_DAYS)]
    return phrases.read(words.format(*days), agenda.now.astimezone(agenda.zone), LOCALE)


def _book(agenda: Agenda, wanted: Mapping[str, tuple[str, str | None]], now: datetime) -> None:
    for title, (words, place) in wanted.items():
        item = appointments.book(agenda, title, readings.for_appointment(_read(agenda, words, now), agenda.zone), place)
        if item.starts_at > now + timedelta(hours=1):
            _at(agenda, now).remind_before(item, 30)


def _add_lists(mine: Agenda, shared: Agenda, now: datetime) -> None:
    mine, shared = _at(mine, now), _at(shared, now)
    for title in "Oat milk", "Tomatoes", "Coffee", "Bread", "Washing-up liquid":
        todos.add(shared, title, list_name="Shopping")
    household.assign(shared, todos.add(shared, "Clear the cellar"), [shared.chat.members[-1].person_id])
    todos.prioritise(mine, todos.add(mine, "Renew the passport"), Priority.HIGH)
    todos.add(mine, "Find a plumber")
    for title, words in {"Return the library books": "{0}", "Send the tax forms": "{6}"}.items():
        item = todos.add(mine, title, todos.due(_read(mine, words, now), mine.zone))
        mine.stop_reminding(item)
    reminders.remind(mine, "Call Mum", readings.for_reminder(_read(mine, "every Sunday at 17:00", now), mine.zone))


def _add_medicines(agenda: Agenda, lines: Iterable[str], now: datetime, chance: Random) -> None:
    clock = Clock(agenda.now.astimezone(agenda.zone), preferences.day_parts(agenda.chat))
    for line in lines:
        item = medicines.add_medicine(agenda, read_prescription(line, clock, LOCALE).prescription)
        while (due := item.reminders[0].next_start) and due <= now:
            if chance.random() < SKIPPED_SHARE and now - due > timedelta(days=1):
                doses.skip_due(_at(agenda, due), item)
            else:
                doses.log(_at(agenda, min(due + timedelta(minutes=chance.randrange(20)), now)), item, Intake())


def _add_readings(agenda: Agenda, chance: Random) -> None:
    for days in range(PAST_DAYS, 0, -2):
        at = datetime.combine(agenda.now.astimezone(agenda.zone) - timedelta(days=days), time(8), agenda.zone)
        pressure = Value(numbers=(128 + days // 2 + chance.randrange(9), 80 + chance.randrange(8)))
        weight = Value(numbers=(round(78 + chance.random(), 1),), unit="kg")
        measurements.record(
            agenda, [Measured(Quantity.BLOOD_PRESSURE, pressure, at), Measured(Quantity.WEIGHT, weight, at)]
        )
