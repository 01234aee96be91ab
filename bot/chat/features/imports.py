"""A calendar file that was sent: shown first, and imported on a tap."""

from functools import partial

from markupsafe import Markup

from bot.chat.messages import DownloadFailed, button, lines, short
from bot.chat.phrasebook import Phrasebook, later
from bot.chat.registry import pressed
from bot.chat.scene import NeedsZone, Scene
from bot.chat.turn import Job, Turn
from scheduler import exchange, importing, limits
from scheduler.exchange import Parsed
from scheduler.limits import Refused
from storage import drafts, items
from storage.tables import Draft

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


def begin(scene: Scene) -> Job | None:
    say, attachment = scene.say, scene.incoming.attachment
    if not attachment or attachment.size > MAX_BYTES:
        return scene.reply(
            say(
                "That file is too large: I can read up to {size} MB. Nothing was imported.",
                size=MAX_BYTES >> 20,
            )
        )
    if not scene.chat.zone:
        raise NeedsZone

    async def read(turn: Turn) -> None:
        try:
            async with turn.typing():
                parsed = await exchange.parse(await turn.services.platform.download(attachment), say.zone, say.now)
        except DownloadFailed:
            return await turn.conclude(
                lambda scene: scene.reply(say("I could not fetch that file. Please send it again."))
            )
        if parsed.refusal:
            return await turn.conclude(
                lambda scene: scene.reply(lines(_refusal(say, parsed), say("Nothing was imported.")))
            )
        # Kept in batches, so that no transaction is long and an import can resume.
        draft_id = await turn.step(
            lambda scene: (
                drafts.add(
                    scene.tx,
                    scene.chat,
                    "import",
                    {"total": parsed.count, "upcoming": parsed.upcoming},
                    scene.now,
                ).id
            )
        )
        for batch in parsed.batches:
            await turn.step(partial(_keep, draft_id, batch))
        return await turn.conclude(lambda scene: _preview(scene, draft_id, parsed))

    return read


def _keep(draft_id: int, batch: str, scene: Scene) -> None:
    drafts.add(scene.tx, scene.chat, f"events {draft_id}", {"events": batch}, scene.now)


def _refusal(say: Phrasebook, parsed: Parsed) -> Markup:
    return {
        "not_a_calendar": say("That is not a calendar file in UTF-8."),
        "too_many": say("That calendar has too many events: I can import up to {count}.", count=parsed.count),
    }.get(parsed.refusal or "") or say("That calendar file is damaged or cut off.")


def _preview(scene: Scene, draft_id: int, parsed: Parsed) -> None:
    say = scene.say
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
    scene.reply(text, [buttons] if parsed.count else [])


@pressed("import")
def start_import(scene: Scene, draft_id: int) -> Job:
    draft = scene.draft(draft_id, "import")
    if not scene.turn.progress.get("batches"):
        room = limits.MAX_UPCOMING_ITEMS - items.count_unfinished(scene.tx, scene.chat, scene.now)
        if room <= 0 or draft.data["upcoming"] > limits.MAX_UPCOMING_ITEMS:
            raise Refused("too_many_items")

    async def take_in(turn: Turn) -> None:
        while await turn.step(lambda scene: _import_batch(scene, scene.draft(draft_id, "import"))):
            pass
        await turn.conclude(lambda scene: _report(scene, scene.draft(draft_id, "import")))

    return take_in


def _import_batch(scene: Scene, draft: Draft) -> bool:
    if not (batch := drafts.first(scene.tx, scene.chat, f"events {draft.id}")):
        return False
    progress, events = scene.turn.progress, exchange.events_in(batch.data["events"])
    importing.take_in(scene.agenda, events, scene.say.label("(no title)"))
    uids = {event.uid for event in events}
    written = [item for item in dict.fromkeys(scene.agenda.written) if item.uid in uids]
    new = sum(item.version == 1 for item in written)
    changed = len(written) - new
    scene.agenda.written.clear()  # the report stands in for a card
    scene.tx.delete(batch)
    counts = {"batches": 1, "seen": len(events), "new": new, "changed": changed}
    scene.save(**{name: progress.get(name, 0) + count for name, count in counts.items()})
    if scene.turn.progress["batches"] % PROGRESS_EVERY == 1 and scene.turn.progress["seen"] < draft.data["total"]:
        scene.show(
            scene.say(
                "⏳ Importing: {seen} of {total}…",
                seen=scene.turn.progress["seen"],
                total=draft.data["total"],
            )
        )
    return True


def _report(scene: Scene, draft: Draft) -> None:
    say, counts = scene.say, {name: scene.turn.progress.get(name, 0) for name in ("seen", "new", "changed")}
    same = counts["seen"] - counts["new"] - counts["changed"]
    text = say(
        "✅ Imported: {new} new, {changed} updated, {same} unchanged. /list shows what is coming up.",
        same=same,
        **counts,
    )
    scene.show(text, [[button(say.label("↩️ Undo"), "undo", scene.turn.id)]] if same < counts["seen"] else [])
    scene.tx.delete(draft)
