"""Takes a request apart into what to be reminded of, and when."""

from dataclasses import dataclass
from datetime import datetime

from scheduler.phrases.certainty import Timing, Uncertain, outside, settle
from scheduler.phrases.language import Text, languages
from scheduler.phrases.patterns import TooInvolved
from scheduler.phrases.reading import Reading, Unreadable
from scheduler.phrases.search import Mention, extent, find_times, is_named
from scheduler.phrases.tokens import Spacing, Token, tokenize
from scheduler.phrases.wording import Wording

_STRAY_WORDS = 3  # how far into a request glue still shows that the words before it were not its text


@dataclass(frozen=True)
class Request:
    text: str  # as written, without the trigger, the time and the glue; may be empty
    when: Reading | None  # None: there is no single, certain time in it
    refusal: Unreadable | None = None  # a time was plainly meant, but is impossible
    insist: bool = False


@dataclass(frozen=True)
class _Trigger:
    """The words that ask for a reminder."""

    start: int
    end: int
    taken: set[int]  # with the greetings before them, and the "erinnern" that German puts last


def split_request(text: str, now: datetime, locale: str) -> Request:
    """For the argument of a command, which is known to be a request."""
    tokens = tokenize(text)
    try:
        views = []
        for language in languages(locale):
            words = Text(tokens, language, locale)
            first = words.end_of("trigger", 0) or words.end_of("addressee", 0)
            views.append((words, first, list(find_times(words, now, first, range(first)))))
        words, first, found = max(views, key=lambda view: _recognised(*view))
        wording = Wording(text, words, range(first))
        try:
            _check_other_languages(words, found, [(other, times) for other, _, times in views])
            timing = settle(words, found, now, first)
            if timing.reading and outside(words, "exception", found):
                raise Uncertain
        except Uncertain:
            timing = Timing([])
        return _request(wording, timing)
    except TooInvolved:
        return Request(text.strip(), None)


def plain_request(text: str, now: datetime, locale: str) -> Request | None:
    """None unless the message is plainly one reminder, with nothing that needs judgement."""
    tokens = tokenize(text)
    for language in languages(locale):
        words = Text(tokens, language, locale)
        try:
            if trigger := _trigger(words):
                return _plain(text, tokens, words, trigger, now)
        except (Uncertain, TooInvolved):
            return None
    return None


def _trigger(words: Text) -> _Trigger | None:
    """Only greetings and a time may come before it."""
    at = 0
    taken: set[int] = set()
    while at < words.size:
        if end := words.end_of("trigger", at):
            return _Trigger(at, end, taken | set(range(at, end)))
        if end := words.end_of("trigger_with_verb_last", at):
            verb = next((range(*verb) for verb in words.find("verb_last") if verb[0] >= end), None)
            if verb and not words.end_of("trigger", verb.start):
                return _Trigger(at, end, taken | {*range(at, end), *verb})
        if end := words.end_of("opener", at) or (words.tokens[at].is_sign and at + 1):
            taken.update(range(at, end))
        elif not (end := max((end for end, _ in words.phrases(at)), default=0)):
            return None
        at = end
    return None


def _plain(text: str, tokens: list[Token], words: Text, trigger: _Trigger, now: datetime) -> Request:
    first = trigger.end
    while words.end_of("polite", first) and not words.end_of("piece", first):
        first += 1
    taken = trigger.taken | set(range(trigger.end, first))
    found = list(find_times(words, now, first, taken))
    timed = {at for mention in found for at in range(mention.start, mention.end)}
    if not (taken | timed).issuperset(range(first)):
        raise Uncertain
    if any(each.start < first and each.meaning.later and each.meaning.loose for each in found):
        raise Uncertain  # "30 minute reminder" is a lead time
    others = (Text(tokens, each, words.locale) for each in languages(words.locale) if each != words.language)
    _check_other_languages(words, found, [(other, list(find_times(other, now))) for other in others])
    timing = settle(words, found, now, first)
    wording = Wording(text, words, taken)
    aside = {at for mention in timing.used for at in range(mention.start, mention.end)}
    aside |= {at for match in words.find("insist") for at in range(*match)}
    body = [at for at in wording.kept if at not in aside]
    if _needs_judgement(words, found, timing, body, first) or _opens_oddly(words, found, timing, body):
        raise Uncertain
    if words.end_of("noun_trigger", trigger.start) and words.has("change"):
        raise Uncertain  # "Erinnerung für morgen löschen"
    request = _request(wording, timing)
    if wording.is_only("pronoun") or (not request.text and not timing.used):
        raise Uncertain
    return request


def _request(wording: Wording, timing: Timing) -> Request:
    for mention in timing.used:
        wording.drop(range(mention.start, mention.end))
    insist = wording.drop_all("insist")
    wording.trim()
    return Request(wording.text(), timing.reading, timing.refusal, insist)


def _recognised(words: Text, first: int, found: list[Mention]) -> int:
    """How much of the request a language accounts for."""
    glued = any(words.end_of("glue", at) for at in (first, *(mention.end for mention in found)))
    spans = [extent(words, mention) for mention in found if mention.reading or mention.refusal]
    return sum(end - start for start, end in spans) + first + glued


def _check_other_languages(words: Text, found: list[Mention], views: list[tuple[Text, list[Mention]]]) -> None:
    """In "tomorrow um 9" neither language sees all of the time."""
    spans = [extent(words, mention) for mention in found]
    for other, times in views:
        for mention in times:
            start, end = extent(other, mention)
            apart = all(end <= left or right <= start for left, right in spans)
            if apart and mention.reading and not mention.meaning.loose and not _is_named(words, start):
                raise Uncertain


def _is_named(words: Text, position: int) -> bool:
    return any(is_named(words, at) for at, token in enumerate(words.tokens) if token.start == position)


def _needs_judgement(words: Text, found: list[Mention], timing: Timing, body: list[int], first: int) -> bool:
    """Whether anything in the `body`, the tokens that are neither trigger nor time, bears on the request."""
    embedded = {end for _, end in words.find("embedded_question")}
    embedded |= {end + 2 for _, end in words.find("asking")}  # "ask Bob if"
    question_marks = [at for at in body if words.keys[at] == "?"]
    unread = ("lead_time", "vague_time", "vague_day") if not timing.used else ()
    return (
        any(end not in embedded for _, end in outside(words, "condition", found))
        or any(start > first for start, _ in words.find("second_request"))
        or any(start in body and end - start > 1 for start, end in words.find("trigger"))
        or any(outside(words, rule, found) for rule in unread)
        or any(words.past("closer", at) < words.size for at in question_marks)
        or (bool(question_marks) and any(words.tokens[at].capital for at, _ in words.find("question")))
        or any(words.end_of("or", mention.end) for mention in found)
    )


def _opens_oddly(words: Text, found: list[Mention], timing: Timing, body: list[int]) -> bool:
    """Whether the first words of the body are about the request, and not its text."""
    spoken = [at for at in body if not words.tokens[at].is_sign and not words.end_of("polite", at)]
    if not spoken:
        return False
    opening = spoken[0]
    for start, end in outside(words, "negation", found):
        in_text = words.end_of("negation_in_text", start) or words.end_of("negation_in_text", start - 1)
        if any(end == mention.start for mention in found) or (not in_text and start in (opening, spoken[-1])):
            return True
    if words.end_of("question", opening):
        return True
    if words.end_of("topic_glue", opening):  # in "tomorrow about the meeting at 3", 3 is the meeting's time
        return len({mention.start < opening for mention in timing.used if mention.reading}) > 1
    if words.end_of("glue", opening) or words.end_of("negation_in_text", opening):
        return False
    # In "remind me soonish at 9 to call", the word before the glue was meant as part of the time.
    set_off = words.tokens[opening].gap == Spacing.PAUSE or words.tokens[opening - 1].is_sign
    return not set_off and any(words.end_of("glue", at) for at in spoken[1:-1][:_STRAY_WORDS])
