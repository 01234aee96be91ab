"""/cancel and its buttons."""

import re
from typing import ClassVar

from bot.chat import questions
from bot.chat.context import ChatContext
from bot.chat.registry import command, pressed
from bot.chat.replies import reply, show
from bot.features import corrections, lists
from bot.tools.harm import CANCEL_WITHOUT_ASKING
from bot.views import items as item_views
from bot.views.messages import button, lines, short
from bot.views.translator import later
from scheduler.agenda import overview
from scheduler.agenda.limits import Refused
from storage import items
from storage.drafts import DraftData
from storage.tables import Item

SHORTEST_BEGINNING = 4


class Cancellation(DraftData):
    kind_name: ClassVar = "cancel"
    items: list[int]


@command("cancel", later("Cancel something"))
def cancel(context: ChatContext, words: str) -> None:
    say, numbers = context.say, words.replace("#", " ").replace(",", " ").split()
    if not numbers:
        link = context.replied_to
        return cancel_item(context, link.item_id) if link else offer_to_cancel(context, "all", 0)
    corrections.replace_earlier(context)
    if all(number.isdecimal() and len(number) < 10 for number in numbers):
        named = [items.by_number(context.tx, context.chat, int(number)) for number in dict.fromkeys(numbers)]
        if all(item and not item.cancelled for item in named):
            return cancel_several(context, [item for item in named if item])
        if any(named) or numbers[1:]:  # else it may be a title's, as in "Flight 370"
            raise Refused("gone")
    if words.strip().lower() in ("all", say.label("all"), say.label("everything")):
        found = [entry.item for entry in overview.upcoming(context.tx, context.chat, context.now, 200)]
        return cancel_several(context, found) if found else reply(context, say("Nothing is coming up."))
    found = overview.search(context.tx, context.chat, words, context.now, lists.PAGE)
    if not found and (rest := words.split()[1:]):  # "the flight"
        found = overview.search(context.tx, context.chat, " ".join(rest), context.now, lists.PAGE)
    if len(found) == 1 and _names(words.strip(), found[0].title):
        return context.agenda.cancel(found[0])
    if not found:
        return reply(
            context, say("I find nothing called “{words}”. /cancel alone lets you choose.", words=short(words, 100))
        )
    return reply(
        context, say("Which one should I cancel?"), [[item_views.naming(context.say, item, "cancel")] for item in found]
    )


def _names(words: str, title: str) -> bool:
    """Whether the title holds the words whole, or as a long beginning. A number may have been meant as the item's."""
    ending = "" if len(words) >= SHORTEST_BEGINNING else r"(?!\w)"
    return not words.isdecimal() and bool(re.search(rf"(?<!\w){re.escape(words)}{ending}", title, re.IGNORECASE))


@pressed("cancels")
def offer_to_cancel(context: ChatContext, view: str, number: int) -> None:
    number = min(max(number, 0), lists.MOST_PAGES)
    entries = overview.upcoming(context.tx, context.chat, context.now, (number + 1) * lists.PAGE + 1)[
        number * lists.PAGE :
    ]
    if not entries:
        return show(context, context.say("Nothing is coming up."))
    buttons = [[item_views.naming(context.say, entry.item, "cancel")] for entry in entries[: lists.PAGE]]
    more = lists.paging(context, "cancels", view, number, len(entries) > lists.PAGE)
    return show(context, context.say("Which one should I cancel?"), [*buttons, more])


@pressed("cancel")
def cancel_item(context: ChatContext, item_id: int) -> None:
    context.agenda.cancel(context.item(item_id))


def cancel_several(context: ChatContext, chosen: list[Item], always_ask: bool = False) -> None:
    say = context.say
    if len(chosen) <= CANCEL_WITHOUT_ASKING and not always_ask:
        for item in chosen:
            context.agenda.cancel(item)
        return
    draft = questions.keep(context, Cancellation(items=[item.id for item in chosen]))
    listed = [
        item_views.line(say, overview.nearest(item, say.zone, context.now), with_day=True) for item in chosen[:20]
    ]
    asking = say.plural("Really cancel this?", "Really cancel these {count}?", len(chosen))
    buttons = [
        button(say.label("🗑 Yes, cancel"), "cancel-all", draft.id),
        button(say.label("No, keep"), "dismiss", draft.id),
    ]
    reply(context, lines(asking, *listed, "…" if chosen[20:] else None), [buttons])


@pressed("cancel-all")
def cancel_confirmed(context: ChatContext, draft_id: int) -> None:
    if not (chosen := items.with_ids(context.tx, context.chat, questions.take(context, draft_id, Cancellation).items)):
        raise Refused("gone")
    for item in chosen:
        context.agenda.cancel(item)
