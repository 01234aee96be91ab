"""The card that confirms a turn. It is made from the stored rows, never from a model's wording."""

from markupsafe import Markup
from pydantic import BaseModel

from bot.chat.messages import Button, Message, bold, button, in_rows, lines, paragraphs, short
from bot.chat.phrasebook import Phrasebook
from bot.chat.views import items
from scheduler import overview
from scheduler.arming import schedule_of
from scheduler.recurrence import instant, own_zone
from scheduler.schedule import Schedule
from storage import journal
from storage.database import Tx
from storage.tables import Chat, Item, Json, Write

IN_FULL = 3  # with more items, each gets one line
MOST_WRITES, MOST_TITLES = 100, 10


class Extras(BaseModel):
    """What the turn adds to the rows: doubts, writes that failed, the model's closing words."""

    notes: list[str] = []
    buttons: list[Button] = []
    closing: str | None = None
    replaced: list[int] = []  # what an edited message had made; its own card says that it is gone


def card(tx: Tx, say: Phrasebook, chat: Chat, turn_id: int, extras: Extras) -> Message:
    writes = journal.of_turn(tx, chat, turn_id, MOST_WRITES)
    before = _first_images(writes)
    touched = [item for item in before if item.id not in extras.replaced] or list(before)
    if all(write.undone for write in writes):
        return Message(taken_back(say, writes))
    if len(touched) <= IN_FULL:
        blocks = [_block(tx, say, chat, item, before[item]) for item in touched]
    else:
        blocks = [lines(say("✅ Saved"), *(_brief(say, item) for item in touched))]
    actions = [button(say.label("↩️ Undo"), "undo", turn_id)]
    if len(touched) == 1 and not touched[0].cancelled:
        actions.append(button(say.label("✏️ Change"), "open", touched[0].id))
        if touched[0].kind == "appointment":
            actions.append(button(say.label("📎 Calendar"), "export", touched[0].id))
    text = paragraphs([*blocks, lines(*map(Markup, extras.notes)), Markup(extras.closing or "")])
    if all(item.cancelled and not before[item] for item in touched):  # made here, and cancelled since
        return Message(paragraphs(blocks))
    return Message(text, [*in_rows(extras.buttons, 2), actions])


def taken_back(say: Phrasebook, writes: list[Write]) -> Markup:
    """ "Taken back: Dentist" would sound as if the dentist were gone, also when its cancellation was undone."""
    titles = list(dict.fromkeys(short(write.item.title, 40) for write in writes))
    listed = ", ".join(titles[:MOST_TITLES] + ["…"] * (len(titles) > MOST_TITLES))
    if any(_first_images(writes).values()):
        return say("↩️ As before: {titles}", titles=listed)
    return say("↩️ Taken back: {titles}", titles=listed)


def _first_images(writes: list[Write]) -> dict[Item, Json | None]:
    """Each item as it was before the turn; None if the turn made it."""
    images: dict[Item, Json | None] = {}
    for write in writes:
        images.setdefault(write.item, write.before)
    return images


def _brief(say: Phrasebook, item: Item) -> Markup:
    if item.cancelled:
        return say("🗑 Cancelled: {title}", title=short(item.title, 80))
    return items.line(say, overview.nearest(item, say.zone, say.now), with_rule=True, with_day=True)


def _block(tx: Tx, say: Phrasebook, chat: Chat, item: Item, before: Json | None) -> Markup:
    title = bold(short(item.title, 300))
    if item.cancelled:
        entry = overview.nearest(item, say.zone, say.now)
        was = say("the whole series") if item.repeats else items.timing(say, chat, entry)
        return lines(say("🗑 Cancelled: {title}", title=title), was)
    if before:
        heading = say("✏️ Changed: {title}", title=title)
    elif item.kind == "appointment":
        heading = say("✅ Booked: {title}", title=title)
    else:
        heading = say("✅ Reminder set: {title}", title=title)
    clashes = overview.clashes(tx, chat, item, say.now) if item.kind == "appointment" else []
    return lines(
        heading,
        *(_changes(say, Schedule.model_validate_json(before["schedule"]), schedule_of(item)) if before else []),
        items.details(say, chat, item),
        *(
            say("⚠️ Clashes with {title} ({when})", title=short(e.title, 60), when=say.moment(e.start))
            for e in clashes[:3]
        ),
    )


def _changes(say: Phrasebook, old: Schedule, new: Schedule) -> list[Markup]:
    """What became of single occurrences, or where a single item was before."""
    zone = own_zone(old, say.zone)
    if old.start != new.start:
        was = instant(old.start, zone)
        return [] if old.repeats else [Markup("<s>{}</s>").format(items.when(say, old, was, was))]
    changes = []
    for key, change in new.exceptions.items():
        original = say.day(instant(key, zone)) if new.all_day else say.moment(instant(key, zone))
        if change == old.exceptions.get(key):
            continue
        if change.skipped:
            changes.append(say("⏭ Skipped: {when}", when=original))
        elif change.start:
            changes.append(say("➡️ Moved: {old} → {new}", old=original, new=say.moment(instant(change.start, zone))))
    return changes[:10]
