from datetime import datetime

import pytest

from bot.views.languages import LOCALES
from bot.views.rules import in_words
from bot.views.translator import Translator
from scheduler.time.rules import WEEKDAYS
from scheduler.time.schedule import Schedule
from tests.support.world import BERLIN, START, instant


def said(locale, rule):
    schedule = Schedule(start=datetime(2027, 3, 3, 9), rules=(f"FREQ={rule}",))
    return in_words(Translator(locale, BERLIN, instant(START)), schedule, with_times=False).unescape()


@pytest.mark.parametrize(
    ("locale", "rule", "words"),
    [
        ("en-GB", "MONTHLY;BYDAY=1SU,-2TU", "every month on the 1st Sunday and 2nd last Tuesday"),
        ("de", "MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=10", "jeden Monat am 10. Werktag"),
        ("es", "WEEKLY;BYDAY=MO,SA", "todos los lunes y sábados"),
        ("es", "YEARLY;BYMONTH=5;BYDAY=1SU", "cada año el primer domingo de mayo"),
        ("fr", "MONTHLY;BYMONTHDAY=1,8,-2", "chaque mois le 1er, le 8 et l'avant-dernier jour"),
        ("it", "MONTHLY;BYDAY=1SU,-1FR", "ogni mese la prima domenica e l'ultimo venerdì"),
        ("pt", "WEEKLY;BYDAY=WE,SA", "às quartas e aos sábados"),
        ("pt", "MONTHLY;BYDAY=-1FR,1SA", "todo mês na última sexta-feira e no primeiro sábado"),
        (
            "ru",
            "MONTHLY;BYDAY=2TU,1WE,-1SU",
            "каждый месяц во второй вторник, в первую среду и в последнее воскресенье",
        ),
        ("ru", "DAILY", "каждый день"),
        ("ru", "DAILY;INTERVAL=21", "каждый 21 день"),
        ("ru", "WEEKLY;INTERVAL=2;BYDAY=FR", "каждые 2 недели по пятницам"),
        ("uk", "MONTHLY;INTERVAL=5;BYDAY=-1FR", "кожні 5 місяців в останню п'ятницю"),
    ],
)
def test_a_repeat_is_said_with_its_gender_and_case(locale, rule, words):
    assert said(locale, rule) == words


@pytest.mark.parametrize("locale", LOCALES)
def test_each_position_of_each_weekday_has_words_of_its_own(locale):
    rules = [f"MONTHLY;BYDAY={n}{day}" for n in range(-5, 6) if n for day in WEEKDAYS]
    words = {said(locale, rule) for rule in rules}
    assert len(words) == len(rules)
    assert not any(sign in each for each in words for sign in "|={")
