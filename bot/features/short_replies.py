"""Short replies to a card or a reminder, which need no model."""

from contextlib import suppress
from datetime import timedelta

from bot.chat.context import ChatContext
from bot.chat.registry import NotAnAnswer
from bot.features import cancelling, changes, reminders
from bot.features.changes import ItemField
from scheduler import phrases
from scheduler.phrases import Unreadable
from storage import conversation, firings, journal, outbox
from storage.enums import FiringState, ItemKind
from storage.tables import Firing, Item

JUST_CAME = timedelta(minutes=15)


def take_reply(context: ChatContext) -> None:
    """A time, "done" or "cancel" as the whole message, about the thing replied to or just delivered."""
    say, link = context.say, context.replied_to
    firing = None if link else _just_came(context)
    if link and link.firing_id:
        firing = context.firing(link.firing_id)
    if not (link or firing):
        raise NotAnAnswer
    if firing and context.is_one_of("done|✅|" + say.label("done|did it|taken|finished")):
        return reminders.done(context, firing.id)
    if link and context.is_one_of("cancel|" + say.label("cancel|delete|remove")):
        item = context.item(link.item_id)  # under one reminder of a series, it may mean that one alone
        return cancelling.cancel_several(context, [item], always_ask=bool(firing and item.repeats))
    with suppress(Unreadable):
        reading = context.read(phrases.without_correcting_words(context.text) if link else context.text)
        if firing and not reading.rules:
            return reminders.snooze_by(context, firing, reading)
        if link:
            item = context.item(link.item_id)
            changes.retime(
                context,
                item,
                ItemField.NEXT if item.repeats and reading.has_day and not reading.rules else ItemField.TIME,
                reading,
            )
            return changes.say_if_unchanged(context)
    raise NotAnAnswer


def take_correction(context: ChatContext) -> None:
    """A message such as "sorry, I meant Saturday", right under the card of something new."""
    words = phrases.without_correcting_words(context.text)
    # A bare number or a length may be about its reminder, or about how long it takes.
    if words != context.text and not words.isdigit() and (item := _just_made(context)):
        with suppress(Unreadable):
            if not (reading := context.read(words)).relative:
                changes.retime(context, item, ItemField.TIME, reading)
                return changes.say_if_unchanged(context)
    raise NotAnAnswer


def _just_made(context: ChatContext) -> Item | None:
    """The one thing on the card that the chat ends with, unless it repeats."""
    card = None if context.incoming.reply_to or context.chat.is_group else outbox.last(context.tx, context.chat)
    if not (card and card.turn_id and card.item_id) or card.queued_at < context.incoming.at - JUST_CAME:
        return None
    first = journal.of_turn(context.tx, context.chat, card.turn_id, 1)[0]
    made = None if first.before else first.item
    return made if made and not (made.cancelled or made.repeats) else None


def _just_came(context: ChatContext) -> Firing | None:
    """The latest reminder, if nothing else has been said since."""
    recalled = conversation.recall(context.tx, context.chat)
    for firing in firings.latest(context.tx, context.chat, context.incoming.at - JUST_CAME, 1):
        newest = firing.sent_at and (not recalled or recalled[-1].at <= firing.sent_at)
        if (
            newest
            and firing.state == FiringState.OPEN
            and firing.reminder.item.kind != ItemKind.BRIEFING
            and not context.incoming.reply_to
        ):
            return firing
    return None
