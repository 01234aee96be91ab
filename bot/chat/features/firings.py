"""Answering a reminder that has come: Done and snooze. Both belong to that one occurrence."""

from contextlib import suppress
from datetime import datetime

from markupsafe import Markup

from bot.chat.features import choices
from bot.chat.messages import bold, button, lines, short
from bot.chat.registry import NotAnAnswer, answer, pressed
from bot.chat.scene import Scene
from bot.chat.views import pushes
from scheduler import readings
from scheduler.arming import DAY
from scheduler.limits import Refused
from scheduler.phrases import Reading, Unreadable
from storage import occurrences, outbox
from storage.tables import Draft, Occurrence


def firing_of(scene: Scene, occurrence_id: int) -> Occurrence:
    if not (firing := occurrences.by_id(scene.tx, scene.chat, occurrence_id)):
        raise Refused("expired")
    return firing


@pressed("done")
def done(scene: Scene, occurrence_id: int) -> None:
    firing = firing_of(scene, occurrence_id)
    if not firing.done_at:
        scene.agenda.mark_done(firing)
    _confirm(scene, firing)


@pressed("tick")
def tick(scene: Scene, occurrence_id: int) -> None:
    """Done, on a message that lists other things too."""
    scene.save(keeps_message=True)
    done(scene, occurrence_id)


@pressed("snooze")
def snooze_chosen(scene: Scene, occurrence_id: int, how: str, number: int) -> None:
    firing = firing_of(scene, occurrence_id)
    if firing.done_at:
        return _confirm(scene, firing)
    if how == "tomorrow":  # at the time of day that it was meant for
        zone = scene.agenda.zone
        at = firing.scheduled_at.astimezone(zone).time()
        return snooze(scene, firing, datetime.combine(scene.written.date() + DAY, at, zone))
    return snooze(scene, firing, choices.chosen(scene, how, number).start)


@pressed("snoozes")
def offer_times(scene: Scene, occurrence_id: int) -> None:
    say, firing = scene.say, firing_of(scene, occurrence_id)
    scene.ask("snooze", {"occurrence": firing.id, "item": firing.reminder.item_id})
    text = lines("⏰ " + _title(firing), scene.question(say("When should it come again? Tap a time, or write one.")))
    buttons = [
        *choices.time_buttons(scene, "snooze", firing.id),
        [button(say.label("✅ Done"), "done", firing.id)],
    ]
    scene.show(text, buttons, firing.reminder.item, firing.id)


@answer("snooze")
def time_given(scene: Scene, draft: Draft) -> None:
    with suppress(Unreadable):
        return snooze_by(scene, firing_of(scene, draft.data["occurrence"]), scene.read(scene.text))
    raise NotAnAnswer


def snooze_by(scene: Scene, firing: Occurrence, reading: Reading) -> None:
    """A day alone keeps the reminder's time of day."""
    snooze(scene, firing, readings.target(reading, scene.agenda.zone, firing.scheduled_at, keep_day=False))


def snooze(scene: Scene, firing: Occurrence, until: datetime) -> None:
    scene.agenda.snooze(firing, until)
    _confirm(scene, firing)


def reopen(scene: Scene, occurrence_id: int) -> None:
    firing = firing_of(scene, occurrence_id)
    scene.agenda.reopen(firing)
    text = scene.say("↩️ Open again: {title}", title=_title(firing))
    scene.show(text, pushes.answers(scene.say, firing), firing.reminder.item, firing.id)


def _confirm(scene: Scene, firing: Occurrence) -> None:
    say, item = scene.say, firing.reminder.item
    buttons = []
    if firing.done_at:
        by, at = firing.done_by, say.near(firing.done_at) if scene.chat.zone else say.distance(firing.done_at)
        state = say("Done by {name}, {time}", name=by, time=at) if scene.chat.is_group else say("Done, {time}", time=at)
        planned = (
            say("Planned for {time}", time=say.near(firing.starts_at)) if item.repeats and scene.chat.zone else None
        )
        text = lines("✅ " + _title(firing), planned, state)
    else:
        again = firing.again_at or scene.now
        until = say.near(again) if scene.chat.zone else say.distance(again)
        starts = item.kind == "appointment" and scene.now < firing.starts_at < again
        warning = say("⚠️ That is after it starts ({time}).", time=say.near(firing.starts_at)) if starts else None
        text = lines("💤 " + _title(firing), say("Snoozed until {time}", time=until), warning)
        buttons = [[button(say.label("✅ Done"), "done", firing.id)]]
        if starts and not item.repeats:
            buttons.append(
                [button(say.label("🕒 Move the appointment there"), "move-to", item.id, int(again.timestamp()))]
            )
    scene.show(text, buttons, item, firing.id)
    scene.save(confirmed=True, answered=firing.id)
    if firing.message_id and firing.message_id != scene.pressed:
        outbox.queue(
            scene.tx,
            scene.chat,
            "unbutton",
            scene.now,
            message_id=firing.message_id,
            item_id=item.id,
            occurrence_id=firing.id,
        )
    firing.message_id = scene.pressed if buttons else None


def _title(firing: Occurrence) -> Markup:
    return bold(short(pushes.text_of(firing), 1000))
