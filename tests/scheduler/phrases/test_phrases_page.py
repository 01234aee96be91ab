"""Every example on the page about times in words is read as the page says."""

import re
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

from scheduler.phrases import Unreadable, plain_request, read

NOW = datetime(2027, 1, 12, 10, tzinfo=ZoneInfo("Europe/Berlin"))
PAGE = (Path(__file__).parents[3] / "docs/using/time-phrases.md").read_text("utf-8")


def rows(heading):
    section = PAGE.split(f"## {heading}\n")[1].split("\n## ")[0]
    for line in section.splitlines():
        if line.startswith("| `"):
            examples, *cells = (cell.strip() for cell in line.strip("|").split("|"))
            yield from ((example, *cells[:2]) for example in re.findall("`(.+?)`", examples))


def shown(reading):
    form = "%Y-%m-%d %H:%M" if reading.has_time else "%Y-%m-%d"
    end = reading.end and f"to {reading.end:{form}}"
    return " ".join(filter(None, [f"{reading.start:{form}}", end, reading.zone, *reading.rules]))


@pytest.mark.parametrize("locale", ["de", "en-US", "en-GB"])
@pytest.mark.parametrize(("phrase", "expected"), [*rows("What can be said"), *rows("Repeats")])
def test_a_phrase_means_the_same_in_every_locale(phrase, expected, locale):
    assert shown(read(phrase, NOW, locale)) == expected


@pytest.mark.parametrize(("phrase", "expected", "rule"), list(rows("Doubtful cases")))
def test_a_doubtful_phrase_follows_its_rule(phrase, expected, rule):
    try:
        reading = read(phrase, NOW, "de")
        outcome = " or ".join(shown(each) for each in (reading, reading.other) if each)
    except Unreadable as error:
        outcome = error.reason
    assert outcome == expected, rule


@pytest.mark.parametrize(("message", "text", "time"), list(rows("Requests")))
def test_a_request_is_understood_whole_or_not_confirmed(message, text, time):
    request = plain_request(message, NOW, "de")
    is_confirmed = request and request.when
    assert ((request.text, shown(request.when)) if is_confirmed else ("", "not confirmed")) == (text, time)
