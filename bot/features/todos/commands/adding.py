"""Adding to-dos. Where a date is in doubt, the to-do is stored without it."""

from functools import partial

from markupsafe import Markup

from bot.chat import memory, questions
from bot.chat.context import ChatContext
from bot.chat.registry import NotAnAnswer, command, pressed
from bot.chat.replies import reply, show
from bot.features.agenda.commands import corrections, requests
from bot.features.agenda.commands.request_questions import WhenQuestion
from bot.features.todos.commands import todo_lists
from bot.tools import doubts
from bot.tools.doubts import OtherReading
from bot.views import cards, refusals
from bot.views import items as item_views
from bot.views import readings as reading_views
from bot.views.messages import bold, button, dotted, lines, short
from bot.views.translator import N_
from scheduler import phrases
from scheduler.agenda import overview
from scheduler.agenda.limits import INSIST_MINUTES, MAX_AT_ONCE, Refused
from scheduler.agenda.permissions import Permission
from scheduler.agenda.undo import take_back
from scheduler.family.words import pass_on
from scheduler.household import queries as household
from scheduler.household.phrases import says_own_list
from scheduler.phrases import Reading
from scheduler.phrases.todos import Todo, implied_todo, named_list, plain_todos, split_todos
from scheduler.time.recurrence import occurrences
from scheduler.time.schedule import UNDATED, Schedule
from scheduler.todos import operations as todos
from storage import journal
from storage.enums import Priority
from storage.tables import Chat, Item


@command("todo", N_("To-dos and lists"))
def todo(context: ChatContext, argument: str) -> None:
    locale, names = context.say.spoken, context.situation.list_names
    if not (text := argument.strip() or context.incoming.foreign_text or ""):
        return todo_lists.show_list(context, None)
    if (named := named_list(text.rstrip(":"), locale, names)) and (named.name in names or not named.name):
        return todo_lists.show_list(context, named.name)
    if len(text.splitlines()) > 2 * MAX_AT_ONCE:
        raise Refused("too_many_at_once")
    return add_all(context, split_todos(text, context.written, locale, _list_names(context)))


def plainly_asked(context: ChatContext, text: str) -> list[Todo]:
    """The to-dos that these words ask for. One whose date is in doubt is left to the model, if there is one."""
    found = plain_todos(text, context.written, context.say.spoken, _list_names(context))
    return found if not context.services.models or all(each.is_clear for each in found) else []


def add_all(context: ChatContext, asked: list[Todo]) -> None:
    if len(asked) > MAX_AT_ONCE:
        raise Refused("too_many_at_once")
    if not asked:
        raise Refused("no_text")
    shared = {} if says_own_list(context.text) else household.shared_lists(context.agenda)
    for name, group in shared.items():
        if for_list := [each for each in asked if each.list_name == name]:
            _add_to_group(context, group, name, for_list)
    if not (asked := [each for each in asked if each.list_name not in shared]):
        return None
    corrections.replace_earlier(context)
    added = [add_one(context, each) for each in asked]
    memory.note(context, f"stored as to-dos {[item.number for item in added]}")
    if not context.has_card:
        return reply(context, context.say("That is on the list already."))
    if len(added) > 1 or added[0].list_name:
        anchor = added[0].id if added[0].list_name else todo_lists.ALL
        context.extras.buttons.append(button(context.say.label("🗂 Show the list"), "todos-below", anchor))
    return None


def _add_to_group(context: ChatContext, group: Chat, list_name: str, asked: list[Todo]) -> None:
    """Add to a list of one of the person's groups. Only the person's own chat hears of it."""
    say, theirs = context.say, context.in_group(group.id)
    added = [add_one(theirs, each) for each in asked]
    text = say("✅ On the list {name} in {group}:", name=bold(list_name), group=bold(household.title_of(group)))
    listed = (dotted(f"• {short(item.title, 80)}", item_views.dated(say, _entry(theirs, item))) for item in added)
    undo = [button(say.label("↩️ Undo"), "group-undo", group.id, context.entry.id)] if theirs.agenda.written else []
    reply(context, lines(text, *listed, *map(Markup, theirs.extras.notes)), [undo])


@pressed("group-undo")
def undo_in_group(context: ChatContext, group_id: int, turn_id: int) -> None:
    agenda = context.in_group(group_id).agenda
    entries = take_back(agenda, turn_id, journal.count_to_undo(context.tx, agenda.chat, turn_id))
    show(context, cards.taken_back(context.say, entries))


def _entry(context: ChatContext, item: Item) -> overview.Entry:
    return overview.nearest(item, context.agenda.zone, context.now)


def _list_names(context: ChatContext) -> list[str]:
    return [*context.situation.list_names, *household.shared_lists(context.agenda)]


@pressed("todos-below")
def show_below(context: ChatContext, anchor: int) -> None:
    context.pressed = None  # the card keeps its Undo
    todo_lists.page(context, anchor, 0)


@pressed("no-date", Permission.CHANGE_TODOS)
def keep_without_date(context: ChatContext, draft_id: int) -> None:
    question = questions.consume(context, draft_id, WhenQuestion)
    context.progress.corrects = question.corrects
    add_all(context, [Todo(question.text, phrases.Request(question.text))])


def try_implied(context: ChatContext) -> None:
    found = implied_todo(context.text, context.written, context.say.spoken)
    if not (found and phrases.may_be_new_entry(context.text, context.say.spoken)):
        raise NotAnAnswer
    pass_on(context.agenda, context.text)  # It is only a guess, and "I need to go to the hospital" is no errand.
    add_all(context, [found])


def add_one(context: ChatContext, asked: Todo) -> Item:
    """Store one to-do. If its date is in doubt, the extras say so and offer it."""
    agenda, request = context.agenda, asked.request
    refusal: Refused | phrases.Unreadable | None = request.refusal
    title, schedule = asked.text, UNDATED
    if (request.when or asked.wait) and asked.is_clear:  # without a title, the agenda refuses it
        try:
            agenda.check(planned := _schedule(context, asked, request.when))
            title, schedule = request.text, planned
        except Refused as refused:
            refusal = refused
    item = todos.add(agenda, title, schedule, asked.list_name, request.leads)
    if asked.important is not None:
        todos.prioritise(agenda, item, Priority.HIGH if asked.important else Priority.LOW)
    if request.insist:
        agenda.insist(item, INSIST_MINUTES)
    requests.apply_terms(context, item)
    context.tx.flush()
    has_time_words = not all(words.isdecimal() for words in request.unread)
    if request.when and not schedule.is_undated:
        doubts.offer_other(context, item, request.when, partial(_schedule, context, asked))
    elif refusal or request.guess or request.omission or (has_time_words and not asked.list_name):
        _offer_date(context, item, asked, refusal)
    return item


def _schedule(context: ChatContext, asked: Todo, reading: Reading | None) -> Schedule:
    zone, reading = context.agenda.zone, reading and context.zoned(reading)
    if asked.wait:
        return todos.chore(asked.wait, reading, zone, context.written)
    return todos.due(reading, zone) if reading else UNDATED


def _offer_date(context: ChatContext, item: Item, asked: Todo, refusal: Refused | phrases.Unreadable | None) -> None:
    say, extras, guess = context.say, context.extras, asked.request.guess
    extras.notes.append(say("“{title}” has no date, so it will not ring.", title=short(item.title, 40)))
    extras.notes += filter(None, [refusals.explain(say, refusal) if refusal else None])
    extras.notes += filter(None, [reading_views.doubt(say, asked.request.unread)])
    schedule = _schedule(context, asked, guess.when) if guess and context.chat.zone else UNDATED
    if not schedule.is_undated and (first := next(occurrences(schedule, say.zone), None)):
        other = OtherReading(item=item.id, chosen=item.schedule, schedule=schedule.model_dump_json())
        when = item_views.dated(say, overview.entry_for(item, schedule, first))
        label = ("🔁 " if schedule.repeats else "") + say.label("Due {when}", when=when)
        extras.buttons.append(button(label, "other", questions.keep(context, other).id))
    extras.buttons.append(button(say.label("🕒 Set a date for #{number}", number=item.number), "edit", item.id, "time"))
