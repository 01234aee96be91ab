"""A conversation in terms of neither API."""

from enum import StrEnum, auto

from pydantic import BaseModel

from bot.llm.failures import FailureKind
from storage.tables import Json


class Call(BaseModel):
    id: str
    name: str
    arguments: str  # as the model wrote them, which may be no JSON
    result: Json | None = None  # None: not run yet

    @property
    def has_failed(self) -> bool:
        return "error" in (self.result or {})


class Tokens(BaseModel):
    input: int = 0
    cached: int = 0
    output: int = 0


class Purpose(StrEnum):
    DONE = auto()
    QUESTION = auto()
    ANSWER = auto()


class FinalAnswer(BaseModel):
    """The form that a turn's last reply is asked in, where the API allows one beside tools."""

    kind: Purpose
    text: str


class Step(BaseModel):
    """One reply of a model."""

    text: str = ""
    purpose: Purpose | None = None  # None: it came as plain text
    calls: list[Call] = []
    failure: FailureKind | None = None  # refused or cut off
    tokens: Tokens = Tokens()
    source: str = ""  # which model; only that one can read `raw`
    raw: list[Json] = []  # as it came, with reasoning and signatures, to be replayed whole
    follow_up: str | None = None  # what the bot answered, where it did not take the reply


class Said(BaseModel):
    text: str
    images: list[str] = []  # data URLs
