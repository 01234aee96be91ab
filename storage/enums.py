"""The states and kinds that rows can have. The values are what the database holds."""

from enum import IntEnum, StrEnum, auto


class ItemKind(StrEnum):
    APPOINTMENT = auto()
    REMINDER = auto()
    BRIEFING = auto()
    MEDICINE = auto()
    TODO = auto()


class Priority(IntEnum):
    """As calendar files count it. A row may hold any number from 1 to 9."""

    HIGH = 1
    NORMAL = 5
    LOW = 9


class DayPart(StrEnum):
    """The four parts of the day that a doctor's "1-0-1-0" speaks of."""

    MORNING = auto()
    NOON = auto()
    EVENING = auto()
    NIGHT = auto()


class FiringState(StrEnum):
    OPEN = auto()
    SNOOZED = auto()
    DONE = auto()  # for a dose: taken
    SKIPPED = auto()
    MISSED = auto()  # never sent, since a later firing stands for it


class InboxState(StrEnum):
    WAITING = auto()
    PARKED = auto()  # until the chat has named its zone
    DONE = auto()
    FAILED = auto()


class Lane(StrEnum):
    """How a turn stands to the chat's other turns."""

    IN_ORDER = auto()
    AT_MODEL = auto()  # it waits for a model
    EXPRESS = auto()  # a button or a command, which passes a turn at the model and those behind that
    CALL = auto()  # another program's, which is over as soon as it is stored
    PAGE = auto()  # a form of the web app, likewise


class OutboxKind(StrEnum):
    MESSAGE = auto()
    CARD = auto()
    REMINDER = auto()
    ALERT = auto()  # tells a watcher how another chat's firing stands
    NEWS = auto()  # tells a manager of a change in the managed chat
    RECORD_NEWS = auto()  # tells a manager of a reading there
    FAMILY = auto()  # any other notice to one side of a watch
    UNBUTTON = auto()  # brings a reminder's message up to date, which mostly takes its buttons off
    DELETE = auto()  # removes a person's message that holds a secret
    TROUBLE = auto()  # tells of something that was set aside
    TOKEN = auto()  # shows a token, which is made only then
    APP_LINK = auto()  # shows a link to the web app, likewise


class OutboxState(StrEnum):
    WAITING = auto()
    PAUSED = auto()  # with its chat
    POSTPONED = auto()  # refused for now; later messages pass it
    SENT = auto()
    DROPPED = auto()
    FAILED = auto()


class Setting(StrEnum):
    LANGUAGE = auto()
    TIMEZONE = auto()
    CLOCK = auto()
    UNITS = auto()
    HOME = auto()
    LEAD = auto()
    BRIEFING = auto()
    QUIET = auto()
    REGION = auto()
    DAY_PARTS = auto()


class CalendarKind(StrEnum):
    CALDAV = auto()
    FEED = auto()


class Trouble(StrEnum):
    """Why a calendar cannot be synced."""

    ADDRESS = auto()  # it is none
    PRIVATE = auto()  # not HTTPS, or not on the public internet
    FOREIGN = auto()  # the password would have to go to another domain
    UNREACHABLE = auto()
    CERTIFICATE = auto()
    PASSWORD = auto()
    FORBIDDEN = auto()  # the login works, but may not see this calendar
    THROTTLED = auto()  # the server blocks us for a while
    NOT_A_CALENDAR = auto()
    TOO_LARGE = auto()
    TOO_COMPLEX = auto()  # for the memory or the time that reading may take
    KEY = auto()  # what its secrets were encrypted with has changed
    FULL = auto()  # the chat is


class Hold(StrEnum):
    """Why an event that differs between the chat and its calendar is left so."""

    GUESTS = auto()  # they would get mail; this and the next two wait for a tap
    DELETION = auto()
    VANISHED = auto()  # from the calendar, with all the others
    REPLY = auto()  # its organiser would get a refusal; this also waits for a tap
    ALLOWED = auto()  # the tap has come
    SPARED = auto()  # cancelled here, and to stay there
    REJECTED = auto()  # by the server
