import importlib.util
import logging

import pytest

from tests.support.postgres import INITDB, Postgres
from tests.support.world import world_on


@pytest.fixture(scope="session")
def postgres():
    if not INITDB or not importlib.util.find_spec("psycopg"):
        pytest.skip("PostgreSQL is not installed (initdb and psycopg), so its half of these tests is skipped")
    with Postgres() as server:
        yield server


@pytest.fixture
def database_url(request, tmp_path):
    """A SQLite file, unless the test is marked `both_databases`."""
    if getattr(request, "param", None) == "postgresql":
        return request.getfixturevalue("postgres").new_database()
    return f"sqlite:///{tmp_path}/bot.db"


def pytest_generate_tests(metafunc):
    if metafunc.definition.get_closest_marker("both_databases") and "database_url" in metafunc.fixturenames:
        metafunc.parametrize("database_url", ["sqlite", "postgresql"], indirect=True)


@pytest.fixture
async def world(request, database_url, caplog):
    """Afterwards the model's script must be used up, and the bot must have caught no fault of its own."""
    async with world_on(database_url) as world:
        yield world
    assert not world.model.complaints
    assert not world.model.script
    if not request.node.get_closest_marker("logs_errors"):
        assert not [record for record in caplog.get_records("call") if record.levelno >= logging.ERROR]


@pytest.fixture(params=["chat", "responses"])
def both_apis(request, world):
    world.configure(OPENAI_API=request.param)


@pytest.fixture
def me(world):
    return world.me
