"""Logs hold nobody's words at the default level, and no secret at any."""

import logging
from contextlib import contextmanager

import pytest

from bot.config import logs
from bot.dispatch import workers
from tests.support.model import KEY, calls, failing, tool
from tests.support.telegram import TOKEN, ApiError
from tests.support.troubles import BAD_GATEWAY, refuse
from tests.support.world import OnlyGivenSettings

pytestmark = pytest.mark.logs_errors


@contextmanager
def logging_as_the_bot_does(settings):
    root = logging.root
    handlers, levels = root.handlers[:], {name: logging.getLogger(name).level for name in (None, *logs.CHATTY)}
    root.handlers.clear()  # or pytest's own would be closed
    logs.configure(settings)
    try:
        yield
    finally:
        root.handlers[:] = handlers
        for name, level in levels.items():
            logging.getLogger(name).setLevel(level)


@pytest.mark.both_databases
async def test_a_day_of_faults_leaves_no_words_in_the_log(world, me, monkeypatch, capsys):
    world.with_model()
    private = "Lithium"
    with logging_as_the_bot_does(OnlyGivenSettings()):
        world.model.will(calls(tool("set_reminder", message=private, when="2027-03-02 09:00")), "Ok.")
        await me.says(f"Book the {private} at 9:00, as a reminder")
        world.model.otherwise = failing(400, {"error": {"message": f"Invalid input: {private}"}})
        await me.says(f"What is {private}?")
        world.telegram.deliver(world.telegram.update(message={"chat": private}))
        refuse(world, BAD_GATEWAY, times=1)
        await me.says("/list")
        refuse(world, ApiError(400, f"Bad Request: cannot send {private}"), only=lambda given: "⏰" in given["text"])
        await world.at("2027-03-02 09:00")
        monkeypatch.setattr(workers, "route", lambda context: int(context.text))
        await me.says(private)
    log = capsys.readouterr().err
    assert all(fault in log for fault in ("rejected", "skipped", "NetworkError", "Undeliverable", "ValueError"))
    assert private.lower() not in log.lower()
    assert "Person11" not in log


def test_no_secret_shows_even_when_debugging(capsys):
    secrets = {
        "telegram_bot_token": TOKEN,
        "openai_api_key": KEY,
        "fallback_api_key": "fallback-hush",
        "transcription_api_key": "voice-hush",
        "webhook_secret": "webhook-hush",
        "heartbeat_url": "http://127.0.0.1/ping/hush",
        "database_url": "postgresql://bot:password-hush@127.0.0.1/bot",
    }
    with logging_as_the_bot_does(OnlyGivenSettings(log_level="DEBUG", **secrets)):
        logging.getLogger("any.library").debug("%s", secrets, exc_info=ValueError(secrets))
    log = capsys.readouterr().err
    assert log.count("[secret]") == 2 * len(secrets)
    assert not any(part in log for part in ("hush", "loopback"))
