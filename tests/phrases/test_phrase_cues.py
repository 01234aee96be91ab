from datetime import timedelta

import pytest

from scheduler import phrases

DEMANDS = {
    "dry": [
        "If the weather in Berlin is good tomorrow, book an outdoor meeting at 2pm",
        "Schedule a hike on Saturday at 9am, but only if it doesn’t rain",
        "Barbecue on Sunday at 5pm unless it rains",
        "Add tennis at 4, but not if it rains",
        "picnic at 3 weather permitting",
        "if it rains don't book tennis",
        "Check the weather in Bonn and if it's nice, add golf at 9",
        "Wenn es morgen in Berlin nicht regnet, trag um 15 Uhr ein Picknick ein",
        "Radtour am Samstag um 10 Uhr, aber nur bei gutem Wetter",
        "Grillen bei Tom um 18 Uhr außer wenn es regnet",
        "Trag um 9 Golf ein, es sei denn, es regnet",
        "Will it be dry tomorrow? If so, book tennis at 4pm",
        "Schau, ob es Samstag trocken ist, und nur dann trag Golf um 9 ein",
        "wenn am 5.3. die sonne scheint trag biergarten ein",
        "Nur wenn es trocken ist: Freitag 15 Uhr Zaun streichen eintragen",
    ],
    "rain": [
        "If it rains on Sun, book the cinema at 8pm",
        "Falls es morgen regnet, erinnere mich um 7 Uhr an den Schirm",
        "Regnet es morgen in Bonn? Wenn ja, erinnere mich um 7 an den Schirm",
        "Bei Regen bitte das Picknick absagen",
        "Sollte es am Samstag regnen, dann trag mir für 13 Uhr Therme ein",
        "Should it rain on Sunday, book the cinema at 8pm",
    ],
    "other": [
        "If it's dry, book golf at 9, otherwise squash",
        "Book the hike unless it rains heavily",
        "If it isn't sunny, book the museum",
        "If it snows, add sledging at 3pm",
        "If the weather is bad, cancel the picnic",
        "If it rains, don't book tennis",
        "If it rains, cancel the picnic, and book the dentist at 3pm",
        "Will it rain tomorrow? If not, book tennis at 4pm",
        "Book the hike if Tom is free unless it rains",
        "Book the cinema if it rains. No reminder please",
        "Wenn es warm oder trocken ist, trag Schwimmen ein",
    ],
    None: [
        "Book the hike at 9 even if it rains",
        "Remind me at 7 to check if it rains",
        "Is Tom free? If so, book lunch at 12",
        "If you can, book the vet at 10",
        "Trag die Wanderung ein, auch bei Regen",
        "Fußball bei jedem Wetter um 17 Uhr",
        "Kaffee bei Oma um 3, das Wetter ist egal",
    ],
}


@pytest.mark.parametrize(("text", "demand"), [(text, demand) for demand, texts in DEMANDS.items() for text in texts])
def test_what_a_request_demands_of_the_weather(text, demand):
    assert phrases.weather_demand(text) == demand


@pytest.mark.parametrize(
    ("text", "minutes"),
    [
        ("Vet at 10, remind me half an hour before", [30]),
        ("Flug um 6, erinner mich anderthalb Stunden vorher", [90]),
        ("a day before and again 10min beforehand", [10, 1440]),
        ("remind me 10 and 30 minutes before", []),
        ("remind me before lunch", []),
        ("Zug um 7:28 Uhr. Bitte eintragen und 90 Minuten vorher Bescheid geben", [90]),
        ("Trag's ein, und einen Tag vorher hätte ich gern eine Erinnerung", [1440]),
        ("Trag das ein und eine Stunde vorher erinnern", [60]),
        ("erinner mich ein und zwei Tage vorher", []),
        ("give me a 20 min warning", [20]),
    ],
)
def test_lead_times_are_found_in_a_message(text, minutes):
    assert sorted(phrases.lead_times(text)) == [timedelta(minutes=each) for each in minutes]


@pytest.mark.parametrize(
    ("text", "repeats"), [("Yoga weekly", True), ("montags Chor", True), ("Family dinner", False), ("endlich", False)]
)
def test_a_word_that_merely_ends_like_daily_is_no_repeat(text, repeats):
    assert phrases.speaks_of("repeating", text) == repeats


@pytest.mark.parametrize(
    ("text", "is_all"), [("Cancel them all", True), ("lösch beide", True), ("all day", False), ("alle 3 Tage", False)]
)
def test_all_of_them(text, is_all):
    assert phrases.speaks_of_all(text) == is_all


@pytest.mark.parametrize(
    ("text", "is_length", "is_beforehand"),
    [
        ("Vet on Sunday at 10:45", False, False),
        ("Tennis for 2 hours", True, False),
        ("Tennis bis fünf", True, False),
        ("Remind me 2 hours before", False, True),
    ],
)
def test_a_clock_time_is_no_length_and_a_length_is_no_lead(text, is_length, is_beforehand):
    assert (phrases.speaks_of_length(text), phrases.speaks_of("beforehand", text)) == (is_length, is_beforehand)


@pytest.mark.parametrize(
    ("text", "locale", "place"),
    [
        ("Quiz at the Red Lion, bring Sam", "en-GB", "Red Lion"),
        ("Kickoff in Room 12. Bring a laptop", "en-GB", "Room 12"),
        ("Hörtest in Berlin-Spandau bitte", "de", "Berlin-Spandau"),
        ("Trag das im Kalender ein", "de", None),
        ("Ich will in Berlin Minigolf spielen", "de", None),
        ("Lunch in Bonn or in Leeds", "en-GB", None),
        ("Put it in I guess", "en-GB", None),
    ],
)
def test_a_place_is_found_only_where_it_is_plain(text, locale, place):
    assert phrases.sole_place(text, locale) == place


@pytest.mark.parametrize(
    ("text", "minutes"),
    [
        ("it is an hour earlier", -60),
        ("bitte 20 Minuten später", 20),
        ("push it back by an hour", 60),
        ("bring it forward to 1:30pm", None),
        ("move it by an hour", None),
    ],
)
def test_a_shift_needs_a_direction(text, minutes):
    assert phrases.directed_shift(text) == (minutes and timedelta(minutes=minutes))
