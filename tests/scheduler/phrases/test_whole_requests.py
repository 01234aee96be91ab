"""A request is understood whole, or it is not confirmed."""

import random
from datetime import date, datetime, timedelta
from itertools import islice
from zoneinfo import ZoneInfo

import pytest

from scheduler.phrases import Missing, Purpose, plain_lines, plain_request, read, read_answer, split_request
from scheduler.phrases.repeats import occurrences

BERLIN = ZoneInfo("Europe/Berlin")
NOW = datetime(2027, 3, 2, 7, 30, tzinfo=BERLIN)  # a Tuesday


def cases(table):
    return [tuple(line.split(" | ")) for line in table.strip().splitlines()]


def asked(words):
    """A line of the tables below: what follows "remind me", or with "de:" what follows "erinnere mich"."""
    if words.startswith("de: "):
        return plain_request(f"Erinnere mich {words[4:]}", NOW, "de")
    return plain_request(f"Remind me {words}", NOW, "en-US")


def first_times(reading, count=3):
    starts = islice(occurrences(reading), count) if reading.rules else [reading.start.astimezone(BERLIN)]
    return ", ".join(f"{start:%m-%d %H:%M}" if reading.has_time else f"{start:%m-%d}" for start in starts)


UNDERSTOOD = """
de: täglich um 8 an 1/4 Tablette Marcumar | 1/4 Tablette Marcumar | 03-02 08:00, 03-03 08:00, 03-04 08:00
de: an 1/2 Tablette morgen um 8 | 1/2 Tablette | 03-03 08:00
de: morgen um 8 15 Tropfen nehmen | 15 Tropfen nehmen | 03-03 08:00
de: morgen um 8 Tropfen nehmen | Tropfen nehmen | 03-03 08:00
de: morgen um 8 an Vitamin B12 und Omega 3 | Vitamin B12 und Omega 3 | 03-03 08:00
de: morgen 2 Brote zu kaufen | 2 Brote zu kaufen | 03-03
de: morgen um 9 an „Montag, 3 Wochen Pause“ | Montag, 3 Wochen Pause | 03-03 09:00
to order a cake for Ida's 18th at 4pm | order a cake for Ida's 18th | 03-02 16:00
at 4pm to fetch the key from the 2nd floor | fetch the key from the 2nd floor | 03-02 16:00
tomorrow at 9 to call +49 30 123456 | call +49 30 123456 | 03-03 09:00
tomorrow at 9 to read https://example.org/2027/03/05 | read https://example.org/2027/03/05 | 03-03 09:00
tomorrow at 9 to take a 10 minute walk | take a 10 minute walk | 03-03 09:00
tomorrow at 9 that the meeting is at 3 | the meeting is at 3 | 03-03 09:00
tomorrow at 9 to hand in the report by Friday | hand in the report by Friday | 03-03 09:00
to hand in the report by Friday | hand in the report | 03-05
every Friday by 5pm to send the timesheet | send the timesheet | 03-05 17:00, 03-12 17:00, 03-19 17:00
de: bis Freitag an die Steuer | die Steuer | 03-05
de: die Miete am 4. überweisen | die Miete überweisen | 03-04
daily at 7pm to use the cream from Friday | use the cream | 03-05 19:00, 03-06 19:00, 03-07 19:00
daily at 7pm to use the cream until tomorrow | use the cream | 03-02 19:00, 03-03 19:00
daily at 7pm to use the cream for 2 days | use the cream | 03-02 19:00, 03-03 19:00
daily at 7pm to use the cream, not on Wednesdays | use the cream | 03-02 19:00, 03-04 19:00, 03-05 19:00
daily at 7pm to use the cream, weekends only | use the cream | 03-06 19:00, 03-07 19:00, 03-13 19:00
de: jeden Freitag um 18 Uhr ans Training ab Mai | Training | 05-07 18:00, 05-14 18:00, 05-21 18:00
de: täglich um 9 an die Salbe ab März | die Salbe | 03-02 09:00, 03-03 09:00, 03-04 09:00
de: täglich um 9 an die Salbe, mittwochs nicht | die Salbe | 03-02 09:00, 03-04 09:00, 03-05 09:00
de: täglich um 9 an die Salbe vom 10. bis 11. Mai | die Salbe | 05-10 09:00, 05-11 09:00
every Friday at 7pm to put out the bins, every other week | put out the bins | 03-05 19:00, 03-19 19:00, 04-02 19:00
daily at 9am to take 3/4 of a pill | take 3/4 of a pill | 03-02 09:00, 03-03 09:00, 03-04 09:00
de: täglich um 9 an die Salbe bis zum 4.3. | die Salbe | 03-02 09:00, 03-03 09:00, 03-04 09:00
de: täglich um 9 an die Salbe bis 3. März | die Salbe | 03-02 09:00, 03-03 09:00
daily at 9am to use the cream until March 3 | use the cream | 03-02 09:00, 03-03 09:00
in 3/4 of an hour to send the Q2 numbers | send the Q2 numbers | 03-02 08:15
daily at 9am to use the cream until 3 March 2027 | use the cream | 03-02 09:00, 03-03 09:00
every month to pay the rent on the 1st | pay the rent | 04-01, 05-01, 06-01
daily at 9pm to take the pill, 2 days on 3 days off | take the pill | 03-02 21:00, 03-03 21:00, 03-07 21:00
de: täglich um 21 Uhr an die Pille, 2 Tage, dann 1 Woche Pause | die Pille | 03-02 21:00, 03-03 21:00, 03-11 21:00
at 6pm to run on alternate days | run | 03-02 18:00, 03-04 18:00, 03-06 18:00
at 6pm to run on alternating Fridays | run | 03-05 18:00, 03-19 18:00, 04-02 18:00
every 5 hours to drink between 9-18 | drink | 03-02 09:00, 03-02 14:00, 03-03 09:00
every 8 hours to stretch during office hours | stretch | 03-02 09:00, 03-02 17:00, 03-03 09:00
de: alle 12 Stunden ans Lüften, nur tagsüber | Lüften | 03-02 08:00, 03-02 20:00, 03-03 08:00
de: alle 4 Stunden von 22 bis 2 Uhr ans Umlagern | Umlagern | 03-02 22:00, 03-03 02:00, 03-03 22:00
de: jeden Morgen, Mittag und Abend an die Salbe | die Salbe | 03-02 08:00, 03-02 12:00, 03-02 18:00
de: morgens und abends an die Salbe | die Salbe | 03-02 08:00, 03-02 18:00, 03-03 08:00
every morning at 8 and evening at 9 to floss | floss | 03-02 08:00, 03-02 21:00, 03-03 08:00
every day at 8 to take my evening pills | take my evening pills | 03-02 20:00, 03-03 20:00, 03-04 20:00
daily at 9am to put 1 drop in each eye | put 1 drop in each eye | 03-02 09:00, 03-03 09:00, 03-04 09:00
daily at 9am to meditate for 10 minutes | meditate for 10 minutes | 03-02 09:00, 03-03 09:00, 03-04 09:00
tomorrow at 2pm UTC+0545 to dial in | dial in | 03-03 09:15
tomorrow at 09:00 -0500 to dial in | dial in | 03-03 15:00
to dial in tomorrow at 4pm HKT | dial in | 03-03 09:00
on Thrusday at 5pm to call Bob | call Bob | 03-04 17:00
de: am Donerstag um 9 an den Müll | den Müll | 03-04 09:00
de: so ungefähr um 15 Uhr an Kaffee | Kaffee | 03-02 15:00
"""

GUESSED = """
to call the garage 4 tomorrow | 4 | call the garage | 03-03 16:00
tomorrow 9 standup | 9 | standup | 03-03 09:00
to book a table for Friday | Friday | book a table | 03-05
at 8pm to pack for tomorrow | tomorrow | pack for tomorrow | 03-02 20:00
to call Kim at 3pm in Tokyo | in Tokyo | call Kim in Tokyo | 03-02 15:00
to dial in at 3pm XYT | XYT | dial in XYT | 03-02 15:00
at 3pm to call Kim, her time | her time | call Kim, her time | 03-02 15:00
to call Bob before 5pm | before 5pm | call Bob before | 03-02 17:00
to call Frida at 5pm | Frida | call Frida | 03-02 17:00
every Sunday at 5pm to cook for 5 days | for 5 days | cook for 5 days | 03-07 17:00
every Monday at 9 to read the notes from Friday | from Friday | read the notes from Friday | 03-08 09:00
daily at 9am to take them until the pack is empty | until | take them until the pack is empty | 03-02 09:00
daily at 9am to take the pills and after dinner | after dinner | take the pills and after dinner | 03-02 09:00
daily at 9am to rinse after the operation | after | rinse after the operation | 03-02 09:00
de: stündlich ans Trinken im Büro | Büro | Trinken im Büro | 03-02 08:30
daily at 9am to stretch täglich | täglich | stretch täglich | 03-02 09:00
de: täglich um 9 an Ramipril 1-0-1 | 1-0-1 | Ramipril 1-0-1 | 03-02 09:00
de: täglich um 8 30 Tabletten nehmen | 30 Tabletten | Tabletten nehmen | 03-02 08:30
de: ab Montag um 8 an die Salbe | ab Montag um 8 | die Salbe | 03-08 08:00
de: täglich um 9 an Cortison 20mg 5 Tage | 5 Tage | Cortison 20mg 5 Tage | 03-02 09:00
"""


@pytest.mark.parametrize(("words", "text", "times"), cases(UNDERSTOOD))
def test_the_whole_schedule_is_read_and_the_text_keeps_the_rest(words, text, times):
    request = asked(words)
    assert (request.unread, request.text, first_times(request.when)) == ((), text, times)


@pytest.mark.parametrize(("words", "unread", "text", "time"), cases(GUESSED))
def test_what_might_belong_to_the_schedule_makes_the_reading_a_guess(words, unread, text, time):
    request = asked(words)
    assert (request.when, request.unread) == (None, (unread,))
    assert (request.guess.text, first_times(request.guess.when, 1)) == (text, time)


@pytest.mark.parametrize(
    ("words", "missing", "answer", "times"),
    [
        ("de: 3 mal täglich an Ibuprofen 400", Missing.HOURS, "8 14 20", "03-02 08:00, 03-02 14:00, 03-02 20:00"),
        ("twice a day to use the drops for 1 day", Missing.HOURS, "9am and 9pm", "03-02 09:00, 03-02 21:00"),
        ("twice a week at 6pm to run", Missing.WEEKDAYS, "Mon and Thu", "03-04 18:00, 03-08 18:00, 03-11 18:00"),
        ("next week to call Bob", Missing.DAY, "Wednesday", "03-10"),
        ("at 4pm next week to call Bob", Missing.DAY, "2027-03-12", "03-12 16:00"),
        ("to call Bob in June", Missing.DAY, "15", "06-15"),
    ],
)
def test_the_one_thing_that_is_missing_completes_what_was_said(words, missing, answer, times):
    omission = asked(words).omission
    assert omission.missing == missing
    assert first_times(read_answer(omission.words, answer, NOW, "en-US")) == times


def test_next_week_offers_its_days():
    assert asked("next week to call Bob").omission.days == tuple(date(2027, 3, day) for day in range(8, 15))


def test_a_time_printed_beside_weekday_and_date_is_on_the_24_hour_clock():
    assert f"{read('1:30 am Di, 21. Sept', NOW, 'de').start:%m-%d %H:%M}" == "09-21 01:30"


@pytest.mark.parametrize(
    ("words", "title", "time", "place", "hours"),
    [
        ("Friday 10-11am Dentist in Munich, remind me a day before", "Dentist", "03-05 10:00", "Munich", [24]),
        ("Freitag 10 Uhr Chor im Haus Sonne mit Erinnerung 2 Stunden vorher", "Chor", "03-05 10:00", "Haus Sonne", [2]),
        ("vet for tomorrow at 3, remind me a day and an hour before", "vet", "03-03 15:00", None, [24, 1]),
        ("dinner with Sam tomorrow at 7 at Luigi's", "dinner with Sam", "03-03 19:00", "Luigi's", []),
        ("tomorrow 10am CT scan", "CT scan", "03-03 10:00", None, []),
        ("tomorrow at 10 hand in keys", "hand in keys", "03-03 10:00", None, []),
    ],
)
def test_an_appointment_may_have_a_place_and_reminders(words, title, time, place, hours):
    request = split_request(words, NOW, "en-US", Purpose.APPOINTMENT)
    assert (request.text, first_times(request.when), request.place) == (title, time, place)
    assert list(request.leads) == [timedelta(hours=each) for each in hours]


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("Remind me tomorrow at 9 to call\nRemind me Friday 3pm to pay", ["call 03-03 09:00", "pay 03-05 15:00"]),
        ("Remind me tomorrow:\n- at 9 call\n- at 11 pay", ["call 03-03 09:00", "pay 03-03 11:00"]),
        ("Erinnere mich:\n1. morgen 9 Uhr Müll\n2. Freitag 17 Uhr Miete", ["Müll 03-03 09:00", "Miete 03-05 17:00"]),
        ("Remind me tomorrow at 9 to call\nat 11 pay", ["call 03-03 09:00", "?"]),
        ("Erinnere mich morgen\nMilch\n2 Brote", []),
        ("Remind me tomorrow at 9 to call\ncancel the dentist on Friday", []),
        ("tomorrow at 9 call\nFriday at 3 pay", []),
    ],
)
def test_lines_that_each_have_a_time_are_several_requests(message, expected):
    found = plain_lines(message, NOW, "de")
    assert [f"{each.text} {first_times(each.when)}" if each.when else "?" for each in found] == expected


# Each fragment is followed by the word of it that must not be left in a confirmed title.
FRAGMENTS = cases("""
from next Monday | Monday
starting April 2 | April
until the 20th | 20th
except Sundays | Sundays
Sundays off | Sundays
skipping every third day | third
on weekdays only | weekdays
during the school holidays | holidays
between 8-17 | 8-17
9am to 5pm | 5pm
for a fortnight | fortnight
over the next 10 days | days
2 weeks on 2 weeks off | weeks
on alternate days | alternate
on odd days | odd
twice | twice
in the evenings | evenings
not in August | August
GMT+0530 | 0530
+02:00 | 02:00
NZST | NZST
Lisbon time | Lisbon
and at 6:45 | 6:45
and Thrusday | Thrusday
15 minutes earlier | minutes
ab April | April
ab dem 15. | 15
bis Ostern | Ostern
bis auf Weiteres | Weiteres
nur werktags | werktags
außer an Feiertagen | Feiertagen
nur tagsüber | tagsüber
in geraden Wochen | Wochen
zwischen 8 und 17 Uhr | 17
3 Tage lang | Tage
dann 5 Tage Pause | Tage
mittags und abends | abends
jeden zweiten Freitag | Freitag
übernächste Woche | Woche
dreimal | dreimal
""")
OPENINGS = {
    "en-US": ["Remind me every day at 9am", "Remind me tomorrow at 5pm", "Remind me every 2 hours", "Remind me Friday"],
    "de": ["Erinnere mich täglich um 9", "Erinnere mich um 17 Uhr", "Erinnere mich stündlich", "Erinnere mich Freitag"],
}
TITLES = {
    "en-US": ["to water the plants", "to take my tablets", "to call Grandma", "about the tax return", "to feed Rex"],
    "de": ["an die Tabletten", "die Blumen zu gießen", "an Omas Rezept", "ans Training", "den Müll rausbringen"],
}
QUANTITIES = {
    "en-US": [
        "1/2 tablet",
        "1.5 tablets",
        "2.5 mg",
        "3/4 cup",
        "12 drops",
        "two pills",
        "1-2 puffs",
        "30 eggs",
        "½ lime",
    ],
    "de": ["1/2 Tablette", "1.5 Tabletten", "2,5 mg", "1/4 Liter", "20 Tropfen", "zwei Kapseln", "3 Äpfel", "12.5 ml"],
}


def confirmations(message, locale):
    """As a free message, and as the argument of a command."""
    found = plain_request(message, NOW, locale), split_request(message, NOW, locale)
    return [request for request in found if request and request.when]


def test_no_fragment_of_a_schedule_is_confirmed_as_part_of_a_title():
    chance, confirmed = random.Random(13), 0
    for _ in range(1500):
        locale, (fragment, word) = chance.choice(list(TITLES)), chance.choice(FRAGMENTS)
        words = chance.choice(TITLES[locale]).split()
        words.insert(chance.randint(0, len(words)), chance.choice(["{}", "{}", ", {},", "({})"]).format(fragment))
        message = " ".join([chance.choice(OPENINGS[locale]), *words])
        for request in confirmations(message, locale):
            confirmed += 1
            assert word not in request.text, message
    assert confirmed > 200


def test_no_quantity_is_lost_from_a_title():
    chance, confirmed = random.Random(13), 0
    shapes = {
        "en-US": [
            "{when} to take {amount}",
            "{when} {amount}",
            "{when}, {amount} for Rex",
            "{ask} about {amount} {time}",
        ],
        "de": ["{when} an {amount}", "{when} {amount} nehmen", "{when}: {amount} für Rex", "{ask} an {amount} {time}"],
    }
    for _ in range(800):
        locale = chance.choice(list(TITLES))
        when, amount = chance.choice(OPENINGS[locale]), chance.choice(QUANTITIES[locale])
        *ask, time = when.split(" ", 2)
        message = chance.choice(shapes[locale]).format(when=when, amount=amount, ask=" ".join(ask), time=time)
        for request in confirmations(message, locale):
            confirmed += 1
            assert amount in request.text, message
    assert confirmed > 1200
