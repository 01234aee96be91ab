"""To-dos in people's words: their list, their priority and when they are due."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import pairwise

from scheduler.phrases.days import duration
from scheduler.phrases.details import find_leads
from scheduler.phrases.language import Text, in_each_language
from scheduler.phrases.lines import unbulleted
from scheduler.phrases.meaning import Meaning
from scheduler.phrases.patterns import TooInvolved
from scheduler.phrases.requests import Request, split_request
from scheduler.phrases.tokens import Spacing, fold
from scheduler.phrases.wording import Wording
from scheduler.time.schedule import AfterDone

_LONGEST_NAME = 3  # words
_MONTHS = {"month": 1, "year": 12}


@dataclass(frozen=True)
class Todo:
    text: str  # with the words of its time, should those be in doubt
    request: Request  # the same words, taken apart into a title and a time
    list_name: str | None = None
    important: bool | None = None  # False: less so than usual
    wait: AfterDone | None = None

    @property
    def is_clear(self) -> bool:
        return not (self.request.unread or self.request.omission or self.request.refusal)


@dataclass(frozen=True)
class ListMention:
    span: range
    name: str | None  # None is the main list


def split_todos(text: str, now: datetime, locale: str, lists: Collection[str] = ()) -> list[Todo]:
    """For the argument of a command: one a line. A first line such as "shopping:" names their list."""
    lines = unbulleted(text)
    heading, colon, rest = lines[0].partition(":") if lines else ("", "", "")
    name = named_list(heading, locale, lists) if colon else None
    if colon and not (name or rest) and lines[1:]:
        if split_request(heading, now, locale).when:
            return [read_todo(f"{heading} {line}", now, locale) for line in lines[1:]]
        name = ListMention(range(0), heading.strip())
    if not name:
        return [
            todo for line in lines for todo in _onto_list(line, now, locale, lists) or [read_todo(line, now, locale)]
        ]
    titles = (_parts(rest, locale) if name.name else [rest.strip()]) + lines[1:]
    return [replace(read_todo(title, now, locale), list_name=name.name) for title in titles if title]


def plain_todos(text: str, now: datetime, locale: str, lists: Collection[str] = ()) -> list[Todo]:
    """What a free message asks to be added in so many words: to a list, as a to-do, or as a repeat after done."""
    with suppress(TooInvolved):
        for words in in_each_language(text, locale):
            start = words.past("opener", 0)
            if (end := words.end_of("todo_trigger", start)) and end < words.size:
                return split_todos(text[words.tokens[end - 1].end :], now, locale, lists)
            if words.has("after_done") and not words.has("condition") and not words.end_of("no_entry", start):
                chore = read_todo(text, now, locale)
                return [chore] if chore.wait and chore.request.text else []
        heading, colon, _ = text.partition(":")
        if colon and named_list(heading, locale, lists):
            return split_todos(text, now, locale, lists)
        return _onto_list(text, now, locale, lists)
    return []


def implied_todo(text: str, now: datetime, locale: str) -> Todo | None:
    """A thing with a deadline, as in "VAT return by Friday", or "I need to …" with no time at all."""
    with suppress(TooInvolved):
        for words in in_each_language(text, locale) if "?" not in text else ():
            end = words.end_of("need", words.past("opener", 0))
            if end and end < words.size and not (words.has("condition") or words.has("negation")):
                todo = read_todo(text[words.tokens[end].start :], now, locale)
                return todo if todo.is_clear and (todo.request.is_deadline or not todo.request.when) else None
        todo = read_todo(text, now, locale)
        is_talk = any(
            words.end_of("no_todo", words.past("opener", 0)) or words.has("condition")
            for words in in_each_language(text, locale)
        )
        return todo if todo.request.is_deadline and todo.request.is_understood and not is_talk else None
    return None


def read_todo(text: str, now: datetime, locale: str) -> Todo:
    try:
        views = [_Marks(words) for words in in_each_language(text, locale)]
    except TooInvolved:
        return Todo(text, Request(text))
    marks = max(views, key=lambda view: len(view.taken))
    rest = Wording(marks.words, marks.taken).text() if marks.taken else text
    request = split_request(rest, now, locale)
    request = replace(request, leads=marks.leads, is_deadline=request.is_deadline or marks.is_deadline)
    return Todo(rest or text, request, marks.tag, marks.important, marks.wait)


def read_chore(text: str, now: datetime, locale: str) -> Todo | None:
    """A to-do whose next time counts from when it was done, if the text asks for one."""
    with suppress(TooInvolved):
        if any(_Marks(words).wait for words in in_each_language(text, locale)):
            return todo if (todo := read_todo(text, now, locale)).wait else None
    return None


def says_no_date(text: str, locale: str) -> bool:
    with suppress(TooInvolved):
        return any(0 < words.size == words.past("no_date", 0) for words in in_each_language(text, locale))
    return False


def named_list(text: str, locale: str, lists: Collection[str]) -> ListMention | None:
    """If the text is the name of a list and no more."""
    with suppress(TooInvolved):
        for words in in_each_language(text, locale):
            if (found := list_at(words, 0, lists)) and found.span.stop == words.size:
                return found
    return None


def list_at(words: Text, start: int, lists: Collection[str]) -> ListMention | None:
    """A list of the chat under any of its names, or a new one that is called a list."""
    if end := words.end_of("main_list", start):
        return ListMention(range(start, end), None)
    if words.tokens[start].is_sign or words.end_of("filler", start) or words.end_of("other_list", start):
        return None
    known = {_stem(words, name): name for name in lists}
    found = None
    for stop in range(start + 1, min(start + _LONGEST_NAME, words.size) + 1):
        if not words.is_plain_word(stop - 1) and stop > start + 1:
            break
        name, end = words.written(range(start, stop)).rstrip("."), words.end_of("list_word", stop)
        stem = _stem(words, name)
        if end or stem != fold(name):
            return ListMention(range(start, end or stop), known.get(stem, name))
        found = ListMention(range(start, stop), known[stem]) if stem in known else found
    return found


def lists_after(words: Text, rule: str, lists: Collection[str]) -> Iterator[ListMention]:
    """Each list that is named behind the rule's words, together with them."""
    for span in words.spans(rule):
        if found := list_at(words, span.stop, lists):
            yield replace(found, span=range(span.start, found.span.stop))


class _Marks:
    """What a to-do says beside its title and its time."""

    def __init__(self, words: Text) -> None:
        self.words = words
        self.leads, self.taken = find_leads(words)
        self.wait = self._take_wait()
        self.is_deadline = self._take_before_time("due_word")
        if self.wait:
            self._take_before_time("first_word")
        self.important = False if self._take_aside("unimportant") else True if self._take_aside("important") else None
        last = words.written(range(words.size - 1, words.size)) if words.size > 1 else ""
        self.tag = last[1:] if last.startswith("#") and last[1:] else None
        self.taken |= {words.size - 1} if self.tag else set()

    def _take_wait(self) -> AfterDone | None:
        for span in self.words.spans("after_done")[:1]:
            matches = self.words.language.rules["after_done"].match(self.words, span.start)
            if wait := _wait(next(Meaning(**features).lasting for end, features in matches if end == span.stop)):
                self.taken.update(span)
                return wait
        return None

    def _take_before_time(self, rule: str) -> bool:
        spans = [span for span in self.words.spans(rule) if span.start and self.words.phrases(span.stop)]
        self.taken.update(at for span in spans for at in span)
        return bool(spans)

    def _take_aside(self, rule: str) -> bool:
        """Only what stands apart counts: "sort important papers" keeps its word."""
        tokens = self.words.tokens

        def is_apart(span: range) -> bool:
            if tokens[span.start].gap == Spacing.NONE:  # "Call Mum!"
                return False
            opens = span.start == 0 and (tokens[span.stop - 1].is_sign or tokens[span.stop].gap == Spacing.PAUSE)
            is_set_off = tokens[span.start].gap == Spacing.PAUSE or self.words.keys[span.start] in ("!", "p")
            return opens or (tokens[span.stop].gap == Spacing.PAUSE and (is_set_off or len(span) > 1))

        found = {at for span in self.words.spans(rule) if is_apart(span) for at in span}
        self.taken |= found
        return bool(found)


def _wait(lengths: tuple[Meaning, ...]) -> AfterDone | None:
    if not (length := duration(lengths)):
        months = sum(each.amount * _MONTHS.get(each.unit or "", 0) for each in lengths)
        is_whole = months == int(months) > 0 and all(each.unit in _MONTHS for each in lengths)
        return AfterDone(months=int(months)) if is_whole else None
    if all(each.unit in ("day", "week") for each in lengths) and not length % timedelta(1):
        return AfterDone(days=length.days)
    return AfterDone(minutes=minutes) if (minutes := length // timedelta(minutes=1)) else None


def _onto_list(text: str, now: datetime, locale: str, lists: Collection[str]) -> list[Todo]:
    """As in "add eggs and milk to the shopping list". German may leave the verb out, or put it last."""
    for words in in_each_language(text, locale):
        start = words.past("todo_opener", 0)
        verb = words.end_of("add", start)
        if words.has("condition") or words.has("negation") or words.has("trigger"):
            continue
        for found in lists_after(words, "onto", lists):
            closing = words.past("for_day", words.past("add_closing", found.span.stop))
            is_asked = verb or (words.language.capitalises_nouns and not words.end_of("no_entry", start))
            if not is_asked or (not verb and words.end_of("no_todo", start)):
                continue
            wording = Wording(words, [*range(verb or start), *range(found.span.start, words.size)])
            wording.trim()
            tail = text[words.tokens[closing].start :] if words.past("closer", closing) < words.size else ""
            if not wording.kept or wording.is_only("pronoun") or (tail and read_todo(tail, now, locale).request.text):
                continue
            titles = _parts(wording.text(), locale) if found.name else [wording.text()]
            asked = [replace(read_todo(f"{t} {tail}".strip(), now, locale), list_name=found.name) for t in titles]
            return asked if all(todo.request.text for todo in asked) else []
    return []


def _parts(text: str, locale: str) -> list[str]:
    """The things of an enumeration. The comma of "1,5 l" and the "and" of a quotation part nothing."""
    cuts = {
        (extent.start, extent.stop)
        for words in in_each_language(text, locale)
        for extent in map(words.extent, words.spans("and"))
        if text[extent.start - 1 : extent.start].isspace() and text[extent.stop : extent.stop + 1].isspace()
    }
    quoted = [range(t.start, t.end) for t in next(in_each_language(text, locale)).tokens]
    cuts |= {m.span() for m in re.finditer(r"[,;\n]", text) if not any(m.start() in each for each in quoted)}
    edges = [(0, 0), *sorted(cuts), (len(text), len(text))]
    return [part for (_, start), (stop, _) in pairwise(edges) if (part := text[start:stop].strip(' "„“”'))]


def _stem(words: Text, name: str) -> str:
    """One key for "Einkauf", "Einkaufsliste" and "Einkaufszettel"."""
    key = fold(name)
    stems = (key.removesuffix(ending).strip(" -") for ending in words.language.rules["list_ending"].index()[0])
    return min((stem for stem in stems if len(stem) > 3), key=len, default=key)
