"""The yardstick that most bots are: the library's own polling and rate limiter, and one stored job per reminder."""

import asyncio
import json
import os
from datetime import UTC, datetime, timedelta

from apscheduler.jobstores.sqlalchemy import SQLAlchemyJobStore
from apscheduler.schedulers.asyncio import AsyncIOScheduler
from openai import AsyncOpenAI
from telegram.ext import AIORateLimiter, Application, MessageHandler, filters

TOOLS = [{"type": "function", "function": {"name": "create_appointment", "parameters": {"type": "object"}}}]

model = AsyncOpenAI()
in_flight = asyncio.Semaphore(int(os.environ["IN_FLIGHT"]))  # thousands at once bring httpx's pool to a standstill
scheduler = AsyncIOScheduler(
    jobstores={"default": SQLAlchemyJobStore(os.environ["DATABASE_URL"])},
    job_defaults={"misfire_grace_time": None},  # the default drops what is a second late
    timezone=UTC,
)


async def start_scheduler(_):
    scheduler.start()


application = (
    Application.builder()
    .token(os.environ["TELEGRAM_BOT_TOKEN"])
    .base_url(f"{os.environ['TELEGRAM_API_URL']}/bot")
    .concurrent_updates(True)
    .rate_limiter(AIORateLimiter(overall_max_rate=float(os.environ["TELEGRAM_MESSAGES_PER_SECOND"]), max_retries=3))
    .post_init(start_scheduler)
    .build()
)


async def push(chat, text):
    async with in_flight:
        await application.bot.send_message(chat, text)


def remind(chat, text):
    scheduler.add_job(f"{__name__}:push", "date", [chat, text], run_date=datetime.now(UTC) + timedelta(hours=3))


async def answer(update, _):
    message = update.message
    if message.text.startswith("/remind"):
        remind(message.chat_id, message.text)
        return await message.reply_text("Saved.")
    history = [{"role": "user", "content": message.text}]
    while True:
        reply = (await model.chat.completions.create(model="any", messages=history, tools=TOOLS)).choices[0].message
        if not reply.tool_calls:
            return await message.reply_text(reply.content)
        history.append(reply.model_dump())
        for call in reply.tool_calls:
            remind(message.chat_id, json.loads(call.function.arguments)["title"])
            history.append({"role": "tool", "tool_call_id": call.id, "content": '{"ok": true}'})


application.add_handler(MessageHandler(filters.TEXT, answer))
