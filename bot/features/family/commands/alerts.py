"""A manager's answers to an alert or to a profile's reminder, by a tap or in words."""

from datetime import timedelta
from functools import partial

from bot.chat.context import ChatContext
from bot.chat.managing import run_for
from bot.chat.registry import NotAnAnswer, pressed
from bot.chat.replies import reply
from bot.chat.turn import Job
from bot.features.agenda.commands import firings as reminders
from bot.features.agenda.kinds import by_kind, handlers_of
from bot.views.translator import N_
from scheduler.agenda import answers
from scheduler.agenda.limits import Refused
from scheduler.agenda.permissions import Permission
from scheduler.family import attending, queries
from scheduler.family.phrases import in_first_person, is_about_oneself
from storage import outbox
from storage.enums import OutboxKind
from storage.tables import Firing, Watch

STILL_IN_MIND, OWN_STILL_IN_MIND = timedelta(hours=2), timedelta(hours=12)
WORDS = {
    "attend": N_("i'm on it|im on it|on it|i am on it|i'll handle it|i'll call"),
    "again": N_("remind again|remind him again|remind her again|remind them again"),
    "done": N_("done|taken|yes"),
    "skip": N_("skip|skipped"),
}


@pressed("alert", Permission.WATCH)
def answer_chosen(context: ChatContext, action: str) -> Job | None:
    """The button needs no ids, since the outbox knows what its message is about."""
    found = queries.alerted(context.tx, context.chat, context.pressed)
    if not found or action not in WORDS:
        raise Refused("expired")
    return run_for(found[0].id, partial(_act, action, found[1]), context)


def try_answer(context: ChatContext) -> Job | None:
    """Take a reply to an alert. Without a reply, take a plain answer if it can only mean one alert."""
    if not (context.situation.managed and (found := _meant(context))):
        raise NotAnAnswer
    text = context.text.replace("’", "'")
    action = next((name for name, words in WORDS.items() if _is_one_of(context, text, words)), None)
    if not context.incoming.reply_to and _may_be_about_something_else(context, text, action):
        raise NotAnAnswer
    if not context.incoming.reply_to and (found[1:] or _has_own_open(context)):
        if action not in ("done", "skip"):
            raise NotAnAnswer
        whose = context.say(
            "More than one thing is open, so I changed nothing. Tap the button under the right message."
        )
        return reply(context, whose)
    watch, fired = found[0]

    def act(theirs: ChatContext) -> None:
        theirs.reword(in_first_person(text))
        if not handlers_of(fired[-1]).answer_in_words(theirs, fired[-1], is_reply=bool(context.incoming.reply_to)):
            raise NotAnAnswer

    return run_for(watch.id, partial(_act, action, fired) if action else act, context)


def _is_one_of(context: ChatContext, text: str, words: str) -> bool:
    return text.strip(" .!").lower() in f"{words}|{context.say.label(words)}".split("|")


def _may_be_about_something_else(context: ChatContext, text: str, action: str | None) -> bool:
    """A "yes" answers whatever the bot has said last, and "I took it" is about the manager's own medicine."""
    if context.is_one_of("yes|" + context.say.label("yes|yep|yeah|sure")):
        last = outbox.last(context.tx, context.chat)
        return not (last and last.kind == OutboxKind.ALERT)
    return not action and is_about_oneself(text)


def _has_own_open(context: ChatContext) -> bool:
    return any(not own.done_at for own in context.situation.delivered(context.now - OWN_STILL_IN_MIND))


def _meant(context: ChatContext) -> list[tuple[Watch, list[Firing]]]:
    """Return the alert that is replied to, or else the recent ones that have no answer."""
    tx, chat = context.tx, context.chat
    if context.incoming.reply_to:
        found = queries.alerted(tx, chat, context.incoming.reply_to)
        return [found] if found and found[0].manages else []
    if chat.question_id:
        return []
    messages = {row.message_id for row in outbox.alerts_since(tx, chat.id, context.now - STILL_IN_MIND)}
    alerts = filter(None, (queries.alerted(tx, chat, message_id) for message_id in messages))
    waiting = {
        (watch, tuple(fired)) for watch, fired in alerts if watch.manages and any(not each.done_at for each in fired)
    }
    return [(watch, list(fired)) for watch, fired in waiting]


def _act(action: str, fired: list[Firing], theirs: ChatContext) -> None:
    agenda, say = theirs.agenda, theirs.say
    if not (unanswered := [firing for firing in fired if not firing.done_at]):
        raise Refused("expired")
    if action == "attend":
        attending.attend(agenda, unanswered)
    elif action == "again":
        attending.remind_again(agenda, unanswered)
        reply(theirs, say("🔔 I have sent the reminder again."))
    else:
        for group in by_kind(unanswered).values():
            (_skip if action == "skip" else _mark_done)(theirs, group)


def _mark_done(theirs: ChatContext, group: list[Firing]) -> None:
    if not handlers_of(group[0]).mark_done(theirs, group):
        for firing in group:
            reminders.done(theirs, firing.id)


def _skip(theirs: ChatContext, group: list[Firing]) -> None:
    if not handlers_of(group[0]).skip(theirs, group):
        for firing in group:
            answers.skip(theirs.agenda, firing)
