"""A conversation in terms of neither API."""

from enum import StrEnum, auto

from pydantic import BaseModel

from bot.llm.failures import FailureKind
from storage.tables import Json

MAX_OUTSIDE_TEXT = 8000  # characters of one result


class Consent(StrEnum):
    NOT_NEEDED = auto()  # the tool only reads
    NEEDED = auto()
    GIVEN = auto()
    USED = auto()  # committed before the call is sent, so that it is never sent again


class Outside(BaseModel):
    """Where a call to another server's tool goes."""

    server: str
    tool: str
    consent: Consent
    request: list[Json] = []  # if the provider calls the server: its request for approval, after what led to it

    @property
    def label(self) -> str:
        return f"{self.server}: {self.tool}"


def outside_result(text: str, is_error: bool) -> Json:
    cut = text if len(text) <= MAX_OUTSIDE_TEXT else text[:MAX_OUTSIDE_TEXT] + " (The rest is cut off.)"
    return {"error" if is_error else "written_by_others": cut}


class Call(BaseModel):
    id: str
    name: str
    arguments: str  # as the model wrote them, which may be no JSON
    result: Json | None = None  # None: not run yet
    outside: Outside | None = None
    is_custom: bool = False  # it came as bare text, which is now the argument `text`

    @property
    def has_failed(self) -> bool:
        return "error" in (self.result or {})


class Tokens(BaseModel):
    input: int = 0
    cached: int = 0
    output: int = 0


class ReplyKind(StrEnum):
    DONE = auto()
    QUESTION = auto()
    ANSWER = auto()


class FinalAnswer(BaseModel):
    """The form that a turn's last reply is asked in, where the API allows one beside tools."""

    kind: ReplyKind
    text: str


class HostedKind(StrEnum):
    WEB_SEARCH = auto()
    FILE_SEARCH = auto()
    CODE_INTERPRETER = auto()
    MCP = auto()


class HostedCall(BaseModel):
    kind: HostedKind
    label: str = ""  # the server and its tool
    has_failed: bool = False


class MadeFile(BaseModel):
    container_id: str
    file_id: str
    filename: str


class Findings(BaseModel):
    """What the provider's own tools did within one reply."""

    calls: list[HostedCall] = []
    links: list[str] = []
    documents: list[str] = []  # the names of those that are cited
    files: list[MadeFile] = []
    lacked_tools: bool = False  # the provider took the request only without its outside tools


class Step(BaseModel):
    """One reply of a model."""

    text: str = ""
    purpose: ReplyKind | None = None  # None: it came as plain text
    calls: list[Call] = []
    failure: FailureKind | None = None  # refused or cut off
    tokens: Tokens = Tokens()
    source: str = ""  # which model; only that one can read `raw`
    raw: list[Json] = []  # as it came, with reasoning and signatures, to be replayed whole
    follow_up: str | None = None  # what the bot answered, where it did not take the reply
    found: Findings = Findings()
    response_id: str | None = None  # if the provider keeps it
    is_dead_end: bool = False  # the provider's copy awaits other answers than ours, so nothing goes on from it


class Said(BaseModel):
    text: str
    images: list[str] = []  # data URLs
