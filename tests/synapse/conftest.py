"""The world of the other tests, with Matrix beside Telegram. As there, nothing runs until a test lets it."""

from datetime import UTC, datetime

import pytest

from bot.platforms.matrix.intake import Intake
from bot.platforms.matrix.platform import Matrix
from tests.support.synapse import PASSWORD, Gateway, MatrixPerson, register, synapse
from tests.support.world import OWNER, TYPING, OnlyGivenSettings, Replies


class Speaker(MatrixPerson):
    def __init__(self, client, matrix):
        super().__init__(client, matrix.bot_id)
        self._matrix, self.last_id = matrix, None

    async def says(self, text, room=None, **fields):
        await self.read()
        self.last_id = await self.write(text, room, **fields)
        return await self.hears()

    async def replies(self, shown_id, text, room=None):
        return await self.says(text, room, **{"m.relates_to": {"m.in_reply_to": {"event_id": shown_id}}})

    async def edits(self, event_id, text, room=None):
        relation = {"rel_type": "m.replace", "event_id": event_id}
        new = {"m.new_content": {"msgtype": "m.text", "body": text}, "m.relates_to": relation}
        return await self.says(f"* {text}", room, **new)

    async def reacts(self, shown, key="✅"):
        await self.react(shown, key)
        return await self.hears()

    async def chooses(self, shown, label):
        return await self.says(shown.number_of(label), shown.room)

    async def hears(self, **later):
        await self._matrix.settle(**later)
        return Replies(await self.read())


class MatrixWorld:
    def __init__(self, world, homeserver, gateway, bot_id):
        self.world, self.homeserver, self.gateway, self.bot_id = world, homeserver, gateway, bot_id
        self.platform, self.intake, self.people = None, None, []
        world.clock.wall = datetime.now(UTC)  # Synapse stamps each message with the real time.
        world.without_model()
        world.configure(MATRIX_HOMESERVER=gateway.url, MATRIX_USER=bot_id, MATRIX_PASSWORD=PASSWORD)

    async def person(self, name):
        self.people.append(person := Speaker(await register(self.homeserver, name), self))
        await person.read()
        return person

    async def start(self):
        await self.stop()
        settings = OnlyGivenSettings(**{name.lower(): value for name, value in self.world.settings.items()})
        self.world.other_platforms = [platform := Matrix(settings)]
        await self.world.start()
        self.platform, self.intake = platform, Intake(self.world.app.services, platform, self.world.app.backlog)
        await self.intake.open()
        await self.intake.poll(0)

    async def stop(self):
        await self.world.stop()
        if self.platform:
            await self.platform.close()

    async def settle(self, **later):
        if not self.world.app:
            await self.start()
        self.world.clock.elapsed += TYPING
        for _ in range(2):  # The second round sees the rooms that the first has joined.
            await self.intake.poll(0)
        return await self.world.after(**later)

    @property
    def device_id(self):
        return self.platform.session.encryption.device.login.device_id


@pytest.fixture(scope="session")
def homeserver(tmp_path_factory):
    with synapse(tmp_path_factory.mktemp("synapse")) as url:
        yield url


@pytest.fixture
async def matrix(world, homeserver):
    """Afterwards, nobody may have been sent anything that they could not read."""
    account = await register(homeserver, "terminbot")
    await account.logout()
    await account.close()
    async with Gateway(homeserver) as gateway:
        matrix = MatrixWorld(world, homeserver, gateway, account.user_id)
        yield matrix
        await matrix.stop()
    for person in matrix.people:
        await person.client.close()
        assert not person.unreadable


@pytest.fixture
async def anna(matrix):
    """She is allowed by the settings, and has an encrypted direct chat with the bot."""
    anna = await matrix.person("anna")
    matrix.world.configure(ALLOWED_USERS=f"{OWNER},{anna.id}")
    await matrix.start()
    await anna.open_direct_chat()
    await anna.hears()
    return anna
