"""People who book, move and cancel, and the model that does as they say."""

import random
from collections import deque
from dataclasses import dataclass
from datetime import timedelta

from aiohttp import web

from tests.soak.ledger import TITLE, Wish
from tests.support.model import Model, calls, tool
from tests.support.world import BERLIN

LETTERS = "bcdfghjklmnpqrstvwxz"  # no vowel, so that no title reads as a time
WAYS = {
    "plain": 5,
    "group": 1.5,
    "reminder": 2,
    "appointment": 2,
    "series": 1.5,
}  # the last three go through the tool loop
WORDS = {
    "plain": "Remind me {when} to fetch {title}",
    "group": "/remind {when} to fetch {title}",
    "series": "Book {title} {when}, as a series",
    "reminder": "Book {title} {when}, as a reminder",
    "appointment": "Book {title} {when}, with a reminder 10 minutes before",
}
CHANGES = {None: 7, "move": 2, "cancel": 1.5}
HEAP, HEAP_EVERY = 12, 200  # now and then one person books so many for the same time, which makes digests
LEAD = timedelta(minutes=10)
SERIES_TIMES, SERIES_GAP = 4, timedelta(minutes=3)
WITHOUT_MODEL = "plain", "group"


def name_for(prefix, number):
    return prefix + "".join(LETTERS[number // len(LETTERS) ** place % len(LETTERS)] for place in range(5))


@dataclass
class _Plan:
    wish: Wish
    way: str
    change: str | None
    dice: random.Random  # its own, so that a seed gives the same people whatever the timing
    is_in_heap: bool
    number: int | None = None  # as the model learns it
    card: object = None


class Crowd(Model):
    def __init__(self, telegram, clock, seed, people):
        super().__init__()
        self._telegram, self._clock, self._seed, self._people = telegram, clock, seed, people
        self._plans, self._changing = {}, []
        self.requests, self.otherwise = deque(maxlen=0), self._as_the_model
        telegram.readers.append(self._read)
        self.unanswered = 0

    @property
    def wishes(self):
        return [plan.wish for plan in self._plans.values()]

    async def handle(self, request):
        try:
            return await super().handle(request)
        except ConnectionError:  # killed while it asked
            return web.Response(status=400)

    def book(self):
        number = len(self._plans)
        dice = random.Random(f"{self._seed} {number}")
        title = name_for("zq", number)
        way, change = (dice.choices(list(odds), odds.values())[0] for odds in (WAYS, CHANGES))
        is_in_heap = number % HEAP_EVERY >= HEAP_EVERY - HEAP
        person = number // HEAP_EVERY % self._people if is_in_heap else dice.randrange(self._people)
        wish = Wish(title, (1000 + person) * (-1 if way == "group" else 1), None)  # each has a group of their own
        change = None if way == "series" else change
        self._plans[title] = plan = _Plan(wish, way, change, dice, is_in_heap)
        now, wish.due, words = self._a_time(plan)
        if way == "series":
            wish.repeats = [wish.due + SERIES_GAP * step for step in range(1, SERIES_TIMES)]
        self._write(wish.chat, now, WORDS[way].format(title=title, when=words))
        self.unanswered += 1

    def change_minds(self):
        changing, self._changing = self._changing, []
        for plan in changing:
            self._change(plan)

    def _read(self, shown, message):
        for kind, title in shown.says:
            if kind == "booked" and not (plan := self._plans[title]).card:
                plan.card = message
                self.unanswered -= 1
                if plan.change and plan.dice.random() < 0.3:
                    self._change(plan)
                elif plan.change:
                    self._changing.append(plan)

    def _change(self, plan):
        telegram, wish = self._telegram, plan.wish
        if plan.change == "move":
            now, wish.moved_to, words = self._a_time(plan)
            if plan.way in WITHOUT_MODEL:
                self._write(wish.chat, now, words, reply_to_message=telegram.as_json(plan.card))
            else:
                self._write(wish.chat, now, f"Move {wish.title} to be {words}")
        elif plan.way not in WITHOUT_MODEL:
            self._write(wish.chat, self._clock.now(), f"Cancel {wish.title}")
        elif plan.dice.random() < 0.5:
            self._write(wish.chat, self._clock.now(), "cancel", reply_to_message=telegram.as_json(plan.card))
        else:
            undo = next(data for label, data in plan.card.buttons.items() if "Undo" in label)
            telegram.deliver(telegram.update(callback_query=telegram.press(abs(wish.chat), plan.card, undo)))

    def _a_time(self, plan):
        """Some within seconds, to race the card and the change; the others are reached by the clock's jumps."""
        now = self._clock.now().replace(microsecond=0)
        if plan.way in WITHOUT_MODEL:
            seconds = 1800 if plan.is_in_heap else plan.dice.randint(2, plan.dice.choice([10, 60, 3600]))
            return now, now + timedelta(seconds=seconds), f"in {seconds} seconds"
        minutes = 30 if plan.is_in_heap else plan.dice.randint(1, plan.dice.choice([2, 60]))
        due = now.replace(second=0) + timedelta(minutes=minutes)
        return now, due, "on {} at {}".format(*_day_and_time(plan, due))

    def _write(self, chat, now, text, **more):
        message = self._telegram.message(abs(chat), chat, text=text, date=int(now.timestamp()), **more)
        self._telegram.deliver(self._telegram.update(message=message))

    def _as_the_model(self, request):
        if not (titles := TITLE.findall(request.said)):  # a reply to a card that the bot never learned the id of
            return "Which one do you mean?"
        plan, verb = self._plans[titles[0]], request.said.split()[0]
        if results := request.results:
            plan.number = plan.number or results[0].get(f"{plan.way}_id")
            return "There you are."
        title, which = plan.wish.title, {f"{plan.way}_id": plan.number}
        day, time = _day_and_time(plan, plan.wish.moved_to if verb == "Move" else plan.wish.due)
        match verb, plan.way:
            case "Book", "appointment":
                reminder = tool("set_reminder", message=title, minutes_before=LEAD.seconds // 60)
                return calls(tool("create_appointment", title=title, date=day, time=time), reminder)
            case "Book", "series":
                rule = f"FREQ=MINUTELY;INTERVAL={SERIES_GAP.seconds // 60};COUNT={SERIES_TIMES}"
                return calls(tool("set_reminder", message=title, when=f"{day} {time}", repeat=rule))
            case "Book", _:
                return calls(tool("set_reminder", message=title, when=f"{day} {time}"))
            case "Move", "appointment":
                return calls(tool("update_appointment", date=day, time=time, **which))
            case "Move", _:
                return calls(tool("update_reminder", when=f"{day} {time}", **which))
        return calls(tool(f"cancel_{plan.way}", **which))


def _day_and_time(plan, due):
    start = (due + LEAD * (plan.way == "appointment")).astimezone(BERLIN)
    return f"{start:%F}", f"{start:%H:%M}"
