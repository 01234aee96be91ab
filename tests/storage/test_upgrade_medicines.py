"""Medicines of format 0011 go on as that release would have given them.

format_0011.jsonl holds the rows that it wrote in three days, with every sort of medicine that its manual shows.
format_0011_seen.json holds what it showed then: messages with buttons, the stock, the record, and the doses of the
month that followed. It is Tuesday, 2 March 2027, 08:35 in Berlin.
"""

import csv
import io
import json
import re
from collections import defaultdict
from itertools import count
from pathlib import Path

import pytest
from sqlalchemy import select

from storage.tables import Firing
from tests.support.old_formats import fill, rows_of
from tests.support.telegram import Sent
from tests.support.world import BERLIN, FRIEND, OWNER, instant

ROWS = rows_of("0011")
SEEN = json.loads(Path(__file__).with_name("format_0011_seen.json").read_text("utf-8"))
MEDICINES = [row for name, row in ROWS if name == "items" and not row["cancelled"]]
ADDRESSES = {row["id"]: row["address"] for name, row in ROWS if name == "chats"}
NOW, INSISTED_ON, SNOOZING = instant("2027-03-02 08:35"), 13, 14


@pytest.fixture(autouse=True)
async def upgraded(world, database_url):
    fill(database_url, "0011")
    world.clock.wall = NOW
    world.telegram.message_ids, world.telegram.update_ids = count(1000), count(1000)
    world.without_model()
    world.configure(ALLOWED_USERS=",".join(map(str, ADDRESSES.values())))
    await world.start()


@pytest.fixture
def tap(world):
    """Press a button of a message that the earlier release sent."""
    sent = {name: Sent(**fields, at=NOW.timestamp(), html=fields["text"]) for name, fields in SEEN["sent"].items()}
    world.telegram._by_id |= {message.id: message for message in sent.values()}
    return lambda name, label: world.person(sent[name].chat).presses(label, sent[name])


async def doses_until(world, end):
    """Let the time pass, and return for each title when it has been due since the upgrade."""
    await world.at(end)
    query = select(Firing.title, Firing.starts_at).where(Firing.starts_at > NOW, ~Firing.unplanned)
    found = defaultdict(list)
    for title, at in await world.database.read(lambda tx: tx.execute(query.order_by(Firing.starts_at)).all()):
        found[title].append(f"{at.astimezone(BERLIN):%m-%d %H:%M}")
    return {title: ", ".join(times) for title, times in found.items()}


async def menu_of(world, name):
    item = next(item for item in MEDICINES if item["title"].startswith(name))
    person = world.person(ADDRESSES[item["chat_id"]])
    (anchor,) = await person.says("/help")
    return (await person.sends_button(f"open:{item['id']}", anchor))[-1]


async def left_of(world, name):
    return re.search(r"([\d.]+ ?[a-z]*) left", (await menu_of(world, name)).text)[1]


async def record_of(person):
    return list(csv.reader(io.StringIO((await person.says("/report"))[-1].file.decode("utf-8-sig"))))[1:]


@pytest.mark.both_databases
async def test_the_record_the_stock_and_the_coming_doses_are_the_same(world):
    for chat, lines in SEEN["record"].items():
        record = await record_of(world.person(int(chat)))
        assert sorted(row[:8] for row in record) == sorted(csv.reader(lines))
    for name, left in SEEN["stock"].items():
        unit = {"Syrup": "ml", "Valerian": "drops"}.get(name, "")
        assert await left_of(world, name) == f"{left:g} {unit}".strip()
    assert await doses_until(world, "2027-04-02 00:00") == SEEN["coming"]


async def test_doses_that_have_rung_can_be_answered(world, me, tap):
    assert "✅ Ramipril 5 mg" in await tap("doses", "Ramipril")
    await tap("doses", "All taken")
    stock = [await left_of(world, name) for name in ("Ramipril", "Prednisone", "Syrup", "Calcium")]
    assert stock == ["37", "13", "85 ml", "46"]
    assert "Next dose: 16:35" in await tap("awaited dose", "Tramadol")
    assert "Aspirin" in await world.at("2027-03-02 08:40")
    assert "Digoxin" in await world.at("2027-03-02 09:16")
    assert "skipped" in await tap("snoozed dose", "Skip")


async def test_an_insisting_dose_can_be_snoozed(world, tap):
    assert "snoozed until 09:35" in await tap("insisting dose", "1 hour")
    assert "Aspirin" not in await world.at("2027-03-02 09:34")
    assert "Aspirin" in await world.at("2027-03-02 09:35")


@pytest.mark.both_databases
async def test_old_cards_can_be_undone(world, me, tap):
    for card in "skipped dose", "cancellation", "new line", "refill", "logged dose":
        assert "Shall I undo" in await tap(card, "Undo")
        await me.presses("Yes, undo")
    await tap("new medicine", "Undo")
    await world.person(INSISTED_ON).presses("Yes, undo")
    assert [await left_of(world, name) for name in ("Valerian", "Ibuprofen", "Eliquis")] == ["560 drops", "18", "26"]
    doses = await doses_until(world, "2027-03-03 12:00")
    assert doses["Zinc 25 mg"] == "03-02 20:00"
    assert doses["Codeine 30 mg"] == doses["Eliquis 5 mg"] == "03-03 08:00"
    assert not doses.keys() & {"Eliquis 2.5 mg", "Aspirin 100 mg"}
    assert ["2027-03-02", "08:00", "Eliquis 2.5 mg"] in [row[:3] for row in await record_of(me)]


async def test_open_questions_can_be_answered(world, me, tap):
    assert "Bisoprolol 5 mg" in await me.says("10:00")
    assert "79 left" in await world.person(FRIEND).says("30")
    await world.person(SNOOZING).says("Digoxin 0.2 mg every day at 8:15am")
    await world.person(SNOOZING).presses("Yes, change")
    assert "You set at least" in await tap("another dose?", "Yes, log another")  # the limits are checked anew
    assert "16 left" in await me.presses("Yes, log another")
    assert "✅ Insulin 10 units" in await tap("which medicine?", "Insulin 10")
    await tap("same medicine?", "Change that one")
    await me.presses("Yes, change")
    await tap("menu", "Skip next")
    await me.presses("Yes, change")
    doses = await doses_until(world, "2027-03-03 09:00")
    assert doses["Bisoprolol 5 mg"] == "03-02 10:00"
    assert (doses["Ramipril 10 mg"], doses["Digoxin 0.2 mg"]) == ("03-03 08:00", "03-03 08:15")
    assert not doses.keys() & {"Ramipril 5 mg", "Digoxin 0.1 mg", "Folate 5 mg"}


async def test_two_lines_of_one_name_stay_two_until_they_are_merged(world, me):
    assert "Insulin 6 units · #17" in await menu_of(world, "Insulin 6")
    await me.presses("Merge with #17", await menu_of(world, "Insulin 10"))
    await me.presses("Yes, change")
    merged = await menu_of(world, "Insulin 10")
    assert "10 units" in merged and "6 units" in merged and not any("Merge" in label for label in merged.buttons)
    doses = await doses_until(world, "2027-03-03 21:00")
    assert (doses["Insulin 10 units"], doses["Insulin 6 units"]) == ("03-03 08:00", "03-02 20:00, 03-03 20:00")


async def test_a_dose_keeps_its_strength_and_its_units(world, me):
    await me.says("/took Calcium 1 tablet")
    assert "amount: 500 mg, 1 tablet" in await me.says("/today")
    assert await left_of(world, "Calcium") == "47"
    await me.says("Syrup 12 tablets left")
    assert "cannot work out" not in await menu_of(world, "Syrup")


async def test_every_medicine_is_listed_and_can_be_paused_changed_and_reported(world, me):
    names = [item["title"] for item in MEDICINES if ADDRESSES[item["chat_id"]] == OWNER]
    listing = (page := (await me.says("/med")).only).text
    while "More ›" in page.buttons:
        listing += (page := (await me.presses("More", page)).only).text
    assert [name for name in names if name not in listing] == []

    await me.says("/pause 3 to 4 March, hospital")
    await me.presses("Yes, change")
    for name in names:
        await world.after(minutes=1)
        await me.presses("Amount and plan", await menu_of(world, name))
        await me.says("7 mg every day at 11:00 from 4 March")
        await me.presses("Yes, change")
    doses = await doses_until(world, "2027-03-06 00:00")
    later = [
        (title, at)
        for title, times in doses.items()
        for at in times.split(", ")
        if at >= "03-03" and not title.startswith(("Warfarin", "Aspirin", "Digoxin"))  # those are other people's
    ]
    names.remove("Iron 50 mg")  # its own pause lasts longer
    assert sorted(later) == sorted((re.split(r" \d", name)[0] + " 7 mg", "03-05 11:00") for name in names)
    assert sum(row[2].endswith(" 7 mg") for row in await record_of(me)) == len(names)
