"""Every table. Deleting a chat deletes all that belongs to it."""

from storage.tables.agenda import Firing, Item, JournalEntry, RecordRow, Reminder
from storage.tables.base import Base, Json
from storage.tables.calendars import Calendar, Resource
from storage.tables.chats import Channel, Chat, Member, Usage
from storage.tables.installation import KeyCopy, Lifesign, MatrixDevice, Restore, Suspension
from storage.tables.measurements import Measurement, MeasurementLimit
from storage.tables.people import Account, AccountId, Invitation, Person
from storage.tables.programs import Client, Grant, SignIn
from storage.tables.sessions import AppSession
from storage.tables.turns import Draft, Exchange, InboxEntry, Link, Outgoing, StoredResponse
from storage.tables.watches import Watch, WatchLink

__all__ = [
    "Account",
    "AccountId",
    "AppSession",
    "Base",
    "Calendar",
    "Channel",
    "Chat",
    "Client",
    "Draft",
    "Exchange",
    "Firing",
    "Grant",
    "InboxEntry",
    "Invitation",
    "Item",
    "JournalEntry",
    "Json",
    "KeyCopy",
    "Lifesign",
    "Link",
    "MatrixDevice",
    "Measurement",
    "MeasurementLimit",
    "Member",
    "Outgoing",
    "Person",
    "RecordRow",
    "Reminder",
    "Resource",
    "Restore",
    "SignIn",
    "StoredResponse",
    "Suspension",
    "Usage",
    "Watch",
    "WatchLink",
]
