"""A message's buttons, which Matrix lacks. The main one is a reaction, and each can be typed by its number.

The numbers run on through a room. So one that is typed late, or twice, cannot hit another message's choice. The choices
travel in the event itself, where they are found again after a restart.
"""

from typing import Self

from pydantic import BaseModel, ValidationError

from bot.views.messages import Message
from storage.tables import Json

FIELD = "org.terminbot.choices"
MAIN_REACTION = "✅"
MAIN_REACTIONS = MAIN_REACTION, "✔", "☑"
HIGHEST = 999


class Choices(BaseModel):
    by_number: dict[int, str] = {}  # the buttons' data
    main: str | None = None
    last: int = 0  # The room's numbers go on from here.
    text_ends: tuple[int, int] | None = None  # where the list of choices begins in the plain text and in the HTML

    @classmethod
    def of(cls, content: Json) -> Self:
        try:
            return cls.model_validate(content.get(FIELD, {}))
        except ValidationError:
            return cls()


def numbers_for(message: Message, earlier: Choices, last: int) -> tuple[dict[str, int], int]:
    """Return the number for each button's data, and the last one that the room has then seen.

    A choice keeps its number through an edit, so that several can be typed one after another.
    """
    kept = {data: number for number, data in earlier.by_number.items()}
    numbers = {}
    for data in dict.fromkeys(button.data for row in message.buttons for button in row):
        if data not in kept:
            last = last % HIGHEST + 1
        numbers[data] = kept.get(data, last)
    return numbers, last
