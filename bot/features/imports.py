"""A calendar file that was sent: shown first, and imported on a tap."""

from functools import partial
from typing import ClassVar

from markupsafe import Markup

from bot.chat import questions
from bot.chat.context import ChatContext
from bot.chat.platform import DownloadFailed
from bot.chat.registry import pressed
from bot.chat.replies import reply, show
from bot.chat.turn import Job, Turn
from bot.tools.context import NeedsZone
from bot.views.messages import button, lines, short
from bot.views.translator import Translator, later
from scheduler.agenda import limits
from scheduler.agenda.limits import Refused
from scheduler.ical import exchange, importing
from scheduler.ical.exchange import Parsed
from storage import drafts, items
from storage.drafts import DraftData

MAX_BYTES = 20 * 1024 * 1024  # Telegram hands a bot nothing larger
PROGRESS_EVERY = 25  # batches
LEFT_OUT = {
    "not_an_event": later("not an event (a to-do or a note)"),
    "no_start": later("no readable date"),
    "bad_rule": later("a repeat that I can't follow"),
    "unknown_zone": later("an unknown time zone"),
    "duplicate": later("an older version of another event"),
    "alarm": later("an alarm that I can't keep"),
    "far_dates": later("the far dates of a shifted series"),
}


class Import(DraftData):
    kind_name: ClassVar = "import"
    total: int
    upcoming: int


class Batch(DraftData):
    kind_name: ClassVar = "events"
    events: str  # as `exchange` wrote them


def begin(context: ChatContext) -> Job | None:
    say, attachment = context.say, context.incoming.attachment
    if not attachment or attachment.size > MAX_BYTES:
        return reply(
            context,
            say(
                "That file is too large: I can read up to {size} MB. Nothing was imported.",
                size=MAX_BYTES >> 20,
            ),
        )
    if not context.chat.zone:
        raise NeedsZone

    async def read(turn: Turn) -> None:
        try:
            async with turn.typing():
                parsed = await exchange.parse(await turn.services.platform.download(attachment), say.zone, say.now)
        except DownloadFailed:
            return await turn.conclude(
                lambda context: reply(context, say("I could not fetch that file. Please send it again."))
            )
        if parsed.refusal:
            return await turn.conclude(
                lambda context: reply(context, lines(_refusal(say, parsed), say("Nothing was imported.")))
            )
        # Kept in batches, so that no transaction is long and an import can resume.
        file = await turn.step(
            lambda context: questions.keep(context, Import(total=parsed.count, upcoming=parsed.upcoming))
        )
        for batch in parsed.batches:
            await turn.step(partial(questions.keep, data=Batch(events=batch), parent_id=file.id))
        return await turn.conclude(lambda context: _preview(context, file.id, parsed))

    return read


def _refusal(say: Translator, parsed: Parsed) -> Markup:
    return {
        "not_a_calendar": say("That is not a calendar file in UTF-8."),
        "too_many": say("That calendar has too many events: I can import up to {count}.", count=parsed.count),
    }.get(parsed.refusal or "") or say("That calendar file is damaged or cut off.")


def _preview(context: ChatContext, draft_id: int, parsed: Parsed) -> None:
    say = context.say
    text = lines(
        say.plural(
            "📎 This file holds <b>one event</b>, {upcoming} still to come.",
            "📎 This file holds <b>{count} events</b>, {upcoming} still to come.",
            parsed.count,
            upcoming=parsed.upcoming,
        ),
        *(
            f"• {say.day(start) if all_day else say.moment(start)} {short(title, 60)}"
            for start, all_day, title in parsed.sample
        ),
        "• …" if parsed.upcoming > len(parsed.sample) else None,
        *(
            say("Left out: {count} × {reason}", count=count, reason=say.label(LEFT_OUT[reason]))
            for reason, count in parsed.left_out.items()
        ),
    )
    buttons = [
        button(say.label("Import"), "import", draft_id),
        button(say.label("Dismiss"), "dismiss", draft_id),
    ]
    reply(context, text, [buttons] if parsed.count else [])


@pressed("import")
def start_import(context: ChatContext, draft_id: int) -> Job:
    file = questions.kept(context, draft_id, Import)
    if not context.progress.imported.batches:
        room = limits.MAX_UPCOMING_ITEMS - items.count_unfinished(context.tx, context.chat, context.now)
        if room <= 0 or file.upcoming > limits.MAX_UPCOMING_ITEMS:
            raise Refused("too_many_items")

    async def take_in(turn: Turn) -> None:
        while await turn.step(partial(_import_batch, file)):
            pass
        await turn.conclude(partial(_report, file))

    return take_in


def _import_batch(file: Import, context: ChatContext) -> bool:
    """Import the next batch, if there is one."""
    if not (batches := drafts.of_kind(context.tx, context.chat, Batch, file.id, most=1)):
        return False
    counts, events = context.progress.imported, exchange.events_in(batches[0].events)
    importing.take_in(context.agenda, events, context.say.label("(no title)"))
    uids = {event.uid for event in events}
    written = {entry.item for entry in context.agenda.written if entry.item and entry.item.uid in uids}
    new = sum(item.version == 1 for item in written)
    context.agenda.written.clear()  # the report stands in for a card
    drafts.discard(context.tx, context.chat, batches[0].id)
    counts.batches += 1
    counts.seen += len(events)
    counts.new += new
    counts.changed += len(written) - new
    if counts.batches % PROGRESS_EVERY == 1 and counts.seen < file.total:
        show(context, context.say("⏳ Importing: {seen} of {total}…", seen=counts.seen, total=file.total))
    return True


def _report(file: Import, context: ChatContext) -> None:
    say, counts = context.say, context.progress.imported
    text = say(
        "✅ Imported: {new} new, {changed} updated, {same} unchanged. /list shows what is coming up.",
        new=counts.new,
        changed=counts.changed,
        same=counts.seen - counts.new - counts.changed,
    )
    show(
        context, text, [[button(say.label("↩️ Undo"), "undo", context.entry.id)]] if counts.new or counts.changed else []
    )
    drafts.discard(context.tx, context.chat, file.id)
