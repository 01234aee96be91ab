"""The six languages that have only everyday words. It is Tuesday, 2 March 2027, 08:00 in Berlin."""

import random
import re
from datetime import datetime, timedelta
from itertools import islice

import pytest

from bot.views import rules
from bot.views.translator import Translator
from scheduler import phrases
from scheduler.agenda.preferences import day_parts
from scheduler.medicines.phrases.intakes import read_intake
from scheduler.medicines.phrases.prescriptions import read_prescription
from scheduler.medicines.phrases.slots import Clock
from scheduler.phrases.repeats import occurrences
from scheduler.time.schedule import Schedule
from storage.tables import Chat
from tests.support.process import PROJECT
from tests.support.world import BERLIN

NOW = datetime(2027, 3, 2, 8, tzinfo=BERLIN)
JUMBLES = 60
LOCALES = "es", "fr", "it", "pt", "ru", "uk"
REPEATS = [
    "every day at 7:30am",
    "every day at 8:00 and 20:00",
    "every 3 days at 18:00",
    "weekdays at 18:00",
    *(
        f"every {day} at 18:00"
        for day in ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
    ),
    "every Monday and Thursday at 18:00",
    "every Monday, Wednesday and Saturday at 18:00",
    "every 2 weeks on Friday at 18:00",
    "on the 1st of every month at 18:00",
    "on the 15th of every month at 18:00",
    "on the last day of every month at 18:00",
    "on the first Monday of every month at 18:00",
    "on the last Friday of every month at 18:00",
    "every year on 21 May at 18:00",
    "every day at 18:00 until 20 March",
    "every day at 18:00, 5 times",
]


def read(text, locale):
    request = phrases.plain_request(text, NOW, locale) or phrases.split_request(text, NOW, locale)
    return request.when and (request.text, f"{request.when.start:%d %b %H:%M}", *request.when.rules)


def typed_back(words, locale):
    try:
        return phrases.read(words, NOW, locale)
    except phrases.Unreadable:
        return None


@pytest.mark.parametrize(
    ("locale", "text", "expected"),
    [
        ("es", "recuerdame pasado manana a las 5 y media de la tarde recoger a Ana", ("recoger a Ana", "04 Mar 17:30")),
        ("es", "mañana por la mañana llamar al médico", ("llamar al médico", "03 Mar 08:00")),
        ("es", "12/4 8:15 de la noche teatro", ("teatro", "12 Apr 20:15")),
        ("es", "los lunes y jueves a las 18:00 gimnasio", ("gimnasio", "04 Mar 18:00", "FREQ=WEEKLY;BYDAY=MO,TH")),
        ("fr", "Rappelle-moi demain à 8h30 d'appeler le médecin", ("appeler le médecin", "03 Mar 08:30")),
        ("fr", "aujourd'hui à 3h de l’après-midi dentiste", ("dentiste", "02 Mar 15:00")),
        ("fr", "dans 2h sortir le gâteau", ("sortir le gâteau", "02 Mar 10:00")),
        ("fr", "le lundi à 18h piscine", ("piscine", "08 Mar 18:00", "FREQ=WEEKLY;BYDAY=MO")),
        ("it", "stasera alle 8 cena da Luca", ("cena da Luca", "02 Mar 20:00")),
        ("it", "fra un quarto d'ora forno", ("forno", "02 Mar 08:15")),
        ("it", "9/3 9:00 ogni settimana spazzatura", ("spazzatura", "09 Mar 09:00", "FREQ=WEEKLY;BYDAY=TU")),
        ("pt", "me lembra amanhã às 9 da noite de ligar pra mãe", ("ligar pra mãe", "03 Mar 21:00")),
        ("pt", "às 10h segunda dose da vacina", ("segunda dose da vacina", "02 Mar 10:00")),
        ("pt", "todo dia 5 às 10h aluguel", ("aluguel", "05 Mar 10:00", "FREQ=MONTHLY;BYMONTHDAY=5")),
        ("ru", "в полвосьмого вечера ужин", ("ужин", "02 Mar 19:30")),
        ("ru", "в пятницу в 2 часа дня встреча", ("встреча", "05 Mar 14:00")),
        ("ru", "каждое 5 число в 10:00 аренда", ("аренда", "05 Mar 10:00", "FREQ=MONTHLY;BYMONTHDAY=5")),
        ("ru", "нагадай завтра о 9 подзвонити", ("подзвонити", "03 Mar 09:00")),
        ("uk", "нагадай мені післязавтра о дев'ятій вечора подзвонити", ("подзвонити", "04 Mar 21:00")),
        ("uk", "щоп’ятниці о 10:00 квіти", ("квіти", "05 Mar 10:00", "FREQ=WEEKLY;BYDAY=FR")),
    ],
)
def test_an_everyday_request_is_understood_whole(locale, text, expected):
    assert read(text, locale) == expected


@pytest.mark.parametrize(
    ("locale", "text"),
    [
        ("es", "9/3 9:00 regar quincenalmente"),
        ("es", "10:00 el día antes de Navidad compras"),
        ("es", "mañana a las 9 hora de México llamada"),
        ("fr", "jeudi en huit à 10h coiffeur"),
        ("fr", "ce week-end à 10h ranger"),
        ("it", "alle 10 il giorno successivo a Pasqua gita"),
        ("pt", "amanhã às 10h menos feriados lixo"),
        ("ru", "через день в 9 таблетка"),
        ("uk", "о 10:00 напередодні свята подарунок"),
    ],
)
def test_a_leftover_word_of_the_calendar_stops_the_confirmation(locale, text):
    assert not read(text, locale)


def test_an_english_chat_does_not_find_foreign_times_in_its_titles():
    assert read("tomorrow at 10:00 buy Demain magazine", "en-GB") == ("buy Demain magazine", "03 Mar 10:00")


@pytest.mark.parametrize("locale", LOCALES)
def test_every_date_and_time_that_the_bot_prints_can_be_typed_back(locale):
    say = Translator(locale, BERLIN, NOW)
    moments = [NOW.replace(minute=45) + timedelta(days=days, hours=days % 16) for days in range(0, 400, 3)]
    printed = {words: at for at in moments for words in (say.moment(at), say.near(at))}
    printed |= {say.distance(at): at for at in (NOW + timedelta(minutes=n) for n in (1, 2, 5, 21, 120, 300))}
    found = {words: typed_back(words, locale) for words in printed}
    assert [words for words, at in printed.items() if not found[words] or found[words].start != at] == []


@pytest.mark.parametrize("locale", LOCALES)
def test_so_can_the_usual_repeats(locale):
    say, unlike = Translator(locale, BERLIN, NOW), []
    for english in REPEATS:
        meant = phrases.read(english, NOW, "en-GB")
        words = rules.in_words(say, Schedule(start=meant.start.replace(tzinfo=None), rules=meant.rules)).unescape()
        found = typed_back(words, locale)
        if not found or list(islice(occurrences(found), 30)) != list(islice(occurrences(meant), 30)):
            unlike.append(words)
    assert unlike == []


@pytest.mark.parametrize("locale", LOCALES)
def test_any_jumble_of_a_languages_words_is_read_or_declined_without_a_fault(locale):
    source = "".join(file.read_text("utf-8") for file in sorted(PROJECT.glob(f"scheduler/**/{locale}.grammar")))
    words = sorted(set(re.findall(r"[^\W\d_]+", re.sub(r"//.*|<.*?>|\{.*?\}|\w+ :?=", "", source))))
    words += ["1", "2", "9", "20", "8:30", "5 mg", ","] * 20
    dice, clock = random.Random(locale), Clock(NOW, day_parts(Chat(created_at=NOW)))
    for _ in range(JUMBLES):
        text = " ".join(dice.choices(words, k=dice.randint(1, 6)))
        assert phrases.split_request(text, NOW, locale).text is not None
        assert read_prescription(f"Zinc {text}", clock, locale).prescription
        assert read_intake(text, {1: "Zinc"}, NOW, locale)


@pytest.mark.parametrize(
    ("locale", "words", "meant"),
    [
        ("pt", "todo dia 8 da manhã", "03-03 08:00 DAILY"),
        ("pt", "todo dia 8 horas", "03-03 08:00 DAILY"),
        ("pt", "todo dia 8 às 9h", "03-08 09:00 MONTHLY"),
        ("es", "mañana a las 12 de la mañana", "03-03 12:00"),
        ("es", "mañana a las 12 de la madrugada", "03-03 00:00"),
        ("ru", "завтра в 11 дня", "03-03 11:00"),
        ("ru", "завтра в 3 дня", "03-03 15:00"),
        ("ru", "завтра в пол 8 вечера", "03-03 19:30"),
        ("uk", "завтра о 11 дня", "03-03 11:00"),
    ],
)
def test_an_hour_with_its_part_of_the_day_is_read_as_people_mean_it(locale, words, meant):
    reading = phrases.read(words, NOW, locale)
    frequencies = (re.search(r"FREQ=(\w+)", rule)[1] for rule in reading.rules)
    assert " ".join([f"{reading.start:%m-%d %H:%M}", *frequencies]) == meant


@pytest.mark.parametrize(
    ("locale", "words"),
    [
        ("ru", "напомни через час двадцать выпить таблетку"),
        ("ru", "напомни в час тридцать выпить таблетку"),
        ("ru", "напомни завтра днём в 11 выпить таблетку"),
        ("uk", "нагадай завтра о пів восьмої випити таблетку"),
        ("it", "ricordami la riunione di lunedì alle 9"),
    ],
)
async def test_a_time_that_is_read_only_in_part_is_not_confirmed(world, locale, words):
    world.without_model()
    assert not (await world.person(11, language=locale).says(words)).text.startswith("✅")
