"""Calendar files (RFC 5545), read into schedules and written from them."""

from scheduler.ical.events import BadCalendar, Contents, Event, LeftOut
from scheduler.ical.reading import MAX_EVENTS, read_calendar
from scheduler.ical.writing import write_calendar

__all__ = ["MAX_EVENTS", "BadCalendar", "Contents", "Event", "LeftOut", "read_calendar", "write_calendar"]
