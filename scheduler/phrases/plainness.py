"""Whether a free message plainly asks for one reminder, and for nothing that needs judgement."""

from dataclasses import dataclass

from scheduler.phrases.language import Text
from scheduler.phrases.search import Mention
from scheduler.phrases.timing import Timing
from scheduler.phrases.tokens import Spacing
from scheduler.phrases.wording import Wording

_STRAY_WORDS = 3  # how far into a request glue still shows that the words before it were not its text


@dataclass(frozen=True)
class Trigger:
    """The words that ask for a reminder."""

    start: int
    end: int
    taken: set[int]  # with the courtesies around them, and the "erinnern" that German puts last


def find_trigger(words: Text) -> Trigger | None:
    """Only greetings and a time may come before it."""
    at = 0
    taken: set[int] = set()
    while at < words.size:
        if end := words.end_of("trigger", at):
            return _with_courtesies(words, at, end, taken)
        if end := words.end_of("trigger_with_verb_last", at):
            verb = next((verb for verb in words.spans("verb_last") if verb.start >= end), None)
            if verb and not words.end_of("trigger", verb.start):
                return _with_courtesies(words, at, end, taken | set(verb))
        if end := words.end_of("opener", at) or (words.tokens[at].is_sign and at + 1):
            taken.update(range(at, end))
        elif not (end := max((end for end, _ in words.phrases(at)), default=0)):
            return None
        at = end
    return None


def is_plain(words: Text, trigger: Trigger, found: list[Mention], timing: Timing) -> bool:
    timed = {at for mention in found for at in mention.span}
    if not (trigger.taken | timed).issuperset(range(trigger.end)):
        return False
    if any(each.start < trigger.end and each.meaning.later and each.meaning.loose for each in found):
        return False  # "30 minute reminder" is a lead time
    if words.end_of("noun_trigger", trigger.start) and words.has("change"):
        return False  # "Erinnerung für morgen löschen"
    insisting = {at for span in words.spans("insist") for at in span}
    wording = Wording(words, trigger.taken | timing.positions | insisting)
    body = list(wording.kept)
    wording.trim()
    return not (
        wording.is_only("pronoun")
        or _needs_judgement(words, timed, body, trigger.end)
        or _opens_oddly(words, found, timing, body)
    )


def _with_courtesies(words: Text, start: int, end: int, taken: set[int]) -> Trigger:
    while words.end_of("polite", end) and not words.end_of("piece", end):
        end += 1
    return Trigger(start, end, taken | set(range(start, end)))


def _needs_judgement(words: Text, timed: set[int], body: list[int], first: int) -> bool:
    """Whether anything in the `body`, the tokens that are neither trigger nor time, bears on the request."""
    embedded = {end for _, end in words.find("embedded_question")}
    embedded |= {end + 2 for _, end in words.find("asking")}  # "ask Bob if"
    question_marks = [at for at in body if words.keys[at] == "?"]
    return (
        any(span.stop not in embedded for span in words.spans("condition") if not timed.issuperset(span[-1:]))
        or any(start > first for start, _ in words.find("second_request"))
        or any(start in body and end - start > 1 for start, end in words.find("trigger"))
        or any(words.past("closer", at) < words.size for at in question_marks)
        or (bool(question_marks) and any(words.tokens[at].capital for at, _ in words.find("question")))
    )


def _opens_oddly(words: Text, found: list[Mention], timing: Timing, body: list[int]) -> bool:
    """Whether the first words of the body are about the request, and not its text."""
    timed = {at for mention in found for at in mention.span}
    spoken = [at for at in body if not words.tokens[at].is_sign and not words.end_of("polite", at)]
    if not spoken:
        return False
    opening = spoken[0]
    for start, end in words.find("negation"):
        in_text = words.end_of("negation_in_text", start) or words.end_of("negation_in_text", start - 1)
        denies_time = any(end == mention.start for mention in found)
        if start not in timed and (denies_time or (not in_text and start in (opening, spoken[-1]))):
            return True
    if words.end_of("question", opening):
        return True
    if words.end_of("topic_glue", opening):  # in "tomorrow about the meeting at 3", 3 is the meeting's time
        moments = [each for each in timing.used if each.reading and not (each.meaning.since or each.meaning.repeats)]
        return len({moment.start < opening for moment in moments}) > 1
    if any(words.end_of(rule, opening) for rule in ("glue", "negation_in_text", "text_opener")):
        return False
    # In "remind me soonish at 9 to call", the word before the glue was meant as part of the time.
    set_off = words.tokens[opening].gap == Spacing.PAUSE or words.tokens[opening - 1].is_sign
    is_stray = not set_off and not words.tokens[opening].is_number
    return is_stray and any(words.end_of("glue", at) for at in spoken[1:-1][:_STRAY_WORDS])
