"""Changing a setting. Buttons, typed answers and the tool all give its value as text."""

import re
from datetime import time, timedelta
from zoneinfo import ZoneInfo

from pydantic import Field

from bot.tools.context import NeedsZone, ToolContext
from bot.tools.registry import Arguments, Effect, Result, tool
from bot.tools.zones import zone_called
from bot.views import settings as setting_views
from bot.views.forecast import units_of
from bot.views.kinds import VIEWS
from bot.views.languages import language_called
from bot.views.messages import first_few, short
from bot.views.translator import N_, Translator
from scheduler import phrases
from scheduler.agenda import preferences, texts
from scheduler.agenda.kinds import kind_of
from scheduler.agenda.limits import MAX_LEAD_MINUTES, Refused
from scheduler.agenda.next_due import schedule_of
from scheduler.agenda.preferences import Preferences
from scheduler.agenda.readings import MINUTE
from scheduler.household import exclusions, regions
from storage import inbox, items
from storage.enums import DayPart, Setting

OFF = "off"
WAKING_HOURS, TRIP = range(6, 23), timedelta(days=60)


class SettingChange(Arguments):
    name: Setting
    value: str


class SettingFacts(Result):
    name: Setting
    value: str


class AllSettings(Result):
    now: str = Field(description="An ISO 8601 time with its offset from UTC.")
    weekday: str
    timezone: str | None = Field(description="It is left out until the person has named their zone.")
    settings: dict[Setting, str] = Field(description="Each value is in the form that change_setting takes.")


@tool(Effect.READS, N_("Checked the settings"), N_("⚠️ Could not check the settings"))
def get_settings(context: ToolContext, _: Arguments) -> AllSettings:
    """Read the current time, the time zone and all settings."""
    now = context.now.astimezone(context.agenda.zone)
    return AllSettings(
        now=now.isoformat(timespec="seconds"),
        weekday=f"{now:%A}",
        timezone=context.chat.zone,
        settings={setting: as_text(context, setting) or OFF for setting in Setting},
    )


@tool(Effect.CHANGES)
def change_setting(context: ToolContext, change: SettingChange) -> SettingFacts:
    """Change a setting. language takes an ISO code, timezone an IANA name, clock 12 or 24, units C or F, home a town,
    region a code like DE-BY, lead the default reminder's minutes, briefing HH:MM, quiet HH:MM-HH:MM, and day_parts
    four times. "off" clears one."""
    apply(context, change.name, change.value)
    value = setting_views.value_of(context.tx, context.say, context.chat, change.name)
    return SettingFacts(name=change.name, value=value or OFF)


def as_text(context: ToolContext, setting: Setting) -> str | None:
    """Return a setting's value in the form that `_read` takes, or None if it is off."""
    chat, say = context.chat, context.say
    match setting:
        case Setting.LANGUAGE:
            return say.locale
        case Setting.CLOCK:
            return "24" if "14" in say.clock(time(14)) else "12"
        case Setting.UNITS:
            return units_of(chat, say)[0].upper()
        case Setting.LEAD:
            return None if chat.lead_minutes is None else str(chat.lead_minutes)
        case Setting.BRIEFING:
            return None if (at := preferences.briefing(context.tx, chat)) is None else f"{at:%H:%M}"
        case Setting.QUIET:
            return "-".join(f"{end:%H:%M}" for end in (chat.quiet_from, chat.quiet_until) if end is not None)
        case Setting.REGION:
            return chat.region
        case Setting.DAY_PARTS:
            return " ".join(f"{at:%H:%M}" for at in preferences.day_parts(chat).values())
    return setting_views.value_of(context.tx, say, chat, setting)


def apply(context: ToolContext, setting: Setting, value: str) -> None:
    value, old_zone = value.strip(), context.chat.zone
    is_off = value.lower() in (OFF, "none", context.say.label("off"))
    preferences.change(context.agenda, setting, _read(context, setting, OFF if is_off else value))
    if setting == Setting.REGION:
        exclusions.renew(context.tx, context.chat, context.now)
    if context.chat.zone != old_zone:
        inbox.release_parked(context.tx, context.chat)
        if old_zone and items.count_unfinished(context.tx, context.chat, context.now):
            _tell_what_moves(context)
            _tell_what_comes_at_night(context, ZoneInfo(old_zone))
    for view in VIEWS.values():
        if offer := view.after_setting(context.agenda, context.say, setting):
            context.extras.notes.append(offer.text)
            context.extras.buttons += [choice for row in offer.buttons for choice in row]


def _read(context: ToolContext, setting: Setting, value: str) -> Preferences:
    match setting:
        case Setting.LANGUAGE if language := language_called(value, context.say.locale):
            return Preferences(language=language)
        case Setting.TIMEZONE if zone := zone_called(value):
            own = Translator.of(context.chat, context.now)  # On a page, `context.say` is the visitor's.
            is_trip = context.chat.zone and own.language == "en"  # it must not swap day and month
            return Preferences(zone=zone, language=own.locale) if is_trip else Preferences(zone=zone)
        case Setting.CLOCK:
            return Preferences(twelve_hours=_one_of(value[:2], {"12": "12", "24": "24"}) == "12")
        case Setting.UNITS:
            return Preferences(units=_one_of(value.lstrip("°")[:1], {"c": "celsius", "f": "fahrenheit"}))
        case Setting.HOME:
            return Preferences(home=None if value == OFF else short(texts.required(value), 100))
        case Setting.LEAD:
            return Preferences(lead_minutes=None if value == OFF else _minutes(context, value))
        case Setting.BRIEFING:
            if not context.chat.zone:
                raise NeedsZone
            return Preferences(briefing=None if value == OFF else read_time(context, value))
        case Setting.QUIET if value == OFF:
            return Preferences(quiet_from=None, quiet_until=None)
        case Setting.QUIET if ends := re.fullmatch(
            r"(?i)(?:from |von )?(.+?)\s*(?:-|–| to | bis )\s*(.+)", value[:100]
        ):
            return Preferences(quiet_from=read_time(context, ends[1]), quiet_until=read_time(context, ends[2]))
        case Setting.REGION if value == OFF:
            return Preferences(region=None)
        case Setting.REGION if region := regions.region_called(value, context.chat, context.say.babel):
            return Preferences(region=region)
        case Setting.DAY_PARTS:
            return Preferences(day_parts=_day_parts(context, value))
    raise Refused("bad_setting")


def _day_parts(context: ToolContext, value: str) -> str:
    words = re.findall(r"(?i)\d[\d:.]*(?: ?[ap]m| ?uhr)?", value[:100])
    times = [read_time(context, each.rstrip(".")) for each in words]
    if len(times) != len(DayPart) or len(set(times)) < len(times) or times[:3] != sorted(times[:3]):
        raise Refused("bad_setting")
    return " ".join(f"{at:%H:%M}" for at in times)


def _one_of(value: str, known: dict[str, str]) -> str:
    if value.lower() not in known:
        raise Refused("bad_setting")
    return known[value.lower()]


def _minutes(context: ToolContext, value: str) -> int:
    is_number = re.fullmatch(r"[0-9]{1,9}", value)
    minutes = int(value) if is_number else phrases.read_duration(value, context.say.spoken) // MINUTE
    if minutes > MAX_LEAD_MINUTES:
        raise Refused("lead_too_long")
    return minutes


def read_time(context: ToolContext, value: str) -> time:
    if re.fullmatch(r"[01]?\d|2[0-3]", value):
        return time(int(value))
    midnight = context.written.replace(hour=0, minute=0, second=0)
    reading = phrases.read_parts(None, value.zfill(5) if ":" in value else value, None, midnight, context.say.spoken)
    if not reading.has_time or reading.relative:
        raise Refused("bad_setting")
    return reading.start.time()


def _tell_what_moves(context: ToolContext) -> None:
    say, following = context.say, preferences.following_the_zone(context.agenda)
    if titles := [short(item.title, 40) for item in following if kind_of(item).is_a_moment and item.title]:
        context.extras.notes.append(
            say("These keep their time of day and move with you: {titles}.", titles=first_few(titles))
        )
    context.extras.notes.append(
        say("Appointments and single reminders do not move, and are shown in the new time zone.")
    )


def _tell_what_comes_at_night(context: ToolContext, old: ZoneInfo) -> None:
    """Point out the reminders that keep their moment, where that was by day and now is not."""
    say = context.say
    at_night = [
        f"{short(reminder.item.title, 40)} ({say.moment(due)})"
        for reminder in items.reminders_due(context.tx, context.chat, context.now + TRIP)
        if (due := reminder.next_due)
        and due.astimezone(old).hour in WAKING_HOURS
        and due.astimezone(say.zone).hour not in WAKING_HOURS
        and schedule_of(reminder.item).zone
        and not kind_of(reminder.item).is_guarded  # it gets a question of its own
    ]
    if at_night:
        note = say("🌙 These now come at night: {listed}. /list lets you move them.", listed=first_few(at_night))
        context.extras.notes.append(note)
