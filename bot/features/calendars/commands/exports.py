"""The agenda on its way to a calendar app: as a file, or at the feed's address."""

from bot.chat.context import ChatContext
from bot.chat.registry import command, pressed
from bot.chat.replies import reply, show
from bot.chat.turn import Job, Turn
from bot.views.messages import button, short
from bot.views.translator import N_
from scheduler.agenda import access_keys
from scheduler.agenda.permissions import Permission
from scheduler.ical import exchange
from scheduler.ical.stored import event_of


@command("export", N_("Everything as a calendar file"))
def export_all(context: ChatContext, _: str) -> Job:
    chat, say = context.chat, context.say

    async def write(turn: Turn) -> None:
        async with turn.typing():
            count, data = await exchange.export(turn.services.database, chat, say.now)
        caption = say.plural("Your calendar, with one entry.", "Your calendar, with {count} entries.", count)
        await turn.conclude(
            lambda context: (
                reply(context, caption, file=("terminbot.ics", data))
                if count
                else reply(context, say("There is nothing to export yet."))
            )
        )

    return write


@pressed("export")
def export_one(context: ChatContext, item_id: int) -> None:
    item = context.item(item_id)
    data = exchange.calendar_of([event_of(item)], context.agenda.zone, context.now)
    reply(
        context,
        context.say("Open this file to add {title} to your calendar.", title=short(item.title, 100)),
        about=item,
        file=(f"terminbot-{item.number}.ics", data),
    )


@command("feed", N_("An address for your phone's calendar"))
def feed(context: ChatContext, _: str) -> None:
    change_feed(context, "show")


@pressed("feed")
def change_feed(context: ChatContext, action: str) -> None:
    say, chat, root = context.say, context.chat, context.services.settings.public_root
    context.agenda.require(Permission.SHARE)
    if action == "off":
        access_keys.set_feed(context.agenda, False)
        return show(context, say("The address no longer works. /feed makes a new one."))
    if not root:
        return reply(
            context,
            say(
                "This bot can't be reached from outside. Its operator would have to set PUBLIC_URL and PORT. /export"
                " works as it is."
            ),
        )
    if action == "new" or not chat.feed_token:
        access_keys.set_feed(context.agenda, True)
    address = f"{root}/feed/{chat.feed_token}.ics"
    text = say(
        "Subscribe to this address in your calendar app. Anyone who knows it can read this chat's "
        "agenda.\n<code>{address}</code>",
        address=address,
    )
    return show(
        context,
        text,
        [[button(say.label("New address"), "feed", "new"), button(say.label("Turn off"), "feed", "off")]],
    )
