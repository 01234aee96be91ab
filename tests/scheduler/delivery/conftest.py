import pytest

from bot import app
from bot.dispatch import workers
from scheduler import alarm
from scheduler.delivery import pacing, sender
from storage import database, presence


@pytest.fixture(autouse=True)
def model_only_if_asked_for(request):
    if "world" in request.fixturenames and "model" not in request.fixturenames:
        request.getfixturevalue("world").without_model()


@pytest.fixture
def model(world):
    world.with_model()
    return world.model


@pytest.fixture
def brisk(monkeypatch):
    """For a bot that runs by itself: its pauses are short, and its deadlines stay as they are."""
    for module, name in [
        (alarm, "SWEEP_SECONDS"),
        (app, "RECONNECT_SECONDS"),
        (database, "BUSY_SECONDS"),
        (sender, "SWEEP_SECONDS"),
        (pacing, "FIRST_PAUSE"),
        (presence, "CHECK_SECONDS"),
        (workers, "RETRY_SECONDS"),
        (workers, "SWEEP_SECONDS"),
    ]:
        monkeypatch.setattr(module, name, 0.1)
