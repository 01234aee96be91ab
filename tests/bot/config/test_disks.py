"""The guard against SQLite on a disk that its host wipes."""

import os

import pytest

from bot.config import disks
from bot.config.settings import SettingsError
from tests.support.telegram import TOKEN
from tests.support.world import OnlyGivenSettings


@pytest.fixture(autouse=True)
def machine(monkeypatch):
    for name in *disks.WIPE_MOUNTS_TOO, *disks.KEEP_VOLUMES, "RAILWAY_VOLUME_MOUNT_PATH":
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(os.path, "ismount", lambda folder: str(folder) in ("/", "/tmp", "/volume"))


def may_run(url, **more):
    try:
        OnlyGivenSettings(telegram_bot_token=TOKEN, database_url=url, **more).check_for_running()
    except SettingsError as error:
        assert "wipes its disk" in str(error)
        return False
    return True


@pytest.mark.parametrize(
    ("host", "trusts_a_mount"),
    [
        ("DYNO", False),
        ("K_SERVICE", False),
        ("RENDER", False),
        ("FLY_APP_NAME", True),
        ("RAILWAY_PROJECT_ID", True),
        ("TERMINBOT_IMAGE", True),
    ],
)
def test_sqlite_is_refused_where_the_disk_is_wiped(monkeypatch, host, trusts_a_mount):
    assert may_run("sqlite:////app/bot.db")
    monkeypatch.setenv(host, "1")
    assert not may_run("sqlite:////app/bot.db")
    assert not may_run("sqlite:////tmp/bot.db")
    assert may_run("sqlite:////volume/data/bot.db") == trusts_a_mount
    assert may_run("sqlite:////app/bot.db", disk_is_kept=True)
    assert may_run("postgres://bot@127.0.0.1/bot")


def test_railways_volume_counts_only_for_a_file_on_it(monkeypatch):
    monkeypatch.setenv("RAILWAY_PROJECT_ID", "1")
    monkeypatch.setenv("RAILWAY_VOLUME_MOUNT_PATH", "/data")
    assert may_run("sqlite:////data/bot.db")
    assert not may_run("sqlite:////database/bot.db")
