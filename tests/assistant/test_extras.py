"""A strict schema makes a model fill every field. What nobody asked for is left out."""

import pytest

from tests.support.model import calls, tool

BOOK = "Book the vet on Friday at 10am"
VET = {"title": "Vet", "date": "Friday", "time": "10am"}


async def test_people_who_were_not_named_are_left_out(ask):
    _, card = await ask(f"{BOOK} for me with Ana", "create_appointment", **VET, participants=["me", "Ana", "Jonas"])
    assert "👥 Ana\n" in card


async def test_a_word_for_nothing_is_no_participant(ask):
    _, card = await ask("Veterinario", "create_appointment", **VET, participants=["null"])
    assert "Vet" in card
    assert "null" not in card


@pytest.mark.parametrize(
    ("more", "is_kept"),
    [(" for half an hour", True), (" until half past", True), ("", False), (", remind me 30 minutes before", False)],
)
async def test_a_length_must_be_spoken_of(ask, more, is_kept):
    result, _ = await ask(BOOK + more, "create_appointment", **VET, duration_minutes=30)
    assert ("until" in result) == is_kept


async def test_a_reminder_that_is_moved_keeps_insisting(world, me, ask):
    await me.says("Remind me tomorrow at 9am to take my tablets until I confirm")
    await ask("Move the tablets reminder to 10am", "update_reminder", reminder_id=1, when="10am", insist_minutes=0)
    assert "tablets" in await world.at("2027-03-03 10:00")
    assert "tablets" in await world.at("2027-03-03 10:30")


async def test_a_lead_beside_a_time_of_its_own_is_left_out(ask):
    words = "The parcel needs a reminder tomorrow at 8am, I think"
    result, _ = await ask(
        words, "set_reminder", message="Parcel", when="tomorrow at 8am", minutes_before=60, appointment_id=4
    )
    assert result["at"] == "Wed 2027-03-03 08:00"


async def test_an_appointments_reminder_does_not_take_another_items_text(model, me):
    await me.says("/remind Sunday at 19:00 Bins")
    model.will(calls(tool("create_appointment", **VET), tool("set_reminder", message="Bins", minutes_before=10)), "Ok.")
    card = await me.says(f"{BOOK}, remind me 10 minutes before")
    assert "10 minutes before" in card
    assert "Bins" not in card
