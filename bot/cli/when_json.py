"""The line protocol of `terminbot when --json`."""

import json
from datetime import UTC, datetime

from scheduler.phrases import Unreadable, read


def json_answer(line: str) -> str:
    """Answers {"text", "now", "locale"} with {"at": a local time, a bare date or null}."""
    text, now, locale = _question(line)
    try:
        reading = read(text, now, locale)
    except Unreadable:
        return json.dumps({"at": None})
    if not reading.has_time:
        return json.dumps({"at": reading.start.date().isoformat()})
    local = reading.start.astimezone(now.tzinfo).replace(tzinfo=None)
    return json.dumps({"at": local.isoformat(timespec="minutes")})


def _question(line: str) -> tuple[str, datetime, str]:
    try:
        question = json.loads(line)
    except json.JSONDecodeError as error:
        raise ValueError(f"the line is not JSON: {error}") from error
    if not isinstance(question, dict):
        raise ValueError("the line is not a JSON object")
    for key in ("text", "now", "locale"):
        if not isinstance(question.get(key), str):
            raise ValueError(f'"{key}" is missing or not a string')
    try:
        now = datetime.fromisoformat(question["now"])
    except ValueError as error:
        raise ValueError(f'"now" is not an ISO date and time: {question["now"]!r}') from error
    return question["text"], now if now.tzinfo else now.replace(tzinfo=UTC), question["locale"]
