"""The clock starts on Tuesday, 2 March 2027, at 08:00 in Berlin."""

import pytest

from bot.assistant import extraction
from bot.llm import models
from tests.support.model import calls, tool
from tests.support.world import OWNER


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr(models, "RETRY_SECONDS", 0)
    monkeypatch.setattr(extraction, "ALBUM_SECONDS", 0)


@pytest.fixture
def model(world):
    return world.model


@pytest.fixture
def ich(world):
    return world.person(OWNER, language="de")


@pytest.fixture
def ask(model, me):
    """Say something to which the model answers with one call. Returns the call's result and the replies."""

    async def ask(words, name, /, **arguments):
        model.will(calls(tool(name, **arguments)), "Okay.")
        replies = await me.says(words)
        return model.results[-1], replies

    return ask
