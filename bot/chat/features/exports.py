"""The agenda on its way to a calendar app: as a file, or at the feed's address."""

import secrets

from bot.chat.features.privacy import may_manage
from bot.chat.messages import button, short
from bot.chat.phrasebook import later
from bot.chat.registry import command, pressed
from bot.chat.scene import Scene
from bot.chat.turn import Job, Turn
from scheduler import exchange


@command("export", later("Everything as a calendar file"))
def export_all(scene: Scene, _: str) -> Job:
    chat, say = scene.chat, scene.say

    async def write(turn: Turn) -> None:
        async with turn.typing():
            count, data = await exchange.export(turn.services.database, chat, say.now)
        caption = say.plural("Your calendar, with one entry.", "Your calendar, with {count} entries.", count)
        await turn.conclude(
            lambda scene: (
                scene.reply(caption, file=("terminbot.ics", data))
                if count
                else scene.reply(say("There is nothing to export yet."))
            )
        )

    return write


@pressed("export")
def export_one(scene: Scene, item_id: int) -> None:
    item = scene.item(item_id)
    data = exchange.calendar_of([exchange.event_of(item)], scene.agenda.zone, scene.now)
    scene.reply(
        scene.say("Open this file to add {title} to your calendar.", title=short(item.title, 100)),
        about=item,
        file=(f"terminbot-{item.number}.ics", data),
    )


@command("feed", later("An address for your phone's calendar"))
def feed(scene: Scene, _: str) -> None:
    change_feed(scene, "show")


@pressed("feed")
def change_feed(scene: Scene, action: str) -> None:
    say, chat, root = scene.say, scene.chat, scene.services.settings.feed_root
    if not may_manage(scene):
        return None
    if action == "off":
        chat.feed_token = None
        return scene.show(say("The address no longer works. /feed makes a new one."))
    if not root:
        return scene.reply(
            say(
                "This bot can't be reached from outside. Its operator would have to set PUBLIC_URL and PORT. /export"
                " works as it is."
            )
        )
    if action == "new" or not chat.feed_token:
        chat.feed_token = secrets.token_urlsafe(24)
    address = f"{root}/feed/{chat.feed_token}.ics"
    text = say(
        "Subscribe to this address in your calendar app. Anyone who knows it can read this chat's "
        "agenda.\n<code>{address}</code>",
        address=address,
    )
    return scene.show(
        text,
        [[button(say.label("New address"), "feed", "new"), button(say.label("Turn off"), "feed", "off")]],
    )
