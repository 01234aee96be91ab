"""A tool is a typed function: its name, its docstring and its second parameter's model are what the model sees."""

import inspect
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import cache
from typing import Any, Generic, TypeVar

from bot.assistant.schemas import Arguments, strict_schema
from bot.assistant.tools.desk import Desk
from bot.assistant.transcript import Json
from bot.chat.turn import Turn

Lookup = Callable[[Turn, Any], Awaitable[Json]]
Write = Callable[[Desk, Any], Json]
Run = TypeVar("Run", Lookup, Write)


@dataclass(frozen=True)
class Tool(Generic[Run]):
    run: Run
    arguments: type[Arguments]


LOOKUPS: dict[str, Tool[Lookup]] = {}
WRITES: dict[str, Tool[Write]] = {}


def lookup(run: Lookup) -> Lookup:
    """It changes nothing, may wait for the network, and runs beside the round's other lookups."""
    LOOKUPS[run.__name__] = Tool(run, _arguments_of(run))
    return run


def write(run: Write) -> Write:
    """It runs inside a transaction, which also stores its result."""
    WRITES[run.__name__] = Tool(run, _arguments_of(run))
    return run


@cache
def declarations() -> list[Json]:
    tools: list[Tool[Any]] = [*WRITES.values(), *LOOKUPS.values()]
    return [
        {
            "name": tool.run.__name__,
            "description": inspect.getdoc(tool.run),
            "parameters": strict_schema(tool.arguments),
        }
        for tool in tools
    ]


def _arguments_of(run: Callable[..., object]) -> type[Arguments]:
    _, arguments = inspect.signature(run).parameters.values()
    shape: type[Arguments] = arguments.annotation
    return shape
