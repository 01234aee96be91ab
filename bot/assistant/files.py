"""The files that the provider's code interpreter has made, on their way to the chat."""

import asyncio
from pathlib import PurePosixPath

from bot.chat.context import ChatContext
from bot.chat.progress import Dialogue
from bot.chat.replies import reply
from bot.chat.turn import Turn
from bot.views.messages import short
from scheduler.agenda import texts

MAX_FILES, MAX_BYTES, SECONDS = 5, 10 * 1024 * 1024, 20

Fetched = list[tuple[str, bytes | None]]  # by name; None if it could not be had


async def fetch(turn: Turn, dialogue: Dialogue) -> Fetched:
    made = list({file.file_id: file for step in dialogue.steps for file in step.found.files}.values())
    if not (made and (models := turn.services.models)):
        return []
    contents = await asyncio.gather(*(models.first.download(file, MAX_BYTES, SECONDS) for file in made[:MAX_FILES]))
    names = [short(PurePosixPath(texts.clean(file.filename)).name, 100) or "file" for file in made]
    return list(zip(names, [*contents, None], strict=False))  # one more stands for those that are left out


def send(context: ChatContext, fetched: Fetched) -> None:
    say = context.say
    for name, content in fetched:
        if content:
            reply(context, say("📎 Made by the code interpreter"), file=(name, content))
        else:
            limits = {"name": name, "count": MAX_FILES, "size": MAX_BYTES >> 20}
            reply(context, say("⚠️ I could not fetch {name}. I send up to {count} files of {size} MB.", **limits))
