"""The real process is killed again and again while Telegram takes no reminder, and ntfy fails now and then."""

import asyncio
import random
from collections import Counter
from contextlib import AsyncExitStack, suppress

from tests.soak import plain
from tests.soak.clock import SharedClock
from tests.soak.faults import UnreliableTelegram
from tests.soak.fleet import Fleet
from tests.support.second_channels import NtfyStandIn
from tests.support.telegram import TOKEN, ApiError
from tests.support.world import instant

PEOPLE, CHANCE_OF_502 = range(1000, 1050), 0.04
NOWHERE = "http://127.0.0.1:9"


class UnreliableNtfy(NtfyStandIn):
    def __init__(self, dice):
        super().__init__()
        self._dice, self.refusals = dice, 0

    async def handle(self, request):
        self.is_down = self._dice.random() < CHANCE_OF_502
        self.refusals += self.is_down
        return await super().handle(request)


async def soak(reminders, kills, seed, folder):
    (clock := SharedClock(folder / "clock")).start_at(instant("2027-04-05 08:00"))
    dice, refusals = random.Random(seed), Counter()
    async with AsyncExitStack() as stack:
        telegram = await stack.enter_async_context(UnreliableTelegram(clock, random.Random(f"{seed} faults")))
        ntfy = await stack.enter_async_context(UnreliableNtfy(random.Random(f"{seed} ntfy")))
        settings = {"TELEGRAM_BOT_TOKEN": TOKEN, "TELEGRAM_API_URL": telegram.url, "NTFY_URL": ntfy.url}
        settings |= dict.fromkeys(["WEATHER_API_URL", "GEOCODING_API_URL"], NOWHERE)
        settings |= {"DATABASE_URL": f"sqlite:///{folder}/bot.db", "ALLOWED_USERS": "*", "DEFAULT_TIMEZONE": "UTC"}
        fleet = await stack.enter_async_context(Fleet(1, settings, folder))

        def confirmed():
            return plain.count_titles(shown.text for shown in telegram.shown)

        def arrived():
            return plain.count_titles(each["message"] for each in ntfy.shown.values())

        async def is_all_confirmed():
            return len(confirmed()) == reminders

        async def has_all_arrived():
            clock.jump(1)
            return len(arrived()) == reminders

        async def refuse(method, given):
            if method == "sendMessage":
                is_blocked = int(given["chat_id"]) % 5 == 0
                refusals["Telegram: blocked" if is_blocked else "Telegram: 502"] += 1
                raise ApiError(
                    *((403, "Forbidden: bot was blocked by the user") if is_blocked else (502, "Bad Gateway"))
                )

        for person in PEOPLE:
            telegram.hear(person, "/notify ntfy")
        for number in range(reminders):
            minutes = 60 + 3 * (number * (kills + 1) // reminders)
            telegram.hear(PEOPLE[number % len(PEOPLE)], f"Remind me in {minutes} minutes to {plain.title_of(number)}")
        await fleet.fill()
        await plain.wait_for(is_all_confirmed)
        telegram.before = refuse
        clock.jump(58 * 60)
        for _ in range(kills):
            clock.jump(3 * 60)
            await plain.restart(fleet)  # It finds the new time at its start.
            await asyncio.sleep(dice.uniform(1, 3))
        with suppress(TimeoutError):
            await plain.wait_for(has_all_arrived)
        counted = {"kills": kills, **refusals, "ntfy: 502": ntfy.refusals, "arrived on ntfy": len(arrived())}
        return counted, {"lost": reminders - len(arrived()), "died by itself": fleet.deaths}


if __name__ == "__main__":
    plain.main(soak, __doc__)
