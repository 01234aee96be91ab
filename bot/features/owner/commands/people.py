"""The owner's commands: who may use the bot, and how it is doing."""

from datetime import timedelta
from typing import ClassVar

from babel.numbers import format_decimal, format_percent

from bot.chat import access, questions
from bot.chat.context import ChatContext
from bot.chat.notices import chat_name, person_name
from bot.chat.registry import command, pressed
from bot.chat.replies import reply, show
from bot.chat.turn import Job, Turn
from bot.config.settings import Settings
from bot.features.owner.commands import restores
from bot.views.messages import Message, button, lines, paragraphs, short
from bot.views.rendering import queue_message
from bot.views.translator import N_, Translator
from scheduler.agenda.limits import Refused
from storage import channels, chats, drafts, inbox, outbox, people, usage, watches
from storage.drafts import DraftData
from storage.enums import InboxState, OutboxState
from storage.tables import Person

STATS_DAYS = 30
MOST_LISTED, MOST_FAULTS = 50, 10


class Revocation(DraftData):
    kind_name: ClassVar = "revoke"
    person: int


@command("invite", N_("Let someone in, by a one-time link or by their id"), for_owner=True)
def invite(context: ChatContext, argument: str) -> Job | None:
    say = context.say
    if not argument:
        return _give_link(context)
    platforms = context.platform, *context.services.platforms.values()
    if not (account := next(filter(None, (platform.account_named(argument) for platform in platforms)), None)):
        return reply(
            context,
            say(
                "That is not a person's id. I tell people their id when they write to me. Send just /invite to get a "
                "link."
            ),
        )
    if account in access.SHARED_ACCOUNTS:
        return reply(context, say("Many people share that id, such as all anonymous admins, so it lets nobody in."))
    known = people.with_account(context.tx, account)
    name = person_name(context.tx, known.id) if known else account.id
    if access.is_account_allowed(context.tx, context.services.settings, account):
        return reply(context, say("{name} may use the bot already.", name=name))

    def announce(context: ChatContext) -> None:
        if theirs := access.chat_of(context.tx, account, context.services.platforms):
            words = Translator.of(theirs, context.now)(N_("The owner has let you in. /start shows what I can do."))
            queue_message(context.tx, theirs, Message(words), context.now)
        reply(context, say("{name} may now use the bot. /users can revoke that.", name=name))

    async def let_in(turn: Turn) -> None:
        await turn.services.database.run(
            lambda tx: access.let_in(tx, people.find_or_add(tx, account, context.now.date()))
        )
        await turn.conclude(announce)

    return let_in


def _give_link(context: ChatContext) -> None:
    say, life = context.say, access.INVITATION_LIFE
    if link := context.ways_to_send(people.invite(context.tx, False, context.now + life)):
        reply(context, say("This link lets one person in, within {days} days:\n{link}", days=life.days, link=link))
    else:
        reply(context, say("Invitations need a messenger, such as Telegram or Matrix."))


@command("users", N_("Who may use the bot"), for_owner=True)
def users(context: ChatContext, _: str) -> None:
    say, settings = context.say, context.services.settings
    everyone = ["*"] if "*" in settings.allowed_users else []
    listed = ", ".join([*(account.id for account in access.listed_accounts(settings)), *everyone])
    joined = people.invited(context.tx)[-MOST_LISTED:]
    text = lines(
        say("<b>Who may use the bot</b>"),
        *(f"{'👑' if person.is_owner else '•'} {person_name(context.tx, person.id)}" for person in joined),
        say("By the setting ALLOWED_USERS: {ids}", ids=short(listed, 500)) if listed else None,
        *(
            say("• By a watch: {watcher} watches over {name}", watcher=watch.watcher_name, name=watch.name)
            for watch in watches.of_guests(context.tx, MOST_FAULTS)
        ),
        say("/invite lets someone in."),
    )
    revocable = [person for person in joined if _is_revocable(settings, person)]
    show(context, text, [[button(_revoke_label(say, person), "revoke", person.id)] for person in revocable])
    if waiting := restores.question(context.tx, say, context.chat):
        reply(context, waiting.text, waiting.buttons)


@pressed("revoke")
def ask_to_revoke(context: ChatContext, person_id: int) -> None:
    if not (person := _to_revoke(context, person_id)):
        users(context, "")
        return
    say, draft = context.say, questions.keep(context, Revocation(person=person_id))
    question = say(
        "Revoke {name}? Their reminders stop, also in the groups and for the people that they let in, and their "
        "watches end. Nothing else is erased, and a new invitation brings it back.",
        name=person_name(context.tx, person_id),
    )
    buttons = [button(_revoke_label(say, person), "shut_out", draft.id), button(say.label("No"), "dismiss", draft.id)]
    show(context, question, [buttons])


@pressed("shut_out")
def revoke(context: ChatContext, draft_id: int) -> Job | None:
    person_id = questions.kept(context, draft_id, Revocation).person

    def finish(context: ChatContext) -> None:
        drafts.discard(context.tx, context.chat, draft_id)
        users(context, "")

    async def shut_out(turn: Turn) -> None:
        await turn.services.database.run(lambda tx: access.shut_out(tx, person_id, turn.services.clock.now()))
        await turn.conclude(finish)

    return shut_out if _to_revoke(context, person_id) else finish(context)


def _to_revoke(context: ChatContext, person_id: int) -> Person | None:
    settings = context.services.settings
    if not access.is_owner(context.tx, settings, context.incoming.person_id):
        raise Refused("expired")
    person = people.find(context.tx, person_id)
    return person if person and _is_revocable(settings, person) else None


def _is_revocable(settings: Settings, person: Person) -> bool:
    """Whom the settings let in would be back with their next message."""
    is_listed = any(access.is_listed(settings, account.key) for account in person.accounts)
    return person.is_invited and not person.is_owner and not is_listed


def _revoke_label(say: Translator, person: Person) -> str:
    return say.label("Revoke {name}", name=short(person.name, 30) or person.accounts[0].id)


@command("stats", N_("Use, cost and faults"), for_owner=True)
def stats(context: ChatContext, _: str) -> None:
    say, tx, platforms = context.say, context.tx, context.services.platforms
    counts = usage.totals(tx, context.now.date() - timedelta(days=STATS_DAYS - 1))
    number = {name: format_decimal(count, locale=say.babel) for name, count in counts.items()}

    def share(part: int, whole: int) -> str:
        return format_percent(part / whole if whole else 0, locale=say.babel)

    cost = _cost_per_thousand(context.services.settings, counts)
    use = lines(
        say("<b>The last {days} days</b>", days=STATS_DAYS),
        say(
            "Requests: {count}, {share} of them without a model",
            count=number["requests"],
            share=share(counts["requests"] - counts["model_requests"], counts["requests"]),
        ),
        say("Model calls: {count}", count=number["calls"]),
        say(
            "The provider's tools: web search {web}, file search {files}, code {code}, MCP {mcp}",
            web=number["web_search_calls"],
            files=number["file_search_calls"],
            code=number["code_interpreter_calls"],
            mcp=number["mcp_calls"],
        )
        if any(counts[name] for name in usage.HOSTED)
        else None,
        say(
            "Tokens: {input} in ({share} cached), {output} out",
            input=number["input_tokens"],
            output=number["output_tokens"],
            share=share(counts["cached_tokens"], counts["input_tokens"]),
        ),
        say("For the cost, set PRICE_INPUT and PRICE_OUTPUT.")
        if cost is None
        else say("Cost per 1,000 requests: {cost}", cost=format_decimal(cost, "#,##0.00", locale=say.babel)),
    )
    unreachable = channels.unreachable(tx, platforms)
    unsent = OutboxState.WAITING, OutboxState.POSTPONED, OutboxState.PAUSED
    state = lines(
        say("Chats: {count}", count=chats.count(tx)),
        say("Chats that cannot be reached: {count}", count=len(unreachable)),
        *(
            f"• {say.moment(channel.unreachable_since)} · {chat_name(tx, say, chat)}"
            for channel in unreachable[:MOST_FAULTS]
            if channel.unreachable_since and (chat := chats.peek(tx, channel.chat_id))
        ),
        say("Messages waiting: {count}", count=outbox.count(tx, platforms, *unsent)),
        say("Updates set aside: {count}", count=inbox.count(tx, platforms, InboxState.FAILED)),
        say("Messages that could not be sent: {count}", count=outbox.count(tx, platforms, OutboxState.FAILED)),
        *(
            f"• {say.moment(row.queued_at)} · {row.kind} · {short(row.reason or '', 100)}"
            for row in outbox.failed(tx, MOST_FAULTS)
        ),
    )
    reply(context, paragraphs([use, state]))


def _cost_per_thousand(settings: Settings, counts: dict[str, int]) -> float | None:
    if settings.price_input is None or settings.price_output is None:
        return None
    cached = settings.price_input if settings.price_cached is None else settings.price_cached
    fresh = counts["input_tokens"] - counts["cached_tokens"]
    total = (
        fresh * settings.price_input
        + counts["cached_tokens"] * cached
        + counts["output_tokens"] * settings.price_output
    )
    return total / 1_000_000 / max(counts["requests"], 1) * 1000
