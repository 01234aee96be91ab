"""Calendars in the web app: connecting one, the choices for each, the feed, and the export."""

from functools import partial

from starlette.responses import Response

from bot.chat import questions
from bot.features.agenda.commands.cancelling import Cancellation
from bot.features.calendars.commands.connecting import MOST_OFFERED, Offers
from bot.pages import screens
from bot.pages.fields import required
from bot.pages.outcomes import Done, Problem
from bot.pages.page import Form, Page, download
from bot.pages.registry import Job, Proceed, action, page
from bot.pages.screens import Screen
from bot.tools.context import NeedsZone
from bot.views import calendars as views
from bot.views.messages import bold, button
from bot.views.translator import N_
from scheduler.agenda import access_keys
from scheduler.agenda.limits import Refused
from scheduler.agenda.permissions import Permission
from scheduler.ical import exchange
from scheduler.sync import connections
from scheduler.sync.failures import SyncFailed
from scheduler.sync.logins import Login
from scheduler.sync.remote import OfferedCalendar
from storage import calendars, drafts
from storage.enums import CalendarKind
from storage.tables import Calendar

screens.add(Screen("settings/calendars", N_("Calendars"), "calendar", Permission.SHARE, position=1, is_personal=True))


@page("settings/calendars", Permission.SHARE)
def show(page: Page) -> Response:
    tx, chat, root = page.tx, page.chat, page.services.settings.public_root

    def standing(calendar: Calendar) -> tuple[Calendar, str, int]:
        words = views.standing(tx, page.say, calendar, len(calendars.held(tx, calendar, *views.QUESTIONS)))
        return calendar, words, connections.count_left_out(page.agenda, calendar)

    return page.render(
        "calendars/calendars.html",
        connected=[standing(calendar) for calendar in calendars.of_chat(tx, chat)],
        offers=drafts.by_id(tx, chat, page.query.number("offers") or 0, Offers),
        has_root=bool(root),
        feed=f"{root}/feed/{chat.feed_token}.ics" if root and chat.feed_token else None,
    )


@page("settings/export", Permission.USE_AGENDA)
def export(page: Page) -> Job:
    async def write(_: Proceed) -> Response:
        _count, data = await exchange.export(page.services.database, page.chat, page.now)
        return download("terminbot.ics", data, "text/calendar")

    return write


@action("settings/calendars", Permission.SHARE)
def connect(form: Form) -> Job:
    say, fields, syncer = form.say, form.fields, form.services.syncer
    if not form.is_home:
        raise Refused("forbidden")
    if not form.chat.zone:
        raise NeedsZone
    login = Login(url=required("address", fields.text), user=fields.text("user"), password=fields.text("password"))

    async def discover(proceed: Proceed) -> Response:
        try:
            found = await syncer.discover(login)
        except SyncFailed as failure:
            raise Problem(say("⚠️ Not connected. {why}", why=views.trouble(say, failure.trouble)), "address") from None
        return await proceed(partial(_offer, found[:MOST_OFFERED]))

    return discover


@action("settings/calendars/offers/{draft_id}", Permission.SHARE)
def choose(form: Form, draft_id: int) -> Done:
    found, chosen = questions.consume(form.context, draft_id, Offers).found, form.fields.numbers("calendar")
    if not (wanted := [offer for number, offer in enumerate(found) if number in chosen]):
        return Done(form.say("Nothing was changed."), form.url("settings/calendars"))
    return _connect(form, wanted)


@action("settings/calendars/{calendar_id}/{choice}", Permission.SHARE)
def change(form: Form, calendar_id: int, choice: str) -> Done:
    calendar = connections.connected(form.agenda, calendar_id)
    match choice:
        case "disconnect":
            return _disconnect(form, calendar)
        case "target":
            connections.choose_target(form.agenda, calendar)
        case "upload":
            connections.upload(form.agenda, calendar)
        case "reminds":
            calendar.reminds = "for_all" in form.fields
    connections.forgive(form.agenda, calendar)
    calendars.hasten(form.tx, calendar, form.now)
    return Done(form.say("Syncing {name}.", name=bold(calendar.name)))


@action("settings/feed", Permission.SHARE)
def change_feed(form: Form) -> Done:
    access_keys.set_feed(form.agenda, "is_on" in form.fields)
    return Done(form.say("Saved"))


def _offer(found: list[OfferedCalendar], form: Form) -> Done:
    if len(found) == 1:
        return _connect(form, found)
    offers = questions.keep(form.context, Offers(found=found, chosen=set(range(len(found)))))
    return Done(form.say("Which calendars shall I sync?"), form.url("settings/calendars", offers=offers.id))


def _connect(form: Form, offers: list[OfferedCalendar]) -> Done:
    for calendar in connections.connect(form.agenda, offers):
        connections.forgive(form.agenda, calendar)
        calendars.hasten(form.tx, calendar, form.now)
    return Done(form.say("✅ Connected."), form.url("settings/calendars"))


def _disconnect(form: Form, calendar: Calendar) -> Done:
    say = form.say
    form.confirm(calendar.name, views.about_disconnecting(say), say.label("Disconnect"), "danger")
    ids = connections.disconnect(form.agenda, calendar)
    if ids and calendar.kind == CalendarKind.FEED:  # There may be thousands, which the chat removes in steps.
        removal = questions.keep(form.context, Cancellation(items=ids))
        form.hand_to_chat(button=button("", "cancel-all", removal.id).data)
    return Done(say("Disconnected: {name}. Nothing was deleted on the server.", name=bold(calendar.name)))
