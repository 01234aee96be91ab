"""Times offered as buttons. A choice is two arguments: "in" and minutes, or "at" and an instant."""

from datetime import UTC, datetime, time, timedelta

from bot.chat.messages import Button, button, in_rows
from bot.chat.scene import Scene
from scheduler.arming import DAY, DAY_ANCHOR
from scheduler.limits import MAX_LEAD_MINUTES, Refused
from scheduler.phrases import Reading

DELAYS = 30, 180
EVENING = time(18)


def time_buttons(scene: Scene, action: str, subject: int) -> list[list[Button]]:
    say = scene.say
    choices = [
        button(say.label("in {length}", length=_short(scene, minutes)), action, subject, "in", minutes)
        for minutes in DELAYS
    ]
    today = say.now.date()
    monday = today + DAY * (7 - today.weekday())
    fixed = [(today, EVENING), (today + DAY, DAY_ANCHOR), (today + DAY, EVENING), (monday, DAY_ANCHOR)]
    for moment in dict.fromkeys(datetime.combine(day, at, say.zone) for day, at in fixed) if scene.chat.zone else []:
        if moment > say.now:
            day = say.day_distance(moment) if say.days_until(moment) < 2 else say.date(moment, "E")
            choices.append(button(f"{day} {say.clock(moment)}", action, subject, "at", int(moment.timestamp())))
    return in_rows(choices, 2)


def chosen(scene: Scene, how: str, number: int) -> Reading:
    if not 0 <= number < (MAX_LEAD_MINUTES if how == "in" else 2**33):
        raise Refused("expired")
    moment = scene.incoming.at + timedelta(minutes=number) if how == "in" else datetime.fromtimestamp(number, UTC)
    return Reading(start=moment.astimezone(scene.agenda.zone), has_time=True, has_day=True, relative=how == "in")


def _short(scene: Scene, minutes: int) -> str:
    return scene.say.label("{n} h", n=minutes // 60) if minutes % 60 == 0 else scene.say.label("{n} min", n=minutes)
