import re

import pytest

from bot.config.settings import Settings
from tests.support.family import heard_by, link_up
from tests.support.process import PROJECT

PAGES = [
    PROJECT / "README.md",
    PROJECT / "CONTRIBUTING.md",
    PROJECT / "CHANGELOG.md",
    *sorted((PROJECT / "docs").rglob("*.md")),
]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_within_the_manual_leads_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


@pytest.mark.parametrize(("name", "language"), [("everyday.md", "en"), ("everyday.de.md", "de")])
async def test_the_examples_that_claim_to_need_no_model_are_stored(world, name, language):
    examples = re.findall(r"^\| `([^`]+)` \|", (PROJECT / "docs/using" / name).read_text("utf-8"), re.MULTILINE)
    assert examples
    for example in examples:
        assert (await world.person(11, language=language).says(example)).only.text.startswith("✅")


def test_the_example_file_names_every_setting():
    named = re.findall(r"^#?([A-Z_]+)=", (PROJECT / ".env.example").read_text("utf-8"), re.MULTILINE)
    assert sorted(named) == sorted(name.upper() for name in Settings.model_fields)


async def test_the_tutorial_ends_with_a_dose_an_alert_and_a_summary(world, me):
    world.without_model()
    connecting, *steps = re.findall(r"^/.*", (PROJECT / "docs/using/tutorial.md").read_text("utf-8"), re.MULTILINE)
    await link_up(me, dad := world.person(32), connecting)
    answers = [(await me.says(step)).text for step in steps]
    assert ["Medicine added" in answer for answer in answers[:4]] == [True] * 4
    assert "Ramipril" in heard_by(dad, await world.at("2027-03-02 09:00"))
    assert "Ramipril" in heard_by(me, await world.at("2027-03-02 09:30"))
    assert "Summary" in heard_by(me, await world.at("2027-03-02 20:00"))
