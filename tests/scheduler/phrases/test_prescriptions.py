"""A medicine's line, and what people say of doses. It is Tuesday, 2 March 2027, 10:00 in Berlin."""

from datetime import datetime, timedelta

import pytest

from scheduler.phrases import Deed, announces_medicine, read_intake, read_prescription
from tests.support.world import BERLIN

NOW, HOUR = datetime(2027, 3, 2, 10, tzinfo=BERLIN), timedelta(hours=1)
TITLES = {1: "Ramipril 5 mg", 2: "Ibuprofen 400 mg", 3: "Vitamin D", 4: "Vitamin B12"}


@pytest.mark.parametrize(
    ("line", "title", "first", "facts"),
    [
        ("Ramipril 2,5 mg täglich um 8, noch 30 Tabletten", "Ramipril 2,5 mg", "03 08:00", {"left": 30}),
        ("täglich um 8 Ramipril 5 mg", "Ramipril 5 mg", "03 08:00", {}),
        ("Ramipril 5mg at 8 and 20", "Ramipril 5mg", "02 20:00", {}),
        (
            "Amoxicillin 1000 mg um 8, 14 und 20 Uhr für 7 Tage, 21 Stück",
            "Amoxicillin 1000 mg",
            "02 14:00",
            {"left": 21},
        ),
        ("L-Thyroxin 50 um 6:30 nüchtern", "L-Thyroxin 50", "03 06:30", {"advice": "nüchtern"}),
        ("Vitamin D3 20.000 I.E. jeden Sonntag um 10", "Vitamin D3 20.000 I.E.", "07 10:00", {}),
        ("Marcumar 1/2 Tablette täglich um 18 Uhr", "Marcumar 1/2 Tablette", "02 18:00", {"units": 0.5}),
        ("Cough syrup 5 ml at 8am and 8pm, 100 ml left", "Cough syrup 5 ml", "02 20:00", {"units": 5, "left": 100}),
        ("Pille um 21 Uhr, 3 Wochen nehmen, 1 Woche Pause", "Pille", "02 21:00", {}),
        ("Tramadol every 6 hours, counted from the last dose", "Tramadol", "02 16:00", {"from_last_dose": True}),
        ("Ibuprofen 400 bei Bedarf, mindestens 6 Stunden Abstand", "Ibuprofen 400", None, {"gap": 6 * HOUR}),
        ("Ibuprofen bei Bedarf höchstens dreimal täglich", "Ibuprofen", None, {"daily_most": 3, "as_needed": True}),
        ("Ibuprofen 400 mg as needed, max 1200 mg a day", "Ibuprofen 400 mg", None, {"daily_most": 3}),
        (
            "Codeine 2 tablets every 6 hours as needed, max 8 tablets a day",
            "Codeine 2 tablets",
            None,
            {"daily_most": 4},
        ),
        ("Ramipril 5 mg daily", "Ramipril 5 mg", None, {"as_needed": False}),
    ],
)
def test_a_line_is_understood_whole(line, title, first, facts):
    given = read_prescription(line, NOW, "en-GB")
    assert (given.unread, given.title, given.when and f"{given.when.start:%d %H:%M}") == ((), title, first)
    assert not given.when or given.when.rules
    assert {name: getattr(given, name) for name in facts} == facts


@pytest.mark.parametrize(
    "line",
    [
        "Metformin 500 mg at 8 and 1000 mg at 20",
        "Ramipril 5 mg 1-0-1",
        "Ramipril 5 mg daily at 8, double on Sundays",
        "Paracetamol 500 mg 2 tablets as needed, max 4000 mg a day",
        "Sumatriptan 50 mg as needed max 2 a day unless dizzy",
        "Prednisolon seit gestern um 8, 3 Tage 40 mg, dann 3 Tage 20 mg",
        "Ibuprofen daily at 8 and as needed",
        "Ramipril " * 100,
    ],
)
def test_what_cannot_be_kept_is_named(line):
    assert read_prescription(line, NOW, "en-GB").unread


def test_stages_may_stand_on_either_side_of_their_days():
    for line in (
        "Prednisolon 3 Tage 40 mg, dann 1 Woche 20 mg, dann 5 mg",
        "P 40 mg for 3 days then 20 mg for 7 days, then 5 mg",
    ):
        steps = read_prescription(line, NOW, "de", hours="8").steps
        assert [(step.amount, step.days) for step in steps] == [("40 mg", 3), ("20 mg", 7), ("5 mg", None)]


def test_not_all_that_is_taken_is_a_medicine():
    assert announces_medicine("Ich nehme Ramipril 5 mg täglich um 8", "de")
    assert not announces_medicine("I take the bus every day at 8", "en-GB")


@pytest.mark.parametrize(
    ("words", "deed", "named", "latest"),
    [
        ("um 8 genommen", Deed.TAKEN, (), "02 08:00"),
        ("took it an hour ago", Deed.TAKEN, (), "02 09:00"),
        ("took ibu 400 at 11pm", Deed.TAKEN, ((2,),), "01 23:00"),
        ("took vitamin and ramipril", Deed.TAKEN, ((3, 4), (1,)), None),
        ("Vitamin D nicht genommen", Deed.SKIPPED, ((3,),), None),
        ("noch nicht genommen", Deed.POSTPONED, (), None),
    ],
)
def test_what_is_said_of_a_dose(words, deed, named, latest):
    said = read_intake(words, TITLES, NOW, "en-GB")
    assert (said.deed, said.named, said.moments and f"{said.moments[0]:%d %H:%M}") == (deed, named, latest)
    assert not said.unread


def test_a_count_is_no_hour():
    assert read_intake("took 2 Ibuprofen", TITLES, NOW, "en-GB").unread == "2"
