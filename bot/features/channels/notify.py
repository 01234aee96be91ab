"""/notify, which lists, adds, orders and removes the channels that reminders go to."""

from markupsafe import Markup

from bot.chat import access
from bot.chat.context import ChatContext
from bot.chat.notices import channel_name
from bot.chat.registry import command, pressed
from bot.chat.replies import reply, show
from bot.chat.turn import Job
from bot.features.channels import mail
from bot.views.messages import Button, Message, bold, button, dotted, lines, paragraphs
from bot.views.rendering import queue_message
from bot.views.translator import N_
from scheduler.agenda.limits import Refused
from scheduler.agenda.permissions import Permission
from scheduler.channels import operations
from storage import watches
from storage.tables import Channel
from storage.tables.chats import MAIL, NTFY

MINUTES = 5, 10, 20


@command("notify", N_("Where reminders go: ntfy, e-mail, and in which order"), Permission.CHOOSE_CHANNELS)
def notify(context: ChatContext, argument: str) -> Job | None:
    operations.require_own(context.agenda)
    if argument.lower() == NTFY:
        return add_ntfy(context)
    if "@" in argument:
        return mail.send_code(context, argument)
    if argument.isascii() and argument.isdecimal():
        return set_minutes(context, int(argument[:9]))
    return overview(context)


@pressed("channels", Permission.CHOOSE_CHANNELS)
def overview(context: ChatContext) -> None:
    operations.require_own(context.agenda)
    say, chat = context.say, context.chat
    listed = lines(
        say("<b>Where your reminders go</b>"),
        *(_line(context, channel) for channel in (*chat.outlets, *(c for c in chat.channels if c not in chat.outlets))),
    )
    rows = [_buttons(context, channel) for channel in chat.channels]
    if chat.outlets[1:]:
        rows.append([button(f"⏱ {say.length(m)}", "channel-minutes", m) for m in MINUTES if m != chat.fallback_minutes])
    show(context, paragraphs([listed, _rule(context), _offers(context)]), [row for row in rows if row])


def add_ntfy(context: ChatContext) -> None:
    say, root = context.say, context.services.settings.ntfy_url
    if not root or NTFY not in context.services.platforms:
        return reply(context, say("ntfy is not turned on. The bot's operator has to set NTFY_URL."))
    channel = operations.add_ntfy(context.agenda)
    how = say(
        "In the ntfy app, subscribe to the topic <code>{topic}</code> on the server <code>{server}</code>. I have sent "
        "a test there.",
        topic=channel.address,
        server=root.rstrip("/"),
    )
    who = say(
        "🔓 Whoever runs that server, and anyone who learns the topic, can read those reminders and answer them. That "
        "includes the names of medicines."
    )
    test = Message(say("This is a test. Reminders that do not reach you in the chat will come here."))
    queue_message(context.tx, context.chat, test, context.now, channel)
    return reply(context, paragraphs([how, _rule(context), who]))


@pressed("channel-minutes", Permission.CHOOSE_CHANNELS)
def set_minutes(context: ChatContext, minutes: int) -> None:
    operations.set_minutes(context.agenda, minutes)
    overview(context)


@pressed("channel-up", Permission.CHOOSE_CHANNELS)
def move_up(context: ChatContext, platform: str) -> None:
    operations.move_up(context.agenda, platform)
    overview(context)


@pressed("channel-remove", Permission.CHOOSE_CHANNELS)
def ask_to_remove(context: ChatContext, platform: str) -> None:
    say = context.say
    name = channel_name(say, platform)
    question = say("Remove {channel}? Nothing will be sent there any more. Your agenda stays here.", channel=bold(name))
    yes = button(say.label("Remove {channel}", channel=name), "channel-removed", platform)
    show(context, question, [[yes, button(say.label("No"), "channels")]])


@pressed("channel-removed", Permission.CHOOSE_CHANNELS)
def remove(context: ChatContext, platform: str) -> None:
    tx, settings, person_id = context.tx, context.services.settings, context.incoming.person_id
    rights = [has for has in (access.is_allowed, access.is_owner) if has(tx, settings, person_id)]
    operations.remove(context.agenda, platform)
    if not all(has(tx, settings, person_id) for has in rights):
        raise Refused("rights_depend_on_it")
    if platform == context.incoming.platform:
        raise Refused("last_channel")
    overview(context)


def _line(context: ChatContext, channel: Channel) -> Markup:
    say, outlets = context.say, context.chat.outlets
    is_off = channel in outlets and channel.platform not in context.services.platforms
    return dotted(
        (f"{outlets.index(channel) + 1}. " if channel in outlets else "• ") + bold(channel_name(say, channel.platform)),
        Markup("<code>{}</code>").format(channel.address) if channel.is_receive_only else None,
        say("⚠️ cannot be reached") if channel.unreachable_since else None,
        say("⚠️ not turned on here") if is_off and context.incoming.sender != access.OPERATOR else None,
    )


def _buttons(context: ChatContext, channel: Channel) -> list[Button]:
    say, name = context.say, channel_name(context.say, channel.platform)
    up = button(f"⬆️ {name}", "channel-up", channel.platform)
    away = button(say.label("Remove {channel}", channel=name), "channel-remove", channel.platform)
    return [
        *([up] if channel in context.chat.outlets[1:] else []),
        *([away] if channel.platform != context.incoming.platform else []),
    ]


def _rule(context: ChatContext) -> Markup | None:
    say, chat = context.say, context.chat
    if not chat.outlets[1:]:
        return None
    rule = say(
        "If I cannot deliver a reminder or an alert for two minutes, I send it to the next channel. I also do so "
        "after {length} if a dose, or a reminder that insists, has no answer.",
        length=say.length(chat.fallback_minutes),
    )
    soonest = min((watch.minutes for watch in watches.over(context.tx, [chat.id])), default=None)
    is_overtaken = soonest is not None and soonest <= chat.fallback_minutes
    return lines(rule, say("⚠️ A watcher hears of a missed dose before that.") if is_overtaken else None)


def _offers(context: ChatContext) -> Markup:
    say, chat, served = context.say, context.chat, context.services.platforms
    return lines(
        say("<code>/notify ntfy</code> adds the ntfy app.")
        if NTFY in served and not chat.has_channel_on(NTFY)
        else None,
        say("<code>/notify you@example.org</code> adds an e-mail address.") if MAIL in served else None,
        say("/link adds your account on another messenger."),
    )
