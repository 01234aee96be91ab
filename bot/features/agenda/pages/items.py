"""The form of an appointment, a reminder or a to-do, and moving one in the calendar."""

from datetime import datetime, time
from http import HTTPStatus

from markupsafe import Markup
from starlette.responses import RedirectResponse, Response

from bot.features.agenda.pages import item_fields, item_times
from bot.features.agenda.pages.adding import clashes
from bot.features.agenda.pages.item_fields import KEEP, NEVER, TIME_FIELDS
from bot.features.agenda.pages.kinds import KIND_PAGES, KindPages, leads_in_words, repeat_in_words
from bot.pages.fields import Fields, required
from bot.pages.outcomes import Choice, Done, Problem, Question
from bot.pages.page import Form, Page
from bot.pages.registry import action, page
from bot.views import items
from bot.views.calendars import whereabouts
from bot.views.messages import bold, dotted, short
from scheduler.agenda import moving, overview, scopes
from scheduler.agenda.kinds import KINDS, kind_of
from scheduler.agenda.limits import INSIST_MINUTES, Refused
from scheduler.agenda.next_due import schedule_of
from scheduler.agenda.overview import Entry
from scheduler.agenda.permissions import Permission
from scheduler.agenda.plans import editor_of
from scheduler.agenda.writes import GRACE
from scheduler.household import operations as household
from scheduler.phrases import Reading
from scheduler.todos import operations as todos
from storage import todos as stored_todos
from storage.enums import ItemKind, Priority
from storage.tables import Item

ONE, FOLLOWING = "one", "following"
TEXTS = frozenset({"title", "location", "notes"})
ENDS = frozenset({"end_time", "end_date"})
OF_ONE_DATE = TEXTS | ENDS | {"date", "time"}  # the fields in which one date of a series can differ


@page("open/{item_id}", Permission.OPEN_ITEM)
def open_item(page: Page, item_id: int) -> Response:
    """Lead from a card to the item's page, or to the start if the item is gone."""
    try:
        item = page.context.item(item_id)
    except Refused:
        return RedirectResponse(page.url(""), HTTPStatus.SEE_OTHER)
    return RedirectResponse(KIND_PAGES[item.kind].url(page, item), HTTPStatus.SEE_OTHER)


@page("items/new", Permission.OPEN_ITEM)
def new(page: Page) -> Response:
    kind, query = _kind_named(page.query.text("kind")), page.query
    is_todo = KINDS[kind.kind].stays_until_done
    usual = {
        "repeat": NEVER,
        "leads": 0 if is_todo else page.chat.lead_minutes,
        "date": None if is_todo else page.say.now.date(),
    }
    values = Fields.of(usual | {name: query.text(name) for name in ("title", "date", "time", "list") if name in query})
    others = [each for each in KIND_PAGES.values() if not each.has_own_form]
    kept = {name: text for name, text in query if name in ("title", "date", "time", "back")}
    tabs = [(each, each.new_url(page, **kept)) for each in sorted(others, key=lambda each: -each.position)]
    return _render(page, kind, None, values, tabs=tabs)


@page("items/{item_id}", Permission.OPEN_ITEM)
def edit(page: Page, item_id: int) -> Response:
    item = page.context.item(item_id)
    entry = item_fields.entry_at(page, item, page.query.moment("at"))
    values = item_fields.values_of(page, entry)
    return _render(page, _kind_named(item.kind), entry, values, where=whereabouts(page.tx, page.say, item))


@action("items/new", Permission.OPEN_ITEM)
def create(form: Form) -> Done:
    say, fields, kind = form.say, form.fields, _kind_named(form.fields.text("kind"))
    schedule, reading = item_times.schedule_from(form, kind), item_times.reading_of(form, kind)
    has_begun = reading is not None and reading.start + schedule.slack < form.now - GRACE
    is_past = has_begun and KINDS[kind.kind].takes_time and not schedule.repeats
    if is_past:
        form.confirm(say.label("That time has passed"), say("Shall I keep it as a record?"), say.label("Save"))
    item = kind.create(form.agenda, required("title", fields.text), schedule, fields.text("list"), is_past)
    given = {name for name in item_fields.labels(form, kind) if name in fields or name == "leads"} - {"title", "list"}
    has_default_lead = KINDS[kind.kind].takes_time and fields.numbers("leads") == [form.chat.lead_minutes]
    if is_past or (has_default_lead and "insist" not in given):  # The default is left out if it is too late for it.
        given.discard("leads")
    _apply(form, item, given)
    return _saved(form, item, "calendar")


@action("items/{item_id}", Permission.OPEN_ITEM)
def save(form: Form, item_id: int) -> Done:
    item = form.context.item(item_id)
    kind, entry = _kind_named(item.kind), item_fields.entry_at(form, item, form.fields.moment("at"))
    current = item_fields.values_of(form, entry)
    choices = item_fields.options(form, kind, item, current)
    words = {f"{name}={value}": text for name, each in choices.items() for value, text in each.items()}
    if not (changed := form.changes(current, item_fields.labels(form, kind), words)):
        return Done(form.say("Nothing was changed."), form.onward("calendar"))
    reading = item_times.reading_of(form, kind) if changed & TIME_FIELDS else None
    keeps_shape = "repeat" not in changed and (not reading or reading.has_time != entry.schedule.all_day)
    has_lost_end = bool(changed & ENDS and reading and not reading.end)
    if reading and entry.schedule.is_undated:  # Otherwise it would get reminders that the form has not shown.
        changed |= {"leads"}
    texts = {name: form.fields.text(name) for name in changed & TEXTS}
    if not item.repeats:
        _reschedule(form, kind, entry, changed)
    elif (
        _scope(form, entry, keeps_shape and changed <= OF_ONE_DATE and all(texts.values()) and not has_lost_end) == ONE
    ):
        if texts:
            scopes.describe_one(form.agenda, item, entry.start, texts)
        if reading:
            scopes.move_one(
                form.agenda, item, entry.start, reading.start, kind.schedule(reading, form.say.zone).minutes
            )
        return _saved(form, item, "calendar", reading.start if reading else entry.start)
    else:
        item = _change_following(form, kind, entry, changed, reading, keeps_shape)
    _apply(form, item, changed)
    return _saved(form, item, "calendar")


@action("items/{item_id}/cancel", Permission.OPEN_ITEM)
def cancel(form: Form, item_id: int) -> Done:
    item = form.context.item(item_id)
    entry = _as_seen(form, item)
    if not item.repeats:
        form.agenda.cancel(item)
    elif _scope(form, entry) == ONE:
        scopes.skip_one(form.agenda, item, entry.start)
    else:
        scopes.cancel_from(form.agenda, item, entry.start)
    return Done(form.say("Deleted: {title}", title=bold(short(entry.title, 60))), form.onward("calendar"))


@action("items/{item_id}/move", Permission.OPEN_ITEM)
def move(form: Form, item_id: int) -> Done:
    """Move what was dragged. Without a time, it keeps the one that it has."""
    item, zone = form.context.item(item_id), form.say.zone
    entry, is_timed = _as_seen(form, item), not schedule_of(item).all_day
    _kind_named(item.kind)
    at = (form.fields.clock("time") or entry.start.astimezone(zone).time()) if is_timed else time()
    to = Reading(datetime.combine(required("date", form.fields.day), at, zone), has_time=is_timed, has_day=True)
    if not item.repeats:
        editor_of(item).move(form.agenda, item, to)
    elif _scope(form, entry) == ONE:
        scopes.move_one(form.agenda, item, entry.start, to.start, None)
    else:
        item = _move_following(form, entry, to, entry.schedule.minutes)
    return _saved(form, item, None, to.start)


def _render(page: Page, kind: KindPages, entry: Entry | None, values: Fields, **more: object) -> Response:
    return page.render(
        "agenda/item.html",
        kind=kind,
        entry=entry,
        values=values,
        labels=item_fields.labels(page, kind),
        options=item_fields.options(page, kind, entry.item if entry else None, values),
        needs_time=not KINDS[kind.kind].stays_until_done,
        lists=stored_todos.list_names(page.tx, page.chat) if page.may(Permission.USE_AGENDA) else [],
        **more,
    )


def _kind_named(name: str) -> KindPages:
    """Return a kind that uses the shared form."""
    kind = next((each for each in KIND_PAGES.values() if each.kind == (name or ItemKind.APPOINTMENT)), None)
    if not kind or kind.has_own_form:
        raise Refused("gone")
    return kind


def _as_seen(form: Form, item: Item) -> Entry:
    """Return the date that a button was drawn for, unless the item has been changed since."""
    if required("version", form.fields.number) != item.version:
        raise Problem(form.say("This was changed meanwhile, so I did nothing. Please look at it again."))
    return item_fields.entry_at(form, item, form.fields.moment("at"))


def _scope(form: Form, entry: Entry, fits_one: bool = True) -> str:
    say, allowed = form.say, {FOLLOWING: form.say.label("This and all following")}
    if fits_one:
        allowed = {ONE: say.label("Only this one")} | allowed
    if (scope := form.fields.text("scope")) in allowed:
        return scope
    when = Markup.escape(items.when(say, entry.schedule, entry.start, entry.end))
    choices = [Choice(label, {"scope": name}) for name, label in allowed.items()]
    raise Question(say.label("“{title}” repeats", title=short(entry.title, 60)), when, choices)


def _reschedule(form: Form, kind: KindPages, entry: Entry, changed: set[str]) -> None:
    if times := changed & TIME_FIELDS:
        schedule = item_times.schedule_from(form, kind, entry)
        if times <= ENDS:  # It may have begun.
            moving.resize(form.agenda, entry.item, schedule.minutes)
        else:
            form.agenda.reschedule(entry.item, schedule)


def _change_following(
    form: Form, kind: KindPages, entry: Entry, changed: set[str], reading: Reading | None, keeps_shape: bool
) -> Item:
    """Return the item that has this date and those after it, with the form's times."""
    agenda, item, start = form.agenda, entry.item, entry.start
    own = scopes.date_at(agenda, item, start).change
    if overridden := [name for name in changed & TEXTS if own and getattr(own, name)]:
        scopes.describe_one(agenda, item, start, dict.fromkeys(overridden, ""))
    if not changed & TIME_FIELDS:
        return scopes.following(agenda, item, start)
    if entry.end < form.now and not kind_of(item).stays_until_done:
        raise Problem(form.say("This date has passed. Open a coming one to change the series."))
    if not (reading and keeps_shape and form.fields.text("repeat") == KEEP):
        return scopes.replace_following(agenda, item, start, item_times.schedule_from(form, kind, entry))
    if changed & TIME_FIELDS != {"until"}:
        item = _move_following(form, entry, reading, kind.schedule(reading, form.say.zone).minutes)
    if "until" in changed:
        scopes.set_last_day(agenda, item, form.fields.day("until"))
    return item


def _move_following(form: Form, entry: Entry, to: Reading, minutes: int | None) -> Item:
    try:
        return scopes.move_following(form.agenda, entry.item, entry.start, to, minutes)
    except Refused as refusal:
        if refusal.reason != "needs_whole_rule":
            raise
        raise Problem(
            form.say("That does not fit how it repeats. Choose the repeat again in its form."), "repeat"
        ) from None


def _apply(form: Form, item: Item, changed: set[str]) -> None:
    """Store the changed fields, other than those for the times."""
    agenda, fields = form.agenda, form.fields
    if "insist" in fields and schedule_of(item).is_undated and "insist" in changed:
        raise Problem(form.say("Please choose a date."), "date")
    if "title" in changed:
        agenda.describe(item, title=required("title", fields.text))
    if "location" in changed:
        agenda.describe(item, location=fields.text("location"))
    if "participants" in changed:
        agenda.describe(item, participants=fields.text("participants").split(","))
    if "notes" in changed:
        agenda.annotate(item, fields.text("notes"))
    if "leads" in changed and not schedule_of(item).is_undated:
        agenda.set_leads(item, fields.numbers("leads"))
    if changed & {"insist", "leads"}:
        agenda.insist(item, INSIST_MINUTES if "insist" in fields else None)
    if "watched" in changed:
        agenda.watch(item, "watched" in fields)
    if "list" in changed:
        todos.put_on_list(agenda, item, fields.text("list"))
    if "priority" in changed:
        todos.prioritise(agenda, item, next((each for each in Priority if each == fields.number("priority")), None))
    if "people" in changed:
        household.assign(agenda, item, fields.numbers("people"))


def _saved(form: Form, item: Item, usual_page: str | None, start: datetime | None = None) -> Done:
    """Confirm with the time that is stored."""
    form.tx.flush()
    say, entry = (
        form.say,
        item_fields.entry_at(form, item, start) if start else overview.nearest(item, form.say.zone, form.now),
    )
    if not entry.schedule.is_undated:
        repeat = None if form.fields.text("scope") == ONE else repeat_in_words(say, entry.schedule)
        leads = ", ".join(leads_in_words(say, item))
        form.note(dotted(items.when(say, entry.schedule, entry.start, entry.end), repeat, leads and f"🔔 {leads}"))
    for warning in clashes(form, item):
        form.note(warning)
    return Done(say("Saved: {title}", title=bold(short(entry.title, 60))), usual_page and form.onward(usual_page))
