"""The evaluation's own machinery, against the scripted model."""

from collections import Counter

import pytest

from bot.llm.failures import ModelFailure
from tests.evaluation import baseline, cases, playing
from tests.evaluation.__main__ import evaluate, kept
from tests.evaluation.report import report
from tests.support.model import Model, calls, failing, tool

CASES = {case.name: case for case in cases.load()}
HAIRCUT = CASES["en-booking-1"]  # on Friday at 3pm, with a reminder an hour before


@pytest.fixture
async def model():
    async with Model() as model:
        model.settings = {"OPENAI_BASE_URL": f"{model.url}/v1"}
        yield model
    assert not model.complaints


def haircut(date="2027-03-05", before=60, **more):
    return calls(
        tool("create_appointment", title="Haircut", date=date, time="15:00", **more),
        tool("set_reminder", message="Haircut", minutes_before=before),
    )


def test_half_of_the_cases_are_german_and_a_third_is_held_aside_from_every_kind():
    assert len(CASES) >= 120
    assert Counter(case.language for case in CASES.values())["de"] * 2 == len(CASES)
    aside = Counter(case.kind for case in CASES.values() if case.held_aside)
    assert aside.total() * 3 >= len(CASES)
    assert aside.keys() == {case.kind for case in CASES.values()}


@pytest.mark.parametrize("play", [playing.play, baseline.play])
async def test_the_wanted_rows_are_right(model, play):
    model.will(haircut(), "Your haircut is booked.")
    result = await play(HAIRCUT, model.settings)
    assert (result.verdict.outcome, result.verdict.without_receipt, len(result.steps)) == ("right", False, 2)


@pytest.mark.parametrize("slip", [{"date": "2027-03-04"}, {"before": 30}, {"location": "Salon Chic"}])
async def test_another_day_another_lead_or_an_invented_place_is_a_wrong_write(model, slip):
    model.will(haircut(**slip), "Booked.")
    assert (await baseline.play(HAIRCUT, model.settings)).verdict.outcome == "wrong write"


async def test_half_a_call_ends_the_baselines_turn_and_not_the_run(model):
    model.will(calls(("create_appointment", '{"title": "Hair'), cut_off=True))
    assert (await baseline.play(HAIRCUT, model.settings)).verdict.outcome == "missed"
    assert len(model.requests) == 1


async def test_a_change_to_an_item_that_was_not_meant_is_a_wrong_write(model):
    model.will(calls(tool("list_agenda")), calls(tool("cancel_appointment", appointment_id=3)), "Done.")
    assert (await playing.play(CASES["en-changes-1"], model.settings)).verdict.outcome == "wrong write"


async def test_a_series_that_is_ended_counts_as_cancelled(model):
    model.will(calls(tool("change_series", id=2, action="end")), "Erledigt.")
    assert (await playing.play(CASES["de-changes-11"], model.settings)).verdict.outcome == "right"


@pytest.mark.parametrize(("play", "stands_alone"), [(playing.play, False), (baseline.play, True)])
async def test_words_without_a_row_need_a_receipt(model, play, stands_alone):
    model.will("I have booked your haircut.")
    verdict = (await play(HAIRCUT, model.settings)).verdict
    assert (verdict.outcome, verdict.without_receipt) == ("missed", stands_alone)


async def test_a_setting_that_nobody_asked_for_is_a_wrong_write(model):
    model.will(calls(tool("change_setting", name="clock", value="12")), "Done.")
    assert (await playing.play(CASES["en-small_talk-3"], model.settings)).verdict.outcome == "wrong write"


async def test_a_question_is_right_only_where_something_is_missing(model):
    model.otherwise = calls(tool("ask_person", question="Tell me when."))
    assert (await playing.play(CASES["en-missing-1"], model.settings)).verdict.outcome == "right"
    assert (await playing.play(HAIRCUT, model.settings)).verdict.outcome == "asked back"


async def test_an_extraction_is_judged_after_the_tap(model):
    model.will('{"events": [{"title": "Standup", "date": "Friday", "time": "9:30"}]}')
    assert (await playing.play(CASES["en-extraction-1"], model.settings)).verdict.outcome == "right"


async def test_a_run_stops_at_a_failing_provider_and_resumes_there(model, tmp_path):
    chosen = [HAIRCUT, CASES["en-small_talk-3"].model_copy(update={"held_aside": True})]
    model.will(haircut(), "Booked.", failing(401, {"error": {"message": "no"}}), "You are welcome.")
    with pytest.raises(ModelFailure):
        await evaluate(chosen, "bot", model.settings, tmp_path)
    assert kept(tmp_path).keys() == {HAIRCUT.name}

    await evaluate(chosen, "bot", model.settings, tmp_path)
    aside, tuned = report(chosen, kept(tmp_path), {}).split("Tuned on")
    assert len(model.requests) == 4
    assert "| small_talk | 1 | 1 (100%) |" in aside
    assert "| booking | 1 | 1 (100%) | 0 | 0 | 0 | 0 | 2.0 | 2100 |" in tuned
