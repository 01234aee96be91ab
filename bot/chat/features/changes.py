"""An item's own buttons, and the changes that they ask for."""

from collections.abc import Callable
from contextlib import suppress

from bot.chat import memory
from bot.chat.features import choices, doubts
from bot.chat.features.requests import INSIST_MINUTES
from bot.chat.messages import bold, button, in_rows, lines, short
from bot.chat.registry import NotAnAnswer, answer, pressed
from bot.chat.scene import Scene
from bot.chat.views import items as item_views
from scheduler import phrases, plans, readings
from scheduler.agenda import active_reminders
from scheduler.arming import schedule_of
from scheduler.limits import Refused
from scheduler.phrases import Reading, Unreadable
from scheduler.schedule import Schedule
from storage.tables import Draft, Item

LEADS = 10, 60, 24 * 60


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
    say_if_unchanged(scene)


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
        if field == "title":
            agenda.describe(item, title=scene.text)
        elif field == "place":
            agenda.describe(item, location="" if scene.is_one_of(scene.say.label("-|none|nowhere")) else scene.text)
        elif field == "lead":
            agenda.remind_before(item, phrases.read_duration(scene.text, scene.say.locale) // readings.MINUTE)
        else:
            retime(scene, item, field, scene.read(scene.text))
    except Unreadable:
        if scene.services.models:
            raise NotAnAnswer from None
        raise
    say_if_unchanged(scene)


@pressed("move")
def time_chosen(scene: Scene, draft_id: int, how: str, number: int) -> None:
    draft = scene.draft(draft_id, "edit")
    retime(scene, scene.item(draft.data["item"]), draft.data["field"], choices.chosen(scene, how, number))
    scene.tx.delete(draft)
    say_if_unchanged(scene)


@pressed("move-to")
def move_to(scene: Scene, item_id: int, timestamp: int) -> None:
    retime(scene, scene.item(item_id), "time", choices.chosen(scene, "at", timestamp))
    say_if_unchanged(scene)


@pressed("lead")
def lead_chosen(scene: Scene, item_id: int, minutes: int) -> None:
    scene.chat.question_id = None
    scene.agenda.remind_before(scene.item(item_id), minutes)
    say_if_unchanged(scene)


def retime(scene: Scene, item: Item, field: str, reading: Reading) -> None:
    if field == "pause":
        plans.pause(scene.agenda, item, reading)
    elif field == "next":
        _reschedule(scene, item, reading, plans.mover_of_one(scene.agenda, item, None))
    else:
        move(scene, item, reading)
    memory.note(scene, f"{item.kind} {item.number} was moved")


def move(scene: Scene, item: Item, reading: Reading) -> None:
    _reschedule(scene, item, reading, plans.mover(scene.agenda, item))


def _reschedule(scene: Scene, item: Item, reading: Reading, target: Callable[[Reading], Schedule]) -> None:
    schedule = target(reading)
    with suppress(Refused):  # a second reading that cannot be had is not offered
        if reading.other and target(reading.other) != schedule:
            doubts.offer_other(scene, item, reading, target)
    scene.agenda.reschedule(item, schedule)


def say_if_unchanged(scene: Scene) -> None:
    if not scene.has_card:
        scene.reply(scene.say("That is how it is already."))
