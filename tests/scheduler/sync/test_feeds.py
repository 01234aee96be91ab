from itertools import count

import pytest
from aiohttp import web

from tests.support.caldav import calendar, event


@pytest.fixture
async def events(me, feed):
    events = [event("Paper", "2027-03-10 07:00"), event("Glass", "2027-03-11 07:00")]

    async def answer(request):
        etag = f'"{hash(body := calendar(*events))}"'
        is_known = request.headers.get("If-None-Match") == etag
        return web.Response(status=304) if is_known else web.Response(body=body, headers={"ETag": etag})

    feed.before = answer
    await me.says(f"/connect {feed.url.replace('http', 'webcal')}/bins.ics")
    return events


@pytest.mark.both_databases
async def test_the_agenda_follows_the_feed(world, me, feed, events):
    await me.says("/book 12 March at 9 Barber")
    events[:] = event("Paper", "2027-03-10 08:00"), event("Plastic", "2027-03-13 07:00")
    await world.after(minutes=5)
    assert await me.starts() == ["Barber 12 09:00", "Paper 10 08:00", "Plastic 13 07:00"]
    assert not feed.writes


async def test_an_idle_sync_is_one_conditional_request(world, feed, events):
    feed.requests.clear()
    await world.after(minutes=5)
    assert ["If-None-Match" in request.headers for request in feed.requests] == [True]


async def test_its_events_clash_and_take_reminders_but_no_change(world, me, events):
    assert "Clashes with Paper" in await me.says("/book 10 March at 7:15 Run")
    assert "can only be changed there" in await me.says("/cancel Paper")
    await me.writes("Paper", lambda agenda, item: agenda.remind_before(item, 600))
    await me.says("/cancel all")
    events[0] = event("Paper", "2027-03-10 08:00")
    await me.says("/sync")
    assert await me.starts() == ["Glass 11 07:00", "Paper 10 08:00"]
    assert "Paper" in await world.at("2027-03-09 22:00")


async def test_an_empty_feed_deletes_nothing_until_it_has_events_again(world, me, events):
    events.clear()
    assert "suddenly empty" in await world.after(minutes=5)
    assert len(await me.items()) == 2
    events.append(event("Plastic"))
    await world.after(minutes=5)
    assert await me.starts() == ["Plastic 10 10:00"]


@pytest.mark.parametrize("uids", [count(), iter(lambda: 0, 1)], ids=["new each time", "all the same"])
async def test_useless_uids_change_nothing(me, feed, uids):
    async def answer(_):
        days = (event("Paper", f"2027-03-0{day} 10:00", uid=f"u{next(uids)}") for day in (3, 4))
        return web.Response(body=calendar(*days))

    feed.before = answer
    await me.says(f"/connect {feed.url}/bins.ics")
    assert "Cancelled" not in await me.says("/sync")
    assert [item.number for item in await me.items()] == [1, 2]


async def test_two_feeds_may_use_the_same_uid(me, feed):
    async def answer(request):
        return web.Response(body=calendar(event(request.path[1:-4], uid="1")))

    feed.before = answer
    await me.says(f"/connect {feed.url}/School.ics")
    await me.says(f"/connect {feed.url}/Club.ics")
    await me.says("/sync")
    assert await me.starts() == ["Club 10 10:00", "School 10 10:00"]


async def test_disconnecting_takes_its_events_along(me, events):
    await me.says("/disconnect")
    await me.presses("Disconnect")
    assert not await me.items()
