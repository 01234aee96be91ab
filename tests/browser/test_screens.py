from urllib.parse import urlencode

from playwright.async_api import expect

from tests.support.app import launch_data
from tests.support.chromium import PHONE, drag_by_finger, go, tap
from tests.support.world import GROUP


async def test_today_adds_in_words_takes_a_dose_and_undoes(world, me, page):
    await page.get_by_label("Add anything").fill("Ramipril 5 mg every day at 9am")
    await page.keyboard.press("Enter")
    await expect(page.get_by_role("dialog")).to_contain_text("every day at 09:00")
    await tap(page, "Save")
    await expect(page.get_by_label("Add anything")).to_have_value("")
    await world.at("2027-03-02 09:00")
    await page.reload()
    await tap(page, "Taken")
    await expect(page.locator("#doses")).to_contain_text("taken 09:00")
    await tap(page, "Undo")
    await expect(page.get_by_role("button", name="Taken: Ramipril")).to_be_visible()


async def test_a_slot_is_booked_and_the_entry_dragged_by_finger(world, me, page):
    await tap(page, "Calendar", "link")
    await page.locator('[data-date="2027-03-04"] .slot[href$="10:00"]').tap()
    await page.get_by_label("Title").fill("Yoga")
    await page.get_by_label("End", exact=True).fill("11:00")
    await page.get_by_label("Time", exact=True).fill("09:00")
    await expect(page.get_by_label("End", exact=True)).to_have_value("10:00")
    await page.get_by_label("Repeat", exact=False).first.select_option("weekly")
    await tap(page, "Save")
    await expect(page.locator("#notice")).to_contain_text("every Thursday")
    await drag_by_finger(page, page.locator(".event"), page.locator('[data-date="2027-03-05"] .slot[href$="11:00"]'))
    await tap(page, "Only this one")
    await expect(page.locator("#notice")).to_contain_text("Fri 5 Mar, 11:00–12:00")
    assert "Yoga" in await world.at("2027-03-05 10:30")


async def test_a_mouse_drags_an_entry_to_another_day_of_the_month(me, open_as):
    await me.says("/book Friday at 10 Dentist")
    page = await open_as(me, viewport={"width": 1280, "height": 900}, has_touch=False)
    await go(page, "calendar?view=month")
    await page.locator(".event").hover()
    await page.mouse.down()
    box = await page.locator('[data-date="2027-03-17"]').bounding_box()
    await page.mouse.move(box["x"] + 40, box["y"] + 60, steps=4)
    await page.mouse.up()
    await expect(page.locator("#notice")).to_contain_text("Wed 17 Mar, 10:00")


async def test_two_people_in_a_shop_see_each_others_ticks(world, me, open_as):
    await world.person(me.id, chat=GROUP).says("/todo shopping list: bread, milk, eggs")
    await world.person(world.friend.id, chat=GROUP).says("/list")
    mine, theirs = await open_as(me), await open_as(world.friend)
    for page in mine, theirs:
        await tap(page, "Lists", "link")
        await tap(page, "shopping", "link")
    await mine.get_by_label("Add to this list").fill("half-typed")
    await tap(theirs, "Done: milk")
    await expect(mine.locator("#undated .title")).to_have_text(["bread", "eggs"])
    await expect(mine.get_by_label("Add to this list")).to_have_value("half-typed")
    await drag_by_finger(mine, mine.locator(".handle button").last, mine.locator("#undated .row").first)
    await expect(theirs.locator("#undated .title")).to_have_text(["eggs", "bread"])


async def test_a_double_tap_ticks_off_one_thing(me, page):
    await me.says("/todo shopping list: bread, milk")
    await go(page, "lists?name=shopping")
    box = await page.locator(".tick").first.bounding_box()
    await page.touchscreen.tap(box["x"] + 20, box["y"] + 20)
    await page.wait_for_timeout(150)
    await page.touchscreen.tap(box["x"] + 20, box["y"] + 20)
    await expect(page.locator("#notice")).to_contain_text("Done: bread")
    assert "milk" in await me.says("/todo")


async def test_a_list_is_filled_ordered_and_ticked_by_keyboard_alone(page):
    async def tab_to(name):
        for _ in range(40):
            await page.keyboard.press("Tab")
            if name in await page.evaluate("document.activeElement.ariaLabel ?? document.activeElement.textContent"):
                return
        raise AssertionError(f"Tab does not reach {name}")

    await tab_to("Lists")
    async with page.expect_navigation():
        await page.keyboard.press("Enter")
    await tab_to("Add to this list")
    await page.keyboard.type("apples\npears\nplums\n")
    await expect(page.locator("#undated .title")).to_have_text(["apples", "pears", "plums"])
    await tab_to("arrow keys: apples")
    await page.keyboard.press("ArrowDown")
    await expect(page.locator("#notice")).to_contain_text("Moved: apples")
    await tab_to("Done: plums")
    await page.keyboard.press("Space")
    await expect(page.locator("#undated .title")).to_have_text(["pears", "apples"])


async def test_an_answer_that_gets_lost_is_said_and_sending_again_saves_once(me, page):
    async def lose_answer(route):
        await route.fetch(max_redirects=0)
        await route.abort()

    await go(page, "items/new")
    await page.get_by_label("Title").fill("Dentist")
    await page.get_by_label("Time", exact=True).fill("16:00")
    await page.route("**/items/new", lose_answer, times=1)
    await tap(page, "Save")
    await expect(page.locator("#notice")).to_contain_text("did not answer")
    await tap(page, "Save")
    await expect(page.locator("#notice")).to_contain_text("Saved: Dentist")
    assert (await me.says("/list")).text.count("Dentist") == 1


async def test_a_plan_is_made_changed_and_its_record_corrected(world, page):
    await tap(page, "Medicines", "link")
    await tap(page, "New medicine", "link")
    await page.get_by_label("Name").fill("Ramipril")
    await page.locator("[name=at0]").fill("09:00")
    await page.get_by_text("Another time or amount").first.tap()
    await page.locator("[name=at1]").fill("21:00")
    await tap(page, "Check and save")
    await page.get_by_role("dialog").get_by_role("button", name="Save").tap()
    await tap(page, "Change the plan", "link")
    await page.locator("[name=amount1]").fill("2")
    await page.get_by_label("From this day").fill("2027-03-04")
    await tap(page, "Check and save")
    await expect(page.get_by_role("dialog")).to_contain_text("Before")
    await tap(page, "Confirm")
    await expect(page.locator(".grid tbody tr").last.locator("b")).to_have_text(["●", "●", "2", "2", "2", "2", "2"])
    await world.at("2027-03-02 10:00")
    await tap(page, "Record", "link")
    await page.locator(".recorded summary").tap()
    await tap(page, "Taken at that time")
    await expect(page.locator(".recorded")).to_contain_text("taken 09:00")
    async with page.expect_download() as download:
        await tap(page, "Report as PDF", "link")
    assert (await download.value).suggested_filename == "report-2027-03-02.pdf"


async def test_a_profile_is_added_and_its_dose_taken_in_the_simple_view(world, me, page):
    await tap(page, "Family", "link")
    await tap(page, "Add someone", "link")
    await tap(page.locator("#watch"), "Make an invitation")
    await expect(page.locator(".secret textarea")).to_contain_text("https://t.me/")
    await tap(page, "Close")
    await page.locator("#profile").get_by_label("Name").fill("Mia")
    await tap(page, "Add a profile")
    await expect(page.locator("#notice")).to_contain_text("Mia")
    await me.says("/for Mia med Amoxicillin 250 mg every day at 9am")
    await world.at("2027-03-02 09:00")
    await tap(page, "Settings: Mia", "link")
    await tap(page, "Simple view", "link")
    await tap(page, "Taken")
    await expect(page.get_by_role("heading")).to_have_text("Nothing is due now")


async def test_settings_change_the_language_and_sign_the_device_out(page):
    await tap(page, "Settings", "link")
    await page.get_by_label("Language").select_option("de")
    await tap(page, "Save")
    await expect(page.locator("html")).to_have_attribute("lang", "de")
    await go(page, "settings/devices")
    await page.locator("#devices button").tap()
    await expect(page.locator("#refusal")).to_contain_text("/app")


async def test_forms_work_without_javascript(me, open_as):
    page = await open_as(me, java_script_enabled=False)
    await page.get_by_label("Add anything").fill("Dentist today at 4pm")
    await tap(page, "Add")
    await tap(page, "Save")
    await expect(page.locator("#planned")).to_contain_text("Dentist")


# It stands in for Telegram's script, with as much of it as the app uses.
TELEGRAM_SCRIPT = """
const nothing = () => {};
const BackButton = { show() { this.isVisible = true; }, hide: nothing, onClick(listener) { this.press = listener; } };
const calls = { onEvent: nothing, setHeaderColor: nothing, expand: nothing, ready: nothing };
window.Telegram = { WebApp: { colorScheme: "dark", BackButton, ...calls } };
document.documentElement.style.setProperty("--tg-theme-secondary-bg-color", "rgb(1, 2, 3)");
"""


async def test_inside_telegram_it_signs_in_and_follows_the_theme_and_the_back_button(world, me, browser):
    await me.says("/book today at 4pm Dentist")
    page = await (await browser.new_context(**PHONE)).new_page()
    await page.route(
        "**/telegram-web-app.js", lambda route: route.fulfill(body=TELEGRAM_SCRIPT, content_type="text/javascript")
    )
    fragment = urlencode({"tgWebAppData": launch_data(world, me)})
    await page.goto(f"{world.settings['PUBLIC_URL']}/app/telegram?to=1/open/1#{fragment}")
    await expect(page.get_by_label("Title")).to_have_value("Dentist")
    await expect(page.locator("html")).to_have_css("background-color", "rgb(1, 2, 3)")
    assert await page.evaluate("Telegram.WebApp.BackButton.isVisible")
    await page.evaluate("Telegram.WebApp.BackButton.press()")
    await expect(page.locator("#week")).to_be_visible()
