"""What each side of a watch is asked, shown and told."""

from datetime import datetime

from markupsafe import Markup

from bot.views.messages import Button, Message, Rows, bold, button, dotted, lines, paragraphs
from bot.views.rendering import queue_message
from bot.views.translator import Translator
from storage import chats, watches
from storage.database import Tx
from storage.tables import Chat, Watch, WatchLink


def consent(say: Translator, link: WatchLink) -> Message:
    """What the person who opens a link agrees to."""
    name, length = bold(link.maker_name), say.length(link.minutes)
    if link.managed_name:
        asking = say(
            "👀 {name} would like to look after your medicines. {name} can then see, add and change your medicines "
            "and reminders, gets your report, and hears from me when a dose is skipped or has no answer after "
            "{length}. Your appointments and to-dos stay private.",
            name=name,
            length=length,
        )
    else:
        asking = say(
            "👀 {name} asks you to watch over them. You then hear from me when a dose is skipped or has no answer "
            "after {length}, and again once it is taken. The same goes for reminders that {name} marks.",
            name=name,
            length=length,
        )
    choices = [button(say.label("✅ Accept"), "watch-yes", link.id), button(say.label("No"), "watch-no", link.id)]
    return Message(paragraphs([asking, say("Either of you can end it at any time, with /watchers.")]), [choices])


def overview(tx: Tx, say: Translator, chat: Chat) -> Message | None:
    if not (sides := [*watches.over(tx, [chat.id]), *watches.kept_by(tx, chat)]):
        return None
    shown = [standing(tx, say, chat, watch) for watch in sides]
    return Message(lines(*(part.text for part in shown)), [row for part in shown for row in part.buttons])


def standing(tx: Tx, say: Translator, chat: Chat, watch: Watch) -> Message:
    """One watch as this side sees it, with what this side can do about it."""
    length, is_watched = say.length(watch.minutes), watch.chat_id == chat.id
    if is_watched:
        text = say("👀 {name} watches over you, and hears after {length}", name=bold(watch.watcher_name), length=length)
        manages = say("may manage your medicines and reminders")
    else:
        text = say("👀 You watch over {name}, and hear after {length}", name=bold(watch.name), length=length)
        manages = say("you may manage: <code>/for {name}</code>", name=watch.name)
    other = chats.peek(tx, other_side(watch, chat))
    out_of_reach = say("⚠️ cannot be reached just now") if other and (other.paused or other.unreachable_since) else None
    buttons = _for_watched(say, watch) if is_watched else _for_watcher(say, watch)
    return Message(dotted(text, manages if watch.manages else None, out_of_reach), buttons)


def other_side(watch: Watch, chat: Chat) -> int:
    return watch.watcher_id if watch.chat_id == chat.id else watch.chat_id


def tell_standing(tx: Tx, watch: Watch, chat_id: int, now: datetime) -> None:
    if chat := chats.recipient_by_id(tx, chat_id):
        queue_message(tx, chat, standing(tx, Translator.of(chat, now), chat, watch), now)


def ended(say: Translator, chat: Chat, watch: Watch) -> Markup:
    if watch.chat_id == chat.id:
        return say("{name} no longer watches over you, and hears of no missed dose.", name=bold(watch.watcher_name))
    return say("You no longer watch over {name}, and hear of no missed dose.", name=bold(watch.name))


def _for_watched(say: Translator, watch: Watch) -> Rows:
    name = watch.watcher_name
    label = say.label("{name}: only watch", name=name) if watch.manages else say.label("Let {name} manage", name=name)
    return [[button(label, "watch-manage", watch.id, int(not watch.manages)), _end(say, watch, name)]]


def _for_watcher(say: Translator, watch: Watch) -> Rows:
    manage = [button(say.label("👤 Manage {name}", name=watch.name), "managed", watch.id, 0)] if watch.manages else []
    rename = button(say.label("✏️ Rename {name}", name=watch.name), "watch-name", watch.id)
    return [manage, [rename, _end(say, watch, watch.name)]]


def _end(say: Translator, watch: Watch, name: str) -> Button:
    return button(say.label("⏹ End: {name}", name=name), "watch-end", watch.id)
