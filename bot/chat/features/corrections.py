"""Taking a turn back: by Undo, or by editing the message that began it."""

from datetime import timedelta

from bot.chat import memory
from bot.chat.features import firings
from bot.chat.messages import button, short
from bot.chat.phrasebook import later
from bot.chat.registry import command, pressed
from bot.chat.scene import Scene
from bot.chat.turn import Job, Turn
from bot.chat.views import cards
from scheduler.limits import Refused
from storage import inbox, journal, outbox

BATCH = 200  # an import is taken back in steps, so that no reminder waits for it
FRESH, LOOK_BACK = timedelta(days=1), 200


@command("undo", later("Take back the last change"))
def undo_last(scene: Scene, _: str) -> Job | None:
    if undoing := scene.turn.progress.get("undoing"):
        return undo(scene, undoing)
    say, write = scene.say, journal.last(scene.tx, scene.chat)
    since = inbox.latest(scene.tx, scene.chat, write.turn_id if write else 0, LOOK_BACK)
    other = next((turn for turn in since if turn.progress.keys() & {"answered", "changed_setting"}), None)
    if other and (answered := other.progress.get("answered")):
        for turn in since:
            if turn.progress.get("answered") == answered:
                turn.progress = {}
        return firings.reopen(scene, answered)
    if not write:
        raise Refused("nothing_to_undo")
    if other or scene.now - write.at > FRESH:  # then it may not be the change that the person has in mind
        asking = say(
            "The last change that I can take back is from {when}: {title}",
            when=say.moment(write.at),
            title=short(write.item.title, 100),
        )
        return scene.reply(asking, [[button(say.label("↩️ Undo"), "undo", write.turn_id)]])
    return undo(scene, write.turn_id)


@pressed("undo")
def undo(scene: Scene, turn_id: int) -> Job | None:
    async def in_steps(turn: Turn) -> None:
        while await turn.step(lambda scene: _many_left(scene, turn_id)):
            await turn.step(lambda scene: scene.agenda.undo(turn_id, BATCH))
        await turn.conclude(lambda scene: undo(scene, turn_id))

    if _many_left(scene, turn_id):
        scene.save(undoing=turn_id)
        return in_steps
    scene.agenda.undo(turn_id, BATCH)
    scene.show(cards.taken_back(scene.say, journal.of_turn(scene.tx, scene.chat, turn_id, cards.MOST_WRITES)))
    _refresh_card(scene, turn_id)
    memory.note(scene, "the last change was undone")
    return None


def take_up(scene: Scene) -> bool:
    """Whether an edited message is to be handled. Telegram also reports edits that change no word."""
    previous = inbox.previous_version(scene.tx, scene.turn)
    earlier = journal.turn_of_message(scene.tx, scene.chat, scene.incoming.message_id or 0, scene.turn.id)
    if not (previous or earlier) or (previous and previous.incoming.get("text", "") == scene.incoming.text):
        return False
    if scene.incoming.attachment:
        return False
    if previous and previous.state == "parked":
        previous.state = "done"
    scene.save(corrects=earlier)
    return True


def replace_earlier(scene: Scene) -> None:
    """Called before something new is made. Until then, what the message first made stays."""
    earlier = scene.turn.progress.get("corrects")
    if not earlier or not (writes := journal.to_undo(scene.tx, scene.chat, earlier, BATCH)):
        return
    if made := [write.item for write in writes if not write.before]:
        for item in [item for item in made if not item.cancelled]:
            scene.agenda.cancel(item)  # a write of this turn, so that its Undo brings the item back
            scene.agenda.written.remove(item)
            scene.extras.replaced.append(item.id)
    else:
        scene.agenda.undo(earlier, BATCH)
    _refresh_card(scene, earlier)


def _many_left(scene: Scene, turn_id: int) -> bool:
    return len(journal.to_undo(scene.tx, scene.chat, turn_id, BATCH + 1)) > BATCH


def _refresh_card(scene: Scene, turn_id: int) -> None:
    card = outbox.card_of(scene.tx, scene.chat, turn_id)
    if card and card.message_id != scene.pressed:
        outbox.revise(scene.tx, scene.chat, card)
