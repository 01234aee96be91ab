import re

import pytest

from tests.support.process import PROJECT

PAGES = [PROJECT / "README.md", *sorted((PROJECT / "docs").glob("*.md"))]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_within_the_manual_leads_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


@pytest.mark.parametrize(("name", "language"), [("using.md", "en"), ("using.de.md", "de")])
async def test_the_examples_that_claim_to_need_no_model_are_stored(world, name, language):
    examples = re.findall(r"^\| `([^`]+)` \|", (PROJECT / "docs" / name).read_text("utf-8"), re.MULTILINE)
    assert examples
    for example in examples:
        assert (await world.person(11, language=language).says(example)).only.text.startswith("✅")
