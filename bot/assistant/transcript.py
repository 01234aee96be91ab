"""A conversation in terms of neither API. It is saved as it grows, so that a turn can resume."""

import json
from typing import Any, Literal

from pydantic import BaseModel

Json = dict[str, Any]


class Call(BaseModel):
    id: str
    name: str
    arguments: str
    result: Json | None = None  # None: not run yet
    held_back: bool = False  # it was not run, which is no failure
    instead: str | None = None  # the call that its error asks for

    @property
    def printed(self) -> str:
        """Its arguments may be no JSON."""
        return f'{{"name": "{self.name}", "arguments": {self.arguments}}}'


def printed(tool: str, /, **arguments: object) -> str:
    """A whole call, which a small model copies where it would only retell an instruction."""
    return Call(id="", name=tool, arguments=json.dumps(arguments, ensure_ascii=False)).printed


class Wish(BaseModel):
    """A change to an existing item that the person's words seem to ask for."""

    number: int
    title: str
    tool: str
    arguments: Json
    to: str | None = None  # of a move, as YYYY-MM-DD and perhaps HH:MM
    is_ordered: bool = False  # by a word such as "move"; "dentist on Friday at 10" may as well be a second one
    was_put: bool = False  # to a model that called another tool; if it does so again, it may know better

    @property
    def call(self) -> str:
        return printed(self.tool, **self.arguments)


class Attempt(BaseModel):
    """The latest try at a new entry. If the bot has to ask when, the answer completes it."""

    tool: str
    title: str


class Tokens(BaseModel):
    input: int = 0
    cached: int = 0
    output: int = 0


class Step(BaseModel):
    """One reply of a model."""

    text: str = ""
    calls: list[Call] = []
    ending: Literal["complete", "refusal", "cut_off"] = "complete"
    tokens: Tokens = Tokens()
    source: str = ""  # which model; only that one can read `raw`
    raw: list[Json] = []  # as it came, with reasoning and signatures, to be replayed whole
    follow_up: str | None = None  # what the bot answered, where it did not take the reply


class Said(BaseModel):
    text: str
    images: list[str] = []  # data URLs


class Dialogue(BaseModel):
    """One turn. One that needed no model has an `outcome` and no steps."""

    said: str
    steps: list[Step] = []
    outcome: str | None = None
    wants_write: bool = False
    wishes: list[Wish] = []
    about_items: str = ""  # the words that are about existing items, so that their times are nothing new
    unfinished: bool = False  # it ended on a question, with the request still open
    attempt: Attempt | None = None
    lacks_time: bool = False  # a write went back because the person named no time
    was_trimmed: bool = False  # something that the model made up was left out
    to_cancel: list[int] = []  # items that await the person's yes
    choices: list[int] = []  # items to offer as buttons

    @property
    def calls(self) -> list[Call]:
        return [call for step in self.steps for call in step.calls]

    @property
    def open_wishes(self) -> list[Wish]:
        """Those whose item no write has touched."""
        results = [call.result for call in self.calls if call.result]
        written = {result.get(key) for result in results for key in ("appointment_id", "reminder_id", "cancelled")}
        return [wish for wish in self.wishes if wish.number not in written and not self.to_cancel]

    @property
    def open_orders(self) -> list[Wish]:
        return [wish for wish in self.open_wishes if wish.is_ordered]

    @property
    def call_instead(self) -> str | None:
        """What an error of the latest round asks for."""
        return next((call.instead for step in self.steps[-1:] for call in step.calls if call.instead), None)

    def results_of(self, *tools: str) -> list[Json]:
        return [call.result or {} for call in self.calls if call.name in tools]

    def entries(self) -> list[Said | Step]:
        if self.outcome:
            handled = f"The person wrote “{self.said}”" if self.said else "The person pressed a button"
            return [Said(text=f"[{handled}; {self.outcome}.]")]
        return [Said(text=self.said), *self.steps]
