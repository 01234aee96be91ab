"""Draws the README's picture from what the bot sends in a run: `python -m tests.picture`."""

import asyncio
import re
from html import escape
from tempfile import TemporaryDirectory
from textwrap import wrap

from tests.support.model import calls, tool
from tests.support.process import PROJECT
from tests.support.world import BERLIN, world_on

WIDTH, BUBBLE, LINE, GAP = 520, 400, 21, 10
STYLE = "text{font:15px system-ui,sans-serif;fill:#111}.small{font-size:13px;fill:#fff;text-anchor:middle}"


async def conversation(world):
    """Yields who speaks, the text, and the buttons."""
    world.model.will(
        calls(
            tool("create_appointment", title="Dentist", date="tomorrow", time="10am", location="Munich"),
            tool("set_reminder", message="Dentist", minutes_before=30),
        ),
        "All set.",
    )
    yield "person", (words := "Dentist in Munich tomorrow at 10am, remind me 30 minutes before"), []
    card = (await world.me.says(words)).only
    yield "bot", card.html, list(card.buttons)
    await world.at("2027-03-03 09:20")
    arrived = (await world.after(minutes=10)).only
    yield "clock", f"{world.clock.wall.astimezone(BERLIN):%A, %H:%M}", []
    yield "bot", arrived.html, list(arrived.buttons)


def box(x, y, width, height, colour):
    return f'<rect x="{x:.0f}" y="{y}" width="{width:.0f}" height="{height}" rx="9" fill="{colour}"/>'


def label(x, y, width, words):
    return box(x, y, width, 26, "#6b87a0") + f'<text class="small" x="{x + width / 2:.0f}" y="{y + 18}">{words}</text>'


def draw(messages):
    shapes, y = [], GAP
    for who, text, buttons in messages:
        if who == "clock":
            shapes.append(label(WIDTH / 2 - 70, y, 140, text))
            y += 26 + GAP
            continue
        x, colour = (WIDTH - BUBBLE - GAP, "#e3fbd0") if who == "person" else (GAP, "#fff")
        rows = wrap(escape(text), 46) if who == "person" else text.split("\n")
        shapes.append(box(x, y, BUBBLE, len(rows) * LINE + 12, colour))
        for row in rows:
            y += LINE
            row = re.sub("</?a[^>]*>", "", row).replace("<b>", '<tspan font-weight="bold">').replace("</b>", "</tspan>")
            shapes.append(f'<text x="{x + 12}" y="{y}">{row}</text>')
        y += 12
        for first in range(0, len(buttons), 3):
            width = (BUBBLE + 3) / len(row := buttons[first : first + 3])
            shapes += [label(x + n * width, y + 3, width - 3, escape(words)) for n, words in enumerate(row)]
            y += 29
        y += GAP
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{y}"><style>{STYLE}</style>'
    return "\n".join([opening, box(0, 0, WIDTH, y, "#cfdce8"), *shapes, "</svg>\n"])


async def main():
    with TemporaryDirectory() as folder:
        async with world_on(f"sqlite:///{folder}/bot.db") as world:
            picture = draw([message async for message in conversation(world)])
    (PROJECT / "docs/conversation.svg").write_text(picture, "utf-8")


if __name__ == "__main__":
    asyncio.run(main())
