"""A pydantic model as the strict JSON schema that every documented provider takes."""

from functools import cache

from pydantic import BaseModel

from storage.tables import Json

# Some provider refuses each of the other constraints. Pydantic still checks them when a call comes in.
KEYWORDS = frozenset(
    [
        "type",
        "description",
        "properties",
        "required",
        "additionalProperties",
        "items",
        "anyOf",
        "enum",
        "minimum",
        "maximum",
    ]
)


@cache
def strict_schema(shape: type[BaseModel]) -> Json:
    from openai import pydantic_function_tool  # a bot without a model never loads it

    return plain_schema(dict(pydantic_function_tool(shape)["function"]["parameters"]))


def plain_schema(schema: Json) -> Json:
    """Without references, titles, and the keywords that some model refuses."""
    schema.pop("description", None)
    definitions = schema.pop("$defs", {})

    def plain(node: Json) -> Json:
        if "$ref" in node:
            return plain(definitions[node["$ref"].rpartition("/")[2]])
        kept = {keyword: value for keyword, value in node.items() if keyword in KEYWORDS}
        if "const" in node:
            kept["enum"] = [node["const"]]
        if "properties" in node:
            kept["properties"] = {name: plain(part) for name, part in node["properties"].items()}
        if "items" in node:
            kept["items"] = plain(node["items"])
        if "anyOf" in node:
            kept["anyOf"] = [plain(part) for part in node["anyOf"]]
        return kept

    return plain(schema)
