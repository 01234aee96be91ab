"""People's words for times and repeats, in German and English.

`grammars/` turns words into a `Meaning`, and `resolve` turns that into a `Reading`. Throughout, `now`
is the aware moment at which the words were written, and `locale` is "de", "en-US" or "en-GB".
"""

from scheduler.phrases.intent import may_be_new_entry, without_correcting_words
from scheduler.phrases.reader import read, read_duration, read_parts
from scheduler.phrases.reading import Doubt, Reading, Unreadable
from scheduler.phrases.requests import Request, plain_request, split_request

__all__ = [
    "Doubt",
    "Reading",
    "Request",
    "Unreadable",
    "may_be_new_entry",
    "plain_request",
    "read",
    "read_duration",
    "read_parts",
    "split_request",
    "without_correcting_words",
]
