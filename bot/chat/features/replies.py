"""Short replies to a card or a reminder, which need no model."""

from contextlib import suppress
from datetime import timedelta

from bot.chat.features import cancelling, changes, firings
from bot.chat.registry import NotAnAnswer
from bot.chat.scene import Scene
from scheduler import phrases
from scheduler.phrases import Unreadable
from storage import conversation, journal, occurrences, outbox
from storage.tables import Item, Occurrence

JUST_CAME = timedelta(minutes=15)


def take_reply(scene: Scene) -> None:
    """A time, "done" or "cancel" as the whole message, about the thing replied to or just delivered."""
    say, link = scene.say, scene.replied_to
    firing = None if link else _just_came(scene)
    if link and link.occurrence_id:
        firing = firings.firing_of(scene, link.occurrence_id)
    if not (link or firing):
        raise NotAnAnswer
    if firing and scene.is_one_of("done|✅|" + say.label("done|did it|taken|finished")):
        return firings.done(scene, firing.id)
    if link and scene.is_one_of("cancel|" + say.label("cancel|delete|remove")):
        item = scene.item(link.item_id)  # under one reminder of a series, it may mean that one alone
        return cancelling.cancel_several(scene, [item], always_ask=bool(firing and item.repeats))
    with suppress(Unreadable):
        reading = scene.read(phrases.without_correcting_words(scene.text) if link else scene.text)
        if firing and not reading.rules:
            return firings.snooze_by(scene, firing, reading)
        if link:
            item = scene.item(link.item_id)
            changes.retime(
                scene,
                item,
                "next" if item.repeats and reading.has_day and not reading.rules else "time",
                reading,
            )
            return changes.say_if_unchanged(scene)
    raise NotAnAnswer


def take_correction(scene: Scene) -> None:
    """A message such as "sorry, I meant Saturday", right under the card of something new."""
    words = phrases.without_correcting_words(scene.text)
    # A bare number or a length may be about its reminder, or about how long it takes.
    if words != scene.text and not words.isdigit() and (item := _just_made(scene)):
        with suppress(Unreadable):
            if not (reading := scene.read(words)).relative:
                changes.retime(scene, item, "time", reading)
                return changes.say_if_unchanged(scene)
    raise NotAnAnswer


def _just_made(scene: Scene) -> Item | None:
    """The one thing on the card that the chat ends with, unless it repeats."""
    card = None if scene.incoming.reply_to or scene.chat.is_group else outbox.last(scene.tx, scene.chat)
    if not (card and card.turn_id and card.item_id) or card.queued_at < scene.incoming.at - JUST_CAME:
        return None
    first = journal.of_turn(scene.tx, scene.chat, card.turn_id, 1)[0]
    return None if first.before or first.item.cancelled or first.item.repeats else first.item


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
