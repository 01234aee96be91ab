from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from scheduler.phrases import AgendaQuery, CancelOrder, WeatherQuery, plain_order, split_weather_query

NOW = datetime(2027, 3, 2, 8, tzinfo=ZoneInfo("Europe/Berlin"))  # a Tuesday


def order(message):
    return plain_order(message, NOW, "en-US")


@pytest.mark.parametrize(
    ("message", "first", "last"),
    [
        ("what's on tomorrow?", 3, 3),
        ("was steht Freitag an?", 5, 5),
        ("Was ist am 15. los?", 15, 15),
        ("what do I have on Tuesday", 2, 2),
        ("anything planned this weekend?", 6, 7),
        ("was hab ich nächste Woche vor", 8, 14),
        ("zeig mir meine Termine", 2, 2),
    ],
)
def test_a_question_about_the_agenda_names_its_days(message, first, last):
    assert order(message) == AgendaQuery(date(2027, 3, first), date(2027, 3, last))


@pytest.mark.parametrize(
    ("message", "words", "day"),
    [
        ("cancel the dentist", "dentist", None),
        ("please delete my yoga appointment on Friday", "yoga", 5),
        ("cancel tomorrow's standup", "standup", 3),
        ("Zahnarzt absagen", "Zahnarzt", None),
        ("sag den Zahnarzt am Freitag ab", "Zahnarzt", 5),
        ("lösch die Erinnerung an den Müll", "Müll", None),
    ],
)
def test_an_order_to_cancel_names_its_subject(message, words, day):
    found = order(message)
    assert isinstance(found, CancelOrder)
    assert (found.subject.words, found.subject.at and found.subject.at.start.day) == (words, day)


@pytest.mark.parametrize(
    ("message", "words", "target"),
    [
        ("move the dentist to Friday at 3", "dentist", "03-05 15:00"),
        ("move the trip to Paris to March 20", "trip Paris", "03-20 00:00"),
        ("Zahnarzt auf morgen 14 Uhr verschieben", "Zahnarzt", "03-03 14:00"),
        ("push the dentist back an hour", "dentist", timedelta(hours=1)),
        ("verschieb den Chor um 30 Minuten nach vorne", "Chor", timedelta(minutes=-30)),
    ],
)
def test_an_order_to_move_names_its_subject_and_target(message, words, target):
    found = order(message)
    moved_to = found.target if isinstance(target, timedelta) else f"{found.target.start:%m-%d %H:%M}"
    assert (found.subject.words, moved_to) == (words, target)


@pytest.mark.parametrize(
    ("message", "place", "when"),
    [
        ("weather in Berlin", "Berlin", None),
        ("what's the weather like in New York tomorrow?", "New York", "tomorrow"),
        ("Wie wird das Wetter morgen in Frankfurt am Main?", "Frankfurt am Main", "morgen"),
        ("Regnet es morgen?", None, "morgen"),
    ],
)
def test_a_question_about_the_weather_names_its_place_and_time(message, place, when):
    assert order(message) == WeatherQuery(place, when)


@pytest.mark.parametrize(
    ("argument", "place", "when"),
    [
        ("", None, None),
        ("Berlin tomorrow 3pm", "Berlin", "tomorrow 3pm"),
        ("morgen Bad Homburg", "Bad Homburg", "morgen"),
        ("Sun Valley", "Sun Valley", None),
        ("10115", "10115", None),
    ],
)
def test_the_weather_command_takes_a_place_and_a_time_in_either_order(argument, place, when):
    assert split_weather_query(argument, "en-US") == WeatherQuery(place, when)


@pytest.mark.parametrize(
    "message",
    [
        "don't cancel the dentist",
        "cancel the hike if it rains",
        "cancel it",
        "move the dentist to a better day",
        "what is love",
        "my birthday tomorrow",
        "weather is nice today",
    ],
)
def test_anything_less_plain_is_no_order(message):
    assert order(message) is None
