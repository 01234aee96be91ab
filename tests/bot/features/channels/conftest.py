import pytest

from bot.config.settings import Settings
from bot.platforms.ntfy import Ntfy
from tests.support.second_channels import NtfyStandIn


@pytest.fixture
async def ntfy(world):
    async with NtfyStandIn() as server:
        world.without_model()
        world.configure(NTFY_URL=server.url)
        world.other_platforms.append(platform := Ntfy(Settings.model_construct(ntfy_url=server.url)))
        yield server
        await platform.close()
