"""Puts a queued notice into words, just before it is sent."""

from datetime import datetime, time

from bot.features.family.views import alerts, days
from bot.features.family.views import watches as watch_views
from bot.views import items
from bot.views.managed import addressed
from bot.views.messages import Message, bold, lines
from bot.views.rendering import RENDERERS
from bot.views.translator import Translator
from scheduler.agenda.next_due import zone_of
from scheduler.family import queries
from scheduler.family.notices import (
    AlertChanged,
    CarerAsks,
    CarerJoined,
    Downtime,
    LinkDeclined,
    Notice,
    Summary,
    WatchChanged,
    WatchEnded,
    Words,
    WordsGoToManagers,
    WordsPassedOn,
)
from storage import chats, watches
from storage.database import Tx
from storage.enums import OutboxKind
from storage.tables import Chat, Firing, Outgoing, Watch

NOTICES = {kind.topic: kind for kind in Notice.__subclasses__()}


def render(tx: Tx, say: Translator, chat: Chat, row: Outgoing, _: list[Firing]) -> Message:
    match NOTICES[row.content["topic"]].model_validate(row.content):
        case WatchChanged(watch_id=watch_id) if watch := watches.by_id(tx, chat, watch_id):
            return watch_views.standing(say, queries.side_of(tx, chat, watch))
        case WatchEnded(name=name, was_watched=was_watched):
            return Message(watch_views.ended(say, name, was_watched))
        case LinkDeclined(name=name):
            return Message(say("{name} has said no to your link.", name=bold(name)))
        case AlertChanged() if found := queries.alerted(tx, chat, row.message_id):
            return alerts.draw(tx, say, chat, *found)
        case Words(name=name, text=text):
            return Message(lines(say("💬 {name} has written this to me:", name=bold(name)), text))
        case WordsPassedOn(names=names):
            return Message(say("💬 I have passed your words on to {names}.", names=bold(say.listed(names))))
        case WordsGoToManagers() if managers := watches.managers_of(tx, chat.id):
            return Message(watch_views.about_words(say, say.listed([watch.watcher_name for watch in managers])))
        case Summary(watch_id=watch_id, due=due) if (watch := watches.by_id(tx, chat, watch_id)) and watch.manages:
            return _summary(tx, say, chat, watch, due)
        case CarerAsks() as asking:
            return watch_views.about_carer(say, asking)
        case CarerJoined(name=name, cared_for=cared_for):
            return Message(say("👀 {name} now looks after {other} too.", name=bold(name), other=bold(cared_for)))
        case Downtime() as downtime:
            return _downtime(say, chat, downtime)
    return Message(say("That watch has ended."))


def _downtime(say: Translator, chat: Chat, downtime: Downtime) -> Message:
    since, until = say.moment(downtime.since), say.moment(downtime.until)
    names = bold(say.listed(downtime.names))
    text = lines(
        say("⚠️ I was not running from about {since} until {until}.", since=since, until=until),
        say("A dose of yours fell due then, and I did not remind you on time. /med shows what is open.")
        if downtime.is_own
        else None,
        say("A dose fell due then for {names}, and no reminder went out on time.", names=names)
        if downtime.names
        else None,
    )
    return Message(text, silent=items.is_quiet(chat, say.now))


def _summary(tx: Tx, own: Translator, chat: Chat, watch: Watch, due: datetime) -> Message:
    """Draw the day that the summary is for, even if it comes after that day's end."""
    theirs = chats.peek(tx, watch.chat_id) or chat
    its_end = datetime.combine(due.astimezone(zone_of(theirs)), time.max, zone_of(theirs))
    say = Translator.of(theirs, min(own.now, its_end), reader=chat)
    shown = days.day(tx, say, theirs)
    text = lines(say("🌙 Summary of {day}", day=say.day(due)), shown.text)
    return addressed(say, watch, chat, Message(text, shown.buttons, silent=items.is_quiet(chat, own.now)))


RENDERERS[OutboxKind.FAMILY] = render
