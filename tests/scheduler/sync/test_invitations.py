"""Events with an organiser and guests. The front makes any server claim that it sends mail; see also test_cyrus.py."""

import pytest

from scheduler.sync.invitations import without_declined
from tests.support.caldav import alarm, event

BOSS = "ORGANIZER;SCHEDULE-AGENT=SERVER:mailto:boss@elsewhere.invalid"
BEN = "ATTENDEE;CN=Ben;PARTSTAT=NEEDS-ACTION:mailto:ben@elsewhere.invalid"
WHEN = "2027-03-10 10:00"

pytestmark = pytest.mark.parametrize("product", ["radicale"], indirect=True)


@pytest.fixture(autouse=True)
def scheduling(server):
    async def with_scheduling(request):
        answer = await server.forward(request)
        answer.headers["DAV"] = "1, calendar-access, calendar-auto-schedule"
        return answer

    server.before = with_scheduling


def invited(server, answer="ACCEPTED"):
    return BOSS, f"ATTENDEE;PARTSTAT={answer}:{server.address}", BEN


async def test_guests_get_no_mail_without_a_tap(me, server):
    await server.put(event("Review", WHEN, f"ORGANIZER:{server.address}", BEN))
    await me.says(server.command())
    await me.writes("Review", lambda agenda, item: agenda.remind_before(item, 5))
    assert not await me.hears()
    assert "guests will get mail" in await me.changes("Review", "10 March at 11:15")
    assert await server.starts() == ["Review 10 10:00"]
    await me.presses("Yes, send 1")
    [review] = await server.events()
    assert (await server.starts(), review["ATTENDEE"]) == (["Review 10 11:15"], "mailto:ben@elsewhere.invalid")


async def test_nobody_is_asked_about_mail_that_does_not_go(me, server):
    await server.put(event("Lunch", WHEN, BEN))
    await server.put(event("Alone", WHEN, f"ORGANIZER:{server.address}", f"ATTENDEE:{server.address}"))
    await server.put(event("Review", WHEN, *invited(server)))
    await me.says(server.command())
    assert not await me.changes("Lunch", "10 March at 11:15")
    assert not await me.changes("Alone", "10 March at 11:15")
    assert "the organiser is not told" in (await me.changes("Review", "10 March at 11:15")).only
    assert await server.starts() == ["Alone 10 11:15", "Lunch 10 11:15", "Review 10 11:15"]


async def test_deleting_many_warns_of_no_mail_if_none_has_guests(me, server):
    for title in "ABCD":
        await server.put(event(title))
    await me.says(server.command())
    for title in "ABCD":
        await me.writes(title, lambda agenda, item: agenda.cancel(item))
    assert "mail" not in (await me.hears()).only


async def test_a_guests_cancellation_tells_the_organiser_only_after_a_tap(me, server):
    await server.put(event("Review", WHEN, *invited(server)))
    await me.says(server.command())
    assert "the organiser will hear" in await me.says("/cancel Review")
    assert not server.writes
    await me.presses("Yes, send 1")
    assert not await server.events()


async def test_a_guests_reply_leaves_a_cancellation_waiting(world, me, server):
    await server.put(event("Review", WHEN, f"ORGANIZER:{server.address}", BEN))
    await me.says(server.command())
    await me.says("/cancel Review")
    await server.put(
        event(
            "Review",
            WHEN,
            f"ORGANIZER:{server.address}",
            "ATTENDEE;CN=Ben B;PARTSTAT=ACCEPTED:mailto:ben@elsewhere.invalid",
        )
    )
    assert not await world.after(minutes=5)
    await me.presses("Yes, send 1")
    assert (await me.starts(), await server.starts()) == ([], [])


async def test_an_organisers_update_keeps_the_reminder(world, me, server):
    await server.put(event("Review", WHEN, *invited(server)))
    await me.says(server.command())
    await me.writes("Review", lambda agenda, item: agenda.remind_before(item, 20))
    await me.hears()
    for place in "Room 1", "Room 2":
        await server.put(event("Review", "2027-03-10 14:00", f"LOCATION:{place}", *invited(server)))
        await me.says("/sync")
    assert "Review" in await world.at("2027-03-10 13:40")


async def test_an_alarm_that_the_guest_removes_on_the_phone_goes(world, me, server):
    await server.put(event("Review", WHEN, *invited(server), *alarm(20)))
    await me.says(server.command())
    await server.put(event("Review", WHEN, *invited(server)))
    await me.says("/sync")
    assert not await world.at("2027-03-10 09:40")


@pytest.mark.both_databases
async def test_a_declined_invitation_neither_rings_nor_clashes_until_it_is_accepted(world, me, server):
    await server.put(event("Review", WHEN, *invited(server), *alarm(20)))
    await server.put(event("Party", WHEN, *invited(server, "DECLINED"), *alarm(20)))
    await me.says(server.command())
    await server.put(event("Review", WHEN, *invited(server, "DECLINED"), *alarm(20)))
    await me.says("/sync")
    assert "Clashes" not in await me.says("/book 10 March at 10:15 Run")
    await server.put(event("Party", WHEN, *invited(server), *alarm(20)))
    await me.says("/sync")
    rung = await world.at("2027-03-10 09:40")
    assert ("Party" in rung, "Review" in rung) == (True, False)
    assert len(await server.events()) == 3


def test_the_refusal_of_a_guest_with_the_organisers_name_cancels_nothing():
    people = "ORGANIZER:mailto:anna@example.org", "ATTENDEE;PARTSTAT=DECLINED:mailto:anna@elsewhere.invalid"
    text = "\n".join(["BEGIN:VCALENDAR", "BEGIN:VEVENT", "UID:1", *people, "END:VEVENT", "END:VCALENDAR"])
    assert without_declined(text, ["anna@"]) == text


async def test_another_guests_refusal_changes_nothing(me, server):
    await server.put(event("Review", WHEN, *invited(server)[:2], BEN.replace("NEEDS-ACTION", "DECLINED")))
    await me.says(server.command())
    assert await me.starts() == ["Review 10 10:00"]


async def test_one_declined_date_is_left_out_and_stays_as_it_is_there(world, me, server):
    declined = event("Review", WHEN, "RECURRENCE-ID:20270310T090000Z", *invited(server, "DECLINED"))
    await server.put(event("Review", WHEN, "RRULE:FREQ=WEEKLY", *invited(server)), declined)
    await me.says(server.command())
    await me.writes("Review", lambda agenda, item: agenda.remind_before(item, 20))
    assert not await me.hears()
    text = await server.text("Review")
    assert ("DECLINED" in text, "EXDATE" in text) == (True, False)
    assert not await world.at("2027-03-10 09:40")
    assert "Review" in await world.at("2027-03-17 09:40")
