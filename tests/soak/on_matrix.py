"""The real process books and sends in encrypted rooms of a real Synapse, under kills and 502s."""

import asyncio
import random
from collections import Counter
from contextlib import AsyncExitStack, suppress

from tests.soak import plain
from tests.soak.fleet import Fleet
from tests.support.synapse import PASSWORD, Gateway, MatrixPerson, register, synapse

PEOPLE, CHANCE_OF_502 = 25, 0.04  # Half of the 502s come after the homeserver has acted.
NOWHERE = "http://127.0.0.1:9"


class Faults:
    def __init__(self, seed):
        self._dice, self.counts, self.sends = random.Random(f"{seed} faults"), Counter(), 0

    def __call__(self, path):
        self.sends += "/send/m.room" in path
        if "/login" in path or self._dice.random() > CHANCE_OF_502:
            return None
        fault = self._dice.choice(["refused", "lost"])
        self.counts[f"502, {fault}"] += 1
        return fault


async def soak(reminders, kills, seed, folder):
    dice, faults = random.Random(seed), Faults(seed)
    async with AsyncExitStack() as stack:
        homeserver = stack.enter_context(synapse(folder))
        gateway = await stack.enter_async_context(Gateway(homeserver))
        account = await register(homeserver, "terminbot")
        await account.logout()
        await account.close()
        people = [MatrixPerson(await register(homeserver, "person"), account.user_id) for _ in range(PEOPLE)]
        settings = {"MATRIX_HOMESERVER": gateway.url, "MATRIX_USER": account.user_id, "MATRIX_PASSWORD": PASSWORD}
        settings |= dict.fromkeys(["TELEGRAM_API_URL", "WEATHER_API_URL", "GEOCODING_API_URL"], NOWHERE)
        settings |= {"DATABASE_URL": f"sqlite:///{folder}/bot.db", "ALLOWED_USERS": "*", "DEFAULT_TIMEZONE": "UTC"}
        fleet = await stack.enter_async_context(Fleet(1, settings, folder))
        await fleet.fill()
        for person in people:
            stack.push_async_callback(person.client.close)
            await _meet(person)
        gateway.fault = faults
        for turn, numbers in enumerate(plain.shares(reminders, kills)):
            for number in numbers:
                await (person := dice.choice(people)).read()
                await person.write(f"Remind me in {dice.randint(20, 40)} seconds to {plain.title_of(number)}")
            if turn < kills:
                await _until_sends(faults, faults.sends + dice.randint(1, 10))
                await plain.restart(fleet)
        with suppress(TimeoutError):
            await plain.wait_for(lambda: _all_rang(people, reminders))
        await asyncio.sleep(5)  # A repeat would come now.
        await _all_rang(people, reminders)
        cards, rings = _heard(people, False), _heard(people, True)
        counted = {"kills": kills, **faults.counts, "confirmed": len(cards), "arrived": len(rings)}
        return counted, {
            "not confirmed": reminders - len(cards),
            "lost": reminders - len(rings),
            "repeated": sum(count - 1 for count in (*cards.values(), *rings.values())),
            "unreadable": sum(len(person.unreadable) for person in people),
            "sent in the clear": sum(len(person.in_the_clear) for person in people),
            "died by itself": fleet.deaths,
        }


async def _meet(person):
    async def has_joined():
        await person.read()
        bot = person.client.rooms[person.room].users.get(person.bot_id)
        return bot and not bot.invited

    await person.open_direct_chat()
    await plain.wait_for(has_joined)


async def _until_sends(faults, count):
    """Return just as a message is on its way, or after a while if there is none to send."""
    with suppress(TimeoutError):
        async with asyncio.timeout(10):
            while faults.sends < count:
                await asyncio.sleep(0.005)


async def _all_rang(people, reminders):
    await asyncio.sleep(1)
    for person in people:
        await person.read()
    return len(_heard(people, True)) == reminders


def _heard(people, ringing):
    """Count the titles in the reminders, or else in the confirmations, which are the messages that offer Undo."""
    texts = (shown.text for person in people for shown in person.shown.values())
    return plain.count_titles(text for text in texts if ("Undo" in text) != ringing)


if __name__ == "__main__":
    plain.main(soak, __doc__)
