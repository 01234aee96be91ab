"""The messages that the source asks the catalogues for."""

from babel.messages.extract import extract_from_dir

from tests.support.process import PROJECT

KEYWORDS = {"say": None, "label": None, "later": None, "plural": (1, 2)}


def messages_in_source():
    return list(dict.fromkeys(message for _, _, message, _, _ in extract_from_dir(PROJECT / "bot", keywords=KEYWORDS)))
