import io
import re
from datetime import datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.views.languages import CATALOGUES, LOCALES, TRANSLATED
from bot.views.markup import from_markdown, plain
from bot.views.translator import Translator
from scheduler import phrases
from tests.support.catalogues import faults_of, messages_in_source
from tests.support.world import BERLIN, START, instant

RUSSIAN = """
msgid ""
msgstr ""
"Language: ru\\n"
"Content-Type: text/plain; charset=utf-8\\n"
"Plural-Forms: nplurals=3; plural=(n%10==1 && n%100!=11 ? 0 : "
"n%10>=2 && n%10<=4 && (n%100<12 || n%100>14) ? 1 : 2);\\n"

msgid "<b>{title}</b>"
msgstr "<b>{title}</b>!"

msgid "{count} day"
msgid_plural "{count} days"
msgstr[0] "{count} день"
msgstr[1] "{count} дня"
msgstr[2] "{count} дней"
"""


@pytest.mark.parametrize("locale", TRANSLATED)
def test_a_catalogue_has_every_message_and_no_other_with_the_same_fields(locale):
    with (CATALOGUES / f"{locale}.po").open("rb") as file:
        assert faults_of(file, messages_in_source()) == []


@pytest.mark.parametrize(
    ("right", "wrong", "fault"),
    [
        ('msgid "<b>{title}</b>"', 'msgid "<b>{name}</b>"', "missing"),
        ('msgid "<b>{title}</b>"', '#, fuzzy\nmsgid "<b>{title}</b>"', "missing"),
        ("<b>{title}</b>!", "<b>{titel}</b>!", "mismatched"),
        ("<b>{title}</b>!", "<b>{title}!", "mismatched"),
        ("<b>{title}</b>!", "<b>{title:f}</b>!", "mismatched"),
        ("{count} дней", "дней", "mismatched"),
        ("{count} день", "день", "mismatched"),
        ('msgstr[2] "{count} дней"', "", "missing"),
        ("? 1 : 2", "? 1 : 1", "Plural-Forms"),
    ],
)
def test_a_faulty_catalogue_is_found_out(right, wrong, fault):
    messages = ["<b>{title}</b>", ("{count} day", "{count} days")]
    assert faults_of(io.StringIO(RUSSIAN), messages) == []
    assert faults_of(io.StringIO(RUSSIAN.replace(right, wrong)), messages)[0].startswith(fault)


@pytest.mark.parametrize("locale", [locale for locale in LOCALES if phrases.has_grammar(locale)])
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


@pytest.mark.parametrize("language", ["en", *TRANSLATED])
async def test_the_examples_that_start_offers_work(world, language):
    world.without_model()
    person = world.person(11, language=language)
    examples = re.findall("• (.*)", (await person.says("/start")).text)
    assert len(examples) == 3
    for example in examples:
        assert (await person.says(example)).text.startswith("✅")
