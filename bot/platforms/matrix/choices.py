"""A message's buttons, which Matrix lacks. The main one is a reaction, and each can be typed by its number.

The numbers run on through a room. So one that is typed late, or twice, cannot hit another message's choice. The choices
travel in the event itself, where they are found again after a restart.
"""

from typing import Self

from pydantic import BaseModel, ValidationError

from storage.tables import Json

FIELD = "org.terminbot.choices"
MAIN_REACTION = "✅"
MAIN_REACTIONS = MAIN_REACTION, "✔", "☑"
HIGHEST = 999


class Choices(BaseModel):
    by_number: dict[int, str] = {}  # the buttons' data
    main: str | None = None
    text_ends: tuple[int, int] | None = None  # where the list of choices begins in the plain text and in the HTML

    @classmethod
    def of(cls, content: Json) -> Self:
        try:
            return cls.model_validate(content.get(FIELD, {}))
        except ValidationError:
            return cls()


def first_number(last: int, count: int) -> int:
    """Return the number of a message's first choice, given the last one that the room has seen."""
    return last + 1 if last + count <= HIGHEST else 1
