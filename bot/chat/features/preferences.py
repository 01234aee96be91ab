"""/settings. Buttons, typed answers and the model all set a value through `apply`."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, time

from bot.chat.features import zones
from bot.chat.messages import bold, button, in_rows, lines, short
from bot.chat.phrasebook import LANGUAGES, Phrasebook, later
from bot.chat.registry import NotAnAnswer, answer, command, pressed
from bot.chat.scene import NeedsZone, Scene
from bot.chat.turn import Job
from bot.chat.views import forecast
from bot.chat.views import items as item_views
from scheduler import phrases, texts
from scheduler.arming import schedule_of
from scheduler.limits import MAX_LEAD_MINUTES, Refused
from scheduler.readings import MINUTE
from scheduler.schedule import Schedule
from storage import items
from storage.tables import Draft

OFF = "off"
LANGUAGE_NAMES = {"german": "de", "deutsch": "de", "english": "en", "englisch": "en", "en": "en"}


class BadValue(ValueError):
    pass


@dataclass(frozen=True)
class Preference:
    label: str
    shown: Callable[[Scene], str | None]  # None: it is off
    set: Callable[[Scene, str], None]
    choices: tuple[str, ...]
    worded: Callable[[Phrasebook, str], str]  # a choice, for its button
    question: str | None = None  # for values that can be typed


def _one_of(value: str, known: dict[str, str]) -> str:
    if found := next((meant for word, meant in known.items() if value.lower() == word.lower()), None):
        return found
    raise BadValue


def _time(scene: Scene, value: str) -> time:
    if re.fullmatch(r"[01]?\d|2[0-3]", value):
        return time(int(value))
    midnight = scene.written.replace(hour=0, minute=0, second=0)
    reading = phrases.read_parts(None, value.zfill(5) if ":" in value else value, None, midnight, scene.say.locale)
    if not reading.has_time or reading.relative:
        raise BadValue
    return reading.start.time()


def _set_language(scene: Scene, value: str) -> None:
    scene.chat.language = _one_of(value, {name: name for name in LANGUAGES} | LANGUAGE_NAMES)


def _set_zone(scene: Scene, value: str) -> None:
    if not zones.zone_called(value):
        raise BadValue
    zones.set_zone(scene, value)


def _set_clock(scene: Scene, value: str) -> None:
    scene.chat.twelve_hours = _one_of(value[:2], {"12": "12", "24": "24"}) == "12"


def _set_units(scene: Scene, value: str) -> None:
    scene.chat.units = _one_of(value.lstrip("°")[:1], {"c": "celsius", "f": "fahrenheit"})


def _set_home(scene: Scene, value: str) -> None:
    scene.chat.home = None if value == OFF else short(texts.required(value), 100)


def _set_lead(scene: Scene, value: str) -> None:
    if value == OFF:
        scene.chat.lead_minutes = None
        return
    minutes = (
        int(value) if re.fullmatch(r"[0-9]{1,9}", value) else phrases.read_duration(value, scene.say.locale) // MINUTE
    )
    if minutes > MAX_LEAD_MINUTES:
        raise Refused("lead_too_long")
    scene.chat.lead_minutes = minutes


def _set_briefing(scene: Scene, value: str) -> None:
    if not scene.chat.zone:
        raise NeedsZone
    at = None if value == OFF else _time(scene, value)
    scene.agenda.set_briefing(
        Schedule(start=datetime.combine(scene.written, at), rules=("FREQ=DAILY",)) if at is not None else None
    )


def _set_quiet(scene: Scene, value: str) -> None:
    ends = re.split(r"\s*(?:-|–|\bto\b|\bbis\b)\s*", re.sub(r"^(from|von) ", "", value, flags=re.IGNORECASE))
    if value != OFF and len(ends) != 2:
        raise BadValue
    scene.chat.quiet_from, scene.chat.quiet_until = (
        (None, None) if value == OFF else (_time(scene, ends[0]), _time(scene, ends[1]))
    )


def _hours(say: Phrasebook, value: str) -> str:
    return "–".join(say.clock(time(int(hour))) for hour in value.split("-"))


def _shown_quiet(scene: Scene) -> str | None:
    ends = [scene.say.clock(end) for end in (scene.chat.quiet_from, scene.chat.quiet_until) if end is not None]
    return "–".join(ends) or None


def _shown_briefing(scene: Scene) -> str | None:
    item = items.briefing(scene.tx, scene.chat)
    return scene.say.clock(schedule_of(item).start.time()) if item else None


def _shown_lead(scene: Scene) -> str | None:
    return None if scene.chat.lead_minutes is None else item_views.lead(scene.say, scene.chat.lead_minutes)


PREFERENCES = {
    "language": Preference(
        later("Language"),
        lambda s: LANGUAGES[s.say.locale],
        _set_language,
        tuple(LANGUAGES),
        lambda _, v: LANGUAGES[v],
    ),
    "timezone": Preference(later("Time zone"), lambda s: s.chat.zone, _set_zone, (), lambda _, v: v),
    "clock": Preference(
        later("Clock"),
        lambda s: s.say.clock(time(14, 30)),
        _set_clock,
        ("24", "12"),
        lambda say, v: say.label("{n} hours", n=v),
    ),
    "units": Preference(
        later("Temperature"),
        lambda s: f"°{forecast.units_of(s.chat, s.say)[0].upper()}",
        _set_units,
        ("C", "F"),
        lambda _, v: f"°{v}",
    ),
    "home": Preference(
        later("Home town"),
        lambda s: s.chat.home,
        _set_home,
        (OFF,),
        lambda _, v: v,
        later("Which town is your weather for? Write its name."),
    ),
    "lead": Preference(
        later("Default reminder"),
        _shown_lead,
        _set_lead,
        ("10", "30", "60", OFF),
        lambda say, v: say.length(int(v)),
        later("How long before an appointment should I remind you, unless you say otherwise? Tap, or write it."),
    ),
    "briefing": Preference(
        later("Morning briefing"),
        _shown_briefing,
        _set_briefing,
        ("6", "7", "8", OFF),
        _hours,
        later("When should I send the day's plans and the weather? Tap, or write a time."),
    ),
    "quiet": Preference(
        later("Quiet hours"),
        _shown_quiet,
        _set_quiet,
        ("22-7", "23-8", OFF),
        _hours,
        later("In quiet hours reminders come without sound, unless they insist. Tap, or write them like 21:30-7:00."),
    ),
}


def apply(scene: Scene, name: str, value: str) -> None:
    say, preference, value = scene.say, PREFERENCES[name], value.strip()
    preference.set(scene, OFF if value.lower() in (OFF, "none", say.label("off")) else value)
    if name != "timezone":
        say = scene.say  # the language may just have changed
        shown = preference.shown(scene) or say.label("off")
        scene.show(
            say("✅ {setting}: <b>{value}</b>", setting=say.label(preference.label), value=shown),
            [[button(say.label("‹ Settings"), "settings")]],
        )
        scene.save(confirmed=True, changed_setting=True)


@command("settings", later("Language, briefing, quiet hours and more"))
def settings(scene: Scene, _: str) -> None:
    overview(scene)


@pressed("settings")
def overview(scene: Scene) -> None:
    say = scene.say
    listed = (f"{say.label(p.label)}: " + bold(p.shown(scene) or "–") for p in PREFERENCES.values())
    buttons = [button(say.label(preference.label), "setting", name) for name, preference in PREFERENCES.items()]
    scene.show(lines(say("⚙️ <b>Settings</b>"), *listed), in_rows(buttons, 2))


@pressed("setting")
def offer(scene: Scene, name: str) -> Job | None:
    say, preference = scene.say, _named(name)
    if name == "timezone":
        return zones.timezone(scene, "")
    if preference.question:
        scene.ask("setting", {"name": name})
    labels = [say.label("off") if value == OFF else preference.worded(say, value) for value in preference.choices]
    choices = [button(label, "set", name, value) for label, value in zip(labels, preference.choices, strict=True)]
    text = scene.question(say(preference.question)) if preference.question else bold(say.label(preference.label))
    return scene.show(text, [*in_rows(choices, 2), [button(say.label("‹ Settings"), "settings")]])


@pressed("set")
def chosen(scene: Scene, name: str, value: int | str) -> None:
    if str(value) not in _named(name).choices:
        raise Refused("expired")
    scene.chat.question_id = None
    apply(scene, name, str(value))


@answer("setting")
def typed(scene: Scene, draft: Draft) -> None:
    if len(scene.text.split()) > 6:
        raise NotAnAnswer
    try:
        apply(scene, draft.data["name"], scene.text)
    except (BadValue, phrases.Unreadable):
        raise NotAnAnswer from None


def _named(name: str) -> Preference:
    if name not in PREFERENCES:
        raise Refused("expired")
    return PREFERENCES[name]
