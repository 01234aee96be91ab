"""Lists in the web app, and how it adds and edits a to-do."""

from dataclasses import replace
from datetime import timedelta
from zoneinfo import ZoneInfo

from starlette.responses import Response

from bot.features.agenda.pages import rows
from bot.features.agenda.pages.kinds import KIND_PAGES, KindPages
from bot.features.todos.commands import adding
from bot.pages import screens
from bot.pages.fields import required
from bot.pages.outcomes import Choice, Done, Question
from bot.pages.page import Form, Page
from bot.pages.registry import action, page
from bot.pages.screens import Link, Screen
from bot.views.messages import bold, first_few, short
from bot.views.translator import N_
from scheduler.agenda import overview
from scheduler.agenda.limits import MAX_AT_ONCE, Refused
from scheduler.agenda.permissions import Permission
from scheduler.agenda.writes import Agenda
from scheduler.household import queries as household
from scheduler.phrases import Reading
from scheduler.phrases.todos import Todo, implied_todo, plain_todos, split_todos
from scheduler.time.schedule import Schedule
from scheduler.todos import operations
from storage import todos
from storage.enums import ItemKind
from storage.tables import Item

MOST_OPEN, MOST_DONE = 300, 30
STILL_SHOWN = timedelta(days=7)  # after it was ticked off

screens.add(Screen("lists", N_("Lists"), "list", Permission.USE_AGENDA, position=3))


class TodoPages(KindPages):
    kind, name, icon, position = ItemKind.TODO, N_("To-do"), "list", 1
    fields = frozenset({"leads", "list", "priority", "after_done"})

    def is_meant(self, form: Form, words: str) -> bool:
        return bool(_plainly_asked(form, words))

    def add(self, form: Form, words: str) -> list[Item]:
        say, context = form.say, form.context
        asked = _plainly_asked(form, words) or split_todos(words, context.written, say.spoken, _list_names(form))
        for name, group in household.shared_lists(form.agenda).items():
            if any(each.list_name == name for each in asked):
                there = Choice(household.title_of(group), style="primary", action=f"{group.id}/add")
                raise Question(name, say("This list belongs to a group. Shall I add it there?"), [there])
        return _add_all(form, asked)

    def schedule(self, reading: Reading, zone: ZoneInfo) -> Schedule:
        return operations.due(reading, zone)

    def create(self, agenda: Agenda, title: str, schedule: Schedule, list_name: str, is_past: bool) -> Item:
        return operations.add(agenda, title, schedule, list_name)


KIND_PAGES[ItemKind.TODO] = TodoPages()


@page("lists", Permission.USE_AGENDA)
def lists(page: Page) -> Response:
    tx, chat, name = page.tx, page.chat, operations.list_called(page.agenda, page.query.text("name"))
    listed = todos.on_list(tx, chat, name, MOST_OPEN + 1)
    found = rows.rows_of(page, page, (overview.nearest(item, page.say.zone, page.now) for item in listed[:MOST_OPEN]))
    return page.render(
        "todos/lists.html",
        name=name,
        links=_links(page, name),
        dated=[row for row in found if not row.entry.schedule.is_undated],
        undated=[row for row in found if row.entry.schedule.is_undated],
        is_cut=len(listed) > MOST_OPEN,
        done=todos.done_on_list(tx, chat, name, page.now - STILL_SHOWN, MOST_DONE),
    )


@action("lists/add", Permission.USE_AGENDA)
def add(form: Form) -> Done:
    """On a named list, commas part several things."""
    words, name = required("words", form.fields.text), operations.list_called(form.agenda, form.fields.text("name"))
    text, known = (f"{name}: {words}", [name]) if name and ":" not in name else (words, [])
    asked = split_todos(text, form.context.written, form.say.spoken, known)
    added = _add_all(form, [replace(each, list_name=name or each.list_name) for each in asked])
    form.context.extras.buttons.clear()  # The to-do's own form sets a date that was in doubt.
    if not form.agenda.written:
        return Done(form.say("That is on the list already."))
    return Done(form.say("Saved: {title}", title=bold(first_few([short(item.title, 40) for item in added], 3))))


@action("lists/{item_id}/place", Permission.USE_AGENDA)
def place(form: Form, item_id: int) -> Done:
    item, before_id = form.context.item(item_id), form.fields.number("before")
    operations.place(form.agenda, item, form.context.item(before_id) if before_id else None)
    return Done(form.say("Moved: {title}", title=bold(short(item.title, 60))))


@action("lists/{item_id}/reopen", Permission.USE_AGENDA)
def reopen(form: Form, item_id: int) -> Done:
    operations.reopen(form.agenda, item := form.context.item(item_id))
    return Done(form.say("Open again: {title}", title=bold(short(item.title, 60))))


def _links(page: Page, current: str | None) -> list[Link]:
    """Return the agenda's lists, and in the visitor's own agenda also those of their groups."""
    names = sorted({*todos.list_names(page.tx, page.chat), *filter(None, [current])}, key=str.casefold)
    links = [Link(page.say.label("To-dos"), "", page.url("lists"), not current)]
    links += [Link(name, "", page.url("lists", name=name), name == current) for name in names]
    for group in rows.included(page)[1:]:
        shared = sorted(todos.list_names(page.tx, group.chat), key=str.casefold)
        links += [Link(name, "people", group.url("lists", name=name), False) for name in shared]
    return links


def _list_names(form: Form) -> list[str]:
    own = todos.list_names(form.tx, form.chat) if form.may(Permission.USE_AGENDA) else []
    return [*own, *household.shared_lists(form.agenda)]


def _plainly_asked(form: Form, words: str) -> list[Todo]:
    said = words, form.context.written, form.say.spoken
    return plain_todos(*said, _list_names(form)) or [*filter(None, [implied_todo(*said)])]


def _add_all(form: Form, asked: list[Todo]) -> list[Item]:
    if not 0 < len(asked) <= MAX_AT_ONCE:
        raise Refused("too_many_at_once" if asked else "no_text")
    return [adding.add_one(form.context, each) for each in asked]
