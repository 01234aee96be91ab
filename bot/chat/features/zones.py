"""The chat's time zone: by its name, a city, or a shared location."""

import asyncio
from functools import cache
from zoneinfo import available_timezones

from babel import Locale

from bot.chat.messages import button, lines, short
from bot.chat.phrasebook import LANGUAGES, later
from bot.chat.registry import NotAnAnswer, answer, command, pressed
from bot.chat.scene import Scene
from bot.chat.turn import Job, Turn, ask_for_zone
from bot.chat.views.items import zone_name
from bot.weather import WeatherDown
from scheduler.limits import Refused
from storage import drafts, inbox, items
from storage.tables import Draft

LONGEST_PLACE_WORDS = 4


@cache
def _zones_by_name() -> dict[str, str]:
    known = sorted(available_timezones(), key=lambda zone: (not zone.startswith("Etc/"), zone.count("/") == 1, zone))
    names = {zone_name(zone): zone for zone in known if "/" in zone and not zone.startswith(("Etc/", "US/"))}
    for locale in LANGUAGES:
        local = Locale.parse(locale, sep="-").time_zones
        names |= {local[zone]["city"]: zone for zone in known if "city" in local.get(zone, {})}
    return {name.casefold(): zone for name, zone in (names | {zone: zone for zone in known}).items()}


def zone_called(words: str) -> str | None:
    name = " ".join(words.strip(" .!").split()).casefold()
    return _zones_by_name().get(name) or _zones_by_name().get(name.replace(" ", "_"))


@command("timezone", later("Set your time zone"))
def timezone(scene: Scene, words: str) -> Job | None:
    if words:
        return _look_up(scene, words)
    say, zone = scene.say, scene.chat.zone
    current = say("Your time zone is {zone}, where it is {time}. Another one?", zone=zone, time=say.clock(scene.now))
    return ask_for_zone(scene, current if zone else say("Which time zone are you in?"))


@answer("zone")
def place_given(scene: Scene, _: Draft) -> Job | None:
    if len(scene.text.split()) > LONGEST_PLACE_WORDS or any(mark in scene.text for mark in "?0123456789"):
        raise NotAnAnswer
    return _look_up(scene, scene.text)


@pressed("zone")
def set_zone(scene: Scene, name: str) -> None:
    if not (zone := zone_called(name)):
        raise Refused("expired")
    if scene.chat.zone and scene.say.language == "en":  # a trip must not swap day and month
        scene.chat.language = scene.say.locale
    if scene.chat.zone:
        scene.save(changed_setting=True)
    had_items = scene.chat.zone not in (None, zone) and items.count_unfinished(scene.tx, scene.chat, scene.now)
    following = [short(item.title, 40) for item in scene.agenda.change_zone(zone) if item.kind == "reminder"]
    scene.chat.question_id = None
    inbox.release_parked(scene.tx, scene.chat)
    say = scene.say
    moves = say(
        "These keep their time of day and move with you: {titles}.",
        titles=", ".join(following[:10] + ["…"] * (len(following) > 10)),
    )
    stays = say("Appointments and single reminders stay at their moment, and are shown in the new time.")
    now = say("🌍 Your time zone is now {zone}, where it is {time}.", zone=zone, time=say.clock(scene.now))
    scene.show(lines(now, moves if had_items and following else None, stays if had_items else None))
    scene.save(confirmed=True)


def location_shared(scene: Scene, latitude: float, longitude: float) -> Job:
    question = drafts.by_id(scene.tx, scene.chat, scene.chat.question_id or 0)
    asked = not scene.chat.zone or bool(question and question.kind == "zone")

    def offer(scene: Scene, zone: str) -> None:  # it may be a meeting place, not where the person is
        choice = button(scene.say.label("Use this time zone"), "zone", zone)
        scene.reply(scene.say("That place is in the time zone {zone}.", zone=zone), [[choice]])

    async def find(turn: Turn) -> None:
        zone = await asyncio.to_thread(_zone_at, latitude, longitude)
        await turn.conclude(lambda scene: set_zone(scene, zone) if asked else offer(scene, zone))

    return find


def _zone_at(latitude: float, longitude: float) -> str:
    from tzfpy import get_tz  # its map is large, and seldom needed

    return str(get_tz(longitude, latitude))


def _look_up(scene: Scene, words: str) -> Job | None:
    if zone := zone_called(words):
        return set_zone(scene, zone)
    say = scene.say

    async def geocode(turn: Turn) -> None:
        failure = say("I don't know a place called “{place}”.", place=short(words, 60))
        try:
            places = await turn.services.weather.places(short(words, 100), say.language)
        except WeatherDown:
            places, failure = (
                [],
                say("I can't look up places just now, but a zone's name such as Europe/Berlin works."),
            )
        zone = next((place.timezone for place in places if zone_called(place.timezone or "")), None)
        await turn.conclude(lambda scene: set_zone(scene, zone) if zone else ask_for_zone(scene, failure))

    return geocode
