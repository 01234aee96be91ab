"""From a message or a reaction to our update. Group chatter gives None, and so is never stored."""

import re
from datetime import UTC, datetime
from typing import Any

from bot.chat.access import MATRIX
from bot.chat.platform import Received
from bot.chat.registry import COMMANDS
from bot.platforms.matrix import files
from bot.platforms.matrix.choices import MAIN_REACTIONS, Choices
from bot.platforms.matrix.history import History, content_of, edited_id, relation_of
from bot.platforms.matrix.rooms import Room
from storage.tables import Json

NO_SUCH_CHOICE = "none"  # It is answered as a button that has expired.


def about(event: Json, room: Room, is_group: bool, account: str | None = None) -> Received:
    """Return an update that says who did something where and when, but not yet what."""
    account = account or event["sender"]
    return Received(
        platform=MATRIX,
        key=event["event_id"],
        address=room.id,
        at=time_of(event),
        account=account,
        person_name=room.name_of(account),
        handle=account.partition(":")[0],
        group_title=room.title,
        is_group=is_group,
    )


def time_of(event: Json) -> datetime:
    return datetime.fromtimestamp(event["origin_server_ts"] / 1000, UTC)


async def received_of(event: Json, room: Room, is_group: bool, history: History) -> Received | None:
    if event["type"] == "m.reaction":
        fields = await _reaction(event, room, history)
    elif event["type"] == "m.room.message":
        fields = await _message(event, room, is_group, history)
    else:
        return None
    return Received.model_validate(dict(about(event, room, is_group)) | fields) if fields else None


async def _reaction(event: Json, room: Room, history: History) -> dict[str, Any] | None:
    relation = relation_of(event)
    if relation.get("key", "").replace("\ufe0f", "") not in MAIN_REACTIONS:
        return None
    content = await history.own_content(room.id, relation["event_id"])
    if content == {}:  # The bot's own message can no longer be read, and silence would pass for an answer.
        return {"button": NO_SUCH_CHOICE}
    # A reminder that a later one has followed has lost its choices, but the reaction is still offered under it.
    original = await history.event(room.id, relation["event_id"]) if content else None
    main = Choices.of(content or {}).main or Choices.of(original["content"] if original else {}).main
    return {"button": main, "message_id": relation["event_id"]} if main else None


async def _message(event: Json, room: Room, is_group: bool, history: History) -> dict[str, Any] | None:
    content, original = content_of(event), event
    if edited := edited_id(event):
        # The homeserver accepts an edit of anyone's message.
        if not (found := await history.event(room.id, edited)) or found["sender"] != event["sender"]:
            return None
        original = found
    if content.get("msgtype") in (None, "m.notice"):  # It was redacted, or comes from another bot.
        return None
    relation = relation_of(original)
    thread = relation.get("event_id") if relation.get("rel_type") == "m.thread" else None
    answered_id = None if relation.get("is_falling_back") else relation.get("m.in_reply_to", {}).get("event_id")
    answered = await history.event(room.id, target) if (target := answered_id or thread) else None
    answers_me = bool(answered and answered["sender"] == room.me)
    text, mentions_me = _without_my_name(_text_of(content, is_reply=bool(answered_id)), content, room)
    is_for_me = not is_group or answers_me or mentions_me
    if number := re.fullmatch(r"!\s?([0-9]{1,3})\.?", text):
        chosen = None if edited else await _chosen(int(number[1]), event, room, history)
        return (chosen or {"button": NO_SUCH_CHOICE}) | {"thread": thread} if chosen or is_for_me else None
    command = re.match(r"[!/](\w+)", text)
    if not (is_for_me or (command and command[1].lower() in COMMANDS)):  # Other bots have commands too.
        return None
    place = re.match(r"geo:(-?[\d.]+),(-?[\d.]+)", content.get("geo_uri", ""))
    fields = {
        "message_id": original["event_id"],
        "first_written_at": time_of(original) if edited else None,
        "thread": thread,
        "text": "" if place else f"/{text[1:]}" if command else text,
        "reply_to": target if answers_me else None,
        "attachment": files.attachment_in(content),
        "location": place and place.groups(),
    }
    if answered and answered_id and not answers_me and answered["content"].get("msgtype"):
        file = files.attachment_in(answered["content"])
        if file or answered["sender"] != event["sender"]:
            fields |= {"foreign_text": _text_of(answered["content"], True) or None, "foreign_at": time_of(answered)}
            fields["attachment"] = fields["attachment"] or (None if command else file)
    return fields


async def _chosen(number: int, event: Json, room: Room, history: History) -> dict[str, Any] | None:
    for message_id, choices in (await history.recent_choices(room.id, event["event_id"])).items():
        if number in choices.by_number:
            return {"button": choices.by_number[number], "message_id": message_id}
    return None


def _text_of(content: Json, is_reply: bool) -> str:
    """Return the words of a message, or a file's caption. Older clients begin a reply by quoting what it answers."""
    body = str(content.get("body", "")).replace("\0", "")
    if ("url" in content or "file" in content) and content.get("filename", body) == body:
        return ""
    return (re.sub(r"\A> (\* )?<@.*\n(>.*\n)*", "", body) if is_reply else body).strip()


def _without_my_name(text: str, content: Json, room: Room) -> tuple[str, bool]:
    """Return the text without a mention of the bot, and whether it had one."""
    names = [room.me]
    is_marked = room.me in (content.get("m.mentions") or {}).get("user_ids", [])
    if is_marked or f"/#/{room.me}" in content.get("formatted_body", "").rpartition("</mx-reply>")[2]:
        names.append(room.name_of(room.me))  # A mention is written as the display name.
    words, count = re.subn(rf"(?<!\w)@?({'|'.join(map(re.escape, names))})(?!\w)[,:]?", "", text, count=1)
    return words.strip(), bool(count) or is_marked
