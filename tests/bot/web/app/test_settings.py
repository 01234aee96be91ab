from aiohttp import web
from sqlalchemy import text

from bot.views.languages import TRANSLATED
from tests.support.app import Visitor, serving_app
from tests.support.loopback import Loopback

FEED = """BEGIN:VCALENDAR
VERSION:2.0
PRODID:test
X-WR-CALNAME:Bins
BEGIN:VEVENT
UID:1
DTSTART:20270303T060000Z
SUMMARY:Paper bin
END:VEVENT
END:VCALENDAR
"""


async def test_settings_change_together_or_not_at_all(me, app):
    await (await app.open("settings")).press("Save", lead=60, quiet_from="22:00")
    assert "Quiet hours" in app.problem
    assert "30 minutes before" in await me.says("/settings")
    await app.press("Save", quiet_until="07:00", briefing="07:30", region="Bayern")
    listed = await me.says("/settings")
    assert all(words in listed for words in ("1 hour before", "22:00–07:00", "07:30", "Germany, BY"))
    await app.press("Undo")
    assert "30 minutes before" in await me.says("/settings")


async def test_a_new_zone_leaves_the_medicines_until_the_person_says_so(me, app):
    await me.says("/med Ramipril 5 mg every day at 9am")
    await (await app.open("settings")).press("Save", timezone="America/New_York")
    assert "in the chat" in app.notice
    assert "keep their home time" in await me.hears()
    await (await (await app.open("medicines")).press("Move to New York time")).press("Confirm")
    assert "Berlin" not in app.text


async def test_every_screen_speaks_each_language(me, app):
    await me.says("/med Ramipril 5 mg every day at 9am")
    for language in TRANSLATED:
        await app.open("settings")
        await app.press(app.page.select_one(".pinned").text, language=language)
        for path in "today", "calendar", "lists", "medicines", "medicines/record", "family", "items/new", "now":
            assert (await app.open(path)).page.html["lang"] == language
            assert app.text_of("h1") not in ("Today", "Medicines", "Family", "New entry", "Nothing is due now")


async def test_a_token_is_shown_once_and_works_until_it_is_revoked(world, app, visit):
    await (await app.open("settings/tokens")).press("Make a token", name="Desk")
    token, program = app.text_of(".secret textarea"), await visit()
    assert token not in await world.database.read(lambda tx: str(tx.execute(text("SELECT * FROM inbox")).all()))
    call = {"json": {}, "headers": {"Authorization": f"Bearer {token}"}}
    assert (await program.request("POST", "/api/tools/get_settings", **call)).status == 200
    await (await app.open("settings/tokens")).press("Revoke Desk")
    assert (await program.request("POST", "/api/tools/get_settings", **call)).status == 401


class Bins(Loopback):
    async def handle(self, request):
        return web.Response(text=FEED, content_type="text/calendar")


async def test_a_calendar_is_connected_has_its_colour_and_is_disconnected(world, me):
    async with (
        Bins() as bins,
        serving_app(world, ALLOWED_PRIVATE_HOSTS="127.0.0.1") as root,
        (app := Visitor(root)).session,
    ):
        await (await app.sign_in(me)).open("settings/calendars")
        await app.press("Connect", address="ftp://nowhere", user="me", password="hunter2-secret")
        assert "Not connected" in app.problem
        assert b"hunter2" not in app.body
        await app.press("Connect", address=f"{bins.url}/bins.ics", user="")
        await world.app.services.syncer.sync(1, world.worker)
        assert "Paper bin" in (await app.open("calendar")).text
        assert "Bins" in app.text_of("#legend")
        await (await (await app.open("settings/calendars")).press("Disconnect")).press("Disconnect")
        await me.hears()
        assert "Paper bin" not in (await app.open("calendar")).text


async def test_export_and_erasure(me, app):
    await me.says("/book tomorrow at 10 Dentist")
    assert b"SUMMARY:Dentist" in (await (await app.open("settings/data")).follow("Calendar file")).body
    await (await (await app.open("settings/data")).press("Erase all")).press("Erase everything")
    assert "is erased" in app.text
    assert (await app.open("today")).status == 401
    assert "Dentist" not in await me.says("/list")
