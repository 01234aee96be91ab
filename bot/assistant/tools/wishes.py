"""The changes to existing items that a message seems to ask for, each as a whole call for the model to copy."""

from dataclasses import replace

from bot.assistant.tools import parts
from bot.assistant.tools.evidence import Evidence, joined
from bot.assistant.tools.naming import names_item, names_wholly, without_title
from bot.assistant.tools.parts import Part
from bot.assistant.transcript import Wish
from bot.chat.messages import short
from scheduler import phrases, readings
from scheduler.arming import schedule_of
from scheduler.phrases import Reading, speaks_of
from storage.tables import Item


def note(evidence: Evidence) -> None:
    """Once, before any write: afterwards "an hour later" would count from the new time."""
    about_items = [part for part in parts.of(evidence) if part.items]
    evidence.dialogue.about_items = " ".join(part.words for part in about_items)
    is_errand = speaks_of("remind_me", evidence.request) and speaks_of("to_alter", evidence.request)
    if is_errand or speaks_of("conditional", evidence.request):
        return
    found = (_wish(evidence, part, part.items[0]) for part in about_items if len(part.items) == 1)
    evidence.dialogue.wishes = [wish for wish in found if wish and (wish.is_ordered or not evidence.open_request)]


def _wish(evidence: Evidence, part: Part, item: Item) -> Wish | None:
    words, named = part.words, parts.times_in(evidence, part.words)
    if _is_doubtful(evidence, part, item) or any(one.rules or one.zone for one in named):
        return None
    here = [one for one in named if parts.start_told_by(evidence, item, one)]
    there = _targets(evidence, words, named, here)
    is_dropped = speaks_of("dropping", words) or any(map(phrases.calls_off, part.clauses))
    if item.kind == "appointment" and speaks_of("reminding", words):
        return None if there or is_dropped else _lead(part, item)
    if is_dropped and not (speaks_of("moving", words) or (there and speaks_of("changing", words))):
        return None if there else _cancellation(part, item, here)
    is_change = speaks_of("changing", words) or any(
        phrases.directed_shift(clause) and parts.is_bare(evidence, clause, item) for clause in part.clauses
    )
    if not (is_change or names_item(words, item)) and any(one.has_day and one.has_time for one in there):
        return None  # "and dinner on Sunday at 7" follows a booking too
    if _changes_more(evidence, part, item):
        return None
    wish = _move(evidence, item, words, next((one for one in here if one.has_day), None), there)
    return wish and wish.model_copy(update={"is_ordered": is_change})


def _is_doubtful(evidence: Evidence, part: Part, item: Item) -> bool:
    """An order must be about this item alone: not "cancel the call with Priya" or "remove Priya from lunch"."""
    for clause in part.clauses:
        drops = speaks_of("dropping", clause) or phrases.calls_off(clause)
        if drops and _takes_out_of(clause, item):
            return True
        if drops or speaks_of("alter", clause):
            is_about_it = parts.is_bare(evidence, clause, item) or (not drops and names_wholly(clause, item))
            if not is_about_it or (_denies(clause) and (speaks_of("alter", clause) or phrases.calls_off(clause))):
                return True
    is_new = speaks_of("booking", part.words) and not speaks_of("changing", part.words)
    may_name_the_series = item.repeats and speaks_of("day_as_name", part.words)  # "the Monday meeting"
    return is_new or may_name_the_series or speaks_of("unsettled", part.words)


def _takes_out_of(clause: str, item: Item) -> bool:
    what = phrases.before_source(clause)
    return names_item(what, item) and names_item(clause.removeprefix(what), item)


def _changes_more(evidence: Evidence, part: Part, item: Item) -> bool:
    """Than the start. A model that copied the move would drop the new place, length or title."""
    orders = (clause for clause in part.clauses if speaks_of("changing", clause))
    rests = (without_title(evidence.without_times(order), item) for order in orders)
    has_place = any(speaks_of("in_place", rest) and not phrases.is_bare(rest) for rest in rests)
    has_length = phrases.speaks_of_length(phrases.as_a_move(part.words)) and not phrases.directed_shift(part.words)
    return has_place or has_length or speaks_of("renaming", part.words)


def _denies(clause: str) -> bool:
    return speaks_of("denial", clause) or speaks_of("unable", clause)


def _targets(evidence: Evidence, words: str, named: list[Reading], here: list[Reading]) -> list[Reading]:
    """The times that tell where the item is to go."""
    there = [one for one in named if one not in here]
    if shift := phrases.directed_shift(words):  # "two days later" reads as a time too, counted from now
        from_now = (evidence.scene.written + shift).date()
        there = [one for one in there if not one.relative and one.start.date() != from_now]
    if speaks_of("moving", words):  # "from 2pm to 4pm" is no span
        there += [replace(one, start=one.end, end=None) for one in here if one.end]
    return there


def _move(evidence: Evidence, item: Item, words: str, day: Reading | None, there: list[Reading]) -> Wish | None:
    start, shift, new = parts.start_told_by(evidence, item, day), phrases.directed_shift(words), joined(there)
    assert start
    if shift and not there:
        to, has_time = start + shift, not schedule_of(item).all_day
    elif new and not (shift or new.end or _says_more(evidence, words, new)):
        zone = evidence.scene.agenda.zone
        to, has_time = readings.target(new, zone, start).astimezone(zone), new.has_time
    else:
        return None
    when = to.strftime("%F %H:%M" if has_time else "%F")
    if item.repeats:
        is_one = day and not speaks_of("for_good", words)
        return _calling("change_series", item, action="move", date=f"{start:%F}", to=when) if is_one else None
    wish = _calling(f"update_{item.kind}", item, **{"date" if item.kind == "appointment" else "when": when})
    return wish.model_copy(update={"to": when})


def _says_more(evidence: Evidence, words: str, new: Reading) -> bool:
    """Than the grammar has read: "next week", "the day before", or a bare hour."""
    rest = evidence.without_times(phrases.with_days_apart(words))
    return (
        speaks_of("beforehand", rest)
        or speaks_of("vague_day", rest)
        or (not new.has_time and any(map(str.isdigit, rest)))
    )


def _cancellation(part: Part, item: Item, here: list[Reading]) -> Wish | None:
    if not item.repeats:
        wish = _calling(f"cancel_{item.kind}", item)
    elif len(here) == 1 and here[0].has_day and not (here[0].end or speaks_of("for_good", part.words)):
        wish = _calling("change_series", item, action="skip", date=f"{here[0].start:%F}")
    else:
        return None
    return wish.model_copy(update={"is_ordered": any(map(phrases.calls_off, part.clauses))})


def _lead(part: Part, item: Item) -> Wish | None:
    leads = phrases.lead_times(part.words)
    if len(leads) != 1 or any(_denies(clause) and speaks_of("reminding", clause) for clause in part.clauses):
        return None
    wish = _calling("set_reminder", item, message=short(item.title, 60), minutes_before=leads.pop() // readings.MINUTE)
    return wish.model_copy(update={"is_ordered": True})


def _calling(tool: str, item: Item, **arguments: object) -> Wish:
    key = "id" if tool == "change_series" else f"{item.kind}_id"
    return Wish(number=item.number, title=item.title, tool=tool, arguments={key: item.number, **arguments})
