"""How the web app adds and edits a reminder."""

from zoneinfo import ZoneInfo

from bot.features.agenda.commands import requests
from bot.features.agenda.pages.kinds import KIND_PAGES, KindPages
from bot.pages.page import Form
from bot.views.translator import N_
from scheduler.agenda import readings
from scheduler.agenda.writes import Agenda
from scheduler.phrases import Reading
from scheduler.reminders import operations
from scheduler.time.schedule import Schedule
from storage.enums import ItemKind
from storage.tables import Item


class ReminderPages(KindPages):
    kind, name, icon, position = ItemKind.REMINDER, N_("Reminder"), "bell", 2

    def is_meant(self, form: Form, words: str) -> bool:
        form.context.reword(words)
        return bool(requests.plain_requests(form.context))

    def add(self, form: Form, words: str) -> list[Item]:
        form.context.reword(words)
        return [self.store(form, each) for each in requests.plain_requests(form.context)] or super().add(form, words)

    def schedule(self, reading: Reading, zone: ZoneInfo) -> Schedule:
        return readings.for_reminder(reading, zone)

    def create(self, agenda: Agenda, title: str, schedule: Schedule, list_name: str, is_past: bool) -> Item:
        return operations.remind(agenda, title, schedule)


KIND_PAGES[ItemKind.REMINDER] = ReminderPages()
