import io

import pytest
from PIL import Image

from bot.views.drawing import Canvas, Font, printable

FONT = Font(24)


@pytest.mark.parametrize(
    "text", ["Größe, œuvre, año, coração", "Зустріч із ґаздою, її є", "Ёлка № 5", "Łódź – İzmir · 5 €", "Wait…", "m²"]
)
def test_latin_and_cyrillic_are_printed(text):
    assert printable(text) == text


@pytest.mark.parametrize(
    ("text", "printed"),
    [
        ("🎂 Party 👨‍👩‍👧 ❤️", "Party"),
        ("Call 田中さん back", "Call … back"),
        ("Cafe\u0301", "Café"),
        ("two\nlines\x00", "two lines"),
    ],
)
def test_what_the_font_lacks_is_never_a_box(text, printed):
    assert printable(text) == printed


def test_text_is_wrapped_between_words_and_cut_short_at_the_end():
    width = FONT.width("Parents and")
    assert FONT.wrap("Parents and pupils", width, 3) == ["Parents and", "pupils"]
    assert FONT.wrap("Parents and pupils meet in the hall", width, 2) == ["Parents and", "pupils me…"]


def test_a_word_that_is_wider_than_a_line_is_broken():
    lines = FONT.wrap("Vorsorgeuntersuchung", 120, 5)
    assert "".join(lines).replace("-", "") == "Vorsorgeuntersuchung"
    assert all(FONT.width(line) <= 120 for line in lines)


def test_a_picture_has_the_size_that_was_asked_for():
    canvas = Canvas(300, 200)
    canvas.box((0, 0, 100, 100), "#ff0000")
    picture = Image.open(io.BytesIO(canvas.png()))
    assert (picture.size, picture.getpixel((50, 50))) == ((300, 200), (255, 0, 0))
