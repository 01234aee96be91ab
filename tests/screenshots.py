"""Takes the README's picture of the web app from `terminbot web --demo`. Run it with `make screenshots`."""

import asyncio
import io
from datetime import UTC, datetime
from tempfile import TemporaryDirectory

from PIL import Image

from tests.support.chromium import PHONE, chromium
from tests.support.demo import local_app
from tests.support.process import PROJECT

PATHS = "1/today", "1/calendar?view=month", "3/lists?name=Shopping", "2/medicines"
GAP, LOCAL_HOUR = 24, 11


async def main():
    hours_behind = (datetime.now(UTC).hour - LOCAL_HOUR + 12) % 24 - 12
    with TemporaryDirectory() as folder:
        async with (
            local_app(folder, "--demo", DEFAULT_TIMEZONE=f"Etc/GMT{hours_behind:+d}") as link,
            chromium() as browser,
        ):
            page = await (await browser.new_context(**PHONE, device_scale_factor=1.5)).new_page()
            await page.goto(link)
            await page.click("button")
            shots = []
            for path in PATHS:
                await page.goto(f"{link.partition('/link')[0]}/{path}")
                shots.append(Image.open(io.BytesIO(await page.screenshot())))
    width, height = shots[0].size
    sheet = Image.new("RGB", ((width + GAP) * len(shots) + GAP, height + 2 * GAP), "#d5d9e3")
    for number, shot in enumerate(shots):
        sheet.paste(shot, (GAP + number * (width + GAP), GAP))
    sheet.save(PROJECT / "docs" / "app.png", optimize=True)


if __name__ == "__main__":
    asyncio.run(main())
