import pytest

from tests.support.programs import port_of


@pytest.fixture
async def port(world):
    world.without_model()
    async with port_of(world) as port:
        yield port


@pytest.fixture
async def claude(port):
    return await port.program("Claude")
