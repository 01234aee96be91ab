"""Holds a request against the openai library's own types."""

from collections.abc import Iterator
from functools import cache

from openai.types.chat.completion_create_params import CompletionCreateParamsNonStreaming
from openai.types.responses.response_create_params import ResponseCreateParamsNonStreaming
from pydantic import TypeAdapter

adapter = cache(TypeAdapter)


def check_request(body):
    """Validation drops the keys that a type does not know, so the body must come through it unchanged."""
    if "messages" in body:  # a provider's own fields go back with its messages
        body = body | {"messages": [message for message in body["messages"] if "tool_calls" not in message]}
    shape = CompletionCreateParamsNonStreaming if "messages" in body else ResponseCreateParamsNonStreaming
    assert _unrolled(adapter(shape).validate_python(body)) == body


def _unrolled(value):
    """Pydantic validates an Iterable only as it is read."""
    if isinstance(value, dict):
        return {key: _unrolled(part) for key, part in value.items()}
    return [_unrolled(part) for part in value] if isinstance(value, list | Iterator) else value
