"""Adds, orders and removes the channels of a person's own agenda."""

import secrets

from scheduler.agenda.limits import Refused
from scheduler.agenda.permissions import Permission
from scheduler.agenda.writes import Agenda
from storage import channels, people
from storage.tables import Channel
from storage.tables.chats import MAIL, NTFY, RECEIVE_ONLY, TERMINAL

MOST_MINUTES = 120


def require_own(agenda: Agenda) -> None:
    if agenda.chat.is_group:
        raise Refused("channels_in_group")
    agenda.require(Permission.CHOOSE_CHANNELS)


def add_ntfy(agenda: Agenda) -> Channel:
    """Return the agenda's ntfy channel. If it has none, it gets a topic that nobody can guess."""
    require_own(agenda)
    if agenda.chat.has_channel_on(NTFY):
        return agenda.chat.channel_on(NTFY)
    return channels.add(agenda.tx, agenda.chat, NTFY, f"terminbot-{secrets.token_hex(12)}")


def add_mail(agenda: Agenda, address: str) -> Channel:
    """Make an address that the person has confirmed their e-mail channel, in place of an earlier one."""
    require_own(agenda)
    tx, chat = agenda.tx, agenda.chat
    if set(channels.chat_ids_at(tx, MAIL, [address])) - {chat.id}:
        raise Refused("address_taken")
    channel = chat.channel_on(MAIL) if chat.has_channel_on(MAIL) else channels.add(tx, chat, MAIL, address)
    channel.address, channel.unreachable_since = address, None
    channels.set_paused(tx, channel, False)
    return channel


def move_up(agenda: Agenda, platform: str) -> None:
    """Put a channel before the one that now comes before it."""
    chat, channel = agenda.chat, _channel(agenda, platform)
    if channel in chat.outlets[1:]:
        earlier = chat.outlets[chat.outlets.index(channel) - 1]
        channel.position, earlier.position = earlier.position, channel.position
        chat.channels.sort(key=lambda each: each.position)


def remove(agenda: Agenda, platform: str) -> None:
    """Remove a channel. The person's account on its platform no longer leads to this agenda."""
    chat, channel = agenda.chat, _channel(agenda, platform)
    others = {each.platform for each in chat.channels} - {platform, *RECEIVE_ONLY}
    if not channel.is_receive_only and not others - {TERMINAL}:
        raise Refused("last_channel")
    channels.remove(agenda.tx, chat, channel)
    if chat.person:
        people.detach(agenda.tx, chat.person, platform)


def set_minutes(agenda: Agenda, minutes: int) -> None:
    require_own(agenda)
    if not 1 <= minutes <= MOST_MINUTES:
        raise Refused("fallback_minutes", most=MOST_MINUTES)
    agenda.chat.fallback_minutes = minutes


def _channel(agenda: Agenda, platform: str) -> Channel:
    require_own(agenda)
    if not agenda.chat.has_channel_on(platform):
        raise Refused("expired")
    return agenda.chat.channel_on(platform)
