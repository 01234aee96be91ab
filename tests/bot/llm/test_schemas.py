from typing import Literal

from pydantic import BaseModel, Field

from bot.llm.schemas import strict_schema


class Part(BaseModel):
    kind: Literal["only"]


class Shape(BaseModel):
    title: str = Field("none", max_length=9, pattern="a", description="Its name")
    parts: list[Part] | None = Field(None, max_length=3)


def test_a_schema_holds_only_what_every_provider_takes():
    closed = {"type": "object", "additionalProperties": False}
    part = closed | {"properties": {"kind": {"type": "string", "enum": ["only"]}}, "required": ["kind"]}
    assert strict_schema(Shape) == closed | {
        "properties": {
            "title": {"type": "string", "description": "Its name"},
            "parts": {"anyOf": [{"type": "array", "items": part}, {"type": "null"}]},
        },
        "required": ["title", "parts"],
    }
