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


def printed(tool: str, /, **arguments: object) -> str:
    """A whole call, which a small model copies where it would only retell an instruction."""
    return json.dumps({"name": tool, "arguments": arguments}, ensure_ascii=False)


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
    unfinished: bool = False  # it ended on a question, with the request still open
    lacks_time: bool = False  # a write went back because the person named no time
    was_trimmed: bool = False  # something that the model made up was left out
    to_cancel: list[int] = []  # items that await the person's yes
    choices: list[int] = []  # items to offer as buttons

    @property
    def calls(self) -> list[Call]:
        return [call for step in self.steps for call in step.calls]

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
