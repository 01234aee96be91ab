"""The ceiling: `Bot.send_message` in a loop, with as many in flight as Terminbot has, and nothing stored."""

import asyncio
import os
import time

from telegram import Bot


async def main():
    chats, due = iter(range(1, int(os.environ["MESSAGES"]) + 1)), int(os.environ["DUE"])

    async def keep_sending():
        for chat in chats:
            await bot.send_message(chat, f"Reminder {due}")

    async with Bot(os.environ["TELEGRAM_BOT_TOKEN"], f"{os.environ['TELEGRAM_API_URL']}/bot") as bot:
        await bot.get_updates()
        await asyncio.sleep(due - time.time())
        await asyncio.gather(*(keep_sending() for _ in range(int(os.environ["IN_FLIGHT"]))))


if __name__ == "__main__":
    asyncio.run(main())
