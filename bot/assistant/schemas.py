"""What a model's arguments are checked against, and the strict JSON schema that it is shown."""

from typing import Any

from pydantic import BaseModel, field_validator

from bot.assistant.transcript import Json

NOTHING = "", "null", "none", "n/a", "unknown", "never"


class Arguments(BaseModel):
    @field_validator("*", mode="before")
    @classmethod
    def _nothing_is_none(cls, value: object, info: Any) -> object:
        """Providers that do not enforce the schema write a word where null belongs."""
        optional = info.field_name and not cls.model_fields[info.field_name].is_required()
        if isinstance(value, list):
            return [part for part in value if not _is_nothing(part)]
        return None if optional and _is_nothing(value) else value


def _is_nothing(value: object) -> bool:
    return isinstance(value, str) and value.strip().lower() in NOTHING


def strict_schema(shape: type[BaseModel]) -> Json:
    from openai import pydantic_function_tool  # a bot without a model never loads it

    schema: Json = _slim(pydantic_function_tool(shape)["function"]["parameters"])
    schema.pop("description", None)
    return schema


def _slim(node: Any) -> Any:
    """Without titles, and with nullable types in their short form: every token is paid for in every call."""
    if isinstance(node, list):
        return [_slim(part) for part in node]
    if not isinstance(node, dict):
        return node
    node = {key: _slim(value) for key, value in node.items() if not (key == "title" and isinstance(value, str))}
    options = node.get("anyOf", [])
    if options[1:] == [{"type": "null"}] and "type" in (plain := options[0]):
        del node["anyOf"]
        choices = {"enum": [*plain["enum"], None]} if "enum" in plain else {}
        return plain | {"type": [plain["type"], "null"]} | choices | node
    return node
