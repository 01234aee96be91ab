"""/calendars, /sync and /disconnect, and the choices for each calendar."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from bot.chat import questions
from bot.chat.context import ChatContext
from bot.chat.meter import Meter
from bot.chat.registry import command, pressed
from bot.chat.replies import reply, show
from bot.chat.turn import Job, Turn, TurnLost
from bot.features.agenda.commands import cancelling
from bot.views import calendars as views
from bot.views.messages import Button, bold, button, lines, paragraphs, short
from bot.views.translator import N_
from scheduler.agenda.limits import Refused
from scheduler.sync import connections
from storage import calendars, inbox
from storage.enums import CalendarKind
from storage.tables import Calendar


def _all(context: ChatContext) -> list[Calendar]:
    if not (found := calendars.of_chat(context.tx, context.chat)):
        raise Refused("no_calendar")
    return found


@command("calendars", N_("Your connected calendars"))
def show_all(context: ChatContext, _: str) -> None:
    overview = views.overview(context.tx, context.say, context.chat, _all(context))
    show(context, overview.text, [*overview.buttons, *_upload_buttons(context)])


@command("sync", N_("Sync your calendars now"))
def sync_now(context: ChatContext, _: str) -> Job:
    return syncing(context, _all(context))


def syncing(context: ChatContext, chosen: Sequence[Calendar], is_new: bool = False) -> Job:
    """Sync them with the progress shown, and then say how they stand."""
    say, meter = context.say, Meter()
    inbox.move_to_model(context.tx, context.entry)  # a slow server holds up no button
    for calendar in chosen:
        connections.forgive(context.agenda, calendar)

    def report(context: ChatContext) -> None:
        overview, uploads = views.overview(context.tx, say, context.chat, _all(context)), _upload_buttons(context)
        asking = (
            say("The entries that you had before are not copied to the calendar, unless you upload them.")
            if uploads and is_new
            else None
        )
        text = paragraphs([say("✅ Connected.") if is_new else None, overview.text, asking])
        meter.finish(context, text, [*overview.buttons, *uploads])

    async def sync(turn: Turn) -> None:
        async def show_progress(name: str, done: int, total: int) -> None:
            text = say("⏳ Syncing {name}: {done} of {total}…", name=name, done=done, total=total)
            with suppress(TurnLost):  # the sync is worth finishing all the same
                await turn.step(partial(meter.show, text=text))

        async with turn.typing():
            for calendar in chosen:
                if not await turn.services.database.read(partial(calendars.is_locked_out, calendar_id=calendar.id)):
                    await turn.services.syncer.sync(calendar.id, turn.worker, partial(show_progress, calendar.name))
        await turn.conclude(report)

    return sync


def _upload_buttons(context: ChatContext) -> list[list[Button]]:
    rows = []
    for calendar in calendars.of_chat(context.tx, context.chat):
        if count := connections.count_left_out(context.agenda, calendar):
            label = context.say.label("⬆️ Upload {count} to {name}", count=count, name=short(calendar.name, 20))
            rows.append([button(label, "calendar-upload", calendar.id)])
    return rows


@pressed("calendar-upload")
def upload(context: ChatContext, calendar_id: int) -> Job:
    calendar = connections.connected(context.agenda, calendar_id)
    connections.upload(context.agenda, calendar)
    return syncing(context, [calendar])


@pressed("calendar-target")
def choose_target(context: ChatContext, calendar_id: int) -> None:
    connections.choose_target(context.agenda, connections.connected(context.agenda, calendar_id))
    show_all(context, "")


@pressed("calendar-reminds")
def choose_reminders(context: ChatContext, calendar_id: int, for_all: int) -> Job:
    calendar = connections.connected(context.agenda, calendar_id)
    calendar.reminds = bool(for_all)
    return syncing(context, [calendar])


@command("disconnect", N_("Disconnect a calendar"))
def ask_to_disconnect(context: ChatContext, _: str) -> None:
    say, found = context.say, _all(context)
    rows = [[button(say.label("Disconnect {name}", name=short(one.name, 30)), "disconnect", one.id)] for one in found]
    reply(context, views.about_disconnecting(say), rows)


@pressed("disconnect")
def disconnect(context: ChatContext, calendar_id: int) -> Job | None:
    say, calendar = context.say, connections.connected(context.agenda, calendar_id)
    ids = connections.disconnect(context.agenda, calendar)
    text = say("Disconnected: {name}. Nothing was deleted on the server.", name=bold(calendar.name))
    if not ids:
        return show(context, text)
    removal = questions.keep(context, cancelling.Cancellation(items=ids))
    if calendar.kind == CalendarKind.FEED:
        reply(context, text)
        return cancelling.cancel_confirmed(context, removal.id)
    remove = button(say.label("🗑 Remove its {count} from this chat", count=len(ids)), "cancel-all", removal.id)
    return show(context, lines(text, say("Its events stay here, and go on reminding.")), [[remove]])
