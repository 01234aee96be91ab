import subprocess
import sys

import pytest
from sqlalchemy import text

from bot.pages import registry
from bot.platforms.telegram import menus
from tests.support.app import launch_data, link_for, serving_app
from tests.support.family import link_up
from tests.support.world import GROUP, STRANGER


@pytest.mark.both_databases
async def test_a_link_survives_a_preview_works_once_and_is_never_stored(world, me, visit):
    await me.says("/book today at 4pm Dentist <script>alert(x)</script>")
    link = await link_for(me)
    await (await visit()).open(link)
    first = await (await (await visit()).open(link)).press("Sign in")
    assert "Dentist <script>alert(x)</script>" in first.text
    assert b"<script>alert" not in first.body
    assert "script-src 'self';" in first.headers["Content-Security-Policy"]
    assert "already used" in (await (await visit()).open(link)).text
    [cookie] = first.session.cookie_jar
    tables = "sessions", "outbox", "inbox"
    stored = await world.database.read(lambda tx: str([tx.execute(text(f"SELECT * FROM {t}")).all() for t in tables]))
    assert link.rpartition("/")[2] not in stored
    assert cookie.value not in stored


async def test_a_link_lasts_ten_minutes(world, me, visit):
    link = await link_for(me)
    await world.after(minutes=11)
    assert (await (await visit()).open(link)).status == 410


async def test_no_link_is_posted_into_a_group(world, root):
    assert "private chat" in (reply := await world.person(11, chat=GROUP).says("/app"))
    assert root not in reply


async def test_without_a_port_the_operator_is_told_what_to_set(me):
    assert "set PORT" in await me.says("/app")


async def test_a_session_ends_by_sign_out_by_forget_and_by_revocation(world, me, visit):
    first, second = await visit(me), await visit(me)
    await first.open("settings/devices")
    own = first.page.find(string="This device").find_parent("li").form
    await first.request("POST", own["action"], data={"key": own.select_one("[name=key]")["value"]})
    assert (await first.open("today")).status == 401
    assert (await second.open("today")).status == 200
    await me.says("/forget")
    await me.presses("Erase")
    assert (await second.open("today")).status == 401
    await me.says(f"/invite {STRANGER}")
    invited = await visit(world.person(STRANGER))
    await me.says("/users")
    await me.presses("Revoke")
    await me.presses("Revoke")
    await me.says(f"/invite {STRANGER}")
    assert (await invited.open("today")).status == 401


async def test_a_forged_form_saves_nothing(me, app, visit, world):
    await app.open("lists")
    action, fields = app.filled("Add", words="Milk")
    foreign_key = dict((await (await visit(world.friend)).open("lists")).filled("Add")[1])["key"]
    assert (await app.request("POST", action, data=fields, headers={"Sec-Fetch-Site": "cross-site"})).status == 403
    assert (await app.request("POST", action, data=fields, headers={"Origin": "http://127.0.0.1:1"})).status == 403
    assert (await app.request("POST", action, data=dict(fields) | {"key": foreign_key})).status == 400
    assert "Milk" not in await me.says("/todo")


async def test_no_page_and_no_action_reaches_another_agenda_or_its_ids(world, me, app, visit):
    for line in "/book tomorrow at 4pm Secret", "/med Secret 5 mg every day at 9am", "/todo Secret", "/profile Secret":
        await me.says(line)
    await me.says("/measure secret 5")
    await me.says("/token Secret")
    await world.after(hours=2)
    other = await visit(world.friend)
    key = dict(other.filled("Add")[1])["key"]
    before = await world.database.read(lambda tx: tx.execute(text("SELECT count(*) FROM journal")).scalar())
    fields = {
        "key": key,
        "dose": 1,
        "item": 2,
        "at": 0,
        "version": 1,
        "count": 5,
        "date": "2027-03-02",
        "time": "09:00",
    }
    for method, routes in ("GET", registry.PAGES), ("POST", registry.ACTIONS):
        for route in routes:
            for number in "123" if "_id>" in route.pattern.pattern else "1":
                path = route.pattern.pattern
                for group in route.pattern.groupindex:
                    start = path.index(f"(?P<{group}>")
                    path = (
                        path[:start]
                        + (number if group.endswith("_id") else "plan")
                        + path[path.index(")", start) + 1 :]
                    )
                assert (await other.request(method, f"{app.home}/{path}", data=fields)).status == 404
                if "_id>" in route.pattern.pattern and "devices" not in path:
                    await other.request(method, f"{other.home}/{path}", data=fields)
                    assert other.status < 500
                    assert b"Secret" not in other.body
    assert before == await world.database.read(lambda tx: tx.execute(text("SELECT count(*) FROM journal")).scalar())


async def test_a_manager_sees_only_what_the_permissions_allow(world, me, visit):
    await link_up(me, dad := world.friend, "/manage Dad")
    await dad.says("/book today at 4pm Lawyer")
    await dad.says("/remind today at 5pm to water the plants")
    app = await (await visit(me)).follow("Dad")
    theirs = app.url.rpartition("/")[0]
    for path in "today", "calendar", "calendar/search?q=a":
        assert "water the plants" in (await app.open(f"{theirs}/{path}")).text
        assert "Lawyer" not in app.text
    assert "Lawyer" not in (await app.open("calendar")).text
    assert (await app.open(f"{theirs}/items/1")).status == 404
    for path in "lists", "settings", "settings/export", "settings/tokens", "family":
        assert (await app.open(f"{theirs}/{path}")).status == 403
    await dad.says("/watchers")
    await dad.presses("only watch")
    assert (await app.open(f"{theirs}/today")).status == 404


async def test_telegram_signs_in_only_with_fresh_data_that_it_has_signed(world, me, root, visit):
    await me.says("/book today at 4pm Dentist")
    good = launch_data(world, me)

    async def launch(data):
        return await (await visit()).request("POST", "/app/telegram", data={"data": data, "to": "1/open/1"})

    assert (await launch(good)).value_of("title") == ["Dentist"]
    for bad in (
        good.replace("11", "12", 1),
        launch_data(world, me, "1:other"),
        launch_data(world, world.person(STRANGER)),
        "",
    ):
        assert (await launch(bad)).status == 401
    await world.after(minutes=11)
    assert (await launch(good)).status == 401


async def test_inside_telegram_a_pdf_comes_in_the_chat(world, me, visit):
    await me.says("/med Ramipril 5 mg every day at 9am")
    app = await (await visit()).request(
        "POST", "/app/telegram", data={"data": launch_data(world, me), "to": "1/medicines"}
    )
    await app.press("Plan as PDF")
    assert (await me.hears()).only.file.startswith(b"%PDF")


async def test_over_https_cards_and_the_menu_button_open_the_mini_app(world, me):
    async with serving_app(world, PUBLIC_URL="https://bot.example"):
        card = (await me.says("/book today at 4pm Dentist")).only
        assert card.buttons["📱 Open the app"] == "https://bot.example/app/telegram?to=1%2Fopen%2F1"
        in_group = (await world.person(11, chat=GROUP).says("/book today at 5pm Dinner"))[-1]
        assert "📱 Open the app" not in in_group.buttons
        telegram = world.app.services.platforms["telegram"]
        await menus.set_app_button(telegram.bot, telegram.app_url)
        assert world.telegram.menu_button["web_app"] == {"url": "https://bot.example/app/telegram"}
        await menus.set_app_button(telegram.bot, None)
        assert world.telegram.menu_button == {"type": "default"}


async def test_values_that_no_form_would_send_are_refused_without_a_fault(me, app):
    await me.says("/book every day at 4pm Walk")
    for query in (
        "calendar?day=0000-01-01",
        "calendar?day=2399-12-31&view=month",
        "items/1?at=999999999999999",
        "items/1?at=99999999999",
        "items/new?kind=briefing",
        "lists?name=" + "x" * 99,
    ):
        assert (await app.open(query)).status < 500
    for typed in (
        {"date": "31.2."},
        {"time": "25:00"},
        {"leads": "x"},
        {"leads": 10**14},
        {"every": 0, "repeat": "daily"},
        {"title": "x" * 1001},
    ):
        await (await app.open("items/new")).press(
            "Save", **{"title": "A", "date": "2027-03-05", "time": "10:00"} | typed
        )
        assert app.problem


def test_the_chat_bot_does_not_load_the_app():
    check = "import sys, bot.app, bot.web.site; sys.exit('jinja2' in sys.modules or 'bot.pages' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0
