"""The real `terminbot` process, as an operator meets it."""

import json
import os
import stat
import time
import tomllib

import pytest
from dotenv import dotenv_values

from bot.config import settings as settings_module
from bot.config import spelling
from bot.config.settings import Settings, SettingsError
from bot.features.help.commands.guide import menu
from bot.views.languages import TRANSLATED
from tests.support.model import KEY, calls, failing, tool
from tests.support.process import PROJECT, launch, terminbot, until
from tests.support.telegram import BOT, TOKEN
from tests.support.world import OWNER

CALLS_A_TOOL = calls(tool("get_weather", city="Berlin"))


@pytest.fixture
def env_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in Settings.model_fields:
        monkeypatch.delenv(name.upper(), raising=False)
    return tmp_path / ".env"


def test_an_env_file_as_notepad_saves_it_works(env_file):
    lines = f'TELEGRAM_BOT_TOKEN = "{TOKEN}" ', "", "# Wir", "ALLOWED_USERS=1, 2,", "PORT=", "log_level=debug"
    env_file.write_bytes("\r\n".join(lines).encode("utf-8-sig"))
    given = settings_module.load()
    assert (given.telegram_bot_token, given.allowed_users, given.port, given.log_level) == (
        TOKEN,
        [1, 2],
        None,
        "DEBUG",
    )


@pytest.mark.parametrize(
    "line",
    [
        "TELEGRAM_BOT_TOKEN=no token",
        "ALLOWED_USERS=@anna",
        "DEFAULT_TIMEZONE=Mars/Base",
        "PORT=http",
        "OPENAI_BASE_URL=localhost:1",
        "OPENAI_API=grpc",
    ],
)
def test_a_wrong_setting_is_named_in_one_line_without_its_value(env_file, line):
    env_file.write_text(line)
    name, _, value = line.partition("=")
    with pytest.raises(SettingsError, match=rf"^{name} is not valid\. It must be [^\n]+$") as caught:
        settings_module.load()
    assert value not in str(caught.value)


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("ALLOWED_USER", "ALLOWED_USERS"),
        ("allowed_usres", "ALLOWED_USERS"),
        ("PROT", "PORT"),
        ("BOT_TOKEN", "TELEGRAM_BOT_TOKEN"),
        ("TIMEZONE", "DEFAULT_TIMEZONE"),
        ("TERMINBOT_DATABASE_URL", "DATABASE_URL"),
        ("OPENAI_MODEL_NAME", "OPENAI_MODEL"),
        ("SMTP_PORT", None),
        ("POSTGRES_PASSWORD", None),
    ],
)
def test_a_misspelt_setting_in_the_file_is_named_with_the_right_one(env_file, monkeypatch, written, meant):
    monkeypatch.setattr(os, "environ", {"HOME": "/", "HOSTS": "a", "TOKEN": "b", "GEMINI_API_KEY": "c"})
    env_file.write_text(f"{written}=secret")
    expected = [f"{written} is no setting, and has no effect. Did you mean {meant}?"] if meant else []
    assert spelling.complaints() == expected


async def test_doctor_fails_on_a_misspelt_setting_in_the_environment(world, tmp_path):
    world.without_model()
    status, report = await terminbot("doctor", settings=world.settings | {"ALLOWED_USER": 7}, folder=tmp_path)
    assert (status, "FAULT Settings: ALLOWED_USER is no setting" in report) == (1, True)


def test_every_setting_is_documented():
    page = (PROJECT / "docs/running/settings.md").read_text()
    assert [name for name in Settings.model_fields if f"`{name.upper()}`" not in page] == []


def test_every_command_in_the_chat_is_documented():
    page = (PROJECT / "docs/running/settings.md").read_text()
    assert [name for name in menu(for_owner=True) if f"`/{name}" not in page] == []


async def test_run_without_a_token_says_what_to_do(tmp_path):
    assert await terminbot("run", settings={}, folder=tmp_path) == (
        1,
        "TELEGRAM_BOT_TOKEN is not set. Get one from @BotFather and run: terminbot setup\n",
    )


async def test_with_no_settings_at_all_the_terminal_chat_opens_and_reminds(tmp_path):
    process = await launch(settings={"LANG": "de_DE.UTF-8"}, folder=tmp_path)
    try:
        process.stdin.write(b"Erinnere mich in 2 Sekunden an den Tee\n")
        opening = (await process.stdout.readuntil("⏰ den Tee".encode())).decode()
        rest, _ = await process.communicate(b"1\nbeenden\n")
    finally:
        if process.returncode is None:
            process.kill()
    assert "terminbot setup" in opening
    assert "Erinnerung steht: den Tee" in opening
    assert "[1] ✅ Erledigt" in rest.decode()
    assert "✅ den Tee" in rest.decode()
    assert process.returncode == 0


async def test_the_bot_prints_the_owner_link_sets_its_menus_and_logs_no_secret(world, tmp_path):
    world.telegram.now = time.time
    world.configure(ALLOWED_USERS=None, LOG_LEVEL="DEBUG")
    with (log := tmp_path / "log").open("wb") as file:
        process = await launch("run", settings=world.settings, folder=tmp_path, stdout=file)
    try:
        await world.telegram.polled.wait()
        world.me.write("/start " + log.read_text().partition(f"t.me/{BOT['username']}?start=")[2].split()[0])
        world.model.will("Hi.")
        world.me.write("How are you")
        await until(lambda: len(world.telegram.messages) == 2 and world.telegram.menus.keys() == {None, *TRANSLATED})
    finally:
        process.terminate()
    assert await process.wait() == 0
    assert [menu[0]["description"] for menu in map(world.telegram.menus.get, ("de", None))] == [
        "Erinnerung stellen",
        "Set a reminder",
    ]
    assert TOKEN.partition(":")[2] not in log.read_text()
    assert KEY not in log.read_text()


async def test_owner_prints_a_link_that_makes_the_owner(world, tmp_path):
    world.clock.wall = world.clock.wall.fromtimestamp(time.time(), world.clock.wall.tzinfo)
    await world.start()
    _, link = await terminbot("owner", settings=world.settings, folder=tmp_path)
    await world.friend.says("/start " + link.strip().partition("=")[2])
    assert "Requests" in await world.friend.says("/stats")
    assert "Only the owner" in await world.me.says("/stats")


async def test_doctor_reports_each_part_and_how_to_mend_it(world, tmp_path):
    await world.start()
    world.model.will(CALLS_A_TOOL, failing(400, {"error": {"message": "No json_schema"}}), '{"events": []}')
    status, report = await terminbot("doctor", settings=world.settings, folder=tmp_path)
    assert (status, report.count("ok  ")) == (0, 6)
    assert f"the owner is {OWNER}" in report

    world.model.will(failing(401, {"error": {"message": "No"}}), "A dentist, I think.")
    world.configure(TELEGRAM_BOT_TOKEN="1:wrong", GEOCODING_API_URL=world.telegram.url)
    status, report = await terminbot("doctor", settings=world.settings, folder=tmp_path)
    assert status == 1
    for remedy in "TELEGRAM_BOT_TOKEN was refused", "OPENAI_API_KEY was refused", "GEOCODING_API_URL does not answer":
        assert remedy in report
    assert "FAULT Forwards: OPENAI_MODEL did not answer in the form" in report


async def test_setup_checks_the_answers_and_keeps_the_rest_of_the_file(world, tmp_path):
    (env := tmp_path / ".env").write_text("\ufeffTELEGRAM_BOT_TOKEN=1:old\n# mine\nPORT=8080\n")
    world.model.will(CALLS_A_TOOL)
    typed = ["1:wrong", "n", TOKEN, "6", f"{world.model.url}/v1", KEY, "small", "Nowhere", "Wien", ""]
    status, output = await terminbot(
        "setup", settings={"TELEGRAM_API_URL": world.telegram.url}, folder=tmp_path, typed="\n".join(typed)
    )
    assert status == 0, output
    assert "was refused" in output
    assert dotenv_values(env) == {
        "TELEGRAM_BOT_TOKEN": TOKEN,
        "PORT": "8080",
        "OPENAI_BASE_URL": f"{world.model.url}/v1",
        "OPENAI_API_KEY": KEY,
        "OPENAI_MODEL": "small",
        "DEFAULT_TIMEZONE": "Europe/Vienna",
    }
    assert stat.S_IMODE(env.stat().st_mode) == 0o600

    before = dotenv_values(env)
    world.model.will(CALLS_A_TOOL)
    await terminbot("setup", settings={"TELEGRAM_API_URL": world.telegram.url}, folder=tmp_path, typed="\n" * 6)
    assert dotenv_values(env) == before


async def test_setup_leaves_other_keys_with_their_provider_when_the_model_moves(world, tmp_path):
    former = f"{world.weather.url}/v1"
    (env := tmp_path / ".env").write_text(f"OPENAI_BASE_URL={former}\nTRANSCRIPTION_API_KEY=for-the-former\n")
    world.model.will(CALLS_A_TOOL)
    typed = ["", "6", f"{world.model.url}/v1", KEY, "small", "Wien", ""]
    await terminbot("setup", settings={}, folder=tmp_path, typed="\n".join(typed))
    assert dotenv_values(env)["TRANSCRIPTION_BASE_URL"] == former


@pytest.mark.parametrize(("command", "status"), [("doctor", 0), ("backup", 1), ("owner", 1)])
@pytest.mark.parametrize("starts_migrated", [False])
async def test_a_command_that_finds_no_database_says_so_and_creates_none(world, tmp_path, command, status):
    world.without_model()
    ended, output = await terminbot(command, settings=world.settings, folder=tmp_path)
    assert (ended, "no bot has run on" in output, list(tmp_path.iterdir())) == (status, True, [])


async def test_version(tmp_path):
    version = tomllib.loads((PROJECT / "pyproject.toml").read_text())["project"]["version"]
    assert await terminbot("--version", settings={}, folder=tmp_path) == (0, f"terminbot {version}\n")


async def test_when_shows_a_reading_for_people_and_for_scripts(tmp_path):
    status, shown = await terminbot("when", "every", "Monday", "at", "19:00", settings={}, folder=tmp_path)
    assert (status, shown.splitlines()[0], shown.count("• Mon")) == (0, "every Monday at 19:00", 3)
    questions = [
        json.dumps({"text": text, "now": "2027-01-12T08:00", "locale": "de"}) for text in ("morgen halb drei", "Käse")
    ]
    answered = await terminbot("when", "--json", settings={}, folder=tmp_path, typed="\n".join(questions))
    assert answered == (0, '{"at": "2027-01-13T14:30"}\n{"at": null}\n')
