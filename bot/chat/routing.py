"""What a message is: a button, a command, an answer, a plain request, or something for the model."""

import inspect
import re
from contextlib import suppress

from bot.assistant import extraction, loop, voice
from bot.chat import access, questions
from bot.chat.door import MESSAGES_PER_MINUTE
from bot.chat.features import changes, corrections, imports, replies, requests, welcome, zones
from bot.chat.messages import short
from bot.chat.registry import BUTTONS, COMMANDS, NotAnAnswer, pressed
from bot.chat.scene import Scene
from bot.chat.turn import Job
from scheduler import phrases
from scheduler.limits import Refused


def route(scene: Scene) -> Job | None:
    incoming = scene.incoming
    if "dialogue" in scene.turn.progress:  # cut off by a crash, or parked
        return loop.resume(scene)
    if incoming.event == "flood":
        return scene.reply(
            scene.say(
                "That is more than {count} messages in a minute. I skip this one and the rest of them; please send "
                "them again a little later.",
                count=MESSAGES_PER_MINUTE,
            )
        )
    if incoming.event == "joined":
        return welcome.greet_group(scene)
    if incoming.button:
        return _button(scene, *incoming.button.split(":"))
    if incoming.first_written_at and not corrections.take_up(scene):
        return None
    if incoming.location:
        return zones.location_shared(scene, *incoming.location)
    if incoming.attachment and "text" not in scene.turn.progress and "heard" not in scene.turn.progress:
        return _attachment(scene, incoming.attachment.kind)
    if command := re.fullmatch(r"/(\w+)\s*(.*)", scene.text.strip(), re.DOTALL):
        return _command(scene, command[1].lower(), command[2])
    if incoming.foreign_at:
        return extraction.begin(scene)
    return _words(scene)


def _button(scene: Scene, action: str, *given: str) -> Job | None:
    arguments = [int(word) if re.fullmatch(r"-?[0-9]{1,15}", word) else word for word in given]
    wanted = (
        [p.annotation for p in inspect.signature(BUTTONS[action]).parameters.values()][1:]
        if action in BUTTONS
        else None
    )
    if wanted is None or len(wanted) != len(arguments) or not all(map(isinstance, arguments, wanted)):
        raise Refused("expired")
    return BUTTONS[action](scene, *arguments)


@pressed("choose")
def _choose(scene: Scene, item_id: int) -> Job | None:
    """One of the items that the model offered: the tap stands for saying which."""
    item = scene.item(item_id)
    if not scene.services.models:
        return changes.open_item(scene, item_id)
    scene.show(scene.say("👉 {title}", title=short(item.title, 100)), about=item)
    scene.save(text=f"#{item.number}", keeps_message=True)
    return loop.begin(scene)


def _attachment(scene: Scene, kind: str) -> Job | None:
    match kind:
        case "calendar":
            return imports.begin(scene)
        case "voice":
            return voice.begin(scene, route)
        case "photo":
            return extraction.begin(scene)
    return scene.reply(scene.say("I can read text, voice notes, photos and calendar files (.ics), but not that."))


def _command(scene: Scene, name: str, argument: str) -> Job | None:
    say, command = scene.say, COMMANDS.get(name)
    if not command:
        return scene.reply(say("I don't know that command. /help lists them all."))
    if command.for_owner and (
        scene.chat.is_group or not access.is_owner(scene.tx, scene.services.settings, scene.incoming.person_id)
    ):
        return scene.reply(say("Only the owner can do that, in a private chat."))
    questions.close(scene)
    return command.run(scene, argument)


def _words(scene: Scene) -> Job | None:
    if not scene.text.strip():
        return welcome.start(scene, "")
    if request := phrases.plain_request(scene.text, scene.written, scene.say.locale):
        questions.close(scene)
        if request.text and (request.when or request.refusal):
            return requests.take(scene, "reminder", request)
    else:
        for short_answer in questions.take_answer, replies.take_reply, replies.take_correction:
            with suppress(NotAnAnswer):
                return short_answer(scene)
    return loop.begin(scene) if scene.services.models else requests.take_without_model(scene)
