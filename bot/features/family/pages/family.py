"""Family: each person who is looked after, invitations, and who may do what."""

from dataclasses import dataclass

from starlette.responses import Response

from bot.features.agenda.pages import rows
from bot.features.family.views import watches as views
from bot.features.medicines.pages.doses import DoseRow, rows_of_today
from bot.pages import screens
from bot.pages.fields import Fields, required
from bot.pages.outcomes import Done, Problem
from bot.pages.page import Form, Page
from bot.pages.registry import action, page
from bot.pages.screens import Screen
from bot.tools.context import NeedsZone
from bot.views.messages import bold
from bot.views.translator import N_
from scheduler.agenda import preferences
from scheduler.agenda.next_due import DAY, TICK
from scheduler.agenda.permissions import Permission
from scheduler.family import carers, links, operations, profiles, queries, summaries
from scheduler.family.links import DEFAULT_MINUTES, LINK_LIFE
from scheduler.family.queries import Side
from scheduler.medicines import queries as medicines
from scheduler.medicines.plan import plan_of
from storage.tables import Watch

MOST_COMING = 50
WAITS = 10, 20, 30, 60, 120  # minutes

screens.add(Screen("family", N_("Family"), "people", Permission.WATCH, position=5, is_personal=True))


@dataclass(frozen=True)
class Glance:
    """The day of someone whom the visitor manages."""

    page: Page
    doses: list[DoseRow]
    coming: list[rows.Row]
    paused: list[str]  # the titles of medicines


@page("family", Permission.WATCH)
def family(page: Page) -> Response:
    sides = queries.sides(page.tx, page.chat)
    return page.render(
        "family/family.html",
        looked_after=[(side, _glance(page, side)) for side in sides if not side.is_watched],
        watchers=[side for side in sides if side.is_watched],
    )


@page("family/add", Permission.CONFIDE)
def add_form(page: Page) -> Response:
    waits = {minutes: page.say.length(minutes) for minutes in WAITS}
    return page.render("family/add.html", waits=waits, usual={"minutes": DEFAULT_MINUTES})


@page("family/{watch_id}", Permission.WATCH)
def person(page: Page, watch_id: int) -> Response:
    side = queries.side_of(page.tx, page.chat, queries.watch_with_id(page.tx, page.chat, watch_id))
    return page.render(
        "family/person.html",
        side=side,
        values=_values(page, side.watch),
        is_last=operations.is_last_of_profile(page.tx, side.watch),
    )


@action("family/profile", Permission.SHARE)
def add_profile(form: Form) -> Done:
    _require_zone(form)
    watch = profiles.add(form.agenda, required("name", form.fields.text))
    return Done(form.say("Saved: {title}", title=bold(watch.name)), form.url("family"))


@action("family/manage", Permission.SHARE)
def offer_to_manage(form: Form) -> Done:
    _require_zone(form)
    name, minutes = required("name", form.fields.text), required("minutes", form.fields.number)
    return _link(form, links.offer_to_manage(form.agenda, name, minutes))


@action("family/watch", Permission.CONFIDE)
def invite_watcher(form: Form) -> Done:
    return _link(form, links.invite_watcher(form.agenda, required("minutes", form.fields.number)))


@action("family/{watch_id}/invite", Permission.SHARE)
def invite_carer(form: Form, watch_id: int) -> Done:
    return _link(form, carers.invite(form.agenda, queries.watch_with_id(form.tx, form.chat, watch_id)))


@action("family/{watch_id}/hand-over", Permission.SHARE)
def hand_over(form: Form, watch_id: int) -> Done:
    return _link(form, carers.offer_profile(form.agenda, queries.watch_with_id(form.tx, form.chat, watch_id)))


@action("family/{watch_id}", Permission.WATCH)
def change(form: Form, watch_id: int) -> Done:
    say, fields, watch = form.say, form.fields, queries.watch_with_id(form.tx, form.chat, watch_id)
    labels = {
        "name": say.label("Name"),
        "summary": say.label("Evening summary"),
        "simple": say.label("Open the app with the simple view"),
        "manages": say.label("May see and change my medicines and reminders"),
    }
    changed = form.changes(_values(form, watch), labels)
    if "name" in changed:
        operations.rename(form.agenda, watch, required("name", fields.text))
    if "summary" in changed:
        summaries.choose_time(form.agenda, watch, fields.clock("summary"))
    if "simple" in changed:
        with form.context.acting_for(watch.id) as theirs:
            preferences.choose_start_page(theirs.agenda, "simple" in fields)
    if "manages" in changed:
        _require_zone(form)
        operations.let_manage(form.agenda, watch, "manages" in fields)
    return Done(say("Saved"), form.url("family"))


@action("family/{watch_id}/end", Permission.WATCH)
def end(form: Form, watch_id: int) -> Done:
    say, side = form.say, queries.side_of(form.tx, form.chat, queries.watch_with_id(form.tx, form.chat, watch_id))
    outcome = views.ended(say, side.name, side.is_watched)
    if erases := operations.is_last_of_profile(form.tx, side.watch):
        form.confirm(side.name, views.erasure_of_profile(say, side.name), say.label("🗑 Erase everything"), "danger")
    else:
        asking = say("Nobody is told of missed doses after that. To begin again, you need a new invitation.")
        form.confirm(side.name, asking, say.label("End this"), "danger")
    operations.end(form.agenda, side.watch, erases_profile=erases)
    return Done(outcome, form.url("family"))


def _glance(page: Page, side: Side) -> Glance | None:
    """Someone who only watches sees nothing of the other's day."""
    if not (agenda := next((each for each in page.visitor.agendas if each.watch is side.watch), None)):
        return None
    theirs = page.of(agenda)
    coming, _ = rows.between(theirs, page.now, rows.midnight(theirs, theirs.say.now.date() + DAY), MOST_COMING)
    known = medicines.current(page.tx, theirs.chat, page.now)
    return Glance(
        theirs, rows_of_today(theirs), coming, [m.title for m in known if plan_of(m).pause_at(page.now + TICK)]
    )


def _values(page: Page, watch: Watch) -> Fields:
    if watch.chat_id == page.chat.id:
        return Fields.of({"manages": watch.manages})
    theirs = page.visitor.agenda(watch.chat_id)
    return Fields.of(
        {"name": watch.name, "summary": watch.summary_time, "simple": bool(theirs and theirs.chat.starts_simple)}
    )


def _require_zone(form: Form) -> None:
    """The other side begins with this agenda's zone."""
    if not form.chat.zone:
        raise NeedsZone


def _link(form: Form, code: str) -> Done:
    say = form.say
    if not (address := form.context.ways_to_send(code)):
        raise Problem(say("Invitations need a messenger, such as Telegram or Matrix."))
    text = say("Send this to the person whom it is for. It works once, within {days} days.", days=LINK_LIFE.days)
    return Done(text, secret=address)
