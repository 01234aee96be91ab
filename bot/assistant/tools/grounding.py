"""Small models invent times, places and repeats, and take the wrong item.

What contradicts a request goes back as an error, and an invented extra is left out. A model that has looked
at the agenda may know more than the person said, and so may one that understood a message which the bot
cannot read. Then the write stands, and the card points out what was never named.
"""

from bot.assistant.tools import conditions, parts
from bot.assistant.tools.desk import Desk, NotAskedFor, ToolError, numbered
from bot.assistant.tools.evidence import spelt_out
from bot.assistant.tools.leftovers import unused_times
from bot.assistant.tools.naming import stands_in
from bot.assistant.transcript import printed
from bot.chat.messages import short
from scheduler import overview, phrases
from scheduler.arming import DAY
from scheduler.phrases import Reading
from storage import occurrences
from storage.tables import Item


def check_request(desk: Desk) -> None:
    """A mere question orders nothing, though a title in view may try to; and a condition comes first."""
    dialogue = desk.dialogue
    if dialogue.said.rstrip().endswith("?") and not dialogue.wants_write:
        raise NotAskedFor("Not run: the person only asked a question. Answer it, or ask whether they want this.")
    conditions.check(desk)


def check_is_no_remark(desk: Desk) -> None:
    """ "I am so tired this morning" names a time, but neither an hour nor anything to do."""
    evidence = desk.evidence
    is_ordered = evidence.open_request or evidence.speaks_of_reminding or phrases.speaks_of("write", desk.dialogue.said)
    if (
        evidence.times
        and all(one.vague for one in evidence.times)
        and phrases.is_prose(desk.dialogue.said)
        and not is_ordered
    ):
        raise NotAskedFor("Not run: they named no hour and asked for no entry. Answer, or ask whether they want one.")


def to_change(desk: Desk, number: int) -> Item:
    check_request(desk)
    check_item(desk, item := numbered(desk.scene, number))
    return item


def named_place(desk: Desk, place: str | None, *known: str | None) -> str | None:
    """One that only repeats what is `known`, such as the title, is none; nor does "bowling" name a "Bowling Alley"."""
    scene = desk.scene
    if not place or place in known:
        return None
    own = " ".join(word for word in place.split() if not stands_in(" ".join(filter(None, known)), word))
    if desk.evidence.names(own or place) or (place == scene.chat.home and not desk.evidence.is_all_there_is):
        return place
    if desk.evidence.is_all_there_is:
        return desk.leave_out(place)
    note = scene.say("ℹ️ You did not name the place “{place}”; please check it.", place=short(place, 60))
    scene.extras.notes.append(note)
    return place


def named_title(desk: Desk, title: str | None) -> str | None:
    """For a change, where a model fills in a title that nobody asked for."""
    return None if title and desk.evidence.is_all_there_is and not desk.evidence.names(title) else title


def named_people(desk: Desk, people: list[str] | None) -> list[str] | None:
    if not (people and desk.evidence.is_all_there_is):
        return people
    return [name for name in people if desk.evidence.names(name) and not phrases.is_filler(name)] or None


def new_people(desk: Desk, item: Item, people: list[str] | None) -> list[str] | None:
    """Copied from the title, they would pass an untouched "Lunch with Priya" off as changed."""
    named = named_people(desk, people)
    return named if item.participants or not all(stands_in(item.title, name) for name in named or ()) else None


def named_length(desk: Desk, minutes: int | None) -> int | None:
    return None if desk.evidence.is_all_there_is and not desk.evidence.speaks_of_length else minutes


def named_insisting(desk: Desk, minutes: int | None) -> int | None:
    """A 0 that only fills the field must not quieten a reminder that insists."""
    return None if desk.evidence.is_all_there_is and not desk.evidence.speaks_of_insisting else minutes


def check_setting(desk: Desk, value: str) -> None:
    if desk.evidence.is_readable and not (desk.evidence.speaks_of_a_setting or desk.evidence.names(value)):
        raise NotAskedFor("Not run: the person spoke of no setting. Ask whether they want this one changed.")


def check_lead(desk: Desk, minutes: int) -> None:
    leads = desk.evidence.leads
    if not desk.evidence.is_all_there_is or minutes in leads:
        return
    if not desk.evidence.speaks_of_reminding:
        left = spelt_out(unused_times(desk))
        instead = f"Call create_appointment for what is at {left}." if left else "Reply in words."
        raise NotAskedFor(f"Not run: the person asked for no reminder. {instead}")
    if leads and minutes:
        raise ToolError(f"The person named minutes_before {' and '.join(map(str, sorted(leads)))}. Call it with that.")


def copied_from(desk: Desk, title: str) -> Item | None:
    """A title that the person did not say, and that stands in the context, was copied from there."""
    if not desk.evidence.is_all_there_is or desk.evidence.names(title):
        return None
    shown = (entry.item for entry in desk.evidence.in_view)
    return next((item for item in shown if item.title == title and item not in desk.scene.agenda.written), None)


def check_title(desk: Desk, title: str) -> None:
    if item := copied_from(desk, title):
        change = f"To change that one, call update_{item.kind}. Else take the title from their message."
        raise ToolError(f"That title belongs to item {item.number}. {change}")


def check_is_new(desk: Desk, title: str) -> None:
    """ "Move the dentist" books no second one, though "Move house on Friday" is new."""
    for wish in desk.dialogue.open_orders:
        if wish.to and wish.title.casefold() == title.casefold():
            raise NotAskedFor("Not run: they asked for nothing new.", f"Call {wish.call}")
    if order := phrases.sole_order(desk.dialogue.said):
        for item in overview.search(desk.scene.tx, desk.scene.chat, title, desk.scene.now, 1):
            if item.kind == "appointment" and desk.evidence.speaks_of_reminding:
                return  # it is the appointment's reminder that moves
            tool = f"{'update' if order == 'amend' else 'cancel'}_{item.kind}"
            raise NotAskedFor("Not run: they asked for nothing new.", f"Call {tool} with {item.kind}_id {item.number}.")


def check_is_reminder(desk: Desk, message: str) -> None:
    """Small models take set_reminder for everything."""
    scene, evidence = desk.scene, desk.evidence
    if not evidence.is_all_there_is or evidence.speaks_of_reminding:
        return
    if evidence.speaks_of_booking:
        raise NotAskedFor("Not run: they asked for an appointment, not a reminder.", "Call create_appointment.")
    for item in overview.search(scene.tx, scene.chat, message, scene.now, 1):
        if item.kind == "appointment" and item.title.casefold() == message.casefold():
            raise NotAskedFor(
                "Not run: they asked for no reminder.", f"Call update_appointment for item {item.number}."
            )


def check_is_appointment(desk: Desk, title: str) -> None:
    """Of "remind me at 9 to call Bob", an appointment would remind them at another time."""
    evidence, said = desk.evidence, desk.dialogue.said
    is_more = evidence.speaks_of_booking or evidence.may_name_a_lead or phrases.speaks_of("an_event", said)
    if is_more or not (meant := evidence.sole_moment) or not phrases.speaks_of("trigger", said):
        return
    if evidence.names(title) and not stands_in(phrases.before_reminding(said), title):
        call = printed("set_reminder", message=title, when=f"{meant.start.astimezone(desk.scene.agenda.zone):%F %H:%M}")
        raise NotAskedFor("Not run: they asked for a reminder, not an appointment.", f"Call {call}")


def check_is_what_they_ordered(desk: Desk, item: Item, tool: str) -> None:
    """Nothing is moved that was to be cancelled, and no series is changed for the sake of one day."""
    for wish in desk.dialogue.open_orders:
        if wish.number == item.number and wish.tool not in (tool, "set_reminder") and not wish.was_put:
            wish.was_put = True
            raise NotAskedFor("Not run: they asked for something else.", f"Call {wish.call}")


def check_may_cancel(desk: Desk, item: Item) -> None:
    check_is_what_they_ordered(desk, item, f"cancel_{item.kind}")
    if phrases.sole_order(desk.dialogue.said) == "amend":
        raise _is_to_stay(item)
    check_gets_no_new_hour(desk, item)


def check_gets_no_new_hour(desk: Desk, item: Item) -> None:
    """What is to be changed to a new hour is neither cancelled nor ended."""
    words = parts.words_about(desk.evidence, item)
    hours = [one for one in parts.times_in(desk.evidence, words) if one.has_time]
    has_new_hour = not all(parts.start_told_by(desk.evidence, item, one) for one in hours)
    if has_new_hour and phrases.speaks_of("amend", words) and not phrases.speaks_of("dropping", words):
        raise _is_to_stay(item)


def _is_to_stay(item: Item) -> NotAskedFor:
    return NotAskedFor("Not run: they asked to change it, not to cancel it.", f"Call update_{item.kind}, or ask.")


def check_is_no_skip(desk: Desk, item: Item, target: Reading) -> None:
    """Moved to the day that was to be dropped, a series would lose all the days before it instead."""
    is_dropped = item.repeats and phrases.speaks_of("dropping", parts.words_about(desk.evidence, item))
    if is_dropped and target.has_day and not target.rules and parts.start_told_by(desk.evidence, item, target):
        raise NotAskedFor("Not run: the series would start on that day.", "Call change_series to skip or pause it.")


def check_item(desk: Desk, item: Item) -> None:
    """It must be named, by title, number or time, or be what the chat is about: a thank-you cancels nothing."""
    scene, evidence = desk.scene, desk.evidence
    if (evidence.has_findings and not evidence.orders_only_new) or evidence.names_item(item) or evidence.speaks_of_all:
        return
    if any(wish.number == item.number for wish in desk.dialogue.wishes):
        return
    if not (evidence.is_readable or phrases.is_small_talk(desk.dialogue.said)):
        return  # words that only the model understands
    link, at = scene.replied_to, overview.nearest(item, scene.agenda.zone, scene.now).start
    sent = [firing.reminder.item.id for firing in occurrences.latest(scene.tx, scene.chat, scene.now - DAY, 3)]
    is_at_hand = item.id in (scene.chat.focus_id, link and link.item_id, *sent)
    if not (is_at_hand or evidence.numbers(item.number) or any(one.start == at for one in evidence.readings)):
        named = [f"They named {other.kind} {other.number}." for other in evidence.named_items]
        hint = named[0] if len(named) == 1 else "find_items gives the ids."
        raise ToolError(f"Item {item.number} is “{short(item.title, 60)}”, which the person did not name. {hint}")
