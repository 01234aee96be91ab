from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from bot.views import cards
from bot.views.translator import Translator
from storage.enums import ItemKind
from storage.tables import Item, JournalEntry

NOW = datetime(2027, 3, 2, tzinfo=UTC)


def test_undo_never_names_nothing():
    say = Translator("en", ZoneInfo("UTC"), NOW)
    briefing = Item(chat_id=1, number=0, uid="", kind=ItemKind.BRIEFING, title="", schedule="")
    entry = JournalEntry(chat_id=1, turn_id=1, source_message=None, at=NOW, before=None, item=briefing)
    assert "briefing" in cards.taken_back(say, [entry]).lower()
    assert cards.taken_back(say, []) == "↩️ Taken back."
