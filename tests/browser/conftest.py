"""The web app in Chromium, at the size of a phone. `make test-browser` runs these, and `make test` does not."""

import pytest

from tests.support.app import link_for, serving_app
from tests.support.chromium import PHONE, chromium


@pytest.fixture
async def browser(world):
    async with serving_app(world), chromium() as browser:
        yield browser


@pytest.fixture
async def open_as(browser):
    """Return a function that signs a person in on a new phone. No page may log an error or load from another host."""
    faults = []

    async def open_as(person, **device):
        page = await (await browser.new_context(**PHONE | device)).new_page()
        page.set_default_timeout(8000)
        page.on("pageerror", faults.append)
        page.on("console", lambda entry: "Content Security Policy" in entry.text and faults.append(entry.text))
        page.on(
            "request",
            lambda request: request.url.startswith(("http://127.0.0.1", "data:")) or faults.append(request.url),
        )
        await page.goto(await link_for(person))
        await page.get_by_role("button").click()
        await page.wait_for_selector("#app")
        return page

    yield open_as
    assert not faults


@pytest.fixture
async def page(open_as, me):
    return await open_as(me)
