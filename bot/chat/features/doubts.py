"""Where a phrase had two readings, the card names the chosen one and has a button for the other."""

from collections.abc import Callable

from bot.chat.messages import button
from bot.chat.registry import pressed
from bot.chat.scene import Scene
from scheduler.arming import schedule_of
from scheduler.limits import Refused
from scheduler.phrases import Reading
from scheduler.readings import moment_of
from scheduler.schedule import Schedule
from storage import drafts
from storage.tables import Item


def offer_other(scene: Scene, item: Item, reading: Reading, to_schedule: Callable[[Reading], Schedule]) -> None:
    say = scene.say
    if reading.doubt == "after_midnight":
        hours = round((moment_of(reading) - scene.incoming.at).total_seconds() / 3600)
        scene.extras.notes.append(say("It is past midnight, so “tomorrow” is {hours} hours away.", hours=hours))
    if not reading.other or (other := moment_of(reading.other)) <= scene.now:
        return
    scene.tx.flush()
    chosen, second = (to_schedule(each).model_dump_json() for each in (reading, reading.other))
    data = {"item": item.id, "chosen": chosen, "schedule": second}
    if reading.doubt == "after_midnight":
        label = say.label("Today instead")
    else:
        same_day = reading.rules or say.day(other) == say.day(reading.start)
        when = say.clock(other) if same_day else say.moment(other) if reading.has_time else say.day(other)
        label = say.label("{when} instead", when=when)
    scene.extras.buttons.append(button(label, "other", drafts.add(scene.tx, scene.chat, "other", data, scene.now).id))


@pressed("other")
def take_other(scene: Scene, draft_id: int) -> None:
    draft = scene.draft(draft_id, "other")
    item = scene.item(draft.data["item"])
    if schedule_of(item) != Schedule.model_validate_json(draft.data["chosen"]):
        raise Refused("gone")
    scene.agenda.reschedule(item, Schedule.model_validate_json(draft.data["schedule"]))
    scene.tx.delete(draft)
