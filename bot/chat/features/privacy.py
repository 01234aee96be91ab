"""/forget."""

from bot.chat import access
from bot.chat.messages import Message, button
from bot.chat.phrasebook import later
from bot.chat.registry import command, pressed
from bot.chat.scene import Scene, queue_message
from storage import chats, drafts
from storage.tables import Chat


def may_manage(scene: Scene) -> bool:
    """In a group, being a member is not enough. Says so if it is not."""
    if not (allowed := access.is_allowed(scene.tx, scene.services.settings, scene.incoming.person_id)):
        scene.reply(scene.say("That needs someone whom the bot's owner has let in."))
    return allowed


@command("forget", later("Erase all of this chat's data"))
def forget(scene: Scene, _: str) -> None:
    if may_manage(scene):
        say, draft = scene.say, drafts.add(scene.tx, scene.chat, "forget", {}, scene.now)
        buttons = [
            button(say.label("🗑 Erase everything"), "forget", draft.id),
            button(say.label("Keep it"), "dismiss", draft.id),
        ]
        scene.reply(
            say(
                "Erase all appointments, reminders, settings and history of this chat? That cannot be undone. "
                "/export makes a copy first."
            ),
            [buttons],
        )


@pressed("forget")
def erase(scene: Scene, draft_id: int) -> None:
    if not may_manage(scene):
        return
    scene.draft(draft_id, "forget")
    old, farewell = scene.chat, Message(scene.say("Everything of this chat is erased."))
    chats.erase(scene.tx, old)
    scene.tx.expunge(scene.turn)
    # An empty chat carries the last message, and keeps a group open to its members.
    zone = scene.services.settings.default_timezone
    fresh = Chat(
        platform=old.platform,
        address=old.address,
        created_at=scene.now,
        is_group=old.is_group,
        admitted_by=old.admitted_by,
        zone=zone,
    )
    queue_message(scene.tx, chats.add(scene.tx, fresh), farewell, scene.now, message_id=scene.pressed)
