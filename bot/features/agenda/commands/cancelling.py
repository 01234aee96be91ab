"""/cancel and its buttons."""

import re
from functools import partial
from typing import ClassVar

from bot.chat import questions
from bot.chat.context import ChatContext
from bot.chat.registry import command, pressed
from bot.chat.replies import reply, show
from bot.chat.turn import Job, Turn
from bot.features.agenda.commands import corrections, lists
from bot.tools.harm import CANCEL_WITHOUT_ASKING
from bot.views import items as item_views
from bot.views.messages import button, lines, short
from bot.views.translator import N_
from scheduler.agenda import overdue, overview
from scheduler.agenda.kinds import KINDS, kind_of
from scheduler.agenda.limits import Refused
from scheduler.agenda.overview import Entry
from scheduler.agenda.permissions import Permission
from storage import calendars, drafts, firings, items
from storage.drafts import DraftData
from storage.tables import Item

SHORTEST_BEGINNING = 4
LISTED = 20  # more than these are not named one by one
BATCH, PROGRESS_EVERY = 50, 40  # many are cancelled in steps, so that no reminder waits


class Cancellation(DraftData):
    kind_name: ClassVar = "cancel"
    items: list[int]
    done: int = 0


@command("cancel", N_("Cancel something"))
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
        return _cancel_everything(context)
    found = overview.search(context.tx, context.chat, words, context.now, lists.PAGE)
    if not found and (rest := words.split()[1:]):  # "the flight"
        found = overview.search(context.tx, context.chat, " ".join(rest), context.now, lists.PAGE)
    if len(found) == 1 and _names(words.strip(), found[0].title):
        return context.agenda.cancel(found[0])
    if not found:
        return reply(
            context,
            say("I find nothing called “{words}”. Send just /cancel to choose from a list.", words=short(words, 100)),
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
    skipped = number * lists.PAGE
    entries = _listed(context, skipped + lists.PAGE + 1)[skipped:]
    if not entries:
        return show(context, context.say("Nothing is coming up."))
    buttons = [[item_views.naming(context.say, entry.item, "cancel")] for entry in entries[: lists.PAGE]]
    more = lists.paging(context, "cancels", view, number, len(entries) > lists.PAGE)
    return show(context, context.say("Which one should I cancel?"), [*buttons, more])


@pressed("cancel", Permission.OPEN_ITEM)
def cancel_item(context: ChatContext, item_id: int) -> None:
    context.agenda.cancel(context.item(item_id))


def cancel_several(context: ChatContext, chosen: list[Item], always_ask: bool = False) -> None:
    if len(chosen) > CANCEL_WITHOUT_ASKING or always_ask or (chosen[1:] and _has_guarded(chosen)):
        return _ask(context, chosen, [item.id for item in chosen])
    for item in chosen:
        context.agenda.cancel(item)
    return None


def _cancel_everything(context: ChatContext) -> None:
    """All that is the chat's to cancel, which a subscription's events are not."""
    tx, chat, now = context.tx, context.chat, context.now
    others = calendars.read_only_ids(tx, chat)
    coming = (entry.item for entry in _listed(context, LISTED + 1 + len(others)))
    first = [item for item in coming if not item.read_only]
    if not first:
        only_others = context.say(
            "The remaining entries belong to a calendar that I cannot change. /disconnect removes that calendar."
        )
        return reply(context, only_others if others else context.say("Nothing is coming up."))
    if len(first) <= CANCEL_WITHOUT_ASKING and not _has_guarded(first):
        return _cancel_wholesale(context, first)
    if len(first) <= LISTED:
        return cancel_several(context, first)
    snoozed = [firing.reminder.item for firing in firings.snoozed(tx, chat)]
    ids = {*items.coming_ids(tx, chat, now), *(item.id for item in snoozed if not item.cancelled)}
    ids.update(entry.item.id for entry in overdue.entries(tx, chat, now))
    return _ask(context, first, sorted(ids - others))


def _cancel_wholesale(context: ChatContext, chosen: list[Item]) -> None:
    """Their calendars delete none of them without a tap of its own, however few each has."""
    for item in chosen:
        context.agenda.cancel(item, is_confirmed=True)
    for calendar in context.agenda.calendars:
        calendar.is_wary |= any(item.calendar_id == calendar.id for item in chosen)


def _has_guarded(chosen: list[Item]) -> bool:
    return any(kind_of(item).is_guarded for item in chosen)


def _listed(context: ChatContext, most: int) -> list[Entry]:
    """What /list shows, each item once."""
    coming = overview.upcoming(context.tx, context.chat, context.now, most)
    late = overdue.entries(context.tx, context.chat, context.now)
    return list({entry.item.id: entry for entry in [*coming, *late]}.values())[:most]


def _ask(context: ChatContext, first: list[Item], ids: list[int]) -> None:
    say, draft = context.say, questions.keep(context, Cancellation(items=ids))
    listed = [item_views.line(say, overview.nearest(item, say.zone, say.now), with_day=True) for item in first[:LISTED]]
    asking = say.plural("Really cancel this?", "Really cancel these {count}?", len(ids))
    buttons = [
        button(say.label("🗑 Yes, cancel"), "cancel-all", draft.id),
        button(say.label("No, keep"), "dismiss", draft.id),
    ]
    kinds = [name for name, kind in KINDS.items() if kind.is_guarded]
    guarded = [item for item in items.current_of_kinds(context.tx, context.chat, kinds, context.now) if item.id in ids]
    titles = ", ".join(short(item.title, 30) for item in guarded)
    warning = say("⚠️ No further dose will ring of: {titles}", titles=titles) if guarded else None
    reply(context, lines(asking, *listed, "…" if ids[LISTED:] else None, warning), [buttons])


@pressed("cancel-all")
def cancel_confirmed(context: ChatContext, draft_id: int) -> Job | None:
    async def in_steps(turn: Turn) -> None:
        while await turn.step(partial(_cancel_batch, draft_id)):
            pass
        await turn.conclude(partial(_report, draft_id))

    if len(questions.kept(context, draft_id, Cancellation).items) > LISTED:
        return in_steps
    if not (
        chosen := items.with_ids(context.tx, context.chat, questions.consume(context, draft_id, Cancellation).items)
    ):
        raise Refused("gone")
    return _cancel_wholesale(context, chosen)


def _cancel_batch(draft_id: int, context: ChatContext) -> bool:
    """Cancel the next few; returns whether any are left."""
    work = questions.kept(context, draft_id, Cancellation)
    _cancel_wholesale(context, items.with_ids(context.tx, context.chat, work.items[work.done : work.done + BATCH]))
    context.agenda.written.clear()  # the report stands in for a card
    work.done += BATCH
    drafts.update(context.tx, work)
    if work.done < len(work.items) and work.done // BATCH % PROGRESS_EVERY == 1:
        show(context, context.say("⏳ Cancelling: {done} of {total}…", done=work.done, total=len(work.items)))
    return work.done < len(work.items)


def _report(draft_id: int, context: ChatContext) -> None:
    say, count = context.say, len(questions.consume(context, draft_id, Cancellation).items)
    show(
        context, say("🗑 Cancelled all {count}.", count=count), [[button(say.label("↩️ Undo"), "undo", context.entry.id)]]
    )
