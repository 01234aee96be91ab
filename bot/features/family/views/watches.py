"""What each side of a watch is asked, shown and told."""

from markupsafe import Markup

from bot.views.messages import Button, Message, Rows, bold, button, dotted, lines, paragraphs, quiet
from bot.views.translator import Translator
from scheduler.family import queries
from scheduler.family.notices import CarerAsks
from scheduler.family.queries import Side
from storage import watches
from storage.database import Tx
from storage.tables import Chat, Watch, WatchLink


def consent(tx: Tx, say: Translator, link: WatchLink) -> Message:
    """What the person who opens a link agrees to."""
    name = bold(link.maker_name)
    if link.cared_for_id and not link.hands_over:
        asking = say(
            "👀 {name} asks you to help look after {other}. You can then see and change their medicines and reminders, "
            "and hear from me about their doses.",
            name=name,
            other=bold(link.managed_name or ""),
        )
    elif link.managed_name:
        moving = say(
            "The medicines, reminders and record of {other} move into this chat.", other=bold(link.managed_name)
        )
        heirs = watches.managers_of(tx, link.cared_for_id) if link.cared_for_id else []
        managers = [each.watcher_name for each in heirs] or [link.maker_name]
        rights = (_what_a_manager_may(say, each, link.minutes) for each in managers)
        asking = paragraphs([moving if link.hands_over else None, *rights])
    else:
        asking = say(
            "👀 {name} asks you to watch over them. You then hear from me when a dose is skipped or has no answer "
            "after {length}, and again once it is taken. The same goes for reminders that {name} marks.",
            name=name,
            length=say.length(link.minutes),
        )
    choices = [button(say.label("✅ Accept"), "watch-yes", link.id), button(say.label("No"), "watch-no", link.id)]
    return Message(paragraphs([asking, say("Either of you can end it at any time, with /watchers.")]), [choices])


def about_carer(say: Translator, asking: CarerAsks) -> Message:
    invited = say("{other} has invited a further carer.", other=bold(asking.invited_by))
    choices = [
        button(say.label("✅ Accept"), "carer", asking.link_id, 1),
        button(say.label("No"), "carer", asking.link_id, 0),
    ]
    return Message(paragraphs([invited, _what_a_manager_may(say, asking.name, asking.minutes)]), [choices])


def about_words(say: Translator, names: str) -> Markup:
    return say(
        "💬 Whatever you write here that I do not understand goes to {names}, and so do your notes on a dose. "
        "I cannot tell what is urgent. In an emergency, call for help yourself.",
        names=bold(names),
    )


def new_profile(say: Translator, watch: Watch) -> Message:
    text = say(
        "✅ {name} has a profile now, and its reminders come to you. Add a medicine like this:\n"
        "<code>/for {plain} med Amoxicillin 250 mg every day at 9am</code>",
        name=bold(watch.name),
        plain=watch.name,
    )
    return Message(text, _for_watcher(say, watch))


def summary_setting(say: Translator, watch: Watch) -> Markup:
    if watch.summary_time is None:
        return say("You get no evening summary for {name}.", name=bold(watch.name))
    at = say.clock(watch.summary_time)
    return say("🌙 You get a summary for {name} every day at {time}, their time.", name=bold(watch.name), time=at)


def _what_a_manager_may(say: Translator, name: str, minutes: int) -> Markup:
    rights = say(
        "👀 {name} would like to look after your medicines. {name} can then see, add and change your medicines, "
        "reminders and readings, book appointments for you, and get your report. {name} hears from me when a dose is "
        "skipped or has no answer after {length}. Your own appointments and to-dos stay private.",
        name=bold(name),
        length=say.length(minutes),
    )
    return paragraphs([rights, about_words(say, name)])


def overview(tx: Tx, say: Translator, chat: Chat) -> Message | None:
    if not (shown := [standing(say, side) for side in queries.sides(tx, chat)]):
        return None
    return Message(lines(*(part.text for part in shown)), [row for part in shown for row in part.buttons])


def standing(say: Translator, side: Side) -> Message:
    """One watch as this side sees it, with what this side can do about it."""
    watch = side.watch
    if watch.is_of_profile:
        text = say("👤 You keep the profile of {name}, and get its reminders", name=bold(watch.name))
        manages = say("you may manage: <code>/for {name}</code>", name=watch.name)
    elif side.is_watched:
        text = say(
            "👀 {name} watches over you, and is told of a missed dose after {length}",
            name=bold(watch.watcher_name),
            length=say.length(watch.minutes),
        )
        manages = say("may manage your medicines and reminders")
    else:
        text = say(
            "👀 You watch over {name}, and are told of a missed dose after {length}",
            name=bold(watch.name),
            length=say.length(watch.minutes),
        )
        manages = say("you may manage: <code>/for {name}</code>", name=watch.name)
    out_of_reach = None if side.is_reachable else say("⚠️ cannot be reached just now")
    buttons = _for_watched(say, watch) if side.is_watched else _for_watcher(say, watch)
    words = quiet(about_words(say, watch.watcher_name)) if side.is_watched and watch.manages else None
    return Message(lines(dotted(text, manages if watch.manages else None, out_of_reach), words), buttons)


def erasure_of_profile(say: Translator, name: str) -> Markup:
    return say(
        "Nobody else looks after {name}. Erase this profile with its medicines and its record? That cannot be undone.",
        name=bold(name),
    )


def ended(say: Translator, name: str, was_watched: bool) -> Markup:
    if was_watched:
        return say("{name} no longer watches over you, and is not told of missed doses any more.", name=bold(name))
    return say("You no longer watch over {name}, and are not told of missed doses any more.", name=bold(name))


def _for_watched(say: Translator, watch: Watch) -> Rows:
    name = watch.watcher_name
    label = say.label("{name}: only watch", name=name) if watch.manages else say.label("Let {name} manage", name=name)
    return [[button(label, "watch-manage", watch.id, int(not watch.manages)), _end(say, watch, name)]]


def _for_watcher(say: Translator, watch: Watch) -> Rows:
    managing = [
        button(say.label("👤 Manage {name}", name=watch.name), "managed", watch.id, 0),
        button(say.label("🌙 Evening summary"), "summaries", watch.id),
    ]
    rename = button(say.label("✏️ Rename {name}", name=watch.name), "watch-name", watch.id)
    return [managing if watch.manages else [], [rename, _end(say, watch, watch.name)]]


def _end(say: Translator, watch: Watch, name: str) -> Button:
    return button(say.label("⏹ End: {name}", name=name), "watch-end", watch.id)
