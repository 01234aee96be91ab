"""The channels through which an agenda is reached. Lock a channel's chat before you change the channel."""

from collections.abc import Collection

from sqlalchemy import exists, select, update

from storage import outbox
from storage.database import Tx, announce
from storage.enums import ItemKind, OutboxState
from storage.tables import Channel, Chat, Firing, Item, Outgoing, Reminder, Watch


def chat_ids_at(tx: Tx, platform: str, addresses: Collection[str]) -> list[int]:
    if not addresses:
        return []
    return list(tx.scalars(select(Channel.chat_id).filter_by(platform=platform).where(Channel.address.in_(addresses))))


def is_groups(tx: Tx, platform: str, address: str) -> bool | None:
    """Return whether the channel that is or was at this address belongs to a group, or None if there is none."""
    is_there = (Channel.address == address) | (Channel.former_address == address)
    return tx.scalar(select(Chat.is_group).join(Channel).where(Channel.platform == platform, is_there).limit(1))


def of_medicine_takers_and_watchers(tx: Tx, platform: str) -> list[tuple[Chat, str]]:
    """Return the chats on this platform that have a dose ahead or watch someone, each with its address there."""
    ahead = Item.chat_id == Chat.id, Item.kind == ItemKind.MEDICINE, Item.reminders.any(Reminder.next_due.is_not(None))
    needs_bot = exists().where(*ahead) | exists().where(Watch.watcher_id == Chat.id)
    query = select(Chat, Channel.address).join(Channel).where(Channel.platform == platform, ~Channel.paused, needs_bot)
    return [(chat, address) for chat, address in tx.execute(query)]


def unreachable(tx: Tx, platforms: Collection[str]) -> list[Channel]:
    """Return the channels that take no messages. The one that stopped last comes first."""
    query = select(Channel).where(Channel.platform.in_(platforms), Channel.unreachable_since.is_not(None))
    return list(tx.scalars(query.order_by(Channel.unreachable_since.desc())))


def add(tx: Tx, chat: Chat, platform: str, address: str) -> Channel:
    """Give the agenda another channel, after those that it has. It has at most one on each platform."""
    position = max((channel.position for channel in chat.channels), default=-1) + 1
    chat.channels.append(channel := Channel(platform=platform, address=address, position=position))
    hand_to_alarm(tx, chat)
    return channel


def remove(tx: Tx, chat: Chat, channel: Channel) -> None:
    """Take a channel from the agenda. Its unsent messages go to the first of the others."""
    unsent = outbox.unsent_on(tx, channel)
    tx.delete(channel)
    chat.channels.remove(channel)
    outbox.reroute(tx, chat, unsent)
    hand_to_alarm(tx, chat)


def hand_to_alarm(tx: Tx, chat: Chat) -> None:
    """Bring the agenda's reminders and firings into line with `Chat.fired_by`, after its channels have changed."""
    for table in Reminder, Firing:
        stale = update(table).where(table.chat_id == chat.id, table.platform != chat.fired_by)
        tx.execute(stale.values(platform=chat.fired_by))
    announce(tx, "schedule")


def set_paused(tx: Tx, channel: Channel, paused: bool) -> None:
    """Take the channel's messages out of the sender's queue, or put them back."""
    if not (paused or channel.paused):
        return
    channel.paused = paused
    old = [OutboxState.WAITING, OutboxState.POSTPONED] if paused else [OutboxState.PAUSED]
    new = OutboxState.PAUSED if paused else OutboxState.WAITING
    its_messages = update(Outgoing).filter_by(chat_id=channel.chat_id, platform=channel.platform)
    if paused:
        may_go_on = its_messages.where(Outgoing.state.in_(old), Outgoing.pass_on_at.is_not(None))
        tx.execute(may_go_on.values(pass_on_at=Outgoing.queued_at))
        announce(tx, "schedule")
    tx.execute(its_messages.where(Outgoing.state.in_(old)).values(state=new))
    announce(tx, "outbox")
