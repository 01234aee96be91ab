"""People's words for times and repeats, in German and English.

`grammars/` turns words into a `Meaning`, and `resolve` turns that into a `Reading`. Throughout, `now`
is the aware moment at which the words were written, and `locale` is "de", "en-US" or "en-GB".
"""

from scheduler.phrases.claims import without_claims, without_deeds, without_sentences
from scheduler.phrases.conditions import weather_demand
from scheduler.phrases.cues import (
    calls_off,
    companions,
    directed_shift,
    is_bare,
    is_filler,
    is_prose,
    lead_times,
    prose_languages,
    shifts,
    speaks_of,
    speaks_of_all,
    speaks_of_length,
)
from scheduler.phrases.excerpts import as_a_move, before_reminding, before_source, before_target, with_days_apart
from scheduler.phrases.intent import (
    asks_for_information,
    asks_for_write,
    is_small_talk,
    may_be_new_entry,
    sole_order,
    without_correcting_words,
)
from scheduler.phrases.places import sole_place
from scheduler.phrases.reader import read, read_duration, read_parts
from scheduler.phrases.reading import Reading, Unreadable
from scheduler.phrases.requests import Request, plain_request, split_request
from scheduler.phrases.search import clauses, mentions, without_times

__all__ = [
    "Reading",
    "Request",
    "Unreadable",
    "as_a_move",
    "asks_for_information",
    "asks_for_write",
    "before_reminding",
    "before_source",
    "before_target",
    "calls_off",
    "clauses",
    "companions",
    "directed_shift",
    "is_bare",
    "is_filler",
    "is_prose",
    "is_small_talk",
    "lead_times",
    "may_be_new_entry",
    "mentions",
    "plain_request",
    "prose_languages",
    "read",
    "read_duration",
    "read_parts",
    "shifts",
    "sole_order",
    "sole_place",
    "speaks_of",
    "speaks_of_all",
    "speaks_of_length",
    "split_request",
    "weather_demand",
    "with_days_apart",
    "without_claims",
    "without_correcting_words",
    "without_deeds",
    "without_sentences",
    "without_times",
]
