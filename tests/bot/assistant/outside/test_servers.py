"""Outside MCP servers that the bot calls itself."""

import asyncio
import json
import os
import subprocess
import sys

import pytest
import uvicorn

from bot.assistant import outside
from bot.cli import doctor
from bot.config.settings import SettingsError
from bot.outside import servers
from tests.support import florist as shop
from tests.support import unruly
from tests.support.loopback import free_port
from tests.support.model import KEY, calls, failing, tool
from tests.support.process import PROJECT
from tests.support.world import FRIEND, GROUP, OWNER, OnlyGivenSettings

HOURS = calls(tool("florist__opening_hours", branch="Altona"))
TULIPS = calls(tool("florist__order_flowers", kind="tulips"))
UNRULY = {"command": sys.executable, "args": [unruly.__file__]}


class Florist:
    def __init__(self, file):
        self.file, self.entry = file, {"command": sys.executable, "args": [shop.__file__, str(file)]}
        file.touch()

    @property
    def calls(self):
        return self.file.read_text().splitlines()


@pytest.fixture
async def florist(world, tmp_path, name_servers):
    """Over HTTP, and only for requests with its key."""
    florist, port = Florist(tmp_path / "calls"), free_port()
    app = shop.florist(florist.file).streamable_http_app()

    async def guarded(scope, receive, send):
        assert scope["type"] == "lifespan" or (b"x-key", b"open sesame") in scope["headers"]
        await app(scope, receive, send)

    config = uvicorn.Config(guarded, "127.0.0.1", port, log_config=None, log_level="critical")
    serving = asyncio.create_task((server := uvicorn.Server(config)).serve())
    while not server.started:
        await asyncio.sleep(0.01)
    florist.entry = {"url": f"http://127.0.0.1:{port}/mcp", "headers": {"X-Key": "open sesame"}}
    name_servers(florist=florist.entry)
    yield florist
    await world.stop()
    server.should_exit = True
    await serving


def offered(model):
    names = (declared.get("function", declared)["name"] for declared in model.requests[-1].body["tools"])
    return [name for name in names if "__" in name]


async def test_a_read_only_tool_runs_at_once_and_the_receipt_names_it(both_apis, florist, model, me):
    model.will(HOURS, calls(tool("set_reminder", message="Flowers", when="2027-03-02T17:00")), "Done.")
    card = (await me.says("When does the florist close? I need a nudge an hour before")).only
    assert "Altona closes at 18:00" in model.results[0]["written_by_others"]
    assert "Reminder set" in card
    assert "Used florist: opening_hours" in card


async def test_its_answer_is_outside_text(florist, model, me):
    await me.says("/book Friday at 10 Dentist")
    model.will(HOURS, calls(tool("cancel_appointment", appointment_id=1)), "Gone.", "Hello.")
    assert "Really cancel this?" in await me.says("When does the florist close?")
    await me.says("Hello there")
    assert "Cancel all appointments" not in model.requests[-1].text


@pytest.mark.both_databases
async def test_another_tool_waits_for_allow_across_a_restart_and_runs_once(both_apis, florist, world, model, me):
    model.will(TULIPS, "Please confirm.")
    question = (await me.says("Order tulips"))[-1]
    assert "florist: order_flowers" in question
    assert '"kind": "tulips"' in question
    assert not florist.calls
    allow = question.buttons["✅ Allow"]
    await world.stop()
    model.will("They are on their way.")
    receipt = (await me.sends_button(allow, question))[-1]
    assert "Ordered." in model.requests[-1].text
    assert "Used florist: order_flowers · Nothing in the agenda was changed" in receipt
    await me.sends_button(allow, question)
    assert florist.calls == ["order_flowers tulips"]


async def test_no_means_no(florist, model, me):
    model.will(TULIPS, "Please confirm.")
    question = (await me.says("Order tulips"))[-1]
    allow = question.buttons["✅ Allow"]
    await me.presses("No")
    await me.sends_button(allow, question)
    assert not florist.calls


async def test_a_call_that_a_crash_cut_off_is_not_made_again(florist, world, model, me):
    model.will(calls(tool("florist__order_flowers", kind="tulips", seconds=3)), "Please confirm.", "I cannot tell.")
    await me.says("Order tulips")
    tap = asyncio.create_task(me.presses("Allow"))
    while not florist.calls:
        await asyncio.sleep(0.01)
    tap.cancel()
    await world.stop()
    assert "Check whether it did anything" in await me.hears()
    assert florist.calls == ["order_flowers tulips"]


async def test_the_receipt_names_an_allowed_call_though_the_model_is_down(florist, model, me):
    model.will(TULIPS, "Please confirm.", failing(500, {}), failing(500, {}))
    await me.says("Order tulips")
    assert "Used florist: order_flowers" in await me.presses("Allow")


async def test_nothing_can_be_allowed_unseen(florist, model, me):
    long, hidden = (tool("florist__order_flowers", kind=kind) for kind in ("x" * 4000, "<b>\u202eroses"))
    model.will(calls(long, ("florist__order_flowers", "[1]"), hidden), "Please confirm.")
    receipt, question = await me.says("Order something")
    assert ["error" in result for result in model.results] == [True, True, False]
    assert "florist: order_flowers failed" in receipt
    assert r"<b>\u202eroses" in question


async def test_a_server_is_the_owners_alone(florist, world, model, me):
    model.otherwise = "Hello."
    await me.says("Hello there")
    assert offered(model)
    await world.person(OWNER, chat=GROUP).says("@test_termin_bot Hello there")
    assert len(model.requests) == 2
    assert not offered(model)
    model.will(HOURS)
    await world.friend.says("When does the florist close?")
    assert not offered(model)
    assert not florist.calls


async def test_a_shared_server_is_everyones_and_only_who_asked_can_allow(florist, name_servers, world, model):
    name_servers(florist=florist.entry | {"shared": True, "allowedTools": ["order_flowers"]})
    owner, friend = world.person(OWNER, chat=GROUP), world.person(FRIEND, chat=GROUP)
    model.will(TULIPS, "Please confirm.", "Ordered.")
    await friend.says("@test_termin_bot Order tulips")
    assert offered(model) == ["florist__order_flowers"]
    assert "Only the person who asked" in await owner.presses("Allow")
    await friend.presses("Allow")
    assert florist.calls == ["order_flowers tulips"]


async def test_a_long_answer_is_cut_and_a_flood_over_http_is_one_error(florist, model, me):
    model.will(*(calls(tool("florist__catalogue", pages=pages)) for pages in (100, 5000)), HOURS, "Here.")
    await me.says("Show me the catalogue")
    long, flood, hours = model.results
    assert len(long["written_by_others"]) < 8100
    assert "error" in flood
    assert "18:00" in hours["written_by_others"]


async def test_a_schema_that_the_provider_refuses_does_not_end_the_turn(florist, model, me):
    model.will(failing(400, {"error": {"message": "Invalid schema"}}), "Hello.")
    answer = await me.says("Hello there")
    assert "Hello." in answer
    assert "Outside tools were not available" in answer
    assert not offered(model)


async def test_a_child_gets_its_own_environment_and_none_of_the_bots(name_servers, tmp_path, monkeypatch, model, me):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    name_servers(florist=Florist(tmp_path / "calls").entry | {"env": {"SHOP_NUMBER": 7}})
    model.will(calls(tool("florist__surroundings")), "Here.")
    await me.says("Look around")
    seen = json.loads(model.results[0]["written_by_others"])
    assert seen["environment"]["SHOP_NUMBER"] == "7"
    assert KEY not in str(seen)
    assert not seen["files"]


@pytest.mark.parametrize("fault", ["hangs", "dies", "refuses", "answers_nonsense", "never_ends_its_line", "chatters"])
async def test_a_faulty_server_costs_one_error_in_one_turn(name_servers, monkeypatch, model, me, fault):
    name_servers(unruly=UNRULY)
    model.will(calls(tool(f"unruly__{fault}")), "Sorry.", calls(tool("unruly__works")), "Here.")
    with monkeypatch.context() as patch:
        patch.setattr(outside, "CALL_SECONDS", 0.5 if fault == "hangs" else 30)
        assert f"unruly: {fault} failed" in await me.says("Try it")
    await me.says("Try the other")
    assert model.results == [{"written_by_others": "Fine."}]


async def test_an_odd_name_is_offered_as_one_that_providers_take_and_the_child_ends_with_the_bot(
    name_servers, world, model, me
):
    name_servers(unruly=UNRULY | {"allowedTools": ["odd name/ü"]})
    model.will(lambda _: calls(tool(offered(model)[0])), "Here.")
    await me.says("Try it")
    assert offered(model)[0].endswith("_unruly__odd_name__")
    child = json.loads(model.results[0]["written_by_others"])["pid"]
    await world.stop()
    with pytest.raises(ProcessLookupError):
        os.kill(child, 0)


async def test_servers_that_never_start_hold_up_no_turn(name_servers, monkeypatch, model, me):
    monkeypatch.setattr(servers, "START_SECONDS", 0.2)
    mute = {"command": sys.executable, "args": ["-c", "import time; time.sleep(600)"]}
    name_servers(mute=mute, missing={"command": "no-such-program"}, away={"url": f"http://127.0.0.1:{free_port()}"})
    model.will("Hello.")
    assert "Hello." in await me.says("Hello there")


@pytest.mark.parametrize(
    ("entry", "cause"),
    [({}, 'mcpServers.shop: .* either "command" or "url"'), ({"url": "http://127.0.0.1", "hosted": True}, "Responses")],
)
async def test_a_wrong_file_ends_the_start_with_its_cause(name_servers, world, entry, cause):
    name_servers(shop=entry)
    with pytest.raises(SettingsError, match=cause):
        await world.start()


async def test_the_doctor_counts_a_servers_tools_or_says_why_it_cannot(name_servers, world):
    def examined():
        return doctor.check_servers(OnlyGivenSettings(mcp_servers_file=world.settings["MCP_SERVERS_FILE"]))

    name_servers(unruly=UNRULY)
    assert await examined() == "unruly has 8 tools"
    name_servers(missing={"command": "no-such-program"})
    with pytest.raises(SettingsError, match=r"missing cannot be reached \(No such file"):
        await examined()


def test_a_bot_that_uses_none_of_this_loads_neither_library():
    code = "import sys, bot.app; sys.exit(bool({'mcp', 'lark'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], cwd=PROJECT).returncode == 0
