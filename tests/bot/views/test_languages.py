import pytest

from bot.chat.questions import COMMON_ZONES
from bot.tools.zones import zone_called
from bot.views.languages import LOCALES, catalogue, language_called, locale_for, name_of


@pytest.mark.parametrize(
    ("tag", "zone", "locale"),
    [("de-AT", None, "de"), ("de_CH", None, "de"), ("sw", None, "en-GB"), ("en", "America/Chicago", "en-US")],
)
def test_the_phone_chooses_the_language(tag, zone, locale):
    assert locale_for(tag, zone) == locale


@pytest.mark.parametrize(
    ("words", "language"),
    [
        ("German", "de"),
        ("deutsch", "de"),
        ("Englisch", "en"),
        ("EN-us", "en-US"),
        (name_of("en-US"), "en-US"),
        ("sw", None),
    ],
)
def test_a_language_is_known_by_its_tag_and_its_names(words, language):
    assert language_called(words, "de") == language


async def test_the_menu_follows_the_language_that_a_chat_chose(world, me):
    await me.says("/settings")
    await me.presses("Language")
    await me.presses("Deutsch")
    assert world.telegram.chat_menus[me.chat][0] == {"command": "remind", "description": "Erinnerung stellen"}
    await me.says("/undo")
    assert not world.telegram.chat_menus


@pytest.mark.parametrize("locale", LOCALES)
def test_the_zones_that_a_language_offers_exist(locale):
    zones = catalogue(locale).gettext(COMMON_ZONES).split("|")
    assert list(map(zone_called, zones)) == zones
