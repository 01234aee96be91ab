"""The Chromium that is installed on this machine, driven by Playwright."""

import shutil
from contextlib import asynccontextmanager

from playwright.async_api import async_playwright

PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "locale": "en-GB"}


@asynccontextmanager
async def chromium():
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    assert program, "Chromium is not installed"
    async with async_playwright() as playwright:
        only_loopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        async with await playwright.chromium.launch(executable_path=program, args=[only_loopback]) as browser:
            yield browser


async def go(page, path):
    """Open a path in the agenda that the page shows."""
    await page.goto("/".join([*page.url.split("/")[:5], path]))


async def tap(page, name, role="button"):
    await page.get_by_role(role, name=name).first.tap()


async def drag_by_finger(page, start, end):
    """Rest a finger on one element, and move it to the middle of another."""
    boxes = [await each.bounding_box() for each in (start, end)]
    first, last = ({"x": box["x"] + box["width"] / 2, "y": box["y"] + min(box["height"] / 2, 10)} for box in boxes)
    session = await page.context.new_cdp_session(page)
    await session.send("Input.dispatchTouchEvent", {"type": "touchStart", "touchPoints": [first]})
    await page.wait_for_timeout(500)
    for share in 0.25, 0.5, 0.75, 1:
        point = {axis: first[axis] + (last[axis] - first[axis]) * share for axis in "xy"}
        await session.send("Input.dispatchTouchEvent", {"type": "touchMove", "touchPoints": [point]})
    await session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
