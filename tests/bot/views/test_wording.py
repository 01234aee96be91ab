import re
from datetime import datetime, timedelta
from string import Formatter

import pytest
from babel.messages.pofile import read_po
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.views.markup import from_markdown, plain
from bot.views.translator import CATALOGUES, LANGUAGES, Translator
from scheduler import phrases
from tests.support.catalogues import messages_in_source
from tests.support.world import BERLIN, START, instant


def fields_and_tags(text):
    return {name for _, name, _, _ in Formatter().parse(text) if name}, re.findall(r"</?\w+>", text)


@pytest.mark.parametrize("file", sorted(CATALOGUES.glob("*.po")), ids=lambda file: file.stem)
def test_a_catalogue_has_every_message_and_no_other_with_the_same_fields(file):
    with file.open("rb") as opened:
        translations = {message.id: message.string for message in read_po(opened) if message.id}
    assert translations.keys() == set(messages_in_source())
    for source, translation in translations.items():
        pairs = zip(source, translation, strict=True) if isinstance(source, tuple) else [(source, translation)]
        assert all(theirs and fields_and_tags(ours) == fields_and_tags(theirs) for ours, theirs in pairs), source


@pytest.mark.parametrize("locale", LANGUAGES)
@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.dates(datetime(2027, 3, 3).date(), datetime(2060, 1, 1).date()), st.times(), st.booleans())
def test_a_date_that_the_bot_prints_reads_back_as_itself(locale, day, time, twelve_hours):
    say = Translator(locale, BERLIN, instant(START), twelve_hours)
    moment = instant(f"{day} {time:%H:%M}")
    assert phrases.read(say.moment(moment), say.now, locale).start.timestamp() == moment.timestamp()


@pytest.mark.parametrize(
    ("span", "words"),
    [
        ({"seconds": 20}, "in 20 seconds"),
        ({"seconds": 1799}, "in 30 minutes"),
        ({"minutes": 60}, "in 1 hour"),
        ({"minutes": 90}, "in 90 minutes"),
        ({"hours": 14}, "in 14 hours"),
        ({"hours": 17}, "tomorrow"),
        ({"days": 14}, "in 14 days"),
        ({"days": 365}, "in 12 months"),
        ({"minutes": -5}, "5 minutes ago"),
    ],
)
def test_how_long_until_then(span, words):
    assert Translator("en-GB", BERLIN, instant(START)).distance(instant(START) + timedelta(**span)) == words


def test_markdown_becomes_formatting_and_other_markup_stays_text():
    source = "# Plan\n**Bold**, *slanted*, `a<b` and <br> [here](https://example.org/?a&b)\n\n- one\n- two\n\n2 * 3"
    assert from_markdown(source) == [
        "<b>Plan</b>\n\n<b>Bold</b>, <i>slanted</i>, <code>a&lt;b</code> and &lt;br&gt; "
        '<a href="https://example.org/?a&amp;b">here</a>\n\n• one\n• two\n\n2 * 3'
    ]


def test_a_long_reply_is_split_between_words_and_nothing_is_lost():
    parts = [plain(part) for part in from_markdown("🙂word " * 2000)]
    assert all(len(part.encode("utf-16-le")) <= 2 * 4096 for part in parts)
    assert " ".join(parts).split() == ["🙂word"] * 2000


@pytest.mark.parametrize("language", ["de", "en"])
async def test_the_examples_that_start_offers_work(world, language):
    world.without_model()
    person = world.person(11, language=language)
    examples = re.findall("• (.*)", (await person.says("/start")).text)
    assert len(examples) == 3
    for example in examples:
        assert (await person.says(example)).text.startswith("✅")
