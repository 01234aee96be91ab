"""What the person's own words name. A model's arguments are held against it."""

import re
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cached_property

from bot.assistant.tools.naming import names_item, plain, stands_in
from bot.assistant.transcript import Attempt, Dialogue
from bot.chat.scene import Scene
from scheduler import overview, phrases
from scheduler.overview import Entry
from scheduler.phrases import Reading
from storage import conversation, items
from storage.tables import Item

RECENT_TURNS = 3
NEXT_ITEMS, MOST_ITEMS = 6, 100
A_DAY = 24 * 60


@dataclass(frozen=True)
class Evidence:
    scene: Scene
    dialogue: Dialogue

    @cached_property
    def in_view(self) -> list[Entry]:
        """The next items, which the model is shown."""
        return overview.upcoming(self.scene.tx, self.scene.chat, self.scene.now, NEXT_ITEMS)

    @cached_property
    def upcoming(self) -> list[Item]:
        return [entry.item for entry in overview.upcoming(self.scene.tx, self.scene.chat, self.scene.now, MOST_ITEMS)]

    @property
    def named_items(self) -> list[Item]:
        return [entry.item for entry in self.in_view if self.names_item(entry.item)]

    @property
    def item_at_hand(self) -> Item | None:
        """The one that the message replies to, or that the turn before it wrote."""
        scene = self.scene
        wrote = any("at" in (call.result or {}) for turn in self._lead_up[:1] for call in turn.calls)
        number = scene.replied_to.item_id if scene.replied_to else wrote and scene.chat.focus_id
        item = items.by_id(scene.tx, scene.chat, number or 0)
        return None if item and item.cancelled else item

    @property
    def is_small_talk(self) -> bool:
        """ "Thanks, but it starts at 7pm" is none."""
        return phrases.is_small_talk(self.dialogue.said) and not any(one.has_time for one in self.times_now)

    @property
    def has_findings(self) -> bool:
        found = self.dialogue.results_of("find_items", "find_free_time")
        return any(result.get("items") or result.get("free") for result in found)

    @property
    def is_all_there_is(self) -> bool:
        """The bot can read it, and no lookup has answered words such as "after the dentist" or "when I am free"."""
        return self.is_readable and not (self.has_findings and self._relates)

    @cached_property
    def is_readable(self) -> bool:
        return self.dialogue.wants_write or phrases.is_prose(self.dialogue.said)

    @property
    def names_a_moment(self) -> bool:
        return any(one.has_day and one.has_time for one in self.times_now)

    @property
    def sole_moment(self) -> Reading | None:
        """The only time phrase, if it is whole and no other time can be worked out from the words."""
        if len(self.times) != 1 or self._relates or not self.is_readable:
            return None
        one = self.times[0]
        return one if one.has_time and (one.has_day or one.rules) and not one.vague else None

    @property
    def event_with_lead(self) -> Reading | None:
        """The moment of "Vet on Friday at 10, remind me an hour before", where that is all there is to it."""
        names_event_first = self.times_in(phrases.before_reminding(self.dialogue.said))
        return self.sole_moment if self.seems_new and self.reminder_leads and names_event_first else None

    @property
    def sole_place(self) -> str | None:
        return phrases.sole_place(self.without_times(self.dialogue.said), self.scene.say.locale)

    @property
    def request(self) -> str:
        """This message, after the one that it completes."""
        return "\n".join(filter(None, [self.open_request, self.dialogue.said]))

    @cached_property
    def clauses(self) -> list[str]:
        """Of the request, less those that only ask for information."""
        clauses = phrases.clauses(self.request, self.scene.written, self.scene.say.locale)
        has_question = phrases.asks_for_information(self.request)
        return [clause for clause in clauses if not (has_question and phrases.asks_for_information(clause))]

    @property
    def first_attempt(self) -> Attempt | None:
        """What the model tried to store before the bot asked when."""
        return next((earlier.attempt for earlier in self._lead_up if earlier.unfinished and earlier.attempt), None)

    @property
    def open_request(self) -> str | None:
        """The earlier message that the bot asked back about."""
        return next((earlier.said for earlier in reversed(self._lead_up) if earlier.unfinished), None)

    @cached_property
    def _relates(self) -> bool:
        """The "before" of a reminder leans on nothing but its own appointment, and the bot's "when?" on nothing."""
        own = self._own_text
        is_offset = bool(self._says_before or phrases.directed_shift(own)) and not self.reminder_leads
        return is_offset or phrases.speaks_of("relating", self.without_times(own)) or phrases.speaks_of_length(own)

    @cached_property
    def _says_before(self) -> bool:
        """Not in the bot's own question, nor in "Was hab ich vor?"."""
        return bool(self.leads) or phrases.speaks_of("beforehand", self.without_times(" ".join(self.clauses)))

    @cached_property
    def texts(self) -> list[str]:
        """This message, then the questions and messages that led up to it."""
        texts = [self.dialogue.said]
        for earlier in self._lead_up:
            texts += [step.text for step in earlier.steps[-1:] if "?" in step.text]
            texts += [earlier.said] * earlier.unfinished
        return texts

    @cached_property
    def _lead_up(self) -> list[Dialogue]:
        """The turns before this one, latest first, back to the last that was finished."""
        turns = []
        for exchange in conversation.recall(self.scene.tx, self.scene.chat)[: -RECENT_TURNS - 1 : -1]:
            turns.append(Dialogue.model_validate(exchange.data))
            if not turns[-1].unfinished:
                break
        return turns

    @cached_property
    def times_now(self) -> list[Reading]:
        return [self._completed] if self._completed else self.times_in(self.dialogue.said)

    @cached_property
    def times(self) -> list[Reading]:
        earlier = [] if self._completed else self.texts[1:]
        return self.times_now + [reading for text in earlier for reading in self.times_in(text)]

    @cached_property
    def _completed(self) -> Reading | None:
        """The request's day with the hour that the bot asked for, or the reverse."""
        asked, answered = self.times_in(self.open_request or ""), self.times_in(self.dialogue.said)
        return joined(asked + answered) if len(asked) == len(answered) == 1 else None

    @property
    def reminder_times(self) -> list[Reading]:
        """The one hour of each clause with a "remind me"."""
        asking = [] if self.may_name_a_lead else [one for one in self.clauses if phrases.speaks_of("trigger", one)]
        hours = ([one for one in self.times_in(clause) if one.has_time] for clause in asking)
        return [named[0] for named in hours if len(named) == 1 and named[0] in self.times_now]

    @property
    def readings(self) -> list[Reading]:
        """With the second reading of each doubtful phrase."""
        return [option for reading in self.times for option in (reading, reading.other) if option]

    @cached_property
    def leads(self) -> set[int]:
        """In minutes."""
        return {lead // timedelta(minutes=1) for lead in phrases.lead_times(self._text)}

    @property
    def speaks_of_reminding(self) -> bool:
        """The bot's own "tell me when" does not count."""
        return (
            self._says_before
            or phrases.speaks_of("reminding", self._own_text)
            or phrases.speaks_of("of_reminders", self._text)
        )

    @property
    def may_name_a_lead(self) -> bool:
        return not self.is_all_there_is or self._says_before

    @property
    def reminder_leads(self) -> set[int]:
        return self.leads if phrases.speaks_of("reminding", self._text) else set()

    @property
    def counts_days_back(self) -> bool:
        """As in "the day before": then the day that is meant is not the one that is named."""
        return self._says_before and max(self.leads, default=A_DAY) >= A_DAY

    @property
    def speaks_of_repeating(self) -> bool:
        return any(reading.rules for reading in self.times) or phrases.speaks_of("repeating", self._text)

    @property
    def speaks_of_length(self) -> bool:
        return any(reading.end for reading in self.times) or phrases.speaks_of_length(self._text)

    @property
    def speaks_of_insisting(self) -> bool:
        return phrases.speaks_of("insisting", self._text)

    @property
    def speaks_of_a_setting(self) -> bool:
        return phrases.speaks_of("setting", self._text)

    @property
    def alters_or_corrects(self) -> bool:
        said = self.dialogue.said
        is_change = phrases.speaks_of("alter", self._text) or bool(self.dialogue.open_orders)
        return is_change or said != phrases.without_correcting_words(said)

    @cached_property
    def seems_new(self) -> bool:
        is_request = self.dialogue.wants_write and self.scene.chat.zone
        return bool(is_request) and not (self.scene.replied_to or self.alters_or_corrects or self.named_items)

    @property
    def speaks_of_booking(self) -> bool:
        return phrases.speaks_of("booking", self._text)

    @property
    def orders_only_new(self) -> bool:
        is_order = self.speaks_of_booking or phrases.speaks_of("trigger", self._text)
        return is_order and self.names_a_moment and not (self.alters_or_corrects or self._relates)

    @property
    def speaks_of_all(self) -> bool:
        return self.dialogue.wants_write and phrases.speaks_of_all(self._text)

    def quotes(self, words: str | None) -> bool:
        """Whether these very words stand there."""
        return bool(words) and f" {plain(words or '')} " in f" {plain(self._text)} "

    def numbers(self, number: int) -> bool:
        """As in "#3" or "cancel 3", but not in "at 3"."""
        return bool(re.search(rf"#{number}\b", self._text)) or (
            not (self.times or self.leads) and self.quotes(str(number))
        )

    def names(self, name: str) -> bool:
        return stands_in(self._text, name)

    def names_item(self, item: Item) -> bool:
        return any(names_item(text, item) for text in self.texts)

    @cached_property
    def _is_change(self) -> bool:
        return phrases.speaks_of("changing", self.request)

    @property
    def _text(self) -> str:
        return "\n".join(self.texts)

    @property
    def _own_text(self) -> str:
        """Without the bot's questions."""
        return "\n".join([self.dialogue.said, *(earlier.said for earlier in self._lead_up if earlier.unfinished)])

    def without_times(self, text: str) -> str:
        """The "nach" and "vor" of "Viertel nach acht" are no cues."""
        text = phrases.as_a_move(text) if self._is_change else text
        return phrases.without_times(text, self.scene.written, self.scene.say.locale)

    def times_in(self, text: str) -> list[Reading]:
        if phrases.speaks_of("that_day", text):  # it points back, as to the day of "Friday's forecast"
            text = phrases.with_days_apart(text)
        text = phrases.as_a_move(text) if self._is_change else text
        return phrases.mentions(text, self.scene.written, self.scene.say.locale)


def joined(readings: list[Reading]) -> Reading | None:
    """The one phrase, or a lone day and a lone hour as one."""
    if len(readings) != 2:
        return readings[0] if len(readings) == 1 else None
    day, hour = sorted(readings, key=lambda one: one.has_time)
    are_halves = hour.has_time and not (hour.has_day or day.has_time or day.end)
    if not are_halves or any(one.relative or one.rules for one in readings):
        return None
    start = datetime.combine(day.start, hour.start.timetz())
    other = joined([day, hour.other]) if hour.other else None
    return replace(hour, start=start, end=hour.end and start + (hour.end - hour.start), has_day=True, other=other)


def spelt_out(readings: list[Reading]) -> str:
    """Only the parts that were named, in a form that a model can pass back."""
    return "; ".join(
        " ".join([f"{one.start:%F}"] * one.has_day + [f"{one.start:%H:%M}"] * one.has_time)
        + "".join(f", repeat {rule}" for rule in one.rules[:1])
        for one in readings
        if one.has_time or not one.rules
    )
