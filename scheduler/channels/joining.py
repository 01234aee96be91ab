"""Makes one person and one agenda of two, after both accounts have agreed."""

from scheduler.agenda.limits import Refused
from storage import calendars, channels, chats, people, watches
from storage.database import Tx
from storage.tables import Chat


def check(tx: Tx, chat: Chat, other: Chat) -> None:
    """Refuse if the other agenda cannot go into this one whole."""
    if any(chat.has_channel_on(channel.platform) for channel in other.channels if not channel.is_receive_only):
        raise Refused("same_platform")
    if watches.on_either_side(tx, other) or calendars.of_chat(tx, other):
        raise Refused("link_other_way")
    if chat.zone and other.zone and other.last_number and chat.zone != other.zone:
        raise Refused("zones_differ", own=other.zone, wanted=chat.zone)


def join(tx: Tx, chat: Chat, other: Chat) -> None:
    """Move the other's items, channels and accounts into the chat, whose settings stay. Lock both first."""
    check(tx, chat, other)
    assert chat.person and other.person
    moved = [(each.platform, each.address) for each in other.channels if not chat.has_channel_on(each.platform)]
    chat.zone = chat.zone or other.zone
    people.merge(tx, other.person, chat.person)
    if not chat.person.is_guest:
        chat.admitted_by = chat.person.id
    chats.merge(tx, other, chat)
    for platform, address in moved:
        channels.add(tx, chat, platform, address)
