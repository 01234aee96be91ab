"""What the person's own words name. A model's arguments are held against it."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property

from rapidfuzz import fuzz, utils

from bot.assistant.transcript import Dialogue
from bot.chat.scene import Scene
from scheduler import phrases
from scheduler.phrases import Reading, Unreadable
from storage import conversation

RECENT_TURNS = 3
ALIKE = 85
LEAD_WORDS = 6
A_DAY = 24 * 60

_FILLER = re.compile(
    "an?|the|my|your|at|in|on|to|for|of|with|and|appointment|d(er|ie|as|en)|[aiu]m|zu[mr]?|beim?|mit|und|termin"
)
_BEFORE = re.compile(r"\b(before\w*|ahead|earlier|prior|in advance|vorher|davor|zuvor|vor|früher|im voraus)\b")
_REMINDING = re.compile(
    r"remind|alert|alarm|notif|warn|heads.up|nudge|\bping|\bnag|wake|forget|remember|let me|tell me"
    r"|erinner|weck|bescheid|verg[ei]ss|denk"
)
_REPEATING = re.compile(r"\b(every|each|per|repeat\w*|jede\w*|alle|immer|pro|wiederhol\w*|\w+ly|\w+lich\w*|\w+tags)\b")
_ALL = re.compile(r"\b(all|everything|both|alles?|beide)\b(?! (day|\d))")
_CONDITION = re.compile(r"\b(if|unless|provided|permitting|long as|wenn|falls|sofern|solange|bei)\b")
_WEATHER = re.compile(r"\b(weather|rain\w*|sunny|dry|snow\w*|\w*wetter|reg(en|net)|sonn(e|ig)|trocken|schne(e|it))\b")


@dataclass(frozen=True)
class Evidence:
    scene: Scene
    dialogue: Dialogue

    @property
    def has_findings(self) -> bool:
        found = self.dialogue.results_of("find_items", "find_free_time")
        return any(result.get("items") or result.get("free") for result in found)

    @property
    def is_all_there_is(self) -> bool:
        """The bot sees a request in these words, and the model has found nothing else to go on."""
        return self.dialogue.wants_write and not self.has_findings

    @cached_property
    def texts(self) -> list[str]:
        """This message, then the questions and messages that led up to it."""
        texts = [self.dialogue.said]
        for exchange in conversation.recall(self.scene.tx, self.scene.chat)[: -RECENT_TURNS - 1 : -1]:
            earlier = Dialogue.model_validate(exchange.data)
            texts += [step.text for step in earlier.steps[-1:] if "?" in step.text]
            if not earlier.unfinished:
                break
            texts.append(earlier.said)
        return texts

    @cached_property
    def times_now(self) -> list[Reading]:
        return self._times_in(self.dialogue.said)

    @cached_property
    def times(self) -> list[Reading]:
        return self.times_now + [reading for text in self.texts[1:] for reading in self._times_in(text)]

    @property
    def readings(self) -> list[Reading]:
        """With the second reading of each doubtful phrase."""
        return [option for reading in self.times for option in (reading, reading.other) if option]

    @cached_property
    def leads(self) -> set[int]:
        """In minutes, from the words before each "before". None at all if they are a list: "10 and 30 minutes"."""
        text, leads = self._text, set()
        for cue in list(_BEFORE.finditer(text))[:10]:
            words = text[: cue.start()].split()[-LEAD_WORDS:]
            lengths = {first: self._minutes(words[first:]) for first in range(len(words))}
            found = {first: minutes for first, minutes in lengths.items() if minutes is not None}
            if any(first and words[first - 1] in ("and", "und") for first in found):
                return set()
            leads.update(list(found.values())[:1])
        return leads

    @property
    def speaks_of_reminding(self) -> bool:
        return bool(_BEFORE.search(self._text) or _REMINDING.search(self._text))

    @property
    def reminder_leads(self) -> set[int]:
        return self.leads if _REMINDING.search(self._text) else set()

    @property
    def counts_days_back(self) -> bool:
        """As in "the day before": then the day that is meant is not the one that is named."""
        return bool(_BEFORE.search(self._text)) and max(self.leads, default=A_DAY) >= A_DAY

    @property
    def speaks_of_repeating(self) -> bool:
        return any(reading.rules for reading in self.times) or bool(_REPEATING.search(self._text))

    @property
    def speaks_of_all(self) -> bool:
        return self.dialogue.wants_write and bool(_ALL.search(self._text))

    @property
    def depends_on_weather(self) -> bool:
        said = self.dialogue.said.lower()
        return bool(_CONDITION.search(said) and _WEATHER.search(said))

    def quotes(self, words: str | None) -> bool:
        """Whether these very words stand there."""
        return bool(words) and f" {_plain(words or '')} " in f" {_plain(self._text)} "

    def numbers(self, number: int) -> bool:
        """As in "#3" or "cancel 3", but not in "at 3"."""
        return bool(re.search(rf"#{number}\b", self._text)) or (
            not (self.times or self.leads) and self.quotes(str(number))
        )

    def names(self, name: str) -> bool:
        return stands_in(self._text, name)

    @property
    def _text(self) -> str:
        return "\n".join(self.texts).lower()

    def _minutes(self, words: list[str]) -> int | None:
        with suppress(Unreadable):
            return phrases.read_duration(" ".join(words), self.scene.say.locale) // timedelta(minutes=1)
        return None

    def _times_in(self, text: str) -> list[Reading]:
        return phrases.mentions(text, self.scene.written, self.scene.say.locale)


def stands_in(text: str, name: str) -> bool:
    """Whether a word of the name is in the text, perhaps bent or as part of a longer one."""
    words, text = _plain(name).split(), _plain(text)
    return any(
        word in text.split() or (3 < len(word) <= len(text) and fuzz.partial_ratio(word, text) >= ALIKE)
        for word in [word for word in words if not _FILLER.fullmatch(word)] or words
    )


def spelt_out(readings: list[Reading]) -> str:
    """Only the parts that were named, in a form that a model can pass back."""
    return "; ".join(
        " ".join([f"{one.start:%F}"] * one.has_day + [f"{one.start:%H:%M}"] * one.has_time)
        + "".join(f", repeat {rule}" for rule in one.rules[:1])
        for one in readings
        if one.has_time or not one.rules
    )


def _plain(text: str) -> str:
    return " ".join(utils.default_process(text).split())
