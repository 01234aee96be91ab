"""The owner's commands, and what the owner is told unasked."""

from collections.abc import Callable
from datetime import date, datetime, timedelta
from typing import ClassVar

from babel.numbers import format_decimal, format_percent
from markupsafe import Markup

from bot.chat import access
from bot.chat.context import ChatContext
from bot.chat.registry import command, pressed
from bot.chat.replies import reply, show
from bot.config.settings import Settings
from bot.views.messages import Message, button, lines, paragraphs, short
from bot.views.rendering import queue_message
from bot.views.translator import Translator, later
from scheduler.agenda.limits import Refused
from storage import chats, drafts, inbox, outbox, people, usage
from storage.database import Tx
from storage.drafts import DraftData
from storage.enums import InboxState, OutboxKind, OutboxState
from storage.tables import Chat, Outgoing

STATS_DAYS = 30
MOST_LISTED = 50


class Told(DraftData):
    kind_name: ClassVar = "told"
    topic: str
    day: date


@command("invite", later("A one-time link that lets someone in"), for_owner=True)
def invite(context: ChatContext, _: str) -> None:
    say = context.say
    if link := context.services.platform.link(people.invite(context.tx, False, context.now + access.INVITATION_LIFE)):
        reply(
            context,
            say(
                "This link lets one person in, within {days} days:\n{link}",
                days=access.INVITATION_LIFE.days,
                link=link,
            ),
        )
    else:
        reply(context, say("Invitations work in Telegram only."))


@command("users", later("Who may use the bot"), for_owner=True)
def users(context: ChatContext, _: str) -> None:
    say, listed = context.say, context.services.settings.allowed_users
    joined = people.everyone(context.tx)[-MOST_LISTED:]
    text = lines(
        say("<b>Who may use the bot</b>"),
        *(f"{'👑' if person.is_owner else '•'} {short(person.name, 40)} ({person.id})" for person in joined),
        say("By the setting ALLOWED_USERS: {ids}", ids=short(", ".join(map(str, listed)), 500)) if listed else None,
        say("/invite lets someone in."),
    )
    revocable = [person for person in joined if not person.is_owner and person.id not in listed]
    show(
        context,
        text,
        [[button(say.label("Revoke {name}", name=short(p.name, 30)), "revoke", p.id)] for p in revocable],
    )


@pressed("revoke")
def revoke(context: ChatContext, person_id: int) -> None:
    """Shut a person out. Their chats keep their data, so a new invitation brings everything back."""
    if not access.is_owner(context.tx, context.services.settings, context.incoming.person_id):
        raise Refused("expired")
    if (person := people.find(context.tx, person_id)) and not person.is_owner:
        context.tx.delete(person)
        for chat in chats.admitted_by(context.tx, person_id):
            chat.feed_token = None
            chats.set_paused(context.tx, chat, True)
    users(context, "")


@command("stats", later("Use, cost and faults"), for_owner=True)
def stats(context: ChatContext, _: str) -> None:
    say, tx, platform = context.say, context.tx, context.chat.platform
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
            "Tokens: {input} in ({share} cached), {output} out",
            input=number["input_tokens"],
            output=number["output_tokens"],
            share=share(counts["cached_tokens"], counts["input_tokens"]),
        ),
        say("For the cost, set PRICE_INPUT and PRICE_OUTPUT.")
        if cost is None
        else say("Cost per 1,000 requests: {cost}", cost=format_decimal(cost, "#,##0.00", locale=say.babel)),
    )
    state = lines(
        say("Chats: {count}", count=chats.count(tx)),
        say("Messages waiting: {count}", count=outbox.count(tx, platform, OutboxState.WAITING)),
        say("Updates set aside: {count}", count=inbox.count(tx, platform, InboxState.FAILED)),
        say("Messages that could not be sent: {count}", count=outbox.count(tx, platform, OutboxState.FAILED)),
        *(
            f"• {say.moment(row.queued_at)} · {row.kind} · {short(row.reason or '', 100)}"
            for row in outbox.failed(tx, 10)
        ),
    )
    reply(context, paragraphs([use, state]))


def tell_owner(context: ChatContext, topic: str, words: Callable[[Translator], Markup]) -> None:
    """Tell the owner at most once a day for each topic, and not in the chat that has just heard of it."""
    chat = access.owners_chat(context.tx, context.services.settings, context.chat.platform)
    if not chat or chat is context.chat:
        return
    told = Told(topic=topic, day=context.now.date())
    if not any((old.topic, old.day) == (told.topic, told.day) for old in drafts.of_kind(context.tx, chat, Told)):
        drafts.add(context.tx, chat, told, context.now)
        queue_message(context.tx, chat, Message(words(Translator.of(chat, context.now))), context.now)


def report_failure(settings: Settings, tx: Tx, chat: Chat, row: Outgoing, now: datetime) -> None:
    """Tell the chat and the owner of a message that could not be sent, unless it was such a notice itself."""
    if row.kind in (OutboxKind.TROUBLE, OutboxKind.UNBUTTON):
        return
    outbox.queue(tx, chat, OutboxKind.TROUBLE, now, item_id=row.item_id, thread=row.thread)
    if (owners := access.owners_chat(tx, settings, chat.platform)) and owners is not chat:
        say = Translator.of(owners, now)
        words = say(
            "⚠️ A message to chat {chat} could not be sent: {reason}",
            chat=chat.address,
            reason=short(row.reason or "", 200),
        )
        queue_message(tx, owners, Message(words), now)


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
