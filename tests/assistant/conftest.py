"""The clock starts on Tuesday, 2 March 2027, at 08:00 in Berlin."""

import pytest

from bot.assistant import extraction, models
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
        model.otherwise, asked_before = "Okay.", len(model.requests)
        replies = await me.says(words)
        was_nudged = model.requests[-1].entries[-1].get("content", "").startswith("[Nothing is stored")
        assert len(model.requests) - asked_before == 2 + was_nudged
        return model.results[-1], replies

    return ask
