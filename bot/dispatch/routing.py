"""What a message is: a button, a command, an answer, a plain request, or something for the model."""

from contextlib import suppress

from bot.assistant import asking, extraction, loop, voice
from bot.chat import access
from bot.chat.context import ChatContext
from bot.chat.platform import AttachmentKind, ChatEvent
from bot.chat.registry import COMMANDS, NotAnAnswer, answer, press, run_command
from bot.chat.replies import reply
from bot.chat.turn import Handler, Job
from bot.dispatch import answers, guests
from bot.dispatch.admission import MESSAGES_PER_MINUTE
from bot.features.agenda.commands import corrections, orders, requests, short_replies
from bot.features.calendars.commands import imports
from bot.features.family.commands import managing, watching
from bot.features.help.commands import guide, welcome
from bot.features.household.commands import assigning, birthdays, exclusions
from bot.features.measurements import commands as measurements
from bot.features.medicines.commands import intakes, sheets
from bot.features.settings.commands import zones
from bot.features.todos.commands import adding as todos
from bot.features.todos.commands import ticking
from bot.features.weather import commands as weather
from scheduler.agenda.permissions import Role
from storage.enums import ItemKind

# Each is tried in turn, and raises NotAnAnswer if the message is not for it.
FOR_OTHERS: tuple[Handler, ...] = managing.try_words, assigning.try_words
SHORT_ANSWERS: tuple[Handler, ...] = (
    answers.try_answer,
    watching.try_wish,
    birthdays.try_words,
    exclusions.try_words,
    measurements.try_words,
    sheets.try_words,
    short_replies.try_acknowledgement,
    intakes.try_words,
    short_replies.try_done,
    short_replies.try_reply,
    short_replies.try_correction,
    guide.try_call_for_help,
    ticking.try_order,
)
WITHOUT_MODEL: tuple[Handler, ...] = (
    orders.try_order,
    weather.try_question,
    welcome.try_courtesy,
    todos.try_implied,
    intakes.try_note,
)


def route(context: ChatContext) -> Job | None:
    incoming = context.incoming
    if context.progress.dialogue:  # cut off by a crash, or parked
        return loop.begin(context)
    if incoming.event == ChatEvent.FLOOD:
        return reply(
            context,
            context.say(
                "That is more than {count} messages in a minute. I skip this one and the rest of them; please send "
                "them again a little later.",
                count=MESSAGES_PER_MINUTE,
            ),
        )
    if incoming.event == ChatEvent.JOINED:
        return welcome.greet_group(context)
    if context.agenda.author.role == Role.GUEST:
        return guests.route(context)
    if incoming.button:
        return press(context, *incoming.button.split(":"))
    if incoming.first_written_at and not corrections.accept_edit(context):
        return None
    if incoming.location:
        return zones.location_shared(context, *incoming.location)
    if incoming.attachment and not context.progress.heard:
        return _attachment(context, incoming.attachment.kind)
    if command := context.command:
        return _command(context, *command)
    if incoming.foreign_at:
        return extraction.begin(context)
    return _words(context)


@answer(asking.ModelQuestion)
def _model_answered(context: ChatContext, _: asking.ModelQuestion) -> Job:
    return loop.begin(context)


def _attachment(context: ChatContext, kind: AttachmentKind) -> Job | None:
    match kind:
        case AttachmentKind.CALENDAR:
            return imports.begin(context)
        case AttachmentKind.VOICE:
            return voice.begin(context, route)
        case AttachmentKind.PHOTO:
            return extraction.begin(context)
    return reply(context, context.say("I can read text, voice notes, photos and calendar files (.ics), but not that."))


def _command(context: ChatContext, name: str, argument: str) -> Job | None:
    say, command = context.say, COMMANDS.get(name)
    if not command:
        return reply(context, say("I don't know that command. /help lists them all."))
    if command.for_owner and (
        context.chat.is_group or not access.is_owner(context.tx, context.services.settings, context.incoming.person_id)
    ):
        return reply(context, say("Only the owner can do that, in a private chat."))
    answers.close(context)
    with suppress(NotAnAnswer):
        return birthdays.try_words(context)
    if context.services.models and requests.is_beyond_grammar(context, name, argument):
        return loop.begin(context)
    return run_command(context, name, argument)


def _words(context: ChatContext) -> Job | None:
    if not context.text.strip():
        return welcome.start(context, "")
    for attempt in FOR_OTHERS:
        with suppress(NotAnAnswer):
            return attempt(context)
    has_model = bool(context.services.models)
    if asked := todos.plainly_asked(context, context.text):
        answers.close(context)
        return todos.add_all(context, asked)
    if plain := requests.plain_requests(context):
        answers.close(context)
        if all(request.is_understood for request in plain):
            return requests.store_or_ask_all(context, ItemKind.REMINDER, plain)
    else:
        for attempt in (*SHORT_ANSWERS, *(() if has_model else WITHOUT_MODEL)):
            with suppress(NotAnAnswer):
                return attempt(context)
    return loop.begin(context) if has_model else requests.answer_without_model(context)
