"""A tool is a typed function. Its name, its docstring and its two models are all that a caller sees."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, Field, ValidationError
from pydantic_core import to_jsonable_python

from bot.tools.context import ToolError
from bot.tools.errors import wrong_arguments
from scheduler.agenda.limits import MAX_LEAD_MINUTES
from scheduler.agenda.permissions import Permission, Role, allows
from storage.tables import Json

PROGRAMS_ONLY = object()  # in `Annotated`, it keeps an argument or a result's field out of the model's prompt


def _storable(number: int) -> int:
    if not 0 < number < 2**53:
        raise ValueError("there is no such id")
    return number


def _within_a_year(minutes: int) -> int:
    if not 0 <= minutes <= MAX_LEAD_MINUTES:
        raise ValueError(f"must be from 0 to {MAX_LEAD_MINUTES}")
    return minutes


Run = TypeVar("Run", bound=Callable[..., Any])
Id = Annotated[int, AfterValidator(_storable)]
Minutes = Annotated[int, AfterValidator(_within_a_year)]  # in the schema, its bounds would lengthen every request
Version = Annotated[
    int | None,
    PROGRAMS_ONLY,
    Field(description="The item's version as you last saw it. The call is refused if the item has changed since."),
]


def fields_for_programs(shape: type[BaseModel]) -> set[str]:
    """Return the fields that only programs see, under their names in JSON."""
    return {field.alias or name for name, field in shape.model_fields.items() if PROGRAMS_ONLY in field.metadata}


class Arguments(BaseModel, extra="forbid", defer_build=True):
    pass


class Result(BaseModel, defer_build=True):
    # Whether it holds prose that someone else wrote, which may try to give orders. No caller sees this field.
    has_outside_text: Annotated[bool, PROGRAMS_ONLY] = Field(default=False, exclude=True)

    def as_json(self) -> Json:
        return self.model_dump(mode="json", exclude_none=True, by_alias=True)

    def for_model(self) -> Json:
        """Return the result without the fields that only programs need, since the model pays for each."""
        fields, hidden = type(self).model_fields, fields_for_programs(type(self))
        given = {fields[name].alias or name: value for name, value in self if value is not None}
        return {name: _for_model(value) for name, value in given.items() if name not in hidden}


def _for_model(value: object) -> Any:
    if isinstance(value, list):
        return [_for_model(each) for each in value]
    return value.for_model() if isinstance(value, Result) else to_jsonable_python(value, exclude_none=True)


class Effect(Enum):
    READS = auto()
    ADDS = auto()
    CHANGES = auto()
    CANCELS = auto()
    UNDOES = auto()


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    run: Callable[[Any, Any], Any]
    arguments: type[Arguments]
    result: type[Result]
    effect: Effect
    worked: str | None  # for one that reads: how a receipt says that it was used,
    failed: str | None  # and that it failed
    needs: Permission
    programs_only: bool = False  # the model is not offered it

    @classmethod
    def of(
        cls,
        run: Callable[..., Any],
        effect: Effect,
        worked: str | None = None,
        failed: str | None = None,
        needs: Permission = Permission.USE_AGENDA,
        programs_only: bool = False,
    ) -> "Tool":
        signature = inspect.signature(run)
        _, arguments = signature.parameters.values()
        shapes = arguments.annotation, signature.return_annotation
        return cls(run.__name__, inspect.getdoc(run) or "", run, *shapes, effect, worked, failed, needs, programs_only)

    def is_open_to(self, role: Role) -> bool:
        return allows(role, self.needs) and (self.effect is Effect.READS or allows(role, Permission.POST))

    def parse(self, arguments: str | bytes) -> Arguments:
        """Check a call's JSON arguments."""
        try:
            return self.arguments.model_validate_json(arguments)
        except ValidationError as fault:
            known = [field.alias or name for name, field in self.arguments.model_fields.items()]
            raise ToolError(wrong_arguments(fault, known)) from None

    @property
    def needs_network(self) -> bool:
        """Such a tool is async and takes a `NetworkContext`."""
        return inspect.iscoroutinefunction(self.run)


TOOLS: dict[str, Tool] = {}


def tool(
    effect: Effect,
    worked: str | None = None,
    failed: str | None = None,
    needs: Permission = Permission.USE_AGENDA,
    programs_only: bool = False,
) -> Callable[[Run], Run]:
    def register(run: Run) -> Run:
        TOOLS[run.__name__] = Tool.of(run, effect, worked, failed, needs, programs_only)
        return run

    return register


def tools_for(role: Role) -> list[Tool]:
    """Return the tools by name. The order of imports must not show, since a provider caches the list."""
    return [TOOLS[name] for name in sorted(TOOLS) if TOOLS[name].is_open_to(role)]
