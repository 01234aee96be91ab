"""What the pages for any item ask of its kind. A capability registers its own in `KIND_PAGES`."""

from collections.abc import Callable
from zoneinfo import ZoneInfo

from markupsafe import Markup

from bot.features.agenda.commands import requests
from bot.features.agenda.kinds import REQUESTED
from bot.pages.page import Form, Page
from bot.views import items, rules
from bot.views import readings as reading_views
from bot.views.translator import Translator
from scheduler.agenda import overview
from scheduler.agenda.kinds import kind_of
from scheduler.agenda.next_due import schedule_of
from scheduler.agenda.writes import Agenda, active_reminders
from scheduler.phrases import Reading, Request
from scheduler.time.schedule import Schedule
from storage.enums import ItemKind
from storage.tables import Item


class NeedsDetails(Exception):
    """The words do not say enough, so the rest is asked for in the form."""

    def __init__(self, title: str, why: Markup) -> None:
        self.title, self.why = title, why


class KindPages:
    kind: ItemKind
    name: str  # not yet translated
    icon: str
    position: int  # among the kinds that words are tried as
    fields: frozenset[str] = frozenset()  # those of the shared form that it has beyond the usual ones
    has_own_form = False

    def url(self, page: Page, item: Item, **query: object) -> str:
        """Return the address of the page on which the item is changed."""
        return page.url(f"items/{item.id}", **query)

    def new_url(self, page: Page, words: str = "", **query: object) -> str:
        """Return the address of the form for a new item. `words` are what was typed for it, if anything."""
        return page.url("items/new", kind=self.kind, **query)

    def is_meant(self, form: Form, words: str) -> bool:
        """Return whether the words ask for an item of this kind. The kinds are tried by their position."""
        raise NotImplementedError

    def add(self, form: Form, words: str) -> list[Item]:
        """Store what the words ask for. The person sees the result before it is kept."""
        return [self.store(form, request) for request in requests.of_command(form.context, self.kind, words)]

    def store(self, form: Form, request: Request) -> Item:
        if request.refusal:
            raise request.refusal
        likeliest, requested = request.guess or request, REQUESTED[self.kind]
        if not (likeliest.when and likeliest.text):
            raise NeedsDetails(request.text, form.say("I need a title and a time for that."))
        if doubt := reading_views.doubt(form.say, request.unread):
            form.note(doubt)
        return requested.store(
            form.context, likeliest, requests.schedule_for(form.context, self.kind, form.context.zoned(likeliest.when))
        )

    def facts(self, say: Translator, item: Item) -> list[tuple[str, str]]:
        """Return what is stored of an item, each fact with its icon."""
        entry = overview.nearest(item, say.zone, say.now)
        facts = [
            ("clock", items.when(say, entry.schedule, entry.start, entry.end)),
            ("repeat", repeat_in_words(say, entry.schedule)),
            *(("repeat", items.exclusion(say, each)) for each in entry.schedule.exclusions),
            ("place", item.location),
            ("list", item.list_name),
            ("bell", ", ".join(leads_in_words(say, item))),
        ]
        return [(icon, text) for icon, text in facts if text]

    def schedule(self, reading: Reading, zone: ZoneInfo) -> Schedule:
        """Return the schedule for the times in the shared form."""
        raise NotImplementedError

    def create(self, agenda: Agenda, title: str, schedule: Schedule, list_name: str, is_past: bool) -> Item:
        raise NotImplementedError


def leads_in_words(say: Translator, item: Item) -> list[str]:
    morning = say.label("on the morning of the day") if schedule_of(item).all_day else None
    leads = [each.minutes_before for each in active_reminders(item) if kind_of(item).has_lead_times]
    return [morning if morning and not minutes else items.lead(say, minutes) for minutes in leads]


def repeat_in_words(say: Translator, schedule: Schedule, with_times: bool = True) -> Markup | None:
    if schedule.after_done:
        return rules.after_done(say, schedule.after_done)
    return rules.in_words(say, schedule, with_times) if schedule.repeats else None


KIND_PAGES: dict[ItemKind, KindPages] = {}
# Each draws a capability's own part of Today, such as the doses, or returns None if it has nothing for today.
TODAY_SECTIONS: list[Callable[[Page], Markup | None]] = []
