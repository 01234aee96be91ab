"""What an appointment has beside its title and time: a place, and reminders before it."""

from datetime import timedelta

from scheduler.phrases.days import duration
from scheduler.phrases.language import Text
from scheduler.phrases.meaning import Meaning
from scheduler.phrases.tokens import Spacing
from scheduler.phrases.wording import Wording

_LONGEST_PLACE = 6  # tokens


def find_leads(words: Text) -> tuple[tuple[timedelta, ...], set[int]]:
    """The lengths in "remind me a day and an hour before", and the tokens that ask for them."""
    leads: set[timedelta] = set()
    taken: set[int] = set()
    for span in words.spans("lead_request"):
        matches = words.language.rules["lead_request"].match(words, span.start)
        lengths = next(Meaning(**features).earlier for end, features in matches if end == span.stop)
        found = [duration((length,)) for length in lengths]
        if span.start not in taken and None not in found:
            leads.update(lead for lead in found if lead is not None)
            taken.update(span)
    return tuple(sorted(leads, reverse=True)), taken


def drop_place(words: Text, wording: Wording) -> str | None:
    """Takes the "in Munich" off the end of a title. Only a name counts, which its capital shows."""
    for index, at in list(enumerate(wording.kept))[1:][-_LONGEST_PLACE - 1 :]:
        place = wording.kept[index + 1 :]
        if not place or words.end_of("in_place", at) != at + 1 or place != list(range(at + 1, place[-1] + 1)):
            continue
        tokens = [words.tokens[each] for each in place]
        is_name = all(token.capital or not token.text[0].isalpha() for token in tokens) and tokens[0].capital
        if is_name and tokens[0].gap != Spacing.PAUSE:
            wording.drop([at, *place])
            wording.trim()
            return words.written(range(place[0], place[-1] + 1)).removesuffix(".")
    return None
