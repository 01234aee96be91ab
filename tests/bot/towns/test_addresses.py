import pytest

from bot.towns.addresses import town_of, zone_of_place

BERLIN, NEW_YORK, LONDON = "Europe/Berlin", "America/New_York", "Europe/London"
MUNICH, BOSTON_S_CAMBRIDGE, ENGLAND_S_CAMBRIDGE = (48.1, 11.6), (42.4, -71.1), (52.2, 0.1)
ON_THE_MAIN, ON_THE_ODER, PARIS = (50.1, 8.7), (52.3, 14.6), (48.9, 2.3)


def position(place, zone=BERLIN):
    town = town_of(place, zone)
    return town and pytest.approx((town.latitude, town.longitude), abs=0.11)


@pytest.mark.parametrize(
    "place",
    [
        "München",
        "Munich",
        "muenchen",
        "MÜNCHEN",
        "Mu\u0308nchen",
        "Múnich",
        "Monaco di Baviera",
        "Munique",
        "Мюнхен",
        "Munich, DE",
        "Munich Germany",
        "Marienplatz 1, München, Deutschland",
        "Marienplatz 1, 80331 München, Bayern, Allemagne",
        "Praxis Dr. Weber\nBerliner Straße 5\nD-80805 München",
        "Leopoldstr. 5 80802 München-Schwabing",
        "Roma, Hamburger Str. 5, München",
        "Park in München",
        "Zahnarzt (München)",
        "München, Raum 12",
        "https://example.org/Hamburg München",
    ],
)
def test_the_ways_to_write_munich(place):
    assert position(place) == MUNICH


@pytest.mark.parametrize(
    ("place", "zone", "expected"),
    [
        ("Cambridge, MA", BERLIN, BOSTON_S_CAMBRIDGE),
        ("Cambridge MA", LONDON, BOSTON_S_CAMBRIDGE),
        ("77 Massachusetts Ave, Cambridge, MA 02139, USA", LONDON, BOSTON_S_CAMBRIDGE),
        ("Cambridge", NEW_YORK, BOSTON_S_CAMBRIDGE),
        ("Cambridge", BERLIN, ENGLAND_S_CAMBRIDGE),
        ("Cambridge, UK", NEW_YORK, ENGLAND_S_CAMBRIDGE),
        ("King's Parade, Cambridge CB2 1ST", NEW_YORK, ENGLAND_S_CAMBRIDGE),
        ("Frankfurt", BERLIN, ON_THE_MAIN),
        ("Frankfurt (Main)", BERLIN, ON_THE_MAIN),
        ("60311 Frankfurt a. M.", BERLIN, ON_THE_MAIN),
        ("Frankfurt (Oder)", BERLIN, ON_THE_ODER),
        ("Frankfurt a. d. Oder", BERLIN, ON_THE_ODER),
        ("Frankfurt/Oder", BERLIN, ON_THE_ODER),
        ("Logenstraße 4, 15230 Frankfurt (Oder), Deutschland", BERLIN, ON_THE_ODER),
        ("Frankfurt an der Oder", BERLIN, ON_THE_ODER),
        ("Frankfurt, Brandenburg", BERLIN, ON_THE_ODER),
        ("Paris", "America/Chicago", PARIS),
        ("Paris, Texas", BERLIN, (33.7, -95.6)),
        ("12 rue de Lyon, 75012 Paris", BERLIN, PARIS),
        ("Seattle, Washington", NEW_YORK, (47.6, -122.3)),
        ("1600 Pennsylvania Avenue NW, Washington, DC 20500", BERLIN, (38.9, -77.0)),
        ("1200 Lincoln, Denver", NEW_YORK, (39.7, -105.0)),
        ("Albany, New York, USA", NEW_YORK, (42.7, -73.8)),
        ("New York", BERLIN, (40.7, -74.0)),
        ("London, ON N6A 3K7", LONDON, (43.0, -81.2)),
        ("St. Louis", NEW_YORK, (38.6, -90.2)),
        ("6370 Kitzbühel", BERLIN, (47.4, 12.4)),
        ("Rothenburg ob der Tauber", BERLIN, (49.4, 10.2)),
        ("Bad Toelz", BERLIN, (47.8, 11.6)),
        ("Dam 1, 1012 JS Amsterdam", BERLIN, (52.4, 4.9)),
        ("Via Roma 1, 20121 Milano MI", BERLIN, (45.5, 9.2)),
        ("00-950 Warszawa", BERLIN, (52.2, 21.0)),
        ("Av. Paulista, 1578 - Bela Vista, São Paulo - SP, 01310-200", "America/Sao_Paulo", (-23.5, -46.6)),
        ("вул. Хрещатик, 1, м. Київ, Україна", "Europe/Kyiv", (50.5, 30.5)),
        ("Бровари", "Europe/Kyiv", (50.5, 30.8)),
        ("Luxembourg, Luxembourg", BERLIN, (49.6, 6.1)),
    ],
)
def test_namesakes_are_told_apart(place, zone, expected):
    assert position(place, zone) == expected


@pytest.mark.parametrize("zone", [BERLIN, NEW_YORK, LONDON, None])
@pytest.mark.parametrize(
    "place",
    [
        "",
        "Onkologie Dr. Weber",
        "Zoom",
        "Home",
        "Office",
        "Casa",
        "Kita",
        "Room 1204",
        "Raum 12",
        "Microsoft Teams Meeting",
        "Berliner Straße 5",
        "Hamburg Street",
        "12 Oxford Road",
        "Rue de Lyon",
        "Via Roma 1",
        "Hotel New York",
        "https://meet.example.org/Berlin",
        "meet.example.org/Berlin",
        "paris@example.org",
        "80331",
        "Deutschland",
        "Florida",
        "Airport",
        "Berlin, MA",
        "Napoli, Hauptstraße 5",
        "Essen, Dorfstraße 1, 12345 Kleinstdorf",
    ],
)
def test_what_names_no_known_town_has_none(place, zone):
    assert town_of(place, zone) is None


@pytest.mark.parametrize(
    ("place", "name"), [("80331 münchen", "München"), ("Munich", "Munich"), ("Frankfurt", "Frankfurt am Main")]
)
def test_a_town_keeps_the_writer_s_language_and_is_spelled_out(place, name):
    assert town_of(place, BERLIN).name == name


@pytest.mark.parametrize(
    ("place", "zone"),
    [
        ("Kufstein", "Europe/Vienna"),
        ("Portland, Maine", NEW_YORK),
        ("San Francisco", "America/Los_Angeles"),
        ("Deutschland", BERLIN),
        ("India", "Asia/Kolkata"),
        ("California", "America/Los_Angeles"),
        ("USA", None),
        ("Xyzzy", None),
    ],
)
def test_the_zone_of_a_place(place, zone):
    assert zone_of_place(place, BERLIN) == zone
