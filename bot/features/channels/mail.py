"""Adds an e-mail address, once its owner has typed the code that was sent there."""

import re
import secrets
from datetime import datetime, timedelta
from functools import partial
from typing import ClassVar

from bot.chat import questions
from bot.chat.context import ChatContext
from bot.chat.questions import Question
from bot.chat.registry import NotAnAnswer, answer
from bot.chat.replies import reply
from bot.chat.turn import Job, Turn
from bot.config.settings import MAIL_ADDRESS
from bot.views.messages import Message, bold, lines
from scheduler.channels import operations
from scheduler.delivery.courier import ChatGone, Destination, TryLater, Undeliverable
from storage import drafts
from storage.tables.chats import MAIL

CODES_PER_DAY, GUESSES, LONGEST_ADDRESS = 3, 5, 254


class MailCode(Question):
    kind_name: ClassVar = "mail-code"
    address: str
    code: str
    sent_at: datetime
    guesses: int = 0


def send_code(context: ChatContext, typed: str) -> Job | None:
    say, address = context.say, typed.strip(" <>.").lower().removeprefix("mailto:")
    if not (mail := context.services.platforms.get(MAIL)):
        return reply(context, say("E-mail is not turned on. The bot's operator has to set SMTP_HOST."))
    if len(address) > LONGEST_ADDRESS or not re.fullmatch(MAIL_ADDRESS, address):
        return reply(context, say("That is not an e-mail address that I can write to."))
    earlier = drafts.of_kind(context.tx, context.chat, MailCode)
    if sum(context.now - each.sent_at < timedelta(days=1) for each in earlier) >= CODES_PER_DAY:
        return reply(context, say("I send at most {count} codes a day. Please try tomorrow.", count=CODES_PER_DAY))
    question = MailCode(address=address, code=f"{secrets.randbelow(10**6):06}", sent_at=context.now)
    letter = lines(
        say("Your code is {code}", code=question.code),
        say("Type it in your chat with the bot."),
        say("If you did not ask for it, ignore this mail, and you will get no reminders."),
    )

    async def job(turn: Turn) -> None:
        try:
            await mail.send(Destination(address, None, None), Message(letter))
        except (TryLater, ChatGone, Undeliverable):
            failure = say("I could not send a mail to {address}. Check it, or try again later.", address=address)
            return await turn.conclude(lambda context: reply(context, failure))
        return await turn.conclude(partial(_ask, question))

    return job


def _ask(question: MailCode, context: ChatContext) -> None:
    questions.ask(context, question)
    text = context.say(
        "I have sent a code to {address}. Please type it here.\n🔓 Both mail providers, and anyone who gets into "
        "that mailbox, could read the reminders that go there and answer them. That includes the names of medicines.",
        address=bold(question.address),
    )
    reply(context, text)


@answer(MailCode)
def code_typed(context: ChatContext, question: MailCode) -> None:
    say, typed = context.say, re.sub(r"[\s.-]", "", context.text)
    if not typed.isdecimal():
        raise NotAnAnswer
    if typed == question.code:
        operations.add_mail(context.agenda, question.address)
        done = say("✅ {address} is now one of your channels. /notify shows them all.", address=bold(question.address))
        return reply(context, done)
    question.guesses += 1
    drafts.update(context.tx, question)
    if question.guesses >= GUESSES:
        return reply(context, say("That is not the code either. Send /notify with your address for a new one."))
    context.chat.question_id = question.id
    return reply(context, say("That is not the code. Please try again."))
