"""How the web app adds and edits an appointment."""

from zoneinfo import ZoneInfo

from bot.features.agenda.commands import requests
from bot.features.agenda.pages.kinds import KIND_PAGES, KindPages
from bot.pages.page import Form
from bot.views.translator import N_
from scheduler.agenda import readings
from scheduler.agenda.writes import Agenda
from scheduler.appointments import operations
from scheduler.phrases import Reading
from scheduler.time.schedule import Schedule
from storage.enums import ItemKind
from storage.tables import Item


class AppointmentPages(KindPages):
    kind, name, icon, position = ItemKind.APPOINTMENT, N_("Appointment"), "calendar", 4
    fields = frozenset({"all_day", "end_time", "end_date", "location", "participants", "leads"})

    def is_meant(self, form: Form, words: str) -> bool:
        asked = requests.of_command(form.context, self.kind, words)
        return any(each.when or each.guess or each.refusal or each.omission for each in asked)

    def schedule(self, reading: Reading, zone: ZoneInfo) -> Schedule:
        return readings.for_appointment(reading, zone)

    def create(self, agenda: Agenda, title: str, schedule: Schedule, list_name: str, is_past: bool) -> Item:
        return operations.book(agenda, title, schedule, is_past=is_past)


KIND_PAGES[ItemKind.APPOINTMENT] = AppointmentPages()
