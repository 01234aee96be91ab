"""Changing plans by buttons, /cancel, or a short reply to a card or a reminder."""

from contextlib import suppress
from datetime import timedelta

from bot.chat import memory
from bot.chat.features import choices, doubts, firings, lists
from bot.chat.features.requests import INSIST_MINUTES
from bot.chat.messages import Button, bold, button, in_rows, lines, short
from bot.chat.phrasebook import later
from bot.chat.registry import NotAnAnswer, answer, command, pressed
from bot.chat.scene import Scene
from bot.chat.views import items as item_views
from scheduler import overview, phrases, plans, readings
from scheduler.agenda import active_reminders
from scheduler.arming import schedule_of
from scheduler.limits import Refused
from scheduler.phrases import Reading, Unreadable
from storage import conversation, drafts, items, occurrences
from storage.tables import Draft, Item, Occurrence

CANCEL_WITHOUT_ASKING = 3
LEADS = 10, 60, 24 * 60
JUST_CAME = timedelta(minutes=15)


@command("cancel", later("Cancel something"))
def cancel(scene: Scene, words: str) -> None:
    say, numbers = scene.say, words.replace("#", " ").replace(",", " ").split()
    if not numbers:
        link = scene.replied_to
        return cancel_item(scene, link.item_id) if link else offer_to_cancel(scene, "all", 0)
    if all(number.isdecimal() and len(number) < 10 for number in numbers):
        named = [items.by_number(scene.tx, scene.chat, int(number)) for number in dict.fromkeys(numbers)]
        if all(item and not item.cancelled for item in named):
            return cancel_several(scene, [item for item in named if item])
        raise Refused("gone")
    if words.strip().lower() in ("all", say.label("all"), say.label("everything")):
        found = [entry.item for entry in overview.upcoming(scene.tx, scene.chat, scene.now, 200)]
        return cancel_several(scene, found) if found else scene.reply(say("Nothing is coming up."))
    found = overview.search(scene.tx, scene.chat, words, scene.now, lists.PAGE)
    if len(found) == 1 and words.strip().lower() in found[0].title.lower():
        return scene.agenda.cancel(found[0])
    if not found:
        return scene.reply(
            say("I find nothing called “{words}”. /cancel alone lets you choose.", words=short(words, 100))
        )
    return scene.reply(say("Which one should I cancel?"), [[naming(scene, item, "cancel")] for item in found])


def naming(scene: Scene, item: Item, action: str) -> Button:
    entry = overview.nearest(item, scene.agenda.zone, scene.now)
    when = scene.say.day(entry.start) if entry.schedule.all_day else scene.say.moment(entry.start)
    return button(f"{'🔁 ' * item.repeats}{short(item.title, 28)} · {when}", action, item.id)


@pressed("cancels")
def offer_to_cancel(scene: Scene, view: str, number: int) -> None:
    number = min(max(number, 0), lists.MOST_PAGES)
    entries = overview.upcoming(scene.tx, scene.chat, scene.now, (number + 1) * lists.PAGE + 1)[number * lists.PAGE :]
    if not entries:
        return scene.show(scene.say("Nothing is coming up."))
    buttons = [[naming(scene, entry.item, "cancel")] for entry in entries[: lists.PAGE]]
    more = lists.paging(scene, "cancels", view, number, len(entries) > lists.PAGE)
    return scene.show(scene.say("Which one should I cancel?"), [*buttons, more])


@pressed("cancel")
def cancel_item(scene: Scene, item_id: int) -> None:
    scene.agenda.cancel(scene.item(item_id))


def cancel_several(scene: Scene, chosen: list[Item], always_ask: bool = False) -> None:
    say = scene.say
    if len(chosen) <= CANCEL_WITHOUT_ASKING and not always_ask:
        for item in chosen:
            scene.agenda.cancel(item)
        return
    draft = drafts.add(scene.tx, scene.chat, "cancel", {"items": [item.id for item in chosen]}, scene.now)
    listed = [item_views.line(say, overview.nearest(item, say.zone, scene.now), with_day=True) for item in chosen[:20]]
    asking = say.plural("Really cancel this?", "Really cancel these {count}?", len(chosen))
    buttons = [
        button(say.label("🗑 Yes, cancel them"), "cancel-all", draft.id),
        button(say.label("Keep them"), "dismiss", draft.id),
    ]
    scene.reply(lines(asking, *listed, "…" if chosen[20:] else None), [buttons])


@pressed("cancel-all")
def cancel_confirmed(scene: Scene, draft_id: int) -> None:
    draft = scene.draft(draft_id, "cancel")
    if not (chosen := items.with_ids(scene.tx, scene.chat, draft.data["items"])):
        raise Refused("gone")
    for item in chosen:
        scene.agenda.cancel(item)
    scene.tx.delete(draft)


@pressed("open")
def open_item(scene: Scene, item_id: int) -> None:
    say, item = scene.say, scene.item(item_id)
    scene.chat.focus_id = item.id
    edits = {
        "time": say.label("🕒 Move all") if item.repeats else say.label("🕒 Move"),
        "title": say.label("✏️ Rename"),
    }
    if item.kind == "appointment":
        edits |= {"place": say.label("📍 Place"), "lead": say.label("🔔 Add reminder")}
    if item.repeats:
        edits |= {"next": say.label("➡️ Move next"), "pause": say.label("⏸ Pause")}
    buttons = [button(label, "edit", item.id, field) for field, label in edits.items()]
    reminders, paused = active_reminders(item), schedule_of(item).paused_until
    insists = any(reminder.insist_minutes for reminder in reminders)
    taps = {
        "skip": item.repeats and say.label("⏭ Skip next"),
        "end": item.repeats and say.label("⏹ End series"),
        "resume": paused and paused > say.now.replace(tzinfo=None) and say.label("▶️ Resume"),
        "relent": insists and say.label("🔔 Don't insist"),
        "insist": reminders and not insists and say.label("🔔 Insist until done"),
        "mute": reminders and item.kind == "appointment" and say.label("🔕 No reminders"),
    }
    buttons += [button(label, "apply", item.id, action) for action, label in taps.items() if isinstance(label, str)]
    buttons += [
        button(say.label("📎 Calendar"), "export", item.id),
        button(say.label("🗑 Cancel"), "cancel", item.id),
    ]
    heading = f"{item_views.ICONS[item.kind]} " + bold(item.title) + f" · #{item.number}"
    scene.reply(
        lines(heading, item_views.details(say, scene.chat, item), short(item.notes or "", 500)),
        in_rows(buttons, 2),
        item,
    )


@pressed("apply")
def apply(scene: Scene, item_id: int, action: str) -> None:
    agenda, item = scene.agenda, scene.item(item_id)
    match action:
        case "skip":
            plans.skip(agenda, item, None)
        case "end":
            plans.end(agenda, item, None)
        case "resume":
            plans.pause(agenda, item, None)
        case "insist" | "relent":
            agenda.insist(item, INSIST_MINUTES if action == "insist" else None)
        case "mute":
            agenda.stop_reminding(item)
    _say_if_unchanged(scene)


@pressed("edit")
def ask_for_change(scene: Scene, item_id: int, field: str) -> None:
    say, item = scene.say, scene.item(item_id)
    title = bold(short(item.title, 100))
    questions = {
        "time": say("When should {title} be instead?", title=title),
        "next": say("When should the next {title} be instead?", title=title),
        "pause": say("On which day should {title} start again?", title=title),
        "title": say("What should {title} be called?", title=title),
        "place": say("Where is {title}?", title=title),
        "lead": say("How long before {title} should I remind you?", title=title),
    }
    if field not in questions:
        raise Refused("expired")
    draft = scene.ask("edit", {"item": item.id, "field": field})
    buttons = (
        choices.time_buttons(scene, "move", draft.id)
        if field == "next" or (field == "time" and not item.repeats)
        else []
    )
    if field == "lead":
        buttons = [[button(say.length(minutes), "lead", item.id, minutes) for minutes in LEADS]]
    scene.show(scene.question(questions[field]), buttons, item)


@answer("edit")
def change_given(scene: Scene, draft: Draft) -> None:
    agenda, item, field = scene.agenda, scene.item(draft.data["item"]), draft.data["field"]
    try:
        if field in ("title", "place"):
            agenda.describe(item, *((scene.text, None) if field == "title" else (None, scene.text)))
        elif field == "lead":
            agenda.remind_before(item, phrases.read_duration(scene.text, scene.say.locale) // readings.MINUTE)
        else:
            _retime(scene, item, field, scene.read(scene.text))
    except Unreadable:
        if scene.services.models:
            raise NotAnAnswer from None
        raise
    _say_if_unchanged(scene)


@pressed("move")
def time_chosen(scene: Scene, draft_id: int, how: str, number: int) -> None:
    draft = scene.draft(draft_id, "edit")
    _retime(scene, scene.item(draft.data["item"]), draft.data["field"], choices.chosen(scene, how, number))
    scene.tx.delete(draft)
    _say_if_unchanged(scene)


@pressed("lead")
def lead_chosen(scene: Scene, item_id: int, minutes: int) -> None:
    scene.chat.question_id = None
    scene.agenda.remind_before(scene.item(item_id), minutes)
    _say_if_unchanged(scene)


def take_reply(scene: Scene) -> None:
    """A time, "done" or "cancel" as the whole message, about the thing replied to or just delivered."""
    say, link = scene.say, scene.replied_to
    firing = (
        firings.firing_of(scene, link.occurrence_id)
        if link and link.occurrence_id
        else None
        if link
        else _just_came(scene)
    )
    if not (link or firing):
        raise NotAnAnswer
    word = scene.text.strip(" .!").lower()
    if firing and word in {"done", "✅", *say.label("done|did it|taken|finished").split("|")}:
        return firings.done(scene, firing.id)
    if link and word in {"cancel", *say.label("cancel|delete|remove").split("|")}:
        return cancel_item(scene, link.item_id)
    with suppress(Unreadable):
        reading = scene.read(scene.text)
        if firing and not reading.rules:
            return firings.snooze_by(scene, firing, reading)
        if link:
            item = scene.item(link.item_id)
            _retime(
                scene,
                item,
                "next" if item.repeats and reading.has_day and not reading.rules else "time",
                reading,
            )
            return _say_if_unchanged(scene)
    raise NotAnAnswer


def _just_came(scene: Scene) -> Occurrence | None:
    """The latest reminder, if nothing else has been said since."""
    recalled = conversation.recall(scene.tx, scene.chat)
    for firing in occurrences.latest(scene.tx, scene.chat, scene.incoming.at - JUST_CAME, 1):
        newest = firing.sent_at and (not recalled or recalled[-1].at <= firing.sent_at)
        if (
            newest
            and firing.state == "open"
            and firing.reminder.item.kind != "briefing"
            and not scene.incoming.reply_to
        ):
            return firing
    return None


def _retime(scene: Scene, item: Item, field: str, reading: Reading) -> None:
    if field == "pause":
        plans.pause(scene.agenda, item, reading)
    elif field == "next":
        plans.move_one(scene.agenda, item, None, reading)
    else:
        move(scene, item, reading)
    memory.note(scene, f"{item.kind} {item.number} was moved")


def move(scene: Scene, item: Item, reading: Reading) -> None:
    target = plans.mover(scene.agenda, item)
    schedule = target(reading)
    if reading.other and target(reading.other) != schedule:
        doubts.offer_other(scene, item, reading, target)
    scene.agenda.reschedule(item, schedule)


def _say_if_unchanged(scene: Scene) -> None:
    if not scene.has_card:
        scene.reply(scene.say("That is how it is already."))
