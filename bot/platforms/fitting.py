"""Fits a message to what a platform can do, so that no feature has to ask."""

from dataclasses import replace

from markupsafe import Markup, escape

from bot.chat.platform import Platform
from bot.views import markup
from bot.views.messages import Message
from scheduler.delivery.courier import Destination, Undeliverable
from storage.tables.chats import RECEIVE_ONLY


async def send_fitted(platform: Platform, to: Destination, message: Message) -> str:
    """Send the message without what the platform lacks, and return the id of its last part."""
    can = platform.abilities
    if to.message_id and platform.name in RECEIVE_ONLY:  # A notification is withdrawn once it asks for nothing.
        return to.message_id if message.buttons else await platform.send(to, Message(Markup(), deletes=True))
    if message.file and not can.files:
        raise Undeliverable(f"{platform.name} takes no files")
    if message.photo and not can.photos:
        message = replace(message, photo=None)
    if not can.edits:
        if message.only_buttons or message.deletes:
            return to.message_id or ""
        to = replace(to, message_id=None)
    if can.length and markup.length(text := markup.plain(message.text)) > can.length:
        # The parts lose their formatting, since a tag could span two of them.
        *first, last = markup.split(text, can.length)
        for number, part in enumerate(first):
            await platform.send(replace(to, key=f"{to.key}-{number}"), Message(escape(part), silent=message.silent))
            to = replace(to, message_id=None)
        message = replace(message, text=escape(last))
    return await platform.send(to, message)
