"""Takes a request apart into what to be reminded of, and when."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime

from scheduler.phrases.certainty import Timing, Uncertain, outside, settle
from scheduler.phrases.language import Text, languages
from scheduler.phrases.patterns import TooInvolved
from scheduler.phrases.reading import Reading, Unreadable
from scheduler.phrases.search import Mention, extent, find_times
from scheduler.phrases.tokens import Gap, Token, tokenize
from scheduler.phrases.wording import Wording

_ANY_MOMENT = datetime(2028, 1, 1, tzinfo=UTC)  # for asking whether words name a time at all
_STRAY_WORDS = 3  # how far into a request glue still shows that the words before it were not its text


@dataclass(frozen=True)
class Request:
    text: str  # as written, without the trigger, the time and the glue; may be empty
    when: Reading | None  # None: there is no single, certain time in it
    refusal: Unreadable | None = None  # a time was plainly meant, but is impossible
    insist: bool = False


def split_request(text: str, now: datetime, locale: str) -> Request:
    """For the argument of a command, which is known to be a request."""
    tokens = tokenize(text)
    try:
        views = []
        for language in languages(locale):
            words = Text(tokens, language, locale)
            first = words.end_of("trigger", 0) or words.end_of("addressee", 0)
            views.append((words, first, list(find_times(words, now, first))))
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


def asks_for_write(text: str) -> bool:
    """Whether the person asks to keep, book, change or cancel something."""
    tokens = tokenize(text)
    views = [Text(tokens, language, "") for language in languages("")]
    try:
        asking: set[int] = set()
        for sentence in _sentences(text, tokens):
            for words in views:
                inside = [at for at in range(words.size) if words.tokens[at].start in sentence]
                if inside and words.end_of("inquiry", _past(words, "opener", inside[0])):
                    asking.update(sentence)
        if any(words.tokens[at].start not in asking for words in views for at, _ in words.find("write")):
            return True
        if asking or "?" in text or any(next(words.find("small_talk"), None) for words in views):
            return False
        # A bare statement such as "dentist tomorrow at 10" is meant to be kept.
        return any(
            mention.reading and (mention.reading.has_time or mention.meaning.days_ahead != 0)
            for words in views
            for mention in find_times(words, _ANY_MOMENT)
        )
    except TooInvolved:
        return False


def _sentences(text: str, tokens: list[Token]) -> Iterator[range]:
    """Of the first few, in characters. Later ones count as part of the last."""
    ends = [token.end for token in tokens if text[token.end - 1] in "?!." and token.text != "."][:8]
    yield from map(range, [0, *ends], [*ends, len(text)])


def _past(words: Text, rule: str, at: int) -> int:
    """The position after any signs and any matches of the rule."""
    while at < words.size and (end := words.end_of(rule, at) or (words.tokens[at].is_sign and at + 1)):
        at = end
    return at


def _trigger(words: Text) -> list[range] | None:
    """The tokens that ask for a reminder. Only greetings and a time may come before them."""
    at = 0
    lead: list[range] = []
    while at < words.size:
        if end := words.end_of("trigger", at):
            return [*lead, range(at, end)]
        if end := words.end_of("trigger_with_verb_last", at):
            verbs = [range(*verb) for verb in words.find("verb_last") if verb[0] >= end]
            if verbs:
                return [*lead, range(at, end), verbs[0]]
        if end := words.end_of("opener", at) or (words.tokens[at].is_sign and at + 1):
            lead.append(range(at, end))
        elif not (end := max((end for end, _ in words.phrases(at)), default=0)):
            return None
        at = end
    return None


def _plain(text: str, tokens: list[Token], words: Text, trigger: list[range], now: datetime) -> Request:
    heads = [part for part in trigger if not words.end_of("verb_last", part.start)]
    first = heads[-1].stop
    while words.end_of("polite", first):
        first += 1
    taken = {at for part in trigger for at in part} | set(range(heads[-1].stop, first))
    found = [mention for mention in find_times(words, now, first) if mention.start not in taken]
    timed = {at for mention in found for at in range(mention.start, mention.end)}
    if not (taken | timed).issuperset(range(first)):
        raise Uncertain
    others = (Text(tokens, each, words.locale) for each in languages(words.locale) if each != words.language)
    _check_other_languages(words, found, [(other, list(find_times(other, now))) for other in others])
    timing = settle(words, found, now, first)
    wording = Wording(text, words, taken)
    _check_nothing_bears_on_it(words, found, timing, wording, first)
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


def _check_other_languages(
    words: Text, found: list[Mention], views: list[tuple[Text, list[Mention]]]
) -> None:
    """In "tomorrow um 9" neither language sees all of the time."""
    spans = [extent(words, mention) for mention in found]
    for other, times in views:
        for mention in times:
            start, end = extent(other, mention)
            apart = all(end <= left or right <= start for left, right in spans)
            if apart and mention.reading and not mention.meaning.loose and not _is_named(words, start):
                raise Uncertain


def _is_named(words: Text, position: int) -> bool:
    at = next((at for at, token in enumerate(words.tokens) if token.start == position), 0)
    return at > 0 and words.end_of("namer", at - 1) == at


def _check_nothing_bears_on_it(
    words: Text, found: list[Mention], timing: Timing, wording: Wording, first: int
) -> None:
    timed = {at for mention in timing.used for at in range(mention.start, mention.end)}
    insisting = {at for match in words.find("insist") for at in range(*match)}
    rest = [at for at in wording.kept if at not in timed and at not in insisting]
    spoken = [at for at in rest if not words.tokens[at].is_sign and not words.end_of("polite", at)]
    embedded = {end for _, end in words.find("embedded_question")}
    if (
        any(end not in embedded for _, end in outside(words, "condition", found))
        or any(start > first for start, _ in words.find("second_request"))
        or any(start in rest and end - start > 1 for start, end in words.find("trigger"))
        or (not timing.used and (outside(words, "lead_time", found) or outside(words, "vague_time", found)))
        or any(words.keys[at] == "?" and _past(words, "closer", at) < words.size for at in rest)
    ):
        raise Uncertain
    if not spoken:
        return
    opening = spoken[0]
    starts, ends = ({mention.start for mention in found}, {mention.end for mention in found})
    for start, end in outside(words, "negation", found):
        in_text = words.end_of("negation_in_text", start) or words.end_of("negation_in_text", start - 1)
        if end in starts or (not in_text and start in (opening, spoken[-1])):
            raise Uncertain
    if words.end_of("question", opening):
        raise Uncertain
    if any(words.end_of("or", at) for at in ends):
        raise Uncertain
    if not words.end_of("glue", opening) and not words.end_of("negation_in_text", opening):
        # "Remind me sometime-ish at 9 to call": words before the glue were meant as part of the time.
        stray = [at for at in spoken[1 : _STRAY_WORDS + 1] if at != spoken[-1] and words.end_of("glue", at)]
        paused = words.tokens[opening].gap == Gap.PAUSE or words.tokens[opening - 1].is_sign
        if stray and not paused:
            raise Uncertain
    elif words.end_of("topic_glue", opening) and len({each.start < opening for each in timing.used}) > 1:
        raise Uncertain  # in "tomorrow about the meeting at 3", 3 is the meeting's time
