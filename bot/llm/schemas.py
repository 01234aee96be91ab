"""A pydantic model as the strict JSON schema that every documented provider takes."""

from functools import cache
from typing import Any

from pydantic import BaseModel

from storage.tables import Json


@cache
def strict_schema(shape: type[BaseModel]) -> Json:
    from openai import pydantic_function_tool  # a bot without a model never loads it

    schema: Json = dict(pydantic_function_tool(shape)["function"]["parameters"])
    schema.pop("description", None)
    definitions = schema.pop("$defs", {})

    def plain(node: Any) -> Any:
        """Without references, and without titles, which would be paid for in every call."""
        if isinstance(node, list):
            return [plain(part) for part in node]
        if not isinstance(node, dict):
            return node
        if "$ref" in node:
            return plain(definitions[node["$ref"].rpartition("/")[2]])
        return {key: plain(value) for key, value in node.items() if not (key == "title" and isinstance(value, str))}

    return dict(plain(schema))
