import pytest
from playwright.async_api import expect

from tests.support.chromium import PHONE, chromium, tap
from tests.support.demo import local_app
from tests.support.process import PROJECT

AXE = PROJECT / "node_modules/axe-core/axe.min.js"
SERIOUS = """async () => (await axe.run()).violations
    .filter((each) => ["serious", "critical"].includes(each.impact))
    .map((each) => [each.id, each.nodes[0].html])"""
OWN = "today calendar calendar?view=month calendar?view=list calendar/search?q=a"
OWN += " items/new items/new?kind=todo items/1 lists"
OWN += " family family/add family/1 settings settings/calendars settings/tokens settings/devices settings/data"
DADS = "today now medicines medicines/new medicines/record medicines/readings medicines/pause"
SCREENS = [*(f"1/{path}" for path in OWN.split()), *(f"2/{path}" for path in DADS.split()), "3/lists?name=Shopping"]


@pytest.mark.parametrize(("scheme", "language"), [("light", "de"), ("dark", "ru")])
async def test_no_screen_has_a_serious_violation_or_scrolls_sideways(tmp_path, scheme, language):
    async with local_app(tmp_path, "--demo") as link, chromium() as browser:
        page = await (await browser.new_context(**PHONE, color_scheme=scheme, bypass_csp=True)).new_page()
        await page.goto(link)
        await page.click("button")
        root = link.partition("/link")[0]
        await page.goto(f"{root}/1/settings")
        await page.select_option("[name=language]", language)
        async with page.expect_navigation():
            await page.click(".pinned")
        await page.goto(f"{root}/2/medicines")
        medicine = (await page.get_attribute(".medicine h2 a", "href")).removeprefix("/app/")
        faults = {}
        for path in *SCREENS, medicine, f"{medicine}/plan":
            assert (await page.goto(f"{root}/{path}")).ok
            await page.evaluate(AXE.read_text())
            found = await page.evaluate(SERIOUS)
            for width, text_size in (320, "100%"), (360, "200%"):
                await page.set_viewport_size({"width": width, "height": 740})
                await page.evaluate("(size) => document.documentElement.style.fontSize = size", text_size)
                if await page.evaluate("document.documentElement.scrollWidth") > width:
                    found.append(f"it scrolls sideways at {width} pixels and {text_size}")
            faults |= {path: found} if found else {}
        assert not faults


async def test_a_reminder_waits_until_a_page_is_open_and_is_answered_there(tmp_path):
    async with local_app(tmp_path) as link, chromium() as browser:
        context = await browser.new_context(**PHONE)
        page = await context.new_page()
        await page.goto(link)
        await page.click("button")
        await page.get_by_label("Add anything").fill("remind me in 4 seconds to stretch")
        await tap(page, "Add")
        await tap(page, "Save")
        await expect(page.locator("#notice")).to_contain_text("Saved")
        today = page.url
        await page.goto("about:blank")
        await page.wait_for_timeout(7000)
        await page.goto(today)
        await expect(page.locator(".message")).to_contain_text("stretch", timeout=10_000)
        await tap(page.locator(".message"), "Done")
        await expect(page.locator("#overdue")).to_have_count(0, timeout=20_000)
