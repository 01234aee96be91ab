"""Short replies to a card or a reminder, which need no model."""

import re
from contextlib import suppress
from datetime import timedelta
from typing import ClassVar

from bot.chat import questions
from bot.chat.context import ChatContext
from bot.chat.progress import Dialogue
from bot.chat.registry import NotAnAnswer, pressed
from bot.chat.replies import confirm, reply
from bot.features.agenda.commands import cancelling, changes
from bot.features.agenda.commands import firings as reminders
from bot.features.agenda.commands.changes import ItemField
from bot.features.agenda.kinds import by_kind, handlers_of
from bot.views import pushes
from bot.views.messages import button, paragraphs, short
from scheduler import phrases
from scheduler.agenda import answers
from scheduler.agenda.kinds import kind_of, subject
from scheduler.medicines.phrases.intakes import is_measurement
from scheduler.phrases import Unreadable
from storage import firings, journal, outbox
from storage.drafts import DraftData
from storage.enums import FiringState
from storage.tables import Firing, Item

MOST_OPEN = 10
JUST_CAME = timedelta(minutes=15)
STILL_IN_MIND = timedelta(hours=12)  # a reminder of this age may be what "done" means
SKIN_TONES = re.compile("[\U0001f3fb-\U0001f3ff\ufe0f]")


class OpenFirings(DraftData):
    kind_name: ClassVar = "open-firings"
    firings: list[int]


def try_acknowledgement(context: ChatContext) -> None:
    """Change nothing for an "ok" that follows the bot's confirmation of an answer, such as a snooze or a skip."""
    if not (_is_acknowledgement(context) and (meant := addressed(context))):
        raise NotAnAnswer
    answered = journal.firings_written_since(context.tx, context.chat, meant.sent_at or meant.due_at)
    if not any(subject(firing) == subject(meant) for firing in answered):
        raise NotAnAnswer
    reply(context, context.say("All right, nothing was changed."))


def addressed(context: ChatContext) -> Firing | None:
    """Return the firing that is replied to, or that has just come with no talk with the model since."""
    if context.incoming.reply_to:
        link = context.replied_to
        return firings.by_id(context.tx, context.chat, link.firing_id or 0) if link else None
    found = next(iter(context.situation.delivered(context.incoming.at - JUST_CAME)), None)
    exchanges = context.situation.exchanges
    if found and found.sent_at and any(e.at >= found.sent_at and Dialogue(**e.data).steps for e in exchanges):
        return None
    return found


def _is_acknowledgement(context: ChatContext) -> bool:
    return _said(context) in ("ok", "okay", "👍", "👌", *context.say.label("yes|yep|yeah|sure").split("|"))


def _said(context: ChatContext) -> str:
    return SKIN_TONES.sub("", context.text).strip(" .!").lower()


def try_done(context: ChatContext) -> None:
    """A "done" or an "ok" as the whole message. With several reminders open, it asks which."""
    say, link = context.say, context.replied_to
    is_done = _said(context) in (
        "done",
        "✅",
        "✔",
        *say.label("done|did it|taken|took it|took them|finished").split("|"),
    )
    if not (is_done or _is_acknowledgement(context)):
        raise NotAnAnswer
    if link and link.firing_id:
        return reminders.done(context, link.firing_id)
    # A mere "ok" speaks only of what has just come. A model can tell from the talk what a late "done" means.
    is_addressed = _just_came(context) or (is_done and not link and not context.services.models)
    candidates = _open_firings(context, STILL_IN_MIND if is_done else JUST_CAME) if is_addressed else []
    if not candidates:
        raise NotAnAnswer
    if len(candidates) == 1 and _just_came(context):
        return reminders.done(context, candidates[0].id)
    return _ask_which(context, candidates)


@pressed("done-all")
def all_done(context: ChatContext, draft_id: int) -> None:
    chosen = [context.firing(id) for id in questions.consume(context, draft_id, OpenFirings).firings]
    ordinary = [firing for firing in chosen if not kind_of(firing).answerer]
    for firing in ordinary:
        if not firing.done_at:
            answers.mark_done(context.agenda, firing)
    if ordinary:
        undo = [[button(context.say.label("↩️ Undo"), "undo", context.entry.id)]] if context.agenda.written else []
        confirm(context, paragraphs(pushes.answered(context.say, context.chat, firing) for firing in ordinary), undo)
        context.pressed = None
    for group in by_kind([firing for firing in chosen if firing not in ordinary and not firing.done_at]).values():
        handlers_of(group[0]).mark_done(context, group)


def try_reply(context: ChatContext) -> None:
    """A time or "cancel" as the whole message, about the thing replied to or just delivered."""
    say, link = context.say, context.replied_to
    firing = None if link else _just_came(context)
    if link and link.firing_id:
        firing = context.firing(link.firing_id)
    if not (link or firing):
        raise NotAnAnswer
    if firing and is_measurement(context.text):
        if context.services.models:
            raise NotAnAnswer
        return reply(context, say("I changed nothing. If that was a time, write it as “at 7” or “in 10 minutes”."))
    if link and context.is_one_of("cancel|" + say.label("cancel|delete|remove")):
        item = context.item(link.item_id)  # under one reminder of a series, it may mean that one alone
        return cancelling.cancel_several(context, [item], always_ask=bool(firing and item.repeats))
    with suppress(Unreadable):
        reading = context.read(
            phrases.without_correcting_words(context.text, context.say.spoken) if link else context.text
        )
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


def try_correction(context: ChatContext) -> None:
    """A message such as "sorry, I meant Saturday", right under the card of something new."""
    words = phrases.without_correcting_words(context.text, context.say.spoken)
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
    """The latest reminder, if it is open and nothing else has been said since."""
    for firing in context.situation.delivered(context.incoming.at - JUST_CAME)[:1]:
        recalled = context.situation.exchanges
        newest = firing.sent_at and (not recalled or recalled[-1].at <= firing.sent_at)
        if newest and firing.state == FiringState.OPEN and not context.incoming.reply_to:
            return firing
    return None


def _open_firings(context: ChatContext, within: timedelta) -> list[Firing]:
    """Oldest first."""
    recent = firings.latest(context.tx, context.chat, context.incoming.at - within, MOST_OPEN)
    return [each for each in reversed(recent) if each.state == FiringState.OPEN and not each.reminder.item.cancelled]


def _ask_which(context: ChatContext, candidates: list[Firing]) -> None:
    say, draft = context.say, questions.keep(context, OpenFirings(firings=[each.id for each in candidates]))
    buttons = [
        [button(f"✅ {say.clock(each.scheduled_at)} {short(pushes.text_of(each), 40)}", "tick", each.id)]
        for each in candidates
    ]
    everything = [[button(say.label("✅ All of them"), "done-all", draft.id)]] if len(candidates) > 1 else []
    reply(context, say("Which one do you mean? Nothing is marked yet."), buttons + everything)
