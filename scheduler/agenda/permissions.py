"""Who may do what in an agenda. Every write checks this table, and so does each command, button and tool."""

from enum import StrEnum, auto

from scheduler.agenda.limits import Refused


class Role(StrEnum):
    SELF = auto()  # the person whose agenda it is; in a group, anyone whom the bot's owner has let in
    MEMBER = auto()  # anyone else in a group
    DEPENDANT = auto()  # someone in their own chat, whom only their manager has let in
    MANAGER = auto()  # a watcher who acts in the agenda that they manage
    GUEST = auto()  # a watcher in their own chat, whom only a watch has let in
    PROGRAM = auto()
    READER = auto()  # a program with a read-only token


class Permission(StrEnum):
    USE_AGENDA = auto()  # to see every item, and whatever no other permission is named for
    OPEN_ITEM = auto()  # to see a medicine, a reminder, or an item that a manager has made
    POST = auto()  # to cause a message in the chat, as every write does with its card
    CHANGE_APPOINTMENTS = auto()
    CHANGE_REMINDERS = auto()
    CHANGE_TODOS = auto()
    CHANGE_MEDICINES = auto()
    CHANGE_MEASUREMENTS = auto()
    CHANGE_SETTINGS = auto()
    WATCH = auto()  # to accept and end watches, and to act for those whom this chat manages
    DISMISS = auto()  # to drop a question, or to turn a page
    ASSIGN = auto()  # to give a group's item to one of its members
    REACH_GROUPS = auto()  # to add to the lists of the groups that the chat's person is in
    CONFIDE = auto()  # to invite a watcher, and to have one's words passed on to one's managers
    SHARE = auto()  # to let someone or something else in: a person to manage, a program, a calendar
    ERASE = auto()
    USE_APP = auto()  # to sign in to the web app, and to sign out
    CHOOSE_START_PAGE = auto()
    CHOOSE_CHANNELS = auto()  # to link another account, and to say where reminders go


_OWN = {Role.SELF, Role.MEMBER, Role.DEPENDANT, Role.PROGRAM}
ROLES: dict[Permission, set[Role]] = {
    Permission.USE_AGENDA: {*_OWN, Role.READER},
    Permission.OPEN_ITEM: {*_OWN, Role.READER, Role.MANAGER},
    Permission.POST: {*_OWN, Role.MANAGER, Role.GUEST},
    Permission.CHANGE_APPOINTMENTS: {*_OWN, Role.MANAGER},
    Permission.CHANGE_REMINDERS: {*_OWN, Role.MANAGER},
    Permission.CHANGE_TODOS: {*_OWN, Role.MANAGER},
    Permission.CHANGE_MEDICINES: {*_OWN, Role.MANAGER},
    Permission.CHANGE_MEASUREMENTS: {*_OWN, Role.MANAGER},
    Permission.CHANGE_SETTINGS: _OWN,
    Permission.WATCH: {*_OWN, Role.GUEST},
    Permission.DISMISS: {Role.SELF, Role.MEMBER, Role.DEPENDANT, Role.MANAGER, Role.GUEST},
    Permission.ASSIGN: {Role.SELF, Role.MEMBER},
    Permission.REACH_GROUPS: {Role.SELF, Role.DEPENDANT},
    Permission.CONFIDE: {Role.SELF, Role.DEPENDANT},
    Permission.SHARE: {Role.SELF},
    Permission.ERASE: {Role.SELF, Role.DEPENDANT, Role.GUEST},
    Permission.USE_APP: {Role.SELF, Role.MEMBER, Role.DEPENDANT, Role.GUEST},
    Permission.CHOOSE_START_PAGE: {Role.SELF, Role.DEPENDANT, Role.MANAGER},
    Permission.CHOOSE_CHANNELS: {Role.SELF, Role.DEPENDANT, Role.GUEST},
}


class Forbidden(Refused):
    def __init__(self, role: Role) -> None:
        super().__init__("needs_admission" if role in (Role.MEMBER, Role.DEPENDANT) else "forbidden")


def allows(role: Role, permission: Permission) -> bool:
    return role in ROLES[permission]


def require(role: Role, permission: Permission) -> None:
    if not allows(role, permission):
        raise Forbidden(role)
