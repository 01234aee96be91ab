"""From Telegram's update to ours. Group chatter gives None, and so is never stored."""

import re
from datetime import datetime
from typing import Any

from telegram import Chat, ChatMember, Message, Update, User

from bot.chat.access import TELEGRAM
from bot.chat.platform import Attachment, AttachmentKind, ChatEvent, Received, kind_of_file

KINDS = ["message", "edited_message", "callback_query", "my_chat_member", "chat_member"]


def received_of(update: Update, me: User, now: datetime) -> Received | None:
    chat, user, message = update.effective_chat, update.effective_user, update.effective_message
    if not chat or not user or chat.type == Chat.CHANNEL:
        return None
    topic = message.message_thread_id if message and message.is_topic_message else None
    facts: dict[str, Any] = {
        "platform": TELEGRAM,
        "address": str(chat.id),
        "is_group": chat.type != Chat.PRIVATE,
        "account": str(user.id),
        # An anonymous admin writes as the group.
        "person_name": (message.sender_chat.title if message and message.sender_chat else None) or user.first_name,
        "handle": user.username and f"@{user.username}",
        "group_title": chat.title,
        "language": user.language_code,
        "thread": str(topic) if topic else None,
    }
    # Update ids start anew after a quiet week, so the id alone is no key.
    if (query := update.callback_query) and query.message:
        return Received(
            key=f"press {query.id}",
            at=now,
            button=query.data or "none",
            message_id=str(query.message.message_id),
            **facts,
        )
    if change := update.my_chat_member:
        was_in, is_in = (
            member.status not in (ChatMember.LEFT, ChatMember.BANNED)
            for member in (change.old_chat_member, change.new_chat_member)
        )
        event = (
            ChatEvent.LEFT
            if not is_in
            else ChatEvent.JOINED
            if facts["is_group"] and not was_in
            else ChatEvent.RETURNED
        )
        return Received(key=f"{update.update_id} {event}", at=change.date, **facts | {"event": event})
    if (change := update.chat_member) and change.new_chat_member.status in (ChatMember.LEFT, ChatMember.BANNED):
        facts["account"] = str(change.new_chat_member.user.id)
        return Received(key=f"{update.update_id} left", at=change.date, event=ChatEvent.MEMBER_LEFT, **facts)
    if not message:
        return None
    key = f"{update.update_id} {message.message_id}"
    if message.migrate_to_chat_id or message.migrate_from_chat_id:
        facts["address"] = str(message.migrate_from_chat_id or chat.id)
        return Received(
            key=key,
            at=message.date,
            event=ChatEvent.MOVED,
            moved_to=str(message.migrate_to_chat_id or chat.id),
            **facts,
        )
    if leaver := message.left_chat_member:
        return Received(key=key, at=message.date, event=ChatEvent.MEMBER_LEFT, **facts | {"account": str(leaver.id)})
    content = _content(message, me)
    if content is None:
        return None
    edited = update.edited_message is not None
    at = message.edit_date if edited and message.edit_date else message.date
    return Received(
        key=key,
        at=at,
        first_written_at=message.date if edited else None,
        message_id=str(message.message_id),
        **facts | content,
    )


def _content(message: Message, me: User) -> dict[str, Any] | None:
    text, name = (message.text or message.caption or "").replace("\0", ""), re.escape(me.username or "")
    answered = message.reply_to_message
    if answered and answered.forum_topic_created:  # in a topic, every message replies to its opening
        answered = None
    answers_me = bool(answered and answered.from_user and answered.from_user.id == me.id)
    command = None if message.forward_origin else re.match(r"/\w+(@\w+)?", text)
    if command and command[1] and command[1][1:].lower() != (me.username or "").lower():
        return None
    words, mentions = re.subn(rf"(?i)@{name}\b[,:]?", "", text)
    is_private = message.chat.type == Chat.PRIVATE
    if not (is_private or command or answers_me or (mentions and not message.forward_origin)):
        return None
    place = message.location
    content: dict[str, Any] = {
        "reply_to": str(answered.message_id) if answered and answers_me else None,
        "attachment": _attachment(message),
        "album": message.media_group_id,
        "location": place and (place.latitude, place.longitude),
    }
    if not (text or place or content["attachment"]):
        return None  # a service message
    if message.forward_origin:
        return content | {"foreign_text": text, "foreign_at": message.forward_origin.date}
    if (
        answered
        and not answers_me
        and (answered.forward_origin or answered.from_user != message.from_user or _attachment(answered))
    ):
        written = answered.forward_origin.date if answered.forward_origin else answered.date
        content |= {"foreign_text": answered.text or answered.caption, "foreign_at": written}
        content["attachment"] = content["attachment"] or (None if command else _attachment(answered))
    return content | {"text": words.strip()}


def _attachment(message: Message) -> Attachment | None:
    if message.photo:
        return Attachment(
            id=message.photo[-1].file_id, kind=AttachmentKind.PHOTO, size=message.photo[-1].file_size or 0
        )
    if sound := message.voice or message.audio:
        length = sound.to_dict().get("duration", 0)
        return Attachment(
            id=sound.file_id,
            kind=AttachmentKind.VOICE,
            mime_type=sound.mime_type,
            size=sound.file_size or 0,
            seconds=length,
        )
    if file := message.document:
        kind = kind_of_file(file.file_name or "", file.mime_type)
        return Attachment.model_validate(
            {"id": file.file_id, "kind": kind, "mime_type": file.mime_type, "size": file.file_size or 0}
        )
    unread = message.video or message.video_note or message.sticker or message.contact or message.poll
    return Attachment(id="", kind=AttachmentKind.OTHER) if unread else None
