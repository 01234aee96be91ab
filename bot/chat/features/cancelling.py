"""/cancel and its buttons."""

import re

from bot.chat.features import corrections, lists
from bot.chat.messages import Button, button, lines, short
from bot.chat.phrasebook import later
from bot.chat.registry import command, pressed
from bot.chat.scene import Scene
from bot.chat.views import items as item_views
from scheduler import overview
from scheduler.limits import Refused
from storage import drafts, items
from storage.tables import Item

CANCEL_WITHOUT_ASKING = 3
SHORTEST_BEGINNING = 4


@command("cancel", later("Cancel something"))
def cancel(scene: Scene, words: str) -> None:
    say, numbers = scene.say, words.replace("#", " ").replace(",", " ").split()
    if not numbers:
        link = scene.replied_to
        return cancel_item(scene, link.item_id) if link else offer_to_cancel(scene, "all", 0)
    corrections.replace_earlier(scene)
    if all(number.isdecimal() and len(number) < 10 for number in numbers):
        named = [items.by_number(scene.tx, scene.chat, int(number)) for number in dict.fromkeys(numbers)]
        if all(item and not item.cancelled for item in named):
            return cancel_several(scene, [item for item in named if item])
        if any(named) or numbers[1:]:  # else it may be a title's, as in "Flight 370"
            raise Refused("gone")
    if words.strip().lower() in ("all", say.label("all"), say.label("everything")):
        found = [entry.item for entry in overview.upcoming(scene.tx, scene.chat, scene.now, 200)]
        return cancel_several(scene, found) if found else scene.reply(say("Nothing is coming up."))
    found = overview.search(scene.tx, scene.chat, words, scene.now, lists.PAGE)
    if not found and (rest := words.split()[1:]):  # "the flight"
        found = overview.search(scene.tx, scene.chat, " ".join(rest), scene.now, lists.PAGE)
    if len(found) == 1 and _names(words.strip(), found[0].title):
        return scene.agenda.cancel(found[0])
    if not found:
        return scene.reply(
            say("I find nothing called “{words}”. /cancel alone lets you choose.", words=short(words, 100))
        )
    return scene.reply(say("Which one should I cancel?"), [[naming(scene, item, "cancel")] for item in found])


def _names(words: str, title: str) -> bool:
    """By whole words or a long beginning: "it" does not name a visit. A number may have been meant as the item's."""
    ending = "" if len(words) >= SHORTEST_BEGINNING else r"(?!\w)"
    return not words.isdecimal() and bool(re.search(rf"(?<!\w){re.escape(words)}{ending}", title, re.IGNORECASE))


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
        button(say.label("🗑 Yes, cancel"), "cancel-all", draft.id),
        button(say.label("No, keep"), "dismiss", draft.id),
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
