"""What a restore takes over from the database that it replaces: who has access, what was erased, doses and readings.

`later` is that database, and `tx` is on a scratch copy of the backup. Both have the current format, and an id means the
same row in both, since `later` continues the backup.
"""

import json
from typing import Any

from sqlalchemy import Connection, RowMapping, delete, insert, select, update

from storage import calendars, channels, chats
from storage.copying import add_rows
from storage.database import Tx
from storage.enums import ItemKind
from storage.tables import Base, Calendar, Channel, Chat, Firing, Item, Link, Measurement, MeasurementLimit, Reminder

PEOPLE_TABLES = "people", "accounts"
# These are taken whole, in this order. So a token that was renewed or a watch that was begun since is kept too.
ACCESS_TABLES = (
    *("channels", "members", "invitations", "clients", "grants", "sign_ins", "watches", "watch_links", "suspensions"),
    *("usage", "responses", "key_copies", "restores", "matrix_devices", "lifesigns"),
)


def carry_over(later: Connection, tx: Tx, has_all_calendars: bool) -> None:
    _carry_whole(later, tx, PEOPLE_TABLES)
    _carry_chats(later, tx)
    _carry_whole(later, tx, ACCESS_TABLES)
    tx.flush()
    tx.expire_all()  # The chats have other channels now.
    for chat in tx.scalars(select(Chat)).all():
        channels.hand_to_alarm(tx, chat)
    _carry_calendars(later, tx, has_all_calendars)
    for medicine in tx.scalars(select(Item).filter_by(kind=ItemKind.MEDICINE)).all():
        _carry_doses(later, tx, medicine)
    _carry_measurements(later, tx)
    tx.flush()


def _carry_chats(later: Connection, tx: Tx) -> None:
    """Erase the chats that are gone, and give the others their later standing. A newer chat stays, but is empty."""
    rows, own = _rows(later, Chat), _rows(tx.connection(), Chat)
    for chat_id in rows.keys() - own.keys():
        _insert(tx, Chat, {**rows[chat_id], "focus_id": None, "question_id": None})
    for chat_id in own.keys() & rows.keys():
        standing = {name: rows[chat_id][name] for name in ("person_id", "admitted_by", "feed_token", "last_number")}
        _update(tx, Chat, {"id": chat_id} | standing)
    tx.expire_all()
    for chat in (tx.get_one(Chat, chat_id) for chat_id in own.keys() - rows.keys()):
        if heir_id := _heir_of(later, tx, chat):
            chats.move_agenda(tx, chat, tx.get_one(Chat, heir_id))
        chats.erase(tx, chat)
    for chat in tx.scalars(select(Chat)).all():
        _follow_channels(later, tx, chat)
    tx.flush()


def _heir_of(later: Connection, tx: Tx, chat: Chat) -> int | None:
    """Return the chat that has this one's items by now, as after a profile was handed over or an account linked."""
    ids = tx.scalars(select(Item.id).filter_by(chat_id=chat.id).order_by(Item.id.desc()).limit(1000)).all()
    return later.scalar(select(Item.chat_id).where(Item.id.in_(ids)).limit(1))


def _follow_channels(later: Connection, tx: Tx, chat: Chat) -> None:
    """Bring the chat's messages into line with the channels that have moved, paused or resumed since."""
    own = {channel.platform: channel for channel in chat.channels}
    for row in later.execute(select(Channel.__table__).filter_by(chat_id=chat.id)).all():
        if channel := own.get(row.platform):
            chats.move(tx, chat, row.platform, row.address)
            channels.set_paused(tx, channel, row.paused)


def _carry_whole(later: Connection, tx: Tx, names: tuple[str, ...]) -> None:
    tables = [Base.metadata.tables[name] for name in names]
    for table in reversed(tables):
        tx.execute(delete(table))
    for table in tables:
        add_rows(later, tx.connection(), table)


def _carry_calendars(later: Connection, tx: Tx, has_all: bool) -> None:
    """A calendar that was disconnected stays so, and the others keep their newest password."""
    rows = _rows(later, Calendar)
    for calendar in tx.scalars(select(Calendar)).all():
        if calendar.id in rows:
            calendar.login = rows[calendar.id]["login"]
        elif has_all:
            calendars.remove(tx, calendar)


def _carry_doses(later: Connection, tx: Tx, medicine: Item) -> None:
    """Give the medicine its later record. A dose that is on record does not ring again."""
    if not (row := _rows(later, Item, id=medicine.id).get(medicine.id)):
        return
    # Where the next time counts from the last dose, the plan is a part of the answer.
    follows_doses = any(
        part["schedule"].get("after_done") for part in json.loads(row["schedule"]).get("parts", [])[-1:]
    )
    if follows_doses:
        _update(tx, Item, row)
    own = {reminder.id: reminder for reminder in medicine.reminders}
    for reminder in _rows(later, Reminder, item_id=medicine.id).values():
        if reminder["id"] not in own:
            retired = {} if follows_doses else {"cancelled": True, "next_start": None, "next_due": None}
            _insert(tx, Reminder, {**reminder, **retired})
        elif follows_doses:
            _update(tx, Reminder, reminder)
        elif row["schedule"] == medicine.schedule:
            _aim_at_earlier(own[reminder["id"]], reminder)
        _carry_firings(later, tx, reminder["id"])
    for link in later.execute(select(Link.__table__).filter_by(item_id=medicine.id)).mappings().all():
        tx.execute(delete(Link).filter_by(chat_id=link["chat_id"], message_id=link["message_id"]))
        _insert(tx, Link, link)


def _carry_measurements(later: Connection, tx: Tx) -> None:
    """A measurement cannot be taken again. One that `later` no longer has was removed there, and then pruned."""
    tx.execute(update(Measurement).values(removed=True))
    for kind in Measurement, MeasurementLimit:
        own = _rows(tx.connection(), kind)
        for row in _rows(later, kind).values():
            (_update if row["id"] in own else _insert)(tx, kind, row)


def _aim_at_earlier(reminder: Reminder, row: RowMapping) -> None:
    """A dose that the backup has as taken ahead of time is due again if that was undone."""
    if reminder.next_due and row["next_due"] and row["next_due"] < reminder.next_due:
        reminder.next_start, reminder.next_due = row["next_start"], row["next_due"]


def _carry_firings(later: Connection, tx: Tx, reminder_id: int) -> None:
    rows, own = _rows(later, Firing, reminder_id=reminder_id), _rows(tx.connection(), Firing, reminder_id=reminder_id)
    tx.execute(delete(Firing).where(Firing.id.in_(own.keys() - rows.keys())))
    for row in rows.values():
        if row["id"] not in own:
            _insert(tx, Firing, row)
        elif row != own[row["id"]]:
            _update(tx, Firing, row)


def _rows(connection: Connection, kind: type[Base], **having: int) -> dict[int, RowMapping]:
    return {row["id"]: row for row in connection.execute(select(kind.__table__).filter_by(**having)).mappings()}


def _insert(tx: Tx, kind: type[Base], row: Any) -> None:
    tx.execute(insert(Base.metadata.tables[kind.__tablename__]).values(dict(row)))


def _update(tx: Tx, kind: type[Base], row: Any) -> None:
    tx.execute(update(Base.metadata.tables[kind.__tablename__]).filter_by(id=row["id"]).values(dict(row)))
